// The requests that a deployment is given.

#ifndef PERF_COST_MODELS_SERVING_LOAD_H
#define PERF_COST_MODELS_SERVING_LOAD_H

#include "support/Error.h"
#include "support/Units.h"

#include <cstdint>
#include <vector>

namespace perf::serving {

inline constexpr int64_t maxRequests = 10'000'000;

struct Request {
  Seconds arrival;
  int32_t inputTokens = 1, outputTokens = 1;
  /// Indexes the deployment's models.
  uint16_t model = 0;
  /// Its LoRA adapter, from 1; 0 is none.
  uint16_t adapter = 0;
  /// A range of `Load::segments`: the start of its prompt, which others may
  /// share.
  uint32_t firstSegment = 0, segments = 0;
};

/// Tokens of a prompt. Equal `id`s mean equal tokens, and all before them too.
struct Segment {
  uint64_t id = 0;
  int32_t tokens = 0;
};

struct Load {
  /// By arrival.
  std::vector<Request> requests;
  std::vector<Segment> segments;
  /// Above 0, arrivals are ignored: this many requests are in flight, and each
  /// that ends starts the next.
  int64_t concurrency = 0;
  /// Of a trace whose times are bare numbers: the unit that was assumed.
  Seconds assumedUnit;
};

} // namespace perf::serving

#endif // PERF_COST_MODELS_SERVING_LOAD_H
