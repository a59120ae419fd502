// The results of searches, kept for other searches that would repeat them.

#ifndef PERF_MAPPER_MEMO_SEARCHMEMO_H
#define PERF_MAPPER_MEMO_SEARCHMEMO_H

#include "mapper/Search.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

namespace perf {

enum class SearchKind : uint8_t { Best, Frontier };

/// Every method may be called from several threads at once.
class SearchMemo {
public:
  /// Past about `maxBytes`, it forgets what has been unused for longest.
  explicit SearchMemo(size_t maxBytes = size_t(64) << 20)
      : maxBytes(maxBytes) {}

  /// The memo that `searchOrRecall` uses for as long as anyone holds it.
  static std::shared_ptr<SearchMemo> share();

  /// Gives just what `findBestMapping` or `findFrontier` would, and counts the
  /// same work. A search that fails, or that may be stopped, is run each time.
  llvm::Expected<std::vector<SearchResult>> find(SearchKind kind,
                                                 const Problem &problem,
                                                 const Accelerator &arch,
                                                 const SearchOptions &options);

  /// How many calls of `find` needed no search.
  uint64_t hits() const { return hitCount; }

private:
  struct Entry;
  using Entries = std::list<std::shared_ptr<Entry>>;

  std::shared_ptr<Entry> entryFor(llvm::StringRef key);
  void charge(Entry &entry);

  size_t maxBytes;
  std::atomic<uint64_t> hitCount = 0;
  /// Guards the members below. It is never held during a search.
  std::mutex mutex;
  size_t bytes = 0;
  /// The last to be used comes first.
  Entries entries;
  llvm::StringMap<Entries::iterator> places;
};

/// As `SearchMemo::find`, through the shared memo if there is one.
llvm::Expected<std::vector<SearchResult>>
searchOrRecall(SearchKind kind, const Problem &problem, const Accelerator &arch,
               const SearchOptions &options);

} // namespace perf

#endif // PERF_MAPPER_MEMO_SEARCHMEMO_H
