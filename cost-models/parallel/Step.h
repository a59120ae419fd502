// A whole training step, from the cost of one micro-batch.

#ifndef PERF_COST_MODELS_PARALLEL_STEP_H
#define PERF_COST_MODELS_PARALLEL_STEP_H

#include "cost-models/parallel/Framework.h"
#include "cost-models/parallel/MicroBatch.h"

namespace perf::parallel {

/// Sets the times, the communication, the memory of each stage and the energy
/// of a result, and `trace` if that is not null. `job` has passed
/// the checks of its degrees and its batch.
llvm::Expected<TrainingResult>
composeStep(const MicroBatch &batch, const TrainingJob &job, const Chip &chip,
            const Cluster &cluster, const Framework &framework,
            std::vector<Span> *trace);

/// Sets the memory of each stage as `composeStep` does, and a step that is no
/// longer than its.
llvm::Expected<TrainingResult>
boundStep(const MicroBatch &batch, const TrainingJob &job, const Chip &chip,
          const Cluster &cluster, const Framework &framework);

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_STEP_H
