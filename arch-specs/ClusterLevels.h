// Merges and reads the `levels` of a cluster spec.

#ifndef PERF_ARCH_SPECS_CLUSTERLEVELS_H
#define PERF_ARCH_SPECS_CLUSTERLEVELS_H

#include "arch-specs/Cluster.h"
#include "support/Yaml.h"

namespace perf {

inline constexpr int64_t maxClusterDevices = int64_t(1) << 30;
inline constexpr size_t maxLinkLevels = 8;

/// Adds one spec's `list` to the `levels` that it inherits. A known name edits
/// that level. A new level goes last, but one with a size goes before an
/// inherited one without.
llvm::Error mergeLevels(const YamlNode &list, std::vector<YamlNode> &levels);

/// Null if none of the merged `levels` has this name.
YamlNode *findLevel(std::vector<YamlNode> &levels, llvm::StringRef name);

/// Gives `level` the key and the value of `value`, if a level has such a key.
llvm::Error editLevel(YamlNode &level, const YamlNode &value);

/// Sets the levels of `cluster` and its count of devices, which is `devices` if
/// that is not null. Adds the defaults that it takes to the assumptions.
llvm::Error readLevels(llvm::ArrayRef<YamlNode> levels, const YamlNode *devices,
                       Cluster &cluster);

} // namespace perf

#endif // PERF_ARCH_SPECS_CLUSTERLEVELS_H
