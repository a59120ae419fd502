// What limits the main run of a scenario.

#ifndef PERF_PASSES_SYSTEM_LIMITS_H
#define PERF_PASSES_SYSTEM_LIMITS_H

#include "passes/reports/Bottlenecks.h"
#include "passes/system/Study.h"

namespace perf::systems {

/// Without the doubling.
Bottlenecks findBottlenecks(const Study &study);

/// Runs the scenario again with twice as much of each resource of its device,
/// of each level of links, and of the devices. `watch` is asked between runs.
DoublingStudy studyDoubling(const Study &study,
                            const DoublingWatch &watch = {});

/// As `pageData` in Study.h, with what has been `found` already.
llvm::json::Object pageData(const Study &study, const Bottlenecks &found);

/// The number at `path`, which has dots, in the report of `outcome`; not a
/// number if there is none.
double numberAt(const Outcome &outcome, llvm::StringRef path);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_LIMITS_H
