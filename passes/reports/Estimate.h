// The estimate of a graph, without IR. The estimate passes take the same steps.

#ifndef PERF_PASSES_REPORTS_ESTIMATE_H
#define PERF_PASSES_REPORTS_ESTIMATE_H

#include "mapper/PlanGraph.h"
#include "passes/reports/Report.h"

namespace perf {

/// Loads the accelerator, GPU or CPU that `settings` names, and reads the rest.
llvm::Expected<Setup> loadSetup(Settings settings);

/// On an accelerator, takes compound ops apart. Keeps only `settings.layer`, if
/// there is one. Of the hardware, the result depends only on its kind.
llvm::Expected<Graph> prepareGraph(Graph graph, const Setup &setup);

/// Chooses the fusion of a prepared `graph`. On an accelerator its ops have the
/// plans of running alone, as `planGraph` gives them, and `setup` gains how the
/// search ended. If the plans were given, or some ops come fused, the fusion is
/// only checked.
llvm::Error chooseFusion(Graph &graph, Setup &setup, bool isGiven = false);

/// Plans the ops of a prepared `graph` that have no plan, and chooses the
/// fusion.
llvm::Error planEstimate(Graph &graph, Setup &setup,
                         const ProgressFn &progress = {});

/// Prices and composes a planned `graph`. The report has no studies.
llvm::Expected<Report>
finishEstimate(std::string workload, Setup setup, Graph graph,
               llvm::ArrayRef<std::string> assumptions = {});

/// Prepares, plans and finishes. The figures are those that `perf-opt` reports.
llvm::Expected<Report>
estimateGraph(std::string workload, Setup setup, Graph graph,
              llvm::ArrayRef<std::string> assumptions = {},
              const ProgressFn &progress = {});

} // namespace perf

#endif // PERF_PASSES_REPORTS_ESTIMATE_H
