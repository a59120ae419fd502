// What twice as much of each resource would gain, found by estimating again.

#ifndef PERF_PASSES_REPORTS_DOUBLING_H
#define PERF_PASSES_REPORTS_DOUBLING_H

#include "mapper/PlanGraph.h"
#include "passes/reports/Report.h"
#include "passes/reports/Resources.h"

#include "llvm/Support/JSON.h"

namespace perf {

/// A figure that is compared before and after.
struct DoublingColumn {
  std::string key, label;
  /// "s", "J", "mm2", or empty for a plain number.
  std::string unit;
  bool moreIsBetter = false;
};

/// One estimate.
struct Trial {
  /// One for each column; not a number where there is none.
  std::vector<double> values;
  bool fits = true;
  /// What else a reader must know of it.
  std::string note;
};

struct Doubling {
  Resource resource;
  /// None if it has no estimate, for the reason in `error`.
  std::optional<Trial> after;
  std::string error;
};

struct DoublingStudy {
  /// The first is the one that gains are of.
  std::vector<DoublingColumn> columns;
  Trial before;
  /// The largest gain first, and those with none last.
  std::vector<Doubling> rows;

  /// How many times better `row` is; not a number if that is not known.
  double gain(const Doubling &row) const;
};

/// Either may be empty.
struct DoublingWatch {
  std::function<bool()> shouldStop;
  /// Counts resources.
  ProgressFn progress;
};

using TrialFn =
    llvm::function_ref<llvm::Expected<Trial>(const Resource &doubled)>;

/// Gives `study` a row for each of `resources`, or one that says why they could
/// not be listed. Once `watch` says to stop, the rows that are left say so.
void tryDoublings(DoublingStudy &study,
                  llvm::Expected<std::vector<Resource>> resources,
                  TrialFn estimate, const DoublingWatch &watch);

/// The estimate of the workload of `report` on the same chip, with `overrides`
/// in place of its own. Mappings and fusion are searched again, unless they
/// were given. Fails if `report.setup.search` stops a search early.
llvm::Expected<Report> estimateAgain(const Report &report,
                                     std::vector<std::string> overrides);

/// Latency, energy and, of an accelerator, area.
Trial trialOf(const Report &report);
/// A study with those columns, and no rows.
DoublingStudy startDoubling(const Report &report);

/// Doubles each resource of the chip of `report`.
DoublingStudy studyDoubling(const Report &report,
                            const ProgressFn &progress = {});

/// The verdict, as a sentence; empty if no row has an estimate.
std::string describeDoubling(const DoublingStudy &study);
void printDoubling(llvm::raw_ostream &os, const DoublingStudy &study);
llvm::json::Object doublingJson(const DoublingStudy &study);

} // namespace perf

#endif // PERF_PASSES_REPORTS_DOUBLING_H
