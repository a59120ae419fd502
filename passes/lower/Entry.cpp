#include "passes/lower/Entry.h"

#include "dialects/Convert.h"
#include "formats/Functions.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Transforms/Inliner.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace perf::lowering {

/// Marks source ops while they are cloned. None of them survives the pass.
static constexpr StringLiteral numberAttrName = "perf.source";

/// Each call that is inlined nests its ops' locations one deeper, and MLIR
/// walks those by recursion.
static constexpr unsigned maxCallDepth = 200;

static constexpr StringLiteral countAttrName = ir::PerfDialect::countAttrName;

bool hasOrigin(Operation *op) { return op->hasAttr(numberAttrName); }

int64_t sourceNumber(Operation *op) {
  while (!hasOrigin(op))
    op = op->getParentOp();
  return op->getAttrOfType<IntegerAttr>(numberAttrName).getInt();
}

int64_t countOf(Operation *op) {
  const auto count = op->getAttrOfType<IntegerAttr>(countAttrName);
  return count ? count.getInt() : 1;
}

void setOrigin(Operation *op, int64_t number, int64_t count) {
  Builder builder(op->getContext());
  op->setAttr(numberAttrName, builder.getI64IntegerAttr(number));
  if (count != countOf(op))
    op->setAttr(countAttrName, builder.getI64IntegerAttr(count));
}

FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name,
                                  Assumptions &assumptions) {
  llvm::StringSet<> called;
  module.walk([&](func::CallOp call) { called.insert(call.getCallee()); });
  SmallVector<func::FuncOp> functions;
  module.walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
    return WalkResult::skip();
  });
  const auto candidates =
      llvm::map_to_vector(functions, [&](func::FuncOp each) {
        return EntryCandidate{each.getSymName(),
                              called.contains(each.getSymName()),
                              each.isPublic()};
      });
  const EntryChoice choice = chooseEntry(candidates, name);
  if (!choice.function)
    return emitError(module.getLoc()) << choice.fault;
  func::FuncOp entry = functions[*choice.function];
  if (!choice.fault.empty())
    return emitError(entry.getLoc()) << choice.fault;
  if (!entry.getBody().hasOneBlock())
    return emitError(entry.getLoc())
           << "'" << entry.getSymName()
           << "' branches between blocks; export it without control flow";
  if (!choice.assumption.empty())
    assumptions.push_back(choice.assumption);
  return entry;
}

namespace {

/// The inlined ops are only read, so those of any dialect may move.
struct InlineEverything : InlinerInterface {
  using InlinerInterface::InlinerInterface;
  bool isLegalToInline(Operation *, Operation *, bool) const override {
    return true;
  }
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, Region *, bool,
                       IRMapping &) const override {
    return true;
  }
};

/// Which calls can be inlined, and how many ops that gives.
class CallTree {
public:
  explicit CallTree(func::FuncOp entry) { measure(entry); }

  uint64_t inlinedSize(func::FuncOp function) const {
    return sizes.lookup(function);
  }
  /// The longest chain of calls from `function`.
  unsigned depthOf(func::FuncOp function) const {
    return depths.lookup(function);
  }
  /// Null if `op` is not a call that can be inlined.
  func::FuncOp inlinableCallee(Operation *op) {
    func::FuncOp callee = calleeOf(op);
    return recursive.contains(callee) ? nullptr : callee;
  }

private:
  func::FuncOp calleeOf(Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    if (!call)
      return nullptr;
    auto callee =
        symbols.lookupNearestSymbolFrom<func::FuncOp>(op, call.getCalleeAttr());
    return callee && callee.getBody().hasOneBlock() &&
                   isa<func::ReturnOp>(callee.front().back())
               ? callee
               : nullptr;
  }

