#include "passes/reports/Report.h"

#include "formats/Perfetto.h"
#include "passes/reports/Fusion.h"
#include "passes/reports/PageData.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <map>

namespace perf {

std::string describeRecasts(llvm::ArrayRef<Recast> recasts) {
  std::map<ElementType, std::vector<std::string>> sources;
  for (const Recast &recast : recasts)
    sources[recast.to].push_back(recast.from.str());
  std::vector<std::string> parts;
  for (const auto &[to, from] : sources) {
    const std::string first = llvm::join(llvm::drop_end(from), ", ");
    parts.push_back(first + (first.empty() ? "" : " and ") + from.back() +
                    " values are costed as " + to.str());
  }
  return llvm::join(parts, "; ") + (parts.size() > 1 ? ", the hardware's types"
                                                     : ", the hardware's type");
}

static void addAssumptions(Report &report) {
  std::vector<std::string> &list = report.assumptions;
  if (!report.totals.recasts.empty())
    list.push_back(describeRecasts(report.totals.recasts) + ".");
  if (report.setup.processor) {
    llvm::append_range(list, report.setup.processor->assumptions(report.graph));
    return;
  }
  llvm::append_range(list, fusionAssumptions(report));
  if (llvm::any_of(report.graph.ops, [](const GraphOp &op) {
        return op.plan && op.plan->status != SearchStatus::Given &&
               weightChoices(std::get<LoopNest>(*op.kernel)).size() > 1;
      }))
    list.emplace_back("Where neither or both factors of a contraction are "
                      "parameters, the better one takes the weight slot.");
  llvm::append_range(list, report.setup.arch.assumptions);
}

/// Leaves `graph` as it was.
static llvm::Expected<Totals> totalsOf(const Setup &setup, Graph &graph,
                                       const Costs &costs) {
  if (setup.processor)
    return compose(graph, costs, *setup.device(graph));
  std::vector<GraphTensor> tensors =
      std::exchange(graph.tensors, tensorsAsStored(graph, setup.arch));
  llvm::Expected<Totals> totals = compose(graph, costs, *setup.device(graph));
  graph.tensors = std::move(tensors);
  if (!totals)
    return totals.takeError();
  totals->shortfall =
      AcceleratorDevice(setup.arch)
          .shortfall(totals->peakMemory, totals->parameterMemory)
          .missing;
  return totals;
}

llvm::Expected<Report> makeReport(std::string workload, Setup setup,
                                  Graph graph, Costs costs,
                                  llvm::ArrayRef<std::string> assumptions) {
  llvm::Expected<Totals> totals = totalsOf(setup, graph, costs);
  if (!totals)
    return totals.takeError();
  Report report{std::move(workload), std::move(setup),   std::move(graph),
                std::move(costs),    std::move(*totals), assumptions.vec()};
  addAssumptions(report);
  report.assumptions.push_back(report.totals.uncertainty.basis);
  return report;
}

llvm::Expected<Report> makePartialReport(std::string workload, Setup setup,
                                         Graph graph) {
  const AcceleratorDevice device(setup.arch);
  std::vector<std::string> unmapped;
  llvm::erase_if(graph.ops, [&](const GraphOp &op) {
    if (!op.kernel || op.plan || !device.needsPlan(*op.kernel))
      return false;
    unmapped.push_back(op.name);
    return true;
  });
  llvm::Expected<Costs> costs = priceGraph(graph, device);
  if (!costs)
    return costs.takeError();
  llvm::Expected<Report> report =
      makeReport(std::move(workload), std::move(setup), std::move(graph),
                 std::move(*costs), {});
  if (report)
    report->unmapped = std::move(unmapped);
  return report;
}

llvm::Expected<std::vector<size_t>> selectMapped(const Graph &graph,
                                                 llvm::StringRef layer) {
  std::vector<size_t> chosen;
  if (layer.empty()) {
    for (const auto [index, op] : llvm::enumerate(graph.ops))
      if (op.plan)
        chosen.push_back(index);
    return chosen;
  }
  llvm::Expected<size_t> index = findLayer(graph, layer);
  if (!index)
    return index.takeError();
  if (!graph.ops[*index].plan)
    return makeError(graph.ops[*index].loc, layer + " has no mapping",
                     {{{}, "only convolutions and other contractions do"}});
  chosen.push_back(*index);
  return chosen;
}

std::string renderTrace(const Report &report) {
  return writePerfetto(
      (llvm::sys::path::filename(report.workload) + " on " +
       report.setup.arch.name)
          .str(),
      report.setup.device(report.graph)->trace(report.graph, report.costs));
}

llvm::Expected<Renderer> rendererFor(llvm::StringRef path) {
  const std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".json")
    return &renderJson;
  if (extension == ".csv")
    return &renderCsv;
  if (extension == ".html")
    return &renderHtml;
  return makeError({}, "cannot tell the form of the report '" + path + "'",
                   {{{}, "end its name with .json, .csv or .html"}});
}

} // namespace perf
