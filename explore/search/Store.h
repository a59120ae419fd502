// Results in an SQLite file. See docs/explore-search.md for its schema.

#ifndef PERF_EXPLORE_SEARCH_STORE_H
#define PERF_EXPLORE_SEARCH_STORE_H

#include "support/Error.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace perf::explore {

inline constexpr int storeFormat = 1;

/// For one thread at a time. Several processes may have one file open.
class Store {
public:
  struct Row {
    std::string key;
    /// JSON, as is `result`.
    std::string point;
    std::string status, result;
  };

  /// Creates `path` if it is missing or empty. Fails, and changes nothing, if
  /// it is no store, is of a later format, or cannot be written. `sweep` and
  /// `program` label the new rows.
  static llvm::Expected<std::unique_ptr<Store>>
  open(llvm::StringRef path, llvm::StringRef sweep, llvm::StringRef program);

  /// Writes what is still queued.
  virtual ~Store() = default;

  /// For each key its `result`, or "" if it has none. Calls `flush` first.
  virtual llvm::Expected<std::vector<std::string>>
  find(llvm::ArrayRef<std::string> keys) = 0;

  /// Queues `row` for a thread that commits all that has queued up, again and
  /// again. A skip or an exclusion never replaces an evaluation or a failure.
  /// Fails if a commit has.
  virtual llvm::Error put(Row row) = 0;

  /// Waits until every row is on the disk.
  virtual llvm::Error flush() = 0;
};

} // namespace perf::explore

#endif // PERF_EXPLORE_SEARCH_STORE_H
