// Sorting scores by dominance.

#ifndef PERF_EXPLORE_SEARCH_FRONT_H
#define PERF_EXPLORE_SEARCH_FRONT_H

#include "explore/Result.h"

namespace perf::explore {

/// The places of `scores` in layers. The first holds those that none dominates,
/// the second those that only the first's dominate, and so on up to
/// `mostLayers`. Each is in lexicographic order, then by place. Up to three
/// goals take about n log n; more take n times the size of a layer.
std::vector<std::vector<size_t>> sortIntoLayers(llvm::ArrayRef<Score> scores,
                                                size_t mostLayers = SIZE_MAX);

/// The distinct scores that none dominates, in lexicographic order.
std::vector<Score> frontOf(llvm::ArrayRef<Score> scores);

} // namespace perf::explore

#endif // PERF_EXPLORE_SEARCH_FRONT_H
