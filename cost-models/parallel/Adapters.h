// The matmuls by weights in a model's layers, and LoRA's adapters on them.

#ifndef PERF_COST_MODELS_PARALLEL_ADAPTERS_H
#define PERF_COST_MODELS_PARALLEL_ADAPTERS_H

#include "cost-models/parallel/Training.h"

namespace perf::parallel {

/// Which factor of a matmul is a parameter, if one is.
std::optional<unsigned> weightOf(const GraphOp &op, const Graph &graph);

/// For each op, whether it is in a layer: a repeated one, if the model has any.
std::vector<bool> findLayers(const Graph &graph);

/// Gives the layers' matmuls adapters, and returns the patterns that freeze all
/// else.
llvm::Expected<std::vector<std::string>> addAdapters(Graph &graph,
                                                     const TrainingJob &job);

} // namespace perf::parallel

#endif // PERF_COST_MODELS_PARALLEL_ADAPTERS_H
