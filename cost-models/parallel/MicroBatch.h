// What one rank spends on one micro-batch, segment by segment. It holds for any
// data and pipeline parallelism, and for any framework's constants.

#ifndef PERF_COST_MODELS_PARALLEL_MICROBATCH_H
#define PERF_COST_MODELS_PARALLEL_MICROBATCH_H

#include "cost-models/parallel/Stages.h"
#include "cost-models/parallel/Training.h"

namespace perf::parallel {

/// Collectives along one axis, or anything else that is a sum of them.
struct Traffic {
  Seconds time;
  llvm::SmallVector<Seconds, 4> byLevel;
  Joules energy;

  void add(const Traffic &other, double times);
};
llvm::Expected<Traffic> trafficOf(const Collective &collective,
                                  const Cluster &cluster);

/// The forward or the backward pass of one round. The second recomputes too.
struct PassCost {
  /// Of kernels. The narrow matmuls are those in fp8 or fp4.
  Seconds matrix, experts, narrowMatrix, narrowExperts, attention, vector;
  /// The MACs of fused attention that no mask hides.
  double attentionMacs = 0;
  double launches = 0;
  Joules energy;
  /// By `Axis`: tensor, context and expert.
  std::array<Traffic, 3> traffic;
};

struct Parameters {
  Bytes all, trained, state;
  double trainedElements = 0;
  /// The optimizer's step, on all of them.
  Seconds update;
  Joules updateEnergy;

  void add(const Parameters &other, double times);
};

/// Of one round of a segment.
struct RoundCost {
  /// Forward, and then backward.
  std::array<PassCost, 2> passes;
  /// Those that all data-parallel ranks have, and then the experts'.
  std::array<Parameters, 2> parameters;
  /// Those of an earlier segment that it reads too, as a tied head does.
  Parameters borrowed;
  /// Activations: kept for the backward pass, alive only while it runs, and
  /// handed on past its end.
  Bytes saved, working, handed;
  /// The elements of the model's results that it makes.
  double results = 0;
};

struct MicroBatch {
  /// Their weights are seconds.
  std::vector<Segment> segments;
  std::vector<RoundCost> rounds;
  /// The ranks of a stage that hold different experts or parts of them.
  int64_t expertParts = 1;
  /// Of the largest parameter.
  ElementType type{ElementType::BFloat, 16};
  /// Forward and backward on all ranks, without recomputation.
  double macs = 0;
};

/// The ranks that hold the same parameters of `kind`, which indexes
/// `RoundCost::parameters`.
RankGroup replicaGroup(const MicroBatch &batch, const Layout &layout,
                       size_t kind);

/// Shards, differentiates and prices `job.microBatch` samples. It fills the
/// `rank` and the `assumptions` of `detail`, if that is not null.
llvm::Expected<MicroBatch>
priceMicroBatch(Graph forward, const TrainingJob &job, const Chip &chip,
                const Cluster &cluster, TrainingDetail *detail);

/// `batch`, with `share` of its activations and its backward pass as in `full`,
/// which differs only in what it recomputes.
MicroBatch blend(MicroBatch batch, const MicroBatch &full, double share);

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_MICROBATCH_H
