// What a graph costs at least on an accelerator. See docs/explore-bounds.md.

#ifndef PERF_EXPLORE_CHIPS_BOUNDS_H
#define PERF_EXPLORE_CHIPS_BOUNDS_H

#include "mapper/AcceleratorDevice.h"

#include <memory>

namespace perf {
class FloorTables;
} // namespace perf

namespace perf::explore {

/// Neither `Totals::latency` nor `Totals::energy` is lower.
struct RunBound {
  Seconds latency;
  Joules energy;
};

/// One serves all the points of a sweep, from any thread. What it remembers
/// only saves time.
class Bounds {
public:
  Bounds();
  ~Bounds();

  /// For `graph` as it is fused now, once `options` has given plans to the ops
  /// that lack them. It takes no search. An op that cannot run counts as free.
  RunBound ofGraph(const Graph &graph, const Accelerator &arch,
                   const SearchOptions &options) const;

  /// A weaker bound, which holds however `graph` is fused later. If `isWarm`,
  /// an earlier run may have left weights on chip.
  RunBound underAnyFusion(const Graph &graph, const Accelerator &arch,
                          const SearchOptions &options, bool isWarm) const;

  /// Gives `graph` the plans that `planGraph` would, one kernel at a time, and
  /// shows `isEnough` a tighter bound before each. Returns the first bound that
  /// it accepts, or else none; call `planGraph` then, which reports any kernel
  /// that has no mapping.
  std::optional<RunBound>
  planUntil(Graph &graph, const Accelerator &arch, const SearchOptions &options,
            llvm::function_ref<bool(const RunBound &)> isEnough) const;

private:
  std::unique_ptr<FloorTables> tables;
};

} // namespace perf::explore

#endif // PERF_EXPLORE_CHIPS_BOUNDS_H
