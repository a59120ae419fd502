// Evaluates the points of a sweep of chips. See docs/explore-chips.md.

#include "arch-specs/Describe.h"
#include "explore/Evaluator.h"
#include "explore/chips/Figures.h"
#include "mapper/memo/SearchMemo.h"
#include "passes/reports/Estimate.h"
#include "passes/reports/PageData.h"
#include "passes/reports/Text.h"
#include "support/Causes.h"
#include "support/Files.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SHA256.h"

#include <set>

namespace json = llvm::json;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::explore {
namespace {

class ChipEvaluator final : public Evaluator {
public:
  explicit ChipEvaluator(const Sweep &sweep)
      : sweep(sweep), designs(sweep), limits(sweep) {}

  Error check() const { return designs.check(); }

  std::string identity(const Point &point) const override;
  Result preview(const Point &point) const override;
  Result evaluate(const Point &point, const Screen &screen) const override;
  Expected<std::string> design(const Point &point) const override;
  Expected<json::Array> pages(const Point &point, bool doubles) const override;
  std::vector<std::string> assumptions() const override;

private:
  std::vector<std::string> sharedAssumptions() const;
  std::vector<RunBound> boundsOn(const Design &design) const;
  /// Gives no runs once `screen` accepts `known`, which it keeps up to date.
  Expected<std::vector<Run>> run(const Design &design, const Screen &screen,
                                 std::vector<RunBound> &known) const;

  const Sweep &sweep;
  Designs designs;
  Limits limits;
  Bounds bounds;
  /// While it is held, points and workloads reuse each other's mappings.
  std::shared_ptr<SearchMemo> memo = SearchMemo::share();
};

} // namespace

/// The first message of `error`, without its place, which would name a folder.
static Result failure(Error error, json::Object figures = {}) {
  return {Result::Failed, std::move(figures), firstCauseOf(std::move(error))};
}

static std::string specOf(const Setup &setup) {
  return setup.processor ? setup.processor->describe()
                         : describeAccelerator(setup.arch);
}

/// Comments do not count, since they may name the files that figures came from.
static std::string digestOfYaml(StringRef text) {
  const std::optional<YamlNode> tree =
      llvm::expectedToOptional(parseYaml(text, ""));
  const std::string bare = tree ? valueText(*tree) : text.str();
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(bare)));
}

std::string ChipEvaluator::identity(const Point &point) const {
  Expected<Design> design = designs.at(point);
  if (!design)
    return "no chip: " + firstCauseOf(design.takeError());
  Settings settings = design->setup.settings;
  if (llvm::sys::fs::is_regular_file(settings.profile))
    settings.profile = digestOfYaml(
        llvm::expectedToOptional(readTextFile(settings.profile)).value_or(""));
  std::string text = "chip " + digestOfYaml(specOf(design->setup)) + " " +
                     llvm::join(flagsOf(settings), " ") + "\nlimits " +
                     limits.str();
  for (const auto &[swept, lowered] : design->workloads)
    text += "\nworkload " + lowered->digest + " " + exactText(swept.weight) +
            " " + exactText(swept.rate.value_or(0)) + " " + swept.name;
  return text;
}

/// What is known of `design` with no mapping.
static json::Object knownOf(const Design &design) {
  if (design.setup.processor)
    return {};
  return json::Object{
      {"total", json::Object{{"area_mm2", design.setup.arch.area().value}}}};
}

std::vector<RunBound> ChipEvaluator::boundsOn(const Design &design) const {
  std::vector<RunBound> known;
  for (const auto [index, workload] : llvm::enumerate(design.workloads)) {
    const Setup setup = design.setupFor(index);
    const Graph &graph = workload.lowered->graph;
    const std::string &fusion = setup.settings.fusion;
    known.push_back(fusion == "none"
                        ? bounds.ofGraph(graph, setup.arch, setup.search)
                        : bounds.underAnyFusion(graph, setup.arch, setup.search,
                                                fusion == "resident"));
  }
  return known;
}

