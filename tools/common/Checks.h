// Checks of the flags that the tools have in common.

#ifndef PERF_TOOLS_COMMON_CHECKS_H
#define PERF_TOOLS_COMMON_CHECKS_H

#include "support/Error.h"

namespace perf {

/// The value of `--threads`.
llvm::Expected<unsigned> readThreads(llvm::StringRef text);

/// Fails if the output `path` is in no folder. That finds the commonest slip
/// before a long search rather than after it.
llvm::Error checkFolder(llvm::StringRef path);

} // namespace perf

#endif // PERF_TOOLS_COMMON_CHECKS_H
