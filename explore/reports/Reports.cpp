#include "explore/reports/Reports.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/Sequence.h"

using llvm::APInt;
using llvm::StringRef;

namespace perf::explore {

size_t SweepReport::count(Result::Status status) const {
  return llvm::count_if(exploration.points, [&](const ExploredPoint &each) {
    return each.status == status;
  });
}

std::vector<const ExploredPoint *> SweepReport::frontier() const {
  std::vector<std::pair<Score, const ExploredPoint *>> scored;
  for (const ExploredPoint &each : exploration.points)
    if (each.pareto)
      scored.emplace_back(*scoreOf(sweep, each.result().figures), &each);
  llvm::sort(scored);
  const auto points = llvm::make_second_range(scored);
  return {points.begin(), points.end()};
}

const ExploredPoint *SweepReport::bestIn(size_t goal) const {
  const std::vector<const ExploredPoint *> points = frontier();
  const auto scoreIn = [&](const ExploredPoint *each) {
    return (*scoreOf(sweep, each->result().figures))[goal];
  };
  return points.empty() ? nullptr : std::ranges::min(points, {}, scoreIn);
}

/// Enough for any point's place.
static unsigned idBits(const Sweep &sweep) {
  return 64 + 32 * sweep.axes.size();
}

std::string pointId(const Sweep &sweep, const Point &point) {
  APInt place(idBits(sweep), 0);
  for (const auto [axis, index] : llvm::zip_equal(sweep.axes, point))
    place = place * axis.values.size() + index;
  return llvm::toString(place, 10, false);
}

llvm::Expected<Point> pointWithId(const Sweep &sweep, StringRef id) {
  Point point(sweep.axes.size()), last;
  for (const Axis &axis : sweep.axes)
    last.push_back(axis.values.size() - 1);
  APInt place;
  if (!id.getAsInteger(10, place)) {
    for (const size_t axis : llvm::reverse(llvm::seq(point.size()))) {
      point[axis] = place.urem(last[axis] + 1);
      place = place.udiv(last[axis] + 1);
    }
    if (place.isZero())
      return point;
  }
  return makeError({"--point"}, "expected a point's id, from 0 to " +
                                    pointId(sweep, last) +
                                    ", or KEY=VALUE; found '" + id + "'");
}

StringRef strategyName(Strategy strategy) {
  static constexpr StringRef names[] = {"exact", "exhaustive", "evolutionary"};
  return names[unsigned(strategy)];
}

} // namespace perf::explore
