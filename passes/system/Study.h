// A scenario with all of its runs, and the forms that it is reported in.

#ifndef PERF_PASSES_SYSTEM_STUDY_H
#define PERF_PASSES_SYSTEM_STUDY_H

#include "passes/system/Outcome.h"

namespace perf::systems {

/// The version of the JSON keys and the CSV columns.
inline constexpr int studyFormat = 1;

struct StudyRun {
  std::string name;
  /// What it changes of the main run.
  std::vector<std::string> assignments;
  /// None if it cannot run, for the reason in `error`.
  std::optional<Outcome> outcome;
  std::string error;
  /// After the outcome's remedy, if it has one.
  std::optional<Outcome> fitted;
};

struct Study {
  std::string name, description;
  /// The main run, which has an outcome, and then the variants.
  std::vector<StudyRun> runs;
  /// Of the main run.
  scenario::Scenario scenario;
};

/// Fails if the main run does, or if a variant has a bad key or value.
llvm::Expected<Study> runScenario(const scenario::Scenario &scenario);

std::string renderSummary(const Study &study);
llvm::json::Object jsonReport(const Study &study);
/// The text of such a `report`.
std::string renderJson(llvm::json::Object report);
std::string renderCsv(const Study &study);
/// The main run's timeline, for Perfetto.
std::string renderTrace(const Study &study);
/// The argument of `renderPage`. With `doubles`, the scenario is run again for
/// each resource, with twice as much of it.
llvm::json::Object pageData(const Study &study, bool doubles);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_STUDY_H
