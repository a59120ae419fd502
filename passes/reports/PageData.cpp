#include "passes/reports/PageData.h"

#include "cost-models/Queries.h"
#include "passes/reports/Bottlenecks.h"
#include "passes/reports/JsonValues.h"
#include "passes/reports/Modelled.h"
#include "passes/reports/Parts.h"
#include "passes/reports/Roofline.h"
#include "passes/reports/html/Page.h"
#include "support/QuantityText.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <map>
#include <numeric>

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf {

json::Object startPage(StringRef kind, StringRef title,
                       const Bottlenecks &found) {
  json::Object page = bottlenecksJson(found);
  page.erase("sentences");
  page["bottlenecks"] = jsonTexts(found.sentences);
  page["kind"] = kind.str();
  page["title"] = jsonText(title);
  page["cuts"] = json::Array();
  return page;
}

void noteCut(json::Object &page, std::string sentence) {
  page.getArray("cuts")->push_back(std::move(sentence));
}

std::vector<size_t> slowest(ArrayRef<double> times, size_t most) {
  std::vector<size_t> places(times.size());
  std::iota(places.begin(), places.end(), 0);
  if (places.size() <= most)
    return places;
  llvm::stable_sort(places,
                    [&](size_t a, size_t b) { return times[a] > times[b]; });
  places.resize(most);
  llvm::sort(places);
  return places;
}

static Seconds timeOf(const Report &report, size_t op) {
  return report.costs[op].latency * double(report.graph.ops[op].count);
}

/// The loop nest of a mapped op, and otherwise its loops and how they are run.
static std::string nestOf(const Report &report, size_t index) {
  const GraphOp &op = report.graph.ops[index];
  if (op.plan) {
    llvm::Expected<std::string> nest = renderMapping(report, index);
    return nest ? *nest : llvm::toString(nest.takeError());
  }
  std::string text;
  if (const auto *nest = kernelOf<LoopNest>(op); nest && !nest->dims.empty()) {
    text = "loops:";
    for (const Dim &dim : nest->dims)
      text += formatv(" {0}={1}", dim.name, dim.size);
    text += "\n";
  }
  for (const auto &[key, value] : report.costs[index].details) {
    text += key + ": ";
    if (const auto *count = std::get_if<int64_t>(&value))
      text += std::to_string(*count);
    else if (const auto *real = std::get_if<double>(&value))
      text += formatNumber(*real);
    else
      text += std::get<std::string>(value);
    text += "\n";
  }
  return text;
}

static json::Object layerOf(const Report &report, size_t index) {
  const GraphOp &op = report.graph.ops[index];
  const Cost &cost = report.costs[index];
  const auto runs = double(op.count);
  std::map<StringRef, Joules> energies;
  for (const CostItem &item : cost.items)
    energies[item.component] += item.energy() * runs;
  json::Object components;
  for (const auto &[name, energy] : energies)
    components[jsonText(name).getAsString()->str()] = jsonNumber(energy.value);
  json::Object layer{{"name", jsonText(op.name)},
                     {"count", op.count},
                     {"time_s", jsonNumber(timeOf(report, index).value)},
                     {"energy_j", jsonNumber(cost.energy().value * runs)},
                     {"bound_by", jsonText(cost.boundBy)},
                     {"components", std::move(components)}};
  if (const std::string nest = nestOf(report, index); !nest.empty())
    layer["nest"] = jsonText(nest);
  return layer;
}

static void addMemory(const Report &report, json::Object &page) {
  constexpr size_t mostSteps = 1000;
  const ArrayRef<MemoryParts> during = report.totals.memory.during;
  std::vector<std::pair<StringRef, Bytes MemoryParts::*>> kinds = {
      {"weights", &MemoryParts::weights},
      {"optimizer", &MemoryParts::optimizer},
      {"gradients", &MemoryParts::gradients},
      {"cache", &MemoryParts::cache},
      {"activations", &MemoryParts::activations},
      {"workspace", &MemoryParts::workspace}};
  llvm::erase_if(kinds, [&](const auto &kind) {
    return llvm::none_of(during, [&](const MemoryParts &parts) {
      return parts.*kind.second > Bytes();
    });
  });

  const size_t stride = llvm::divideCeil(during.size(), mostSteps);
  json::Array points;
  Seconds now;
  for (size_t first = 0; first < during.size(); first += stride) {
    const Seconds start = now;
    size_t fullest = first;
    for (size_t op = first; op < std::min(first + stride, during.size());
         ++op) {
      now += timeOf(report, op);
      if (during[op].total() > during[fullest].total())
        fullest = op;
    }
    json::Array sizes;
    for (const auto &[name, part] : kinds)
      sizes.push_back(jsonNumber((during[fullest].*part).value));
    points.push_back(
        json::Object{{"name", jsonText(report.graph.ops[fullest].name)},
                     {"start_s", jsonNumber(start.value)},
                     {"end_s", jsonNumber(now.value)},
                     {"bytes", std::move(sizes)}});
  }
  if (stride > 1)
    noteCut(page, formatv("Memory over time shows the fullest of every {0} "
                          "ops.",
                          stride));
  if (llvm::any_of(report.graph.ops,
                   [](const GraphOp &op) { return op.count > 1; }))
    noteCut(page, "Memory over time shows the runs of a repeated op as one "
                  "step, as full as the fullest.");
  const std::optional<Bytes> capacity =
      report.setup.device(report.graph)->capacity();
  page["memory"] = json::Object{
      {"capacity_bytes", jsonBytes(capacity.value_or(Bytes(HUGE_VAL)))},
      {"kinds", json::Array(llvm::make_first_range(kinds))},
      {"points", std::move(points)}};
}

json::Object pageData(const Report &report, const Bottlenecks &found) {
  json::Object page = startPage("run",
                                (llvm::sys::path::filename(report.workload) +
                                 " on " + report.setup.arch.name)
                                    .str(),
                                found);
  // An op that is not modelled matters more than any that is.
  std::vector<double> times;
  size_t missing = 0;
  for (const auto [index, op] : llvm::enumerate(report.graph.ops)) {
    const bool isMissing = !isModelled(op, report.costs[index]);
    missing += isMissing ? 1 : 0;
    times.push_back(isMissing && missing <= mostPageOps / 10
                        ? HUGE_VAL
                        : timeOf(report, index).value);
  }
  std::vector<size_t> shown = slowest(times, mostPageOps);
  if (shown.size() < times.size())
    noteCut(page, formatv("Of {0} ops, the page lists {1}: the slowest, and "
                          "the first with no model. The totals are of all.",
                          times.size(), shown.size()));
  json::Value data =
      llvm::cantFail(json::parse(renderBriefJson(report, shown)));

  llvm::erase_if(shown, [&](size_t op) {
    return !isModelled(report.graph.ops[op], report.costs[op]);
  });
  json::Array layers;
  for (const size_t op : shown)
    layers.push_back(layerOf(report, op));
  page["layers"] = std::move(layers);
  page["roofline"] = rooflineOf(report, shown);
  addMemory(report, page);
  json::Object &object = *data.getAsObject();
  object["page"] = std::move(page);
  return std::move(object);
}

json::Object pageData(const Report &report, bool doubles) {
  Bottlenecks found = findBottlenecks(report);
  if (doubles)
    found.addDoubling(studyDoubling(report));
  return pageData(report, found);
}

std::string renderHtml(const Report &report) {
  return renderPage(pageData(report, true));
}

} // namespace perf
