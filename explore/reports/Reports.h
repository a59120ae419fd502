// The forms that an explored sweep is written in.

#ifndef PERF_EXPLORE_REPORTS_REPORTS_H
#define PERF_EXPLORE_REPORTS_REPORTS_H

#include "explore/Explore.h"

namespace perf::explore {

/// The version of the JSON keys and the CSV columns.
inline constexpr int sweepReportFormat = 1;

struct SweepReport {
  const Sweep &sweep;
  const Evaluator &evaluator;
  Exploration exploration;

  size_t count(Result::Status status) const;
  /// Best in the first goal first.
  std::vector<const ExploredPoint *> frontier() const;
  /// The first point of the frontier that is best in a goal; null if it is
  /// empty.
  const ExploredPoint *bestIn(size_t goal) const;
};

/// The place of `point` among all combinations of the axes, from 0, in digits.
std::string pointId(const Sweep &sweep, const Point &point);
llvm::Expected<Point> pointWithId(const Sweep &sweep, llvm::StringRef id);

llvm::StringRef strategyName(Strategy strategy);

/// What the frontier says of the goals and the keys, as sentences.
std::vector<std::string> findings(const SweepReport &report);

std::string renderSummary(const SweepReport &report);
std::string renderJson(const SweepReport &report);
/// One row for each point.
std::string renderCsv(const SweepReport &report);
/// It estimates the frontier's designs again, for their own pages.
std::string renderHtml(const SweepReport &report);

} // namespace perf::explore

#endif // PERF_EXPLORE_REPORTS_REPORTS_H
