// MLIR's parser and printer recurse without a limit, and expand aliases, so
// text is measured before they see it.

#ifndef PERF_FORMATS_LEGACY_LIMITS_H
#define PERF_FORMATS_LEGACY_LIMITS_H

#include "support/Error.h"

namespace perf::legacy {

/// Fails at the first place where `text` passes a limit of docs/limits.md. It
/// takes any text, in linear time.
llvm::Error checkLimits(llvm::StringRef file, llvm::StringRef text);

} // namespace perf::legacy

#endif // PERF_FORMATS_LEGACY_LIMITS_H
