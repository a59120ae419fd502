// Fits an engine's constants to measured runs.

#ifndef PERF_COST_MODELS_SERVING_CALIBRATEENGINE_H
#define PERF_COST_MODELS_SERVING_CALIBRATEENGINE_H

#include "cost-models/serving/Engine.h"

namespace perf::serving {

/// A predicted time over its measurement, as a line in the constants.
struct EngineSample {
  /// One of less `weight` than 1 does not count in the engine's `spread`.
  double ratio = 1, weight = 1;
  Terms slopes = {};
};

/// Moves the constants of `engine.fit`, one at a time, for the least sum of
/// relative errors near their priors. `samples` are at the present constants.
void calibrateEngine(std::vector<EngineSample> samples, Engine &engine);

} // namespace perf::serving

#endif // PERF_COST_MODELS_SERVING_CALIBRATEENGINE_H
