#include "passes/cost/HostedPass.h"

#include "support/Suggest.h"

using namespace mlir;

namespace perf::costing {

LogicalResult emit(llvm::Error error, Operation *op) {
  if (!error)
    return success();
  const OwningOpRef<ModuleOp> place = ModuleOp::create(op->getLoc());
  emitErrors(std::move(error), *place);
  return failure();
}

Calls callsOf(Operation *root) {
  return isa<func::FuncOp>(root) ? Calls::Leave : Calls::Follow;
}

/// The functions with bodies in `root`, or `root` itself if it is one.
static SmallVector<func::FuncOp> functionsIn(Operation *root) {
  SmallVector<func::FuncOp> functions;
  root->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
    return WalkResult::skip();
  });
  return functions;
}

/// Keeps the functions that pass `test`, unless none does.
static void prefer(SmallVector<func::FuncOp> &functions,
                   function_ref<bool(func::FuncOp)> test) {
  if (llvm::any_of(functions, test))
    llvm::erase_if(functions, std::not_fn(test));
}

llvm::Expected<SmallVector<func::FuncOp>> workloadsIn(Operation *root,
                                                      StringRef entry) {
  SmallVector<func::FuncOp> functions = functionsIn(root);
  if (entry.empty()) {
    SymbolTableCollection symbols;
    DenseSet<Operation *> called;
    if (functions.size() > 1)
      root->walk([&](func::CallOp call) {
        called.insert(
            symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr()));
      });
    prefer(functions,
           [&](func::FuncOp each) { return !called.contains(each); });
    prefer(functions, [](func::FuncOp each) { return each.isPublic(); });
    return functions;
  }
  llvm::erase_if(functions,
                 [&](func::FuncOp each) { return each.getSymName() != entry; });
  if (!functions.empty())
    return functions;
  // A pass that is nested on functions passes over all but the entry.
  const bool isNested = isa<func::FuncOp>(root) && root->getParentOp();
  SmallVector<StringRef> names;
  if (isNested)
    for (auto each : root->getBlock()->getOps<func::FuncOp>())
      names.push_back(each.getSymName());
  else
    for (func::FuncOp each : functionsIn(root))
      names.push_back(each.getSymName());
  if (llvm::is_contained(names, entry))
    return functions;
  return makeError({}, "no function is named '" + entry + "'" +
                           (names.empty() ? "" : "; " + suggest(entry, names)));
}

bool hasSiblings(Operation *function) {
  return isa<func::FuncOp>(function) && function->getBlock() &&
         llvm::any_of(function->getBlock()->getOps<func::FuncOp>(),
                      [&](func::FuncOp each) {
                        return each != function && !each.isExternal();
                      });
}

func::FuncOp mainOf(SmallVector<func::FuncOp> functions) {
  for (const StringRef usual : {"main", "forward"})
    prefer(functions,
           [&](func::FuncOp each) { return each.getSymName() == usual; });
  return functions.size() == 1 ? functions.front() : nullptr;
}

} // namespace perf::costing
