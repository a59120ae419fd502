// The evolutionary search: NSGA-II (Deb et al., 2002) over the axes' places.

#include "explore/search/Front.h"
#include "explore/search/Ledger.h"

#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <random>
#include <set>

namespace perf::explore {

/// Puts first the members of a layer that have most room around them.
static void sortByCrowding(llvm::ArrayRef<Score> scores,
                           std::vector<size_t> &layer) {
  std::vector<double> room(scores.size());
  for (size_t goal = 0; goal < scores.front().size(); ++goal) {
    llvm::stable_sort(layer, [&](size_t a, size_t b) {
      return scores[a][goal] < scores[b][goal];
    });
    const auto at = [&](size_t rank) { return scores[layer[rank]][goal]; };
    const double span = at(layer.size() - 1) - at(0);
    room[layer.front()] = HUGE_VAL;
    if (!(span > 0 && std::isfinite(span)))
      continue;
    for (size_t rank = 1; rank + 1 < layer.size(); ++rank)
      room[layer[rank]] += (at(rank + 1) - at(rank - 1)) / span;
    room[layer.back()] = HUGE_VAL;
  }
  llvm::stable_sort(layer,
                    [&](size_t a, size_t b) { return room[a] > room[b]; });
}

/// The best `count` of `pool`, best first: those that meet the requirements, by
/// layer and room, and then the others, by how near they come.
static std::vector<size_t> selectFittest(llvm::ArrayRef<Entry> entries,
                                         llvm::ArrayRef<size_t> pool,
                                         size_t count) {
  std::vector<size_t> candidates, others, fittest;
  std::vector<Score> scores;
  for (const size_t place : pool) {
    (entries[place].candidate ? candidates : others).push_back(place);
    if (entries[place].candidate)
      scores.push_back(entries[place].score);
  }
  for (std::vector<size_t> &layer : sortIntoLayers(scores, count)) {
    sortByCrowding(scores, layer);
    for (const size_t at : layer)
      fittest.push_back(candidates[at]);
  }
  const auto distance = [&](size_t place) {
    const Entry &entry = entries[place];
    const bool blind = entry.status != Result::Evaluated && entry.excess == 0;
    return std::tuple(blind, entry.status != Result::Evaluated,
                      entry.unmet.size(), entry.excess);
  };
  llvm::stable_sort(
      others, [&](size_t a, size_t b) { return distance(a) < distance(b); });
  llvm::append_range(fittest, others);
  fittest.resize(std::min(count, fittest.size()));
  return fittest;
}

namespace {

/// Proposes points that meet the conditions, and never one twice.
class Breeder {
public:
  explicit Breeder(const Sweep &sweep) : sweep(sweep), engine(sweep.seed) {}

  /// Children of `parents`, who come best first, and strangers where those run
  /// out. There are fewer than `count` only if the space has no more.
  llvm::Expected<std::vector<Point>> propose(llvm::ArrayRef<Entry> entries,
                                             llvm::ArrayRef<size_t> parents,
                                             size_t count) {
    constexpr size_t triesForEach = 200;
    std::vector<Point> brood;
    const auto offer = [&](Point point) {
      if (meetsConditions(sweep, point) && seen.insert(point).second)
        brood.push_back(std::move(point));
    };
    const auto tournament = [&]() -> const Point & {
      const size_t first = below(parents.size());
      return entries[parents[std::min(first, below(parents.size()))]].point;
    };
    for (size_t tries = parents.empty() ? 0 : count * triesForEach;
         tries > 0 && brood.size() < count; --tries) {
      const Point &mother = tournament();
      offer(breed(mother, tournament()));
    }
    while (brood.size() < count && !(strangers.empty() && sampledAll)) {
      if (strangers.empty()) {
        if (llvm::Error error = sample(2 * seen.size() + count - brood.size()))
          return error;
        continue;
      }
      offer(std::move(strangers.back()));
      strangers.pop_back();
    }
    return brood;
  }

private:
  /// The standard fixes the engine's numbers, but not its distributions'.
  size_t below(size_t limit) { return engine() % limit; }

  llvm::Error sample(size_t count) {
    if (llvm::Error error =
            samplePoints(sweep, count, engine()).moveInto(strangers))
      return error;
    sampledAll = strangers.size() < count;
    llvm::shuffle(strangers.begin(), strangers.end(), engine);
    return llvm::Error::success();
  }

  /// Values are mostly listed in order, so most mutations take a short step.
  uint32_t mutate(uint32_t place, size_t length) {
    if (below(4) == 0)
      return below(length);
    int64_t step = 1;
    while (below(2) == 0 && step < int64_t(length))
      step *= 2;
    return std::clamp<int64_t>(place + (below(2) ? step : -step), 0,
                               length - 1);
  }

  Point breed(Point child, const Point &father) {
    for (size_t axis = 0; axis < child.size(); ++axis) {
      if (below(2) == 0)
        child[axis] = father[axis];
      if (below(child.size()) == 0)
        child[axis] = mutate(child[axis], sweep.axes[axis].values.size());
    }
    return child;
  }

  const Sweep &sweep;
  std::mt19937_64 engine;
  std::set<Point> seen;
  std::vector<Point> strangers;
  bool sampledAll = false;
};

} // namespace

llvm::Error searchByEvolution(const Sweep &sweep, Ledger &ledger) {
  const size_t budget =
      std::min<double>(sweep.evaluations, countCombinations(sweep));
  const size_t size = std::clamp<size_t>(std::sqrt(budget), 8, 256);
  ledger.expect(budget);

  Breeder breeder(sweep);
  std::vector<size_t> population;
  for (size_t first = 0; first < budget; first = ledger.entries().size()) {
    llvm::Expected<std::vector<Point>> brood = breeder.propose(
        ledger.entries(), population, std::min(size, budget - first));
    if (!brood)
      return brood.takeError();
    if (brood->empty()) {
      ledger.expect(first);
      break;
    }
    if (llvm::Error error = ledger.add(std::move(*brood)))
      return error;
    std::vector<size_t> open;
    for (const size_t place : llvm::seq(first, ledger.entries().size())) {
      population.push_back(place);
      if (!ledger.entries()[place].settled)
        open.push_back(place);
    }
    if (llvm::Error error = ledger.evaluate(open, std::nullopt))
      return error;
    population = selectFittest(ledger.entries(), population, size);
  }
  return llvm::Error::success();
}

} // namespace perf::explore
