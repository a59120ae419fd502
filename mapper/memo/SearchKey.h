// What the result of a search depends on.

#ifndef PERF_MAPPER_MEMO_SEARCHKEY_H
#define PERF_MAPPER_MEMO_SEARCHKEY_H

#include "mapper/Search.h"

#include <string>

namespace perf {

/// Bytes that two searches share only if, run to their end, both fail or both
/// give the same result after the same work. docs/explore-bounds.md lists what
/// is left out. `problem` must meet its contract.
std::string searchKey(const Problem &problem, const Accelerator &arch,
                      const SearchOptions &options);

} // namespace perf

#endif // PERF_MAPPER_MEMO_SEARCHKEY_H
