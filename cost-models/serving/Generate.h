// Makes a load from its description and a seed.

#ifndef PERF_COST_MODELS_SERVING_GENERATE_H
#define PERF_COST_MODELS_SERVING_GENERATE_H

#include "cost-models/serving/Load.h"

#include <memory>
#include <optional>

namespace perf::serving {

/// Of a prompt, and of an answer.
inline constexpr int32_t maxRequestTokens = 100'000'000;

enum class Arrivals : uint8_t {
  Poisson,
  Bursty,
  Even,
  ClosedLoop,
  Offline,
  Trace
};

/// A distribution of token counts. What is drawn is rounded, then moved into
/// [`min`, `max`].
struct Lengths {
  enum Shape : uint8_t { Fixed, Uniform, Lognormal, Normal, Exponential, Zipf };

  Shape shape = Fixed;
  /// Uniform and Zipf lengths have neither.
  double mean = 1, deviation = 0;
  int32_t min = 1, max = maxRequestTokens;
  /// Of Zipf lengths: the k-th from `min` has the weight k^-skew.
  double skew = 1;
};

/// Things of which a request may use one.
struct Popularity {
  int32_t count = 0;
  /// The k-th has the weight k^-skew.
  double skew = 0;
  /// The part of the requests that use any.
  double share = 1;
};

struct LoadSpec {
  Arrivals arrivals = Arrivals::Offline;
  /// Requests a second; 0 for a closed loop, an offline load, or a trace at its
  /// own pace.
  Hertz rate;
  /// Of bursty arrivals: the gaps' standard deviation over their mean.
  double burstiness = 2;
  int64_t concurrency = 0;
  /// At least 1, and at most those of the trace.
  int64_t requests = 1000;
  /// Gives the lengths and the segments, and arrivals from 0 on.
  std::shared_ptr<const Load> trace;
  Lengths input, output;
  Popularity prefixes, adapters;
  /// A prefix is the start of a prompt, and counts towards its length.
  int32_t prefixTokens = 0;
  /// A weight for each model; empty if there is one model.
  std::vector<double> modelShares;
};

/// A positive `rate` replaces the stated one: times are scaled and nothing else
/// changes. A load whose arrivals have no rate then gets Poisson arrivals. Each
/// property of the requests has its own random stream, so changing one leaves
/// the others, and a longer load starts with the shorter one.
Load generateLoad(const LoadSpec &spec, uint64_t seed,
                  std::optional<Hertz> rate = std::nullopt);

} // namespace perf::serving

#endif // PERF_COST_MODELS_SERVING_GENERATE_H
