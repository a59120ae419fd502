// What limits a run, in words.

#ifndef PERF_PASSES_REPORTS_BOTTLENECKS_H
#define PERF_PASSES_REPORTS_BOTTLENECKS_H

#include "passes/reports/Doubling.h"

namespace perf {

struct TimePart {
  std::string name;
  Seconds time;
};

struct Bottlenecks {
  std::vector<std::string> sentences;
  /// Where the time goes, largest first.
  std::vector<TimePart> time;
  std::optional<DoublingStudy> doubling;

  /// Adds a part in its place, unless it takes no time.
  void addTime(std::string name, Seconds part);
  /// Keeps `study`, and adds its verdict to the sentences.
  void addDoubling(DoublingStudy study);
};

/// All the runs of one op.
struct OpTime {
  llvm::StringRef name, boundBy;
  Seconds time;
  double utilization = 0;
};

/// Ops that have one bound, slowest first.
struct BoundGroup {
  llvm::StringRef boundBy;
  Seconds time;
  std::vector<OpTime> ops;
};

/// Largest first. Ops that take no time are left out.
std::vector<BoundGroup> groupByBound(llvm::ArrayRef<OpTime> ops);

/// A sentence for the largest of `groups`, and for each other that takes a
/// tenth of `whole`, which is called `wholeName`.
std::vector<std::string> describeBounds(llvm::ArrayRef<BoundGroup> groups,
                                        Seconds whole,
                                        llvm::StringRef wholeName);

/// Without the doubling.
Bottlenecks findBottlenecks(const Report &report);

/// For a terminal.
std::string renderBottlenecks(const Bottlenecks &found);
/// The keys `sentences`, `time` and, if there is one, `doubling`.
llvm::json::Object bottlenecksJson(const Bottlenecks &found);

} // namespace perf

#endif // PERF_PASSES_REPORTS_BOTTLENECKS_H