Result ChipEvaluator::preview(const Point &point) const {
  Expected<Design> design = designs.at(point);
  if (!design)
    return failure(design.takeError());
  if (design->setup.processor)
    return {Result::Skipped};
  const SquareMm area = design->setup.arch.area();
  for (const Requirement &each : sweep.requirements)
    if ((each.figure == "area_mm2" || each.figure == "total.area_mm2") &&
        !each.holds(area.value))
      return {Result::Excluded, knownOf(*design),
              "its area of " + formatQuantity(area) + " breaks '" + each.text +
                  "'"};
  return {Result::Skipped, boundsOf(*design, boundsOn(*design))};
}

/// `graph` may have some of its plans. Finding why a layer has no mapping takes
/// a solver, so that is done for the first such layer alone.
static Expected<Report> estimate(const DesignWorkload &workload, Setup setup,
                                 Graph graph) {
  Error error = planEstimate(graph, setup);
  setup.search.explainsFailure = true;
  if (!error)
    return finishEstimate(workload.swept.file, std::move(setup),
                          std::move(graph), workload.lowered->assumptions);
  const AcceleratorDevice device(setup.arch, setup.search);
  const auto first = llvm::find_if(graph.ops, [&](const GraphOp &op) {
    return op.kernel && !op.plan && device.needsPlan(*op.kernel);
  });
  if (setup.processor || first == graph.ops.end())
    return error;
  return llvm::joinErrors(device.plan(*first).takeError(), std::move(error));
}

Expected<std::vector<Run>>
ChipEvaluator::run(const Design &design, const Screen &screen,
                   std::vector<RunBound> &known) const {
  std::vector<Run> runs(design.workloads.size());
  for (const auto [index, workload] : llvm::enumerate(design.workloads)) {
    const auto &[swept, lowered] = workload;
    const auto isEnough = [&](const RunBound &bound) {
      known[index] = bound;
      return screen(boundsOf(design, known));
    };
    Setup setup = design.setupFor(index);
    setup.search.explainsFailure = false;
    Graph graph = lowered->graph;
    const bool isPlain =
        setup.settings.fusion == "none" && !limits.isLimited(index);
    if (screen &&
        (isPlain ? bounds.planUntil(graph, setup.arch, setup.search, isEnough)
                       .has_value()
                 : isEnough(known[index])))
      return std::vector<Run>();
    Report &report = runs[index].report;
    if (Error error = estimate(workload, std::move(setup), std::move(graph))
                          .moveInto(report))
      return runs.size() == 1
                 ? std::move(error)
                 : makeError({}, swept.name + ": " +
                                     firstCauseOf(std::move(error)));
    if (screen && !limits.isLimited(index))
      known[index] = {report.totals.latency, report.totals.energy};
  }
  if (Error error = meetLimits(design, limits, runs))
    return error;
  return runs;
}

Result ChipEvaluator::evaluate(const Point &point, const Screen &screen) const {
  Expected<Design> design = designs.at(point);
  if (!design)
    return failure(design.takeError());
  const bool screens = screen && !design->setup.processor;
  std::vector<RunBound> known;
  if (screens)
    known = boundsOn(*design);
  Expected<std::vector<Run>> runs =
      run(*design, screens ? screen : Screen(), known);
  if (!runs)
    return failure(runs.takeError(), knownOf(*design));
  if (runs->empty())
    return {Result::Skipped, boundsOf(*design, known)};
  return {Result::Evaluated, figuresOf(*design, *runs)};
}

Expected<std::string> ChipEvaluator::design(const Point &point) const {
  Expected<Design> design = designs.at(point);
  if (!design)
    return design.takeError();
  std::string text;
  for (const std::string &assignment : assignmentsOf(sweep, point))
    text += "# " + printable(assignment) + "\n";
  text += "# With this spec in FILE, each workload is estimated by:\n";
  for (const auto [index, workload] : llvm::enumerate(design->workloads)) {
    std::vector<std::string> words = argumentsOf(workload.swept);
    words.emplace_back("--arch=FILE");
    llvm::append_range(words, flagsOf(design->setup.settings));
    text += "#   perf-opt";
    for (const std::string &word : words)
      text += " " + shellWord(printable(word));
    text += "\n";
    if (!design->setup.processor && limits.isLimited(index))
      text += "#     The sweep's figures lie between those of "
              "--objective=energy and latency.\n";
  }
  text +=
      "# Every figure is written out, so none follows a new size or node.\n";
  return text + specOf(design->setup);
}

