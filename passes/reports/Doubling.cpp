#include "passes/reports/Doubling.h"

#include "cost-models/sparse/Encoding.h"
#include "mapper/fusion/Resolve.h"
#include "passes/reports/Estimate.h"
#include "passes/reports/JsonValues.h"
#include "passes/reports/Text.h"
#include "support/Causes.h"
#include "support/QuantityText.h"
#include "support/Words.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf {

static constexpr StringRef stopped = "stopped before it was estimated";

double DoublingStudy::gain(const Doubling &row) const {
  if (!row.after)
    return NAN;
  const double old = before.values.front(), now = row.after->values.front();
  return columns.front().moreIsBetter ? now / old : old / now;
}

/// The cause alone: its place would be the override that the row shows.
void tryDoublings(DoublingStudy &study,
                  Expected<std::vector<Resource>> resources, TrialFn estimate,
                  const DoublingWatch &watch) {
  if (!resources) {
    study.rows.push_back({{"every resource"},
                          std::nullopt,
                          firstCauseOf(resources.takeError())});
    return;
  }
  for (const auto [index, resource] : llvm::enumerate(*resources)) {
    if (watch.progress)
      watch.progress(index, resources->size());
    Doubling &row = study.rows.emplace_back(Doubling{resource});
    if (watch.shouldStop && watch.shouldStop())
      row.error = stopped;
    else if (Error error = estimate(resource).moveInto(row.after))
      row.error = firstCauseOf(std::move(error));
  }
  if (watch.progress)
    watch.progress(resources->size(), resources->size());
  const auto rank = [&](const Doubling &row) {
    const double gain = study.gain(row);
    return std::tuple(bool(row.after), std::isnan(gain) ? 0 : gain,
                      row.after && row.after->fits);
  };
  llvm::stable_sort(study.rows, [&](const Doubling &a, const Doubling &b) {
    return rank(a) > rank(b);
  });
}

/// The workload's encodings, which no spec has, are in the homes of `old`.
static void keepEncodings(const Accelerator &old, Accelerator &arch) {
  for (const Slot slot : {InputSlot, WeightSlot})
    if (const auto &format = old.memory(old.home(slot))->sparse.formats[slot];
        format && !arch.memory(arch.home(slot))->sparse.formats[slot])
      sparse::addEncoding(arch, slot, *format);
}

Expected<Report> estimateAgain(const Report &report,
                               std::vector<std::string> overrides) {
  Settings settings = report.setup.settings;
  settings.overrides = std::move(overrides);
  const bool keepsFusion = std::exchange(settings.fusionSearch, "") == "given";
  Expected<Setup> setup = loadSetup(std::move(settings));
  if (!setup)
    return setup.takeError();
  Graph graph = report.graph;
  const std::function<bool()> &shouldStop = report.setup.search.shouldStop;
  if (!setup->processor) {
    setup->search.shouldStop = shouldStop;
    keepEncodings(report.setup.arch, setup->arch);
    for (GraphOp &op : graph.ops)
      if (op.plan && op.plan->status != SearchStatus::Given)
        op.plan.reset();
    if (!keepsFusion)
      fusion::unfuse(graph);
    if (Error error = fusion::resolveFusion(graph, setup->arch))
      return error;
  }
  if (Error error = planEstimate(graph, *setup))
    return error;
  // The best so far would pass for a loss that the resource has caused.
  if (!setup->processor && shouldStop && shouldStop())
    return makeError({}, stopped);
  return finishEstimate(report.workload, std::move(*setup), std::move(graph));
}

Trial trialOf(const Report &report) {
  const Totals &totals = report.totals;
  Trial trial{{totals.latency.value, totals.energy.value}, totals.fits()};
  if (!report.setup.processor)
    trial.values.push_back(report.setup.arch.area().value);
  const auto bounded = llvm::count_if(report.graph.ops, [](const GraphOp &op) {
    return op.plan && op.plan->status == SearchStatus::Bounded;
  });
  if (bounded > 0)
    trial.note = counted(bounded, "layer") + " not proved";
  return trial;
}

DoublingStudy startDoubling(const Report &report) {
  DoublingStudy study{
      {{"latency_s", "latency", "s"}, {"energy_j", "energy", "J"}},
      trialOf(report)};
  if (!report.setup.processor)
    study.columns.push_back({"area_mm2", "area", "mm2"});
  return study;
}

DoublingStudy studyDoubling(const Report &report, const ProgressFn &progress) {
  const Settings &settings = report.setup.settings;
  DoublingStudy study = startDoubling(report);
  const auto estimate = [&](const Resource &doubled) -> Expected<Trial> {
    std::vector<std::string> overrides = settings.overrides;
    llvm::append_range(overrides, doubled.assignments);
    Expected<Report> again = estimateAgain(report, std::move(overrides));
    if (!again)
      return again.takeError();
    Trial trial = trialOf(*again);
    if (again->setup.arch.area() < report.setup.arch.area())
      trial.note +=
          (trial.note.empty() ? "" : "; ") +
          std::string("the area falls, at a step in the technology model");
    return trial;
  };
  tryDoublings(study,
               resourcesOf({.arch = settings.arch,
                            .overrides = settings.overrides,
                            .run = settings.run}),
               estimate, {report.setup.search.shouldStop, progress});
  return study;
}

