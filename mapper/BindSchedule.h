// From a compiler's schedule to a mapping, by the rule of docs/schedules.md.

#ifndef PERF_MAPPER_BINDSCHEDULE_H
#define PERF_MAPPER_BINDSCHEDULE_H

#include "cost-models/Schedule.h"
#include "mapper/Search.h"

namespace perf {

/// The slot of a contraction's `operand`, if the factor `weight` is the weight.
inline Slot slotOf(unsigned operand, unsigned weight) {
  if (operand == 2)
    return OutputSlot;
  return operand == weight ? WeightSlot : InputSlot;
}

/// Binds the loops of `schedule` to the stages of `arch`, and searches the
/// mapping of the tile that they leave. The result is verified. Fails, with no
/// location, if a tile does not fit or a level is not in `arch`.
llvm::Expected<Mapping> bindSchedule(const Problem &problem,
                                     const Accelerator &arch, unsigned weight,
                                     const Schedule &schedule,
                                     const SearchOptions &options);

} // namespace perf

#endif // PERF_MAPPER_BINDSCHEDULE_H
