// A training step on a cluster, from the graph of any model.

#ifndef PERF_COST_MODELS_PARALLEL_TRAINING_H
#define PERF_COST_MODELS_PARALLEL_TRAINING_H

#include "cost-models/Chip.h"
#include "cost-models/graph/Backward.h"
#include "cost-models/network/Fabric.h"
#include "cost-models/parallel/Layout.h"

#include <memory>

namespace perf::parallel {

struct TrainedModel {
  /// The forward pass of a whole model on `batch` samples.
  std::function<llvm::Expected<Graph>(int64_t batch)> forward;
  /// 1 where a sample is not a sequence.
  int64_t tokensPerSample = 1;
};

enum class PipelineKind : uint8_t { GPipe, OneForwardOneBackward };

struct Failures {
  /// Of one device.
  Seconds meanTimeBetween;
  Seconds restart, checkpoint;
  /// 0 is the best one.
  Seconds interval;
};

struct TrainingJob {
  Layout layout;
  /// With `layout.vp` above 1, the second is interleaved.
  PipelineKind pipeline = PipelineKind::OneForwardOneBackward;
  /// In samples. What `dp` x `microBatch` leaves is accumulated.
  int64_t microBatch = 1, globalBatch = 1;
  graph::Optimizer optimizer = graph::Optimizer::Adam;
  /// `None` saves the scores only if attention is not fused.
  graph::Recompute recompute = graph::Recompute::None;
  bool fusedAttention = true;
  /// Of the layers' matmuls, if it is narrower than the model's: fp8 or fp4.
  std::optional<ElementType> matmulType;
  /// 0 trains every parameter.
  int64_t loraRank = 0;
  /// Whether communication hides behind compute; none is as the framework does.
  std::optional<bool> overlap;
  /// 0 is the framework's.
  Bytes bucket;
  /// The gradients' size over what is sent of them.
  double compression = 1;
  /// The spread of the logarithm of one device's time.
  double stragglerSpread = 0;
  std::optional<Failures> failures;
  /// Of the whole training; 0 if it is not known.
  double tokens = 0, pricePerDeviceHour = 0;
  /// Where the layout was written.
  SourceLoc loc;
  /// A pattern, with `*` and `?`, of the names of the matmuls that LoRA adapts.
  std::string loraTargets = "*";
  /// Tensor parallelism's collectives overlap too, whatever `overlap` says.
  bool tensorOverlap = false;
  /// If the step does not fit, just enough of the layers are recomputed in
  /// full.
  bool recomputeToFit = false;
};

struct StageMemory {
  /// The repeated layers that the stage holds.
  int64_t layers = 0;
  MemoryParts peak;
};

/// Communication along one axis, or on one level of links, in one step.
struct Communication {
  std::string name;
  /// `exposed` is the part that compute does not hide.
  Seconds time, exposed;
};

struct TrainingResult {
  /// `compute`, `bubble`, `stragglers` and all that is exposed add up to it.
  Seconds step;
  Seconds compute, bubble, stragglers;
  std::vector<Communication> byAxis, byLevel;
  /// The MACs of the forward and backward pass of the global batch.
  double macs = 0;
  double tokensPerSecond = 0, mfu = 0;
  /// Of one rank of each stage.
  std::vector<StageMemory> stages;
  Bytes peakMemory, shortfall;
  /// Of all devices, in one step.
  Joules energy;
  /// The share of the time that failures and checkpoints leave.
  double goodput = 1;
  std::optional<Seconds> timeToTrain;
  std::optional<double> price;
  Uncertainty uncertainty;

  bool fits() const { return shortfall == Bytes(); }
};

/// What takes too long to make for every layout of a search.
struct TrainingDetail {
  /// One micro-batch and the optimizer on one rank, as if it held every layer.
  PricedGraph rank;
  std::vector<Span> trace;
  std::vector<std::string> assumptions;
};

/// A training framework's habits and fitted constants.
struct Framework;
/// A shipped name or a file; empty is the default.
llvm::Expected<std::shared_ptr<const Framework>>
loadFramework(llvm::StringRef nameOrFile);
/// The GPU profile that its kernels run under.
std::string kernelProfile(const Framework &framework);

/// Remembers what layouts share. It may be used from several threads at once.
class Trainer {
public:
  Trainer(TrainedModel model, Chip chip, Cluster cluster,
          std::shared_ptr<const Framework> framework);
  ~Trainer();

  /// Fails, offering the nearest valid layouts, if the degrees do not multiply
  /// to the cluster's devices, or do not divide the model or the batch.
  llvm::Expected<TrainingResult> estimate(const TrainingJob &job) const;
  /// The same under other habits and constants, on the same kernels.
  llvm::Expected<TrainingResult> estimate(const TrainingJob &job,
                                          const Framework &framework) const;
  llvm::Expected<TrainingDetail> explain(const TrainingJob &job) const;

  /// Fails if the degrees do not suit the devices, the model or the batch. It
  /// prices nothing, and offers no other layout.
  llvm::Error checkLayout(const TrainingJob &job) const;
  /// The memory that `estimate` gives, with a step that is no longer, and the
  /// rates and the price that follow. It leaves out data parallelism, the sends
  /// between stages, and their order. Fails if layers must be recomputed to
  /// fit.
  llvm::Expected<TrainingResult> bound(const TrainingJob &job) const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_TRAINING_H
