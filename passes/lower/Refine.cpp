#include "passes/lower/Refine.h"

#include "cost-models/graph/Precision.h"
#include "cost-models/graph/Recognize.h"
#include "dialects/Convert.h"
#include "workloads/GraphModule.h"
#include "workloads/ModuleGraph.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace perf::lowering {

void addAssumption(ModuleOp module, std::string sentence) {
  std::vector<std::string> assumptions = ir::assumptionsOf(module);
  assumptions.push_back(std::move(sentence));
  module->setAttr(ir::PerfDialect::assumptionsAttrName,
                  Builder(module).getStrArrayAttr(
                      llvm::to_vector_of<StringRef>(assumptions)));
}

LogicalResult recognize(ModuleOp module) {
  FailureOr<ModuleGraph> read = readGraph(module, nullptr);
  if (failed(read))
    return failure();
  if (std::optional<std::string> found = graph::recognizeLayers(read->graph)) {
    replaceGraph(module, read->graph, nullptr);
    addAssumption(module, std::move(*found));
  }
  return success();
}

LogicalResult setPrecision(ModuleOp module, ArrayRef<std::string> entries) {
  if (entries.empty())
    return success();
  llvm::Expected<graph::Precision> precision = graph::Precision::parse(entries);
  if (!precision) {
    emitErrors(precision.takeError(), module);
    return failure();
  }
  FailureOr<ModuleGraph> read = readGraph(module, nullptr);
  if (failed(read))
    return failure();
  graph::applyPrecision(read->graph, *precision);
  replaceGraph(module, read->graph, nullptr);

  addAssumption(module, "The workload is recast with " + precision->str() +
                            "; scales and their arithmetic are left out.");
  module->removeAttr(ir::PerfDialect::totalAttrName);
  return success();
}

/// An importer's reason may be a whole sentence already.
static std::string whyUnmodelled(ir::OpaqueOp op) {
  if (op.getReason().contains("not modelled"))
    return op.getReason().str();
  return (op.getLabel() + " is not modelled: " + op.getReason()).str();
}

void warnOfUnmodelled(ModuleOp module) {
  llvm::MapVector<StringRef, std::pair<ir::OpaqueOp, unsigned>> kinds;
  module.walk([&](ir::OpaqueOp op) {
    ++kinds.try_emplace(op.getReason(), op, 0).first->second.second;
  });
  for (auto &[first, count] : llvm::make_second_range(kinds)) {
    InFlightDiagnostic warning = emitWarning(first.getLoc());
    warning << whyUnmodelled(first);
    if (count > 1)
      warning << " (" << count << " ops)";
    warning << "; the totals leave it out";
  }
}

LogicalResult requireModelled(ModuleOp module) {
  llvm::StringSet<> reasons;
  module.walk([&](ir::OpaqueOp op) {
    if (reasons.insert(op.getReason()).second)
      emitError(op.getLoc())
          << whyUnmodelled(op) << "; without --strict, the totals leave it out";
  });
  return success(reasons.empty());
}

} // namespace perf::lowering
