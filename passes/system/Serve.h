// The parts of a `serve` block's run: its workers, its measures, its report.

#ifndef PERF_PASSES_SYSTEM_SERVE_H
#define PERF_PASSES_SYSTEM_SERVE_H

#include "passes/system/Outcome.h"
#include "workloads/scenario/ServeBlock.h"

namespace perf::systems {

/// Not numbers if there was nothing to measure.
struct Spread {
  double mean = NAN, p50 = NAN, p90 = NAN, p99 = NAN;
};

/// Of the requests that were served. Times are in seconds.
struct Service {
  int64_t completed = 0, rejected = 0, withinTarget = 0;
  double inputTokens = 0, outputTokens = 0, cachedTokens = 0;
  double tokensWithinTarget = 0;
  /// From the first arrival to the last token.
  double span = NAN;
  Spread ttft, tpot, e2e, queueing, transfer;

  double tokensPerSecond() const { return outputTokens / span; }
  /// Rejected requests count as missing the target.
  double attainment() const {
    return double(withinTarget) / double(completed + rejected);
  }
};

/// How the arrivals compare with what can be served, in requests a second.
struct Pressure {
  /// Not a number in a closed loop, or if all come at once.
  double offered = NAN;
  /// What is served when all come at once.
  double ceiling = NAN, ceilingTokens = NAN;
  bool overloaded = false;
  /// If the load ends too soon to tell that, how many requests would; or 0.
  int64_t requestsNeeded = 0;
};

/// Over all the devices of one worker.
struct WorkerMemory {
  Bytes usable, weights, workspace, cachePerToken;
  int64_t devices = 1;

  Bytes room() const { return usable - weights - workspace; }
};

struct Capacity {
  /// 0 if no rate meets the target.
  double rate = 0;
  /// At that rate, or at the lowest that was tried.
  Service service;
  /// The ceiling limits it, and not the target.
  bool atCeiling = false;
};

struct ServingRun {
  std::vector<std::string> models;
  Cluster cluster;
  Chip chip;
  std::shared_ptr<const serving::Engine> engine;
  scenario::ServingJob job;
  serving::Deployment deployment;
  serving::Load load;
  uint64_t seed = 0;
  WorkerMemory memory;
  Uncertainty uncertainty;

  serving::Simulation simulation;
  /// One for each seed, from `seed` on.
  std::vector<Service> services;
  /// If there are several models: each as it ran, and with the workers to
  /// itself.
  std::vector<Service> shared, alone;
  Pressure pressure;
  std::optional<Capacity> capacity;
};

/// In seconds and in rising order. A request of one token has no `tpot`.
struct Latencies {
  std::vector<double> ttft, tpot, e2e, queueing, transfer;
};

/// Of the requests to `model` that were served, or of all.
Latencies latenciesOf(const serving::Load &load,
                      const serving::Simulation &simulation,
                      std::optional<size_t> model = std::nullopt);

/// Interpolates between ranks, as NumPy does. `sorted` is not empty.
double quantile(llvm::ArrayRef<double> sorted, double share);

/// Fills in what `run` has after `uncertainty`. `loadAt` gives the requests of
/// a seed, and at a rate if it is given one.
using LoadSource = llvm::function_ref<llvm::Expected<serving::Load>(
    uint64_t seed, std::optional<double> rate)>;
llvm::Error measureServing(ServingRun &run, LoadSource loadAt, int64_t seeds,
                           bool findsCapacity);

/// A run with no `services` did not fit, and `run.memory` is the cause.
Outcome describeServing(const ServingRun &run);
/// A row for each request.
std::string requestsCsv(const ServingRun &run);
/// The quantiles and a histogram of each latency.
llvm::json::Array distributionsOf(const ServingRun &run);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_SERVE_H
