// The parts of running a `train` block.

#ifndef PERF_PASSES_SYSTEM_TRAIN_H
#define PERF_PASSES_SYSTEM_TRAIN_H

#include "cost-models/parallel/Training.h"
#include "passes/system/Outcome.h"

namespace perf::systems {

/// A trainer for so many devices; null if the hardware cannot have them.
using TrainerSource =
    llvm::function_ref<std::unique_ptr<parallel::Trainer>(int64_t devices)>;

/// Of the changes to `job` that fit, with the fewest devices, the fastest of
/// those that change the fewest keys. They keep what is trained, and the global
/// batch.
Remedy findRemedy(const parallel::TrainingJob &job, TrainerSource trainers);

struct TrainingRun {
  std::string model, device;
  Cluster cluster;
  std::optional<Bytes> capacity;
  int64_t tokensPerSample = 1;
  parallel::TrainingJob job;
  parallel::TrainingResult result;
};

/// All but its ops, trace, assumptions and remedy.
Outcome describeTraining(const TrainingRun &run);
/// Only its `report`.
llvm::json::Object trainingReport(const TrainingRun &run);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_TRAIN_H
