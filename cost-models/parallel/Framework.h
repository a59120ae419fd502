// What a training framework does by habit, and how fast it does it.

#ifndef PERF_COST_MODELS_PARALLEL_FRAMEWORK_H
#define PERF_COST_MODELS_PARALLEL_FRAMEWORK_H

#include "cost-models/parallel/Training.h"

namespace perf::parallel {

inline constexpr size_t maxFittedConstants = 6;

/// docs/training.md describes each member, under its key in a profile.
struct Framework {
  std::string name, description;
  /// The GPU profile of its kernels.
  std::string kernels = "compiled";

  /// For a table of runs that leaves these out.
  Sharding sharding = Sharding::Zero1;
  bool sequenceParallel = true;

  /// The names of the axes whose communication runs beside compute.
  std::vector<std::string> overlaps = {"data", "context", "pipeline"};
  /// The types of parameters whose gradients are kept and sent as f32.
  std::vector<std::string> wideGradients;
  /// The matmul of a weight's gradient adds it to those before.
  bool fusedAccumulation = true;
  double bucketMib = 128;
  /// What the loss keeps for each element of a result, besides its gradient.
  double lossBytes = 0;
  /// The share of each layer that its selective recomputation runs again.
  double selectiveShare = 0;

  double matrixScale = 1, narrowScale = 1, expertScale = 1, attentionScale = 1,
         vectorScale = 1, linkScale = 1, routingScale = 1, overlap = 0.8,
         dispatchUs = 10, stateScale = 1, reserveGib = 2;
  /// What its attention kernel is held to, however fast the chip; 0 is nothing.
  double attentionTflops = 0;
  /// The keys of the constants that calibration moves.
  std::vector<std::string> fit;

  /// The runs that it was fitted to, and the standard deviation of the
  /// logarithm of their measured over their predicted time.
  int64_t rows = 0;
  double spread = 0;
};

struct FrameworkConstant {
  llvm::StringRef key;
  double Framework::*member;
  double least, most;
  /// The factor by which it may well differ from its default.
  double spread;
};
llvm::ArrayRef<FrameworkConstant> frameworkConstants();

/// The first is the default.
llvm::ArrayRef<Framework> shippedFrameworks();
/// All that a file holds, which is at least one, or the shipped one so named.
llvm::Expected<std::vector<Framework>>
loadFrameworks(llvm::StringRef nameOrFile);
/// Text that `loadFrameworks` reads back.
std::string writeFrameworks(llvm::ArrayRef<Framework> frameworks);

/// In the words that `name` has in common with its own. So a name outweighs a
/// year.
size_t sharedLetters(const Framework &framework, llvm::StringRef name);

/// The one whose name has the most words in common with `name`, such as
/// "Megatron-Bridge 27.02". The earlier wins a tie.
const Framework &nearestFramework(llvm::ArrayRef<Framework> frameworks,
                                  llvm::StringRef name);

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_FRAMEWORK_H
