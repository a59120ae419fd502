// The workload and the hardware of a scenario, loaded.

#ifndef PERF_PASSES_SYSTEM_DEPLOYMENT_H
#define PERF_PASSES_SYSTEM_DEPLOYMENT_H

#include "arch-specs/Cluster.h"
#include "cost-models/Chip.h"
#include "formats/Import.h"
#include "passes/system/Shelf.h"
#include "workloads/scenario/Keys.h"

namespace perf::systems {

/// The cluster of `hardware`, with `devices` in use; none leaves that to the
/// spec. A single chip is a cluster of one, with no links.
llvm::Expected<Cluster> clusterOf(scenario::Values hardware,
                                  std::optional<int64_t> devices,
                                  Shelf *shelf = nullptr);

/// The device of `cluster`. A GPU runs under `gpuProfile`, unless `hardware`
/// names a profile.
llvm::Expected<Chip> chipOf(scenario::Values hardware, const Cluster &cluster,
                            llvm::StringRef gpuProfile, Shelf *shelf = nullptr);

/// The graph of `workload`, with the phase and the dimensions of `options`,
/// which hold over the workload's own.
llvm::Expected<Imported> graphOf(scenario::Values workload,
                                 ImportOptions options, Shelf *shelf = nullptr);

/// The values of `names`, or all, as a part of a key of a shelf.
std::string keyOf(scenario::Values values,
                  llvm::ArrayRef<llvm::StringRef> names = {});

/// The cause of `error`, without its place and its notes.
std::string causeOf(llvm::Error error);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_DEPLOYMENT_H
