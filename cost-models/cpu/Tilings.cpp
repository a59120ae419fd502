// A best-first search over tile sizes and loop orders. Every tiling can be
// reached, so a search that does not spend its budget has seen them all.

#include "cost-models/TileSizes.h"
#include "cost-models/cpu/Loops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <queue>
#include <random>
#include <set>

namespace perf::cpu {

/// The most that is tried as a factor of a size.

namespace {
struct Tiling {
  std::vector<int64_t> sizes;
  std::vector<unsigned> order;
  auto operator<=>(const Tiling &) const = default;

  Schedule schedule() const {
    Schedule result;
    for (const unsigned dim : order)
      result.loops.push_back({.dim = dim, .step = sizes[dim]});
    return result;
  }
};

class Search {
public:
  Search(const Nest &nest, const TilingRules &rules, const Machine &machine)
      : nest(nest), rules(rules), machine(machine) {}

  Bytes tileSize(const Tiling &tiling) const {
    const Extents extents(tiling.sizes.begin(), tiling.sizes.end());
    Bytes size;
    for (const Operand &operand : nest.operands)
      size += Bytes(operand.elements(extents) * double(operand.width));
    return size;
  }

  bool fits(const Tiling &tiling) const {
    return rules.maxTileBytes <= 0 ||
           tileSize(tiling).value <= double(rules.maxTileBytes);
  }

  /// `smallest` fits, and has the first of `choices` in each dimension.
  std::vector<Schedule> run(const Tiling &smallest,
                            llvm::ArrayRef<std::vector<int64_t>> choices,
                            size_t count) {
    visit(smallest);
    scatter(smallest, choices);
    while (!open.empty() && ranked.size() < tilingBudget) {
      const Tiling &best = *ranked[open.top().second].second;
      open.pop();
      expand(best, choices);
    }
    llvm::stable_sort(ranked, llvm::less_first());
    std::vector<Schedule> result;
    for (const auto &each : llvm::ArrayRef(ranked).take_front(count))
      result.push_back(each.second->schedule());
    return result;
  }

private:
  void visit(Tiling tiling) {
    if (ranked.size() >= tilingBudget || !fits(tiling))
      return;
    // The place of a loop with one trip makes no difference.
    if (rules.order.empty())
      std::sort(tiling.order.begin(),
                std::stable_partition(tiling.order.begin(), tiling.order.end(),
                                      [&](unsigned dim) {
                                        return tiling.sizes[dim] ==
                                               nest.sizes[dim];
                                      }));
    const auto [place, isNew] = seen.insert(std::move(tiling));
    if (!isNew)
      return;
    const Seconds time = timeLoops(nest, place->schedule(), machine).latency();
    open.emplace(-time.value, ranked.size());
    ranked.emplace_back(time, &*place);
  }

  /// Starts from all over the space, and the same way on any platform.
  void scatter(Tiling tiling, llvm::ArrayRef<std::vector<int64_t>> choices) {
    std::minstd_rand random; // NOLINT(*-msc32-c,*-msc51-cpp,*-generator-seed)
    for (size_t draw = 0; draw < tilingBudget / 4; ++draw) {
      for (const auto [dim, sizes] : llvm::enumerate(choices)) {
        tiling.sizes[dim] = sizes[random() % sizes.size()];
        if (rules.order.empty())
          std::swap(tiling.order[dim], tiling.order[random() % (dim + 1)]);
      }
      visit(tiling);
    }
  }

  /// Changes one size, or moves one loop.
  void expand(const Tiling &from,
              llvm::ArrayRef<std::vector<int64_t>> choices) {
    for (const auto [dim, sizes] : llvm::enumerate(choices)) {
      for (const int64_t size : sizes) {
        Tiling next = from;
        next.sizes[dim] = size;
        visit(std::move(next));
      }
      if (!rules.order.empty())
        continue;
      for (size_t place = 0; place < choices.size(); ++place) {
        Tiling next = from;
        llvm::erase(next.order, dim);
        next.order.insert(next.order.begin() + ptrdiff_t(place), dim);
        visit(std::move(next));
      }
    }
  }

  const Nest &nest;
  const TilingRules &rules;
  const Machine &machine;
  std::set<Tiling> seen;
  std::vector<std::pair<Seconds, const Tiling *>> ranked;
  /// Places in `ranked`, the fastest on top.
  std::priority_queue<std::pair<double, size_t>> open;
};
} // namespace

llvm::Expected<std::vector<Schedule>> findTilings(const GraphOp &op,
                                                  const TilingRules &rules,
                                                  size_t count,
                                                  const Machine &machine) {
  llvm::Expected<Nest> nest = nestOf(op, machine);
  if (!nest)
    return nest.takeError();
  const auto rank = unsigned(nest->sizes.size());
  const auto dims = llvm::to_vector(llvm::seq(rank));
  if (rules.sizes.size() > rank ||
      (!rules.order.empty() && !std::ranges::is_permutation(rules.order, dims)))
    return makeError(op.loc, op.name + " has " + llvm::Twine(rank) +
                                 " dimensions; list sizes for at most those, "
                                 "and each of them once in an order");
  Tiling smallest{{}, rules.order};
  if (rules.order.empty())
    smallest.order.assign(dims.begin(), dims.end());
  std::vector<std::vector<int64_t>> choices = rules.sizes;
  choices.resize(rank);
  for (const auto [dim, sizes] : llvm::enumerate(choices)) {
    sizes = tileSizes(nest->sizes[dim], sizes, rules.divides);
    if (sizes.empty())
      return makeError(op.loc, "no size that is listed for dimension " +
                                   llvm::Twine(dim) + " of " + op.name +
                                   (rules.divides ? " divides" : " can tile") +
                                   " its " + llvm::Twine(nest->sizes[dim]) +
                                   " points");
    smallest.sizes.push_back(sizes.front());
  }
  Search search(*nest, rules, machine);
  if (!search.fits(smallest))
    return makeError(op.loc,
                     "the smallest tiles of " + op.name + " take " +
                         llvm::Twine(int64_t(search.tileSize(smallest).value)) +
                         " bytes, and the limit is " +
                         llvm::Twine(rules.maxTileBytes));
  return search.run(smallest, choices, count);
}

} // namespace perf::cpu
