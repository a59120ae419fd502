// Text that was copied from a web page, a chat or a word processor.

#ifndef PERF_FORMATS_PASTED_H
#define PERF_FORMATS_PASTED_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace perf {

/// UTF-8 `text` with plain spaces and straight quotes, and without the lines of
/// a Markdown code fence. Strings in straight double quotes stay as they are,
/// and everything stays on its line.
std::string asTyped(llvm::StringRef text);

} // namespace perf

#endif // PERF_FORMATS_PASTED_H