Expected<json::Array> ChipEvaluator::pages(const Point &point,
                                           bool doubles) const {
  Expected<Design> design = designs.at(point);
  if (!design)
    return design.takeError();
  std::vector<RunBound> known;
  Expected<std::vector<Run>> runs = run(*design, {}, known);
  if (!runs)
    return runs.takeError();
  json::Array pages;
  for (Run &each : *runs) {
    if (Error error = studySparsity(each.report))
      return error;
    pages.push_back(pageData(each.report, doubles));
  }
  return pages;
}

/// Those that are known with no mapping.
static std::vector<std::string> assumptionsOf(const Design &design) {
  const Setup &setup = design.setup;
  std::vector<std::string> list;
  if (!setup.processor)
    list = {"The mapspace is '" + setup.settings.mapspace + "'.",
            "The mapper's objective is " + setup.settings.objective + ".",
            "Fusion is '" + setup.settings.fusion + "'."};
  for (const auto &[swept, lowered] : design.workloads) {
    const Graph &graph = lowered->graph;
    std::vector<std::string> own = lowered->assumptions;
    // The types that are recast do not depend on the costs.
    const Costs free{{Cost()}, std::vector<unsigned>(graph.ops.size())};
    if (setup.processor)
      llvm::append_range(own, setup.processor->assumptions(graph));
    else if (const std::optional<Totals> totals = llvm::expectedToOptional(
                 compose(graph, free, AcceleratorDevice(setup.arch)));
             totals && !totals->recasts.empty())
      own.push_back(describeRecasts(totals->recasts) + ".");
    for (const std::string &sentence : own)
      list.push_back(design.workloads.size() == 1
                         ? sentence
                         : swept.name + ": " + sentence);
  }
  llvm::append_range(list, setup.arch.assumptions);
  return list;
}

/// Each axis is walked from the first point and from the last, in a few steps.
std::vector<std::string> ChipEvaluator::sharedAssumptions() const {
  constexpr uint32_t steps = 8;
  Point first(sweep.axes.size()), last;
  for (const Axis &axis : sweep.axes)
    last.push_back(axis.values.size() - 1);
  std::set<Point> points = {first, last};
  for (const auto [axis, end] : llvm::enumerate(last))
    for (Point point : {first, last})
      for (uint64_t step = 0; step <= steps; ++step) {
        point[axis] = end * step / steps;
        points.insert(point);
      }
  std::optional<std::vector<std::string>> shared;
  for (const Point &point : points) {
    const std::optional<Design> design =
        llvm::expectedToOptional(designs.at(point));
    if (!design)
      continue;
    const std::vector<std::string> own = assumptionsOf(*design);
    if (!shared)
      shared = own;
    llvm::erase_if(*shared, [&](const std::string &sentence) {
      return !llvm::is_contained(own, sentence);
    });
  }
  return shared.value_or(std::vector<std::string>());
}

std::vector<std::string> ChipEvaluator::assumptions() const {
  std::vector<std::string> list;
  if (sweep.workloads.size() > 1)
    list.emplace_back("Workloads run one at a time, each with all of the "
                      "memory, and a switch between them is free. Totals are "
                      "weighted sums; memory and peak power are maxima.");
  if (llvm::any_of(sweep.workloads, [](const SweptWorkload &workload) {
        return workload.rate.has_value();
      }))
    list.emplace_back("Workloads with a rate share the chip in time, and the "
                      "total's power is their mean with the idle time between. "
                      "No run waits for another.");
  std::vector<StringRef> limited;
  for (const auto [index, workload] : llvm::enumerate(sweep.workloads))
    if (limits.isLimited(index))
      limited.emplace_back(workload.name);
  if (!limited.empty())
    list.push_back("An accelerator maps " + llvm::join(limited, " and ") +
                   " for the least energy within the limits on latency, or "
                   "for speed if they cannot be met.");
  llvm::append_range(list, sharedAssumptions());
  return list;
}

Expected<std::unique_ptr<Evaluator>> evaluateChips(const Sweep &sweep) {
  // Each point reads its spec when it is named, and again when it is mapped.
  auto evaluator = std::make_unique<ChipEvaluator>(sweep);
  if (Error error = evaluator->check())
    return error;
  return evaluator;
}

} // namespace perf::explore
