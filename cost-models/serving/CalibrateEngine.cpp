#include "cost-models/serving/CalibrateEngine.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cmath>

namespace perf::serving {

void calibrateEngine(std::vector<EngineSample> samples, Engine &engine) {
  for (int round = 0; round < 120; ++round) {
    const double stride = 0.1 * std::pow(0.98, round);
    for (const auto [term, constant] : llvm::enumerate(engineConstants())) {
      if (!llvm::is_contained(engine.fit, constant.key))
        continue;
      double &value = engine.constants[term];
      const auto loss = [&](double to) {
        double sum = 0.1 * std::pow(std::log(to / constant.prior) /
                                        std::log(constant.spread),
                                    2);
        for (const EngineSample &own : samples)
          sum +=
              own.weight *
              std::hypot(0.03, own.ratio - 1 + own.slopes[term] * (to - value));
        return sum;
      };
      const double factor = std::pow(constant.spread, 4 * stride);
      // Kernels cannot be much faster in an engine than they are alone.
      const double least = term < Steps ? std::pow(constant.spread, -2) : 0;
      double best = value;
      for (double to : {value * factor, value / factor})
        if (to = std::clamp(to, least, constant.most); loss(to) < loss(best))
          best = to;
      for (EngineSample &own : samples)
        own.ratio += own.slopes[term] * (best - value);
      value = best;
    }
  }
  double squares = 0;
  double count = 0;
  for (const EngineSample &own : samples) {
    if (own.weight < 1)
      continue;
    squares += std::pow(std::log(std::max(own.ratio, 1e-3)), 2);
    ++count;
  }
  engine.spread = std::sqrt((0.01 + squares) / (1 + count));
}

} // namespace perf::serving
