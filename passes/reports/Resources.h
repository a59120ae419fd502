// The resources of hardware, and the overrides that double each.

#ifndef PERF_PASSES_REPORTS_RESOURCES_H
#define PERF_PASSES_REPORTS_RESOURCES_H

#include "arch-specs/Cluster.h"
#include "cost-models/Processor.h"

namespace perf {

struct Resource {
  /// Such as "buffer size".
  std::string name;
  /// Doubles it, as `--set` takes them.
  std::vector<std::string> assignments;
};

/// Those of the accelerator, GPU or CPU that `chip` names. What is unlimited is
/// left out, and a device that a program has registered has none.
llvm::Expected<std::vector<Resource>> resourcesOf(const ProcessorRequest &chip);

/// Those of the device, which runs as `run` says, under the cluster's keys.
llvm::Expected<std::vector<Resource>>
deviceResources(const Cluster &cluster, llvm::ArrayRef<std::string> run);

/// The bandwidth of each level that the devices in use reach.
std::vector<Resource> linkResources(const Cluster &cluster);

} // namespace perf

#endif // PERF_PASSES_REPORTS_RESOURCES_H
