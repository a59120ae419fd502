// What a search knows of the points that it has taken up.

#ifndef PERF_EXPLORE_SEARCH_LEDGER_H
#define PERF_EXPLORE_SEARCH_LEDGER_H

#include "explore/Explore.h"
#include "explore/search/Store.h"

namespace perf::explore {

struct Entry : ExploredPoint {
  /// Until it is, `status` and `packed` are those of its preview.
  bool settled = false;
  /// By its figures or its bounds. A missing figure counts as the best.
  Score score;
  /// It is evaluated, meets every requirement, and has every goal's figure.
  bool candidate = false;
  /// By how much it passes the limits on the totals, each relative to itself.
  double excess = 0;
};

/// Says that `ExploreOptions::shouldStop` has asked for the end.
class Stopped : public llvm::ErrorInfo<Stopped> {
public:
  static char ID;
  void log(llvm::raw_ostream &os) const override { os << "stopped"; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};

/// Gets each point's result from its preview, the store or the workers, and
/// records it. A method that fails may do so with `Stopped`.
class Ledger {
public:
  using Front = std::optional<llvm::ArrayRef<Score>>;

  /// `store` may be null.
  Ledger(const Sweep &sweep, const Evaluator &evaluator, Workers &workers,
         const ExploreOptions &options, Store *store)
      : sweep(sweep), evaluator(evaluator), workers(workers), options(options),
        store(store) {}

  /// Sets the total of the progress.
  void expect(size_t total);

  /// Appends an entry for each point, and previews it. Those that are excluded
  /// or fail are settled at once.
  llvm::Error add(std::vector<Point> points);

  /// Settles the entries at `places`, which are not yet. With a `front`, those
  /// that are hopeless against it may be skipped.
  llvm::Error evaluate(llvm::ArrayRef<size_t> places, Front front);

  /// The same for entries whose previews are hopeless. It calls no worker.
  llvm::Error skip(llvm::ArrayRef<size_t> places, llvm::ArrayRef<Score> front);

  llvm::ArrayRef<Entry> entries() const { return list; }

  /// Gives up the settled entries, with the frontier marked.
  Exploration close();

private:
  struct Lookup {
    std::string key;
    /// Packed, or empty.
    std::string result;
  };
  llvm::Expected<std::vector<Lookup>> lookUp(llvm::ArrayRef<size_t> places);
  /// Settles from the store what it can. The rest is settled by its preview if
  /// `byPreview`, and else by the workers.
  llvm::Error settleAll(llvm::ArrayRef<size_t> places, Front front,
                        bool byPreview);
  /// Stores the entry under `key`, unless it is `reused`.
  llvm::Error settle(Entry &entry, const std::string &key, bool reused);
  llvm::Error checkStop() const;

  const Sweep &sweep;
  const Evaluator &evaluator;
  Workers &workers;
  const ExploreOptions &options;
  Store *store;
  std::vector<Entry> list;
  Progress progress;
  bool namesChecked = false;
};

/// Settles every point of the sweep. Unless it is exhaustive, those that cannot
/// be on the frontier may be skipped.
llvm::Error searchInWaves(const Sweep &sweep, Ledger &ledger);

/// Settles `sweep.evaluations` points, or all if there are fewer.
llvm::Error searchByEvolution(const Sweep &sweep, Ledger &ledger);

} // namespace perf::explore

#endif // PERF_EXPLORE_SEARCH_LEDGER_H
