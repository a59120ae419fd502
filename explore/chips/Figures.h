// The figures of a chip that runs several workloads.

#ifndef PERF_EXPLORE_CHIPS_FIGURES_H
#define PERF_EXPLORE_CHIPS_FIGURES_H

#include "explore/chips/Bounds.h"
#include "explore/chips/Limits.h"

#include "llvm/Support/JSON.h"

namespace perf::explore {

/// `total` and `workloads[]`, from a run of each of the design's workloads.
/// docs/explore-chips.md gives the formulas.
llvm::json::Object figuresOf(const Design &design, llvm::ArrayRef<Run> runs);

/// Those of the figures that cannot be lower, given a bound on each workload.
llvm::json::Object boundsOf(const Design &design,
                            llvm::ArrayRef<RunBound> bounds);

} // namespace perf::explore

#endif // PERF_EXPLORE_CHIPS_FIGURES_H
