#include "passes/system/Study.h"

#include "formats/Perfetto.h"
#include "passes/reports/Text.h"
#include "support/Csv.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::systems {

using scenario::Scenario;

static constexpr std::pair<StringRef, Runner> runners[] = {
    {"train", runTraining}, {"serve", runServing}, {"infer", runInference}};

Expected<Outcome> runBlock(const Scenario &scenario, bool detailed) {
  return llvm::find_if(
             runners,
             [&](const auto &entry) { return entry.first == scenario.block(); })
      ->second(scenario, detailed);
}

double Outcome::valueOf(StringRef key) const {
  for (const Figure &figure : figures)
    if (figure.key == key)
      return figure.value;
  return std::nan("");
}

std::string figureText(double value, Figure::Unit unit) {
  constexpr double hour = 3600, day = 24 * hour;
  if (!std::isfinite(value))
    return "-";
  if (value < 0)
    return "-" + figureText(-value, unit);
  switch (unit) {
  case Figure::Time:
    if (value >= 2 * day)
      return formatNumber(value / day) + " days";
    return value >= hour ? formatNumber(value / hour) + " h"
                         : formatQuantity(Seconds(value));
  case Figure::Size:
    return formatQuantity(Bytes(value));
  case Figure::Energy:
    return formatQuantity(Joules(value));
  case Figure::Share:
    return llvm::formatv("{0:f1}%", 100 * value);
  case Figure::Number:
    break;
  }
  return formatNumber(value);
}

static Error fill(StudyRun &run, const Scenario &scenario, bool detailed) {
  if (Error error = runBlock(scenario, detailed).moveInto(run.outcome))
    return error;
  const std::optional<Remedy> &remedy = run.outcome->remedy;
  if (!remedy || remedy->assignments.empty())
    return Error::success();
  Expected<Scenario> changed = scenario.with(remedy->assignments);
  if (!changed)
    return changed.takeError();
  return runBlock(*changed, false).moveInto(run.fitted);
}

Expected<Study> runScenario(const Scenario &scenario) {
  Study study{scenario.name,
              scenario.values().text("description"),
              {{"main"}},
              scenario};
  std::vector<Scenario> variants;
  for (const std::string &name : scenario.variantNames()) {
    Expected<Scenario> variant = scenario.variant(name);
    if (!variant)
      return variant.takeError();
    variants.push_back(std::move(*variant));
    study.runs.push_back(
        {name, scenario.values().group("variants").pairs(name)});
  }
  if (Error error = fill(study.runs.front(), scenario, true))
    return error;
  for (const auto [run, variant] :
       llvm::zip_equal(llvm::drop_begin(study.runs), variants))
    if (Error error = fill(run, variant, false)) {
      run.outcome.reset();
      run.error = StringRef(llvm::toString(std::move(error))).trim().str();
    }
  return study;
}

static double scalingEfficiency(const Outcome &main, const Outcome &other) {
  return main.throughput / double(main.devices) /
         (other.throughput / double(other.devices));
}

static std::string describeRemedy(const Remedy &remedy) {
  if (remedy.assignments.empty())
    return "No change was found that fits; " + remedy.searched;
  return "The smallest change that fits: --set " +
         llvm::join(remedy.assignments, " --set ");
}

static void printComparison(llvm::raw_ostream &os, const Outcome &main,
                            const StudyRun &run) {
  os << "\nAgainst '" << printable(run.name) << "' ("
     << printable(llvm::join(run.assignments, ", ")) << ")\n";
  if (!run.outcome) {
    for (const StringRef line : llvm::split(run.error, '\n'))
      os << "  " << printable(line) << "\n";
    return;
  }
  const Outcome &other = *run.outcome;
  std::vector<Row> rows = {{"", "main", run.name, "difference", "ratio"}};
  for (const auto &[key, label, value, unit] : main.figures) {
    const double theirs = other.valueOf(key);
    if ((value == 0 && theirs == 0) || std::isnan(theirs))
      continue;
    rows.push_back(
        {label, figureText(value, unit), figureText(theirs, unit),
         (value > theirs ? "+" : "") + figureText(value - theirs, unit),
         theirs > 0 ? formatNumber(value / theirs) + "x" : "-"});
  }
  printTable(os, rows, "lrrrr");
  const Bytes saved = other.peakMemory - main.peakMemory;
  if (std::isfinite(main.throughput / other.throughput))
    os << "  Gain: " << formatNumber(main.throughput / other.throughput)
       << "x the throughput, with "
       << formatQuantity(Bytes(std::abs(saved.value)))
       << (saved < Bytes() ? " more memory" : " of memory saved")
       << " on a device.\n";
  if (main.devices != other.devices &&
      std::isfinite(scalingEfficiency(main, other)))
    os << "  Scaling efficiency: "
       << figureText(scalingEfficiency(main, other), Figure::Share) << ", from "
       << counted(other.devices, "device") << " to " << main.devices << ".\n";
  if (main.devices > other.devices && scalingEfficiency(main, other) > 1)
    os << "  It passes 100% because the devices also divide work that does not "
          "grow with the samples.\n";
  if (other.remedy)
    os << "  '" << printable(run.name) << "' does not fit, by "
       << formatQuantity(other.shortfall) << ".\n  "
       << describeRemedy(*other.remedy) << "\n";
  if (run.fitted && std::isfinite(main.throughput))
    os << "  That has "
       << formatNumber(run.fitted->throughput / main.throughput)
       << "x the main run's throughput, in "
       << formatQuantity(run.fitted->peakMemory) << " on each of "
       << counted(run.fitted->devices, "device") << ".\n";
}

