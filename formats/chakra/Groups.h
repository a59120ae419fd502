// The ranks of a trace's process groups.

#ifndef PERF_FORMATS_CHAKRA_GROUPS_H
#define PERF_FORMATS_CHAKRA_GROUPS_H

#include "formats/chakra/Trace.h"

namespace perf::chakra {

/// Adds the groups, if any, that PyTorch lists in `values`, which are the
/// inputs of a metadata node in `file`.
llvm::Error readRecordedGroups(llvm::StringRef values, llvm::StringRef file,
                               Workload &workload);

/// Adds those of ASTRA-sim's JSON, which replace any of the same name.
llvm::Error readGroupsFile(llvm::StringRef file, Workload &workload);

} // namespace perf::chakra

#endif // PERF_FORMATS_CHAKRA_GROUPS_H
