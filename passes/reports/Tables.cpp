// The text of mappings and of studies.

#include "cost-models/loop-nest/Print.h"
#include "mapper/fusion/Pass.h"
#include "passes/reports/Parts.h"
#include "passes/reports/Text.h"
#include "support/QuantityText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace perf {

/// Three decimals, so that near neighbours can be told apart.
static std::string times(double ratio) {
  return llvm::formatv("{0:f3}x", ratio);
}

static void printFrontier(llvm::raw_ostream &os, const Report &report,
                          const LayerFrontier &frontier) {
  os << "\nEnergy-latency frontier of "
     << printable(report.graph.ops[frontier.op].name) << " ("
     << counted(frontier.points.size(), "point") << ", "
     << (frontier.complete() ? "complete" : "stopped early") << ")\n";
  const Seconds fastest = frontier.points.front().cost.latency;
  const Joules leanest = frontier.points.back().cost.energy();
  std::vector<Row> rows = {
      {"latency", "vs least", "energy", "vs least", "busy", "bound by"}};
  for (const auto &[plan, cost] : frontier.points)
    rows.push_back({formatQuantity(cost.latency), times(cost.latency / fastest),
                    formatQuantity(cost.energy()),
                    times(leanest > Joules() ? cost.energy() / leanest : 1),
                    percent(cost.utilization, 1), cost.boundBy});
  printTable(os, rows, "rrrrrl");
}

static void printTraffic(llvm::raw_ostream &os, const Report &report,
                         const LayerTraffic &curve) {
  os << "\nLeast traffic of " << printable(report.graph.ops[curve.op].name)
     << " to '" << printable(report.setup.arch.stageName(0))
     << "', by buffer size\n";
  // A long curve has many steps that are too small to matter to a reader.
  constexpr double leastStep = 0.9;
  const TrafficPoint &last = curve.points.back();
  std::vector<Row> rows = {{"buffer", "traffic", "vs least"}};
  std::optional<Bytes> shown;
  for (const TrafficPoint &point : curve.points) {
    if (shown && point.traffic > *shown * leastStep && &point != &last)
      continue;
    shown = point.traffic;
    rows.push_back({formatQuantity(point.bufferSize),
                    formatQuantity(point.traffic),
                    times(point.traffic / last.traffic)});
  }
  printTable(os, rows, "rrr");
  if (rows.size() - 1 < curve.points.size())
    os << "  The JSON report has all " << curve.points.size() << " points.\n";
}

static void printDataflows(llvm::raw_ostream &os, const Report &report) {
  os << "\nDataflows, over the mapped layers\n";
  std::vector<Row> rows = {{"dataflow", "latency", "energy",
                            report.setup.settings.objective + " vs free"}};
  for (const DataflowCost &flow : report.dataflows) {
    if (!flow.infeasible.empty()) {
      rows.push_back(
          {flow.name, "-", "-", "-",
           "infeasible for " + counted(flow.infeasible.size(), "layer")});
      continue;
    }
    rows.push_back(
        {flow.name, formatQuantity(flow.latency), formatQuantity(flow.energy),
         times(flow.ratio),
         flow.bounded ? counted(flow.bounded, "layer") + " not proved" : ""});
  }
  printTable(os, rows, "lrrrl");
  for (const DataflowCost &flow : report.dataflows)
    if (!flow.infeasible.empty())
      printBullet(os, flow.name + ": " + flow.reason);
}

std::string renderStudies(const Report &report) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const LayerFrontier &frontier : report.frontiers)
    printFrontier(os, report, frontier);
  for (const LayerTraffic &curve : report.trafficCurves)
    printTraffic(os, report, curve);
  if (!report.dataflows.empty())
    printDataflows(os, report);
  return text;
}

llvm::Expected<std::string> renderMapping(const Report &report, size_t index) {
  std::string text;
  llvm::raw_string_ostream os(text);
  const GraphOp &op = report.graph.ops[index];
  const Cost &cost = report.costs[index];
  llvm::Expected<fusion::BoundPass> pass =
      fusion::bindPass(op, op.plan->weightOperand, report.setup.arch);
  if (!pass)
    return pass.takeError();
  const Problem *problem = &pass->problem;
  Row dims;
  for (const Dim &dim : problem->dims)
    dims.push_back(dim.name + "=" + std::to_string(dim.size));
  os << "Mapping of " << printable(op.name) << " ("
     << printable(llvm::join(dims, " "))
     << "): " << formatQuantity(cost.latency) << ", "
     << formatQuantity(cost.energy()) << ", " << statusName(op.plan->status)
     << "\n";
  if (const int64_t passes = fusion::passesOf(op); passes > 1)
    os << "  (one of the " << passes << " passes of its group)\n";
  Row roles;
  for (const Dim &dim : problem->dims)
    if (dim.name != dim.role)
      roles.push_back(dim.name + " is " + dim.role);
  if (!roles.empty())
    os << "  (in constraints, " << printable(llvm::join(roles, ", ")) << ")\n";
  std::string nest;
  llvm::raw_string_ostream nestStream(nest);
  printMapping(nestStream, *problem, pass->arch, op.plan->mapping);
  for (const llvm::StringRef line :
       llvm::split(llvm::StringRef(nest).rtrim(), '\n'))
    os << "  " << printable(line) << "\n";
  return text;
}

llvm::Expected<std::string> renderMappings(const Report &report,
                                           llvm::StringRef layer) {
  llvm::Expected<std::vector<size_t>> chosen =
      selectMapped(report.graph, layer);
  if (!chosen)
    return chosen.takeError();
  std::string text;
  for (const size_t index : *chosen) {
    llvm::Expected<std::string> nest = renderMapping(report, index);
    if (!nest)
      return nest.takeError();
    text += "\n" + *nest;
  }
  return text;
}

} // namespace perf
