// A report as one HTML file that needs no network.

#ifndef PERF_PASSES_REPORTS_HTML_PAGE_H
#define PERF_PASSES_REPORTS_HTML_PAGE_H

#include "llvm/Support/JSON.h"

#include <string>

namespace perf {

/// `data` is a JSON report with the key `page`, which holds its `kind` ("run",
/// "train", "serve" or "sweep") and what only the page shows.
std::string renderPage(const llvm::json::Value &data);

} // namespace perf

#endif // PERF_PASSES_REPORTS_HTML_PAGE_H
