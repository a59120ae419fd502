// The least that a contraction can cost, with no search.
// docs/explore-bounds.md says why it holds.

#ifndef PERF_MAPPER_FLOOR_FLOOR_H
#define PERF_MAPPER_FLOOR_FLOOR_H

#include "mapper/Mapspace.h"
#include "mapper/floor/Tables.h"

namespace perf {

struct CostFloor {
  Joules energy;
  double cycles = 0;
  /// Of a fused contraction: the time for which the outermost memory reads its
  /// weights, while it runs or before.
  double loadCycles = 0;
};

/// What is known of the way that a contraction will be fused.
struct FusionOutlook {
  /// Its weights may be on chip before it runs, other than by prefetch.
  bool keepsWeights = true;
  /// Its passes may each take a part of its sums.
  bool cutsSums = true;
};

/// No mapping in `mapspace` truly takes less energy, and none fewer cycles. It
/// is 0 if there is seen to be no mapping. With an `outlook` that holds of all
/// the passes of any fusion of a dense problem. `tables` only save time.
CostFloor floorOf(const Problem &problem, const Accelerator &arch,
                  const Mapspace &mapspace, FloorTables &tables,
                  std::optional<FusionOutlook> outlook = std::nullopt);

} // namespace perf

#endif // PERF_MAPPER_FLOOR_FLOOR_H
