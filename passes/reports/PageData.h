// What the HTML page of one run shows. docs/reports.md has the keys.

#ifndef PERF_PASSES_REPORTS_PAGEDATA_H
#define PERF_PASSES_REPORTS_PAGEDATA_H

#include "passes/reports/Report.h"

#include "llvm/Support/JSON.h"

namespace perf {

struct Bottlenecks;

/// A page lists at most so many ops.
inline constexpr size_t mostPageOps = 2000;

/// The argument of `renderPage`. With `doubles`, the workload is estimated
/// again for each resource of the hardware, with twice as much of it.
llvm::json::Object pageData(const Report &report, bool doubles);
/// The same, with what has been `found` already.
llvm::json::Object pageData(const Report &report, const Bottlenecks &found);

/// The page, with the doubling.
std::string renderHtml(const Report &report);

/// The keys that `page` has in every kind of report.
llvm::json::Object startPage(llvm::StringRef kind, llvm::StringRef title,
                             const Bottlenecks &found);
/// Adds to the `cuts` of such a `page`.
void noteCut(llvm::json::Object &page, std::string sentence);

/// The places of the `most` largest of `times`, in ascending order.
std::vector<size_t> slowest(llvm::ArrayRef<double> times, size_t most);

} // namespace perf

#endif // PERF_PASSES_REPORTS_PAGEDATA_H
