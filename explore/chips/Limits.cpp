#include "explore/chips/Limits.h"

#include "explore/chips/Knapsack.h"
#include "passes/reports/Estimate.h"
#include "passes/reports/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;

namespace perf::explore {

static constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The most that `requirements` allow of the figure with one of `names`.
static double mostOf(ArrayRef<Requirement> requirements,
                     ArrayRef<std::string> names) {
  double most = unlimited;
  for (const Requirement &each : requirements) {
    if (!llvm::is_contained(names, each.figure))
      continue;
    if (each.relation == Requirement::AtMost)
      most = std::min(most, each.limit);
    else if (each.relation == Requirement::Below)
      most = std::min(most, std::nextafter(each.limit, -unlimited));
  }
  return most;
}

Limits::Limits(const Sweep &sweep) {
  const std::string latency[] = {"latency_s", "total.latency_s"};
  SharedLimit total{{}, mostOf(sweep.requirements, latency)};
  SharedLimit busy{
      {}, std::min(1.0, mostOf(sweep.requirements, {"busy", "total.busy"}))};
  for (const SweptWorkload &workload : sweep.workloads) {
    own.push_back(
        std::min(mostOf(workload.requirements, latency),
                 mostOf(sweep.requirements,
                        "workloads." + workload.name + ".latency_s")));
    total.factors.push_back(workload.weight);
    busy.factors.push_back(workload.rate.value_or(0));
  }
  if (total.most != unlimited)
    shared.push_back(total);
  if (llvm::any_of(busy.factors, [](double rate) { return rate > 0; }))
    shared.push_back(busy);
}

bool Limits::isLimited(size_t workload) const {
  return own[workload] != unlimited ||
         llvm::any_of(shared, [&](const SharedLimit &limit) {
           return limit.factors[workload] > 0;
         });
}

std::string Limits::str() const {
  std::string text;
  for (const double most : own)
    text += (most == unlimited ? "none" : exactText(most)) + ";";
  for (const SharedLimit &limit : shared) {
    for (const double factor : limit.factors)
      text += " " + exactText(factor);
    text += " <= " + exactText(limit.most) + ";";
  }
  return text;
}

namespace {

/// The ways to run one workload: whole runs, and then the sums of `layers`.
struct Menu {
  /// Each way's latency, and its energy less what `Chooser::rebate` takes off.
  std::vector<Option> ways;
  std::vector<Report> runs;
  Knapsack layers;
  /// For each distinct op; empty for one with no mapping.
  std::vector<std::vector<PricedPlan>> frontiers;
  std::vector<unsigned> classes;
};

/// For each workload, a place in its menu.
using Choice = std::vector<size_t>;

class Chooser {
public:
  Chooser(const Design &design, const Limits &limits);
  Error run(std::vector<Run> &runs);

private:
  Option optionOf(Seconds latency, Joules energy) const {
    return {latency.value, (energy - rebate * latency).value};
  }
  void addRun(size_t workload, Report report);
  Error addRun(size_t workload, Objective objective);
  Error addLayers(size_t workload);
  Expected<Report> reportOf(size_t workload, size_t way);

  /// The cheapest way within the workload's own limit, or else its fastest.
  size_t cheapest(size_t workload) const;
  size_t fastest(size_t workload) const;
  /// For each workload, what `pick` gives.
  Choice each(size_t (Chooser::*pick)(size_t) const) const;
  bool meetsShared(const Choice &choice) const;
  double costOf(const Choice &choice) const;
  Choice within(const SharedLimit &limit);
  Choice choose();

