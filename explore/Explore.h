// The search of a sweep's points for its frontier.

#ifndef PERF_EXPLORE_EXPLORE_H
#define PERF_EXPLORE_EXPLORE_H

#include "explore/Evaluator.h"

namespace perf::explore {

/// Evaluates points that do not depend on each other.
class Workers {
public:
  /// Takes the result for a place in the batch. Calls come from any thread, but
  /// never two at once. An error ends the batch: no point is started after it,
  /// those under way may still be given, and `run` returns it as it is.
  using Sink = std::function<llvm::Error(size_t, Result)>;
  virtual ~Workers() = default;

  /// Gives `sink` one result for each point, as it finishes. With a `front`,
  /// the screen is `isHopeless` against it.
  virtual llvm::Error run(llvm::ArrayRef<Point> batch,
                          std::optional<llvm::ArrayRef<Score>> front,
                          const Sink &sink) = 0;
};

/// The threads of this process.
std::unique_ptr<Workers> localWorkers(const Sweep &sweep,
                                      const Evaluator &evaluator);

/// Names this build of the library. A store's results are reused only by the
/// build that made them.
std::string programIdentity();

struct Progress {
  size_t done = 0, total = 0;
  /// Those of `done` that came from the store.
  size_t reused = 0;
  /// Those that wait for their preview, which comes before any evaluation.
  size_t unseen = 0;
};

struct ExploreOptions {
  /// An SQLite file; if it is empty, nothing is kept.
  std::string store;
  /// Never called from two threads at once.
  std::function<void(const Progress &)> progress;
  /// Once it returns true no point is started, and the result is incomplete.
  /// Never called from two threads at once.
  std::function<bool()> shouldStop;
};

struct ExploredPoint {
  Point point;
  Result::Status status = Result::Evaluated;
  /// The result as JSON text, which is far smaller than a `Result`.
  std::string packed;
  /// Of an evaluated point: `unmetRequirements`.
  std::vector<std::string> unmet;
  bool pareto = false;

  /// Parses `packed`.
  Result result() const;
};

struct Exploration {
  /// Those that were finished, in lexicographic order.
  std::vector<ExploredPoint> points;
  /// Of this run alone, so they are in no report.
  size_t reused = 0;
  bool complete = true;
};

/// The result depends neither on `workers`, nor on where earlier runs of the
/// sweep were killed. Unless the search is evolutionary or incomplete, `pareto`
/// marks exactly the points that meet every requirement, and that no other such
/// point dominates. Fails if there is no point, or every one is excluded.
llvm::Expected<Exploration> explore(const Sweep &sweep,
                                    const Evaluator &evaluator,
                                    Workers &workers,
                                    const ExploreOptions &options);

} // namespace perf::explore

#endif // PERF_EXPLORE_EXPLORE_H
