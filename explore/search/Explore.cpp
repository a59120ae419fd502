#include "explore/Explore.h"

#include "explore/search/Ledger.h"
#include "passes/reports/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>

namespace perf::explore {

static std::string nameOf(const Sweep &sweep, const Point &point) {
  return point.empty()
             ? "the only point"
             : printable(llvm::join(assignmentsOf(sweep, point), ", "));
}

/// Fails if `requirement` is broken by all of `points` that have its figure.
static llvm::Error checkReach(const Sweep &sweep,
                              const Requirement &requirement,
                              llvm::ArrayRef<ExploredPoint> points) {
  const ExploredPoint *nearest = nullptr;
  double best = 0;
  for (const ExploredPoint &point : points) {
    const std::optional<double> value =
        findFigure(point.result().figures, requirement.figure);
    if (!value)
      continue;
    if (requirement.holds(*value))
      return llvm::Error::success();
    if (!nearest || std::abs(*value - requirement.limit) <
                        std::abs(best - requirement.limit)) {
      nearest = &point;
      best = *value;
    }
  }
  if (!nearest)
    return llvm::Error::success();
  return makeError(
      requirement.loc,
      "no point meets '" + requirement.text + "': the " +
          (best < requirement.limit ? "largest " : "smallest ") +
          requirement.figure + " found is " +
          llvm::to_string(llvm::format("%.6g", best)),
      {{{}, "that is at " + nameOf(sweep, nearest->point)},
       {{}, "loosen the requirement, or add values to 'vary' that meet it"}});
}

static llvm::Error explainExclusion(const Sweep &sweep,
                                    llvm::ArrayRef<ExploredPoint> points) {
  for (const Requirement &requirement : sweep.requirements)
    if (llvm::Error error = checkReach(sweep, requirement, points))
      return error;
  constexpr size_t mostReasons = 3;
  std::vector<std::string> reasons;
  std::vector<Note> notes;
  for (const ExploredPoint &point : points) {
    const std::string reason = point.result().reason;
    if (llvm::is_contained(reasons, reason))
      continue;
    reasons.push_back(reason);
    notes.push_back({{}, nameOf(sweep, point.point) + ": " + reason});
    if (reasons.size() == mostReasons)
      break;
  }
  notes.push_back({{}, "add values to 'vary' that avoid this"});
  return makeError(sweep.axes.empty() ? SourceLoc{sweep.file}
                                      : sweep.axes.front().loc,
                   "every point is excluded, of " +
                       counted(points.size(), "point") + " tried",
                   std::move(notes));
}

llvm::Expected<Exploration> explore(const Sweep &sweep,
                                    const Evaluator &evaluator,
                                    Workers &workers,
                                    const ExploreOptions &options) {
  std::unique_ptr<Store> store;
  if (!options.store.empty()) {
    const std::string program = programIdentity();
    if (program.empty())
      return makeError({options.store},
                       "this build has no build ID, so it cannot tell its "
                       "results from another's",
                       {{{}, "link it with --build-id, or use no store"}});
    if (llvm::Error error =
            Store::open(options.store, sweep.file, program).moveInto(store))
      return error;
  }

  Ledger ledger(sweep, evaluator, workers, options, store.get());
  bool complete = true;
  if (llvm::Error error =
          llvm::handleErrors(sweep.strategy == Strategy::Evolutionary
                                 ? searchByEvolution(sweep, ledger)
                                 : searchInWaves(sweep, ledger),
                             [&](const Stopped &) { complete = false; }))
    return error;
  if (store)
    if (llvm::Error error = store->flush())
      return error;

  Exploration exploration = ledger.close();
  exploration.complete = complete;
  if (complete && llvm::all_of(exploration.points, [](const auto &point) {
        return point.status == Result::Excluded;
      }))
    return explainExclusion(sweep, exploration.points);
  return exploration;
}

} // namespace perf::explore
