// Files that gzip has compressed.

#ifndef PERF_SUPPORT_GZIP_H
#define PERF_SUPPORT_GZIP_H

#include "support/Error.h"

namespace perf {

bool isGzip(llvm::StringRef bytes);

/// Unpacks the file `name`. Fails if it is damaged, if it gives more than
/// `maxBytes`, or if past 64 MiB it has grown 200 times. A failure takes no
/// memory.
llvm::Expected<std::string> gunzip(llvm::StringRef bytes, llvm::StringRef name,
                                   uint64_t maxBytes = 1U << 30);

} // namespace perf

#endif // PERF_SUPPORT_GZIP_H
