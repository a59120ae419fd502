// A sweep's JSON, CSV and HTML reports.

#include "explore/reports/Reports.h"
#include "passes/reports/html/Page.h"
#include "passes/system/Outcome.h"
#include "support/Csv.h"

#include "llvm/ADT/SetVector.h"

#include <set>

using llvm::StringRef;
namespace json = llvm::json;

namespace perf::explore {

using systems::jsonNumber;
using systems::jsonText;
using systems::jsonTexts;

/// The points that a page shows, the designs that it carries, and those of them
/// that have their own pages.
constexpr size_t mostPlotted = 10'000, mostSpecs = 500, mostPages = 12;

static json::Value valueData(const YamlNode &node) {
  if (node.kind == YamlNode::List)
    return json::Array(llvm::map_range(node.children, valueData));
  if (node.kind == YamlNode::Map) {
    json::Object map;
    for (const YamlNode &child : node.children)
      map[json::ObjectKey(child.key)] = valueData(child);
    return map;
  }
  if (node.kind == YamlNode::Null)
    return nullptr;
  if (!node.quoted)
    if (auto value = llvm::expectedToOptional(json::parse(node.text)))
      if (value->getAsNumber() || value->getAsBoolean())
        return *value;
  return jsonText(node.text);
}

static json::Object pointData(const Sweep &sweep, const ExploredPoint &each) {
  const Result result = each.result();
  const bool evaluated = result.status == Result::Evaluated;
  json::Object data = evaluated ? result.figures : json::Object();
  json::Object values;
  for (const auto [axis, index] : llvm::zip_equal(sweep.axes, each.point))
    values[json::ObjectKey(axis.key)] = valueData(axis.values[index]);
  data["id"] = pointId(sweep, each.point);
  data["values"] = std::move(values);
  if (!result.reason.empty())
    data["reason"] = jsonText(result.reason);
  if (result.status == Result::Excluded)
    return data;
  json::Array goals;
  for (const Goal &goal : sweep.goals)
    goals.push_back(
        jsonNumber(findFigure(result.figures, goal.figure).value_or(NAN)));
  data["goals"] = std::move(goals);
  data["status"] = statusName(result.status);
  data["pareto"] = each.pareto;
  data["feasible"] = evaluated && each.unmet.empty();
  data["unmet"] = jsonTexts(each.unmet);
  data.try_emplace("total", nullptr);
  if (result.status == Result::Skipped)
    data["bounds"] = json::Object(result.figures);
  return data;
}

/// All but the lists of points.
static json::Object headData(const SweepReport &report) {
  const Sweep &sweep = report.sweep;
  json::Array keys, goals, require;
  for (const Axis &axis : sweep.axes)
    keys.push_back(jsonText(axis.key));
  for (const Goal &goal : sweep.goals)
    goals.push_back(json::Object{{"figure", jsonText(goal.figure)},
                                 {"maximize", goal.maximize}});
  for (const Condition &condition : sweep.conditions)
    require.push_back(jsonText(condition.text));
  for (const Requirement &requirement : sweep.requirements)
    require.push_back(jsonText(requirement.text));
  for (const SweptWorkload &workload : sweep.workloads)
    for (const Requirement &requirement : workload.requirements)
      require.push_back(jsonText(workload.name + ": " + requirement.text));
  json::Object counts{{"combinations", jsonNumber(countCombinations(sweep))},
                      {"pareto", report.frontier().size()}};
  for (const Result::Status status :
       {Result::Evaluated, Result::Skipped, Result::Excluded, Result::Failed})
    counts[statusName(status)] = report.count(status);
  json::Object data{{"format", sweepReportFormat},
                    {"sweep", jsonText(sweep.file)},
                    {"description", jsonText(sweep.description)},
                    {"search", strategyName(sweep.strategy)},
                    {"complete", report.exploration.complete},
                    {"keys", std::move(keys)},
                    {"goals", std::move(goals)},
                    {"require", std::move(require)},
                    {"counts", std::move(counts)},
                    {"assumptions", jsonTexts(report.evaluator.assumptions())}};
  if (sweep.strategy == Strategy::Evolutionary)
    data["seed"] = sweep.seed;
  return data;
}

static StringRef listOf(const ExploredPoint &each) {
  return each.status == Result::Excluded ? "excluded" : "points";
}

std::string renderJson(const SweepReport &report) {
  std::string text = llvm::formatv("{0:2}", json::Value(headData(report)));
  text.resize(text.rfind("\n}"));
  llvm::raw_string_ostream os(text);
  // A point takes one line, and only one is held as a tree at a time.
  for (const StringRef list : {"points", "excluded"}) {
    os << ",\n  \"" << list << "\": [";
    llvm::ListSeparator comma(",");
    for (const ExploredPoint &each : report.exploration.points)
      if (listOf(each) == list)
        os << comma << "\n    " << json::Value(pointData(report.sweep, each));
    os << "\n  ]";
  }
  os << "\n}\n";
  return text;
}

/// The goals, the figures that are required, and the numbers of `total`.
static std::vector<std::string> figureColumns(const SweepReport &report) {
  std::vector<std::string> names;
  const auto add = [&](const std::string &name) {
    if (!llvm::is_contained(names, name))
      names.push_back(name);
  };
  for (const Goal &goal : report.sweep.goals)
    add(goal.figure);
  for (const Requirement &requirement : report.sweep.requirements)
    add(requirement.figure);
  std::set<std::string> totals;
  for (const ExploredPoint &each : report.exploration.points) {
    const Result result = each.result();
    if (const json::Object *total = result.figures.getObject("total"))
      for (const auto &[key, value] : *total)
        if (value.getAsNumber() || value.getAsBoolean())
          totals.insert(key.str());
  }
  llvm::for_each(totals, add);
  return names;
}

std::string renderCsv(const SweepReport &report) {
  const Sweep &sweep = report.sweep;
  const std::vector<std::string> figures = figureColumns(report);
  std::vector<CsvValue> cells = {"id"};
  for (const Axis &axis : sweep.axes)
    cells.emplace_back(axis.key);
  cells.insert(cells.end(), {"status", "pareto"});
  llvm::append_range(cells, figures);
  cells.insert(cells.end(), {"reason", "format"});
  std::string text = csvLine(cells);
  for (const ExploredPoint &each : report.exploration.points) {
    const Result result = each.result();
    cells = {pointId(sweep, each.point)};
    for (const auto [axis, index] : llvm::zip_equal(sweep.axes, each.point))
      cells.emplace_back(valueText(axis.values[index]));
    cells.emplace_back(statusName(result.status).str());
    cells.emplace_back(each.pareto ? "true" : "false");
    for (const std::string &name : figures) {
      const std::optional<double> value = findFigure(result.figures, name);
      // A bound would be taken for a figure.
      cells.push_back(value && result.status != Result::Skipped
                          ? CsvValue(*value)
                          : CsvValue());
    }
    cells.emplace_back(result.reason + llvm::join(each.unmet, "; "));
    cells.emplace_back(int64_t(sweepReportFormat));
    text += csvLine(cells);
  }
  return text;
}

/// The best in each goal, then the frontier evenly, then the other points.
static json::Object designsData(const SweepReport &report) {
  const std::vector<const ExploredPoint *> frontier = report.frontier();
  llvm::SetVector<const ExploredPoint *> chosen;
  for (size_t goal = 0; goal < report.sweep.goals.size(); ++goal)
    if (const ExploredPoint *best = report.bestIn(goal))
      chosen.insert(best);
  const size_t doubled = chosen.size();
  for (size_t i = 0; i < mostPages && !frontier.empty(); ++i)
    chosen.insert(frontier[i * frontier.size() / mostPages]);
  const size_t paged = report.exploration.complete ? chosen.size() : 0;
  chosen.insert_range(frontier);
  for (const Result::Status status : {Result::Evaluated, Result::Skipped})
    for (const ExploredPoint &each : report.exploration.points)
      if (each.status == status && chosen.size() < mostSpecs)
        chosen.insert(&each);

  json::Object designs;
  for (const auto [index, each] :
       llvm::enumerate(chosen.getArrayRef().take_front(mostSpecs))) {
    llvm::Expected<std::string> spec = report.evaluator.design(each->point);
    json::Object design{
        {"spec", jsonText(spec ? *spec : llvm::toString(spec.takeError()))}};
    if (index < paged)
      if (auto pages = llvm::expectedToOptional(
              report.evaluator.pages(each->point, index < doubled)))
        design["pages"] = std::move(*pages);
    designs[pointId(report.sweep, each->point)] = std::move(design);
  }
  return designs;
}

std::string renderHtml(const SweepReport &report) {
  json::Object data = headData(report);
  data["points"] = data["excluded"] = json::Array();
  const std::vector<ExploredPoint> &points = report.exploration.points;
  const size_t stride = llvm::divideCeil(points.size(), mostPlotted);
  for (const auto [index, each] : llvm::enumerate(points))
    if (each.pareto || index % stride == 0)
      data.getArray(listOf(each))->push_back(pointData(report.sweep, each));
  std::vector<std::string> sentences = findings(report);
  if (stride > 1)
    sentences.push_back("This page has the frontier, and one in " +
                        std::to_string(stride) +
                        " of the other points. A JSON or CSV report has all.");
  data["page"] = json::Object{{"kind", "sweep"},
                              {"findings", jsonTexts(sentences)},
                              {"designs", designsData(report)}};
  return renderPage(std::move(data));
}

} // namespace perf::explore
