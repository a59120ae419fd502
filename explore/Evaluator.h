// What turns a point of a sweep into figures.

#ifndef PERF_EXPLORE_EVALUATOR_H
#define PERF_EXPLORE_EVALUATOR_H

#include "explore/Result.h"

namespace perf::explore {

/// Says whether bounds on a point's figures make it needless to go on.
using Screen = std::function<bool(const llvm::json::Object &bounds)>;

/// Every method may be called from several threads at once. No answer depends
/// on what was asked before: what an evaluator remembers only saves time.
class Evaluator {
public:
  virtual ~Evaluator() = default;

  /// Text that holds all that the figures of `point` depend on, but for the
  /// program: its values, the settings, and digests of the files' contents.
  /// It names no folder, and no other point.
  virtual std::string identity(const Point &point) const = 0;

  /// A look that costs far less than an evaluation: `Excluded`, `Failed`, or
  /// else `Skipped` with the bounds that are known, which may be none.
  virtual Result preview(const Point &point) const = 0;

  /// If `screen` is set, it is shown ever tighter bounds, and the result is
  /// `Skipped` with the first that it accepts. Otherwise the figures are those
  /// that `perf-opt` gives.
  virtual Result evaluate(const Point &point, const Screen &screen) const = 0;

  /// A spec or a scenario that `perf-opt` reads from any folder.
  virtual llvm::Expected<std::string> design(const Point &point) const = 0;

  /// For each workload, the data of its HTML page; `doubles` is `pageData`'s.
  virtual llvm::Expected<llvm::json::Array> pages(const Point &point,
                                                  bool doubles) const = 0;

  /// What holds of all points, as sentences.
  virtual std::vector<std::string> assumptions() const = 0;
};

/// Both load the inputs, and fail on what is wrong at every point, such as an
/// unknown key or a value of the wrong kind. `sweep` must outlive the result.
llvm::Expected<std::unique_ptr<Evaluator>> evaluateChips(const Sweep &sweep);
/// It may add to `sweep` the axes and conditions that the scenario implies.
llvm::Expected<std::unique_ptr<Evaluator>> evaluateDeployments(Sweep &sweep);

} // namespace perf::explore

#endif // PERF_EXPLORE_EVALUATOR_H
