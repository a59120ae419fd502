// One run of a workload on one device, as a scenario.

#include "passes/reports/Text.h"
#include "passes/system/Deployment.h"
#include "passes/system/Kernels.h"
#include "passes/system/Trial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::Expected;
namespace json = llvm::json;

namespace perf::systems {

using scenario::Values;

namespace {
struct Parts {
  Cluster cluster;
  Chip chip;
  Imported model;
};
} // namespace

static Outcome describe(const Totals &totals, Values infer, int64_t samples) {
  const auto count = double(samples);
  Outcome outcome{
      .figures = {{"latency_s", "latency", totals.latency.value, Figure::Time},
                  {"samples_per_s", "samples/s", count / totals.latency.value},
                  {"latency_per_sample_s", "time of a sample",
                   totals.latency.value / count, Figure::Time},
                  {"energy_per_sample_j", "energy of a sample",
                   totals.energy.value / count, Figure::Energy},
                  {"peak_memory_bytes", "memory", totals.peakMemory.value,
                   Figure::Size}},
      .throughput = count / totals.latency.value,
      .peakMemory = totals.peakMemory,
      .shortfall = totals.shortfall};
  if (const auto price = infer.number("price_per_device_hour"))
    outcome.figures.push_back({"price_per_million_samples",
                               "price of a million samples",
                               *price / 3600 * 1e6 / outcome.throughput});
  if (!totals.fits())
    outcome.remedy = {{}, "try a smaller batch, or a narrower precision"};
  json::Object figures{{"samples", samples}};
  std::vector<Row> rows;
  for (const Figure &figure : outcome.figures) {
    figures[figure.key] = jsonNumber(figure.value);
    rows.push_back({figure.label, figureText(figure.value, figure.unit)});
  }
  if (const std::optional<Interval> &error = totals.uncertainty.latency)
    rows.front().push_back(
        "90% interval: " + formatQuantity(totals.latency * error->low) +
        " to " + formatQuantity(totals.latency * error->high));
  llvm::raw_string_ostream os(outcome.summary);
  printTable(os << "\n", rows, "lrl");
  outcome.report = json::Object{
      {"devices", 1},
      {"total",
       json::Object{{"macs", totals.macs},
                    {"latency_s", jsonNumber(totals.latency.value)},
                    {"energy_j", jsonNumber(totals.energy.value)},
                    {"power_w", jsonNumber(totals.power.value)},
                    {"peak_memory_bytes", jsonBytes(totals.peakMemory)},
                    {"shortfall_bytes", jsonBytes(totals.shortfall)},
                    {"fits", totals.fits()}}},
      {"infer", std::move(figures)}};
  return outcome;
}

static llvm::Error load(const scenario::Scenario &scenario, Shelf *shelf,
                        Parts &parts) {
  const Values infer = scenario.values().group("infer");
  const Values hardware = scenario.hardware(), workload = scenario.workload();
  if (hardware.integer("devices").value_or(1) > 1)
    return makeError(hardware.loc("devices"),
                     "'infer' runs on one device; leave 'devices' out");
  if (llvm::Error error = clusterOf(hardware, 1, shelf).moveInto(parts.cluster))
    return error;
  if (llvm::Error error =
          chipOf(hardware, parts.cluster, "", shelf).moveInto(parts.chip))
    return error;
  if (llvm::Error error =
          graphOf(workload, {.phase = infer.text("phase")}, shelf)
              .moveInto(parts.model))
    return infer.blame("phase", std::move(error));
  if (llvm::any_of(parts.model.graph.ops,
                   [](const GraphOp &op) { return bool(op.collective); }))
    return makeError(workload.loc("model"),
                     "'infer' runs on one device, but this workload has "
                     "collectives; estimate it with --arch=cluster/NAME alone");
  return llvm::Error::success();
}

static Expected<Outcome> run(const scenario::Scenario &scenario, Shelf *shelf) {
  const Values infer = scenario.values().group("infer");
  const Values workload = scenario.workload();
  Parts parts;
  if (llvm::Error error = load(scenario, shelf, parts))
    return error;
  Expected<PricedGraph> priced = parts.chip.price(std::move(parts.model.graph));
  if (!priced)
    return priced.takeError();

  int64_t batch = 0;
  if (!llvm::to_integer(workload.group("dim").text("batch"), batch) ||
      batch < 1)
    batch = 1;
  Outcome outcome =
      describe(priced->totals, infer, infer.integer("samples").value_or(batch));
  const llvm::StringRef path = workload.find("model")->text;
  const llvm::StringRef model = llvm::sys::path::filename(path);
  outcome.heading = llvm::formatv("Running {0} on {1}", model, parts.chip.name);
  outcome.report["workload"] = jsonText(model);
  outcome.report["arch"] = jsonText(parts.cluster.name);
  outcome.report["device"] = jsonText(parts.chip.name);
  outcome.assumptions = std::move(parts.model.assumptions);
  llvm::append_range(outcome.assumptions,
                     parts.chip.assumptions(priced->graph));
  addKernels(outcome, *priced,
             sameKey(scenario.values().text("view"), "kernels"), "Kernels");
  outcome.trace = backToBack(priced->graph, priced->costs);
  return outcome;
}

Expected<Outcome> runInference(const scenario::Scenario &scenario,
                               bool /*detailed*/) {
  return run(scenario, nullptr);
}

Expected<Trial> tryInference(const scenario::Scenario &scenario, Shelf &shelf) {
  Parts parts;
  if (llvm::Error error = load(scenario, &shelf, parts))
    return error;
  return Trial{.report = [&](bool) -> Expected<json::Object> {
    Expected<Outcome> outcome = run(scenario, &shelf);
    if (!outcome)
      return outcome.takeError();
    return std::move(outcome->report);
  }};
}

} // namespace perf::systems
