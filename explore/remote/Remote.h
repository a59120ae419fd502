// Evaluating points in other processes. See docs/explore-clusters.md.

#ifndef PERF_EXPLORE_REMOTE_REMOTE_H
#define PERF_EXPLORE_REMOTE_REMOTE_H

#include "explore/Explore.h"

namespace perf::explore {

/// Of the lines that a worker and the Python package exchange.
inline constexpr int workerFormat = 1;

struct ClusterOptions {
  /// The address of a Dask scheduler.
  std::string scheduler;
  /// What makes `perf-explore` load the same sweep: its file, then any `--set`.
  std::vector<std::string> arguments;
  /// This program's, which every worker must have.
  std::string version;
  /// Once it returns true, `run` returns success without the missing results.
  std::function<bool()> shouldStop;
};

/// The workers of a Dask cluster, reached through the Python package. They are
/// sent the files of `notedInputs`, so an `InputGuard` must live from before
/// the sweep is read. A result from another build, or from other inputs than
/// those of `evaluator`, is an error. Fails within seconds if the scheduler
/// does not answer.
llvm::Expected<std::unique_ptr<Workers>>
clusterWorkers(const Sweep &sweep, const Evaluator &evaluator,
               ClusterOptions options);

/// One line that a worker is sent.
struct Request {
  Point point;
  std::optional<std::vector<Score>> front;
  bool design = false;
};

/// Fails unless `line` names a point of `sweep`.
llvm::Expected<Request> readRequest(const Sweep &sweep, llvm::StringRef line);

/// Describes the sweep on standard output, then answers each line of standard
/// input with one line until it ends. A bad request gets an error as its
/// answer. Ends the process once nothing reads the answers.
llvm::Error serveWorker(const Sweep &sweep, const Evaluator &evaluator,
                        llvm::StringRef version);

/// A digest of `Evaluator::identity`, as a worker's answers carry it.
std::string identityDigest(const Evaluator &evaluator, const Point &point);

} // namespace perf::explore

#endif // PERF_EXPLORE_REMOTE_REMOTE_H
