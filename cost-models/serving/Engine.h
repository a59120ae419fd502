// What a serving engine does by habit, and how fast it does it.

#ifndef PERF_COST_MODELS_SERVING_ENGINE_H
#define PERF_COST_MODELS_SERVING_ENGINE_H

#include "cost-models/serving/Worker.h"

namespace perf::serving {

/// What the time of a step or of a request is a weighted sum of. The first six
/// are seconds, and the rest are counts. `Dispatches` only bound it from below.
enum Term : uint8_t {
  Matrix,
  /// Matmuls whose weights have 8 bits or fewer.
  Narrow,
  Experts,
  Attend,
  Vector,
  Links,
  Steps,
  Launches,
  Sequences,
  Dispatches,
  Requests,
  PromptTokens,
  termCount
};
using Terms = std::array<double, termCount>;

/// The weight of one `Term`.
struct EngineConstant {
  llvm::StringRef key;
  double least, most;
  /// What a fit is drawn towards, and the factor by which it may well differ.
  double prior, spread;
  /// Turns the constant times its term into seconds.
  double unit = 1;
};
/// In the order of `Term`.
llvm::ArrayRef<EngineConstant> engineConstants();

/// docs/serving-costs.md describes each member, under its key in a profile.
struct Engine {
  std::string name, description;
  std::vector<std::string> aliases;
  /// The first release that it stands for.
  std::string since;
  std::string kernels = "vllm";
  Policy policy;
  double memoryShare = 0.9;
  /// With 8-bit or narrower weights, its cache is f8 unless told otherwise.
  bool narrowCache = false;

  Terms constants = {1, 1, 1, 1, 1, 1};
  /// The keys of the constants that calibration moves.
  std::vector<std::string> fit;
  /// The runs that it was fitted to, and the standard deviation of the
  /// logarithm of their measured over their predicted figures.
  int64_t rows = 0;
  double spread = 0;

  /// The seconds that one of each term takes.
  Terms weights() const;
};

/// The first is the default.
llvm::ArrayRef<Engine> shippedEngines();
/// All that a file holds, which is at least one, or the shipped one so named.
llvm::Expected<std::vector<Engine>> loadEngines(llvm::StringRef nameOrFile);
/// Text that `loadEngines` reads back.
std::string writeEngines(llvm::ArrayRef<Engine> engines);

/// By its name or by an alias.
bool isCalled(const Engine &engine, llvm::StringRef name);

/// Of those called `name`, or else of those called as the first is, the latest
/// that is not after `version`. What is not a version counts as the latest.
const Engine &nearestEngine(llvm::ArrayRef<Engine> engines,
                            llvm::StringRef name, llvm::StringRef version);

} // namespace perf::serving

#endif // PERF_COST_MODELS_SERVING_ENGINE_H
