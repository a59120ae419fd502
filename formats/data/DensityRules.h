// What `--density` does to a graph.

#ifndef PERF_FORMATS_DATA_DENSITYRULES_H
#define PERF_FORMATS_DATA_DENSITYRULES_H

#include "cost-models/sparse/Measure.h"

#include <functional>

namespace perf::data {

/// The values of one factor of an op; none if the workload does not hold them.
using Constants = std::function<llvm::Expected<std::optional<sparse::Nonzeros>>(
    const GraphOp &op, unsigned factor)>;

/// Applies `entries`, each "[LAYERS:]TENSOR=DENSITY", in order, and gives a
/// sentence for each. The first `arguments` tensors are arg0, arg1 and so on.
/// Fails if an entry is not valid, or applies to nothing.
llvm::Expected<std::vector<std::string>>
applyDensityRules(Graph &graph, llvm::ArrayRef<std::string> entries,
                  unsigned arguments, const Constants &constants);

/// Whether `entry` asks for the workload's own values.
bool needsConstants(llvm::StringRef entry);

} // namespace perf::data

#endif // PERF_FORMATS_DATA_DENSITYRULES_H
