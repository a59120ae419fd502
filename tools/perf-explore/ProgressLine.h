// How far a sweep has come, and the time that is left.

#ifndef PERF_TOOLS_PERF_EXPLORE_PROGRESSLINE_H
#define PERF_TOOLS_PERF_EXPLORE_PROGRESSLINE_H

#include "explore/Explore.h"

#include <chrono>
#include <deque>

namespace perf::explore {

/// Keeps a line on standard error if that is a terminal, and otherwise adds one
/// now and then.
class ProgressLine {
public:
  /// With no `interval`, it is one that suits the stream.
  explicit ProgressLine(std::optional<Seconds> interval);
  ~ProgressLine();
  ProgressLine(const ProgressLine &) = delete;

  void show(const Progress &progress);

private:
  struct Sample {
    Seconds time;
    /// The points that this run has done.
    size_t done;
  };

  const std::chrono::steady_clock::time_point start;
  const bool onTerminal;
  const Seconds interval;
  /// Those of the last lines. Later points are skipped more often, so only the
  /// recent pace tells the time that is left.
  std::deque<Sample> samples;
  Seconds shown;
  size_t unseen = 0;
};

} // namespace perf::explore

#endif // PERF_TOOLS_PERF_EXPLORE_PROGRESSLINE_H
