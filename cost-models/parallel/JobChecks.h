// Whether a training job suits its cluster, and what would if it does not.

#ifndef PERF_COST_MODELS_PARALLEL_JOBCHECKS_H
#define PERF_COST_MODELS_PARALLEL_JOBCHECKS_H

#include "cost-models/parallel/Training.h"

namespace perf::parallel {

/// Fails if a degree, a batch or another number of `job` is out of its range.
llvm::Error checkRanges(const TrainingJob &job, int64_t devices);

/// Why `job`, which is in range, does not suit `devices` or its own batch;
/// empty if it does.
std::string findFault(const TrainingJob &job, int64_t devices);

/// Puts `error` where the layout was written, with the nearest layouts that
/// would do. `divides` says whether the model can be cut as a job asks.
llvm::Error offerLayouts(llvm::Error error, const TrainingJob &job,
                         int64_t devices,
                         llvm::function_ref<bool(const TrainingJob &)> divides);

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_JOBCHECKS_H
