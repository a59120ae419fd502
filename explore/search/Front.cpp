#include "explore/search/Front.h"

#include <map>
#include <numeric>

namespace perf::explore {
namespace {

/// Distinct scores come in lexicographic order, so a later one never dominates
/// an earlier one, and the first goal needs no look.
class Layer {
public:
  bool covers(const Score &score) const {
    if (score.size() > 3)
      return llvm::any_of(llvm::reverse(members), [&](const Score *member) {
        return dominates(*member, score);
      });
    const auto [x, y] = corner(score);
    const auto after = stairs.upper_bound(x);
    return after != stairs.begin() && std::prev(after)->second <= y;
  }

  /// `score` is not covered.
  void add(const Score &score) {
    if (score.size() > 3) {
      members.push_back(&score);
      return;
    }
    const auto [x, y] = corner(score);
    auto step = stairs.lower_bound(x);
    while (step != stairs.end() && step->second >= y)
      step = stairs.erase(step);
    stairs.emplace_hint(step, x, y);
  }

private:
  static std::pair<double, double> corner(const Score &score) {
    return {score.size() > 1 ? score[1] : 0, score.size() > 2 ? score[2] : 0};
  }

  /// For each value of the second goal, the least third one up to there.
  std::map<double, double> stairs;
  std::vector<const Score *> members;
};

} // namespace

std::vector<std::vector<size_t>> sortIntoLayers(llvm::ArrayRef<Score> scores,
                                                size_t mostLayers) {
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  llvm::stable_sort(order,
                    [&](size_t a, size_t b) { return scores[a] < scores[b]; });

  std::vector<Layer> layers;
  std::vector<std::vector<size_t>> places;
  const Score *previous = nullptr;
  size_t depth = 0;
  for (const size_t place : order) {
    const Score &score = scores[place];
    if (!previous || *previous != score) {
      depth = llvm::partition_point(
                  layers, [&](const Layer &at) { return at.covers(score); }) -
              layers.begin();
      if (depth == layers.size() && depth < mostLayers) {
        layers.emplace_back();
        places.emplace_back();
      }
      if (depth < mostLayers)
        layers[depth].add(score);
    }
    if (depth < mostLayers)
      places[depth].push_back(place);
    previous = &score;
  }
  return places;
}

std::vector<Score> frontOf(llvm::ArrayRef<Score> scores) {
  std::vector<Score> front;
  for (const std::vector<size_t> &layer : sortIntoLayers(scores, 1))
    for (const size_t place : layer)
      if (front.empty() || front.back() != scores[place])
        front.push_back(scores[place]);
  return front;
}

} // namespace perf::explore
