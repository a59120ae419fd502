// The requirements of a sweep that bear on how its workloads are mapped.

#ifndef PERF_EXPLORE_CHIPS_LIMITS_H
#define PERF_EXPLORE_CHIPS_LIMITS_H

#include "explore/chips/Design.h"
#include "passes/reports/Report.h"

namespace perf::explore {

/// The workloads' latencies, each times its factor, add up to at most `most`.
struct SharedLimit {
  std::vector<double> factors;
  double most = 0;
};

struct Limits {
  explicit Limits(const Sweep &sweep);

  /// Whether some limit holds the latency of `workload`.
  bool isLimited(size_t workload) const;
  /// Equal for equal limits.
  std::string str() const;

  /// For each workload, in seconds; infinite if it has none.
  std::vector<double> own;
  /// That of the total's latency, and that of the rates, where there are such.
  std::vector<SharedLimit> shared;
};

struct Run {
  Report report;
  /// Its energy may pass the least within the limits by this share, beside the
  /// gaps of its layers, since not every combination of them was kept.
  double gap = 0;
};

/// Maps again those of `runs` that `limits` hold, for the least energy within
/// them; for the least power, if every workload has a rate. `runs` come mapped
/// for the sweep's objective, and if they meet the limits the result is no
/// worse. Where no mappings meet a limit, it gives the fastest.
llvm::Error meetLimits(const Design &design, const Limits &limits,
                       std::vector<Run> &runs);

} // namespace perf::explore

#endif // PERF_EXPLORE_CHIPS_LIMITS_H
