// The exact search. Points run in waves, and a wave is screened only by the
// front of those before it, so no result depends on which point ends first.

#include "explore/search/Front.h"
#include "explore/search/Ledger.h"

namespace perf::explore {

/// Small waves give an early front. Large ones keep a cluster busy.
static constexpr size_t firstWave = 16, largestWave = 4096;

/// `layer` with its two ends first, and then so that every prefix is spread
/// evenly over it.
static void spread(std::vector<size_t> &layer) {
  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  std::vector<std::pair<uint64_t, size_t>> turns;
  turns.reserve(layer.size());
  for (const auto [rank, place] : llvm::enumerate(layer))
    turns.emplace_back(rank + 1 == layer.size() ? 0 : rank * goldenRatio,
                       place);
  llvm::sort(turns);
  for (const auto [rank, turn] : llvm::enumerate(turns))
    layer[rank] = turn.second;
}

/// The unsettled entries, likely frontier points first.
static std::vector<size_t> orderByPromise(const Sweep &sweep,
                                          llvm::ArrayRef<Entry> entries) {
  std::vector<size_t> hopeful, hopeless, order;
  std::vector<Score> bounds;
  for (const auto [place, entry] : llvm::enumerate(entries)) {
    if (entry.settled)
      continue;
    if (isHopeless(sweep, entry.result().figures, {})) {
      hopeless.push_back(place);
      continue;
    }
    hopeful.push_back(place);
    bounds.push_back(entry.score);
  }
  for (std::vector<size_t> &layer : sortIntoLayers(bounds)) {
    spread(layer);
    for (const size_t at : layer)
      order.push_back(hopeful[at]);
  }
  // If no point is good enough, the first wave shows those that come nearest.
  llvm::stable_sort(hopeless, [&](size_t a, size_t b) {
    return entries[a].excess < entries[b].excess;
  });
  llvm::append_range(order, hopeless);
  return order;
}

llvm::Error searchInWaves(const Sweep &sweep, Ledger &ledger) {
  llvm::Expected<std::vector<Point>> points = listPoints(sweep);
  if (!points)
    return points.takeError();
  ledger.expect(points->size());
  if (llvm::Error error = ledger.add(std::move(*points)))
    return error;

  const llvm::ArrayRef<Entry> entries = ledger.entries();
  const std::vector<size_t> order = orderByPromise(sweep, entries);
  const bool exact = sweep.strategy == Strategy::Exact;
  std::vector<Score> front;
  size_t size = exact ? firstWave : largestWave;
  for (size_t next = 0; next < order.size();
       size = std::min(size + size / 2, largestWave)) {
    const bool screened = exact && next > 0;
    std::vector<size_t> wave, hopeless;
    for (; next < order.size() && wave.size() < size; ++next) {
      const size_t place = order[next];
      const bool skip =
          screened && isHopeless(sweep, entries[place].result().figures, front);
      (skip ? hopeless : wave).push_back(place);
    }
    if (llvm::Error error = ledger.skip(hopeless, front))
      return error;
    if (llvm::Error error = ledger.evaluate(
            wave, screened ? Ledger::Front(front) : std::nullopt))
      return error;
    for (const size_t place : wave)
      if (exact && entries[place].candidate)
        front.push_back(entries[place].score);
    front = frontOf(front);
  }
  return llvm::Error::success();
}

} // namespace perf::explore
