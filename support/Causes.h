// An error as plain words, for a cell of a table or a key of a report.

#ifndef PERF_SUPPORT_CAUSES_H
#define PERF_SUPPORT_CAUSES_H

#include "support/Error.h"

namespace perf {

/// The message of each error in `error`, without places or notes.
inline std::vector<std::string> causesOf(llvm::Error error) {
  std::vector<std::string> causes;
  llvm::handleAllErrors(
      std::move(error),
      [&](const LocatedError &cause) { causes.push_back(cause.message); },
      [&](const llvm::ErrorInfoBase &cause) {
        causes.push_back(cause.message());
      });
  return causes;
}

/// Empty if `error` is a success.
inline std::string firstCauseOf(llvm::Error error) {
  const std::vector<std::string> causes = causesOf(std::move(error));
  return causes.empty() ? "" : causes.front();
}

} // namespace perf

#endif // PERF_SUPPORT_CAUSES_H
