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
};

/// No mapping in `mapspace` truly takes less energy, and none fewer cycles. It
/// is 0 if there is seen to be no mapping. `tables` only save time.
CostFloor floorOf(const Problem &problem, const Accelerator &arch,
                  const Mapspace &mapspace, FloorTables &tables);

} // namespace perf

#endif // PERF_MAPPER_FLOOR_FLOOR_H
