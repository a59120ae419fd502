// Parses JSON with located errors, and within limits.

#ifndef PERF_FORMATS_JSON_H
#define PERF_FORMATS_JSON_H

#include "support/Error.h"

#include "llvm/Support/JSON.h"

namespace perf {

/// Of one value, which takes some 30 times the room of its text.
inline constexpr size_t maxJsonBytes = 16U << 20;

/// Parses `text`, which starts on `line` of `file`. Fails if it is not JSON,
/// passes `maxJsonBytes` or nests deeper than `maxYamlDepth`. The message ends
/// with `fix`.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef text,
                                            llvm::StringRef file, unsigned line,
                                            llvm::StringRef fix);

} // namespace perf

#endif // PERF_FORMATS_JSON_H