std::string renderSummary(const Study &study) {
  std::string text;
  llvm::raw_string_ostream os(text);
  const StudyRun &first = study.runs.front();
  const Outcome &main = *first.outcome;
  if (!study.description.empty())
    os << printable(study.name + ": " + study.description) << "\n";
  os << printable(main.heading) << "\n";
  if (main.remedy)
    os << "Does not fit: a device needs " << formatQuantity(main.peakMemory)
       << ", which is " << formatQuantity(main.shortfall)
       << " more than it holds\n"
       << describeRemedy(*main.remedy) << "\n";
  os << main.summary;
  if (first.fitted) {
    os << "\nWith the smallest change that fits\n  "
       << printable(first.fitted->heading) << "\n";
    std::vector<Row> rows = {{"", "as given", "changed"}};
    for (const auto &[key, label, value, unit] : first.fitted->figures)
      if (const double given = main.valueOf(key); value != 0 || given != 0)
        rows.push_back(
            {label, figureText(given, unit), figureText(value, unit)});
    printTable(os, rows, "lrr");
  }
  for (const StudyRun &run : llvm::drop_begin(study.runs))
    printComparison(os, main, run);
  if (!main.assumptions.empty())
    os << "\nAssumptions\n";
  for (const std::string &assumption : main.assumptions)
    printBullet(os, assumption);
  return text;
}

static json::Object reportOf(const StudyRun &run) {
  if (!run.outcome)
    return json::Object{{"error", jsonText(run.error)}};
  json::Object report = run.outcome->report;
  if (run.fitted) {
    json::Object fitted = run.fitted->report;
    fitted["set"] = jsonTexts(run.outcome->remedy->assignments);
    report["fitted"] = std::move(fitted);
  }
  return report;
}

static json::Object comparisonOf(const Outcome &main, const Outcome &other) {
  json::Object difference, ratio;
  for (const Figure &figure : main.figures) {
    const double theirs = other.valueOf(figure.key);
    difference[figure.key] = jsonNumber(figure.value - theirs);
    ratio[figure.key] = jsonNumber(figure.value / theirs);
  }
  return json::Object{
      {"gain", jsonNumber(main.throughput / other.throughput)},
      {"scaling_efficiency", jsonNumber(scalingEfficiency(main, other))},
      {"memory_saved_bytes", jsonBytes(other.peakMemory - main.peakMemory)},
      {"difference", std::move(difference)},
      {"ratio", std::move(ratio)}};
}

json::Object jsonReport(const Study &study) {
  const Outcome &main = *study.runs.front().outcome;
  json::Object report = reportOf(study.runs.front());
  report["format"] = studyFormat;
  report["scenario"] = jsonText(study.name);
  report["description"] = jsonText(study.description);
  report["assumptions"] = jsonTexts(main.assumptions);
  json::Array variants;
  for (const StudyRun &run : llvm::drop_begin(study.runs)) {
    json::Object variant = reportOf(run);
    variant["name"] = jsonText(run.name);
    variant["set"] = jsonTexts(run.assignments);
    if (run.outcome)
      variant["comparison"] = comparisonOf(main, *run.outcome);
    variants.push_back(std::move(variant));
  }
  report["variants"] = std::move(variants);
  return report;
}

std::string renderJson(json::Object report) {
  return llvm::formatv("{0:1}\n", json::Value(std::move(report)));
}

std::string renderCsv(const Study &study) {
  const Outcome &main = *study.runs.front().outcome;
  if (!main.csv.empty())
    return main.csv;
  if (main.makeCsv)
    return main.makeCsv();
  std::string text = "run,set,devices,fits";
  for (const Figure &figure : main.figures)
    text += "," + figure.key;
  text += ",format\n";
  const auto addRow = [&](const std::string &name, const Row &assignments,
                          const Outcome &outcome) {
    Row cells = {csvText(name), csvText(llvm::join(assignments, " ")),
                 std::to_string(outcome.devices),
                 outcome.remedy ? "false" : "true"};
    for (const Figure &figure : main.figures) {
      const double value = outcome.valueOf(figure.key);
      cells.push_back(std::isfinite(value) ? exactText(value) : "");
    }
    cells.push_back(std::to_string(studyFormat));
    text += llvm::join(cells, ",") + "\n";
  };
  for (const StudyRun &run : study.runs) {
    if (run.outcome)
      addRow(run.name, run.assignments, *run.outcome);
    if (!run.fitted)
      continue;
    Row assignments = run.assignments;
    llvm::append_range(assignments, run.outcome->remedy->assignments);
    addRow(run.name + " fitted", assignments, *run.fitted);
  }
  return text;
}

std::string renderTrace(const Study &study) {
  const Outcome &main = *study.runs.front().outcome;
  return writePerfetto(main.heading,
                       main.makeTrace ? main.makeTrace() : main.trace);
}

} // namespace perf::systems
