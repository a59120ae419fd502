#include "passes/analysis/Tileable.h"

#include "cost-models/Queries.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;

namespace perf::analysis {

/// Every loop, in the order that `interchange` gives.
static Expected<SmallVector<int64_t>> loopOrder(ArrayRef<int64_t> interchange,
                                                size_t loops) {
  SmallVector<int64_t> order(interchange);
  while (order.size() < loops)
    order.push_back(order.size());
  const auto all = llvm::to_vector(llvm::seq<int64_t>(loops));
  if (!std::ranges::is_permutation(order, all))
    return createStringError("the interchange must be a permutation of the "
                             "op's " +
                             Twine(loops) + " loops, numbered from 0");
  return order;
}

static llvm::Error checkSizes(ArrayRef<int64_t> sizes, size_t given,
                              size_t loops) {
  if (given > loops)
    return createStringError("there are tile sizes for " + Twine(given) +
                             " loops, but the op has " + Twine(loops));
  if (llvm::any_of(sizes, [](int64_t size) { return size < 0; }))
    return createStringError("a tile size is negative or dynamic; 0 leaves a "
                             "loop whole");
  return llvm::Error::success();
}

Expected<Schedule> scheduleOf(const Tileable &op, ArrayRef<TileLevel> levels) {
  Schedule schedule;
  SmallVector<int64_t> left = op.loops;
  for (const auto &[sizes, interchange, parallel] : levels) {
    if (llvm::Error error = checkSizes(sizes, sizes.size(), left.size()))
      return error;
    Expected<SmallVector<int64_t>> order = loopOrder(interchange, left.size());
    if (!order)
      return order.takeError();
    for (const int64_t loop : *order) {
      const int64_t size = loop < std::ssize(sizes) ? sizes[loop] : 0;
      const std::optional<unsigned> dim = op.dimOf(loop);
      if (size == 0 || !dim)
        continue;
      if (parallel && size < left[loop] &&
          !uses(op.kernel().outputs.front(), *dim))
        return createStringError("loop " + Twine(loop) +
                                 " is a reduction, so its tiles cannot run at "
                                 "once; tile it in a level of its own");
      schedule.loops.push_back(
          {*dim, std::min(size, left[loop]), parallel && size < left[loop]});
      left[loop] = schedule.loops.back().step;
    }
  }
  return schedule;
}

Expected<TilingRules> rulesOf(const Tileable &op,
                              const TileConstraints &given) {
  if (given.maxTileBytes < 0)
    return createStringError("maxTileBytes is negative; 0 is no limit");
  TilingRules rules{.divides = given.divides,
                    .maxTileBytes = given.maxTileBytes};
  rules.sizes.resize(op.loopOfDim.size());
  for (const auto [loop, sizes] : llvm::enumerate(given.sizes)) {
    if (llvm::Error error =
            checkSizes(sizes, given.sizes.size(), op.loops.size()))
      return error;
    if (const std::optional<unsigned> dim = op.dimOf(loop))
      for (const int64_t size : sizes)
        rules.sizes[*dim].push_back(size == 0 ? op.loops[loop]
                                              : std::min(size, op.loops[loop]));
  }
  if (given.interchange.empty())
    return rules;
  Expected<SmallVector<int64_t>> order =
      loopOrder(given.interchange, op.loops.size());
  if (!order)
    return order.takeError();
  for (const int64_t loop : *order)
    if (const std::optional<unsigned> dim = op.dimOf(loop))
      rules.order.push_back(*dim);
  return rules;
}

TileLevel levelOf(const Tileable &op, const Schedule &schedule,
                  const TileConstraints &given) {
  TileLevel level{op.loops};
  for (const ScheduleLoop &loop : schedule.loops) {
    level.sizes[op.loopOfDim[loop.dim]] = loop.step;
    level.interchange.push_back(op.loopOfDim[loop.dim]);
  }
  for (const auto [loop, size] : llvm::enumerate(level.sizes)) {
    if (!llvm::is_contained(level.interchange, int64_t(loop)))
      level.interchange.push_back(loop);
    if (size == op.loops[loop] && loop < given.sizes.size() &&
        !llvm::is_contained(given.sizes[loop], size))
      if (const auto whole = llvm::find_if(
              given.sizes[loop],
              [&](int64_t each) { return each == 0 || each > size; });
          whole != given.sizes[loop].end())
        size = *whole;
  }
  if (!given.interchange.empty())
    level.interchange =
        llvm::cantFail(loopOrder(given.interchange, op.loops.size()));
  return level;
}

} // namespace perf::analysis
