// Between the tilings of an op's own loops and the schedules of its nest.

#ifndef PERF_PASSES_ANALYSIS_TILEABLE_H
#define PERF_PASSES_ANALYSIS_TILEABLE_H

#include "cost-models/Graph.h"
#include "passes/reports/Settings.h"
#include "perf/Analysis.h"

namespace perf::analysis {

struct Lowered {
  Graph graph;
  /// With the formats of the op's sparse operands.
  Setup setup;
};

/// An op that is one nest, beside any gathers that feed it.
struct Tileable : Lowered {
  size_t nest = 0;
  /// The sizes of the op's own loops.
  llvm::SmallVector<int64_t> loops;
  /// The loop that each dimension of the nest is: those longer than 1.
  llvm::SmallVector<unsigned> loopOfDim;

  const LoopNest &kernel() const {
    return std::get<LoopNest>(*graph.ops[nest].kernel);
  }
  std::optional<unsigned> dimOf(int64_t loop) const {
    const auto *found = llvm::find(loopOfDim, loop);
    if (found == loopOfDim.end())
      return std::nullopt;
    return found - loopOfDim.begin();
  }
};

/// Fails if a level does not suit the op's loops, or runs a reduction at once.
llvm::Expected<Schedule> scheduleOf(const Tileable &op,
                                    llvm::ArrayRef<TileLevel> levels);

/// Fails if `given` does not suit the op's loops.
llvm::Expected<TilingRules> rulesOf(const Tileable &op,
                                    const TileConstraints &given);

/// `schedule`, which has at most one loop for each dimension, in the terms that
/// the caller used in `given`.
TileLevel levelOf(const Tileable &op, const Schedule &schedule,
                  const TileConstraints &given);

} // namespace perf::analysis

#endif // PERF_PASSES_ANALYSIS_TILEABLE_H
