// The points of a sweep that meet its conditions, by Z3.

#ifndef PERF_EXPLORE_SPACE_H
#define PERF_EXPLORE_SPACE_H

#include "explore/Sweep.h"

namespace perf::explore {

/// The most that are listed. A larger space needs an evolutionary search.
inline constexpr size_t mostPoints = 1'000'000;

/// For each axis, the place of its value.
using Point = std::vector<uint32_t>;

/// "KEY=VALUE" for each axis.
std::vector<std::string> assignmentsOf(const Sweep &sweep, const Point &point);

/// The product of the axes' lengths.
double countCombinations(const Sweep &sweep);

/// Without a solver, so it takes microseconds.
bool meetsConditions(const Sweep &sweep, const Point &point);

/// Every point that meets the conditions, in lexicographic order. If there is
/// none, the error names conditions that conflict, none of which can be left
/// out. Fails past `mostPoints`.
llvm::Expected<std::vector<Point>> listPoints(const Sweep &sweep);

/// Up to `count` distinct such points, spread over a space of any size. They
/// depend on `seed` alone. Fails as `listPoints` does if there is none.
llvm::Expected<std::vector<Point>> samplePoints(const Sweep &sweep,
                                                size_t count, uint64_t seed);

/// Reads "KEY=VALUE" for each axis, in any order. An error lists its values.
llvm::Expected<Point> findPoint(const Sweep &sweep,
                                llvm::ArrayRef<std::string> assignments);

} // namespace perf::explore

#endif // PERF_EXPLORE_SPACE_H
