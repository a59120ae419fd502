#include "passes/reports/Estimate.h"

#include "arch-specs/Cluster.h"
#include "cost-models/graph/Expand.h"
#include "formats/Hardware.h"
#include "mapper/fusion/FuseGraph.h"
#include "mapper/fusion/Resolve.h"

#include "llvm/ADT/STLExtras.h"

using llvm::Error;
using llvm::Expected;

namespace perf {

Expected<Setup> loadSetup(Settings settings) {
  if (isProcessorSpec(settings.arch))
    return readProcessorSettings(std::move(settings));
  Expected<Accelerator> arch = loadHardware(settings.arch, settings.overrides);
  if (!arch && isClusterSpec(settings.arch)) {
    llvm::consumeError(arch.takeError());
    return makeError({}, "'" + settings.arch +
                             "' is a cluster, but a pass takes one device; "
                             "name its device, or give the cluster to "
                             "perf-opt's --arch");
  }
  if (!arch)
    return arch.takeError();
  return readSettings(std::move(settings), std::move(*arch));
}

Expected<Graph> prepareGraph(Graph graph, const Setup &setup) {
  if (!setup.processor && graph::hasCompoundOps(graph))
    if (Error error =
            graph::expandCompoundOps(std::move(graph)).moveInto(graph))
      return error;
  if (setup.settings.layer.empty())
    return graph;
  Expected<size_t> index = findLayer(graph, setup.settings.layer);
  if (!index)
    return index.takeError();
  keepOnlyLayer(graph, *index);
  return graph;
}

Error chooseFusion(Graph &graph, Setup &setup, bool isGiven) {
  if (setup.processor) {
    setup.processor->fuse(graph);
    return Error::success();
  }
  Settings &settings = setup.settings;
  const bool isFused = llvm::any_of(
      graph.ops, [](const GraphOp &op) { return op.fusion != Fusion(); });
  if (isFused && settings.fusion == "none")
    settings.fusion = "auto";
  if (settings.fusion == "none" || !settings.layer.empty())
    return Error::success();
  if (isGiven || isFused) {
    settings.fusionSearch = "given";
    return fusion::resolveFusion(graph, setup.arch);
  }
  Expected<fusion::Proof> proof = fusion::fuseGraph(
      graph, setup.arch, setup.search, settings.fusion == "resident");
  if (!proof)
    return proof.takeError();
  settings.fusionSearch = fusion::proofNames[unsigned(*proof)];
  return Error::success();
}

Error planEstimate(Graph &graph, Setup &setup, const ProgressFn &progress) {
  const bool isGiven = llvm::any_of(graph.ops, [](const GraphOp &op) {
    return op.plan && op.plan->status == SearchStatus::Given;
  });
  if (!setup.processor)
    if (Error error = planGraph(
            graph, AcceleratorDevice(setup.arch, setup.search), progress))
      return error;
  return chooseFusion(graph, setup, isGiven);
}

Expected<Report> finishEstimate(std::string workload, Setup setup, Graph graph,
                                llvm::ArrayRef<std::string> assumptions) {
  Expected<Costs> costs = priceGraph(graph, *setup.device(graph));
  if (!costs)
    return costs.takeError();
  return makeReport(std::move(workload), std::move(setup), std::move(graph),
                    std::move(*costs), assumptions);
}

Expected<Report> estimateGraph(std::string workload, Setup setup, Graph graph,
                               llvm::ArrayRef<std::string> assumptions,
                               const ProgressFn &progress) {
  if (Error error = prepareGraph(std::move(graph), setup).moveInto(graph))
    return error;
  if (Error error = planEstimate(graph, setup, progress))
    return error;
  return finishEstimate(std::move(workload), std::move(setup), std::move(graph),
                        assumptions);
}

} // namespace perf
