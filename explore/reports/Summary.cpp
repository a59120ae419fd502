// A sweep in words, and for a terminal.

#include "explore/reports/Reports.h"
#include "explore/sweep/FigureText.h"
#include "passes/reports/Text.h"

#include "llvm/ADT/MapVector.h"

#include <set>

using llvm::StringRef;

namespace perf::explore {

constexpr size_t mostRows = 20, mostCauses = 3;

static std::string figureOf(const ExploredPoint &point, StringRef name) {
  return figureText(name, findFigure(point.result().figures, name));
}

static std::string describePoint(const Sweep &sweep, const Point &point) {
  std::string text = "point " + pointId(sweep, point);
  if (!point.empty())
    text += " (" + llvm::join(assignmentsOf(sweep, point), ", ") + ")";
  return text;
}

/// What the keys have in common all along the frontier.
static void findAgreement(const SweepReport &report,
                          std::vector<std::string> &sentences) {
  const std::vector<const ExploredPoint *> frontier = report.frontier();
  std::vector<std::string> shared;
  for (const auto [index, axis] : llvm::enumerate(report.sweep.axes)) {
    std::set<uint32_t> used;
    for (const ExploredPoint *each : frontier)
      used.insert(each->point[index]);
    if (used.size() == 1 && axis.values.size() > 1)
      shared.push_back(axis.key + "=" + valueText(axis.values[*used.begin()]));
  }
  if (frontier.size() > 1 && !shared.empty())
    sentences.push_back("Every point of the frontier has " +
                        llvm::join(shared, ", ") + ".");
}

static std::string explainNoFrontier(const SweepReport &report) {
  const ExploredPoint *nearest = nullptr;
  std::pair<size_t, std::optional<Score>> least;
  for (const ExploredPoint &each : report.exploration.points) {
    if (each.unmet.empty())
      continue;
    std::pair distance(each.unmet.size(),
                       scoreOf(report.sweep, each.result().figures));
    if (!nearest || distance < least)
      std::tie(nearest, least) = std::pair(&each, std::move(distance));
  }
  std::string text = report.exploration.complete &&
                             report.sweep.strategy != Strategy::Evolutionary
                         ? "No point meets every requirement."
                         : "No point that was tried meets every requirement.";
  if (nearest)
    text += " Of those evaluated, " +
            describePoint(report.sweep, nearest->point) +
            " misses the fewest: " + llvm::join(nearest->unmet, "; ") + ".";
  return text;
}

std::vector<std::string> findings(const SweepReport &report) {
  std::vector<std::string> sentences;
  for (const auto [index, goal] : llvm::enumerate(report.sweep.goals)) {
    const ExploredPoint *best = report.bestIn(index);
    if (!best)
      return {explainNoFrontier(report)};
    sentences.push_back((goal.maximize ? "The most " : "The least ") +
                        goal.figure + " is " + figureOf(*best, goal.figure) +
                        ", at " + describePoint(report.sweep, best->point) +
                        ".");
  }
  findAgreement(report, sentences);
  return sentences;
}

static void printCounts(llvm::raw_ostream &os, const SweepReport &report) {
  const size_t listed = report.exploration.points.size();
  std::vector<std::string> parts;
  for (const Result::Status status :
       {Result::Evaluated, Result::Skipped, Result::Excluded, Result::Failed})
    if (const size_t count = report.count(status))
      parts.push_back(std::to_string(count) + " " + statusName(status).str() +
                      (status == Result::Skipped ? " by their bounds" : ""));
  os << printable(report.sweep.file) << ": " << counted(listed, "point");
  if (const double all = countCombinations(report.sweep); all > double(listed))
    os << " of " << formatCount(all) << " combinations";
  os << (parts.empty() ? "" : "; ") << llvm::join(parts, ", ") << "\n";
  if (!report.exploration.complete)
    os << "Incomplete: the sweep was stopped, so better points may remain\n";
  if (report.sweep.strategy == Strategy::Evolutionary)
    os << "Not proved: an evolutionary search with seed " << report.sweep.seed
       << ", which may miss better points\n";
}

/// What limits the figures of the frontier.
static void printCaveats(llvm::raw_ostream &os, const SweepReport &report) {
  size_t bounded = 0;
  int64_t unmodelled = 0;
  for (const ExploredPoint *each : report.frontier()) {
    const Result result = each->result();
    const llvm::json::Array *workloads = result.figures.getArray("workloads");
    if (!workloads)
      continue;
    bool proved = true;
    int64_t ops = 0;
    for (const llvm::json::Value &workload : *workloads) {
      proved &= workload.getAsObject()->getBoolean("proved").value_or(true);
      ops += workload.getAsObject()->getInteger("unmodelled").value_or(0);
    }
    bounded += !proved;
    unmodelled = std::max(unmodelled, ops);
  }
  if (bounded > 0)
    os << "Not proved: at " << counted(bounded, "point")
       << " of the frontier, a search for a mapping ended at its limit\n";
  if (unmodelled > 0)
    os << "Not modelled: the figures leave out " << counted(unmodelled, "op")
       << "\n";
}

static void printFrontier(llvm::raw_ostream &os, const SweepReport &report) {
  const Sweep &sweep = report.sweep;
  const std::vector<const ExploredPoint *> frontier = report.frontier();
  if (frontier.empty())
    return;
  std::vector<std::string> figures;
  figures.reserve(sweep.goals.size() + sweep.requirements.size());
  for (const Goal &goal : sweep.goals)
    figures.push_back(goal.figure);
  for (const Requirement &requirement : sweep.requirements)
    if (!llvm::is_contained(figures, requirement.figure))
      figures.push_back(requirement.figure);

  std::vector<Row> rows = {{"point"}};
  for (const Axis &axis : sweep.axes)
    rows.front().push_back(printable(axis.key));
  llvm::append_range(rows.front(), llvm::map_range(figures, printable));
  const size_t shown = std::min(frontier.size(), mostRows);
  for (size_t row = 0; row < shown; ++row) {
    const ExploredPoint &each =
        *frontier[row * (frontier.size() - 1) / std::max<size_t>(shown - 1, 1)];
    rows.push_back({pointId(sweep, each.point)});
    for (const auto [axis, index] : llvm::zip_equal(sweep.axes, each.point))
      rows.back().push_back(printable(valueText(axis.values[index])));
    for (const std::string &name : figures)
      rows.back().push_back(figureOf(each, name));
  }
  os << "\nThe frontier has " << counted(frontier.size(), "point");
  if (shown < frontier.size())
    os << "; these " << shown << " span it, and a report has all";
  os << "\n";
  printTable(os, rows,
             "r" + std::string(sweep.axes.size(), 'l') +
                 std::string(figures.size(), 'r'));
}

/// Lists the first few points of `status` that are out of the running.
static void printCauses(llvm::raw_ostream &os, const SweepReport &report,
                        Result::Status status, StringRef heading) {
  std::vector<const ExploredPoint *> points;
  for (const ExploredPoint &each : report.exploration.points)
    if (each.status == status &&
        (status != Result::Evaluated || !each.unmet.empty()))
      points.push_back(&each);
  if (points.empty())
    return;
  os << "\n" << heading << "\n";
  for (const ExploredPoint *each :
       llvm::ArrayRef(points).take_front(mostCauses)) {
    const std::string cause =
        each->result().reason + llvm::join(each->unmet, "; ");
    printBullet(os, printable(describePoint(report.sweep, each->point) + ": " +
                              cause.substr(0, cause.find('\n'))));
  }
  if (points.size() > mostCauses)
    printBullet(os, "and " + std::to_string(points.size() - mostCauses) +
                        " more, which a report lists");
}

std::string renderSummary(const SweepReport &report) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printCounts(os, report);
  printCaveats(os, report);
  printFrontier(os, report);
  os << "\n";
  for (const std::string &sentence : findings(report))
    printBullet(os, printable(sentence));
  printCauses(os, report, Result::Evaluated, "Break a requirement");
  printCauses(os, report, Result::Failed, "Failed");
  printCauses(os, report, Result::Excluded, "Excluded");
  if (const auto assumptions = report.evaluator.assumptions();
      !assumptions.empty()) {
    os << "\nAssumptions\n";
    for (const std::string &sentence : assumptions)
      printBullet(os, printable(sentence));
  }
  return text;
}

} // namespace perf::explore
