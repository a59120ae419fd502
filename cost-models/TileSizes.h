// The sizes that a search for tilings tries.

#ifndef PERF_COST_MODELS_TILESIZES_H
#define PERF_COST_MODELS_TILESIZES_H

#include "llvm/ADT/STLExtras.h"

#include <cstdint>
#include <vector>

namespace perf {

/// Those for a loop of `size`, in rising order. With none `listed`, they are
/// the divisors and the powers of two. With `divides`, no last tile is short.
inline std::vector<int64_t> tileSizes(int64_t size, std::vector<int64_t> listed,
                                      bool divides) {
  if (listed.empty()) {
    constexpr int64_t largestFactor = 1 << 16;
    for (int64_t factor = 1; factor <= std::min(size / factor, largestFactor);
         ++factor)
      if (size % factor == 0)
        listed.insert(listed.end(), {factor, size / factor});
    for (int shift = 1; size >> shift > 0; ++shift)
      listed.push_back(int64_t(1) << shift);
  }
  for (int64_t &each : listed)
    each = std::min(each, size);
  llvm::erase_if(listed, [&](int64_t each) {
    return each < 1 || (divides && size % each != 0);
  });
  llvm::sort(listed);
  listed.erase(llvm::unique(listed), listed.end());
  return listed;
}

} // namespace perf

#endif // PERF_COST_MODELS_TILESIZES_H
