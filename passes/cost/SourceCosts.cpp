#include "passes/cost/SourceCosts.h"

#include "dialects/Convert.h"
#include "formats/Hardware.h"
#include "passes/Estimate.h"
#include "passes/Passes.h"
#include "passes/Schedule.h"
#include "passes/cost/Annotations.h"
#include "passes/lower/Entry.h"
#include "passes/lower/SpareDims.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace perf {

void SourceCost::add(const SourceCost &other) {
  macs = int64_t(std::min<uint64_t>(uint64_t(macs) + other.macs, INT64_MAX));
  latency += other.latency;
  energy += other.energy;
  memory = std::max(memory, other.memory);
  isFolded |= other.isFolded;
  if (unmodelled.empty())
    unmodelled = other.unmodelled;
  if (other.runs == 0 || (runs > 0 && other.longest <= longest))
    return;
  longest = other.longest;
  boundBy = other.boundBy;
  utilization = other.utilization;
  runs = other.runs;
  search = other.search;
}

llvm::Error prepareHost(Host &host) {
  Settings &settings = host.settings;
  if (settings.arch.empty())
    return makeError({}, "no hardware is named",
                     {{{}, "give the pass a spec, as in 'arch=eyeriss'"}});
  if (settings.fusion.empty())
    settings.fusion = "none";
  host.onProcessor = isProcessorSpec(settings.arch);
  if (host.onProcessor)
    return readProcessorSettings(settings).takeError();
  if (!host.arch)
    if (llvm::Error error =
            loadHardware(settings.arch, settings.overrides).moveInto(host.arch))
      return error;
  return readSettings(settings, *host.arch).takeError();
}

void addCostDialects(DialectRegistry &registry) {
  createLowerPass()->getDependentDialects(registry);
}

SmallVector<Operation *> reachedFrom(func::FuncOp function, Calls calls) {
  Operation *parent = function->getParentOp();
  if (!parent || !parent->hasTrait<OpTrait::SymbolTable>() ||
      llvm::hasSingleElement(*function->getBlock()))
    return {function};
  SymbolTableCollection symbols;
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (next > 0 && calls == Calls::Leave)
      break;
    reached[next]->walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() == "linalg")
        return;
      op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
        if (Operation *symbol = symbols.lookupSymbolIn(parent, name.getAttr()))
          reached.insert(symbol);
      });
    });
  }
  if (reached.size() == 1)
    return {function};
  SmallVector<Operation *> ordered;
  for (Operation &op : *function->getBlock())
    if (reached.contains(&op))
      ordered.push_back(&op);
  return ordered;
}

namespace {

/// A module to estimate, and the ops that its ops are copies of.
struct Copy {
  OwningOpRef<ModuleOp> module;
  /// By the numbers that `GraphOp::sources` has. Null for an op that is new.
  std::vector<Operation *> originals;
  /// The originals' ops that may have a cost, in order.
  std::vector<Operation *> order;

  explicit Copy(Operation *source) {
    auto parent = source->getParentOfType<ModuleOp>();
    module = ModuleOp::create(parent ? parent.getLoc() : source->getLoc());
  }

  /// Lowering numbers the ops of each function's body. Those in loops are given
  /// numbers here, so that they get their own costs.
  void number(ArrayRef<Operation *> sources, const IRMapping &mapping) {
    DenseMap<Operation *, size_t> numbers;
    for (Operation *op : ir::sourceOps(*module))
      numbers.try_emplace(op, numbers.size());
    originals.resize(numbers.size());
    for (Operation *source : sources)
      source->walk<WalkOrder::PreOrder>([&](Operation *op) {
        Operation *copy = mapping.lookupOrNull(op);
        if (const auto found = numbers.find(copy); found != numbers.end()) {
          originals[found->second] = op;
          order.push_back(op);
        } else if (copy && (isTensorWork(op) || isa<LoopLikeOpInterface>(op))) {
          lowering::setOrigin(copy, int64_t(originals.size()),
                              lowering::countOf(copy));
          originals.push_back(op);
          order.push_back(op);
        }
        return isa<linalg::LinalgOp>(op) ? WalkResult::skip()
                                         : WalkResult::advance();
      });
  }
};

} // namespace

static SourceCost costOfKernel(const Report &report, size_t index) {
  const GraphOp &op = report.graph.ops[index];
  const Bytes memory = report.totals.memory.during[index].total();
  if (!op.kernel)
    return {.memory = memory, .unmodelled = op.reason};
  const Cost &cost = report.costs[index];
  const auto runs = double(op.count);
  return {cost.macs * op.count,
          cost.latency * runs,
          cost.energy() * runs,
          memory,
          cost.latency * runs,
          cost.boundBy,
          cost.utilization,
          op.count,
          op.plan ? std::optional(op.plan->status) : std::nullopt};
}

