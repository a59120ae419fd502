// The trade of time against cost over many choices that add up.

#ifndef PERF_EXPLORE_CHIPS_KNAPSACK_H
#define PERF_EXPLORE_CHIPS_KNAPSACK_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>
#include <vector>

namespace perf::explore {

struct Option {
  double time = 0, cost = 0;
};

/// The multiple-choice knapsack, solved for every limit at once: the sums of
/// one option from each group that no other sum beats in both time and cost.
class Knapsack {
public:
  /// Past `mostSums`, those of nearly equal cost give way to the fastest of
  /// them.
  explicit Knapsack(size_t mostSums = 4096) : mostSums(mostSums) {}

  /// Adds a group, which is not empty. Drops the sums whose time is over
  /// `limit`, but never the fastest.
  void add(llvm::ArrayRef<Option> group, double limit);

  /// Fastest first, so the last is the cheapest.
  llvm::ArrayRef<Option> sums() const { return totals; }
  /// For each group, the place of its option in `sums()[sum]`.
  std::vector<size_t> choices(size_t sum) const;
  /// For any choice within the limit, some sum is no slower, and costs at most
  /// this much more.
  double loss() const { return lost; }

private:
  struct Link {
    uint32_t earlier = 0, option = 0;
  };

  size_t mostSums;
  std::vector<Option> totals = {{}};
  /// For each group, how each sum came about.
  std::vector<std::vector<Link>> links;
  double lost = 0;
};

} // namespace perf::explore

#endif // PERF_EXPLORE_CHIPS_KNAPSACK_H
