#include "explore/chips/Knapsack.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>

#include <random>

namespace perf::explore {
namespace {

using Groups = std::vector<std::vector<Option>>;

std::vector<Option> everySum(const Groups &groups) {
  std::vector<Option> sums = {{}};
  for (const std::vector<Option> &group : groups) {
    std::vector<Option> next;
    for (const Option &sum : sums)
      for (const Option &option : group)
        next.push_back({sum.time + option.time, sum.cost + option.cost});
    sums = next;
  }
  return sums;
}

TEST(Knapsack, MatchesEverySumWithinItsStatedLoss) {
  int lossy = 0;
  for (unsigned trial = 0; trial < 100; ++trial) {
    std::mt19937 random(trial);
    Groups groups(5);
    for (std::vector<Option> &group : groups)
      for (unsigned left = 1 + random() % 4; left > 0; --left)
        group.push_back({double(random() % 50), double(random() % 50)});
    const auto limit = double(random() % 200);
    const bool isThinned = trial % 2 == 1;
    Knapsack knapsack(isThinned ? 3 : 4096);
    for (const std::vector<Option> &group : groups)
      knapsack.add(group, limit);
    ASSERT_TRUE(isThinned || knapsack.loss() == 0);
    lossy += knapsack.loss() > 0 ? 1 : 0;

    const llvm::ArrayRef<Option> sums = knapsack.sums();
    for (const Option &any : everySum(groups)) {
      ASSERT_LE(sums.front().time, any.time);
      ASSERT_TRUE(any.time > limit ||
                  llvm::any_of(sums, [&](const Option &sum) {
                    return sum.time <= any.time &&
                           sum.cost <= any.cost + knapsack.loss();
                  }));
    }
    for (const auto [index, sum] : llvm::enumerate(sums)) {
      Option again;
      for (const auto [group, place] :
           llvm::zip_equal(groups, knapsack.choices(index)))
        again = {again.time + group[place].time,
                 again.cost + group[place].cost};
      EXPECT_EQ(again.time, sum.time);
      EXPECT_EQ(again.cost, sum.cost);
      EXPECT_TRUE(index == 0 || sum.time <= limit);
    }
  }
  EXPECT_GT(lossy, 10);
}

} // namespace
} // namespace perf::explore
