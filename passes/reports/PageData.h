// What the HTML page of one run shows.

#ifndef PERF_PASSES_REPORTS_PAGEDATA_H
#define PERF_PASSES_REPORTS_PAGEDATA_H

#include "passes/reports/Report.h"

#include "llvm/Support/JSON.h"

namespace perf {

/// The argument of `renderPage`. With `doubles`, the workload is estimated
/// again for each resource of the hardware, with twice as much of it.
llvm::json::Object pageData(const Report &report, bool doubles);

} // namespace perf

#endif // PERF_PASSES_REPORTS_PAGEDATA_H
