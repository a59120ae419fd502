// The best tilings of a contraction on an accelerator.

#include "cost-models/TileSizes.h"
#include "mapper/AcceleratorDevice.h"
#include "mapper/Schedules.h"
#include "mapper/fusion/Pass.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

using llvm::Expected;

namespace perf {

using Extents = std::vector<int64_t>;
using Score = std::pair<double, double>;

/// The most tiles whose traffic is compared, and the most orders of one tile.
static constexpr double maxTiles = 100'000;
static constexpr size_t maxOrders = 120;

/// Drops every other size of the longest lists until few enough tiles remain.
static void thin(std::vector<Extents> &lists) {
  while (true) {
    double tiles = 1;
    for (const Extents &list : lists)
      tiles *= double(list.size());
    if (tiles <= maxTiles)
      return;
    Extents &longest =
        *llvm::max_element(lists, [](const Extents &a, const Extents &b) {
          return a.size() < b.size();
        });
    Extents kept;
    for (size_t index = 0; index + 2 < longest.size(); index += 2)
      kept.push_back(longest[index]);
    kept.push_back(longest.back());
    longest = std::move(kept);
  }
}

static double footprint(llvm::ArrayRef<IndexExpr> index, const Extents &tile) {
  double elements = 1;
  for (const IndexExpr &rank : index) {
    double length = 1;
    for (const auto [dim, coefficient] : rank)
      length += double(coefficient) * double(tile[dim] - 1);
    elements *= length;
  }
  return elements;
}

static bool uses(llvm::ArrayRef<IndexExpr> index, unsigned dim) {
  return llvm::any_of(index, [&](const IndexExpr &rank) {
    return llvm::is_contained(
        llvm::map_range(rank, [](IndexTerm term) { return term.dim; }), dim);
  });
}

/// The bits that come from outside, if one tensor stays put as long as it can,
/// and then the number of tiles.
static Score trafficOf(const Problem &problem, const Extents &tile) {
  double tiles = 1;
  PerSlot<double> reuse = {1, 1, 1};
  for (const auto [dim, size] : llvm::enumerate(tile)) {
    const auto trips =
        double(llvm::divideCeilSigned(problem.dims[dim].size, size));
    tiles *= trips;
    for (const Slot slot : allSlots)
      reuse[slot] *= uses(problem.index[slot], dim) ? 1 : trips;
  }
  double all = 0, saved = 0;
  for (const Slot slot : allSlots) {
    const double bits =
        tiles * footprint(problem.index[slot], tile) * problem.bits[slot];
    all += bits;
    saved = std::max(saved, bits - bits / reuse[slot]);
  }
  return {all - saved, tiles};
}

/// Whether `tile` may fit the first memory, with `problem`'s slots.
static bool mayFit(const fusion::BoundPass &pass, const Extents &tile) {
  const auto &[problem, arch] = pass;
  const std::optional<unsigned> stage = firstTileMemory(arch);
  if (!stage || !arch.memory(*stage)->capacityBits)
    return true;
  const Memory &memory = *arch.memory(*stage);
  double bits = 0;
  for (const Slot slot : allSlots)
    if (contains(memory.holds, slot) && !memory.sparse.formats[slot] &&
        arch.home(slot) != *stage)
      bits +=
          footprint(problem.index[slot], tile) * problem.bitsIn(memory, slot);
  return bits * (memory.buffering == Buffering::Double ? 2 : 1) <=
         double(*memory.capacityBits) * double(arch.instances(*stage));
}

/// The tiles that obey `rules` and may fit, those with the least traffic first.
static std::vector<std::pair<Score, Extents>>
listTiles(const LoopNest &nest, llvm::ArrayRef<fusion::BoundPass> passes,
          const TilingRules &rules) {
  std::vector<Extents> lists;
  for (const auto [index, dim] : llvm::enumerate(nest.dims))
    lists.push_back(tileSizes(
        dim.size, index < rules.sizes.size() ? rules.sizes[index] : Extents(),
        rules.divides));
  thin(lists);
  size_t total = 1;
  for (const Extents &list : lists)
    total *= list.size();

  std::vector<std::pair<Score, Extents>> tiles;
  Extents tile(lists.size());
  for (size_t number = 0; number < total; ++number) {
    size_t rest = number;
    for (const auto [size, list] : llvm::zip_equal(tile, lists)) {
      size = list[rest % list.size()];
      rest /= list.size();
    }
    double bytes = 0;
    for (const TensorAccess &access :
         llvm::concat<const TensorAccess>(nest.inputs, nest.outputs))
      bytes += std::ceil(footprint(access.index, tile) * access.type.bits / 8);
    if ((rules.maxTileBytes == 0 || bytes <= double(rules.maxTileBytes)) &&
        llvm::any_of(passes,
                     [&](const auto &pass) { return mayFit(pass, tile); }))
      tiles.emplace_back(trafficOf(passes.front().problem, tile), tile);
  }
  llvm::sort(tiles);
  return tiles;
}

/// The orders of the outermost memory's `loops` that are worth pricing.
static std::vector<std::vector<Loop>> listOrders(const Problem &problem,
                                                 llvm::ArrayRef<Loop> loops) {
  std::vector<std::vector<Loop>> orders;
  for (const Slot slot : allSlots) {
    std::vector<Loop> &order = orders.emplace_back(loops.vec());
    std::stable_partition(order.begin(), order.end(), [&](const Loop &loop) {
      return uses(problem.index[slot], loop.dim);
    });
  }
  std::vector<Loop> order = loops.vec();
  size_t left = maxOrders;
  do
    orders.push_back(order);
  while (--left > 0 && std::next_permutation(order.begin(), order.end(),
                                             [](const Loop &a, const Loop &b) {
                                               return a.dim < b.dim;
                                             }));
  return orders;
}

/// Prices `tile` in the order that `rules` give, or else in its best one.
static Expected<std::pair<Score, Schedule>>
priceTile(GraphOp op, const Extents &tile, const Problem &problem,
          const Accelerator &arch, const SearchOptions &options,
          const TilingRules &rules) {
  Schedule &schedule = op.schedule.emplace();
  for (const unsigned place : llvm::seq<unsigned>(tile.size())) {
    const unsigned dim = rules.order.empty() ? place : rules.order[place];
    schedule.loops.push_back({dim, tile[dim]});
  }
  Expected<Plan> plan = planSchedule(op, arch, options);
  if (!plan)
    return plan.takeError();
  Expected<Score> least = scorePlan(op, *plan, arch, options);
  if (!least)
    return least.takeError();
  if (!rules.order.empty() || !firstTileMemory(arch))
    return std::pair(*least, schedule);

  auto &outer = plan->mapping.stages.front().loops;
  const Schedule first = schedule;
  for (const std::vector<Loop> &order : listOrders(problem, outer)) {
    outer.assign(order.begin(), order.end());
    const std::optional<Score> score =
        llvm::expectedToOptional(scorePlan(op, *plan, arch, options));
    if (!score || *score >= *least)
      continue;
    *least = *score;
    schedule = first;
    llvm::erase_if(schedule.loops, [&](const ScheduleLoop &loop) {
      return loop.step < problem.dims[loop.dim].size;
    });
    for (const Loop &loop : order)
      schedule.loops.push_back({loop.dim, tile[loop.dim]});
  }
  // In the new order the other factor may make the better weight.
  if (schedule != first &&
      weightChoices(std::get<LoopNest>(*op.kernel)).size() > 1)
    if (const auto again =
            llvm::expectedToOptional(planSchedule(op, arch, options)))
      *least = llvm::cantFail(scorePlan(op, *again, arch, options));
  return std::pair(*least, schedule);
}

Expected<std::vector<Schedule>> rankTilings(const GraphOp &op,
                                            const Accelerator &arch,
                                            const SearchOptions &options,
                                            const TilingRules &rules,
                                            size_t count) {
  const auto &nest = std::get<LoopNest>(*op.kernel);
  const auto dims = llvm::to_vector(llvm::seq<unsigned>(nest.dims.size()));
  if (!rules.order.empty() &&
      !std::is_permutation(dims.begin(), dims.end(), rules.order.begin(),
                           rules.order.end()))
    return makeError({}, "the order of the loops must name each of the " +
                             llvm::Twine(dims.size()) + " dimensions of " +
                             op.name + " once");
  std::vector<fusion::BoundPass> passes;
  for (const unsigned weight : weightChoices(nest)) {
    Expected<fusion::BoundPass> pass = fusion::bindPass(op, weight, arch);
    if (!pass)
      return pass.takeError();
    passes.push_back(std::move(*pass));
  }

  SearchOptions quiet = options;
  quiet.explainsFailure = false;
  const size_t wanted = std::max(count, pricedTiles);
  std::vector<std::pair<Score, Schedule>> priced;
  size_t failures = 0;
  for (const auto &[traffic, tile] : listTiles(nest, passes, rules)) {
    if (priced.size() == wanted || failures / 8 == wanted)
      break;
    if (auto each = llvm::expectedToOptional(
            priceTile(op, tile, passes.front().problem, arch, quiet, rules)))
      priced.push_back(std::move(*each));
    else
      ++failures;
  }
  if (priced.empty())
    return makeError({}, "no tiling of " + op.name +
                             " that obeys the rules was found to run on '" +
                             arch.name + "'; allow smaller tiles, or others");
  llvm::sort(priced);
  priced.resize(std::min(count, priced.size()));
  const auto schedules = llvm::make_second_range(priced);
  return std::vector<Schedule>(schedules.begin(), schedules.end());
}

} // namespace perf
