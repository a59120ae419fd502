// One part of the JSON report, for those who need no more.

#ifndef PERF_PASSES_REPORTS_TOTALS_H
#define PERF_PASSES_REPORTS_TOTALS_H

#include "passes/reports/Report.h"

namespace perf {

/// The JSON object that is the report's `total`.
std::string renderTotals(const Report &report);

} // namespace perf

#endif // PERF_PASSES_REPORTS_TOTALS_H
