#include "cost-models/Modes.h"
#include "passes/reports/Breakdown.h"
#include "passes/reports/Fusion.h"
#include "passes/reports/Modelled.h"
#include "passes/reports/Text.h"
#include "support/QuantityText.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cmath>

namespace perf {

constexpr size_t shownLayers = 10;
constexpr size_t shownNames = 3;

static std::string shortLocation(SourceLoc loc) {
  loc.file = llvm::sys::path::filename(loc.file).str();
  loc.column = 0;
  return loc.line > 0 ? loc.str() : "";
}

static std::string describeHardware(const Setup &setup) {
  if (setup.processor)
    return setup.processor->headline() + ", profile " +
           setup.processor->profile();
  const Accelerator &arch = setup.arch;
  return llvm::formatv("{0} at {1}, {2}",
                       counted(arch.instances(arch.stages.size()),
                               arch.compute.type.str() + " MAC"),
                       formatQuantity(arch.clock), formatQuantity(arch.area()));
}

static void printHeading(llvm::raw_ostream &os, const Report &report) {
  const Settings &settings = report.setup.settings;
  std::string line = llvm::formatv(
      "{0} on {1} ({2})", llvm::sys::path::filename(report.workload),
      report.setup.arch.name, describeHardware(report.setup));
  if (!settings.overrides.empty())
    line += " with " + llvm::join(settings.overrides, ", ");
  if (!settings.layer.empty())
    line += ", layer " + settings.layer + " only";
  os << printable(line) << "\n";
}

static std::string someOf(llvm::ArrayRef<std::string> names) {
  return printable(firstFew(names, shownNames));
}

/// What a reader must know before trusting the figures.
static void printCaveats(llvm::raw_ostream &os, const Report &report) {
  const Totals &totals = report.totals;
  if (!report.unmapped.empty())
    os << "Incomplete: the totals leave out "
       << counted(report.unmapped.size(), "layer")
       << " with no mapping: " << someOf(report.unmapped) << "\n";
  if (!totals.recasts.empty())
    os << "Recast: " << describeRecasts(totals.recasts) << "\n";
  if (report.sparse && !report.sparse->ignored.empty())
    os << "Density ignored: the hardware makes no use of one in "
       << counted(report.sparse->ignored.size(), "layer") << ": "
       << someOf(report.sparse->ignored) << "\n";
  if (!totals.fits())
    os << "Does not fit: " << describeShortfall(report) << "\n";

  Row unmodelled;
  bool needsLinks = false;
  std::vector<const GraphOp *> bounded;
  for (const GraphOp &op : report.graph.ops) {
    if (!isModelled(op, report.costs[&op - report.graph.ops.data()])) {
      unmodelled.push_back(op.name + " (" + shortLocation(op.loc) + ")");
      needsLinks |= op.collective.has_value();
    }
    if (op.plan && op.plan->status == SearchStatus::Bounded)
      bounded.push_back(&op);
  }
  llvm::sort(bounded, [](const GraphOp *a, const GraphOp *b) {
    return std::pair(b->plan->gap, a) < std::pair(a->plan->gap, b);
  });
  Row unproved;
  for (const GraphOp *op : bounded)
    unproved.push_back(op->name + " (gap " + gapText(op->plan->gap) + ")");
  if (!unmodelled.empty())
    os << "Not modelled: the totals leave out "
       << counted(unmodelled.size(), "op") << ": " << someOf(unmodelled)
       << "\n";
  if (needsLinks)
    os << "  " << collectiveReason << "\n";
  if (!unproved.empty())
    os << "Not proved: the search stopped early on "
       << counted(unproved.size(), "layer") << ": " << someOf(unproved) << "\n";
}

static std::string describeLimits(const Settings &settings) {
  std::string text;
  if (!settings.dataflow.empty())
    text += ", " + settings.dataflow;
  for (const std::string *limit : {&settings.maxLatency, &settings.maxEnergy})
    if (!limit->empty())
      text += ", within " + printable(*limit);
  return text;
}

static std::string describeSearches(const Report &report) {
  std::array<size_t, 3> counts = {};
  double gap = 0;
  for (const GraphOp &op : report.graph.ops) {
    if (op.plan) {
      ++counts[unsigned(op.plan->status)];
      gap = std::max(gap, op.plan->gap);
    }
  }
  const auto [optimal, bounded, given] = counts;
  Row parts;
  if (optimal + bounded > 0)
    parts.push_back(llvm::formatv(
        "{0} of {1} proved optimal for {2} in the mapspace '{3}'{4}", optimal,
        optimal + bounded, report.setup.settings.objective,
        report.setup.settings.mapspace, describeLimits(report.setup.settings)));
  if (bounded > 0)
    parts.push_back(llvm::formatv(
        "{0} stopped early, with a gap of at most {1}", bounded, gapText(gap)));
  if (given > 0)
    parts.push_back(llvm::formatv("{0} given in the input", given));
  return parts.empty() ? "none needed" : llvm::join(parts, "; ");
}

/// The share of the peak rate that the MACs reach over the whole run. A GPU has
/// a peak for each type, so each op counts at its own.
static std::string shareOfPeak(const Report &report) {
  const Totals &totals = report.totals;
  if (report.setup.processor) {
    Seconds busy;
    for (const auto [index, op] : llvm::enumerate(report.graph.ops))
      if (const Cost &cost = report.costs[index]; cost.macs > 0)
        busy += cost.latency * cost.utilization * double(op.count);
    return percent(busy.value, totals.latency.value);
  }
  const Accelerator &arch = report.setup.arch;
  const int64_t macs = report.sparse ? report.sparse->total.actualMacs +
                                           report.sparse->total.gatedMacs
                                     : totals.macs;
  return percent(double(macs),
                 totals.latency * arch.clock * peakMacsPerCycle(arch));
}

static void printTotals(llvm::raw_ostream &os, const Report &report) {
  const Totals &totals = report.totals;
  const bool mapped = !report.setup.processor;
  printTable(os,
             {{"Latency", formatQuantity(totals.latency),
               percent(totals.vectorLatency.value, totals.latency.value) +
                   (mapped ? " of it on the vector unit"
                           : " of it in kernels with no MACs")},
              {"Energy", formatQuantity(totals.energy)},
              {"Power", formatQuantity(totals.power),
               formatQuantity(totals.peakPower) + " in the hungriest op"},
              {"MACs", formatCount(double(totals.macs)),
               shareOfPeak(report) + " of the peak rate"},
              {"Memory", formatQuantity(totals.peakMemory),
               "at the peak, with " + formatQuantity(totals.parameterMemory) +
                   " of parameters"}},
             "lrl");
  if (mapped)
    os << "  Mappings: " << describeSearches(report) << "\n";
  os << "  Fusion: " << describeFusion(report) << "\n";
  os << "  90% interval: " << describeInterval(totals) << "\n";
}

/// The tile, waves and occupancy of a GPU's kernel; blank if it runs none.
static Row tilingOf(const Cost &cost) {
  std::string tile, split, waves, occupancy;
  for (const auto &[key, value] : cost.details) {
    if (key == "tile")
      tile = std::get<std::string>(value);
    else if (key == "split_k" && std::get<int64_t>(value) > 1)
      split = "/" + std::to_string(std::get<int64_t>(value));
    else if (key == "waves")
      waves = formatNumber(std::get<double>(value));
    else if (key == "occupancy")
      occupancy = std::to_string(std::get<int64_t>(value));
  }
  return {tile + split, waves, occupancy};
}

static void printLayers(llvm::raw_ostream &os, const Report &report) {
  const std::vector<GraphOp> &ops = report.graph.ops;
  const auto latency = [&](size_t i) {
    return report.costs[i].latency * double(ops[i].count);
  };
  std::vector<size_t> order;
  for (size_t i = 0; i < ops.size(); ++i)
    if (isModelled(ops[i], report.costs[i]))
      order.push_back(i);
  if (order.empty())
    return;
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(latency(b), a) < std::pair(latency(a), b);
  });

  const bool tiled =
      report.setup.processor &&
      llvm::is_contained(report.setup.processor->detailKeys(), "waves");
  std::vector<Row> rows = {
      {"layer", "latency", "share", "energy", "busy", "bound by", "at"}};
  const auto addTiling = [&](const Row &cells) {
    rows.back().insert(rows.back().end() - 2, cells.begin(), cells.end());
  };
  if (tiled)
    addTiling({"tile", "waves", "occupancy"});
  for (const size_t i : llvm::ArrayRef(order).take_front(shownLayers)) {
    const GraphOp &op = ops[i];
    const Cost &cost = report.costs[i];
    rows.push_back(
        {op.count == 1 ? op.name : op.name + " x" + std::to_string(op.count),
         formatQuantity(latency(i)),
         percent(latency(i).value, report.totals.latency.value),
         formatQuantity(cost.energy() * double(op.count)),
         percent(cost.utilization, 1), cost.boundBy, shortLocation(op.loc)});
    if (tiled)
      addTiling(tilingOf(cost));
  }
  if (llvm::all_of(llvm::drop_begin(rows),
                   [](const Row &row) { return row.back().empty(); }))
    rows.front().pop_back();
  os << "\nCostliest layers (" << rows.size() - 1 << " of " << order.size()
     << ")\n";
  printTable(os, rows, tiled ? "lrrrrrrrll" : "lrrrrll");
}

static void printComponents(llvm::raw_ostream &os, const Totals &totals) {
  constexpr double fullBar = 40;
  if (totals.energy == Joules())
    return;
  std::vector<Row> rows;
  rows.reserve(totals.components.size());
  for (const ComponentEnergy &entry : totals.components)
    rows.push_back(
        {entry.component, formatQuantity(entry.energy),
         percent(entry.energy.value, totals.energy.value),
         std::string(std::lround(entry.energy / totals.energy * fullBar),
                     '#')});
  os << "\nEnergy by component\n";
  printTable(os, rows, "lrrl");
}

std::string renderSummary(const Report &report) {
  std::string text;
  llvm::raw_string_ostream os(text);
  printHeading(os, report);
  printCaveats(os, report);
  printTotals(os << "\n", report);
  if (report.sparse)
    printSparsity(os, report);
  printTimeline(os, report.totals);
  printMemory(os, report);
  printLayers(os, report);
  printComponents(os, report.totals);
  if (!report.assumptions.empty())
    os << "\nAssumptions\n";
  for (const std::string &assumption : report.assumptions)
    printBullet(os, assumption);
  return text;
}

} // namespace perf
