#include "mapper/memo/SearchMemo.h"

#include "mapper/memo/SearchKey.h"

#include <tbb/task_arena.h>

namespace perf {

using Found = llvm::Expected<std::vector<SearchResult>>;

struct SearchMemo::Entry {
  /// Held by the first to ask for it, until its search ends.
  std::mutex searching;
  bool isSearched = false;
  /// None if the search failed.
  std::vector<SearchResult> results;

  // The memo's mutex guards these. An entry that was forgotten has no key.
  llvm::StringRef key;
  size_t bytes = 0;
};

static Found runSearch(SearchKind kind, const Problem &problem,
                       const Accelerator &arch, const SearchOptions &options) {
  if (kind == SearchKind::Frontier)
    return findFrontier(problem, arch, options);
  llvm::Expected<SearchResult> best = findBestMapping(problem, arch, options);
  if (!best)
    return best.takeError();
  return std::vector{std::move(*best)};
}

std::shared_ptr<SearchMemo::Entry> SearchMemo::entryFor(llvm::StringRef key) {
  const std::scoped_lock lock(mutex);
  const auto [place, isNew] = places.try_emplace(key);
  if (isNew)
    entries.emplace_front(std::make_shared<Entry>())->key = place->getKey();
  else
    entries.splice(entries.begin(), entries, place->second);
  place->second = entries.begin();
  return entries.front();
}

void SearchMemo::charge(Entry &entry) {
  const std::scoped_lock lock(mutex);
  if (entry.key.empty())
    return;
  entry.bytes = sizeof(Entry) + entry.key.size();
  for (const SearchResult &result : entry.results)
    entry.bytes +=
        sizeof result + result.mapping.stages.size() * sizeof(StageMapping);
  bytes += entry.bytes;
  for (; bytes > maxBytes; entries.pop_back()) {
    bytes -= entries.back()->bytes;
    places.erase(std::exchange(entries.back()->key, {}));
  }
}

Found SearchMemo::find(SearchKind kind, const Problem &problem,
                       const Accelerator &arch, const SearchOptions &options) {
  const auto run = [&] { return runSearch(kind, problem, arch, options); };
  if (options.shouldStop || llvm::errorToBool(verifyProblem(problem)))
    return run();
  const std::shared_ptr<Entry> entry =
      entryFor(searchKey(problem, arch, options) + char(kind));
  if (const std::scoped_lock lock(entry->searching);
      !std::exchange(entry->isSearched, true)) {
    // Isolated, the search takes up no task but its own, and none of those asks
    // the memo. So it ends however many threads wait for it.
    std::optional<Found> found;
    tbb::this_task_arena::isolate([&] { found.emplace(run()); });
    if (*found)
      entry->results = **found;
    charge(*entry);
    return std::move(*found);
  }
  // An error has the names and places that the key leaves out.
  if (entry->results.empty())
    return run();
  ++hitCount;
  if (options.workDone)
    *options.workDone += entry->results.front().work;
  return entry->results;
}

static std::shared_ptr<SearchMemo> sharedMemo(bool creates) {
  static std::mutex mutex;
  static std::weak_ptr<SearchMemo> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<SearchMemo> memo = current.lock();
  if (!memo && creates) {
    memo = std::make_shared<SearchMemo>();
    current = memo;
  }
  return memo;
}

std::shared_ptr<SearchMemo> SearchMemo::share() {
  return sharedMemo(/*creates=*/true);
}

Found searchOrRecall(SearchKind kind, const Problem &problem,
                     const Accelerator &arch, const SearchOptions &options) {
  const std::shared_ptr<SearchMemo> memo = sharedMemo(/*creates=*/false);
  return memo ? memo->find(kind, problem, arch, options)
              : runSearch(kind, problem, arch, options);
}

} // namespace perf