  /// Depth first. Each cycle of calls has a function that is met while it is
  /// still open, and no call to that one is inlined.
  void measure(func::FuncOp entry) {
    SmallVector<std::pair<func::FuncOp, SmallVector<Operation *>>> path;
    DenseSet<Operation *> open;
    const auto enter = [&](func::FuncOp function) {
      path.emplace_back(function, SmallVector<Operation *>());
      function.getBody().walk([&](Operation *op) {
        if (op->getParentOp() == function || isa<func::CallOp>(op))
          path.back().second.push_back(op);
      });
      std::reverse(path.back().second.begin(), path.back().second.end());
      open.insert(function);
      sizes[function] = 0;
    };
    enter(entry);
    while (!path.empty()) {
      auto &[function, left] = path.back();
      if (left.empty()) {
        open.erase(function);
        path.pop_back();
        continue;
      }
      const func::FuncOp callee = calleeOf(left.back());
      if (callee && !sizes.contains(callee)) {
        enter(callee);
        continue;
      }
      if (open.contains(callee))
        recursive.insert(callee);
      const bool isInlined = inlinableCallee(left.pop_back_val()) != nullptr;
      sizes[function] = llvm::SaturatingAdd<uint64_t>(
          inlinedSize(function), isInlined ? inlinedSize(callee) : 1);
      if (isInlined)
        depths[function] = std::max(depthOf(function), depthOf(callee) + 1);
    }
  }

  SymbolTableCollection symbols;
  DenseMap<Operation *, uint64_t> sizes;
  DenseMap<Operation *, unsigned> depths;
  DenseSet<Operation *> recursive;
};

} // namespace

static void decompose(linalg::SoftmaxOp softmax) {
  if (!softmax.hasPureTensorSemantics() ||
      !isa<FloatType>(softmax.getInputOperandType().getElementType()))
    return;
  OpBuilder builder(softmax);
  const FailureOr<SmallVector<Value>> results =
      softmax.decomposeOperation(builder);
  for (Operation *op = softmax->getPrevNode(); op && !hasOrigin(op);
       op = op->getPrevNode())
    setOrigin(op, sourceNumber(softmax), countOf(softmax));
  if (failed(results))
    return;
  softmax->replaceAllUsesWith(*results);
  softmax.erase();
}

void decomposeSoftmaxes(func::FuncOp function) {
  for (auto softmax :
       llvm::make_early_inc_range(function.getOps<linalg::SoftmaxOp>()))
    decompose(softmax);
}

/// Inlines the calls of `body`, and of the regions in it.
static void inlineCalls(Block &body, CallTree &calls,
                        InlinerInterface &inliner) {
  if (!body.walk([](func::CallOp) { return WalkResult::interrupt(); })
           .wasInterrupted())
    return;
  // Inlining moves every op after the call. Those wait in another block, which
  // keeps the time linear.
  const InlinerConfig config;
  Block *pending = body.splitBlock(body.begin());
  while (!pending->empty()) {
    Operation *op = &pending->front();
    op->moveBefore(&body, body.end());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        inlineCalls(block, calls, inliner);
    func::FuncOp callee = calls.inlinableCallee(op);
    if (!callee)
      continue;
    if (failed(inlineCall(inliner, config.getCloneCallback(),
                          cast<CallOpInterface>(op), callee,
                          &callee.getBody())))
      continue;
    pending->getOperations().splice(pending->begin(), body.getOperations(),
                                    std::next(op->getIterator()), body.end());
    op->erase();
  }
  pending->erase();
}

LogicalResult flatten(ModuleOp module, func::FuncOp entry) {
  CallTree calls(entry);
  if (calls.inlinedSize(entry) > maxInlinedOps)
    return emitError(entry.getLoc())
           << "'" << entry.getSymName() << "' has more than " << maxInlinedOps
           << " ops once its calls are inlined; cost a part of it";
  if (calls.depthOf(entry) > maxCallDepth)
    return emitError(entry.getLoc())
           << "the calls of '" << entry.getSymName() << "' are nested over "
           << maxCallDepth << " deep; flatten the program";

  Builder builder(module);
  for (const auto [number, op] : llvm::enumerate(ir::sourceOps(module)))
    op->setAttr(numberAttrName, builder.getI64IntegerAttr(int64_t(number)));

  InlineEverything inliner(module.getContext());
  inlineCalls(entry.front(), calls, inliner);
  return success();
}

} // namespace perf::lowering
