// The files that a job has read, as its `InputGuard` knows them.

#ifndef PERF_SUPPORT_INPUTS_H
#define PERF_SUPPORT_INPUTS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace perf {

/// Counts `path` as an input, as `readTextFile` does with what it reads.
void noteInput(llvm::StringRef path);

/// Each path as it was spelt, in order of name. Empty without an `InputGuard`.
std::vector<std::string> notedInputs();

/// Until the `InputGuard` ends, `readTextFile` gives for a file of up to 1 MiB
/// what it first gave, even if the file has changed.
void freezeInputs();

} // namespace perf

#endif // PERF_SUPPORT_INPUTS_H
