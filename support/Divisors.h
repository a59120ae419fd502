// The ways to divide a whole number.

#ifndef PERF_SUPPORT_DIVISORS_H
#define PERF_SUPPORT_DIVISORS_H

#include "llvm/ADT/STLExtras.h"

#include <cstdint>
#include <vector>

namespace perf {

/// In rising order. It may try as many factors as the square root of `size`.
inline std::vector<int64_t> divisorsOf(int64_t size) {
  std::vector<int64_t> divisors = {1};
  for (int64_t prime = 2; size > 1; ++prime) {
    if (prime > size / prime)
      prime = size;
    const size_t count = divisors.size();
    for (; size % prime == 0; size /= prime)
      for (size_t made = 0; made < count; ++made)
        divisors.push_back(divisors[divisors.size() - count] * prime);
  }
  llvm::sort(divisors);
  return divisors;
}

} // namespace perf

#endif // PERF_SUPPORT_DIVISORS_H
