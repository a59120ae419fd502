// perf-cost and perf-strip.

#include "passes/Cost.h"
#include "passes/cost/Annotations.h"
#include "passes/cost/HostedPass.h"

using namespace mlir;

namespace perf {

using namespace costing;

#define GEN_PASS_DEF_COSTPASS
#define GEN_PASS_DEF_STRIPPASS
#include "passes/Cost.h.inc"

namespace {

class CostPass : public HostedPass<impl::CostPassBase<CostPass>> {
public:
  using HostedPass::HostedPass;

private:
  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
    // Only annotations change, so the IR need not be verified again.
    markAllAnalysesPreserved();
  }
  LogicalResult run(Operation *root);
  llvm::Error checkOutputs(bool hasMain) const;
  llvm::Error deliver(Report report);
};

class StripPass : public impl::StripPassBase<StripPass> {
  void runOnOperation() override {
    stripCosts(getOperation());
    markAllAnalysesPreserved();
  }
};

} // namespace

llvm::Error CostPass::checkOutputs(bool hasMain) const {
  for (const std::string &path : reports)
    if (llvm::Error error = rendererFor(path).takeError())
      return error;
  if (hasMain || (reports.empty() && trace.empty()))
    return llvm::Error::success();
  return makeError({}, "a report or a trace is of one function; name it with "
                       "'entry'");
}

llvm::Error CostPass::deliver(Report report) {
  std::vector<OutputFile> files;
  for (const std::string &path : reports)
    files.push_back({path, llvm::cantFail(rendererFor(path))(report)});
  if (!trace.empty())
    files.push_back({trace, renderTrace(report)});
  const std::scoped_lock lock(outputMutex);
  if (!program)
    return writeOutputs(files);
  llvm::move(files, std::back_inserter(program->files));
  program->reports.push_back(std::move(report));
  return llvm::Error::success();
}

LogicalResult CostPass::run(Operation *root) {
  Settings settings = ownSettings();
  settings.maxLatency = maxLatency;
  settings.maxEnergy = maxEnergy;
  SmallVector<func::FuncOp> functions;
  if (failed(prepare(std::move(settings))) ||
      failed(emit(workloadsIn(root, entryName()).moveInto(functions), root)))
    return failure();
  if (functions.empty() && isa<func::FuncOp>(root))
    return success();
  const bool isShared = entryName().empty() && hasSiblings(root);
  const func::FuncOp main = isShared ? nullptr : mainOf(functions);

  // What is left out fails the pass only if an answer is owed.
  const bool mustCost = host->strict || !reports.empty() || !trace.empty();
  const auto leaveOut = [&](Operation *op) {
    return mustCost ? emitError(op->getLoc()) : emitWarning(op->getLoc());
  };
  if (functions.empty()) {
    leaveOut(root) << "there is nothing to cost; expected a func.func with a "
                      "body, so run perf-cost earlier";
    stripCosts(root);
    return failure(mustCost);
  }
  if (failed(emit(checkOutputs(main != nullptr), root)))
    return failure();

  // Nothing is written until all is known, so a failure changes nothing.
  std::vector<std::pair<func::FuncOp, SourceCosts>> results;
  for (func::FuncOp function : functions) {
    if (!function.getBody().hasOneBlock()) {
      leaveOut(function) << "'" << function.getSymName()
                         << "' is not costed: it branches between blocks; run "
                            "perf-cost before loops become branches";
      if (mustCost)
        return failure();
      continue;
    }
    FailureOr<SourceCosts> costs =
        cost(function, functions.size() == 1 && !isShared);
    if (failed(costs))
      return failure();
    results.emplace_back(function, std::move(*costs));
  }

  stripCosts(root);
  // A function that several workloads call has the runs of them all.
  SourceCostMap ops;
  for (auto &[function, costs] : results) {
    const Attribute total = writeTotal(function, costs.report);
    if (function == main)
      root->setDiscardableAttr(ir::PerfDialect::totalAttrName, total);
    emitRemarks(function, costs);
    if (ops.empty())
      std::swap(ops, costs.ops);
    for (const auto &[op, each] : costs.ops)
      ops[op].add(each);
    if (summary) {
      const std::scoped_lock lock(outputMutex);
      llvm::errs() << renderSummary(costs.report);
    }
    if (function == main &&
        failed(emit(deliver(std::move(costs.report)), root)))
      return failure();
  }
  for (const auto &[op, each] : ops)
    writeCost(op, each);
  return success();
}

void registerCostPasses(Host *host) {
  registerHosted<CostPass>(host);
  registerPass([] { return createStripPass(); });
  registerBudgetPass(host);
}

} // namespace perf
