// Reports with more or less in them than the plain ones.

#ifndef PERF_PASSES_REPORTS_PARTS_H
#define PERF_PASSES_REPORTS_PARTS_H

#include "passes/reports/Report.h"

#include "llvm/Support/JSON.h"

namespace perf {

/// The JSON report, with the keys of `extra` at its end.
std::string renderJsonWith(const Report &report,
                           const llvm::json::Object &extra);

/// The JSON report with only `ops`, which index the graph's, and without their
/// mappings and bills.
std::string renderBriefJson(const Report &report, llvm::ArrayRef<size_t> ops);

/// The JSON object that is the report's `total`.
std::string renderTotals(const Report &report);

/// The loop nest of the mapped op at `index`, under a heading.
llvm::Expected<std::string> renderMapping(const Report &report, size_t index);

} // namespace perf

#endif // PERF_PASSES_REPORTS_PARTS_H