  const Design &design;
  const Limits &limits;
  std::vector<Menu> menus;
  /// What each workload's cost counts for.
  std::vector<double> shares;
  /// Under rates, the chip draws this anyway while a run takes place.
  Watts rebate;
  /// The most cost that `within` may have lost.
  double lost = 0;
};

} // namespace

Chooser::Chooser(const Design &design, const Limits &limits)
    : design(design), limits(limits), menus(design.workloads.size()) {
  const bool allHaveRates =
      llvm::all_of(design.workloads, [](const DesignWorkload &workload) {
        return workload.swept.rate.has_value();
      });
  if (allHaveRates)
    rebate = design.idlePower();
  for (const DesignWorkload &workload : design.workloads)
    shares.push_back(allHaveRates ? *workload.swept.rate
                                  : workload.swept.weight);
}

void Chooser::addRun(size_t workload, Report report) {
  Menu &menu = menus[workload];
  menu.ways.push_back(optionOf(report.totals.latency, report.totals.energy));
  menu.runs.push_back(std::move(report));
}

Error Chooser::addRun(size_t workload, Objective objective) {
  if (objective == design.setup.search.objective)
    return Error::success();
  Setup setup = design.setupFor(workload);
  setup.search.objective = objective;
  setup.settings.objective =
      objective == Objective::Energy ? "energy" : "latency";
  const auto &[swept, lowered] = design.workloads[workload];
  Expected<Report> report = estimateGraph(swept.file, std::move(setup),
                                          lowered->graph, lowered->assumptions);
  if (!report)
    return report.takeError();
  addRun(workload, std::move(*report));
  return Error::success();
}

Error Chooser::addLayers(size_t workload) {
  // The order of a sum must not carry it over a limit.
  constexpr double margin = 1 + 1e-12;
  const Graph &graph = design.workloads[workload].lowered->graph;
  // What the workload's own file has decided stays.
  if (llvm::any_of(graph.ops, [](const GraphOp &op) {
        return op.plan || op.fusion != Fusion() ||
               (op.schedule && !op.schedule->loops.empty());
      }))
    return Error::success();
  double most = limits.own[workload];
  for (const SharedLimit &limit : limits.shared)
    if (limit.factors[workload] > 0)
      most = std::min(most, limit.most / limit.factors[workload]);

  Menu &menu = menus[workload];
  const Setup setup = design.setupFor(workload);
  const AcceleratorDevice device(setup.arch, setup.search);
  menu.classes = classifyOps(graph);
  std::vector<std::vector<Option>> once, groups;
  Option fixed;
  for (const auto [op, number] : llvm::zip_equal(graph.ops, menu.classes)) {
    if (number == once.size()) {
      std::vector<Option> &options = once.emplace_back();
      std::vector<PricedPlan> &plans = menu.frontiers.emplace_back();
      if (op.kernel && device.needsPlan(*op.kernel)) {
        if (Error error = device.frontier(op).moveInto(plans))
          return error;
        for (const PricedPlan &point : plans)
          options.push_back(optionOf(point.cost.latency, point.cost.energy()));
      } else if (op.kernel) {
        Expected<Cost> cost = device.price(op);
        if (!cost)
          return cost.takeError();
        options.push_back(optionOf(cost->latency, cost->energy()));
      }
    }
    std::vector<Option> group = once[number];
    for (Option &option : group)
      option = {option.time * double(op.count), option.cost * double(op.count)};
    if (group.size() == 1)
      fixed = {fixed.time + group[0].time, fixed.cost + group[0].cost};
    else if (!group.empty())
      groups.push_back(std::move(group));
  }

  double toCome = 0;
  for (const std::vector<Option> &group : groups)
    toCome += group.front().time;
  menu.layers.add(fixed, most);
  for (const std::vector<Option> &group : groups) {
    toCome -= group.front().time;
    menu.layers.add(group, most * margin - toCome);
  }
  for (const Option &sum : menu.layers.sums())
    menu.ways.push_back({sum.time * margin, sum.cost});
  return Error::success();
}

Expected<Report> Chooser::reportOf(size_t workload, size_t way) {
  Menu &menu = menus[workload];
  if (way < menu.runs.size())
    return std::move(menu.runs[way]);
  const auto &[swept, lowered] = design.workloads[workload];
  Graph graph = lowered->graph;
  const Choice chosen = menu.layers.choices(way - menu.runs.size());
  size_t group = 1;
  for (const auto [op, number] : llvm::zip_equal(graph.ops, menu.classes))
    if (const ArrayRef plans = menu.frontiers[number]; !plans.empty())
      op.plan = plans[plans.size() == 1 ? 0 : chosen[group++]].plan;
  Setup setup = design.setupFor(workload);
  setup.settings.objective = "energy";
  setup.search.objective = Objective::Energy;
  setup.settings.fusion = "none";
  std::vector<std::string> assumptions = lowered->assumptions;
  assumptions.emplace_back(
      "Each layer runs alone, under the mapping that gives the least energy "
      "within the sweep's limits on latency.");
  return finishEstimate(swept.file, std::move(setup), std::move(graph),
                        assumptions);
}

size_t Chooser::fastest(size_t workload) const {
  const ArrayRef ways = menus[workload].ways;
  return llvm::min_element(ways,
                           [](const Option &a, const Option &b) {
                             return std::tie(a.time, a.cost) <
                                    std::tie(b.time, b.cost);
                           }) -
         ways.begin();
}

size_t Chooser::cheapest(size_t workload) const {
  const ArrayRef ways = menus[workload].ways;
  size_t best = fastest(workload);
  for (const auto [index, way] : llvm::enumerate(ways))
    if (way.time <= limits.own[workload] &&
        std::tie(way.cost, way.time) <
            std::tie(ways[best].cost, ways[best].time))
      best = index;
  return best;
}

Choice Chooser::each(size_t (Chooser::*pick)(size_t) const) const {
  Choice choice;
  for (const size_t workload : llvm::seq(menus.size()))
    choice.push_back((this->*pick)(workload));
  return choice;
}

bool Chooser::meetsShared(const Choice &choice) const {
  return llvm::all_of(limits.shared, [&](const SharedLimit &limit) {
    double sum = 0;
    for (const auto [factor, menu, way] :
         llvm::zip_equal(limit.factors, menus, choice))
      sum += factor * menu.ways[way].time;
    return sum <= limit.most;
  });
}

double Chooser::costOf(const Choice &choice) const {
  double sum = 0;
  for (const auto [share, menu, way] : llvm::zip_equal(shares, menus, choice))
    sum += share * menu.ways[way].cost;
  return sum;
}

/// The cheapest choice within `limit` and the workloads' own.
Choice Chooser::within(const SharedLimit &limit) {
  Knapsack knapsack;
  std::vector<Choice> allowed(menus.size());
  for (const auto [workload, menu] : llvm::enumerate(menus)) {
    const size_t quickest = fastest(workload);
    std::vector<Option> group;
    for (const auto [index, way] : llvm::enumerate(menu.ways)) {
      if (way.time > limits.own[workload] && index != quickest)
        continue;
      allowed[workload].push_back(index);
      group.push_back(
          {limit.factors[workload] * way.time, shares[workload] * way.cost});
    }
    knapsack.add(group, limit.most);
  }
  lost = std::max(lost, knapsack.loss());
  Choice choice = knapsack.choices(knapsack.sums().size() - 1);
  for (const auto [way, places] : llvm::zip_equal(choice, allowed))
    way = places[way];
  return choice;
}

Choice Chooser::choose() {
  if (Choice alone = each(&Chooser::cheapest); meetsShared(alone))
    return alone;
  Choice best = each(&Chooser::fastest);
  if (!meetsShared(best))
    return best;
  const auto consider = [&](const Choice &choice) {
    for (const auto [workload, way] : llvm::enumerate(choice))
      if (menus[workload].ways[way].time > limits.own[workload] &&
          way != fastest(workload))
        return;
    if (meetsShared(choice) && costOf(choice) < costOf(best))
      best = choice;
  };
  // The first way is the one for the sweep's objective.
  consider(Choice(menus.size()));
  // No choice within all the limits is cheaper than the best within one.
  double least = -unlimited;
  for (const SharedLimit &limit : limits.shared) {
    const Choice choice = within(limit);
    least = std::max(least, costOf(choice));
    consider(choice);
  }
  if (limits.shared.size() == 2 && costOf(best) > least) {
    // Both bind. What is within the greater of two shares is within both.
    const SharedLimit &a = limits.shared[0], &b = limits.shared[1];
    SharedLimit both{{}, 1};
    for (const auto [first, second] : llvm::zip_equal(a.factors, b.factors))
      both.factors.push_back(std::max(first / a.most, second / b.most));
    consider(within(both));
    lost += std::max(0.0, costOf(best) - least);
  }
  return best;
}

Error Chooser::run(std::vector<Run> &runs) {
  std::vector<size_t> limited;
  for (const auto [workload, run] : llvm::enumerate(runs)) {
    addRun(workload, std::move(run.report));
    if (!limits.isLimited(workload))
      continue;
    limited.push_back(workload);
    if (Error error = addRun(workload, Objective::Energy))
      return error;
  }
  // Faster mappings are sought only where the thriftiest are too slow.
  const bool isCrowded = !meetsShared(each(&Chooser::cheapest));
  const auto isAtEase = [&](size_t workload) {
    return llvm::min_element(menus[workload].ways, [](Option a, Option b) {
             return a.cost < b.cost;
           })->time <= limits.own[workload];
  };
  if (!isCrowded)
    llvm::erase_if(limited, isAtEase);
  for (const size_t workload : limited)
    if (Error error = addRun(workload, Objective::Latency))
      return error;
  if (meetsShared(each(&Chooser::fastest)))
    for (const size_t workload : limited)
      if (menus[workload].ways[fastest(workload)].time <= limits.own[workload])
        if (Error error = addLayers(workload))
          return error;

  const Choice choice = choose();
  double energy = 0;
  for (const auto [workload, run] : llvm::enumerate(runs)) {
    if (Error error = reportOf(workload, choice[workload]).moveInto(run.report))
      return error;
    energy += shares[workload] * run.report.totals.energy.value;
  }
  for (const size_t workload : limited) {
    Run &run = runs[workload];
    if (const double own = run.report.totals.energy.value; own * energy > 0)
      run.gap = menus[workload].layers.loss() / own + lost / energy;
  }
  return Error::success();
}

Error meetLimits(const Design &design, const Limits &limits,
                 std::vector<Run> &runs) {
  // A GPU's or a CPU's library leaves nothing to choose.
  if (design.setup.processor)
    return Error::success();
  return Chooser(design, limits).run(runs);
}

} // namespace perf::explore
