// Scenarios on the command line.

#ifndef PERF_TOOLS_PERF_OPT_SCENARIO_H
#define PERF_TOOLS_PERF_OPT_SCENARIO_H

#include "tools/perf-opt/Run.h"

namespace perf {

/// Whether a scenario is named, or `--set` gives a key of one of its blocks.
bool asksForScenario(const Flags &flags);

/// Runs it with the flags over its keys, writes every output or none, and
/// prints the summary.
llvm::Error runScenario(const Flags &flags, Run &run);

} // namespace perf

#endif // PERF_TOOLS_PERF_OPT_SCENARIO_H
