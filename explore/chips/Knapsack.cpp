#include "explore/chips/Knapsack.h"

#include <algorithm>
#include <tuple>

namespace perf::explore {

/// Keeps the first of `sums`, which are fastest first, and then each that is
/// cheaper than the last kept by more than `step`.
template <typename Sum> static void thin(std::vector<Sum> &sums, double step) {
  size_t kept = 1;
  for (size_t i = 1; i < sums.size(); ++i)
    if (sums[i].cost < sums[kept - 1].cost - step)
      sums[kept++] = sums[i];
  sums.resize(kept);
}

void Knapsack::add(llvm::ArrayRef<Option> group, double limit) {
  struct Sum : Option {
    Link link;
  };
  std::vector<Sum> sums;
  for (uint32_t option = 0; option < group.size(); ++option) {
    const auto known = ptrdiff_t(sums.size());
    for (uint32_t earlier = 0; earlier < totals.size(); ++earlier)
      sums.push_back({{totals[earlier].time + group[option].time,
                       totals[earlier].cost + group[option].cost},
                      {earlier, option}});
    std::inplace_merge(sums.begin(), sums.begin() + known, sums.end(),
                       [](const Sum &a, const Sum &b) {
                         return std::tie(a.time, a.cost) <
                                std::tie(b.time, b.cost);
                       });
    thin(sums, 0);
  }
  while (sums.size() > 1 && sums.back().time > limit)
    sums.pop_back();
  if (sums.size() > mostSums) {
    const double step =
        (sums.front().cost - sums.back().cost) / double(mostSums - 1);
    thin(sums, step);
    lost += step;
  }
  totals.assign(sums.begin(), sums.end());
  std::vector<Link> &made = links.emplace_back();
  made.reserve(sums.size());
  for (const Sum &sum : sums)
    made.push_back(sum.link);
}

std::vector<size_t> Knapsack::choices(size_t sum) const {
  std::vector<size_t> chosen(links.size());
  for (size_t group = links.size(); group-- > 0;) {
    chosen[group] = links[group][sum].option;
    sum = links[group][sum].earlier;
  }
  return chosen;
}

} // namespace perf::explore
