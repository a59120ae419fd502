// What is known of one point, and how it stands to a sweep's aims.

#ifndef PERF_EXPLORE_RESULT_H
#define PERF_EXPLORE_RESULT_H

#include "explore/Space.h"

#include "llvm/Support/JSON.h"

namespace perf::explore {

struct Result {
  enum Status : uint8_t {
    Evaluated,
    /// Its bounds put it off the frontier.
    Skipped,
    /// It is no design that was asked for: its area is over the limit, or its
    /// degrees do not divide the model.
    Excluded,
    /// It cannot be mapped or run.
    Failed,
  };
  Status status = Evaluated;
  /// Keys of a JSON report: `total`, and `workloads[]` or a scenario's block.
  /// Unless it was evaluated, it has only what is known, and of a skipped point
  /// each number is a bound that the true figure cannot beat.
  llvm::json::Object figures;
  /// Why it was excluded or failed.
  std::string reason;
};

/// "evaluated", and so on.
llvm::StringRef statusName(Result::Status status);
/// Numbers read back exactly.
llvm::json::Value toJSON(const Result &result);
bool fromJSON(const llvm::json::Value &value, Result &result,
              llvm::json::Path path);

/// The number at the dotted path `name`, from the top, from `total`, or from a
/// scenario's block. A list's item goes by its `name`; true is 1.
std::optional<double> findFigure(const llvm::json::Object &figures,
                                 llvm::StringRef name);

/// Fails, suggesting the nearest, if an evaluated point's `figures` have no key
/// for one that `sweep` names.
llvm::Error checkFigureNames(const Sweep &sweep,
                             const llvm::json::Object &figures);

/// What an evaluated point breaks, as phrases: a requirement of the sweep or of
/// a workload, or one that is implied, such as that it fits its memory.
std::vector<std::string> unmetRequirements(const Sweep &sweep,
                                           const llvm::json::Object &figures);

/// One number for each goal, negated if it is maximised, so that less is
/// better.
using Score = std::vector<double>;
/// None if a goal's figure is missing.
std::optional<Score> scoreOf(const Sweep &sweep,
                             const llvm::json::Object &figures);
/// No worse in any goal, and better in one.
bool dominates(const Score &a, const Score &b);

/// Whether no point within `bounds` can be on the frontier: it would break a
/// requirement, or be dominated by one of `front`. A missing figure is not
/// bounded. `bounds` are from below, but for the figures of a throughput.
bool isHopeless(const Sweep &sweep, const llvm::json::Object &bounds,
                llvm::ArrayRef<Score> front);

} // namespace perf::explore

#endif // PERF_EXPLORE_RESULT_H