/// Charges each kernel to its main source, and to the ops around that.
static SourceCostMap attribute(const Report &report, const Copy &copy) {
  SourceCostMap costs;
  costs.reserve(copy.order.size());
  for (Operation *op : copy.order)
    costs[op];
  const auto originalOf = [&](int64_t number) {
    return size_t(number) < copy.originals.size() ? copy.originals[number]
                                                  : nullptr;
  };
  for (const auto [index, op] : llvm::enumerate(report.graph.ops)) {
    if (op.sources.empty())
      continue;
    const SourceCost cost = costOfKernel(report, index);
    for (Operation *source = originalOf(op.sources.front()); source;
         source = source->getParentOp())
      if (auto *found = costs.find(source); found != costs.end())
        found->second.add(cost);
    for (const int64_t number : llvm::drop_begin(op.sources))
      if (Operation *source = originalOf(number))
        costs[source].isFolded = true;
  }
  costs.remove_if([](const auto &entry) {
    const auto &[op, cost] = entry;
    return cost.runs == 0 && cost.unmodelled.empty() &&
           !(isTensorWork(op) &&
             (cost.isFolded || isa<func::FuncOp>(op->getParentOp())));
  });
  return costs;
}

/// Turns the tile loops of `copy` into whole ops with schedules. That moves its
/// ops, so they are numbered again.
static void readTiles(Copy &copy) {
  const std::vector<Operation *> before = ir::sourceOps(*copy.module);
  if (llvm::none_of(before, llvm::IsaPred<LoopLikeOpInterface>) &&
      copy.originals.size() == before.size())
    return;
  for (const auto [number, op] : llvm::enumerate(before))
    lowering::setOrigin(op, int64_t(number), lowering::countOf(op));
  readSchedules(*copy.module);
  copy.module->walk([](LoopLikeOpInterface loop) {
    if (llvm::none_of(loop->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      return WalkResult::advance();
    emitWarning(loop.getLoc())
        << "this loop carries a buffer, so it is not costed as a tile loop; "
           "run canonicalize first";
    return WalkResult::interrupt();
  });

  const std::vector<Operation *> originals = std::exchange(copy.originals, {});
  const auto renumber = [&](Operation *op) {
    Operation *original = originals[lowering::sourceNumber(op)];
    lowering::setOrigin(op, int64_t(copy.originals.size()),
                        lowering::countOf(op));
    copy.originals.push_back(original);
  };
  const std::vector<Operation *> after = ir::sourceOps(*copy.module);
  llvm::for_each(after, renumber);
  for (Operation *outer : after)
    outer->walk([&](Operation *op) {
      if (op != outer && lowering::hasOrigin(op))
        renumber(op);
    });
}

static FailureOr<SourceCosts> estimate(Copy copy, StringRef entry, Host host) {
  readTiles(copy);
  host.entry = entry;
  host.discardsIr = true;
  host.reports.clear();
  // `runPipeline` takes only ops that are inside the running pass's own.
  auto pm = PassManager::on<ModuleOp>(copy.module->getContext());
  pm.enableVerifier(false);
  buildEstimatePipeline(pm, host);
  if (failed(pm.run(*copy.module)))
    return failure();
  copy.module = nullptr;
  SourceCosts costs{std::move(host.reports.front())};
  costs.ops = attribute(costs.report, copy);
  return costs;
}

/// A function that has the name and the type of `callee`, and no body.
static func::FuncOp declare(func::FuncOp callee) {
  auto declaration = func::FuncOp::create(callee.getLoc(), callee.getSymName(),
                                          callee.getFunctionType());
  declaration.setPrivate();
  return declaration;
}

FailureOr<SourceCosts> costFunction(func::FuncOp function, const Host &host,
                                    Calls calls, bool spareDims) {
  Copy copy(function);
  if (spareDims)
    (*copy.module)
        ->setAttr(lowering::spareDimsAttrName,
                  UnitAttr::get(function.getContext()));
  {
    IRMapping mapping;
    SmallVector<Operation *> sources;
    for (Operation *symbol : reachedFrom(function, calls)) {
      if (symbol != function && calls == Calls::Leave &&
          symbol->getNumRegions() > 0) {
        if (auto callee = dyn_cast<func::FuncOp>(symbol))
          copy.module->push_back(declare(callee));
        continue;
      }
      copy.module->push_back(symbol->clone(mapping));
      sources.push_back(symbol);
    }
    copy.number(sources, mapping);
  }
  return estimate(std::move(copy), function.getSymName(), host);
}

} // namespace perf