static std::string valueText(double value, const DoublingColumn &column) {
  if (!std::isfinite(value))
    return "-";
  return column.unit == "s"     ? formatQuantity(Seconds(value))
         : column.unit == "J"   ? formatQuantity(Joules(value))
         : column.unit == "mm2" ? formatQuantity(SquareMm(value))
                                : formatNumber(value);
}

/// A sentence rounds a large count, which a table gives in full.
static std::string proseText(double value, const DoublingColumn &column) {
  return column.unit.empty() && value >= 1e4 ? formatCount(value)
                                             : valueText(value, column);
}

static std::string gainText(double gain) {
  return std::isfinite(gain) ? llvm::formatv("{0:f2}x", gain).str() : "-";
}

std::string describeDoubling(const DoublingStudy &study) {
  constexpr double leastGain = 1.01;
  if (study.rows.empty())
    return "";
  const Doubling &best = study.rows.front();
  const DoublingColumn &column = study.columns.front();
  const double gain = study.gain(best);
  if (!std::isfinite(gain))
    return "";
  const std::string among =
      study.rows.back().after ? "" : " of those that have an estimate";
  if (gain < leastGain)
    return llvm::formatv("No single doubling{0} improves the {1} by 1%.", among,
                         column.label);
  return llvm::formatv(
      "The best doubling{0} is of the {1}: the {2} goes from {3} to {4}, a "
      "gain of {5}.",
      among, best.resource.name, column.label,
      proseText(study.before.values.front(), column),
      proseText(best.after->values.front(), column), gainText(gain));
}

/// As a shell takes them.
static std::string flagsOf(const Resource &resource) {
  Row flags;
  for (const StringRef each : resource.assignments)
    flags.push_back("--set " + shellWord(each));
  return llvm::join(flags, " ");
}

void printDoubling(llvm::raw_ostream &os, const DoublingStudy &study) {
  if (study.rows.empty())
    return;
  std::vector<Row> rows = {{"", "gain"}};
  for (const DoublingColumn &column : study.columns)
    rows.front().push_back(column.label);
  Row notes;
  const auto add = [&](const Resource &resource, const Trial &trial,
                       std::string gain) {
    Row &row = rows.emplace_back(Row{resource.name, std::move(gain)});
    for (const auto [value, column] :
         llvm::zip_equal(trial.values, study.columns))
      row.push_back(valueText(value, column));
    row.push_back(flagsOf(resource));
    if (trial.fits != study.before.fits)
      notes.push_back(resource.name +
                      (trial.fits ? ": it then fits" : ": it does not fit"));
    if (trial.note != study.before.note && !trial.note.empty())
      notes.push_back(resource.name + ": " + trial.note);
  };
  add({"as it is"}, study.before, "");
  for (const Doubling &row : study.rows) {
    if (row.after)
      add(row.resource, *row.after, gainText(study.gain(row)));
    else
      notes.push_back(row.resource.name + " has no estimate: " + row.error);
  }
  printTable(os << "\nWith twice as much of each resource\n", rows,
             "lr" + std::string(study.columns.size(), 'r') + "l");
  for (const std::string &note : notes)
    printBullet(os, note);
}

static json::Object jsonOf(const DoublingStudy &study, const Doubling &row) {
  json::Object object{{"resource", jsonText(row.resource.name)},
                      {"set", jsonTexts(row.resource.assignments)}};
  if (!row.after) {
    object["error"] = jsonText(row.error);
    return object;
  }
  json::Object after;
  for (const auto [value, column] :
       llvm::zip_equal(row.after->values, study.columns))
    after[column.key] = jsonNumber(value);
  object["after"] = std::move(after);
  object["gain"] = jsonNumber(study.gain(row));
  object["fits"] = row.after->fits;
  if (!row.after->note.empty())
    object["note"] = jsonText(row.after->note);
  return object;
}

json::Object doublingJson(const DoublingStudy &study) {
  json::Array columns, rows;
  for (const auto [value, column] :
       llvm::zip_equal(study.before.values, study.columns))
    columns.push_back(json::Object{{"key", column.key},
                                   {"label", column.label},
                                   {"unit", column.unit},
                                   {"more_is_better", column.moreIsBetter},
                                   {"before", jsonNumber(value)}});
  for (const Doubling &row : study.rows)
    rows.push_back(jsonOf(study, row));
  return json::Object{{"columns", std::move(columns)},
                      {"rows", std::move(rows)}};
}

} // namespace perf
