// What a user sees of a long search, and how they end it.

#ifndef PERF_TOOLS_PERF_OPT_WATCH_H
#define PERF_TOOLS_PERF_OPT_WATCH_H

#include "support/Units.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>

namespace perf {

/// Keeps a progress line on standard error, if that is a terminal and the run
/// is long, and says when searches should stop. Once a search has begun the
/// first Ctrl-C asks for that, and a second ends the process.
class Watch {
public:
  /// The time limit counts from now. If there is a `stop`, it takes the place
  /// of Ctrl-C, and signals are left alone.
  Watch(std::optional<Seconds> timeLimit, const std::atomic<bool> *stop);

  /// A `ProgressFn`. The line is wiped when `done` reaches `total`.
  void progress(size_t done, size_t total);
  /// The same for resources that are doubled.
  void doubled(size_t done, size_t total);
  /// For `SearchOptions::shouldStop`; any thread may call it.
  bool shouldStop();
  /// Whether Ctrl-C was pressed.
  bool interrupted() const;

private:
  void count(size_t done, size_t total, bool ofResources);
  Seconds elapsed() const;
  void draw(Seconds now);

  const std::chrono::steady_clock::time_point start;
  const std::optional<Seconds> timeLimit;
  const std::atomic<bool> *const stop;
  const bool onTerminal;
  std::atomic<Seconds> nextDraw;
  /// Guards the members below it, and the line.
  std::mutex mutex;
  size_t searchesDone = 0, searches = 0;
  bool drawn = false, doubling = false;
};

} // namespace perf

#endif // PERF_TOOLS_PERF_OPT_WATCH_H
