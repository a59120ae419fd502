// A perf module as plain data, with the hardware that it is estimated on.

#ifndef PERF_PASSES_ESTIMATE_WORKLOAD_H
#define PERF_PASSES_ESTIMATE_WORKLOAD_H

#include "dialects/Perf.h"
#include "passes/estimate/Host.h"
#include "workloads/ModuleGraph.h"

namespace perf {

struct Workload {
  /// The file that the module was read from.
  std::string file;
  Setup setup;
  /// Has only `setup.settings.layer`, if that is set.
  Graph graph;
  /// The op in the IR for each of `graph.ops`.
  std::vector<mlir::Operation *> ops;
  /// Set once `perf-annotate` has written them.
  std::optional<Costs> costs;
};

/// How much of the module's `perf.settings` a pass inherits.
enum class Inherit : uint8_t {
  /// All that nothing else sets.
  Always,
  /// The same, but nothing if a spec is named.
  WithoutSpec,
};

/// Reads `module`, under a pass's `options`, then the settings of `host`, which
/// may be null, then those that the module records. Emits an error and fails if
/// the module is not lowered, no spec is named, the options and the host
/// disagree, or a mapping is for another hierarchy.
mlir::FailureOr<Workload> readWorkload(mlir::ModuleOp module, Settings options,
                                       Host *host, Inherit inherit);

/// Fills a pass's `settings` from a program's `flags`. Fails if they disagree.
llvm::Error addFlags(Settings &settings, const Settings &flags);

/// Records `settings` in `module`, and removes its costs and totals.
void startEstimate(mlir::ModuleOp module, const Settings &settings);

ir::CostAttr toCostAttr(mlir::MLIRContext *context, const Cost &cost);

/// An accelerator maps each contraction, so compound ops are taken apart, in
/// `module` too.
mlir::FailureOr<ModuleGraph> readExpanded(mlir::ModuleOp module,
                                          const Accelerator &arch);

} // namespace perf

#endif // PERF_PASSES_ESTIMATE_WORKLOAD_H
