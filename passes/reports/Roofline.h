// Each op's rate and intensity, beside the hardware's peaks.

#ifndef PERF_PASSES_REPORTS_ROOFLINE_H
#define PERF_PASSES_REPORTS_ROOFLINE_H

#include "passes/reports/Report.h"

#include "llvm/Support/JSON.h"

namespace perf {

/// Has a point for each of `ops`, which index the graph's, that does MACs and
/// moves data to or from the outermost memory. docs/reports.md has the keys.
llvm::json::Object rooflineOf(const Report &report, llvm::ArrayRef<size_t> ops);

} // namespace perf

#endif // PERF_PASSES_REPORTS_ROOFLINE_H
