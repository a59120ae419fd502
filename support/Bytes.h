// Reading a file's bytes, up to a limit.

#ifndef PERF_SUPPORT_BYTES_H
#define PERF_SUPPORT_BYTES_H

#include "support/Error.h"

#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace perf {

/// Maps a file or reads a pipe, and notes it as an input. "-" is standard
/// input. Fails at once on a file of more than `maxBytes`, and on a pipe as
/// soon as it has given that many, or 512 MiB. A device may give 1 MiB.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readBytes(llvm::StringRef path, uint64_t maxBytes = 1U << 30);

/// Whether `path` is named as a table or an archive is. An output of another
/// kind that would replace such a file is a slip.
bool hasDataExtension(llvm::StringRef path);

} // namespace perf

#endif // PERF_SUPPORT_BYTES_H
