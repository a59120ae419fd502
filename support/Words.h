// Names in sentences and in commands.

#ifndef PERF_SUPPORT_WORDS_H
#define PERF_SUPPORT_WORDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace perf {

/// "a", "a and b", "a, b and c".
std::string listWithAnd(llvm::ArrayRef<std::string> items);

/// "a, b, c and 5 more".
std::string firstFew(llvm::ArrayRef<std::string> items, size_t shown = 3);

/// `text` as one word of a POSIX shell, in quotes if it needs them.
std::string shellWord(llvm::StringRef text);

} // namespace perf

#endif // PERF_SUPPORT_WORDS_H
