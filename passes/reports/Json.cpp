#include "cost-models/Queries.h"
#include "cost-models/sparse/Factors.h"
#include "formats/models/Transformer.h"
#include "passes/reports/Fusion.h"
#include "passes/reports/JsonValues.h"
#include "passes/reports/Modelled.h"
#include "passes/reports/Parts.h"
#include "passes/reports/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

#include <cmath>
#include <numeric>

namespace perf {
namespace {

/// The values that equal ops have in common, as JSON. Those that an op lacks
/// are empty.
struct SharedText {
  std::string dims, mapping, breakdown;
};

class JsonWriter {
public:
  JsonWriter(const Report &report, llvm::raw_ostream &os, unsigned indent)
      : report(report), json(os, indent) {}

  /// Lists `ops`. `shared` has an entry for each of the report's distinct
  /// costs.
  void write(llvm::ArrayRef<size_t> ops, llvm::ArrayRef<SharedText> shared,
             const llvm::json::Object &extra);
  static SharedText share(const Report &report, size_t index);
  void writeTotalsAlone() {
    json.object([&] { writeTotals(); });
  }

private:
  void writeTotals();
  void writeTimeline();
  void writeMemory();
  void writeInterval(llvm::StringRef key, double value,
                     const std::optional<Interval> &interval);
  void writeOp(const GraphOp &op, const Cost &cost, const SharedText &shared);
  void writeItem(const CostItem &item);
  void writeDetails(const Cost &cost);
  void writeSparse(const SparseFigures &figures, Seconds latency,
                   Joules energy);
  void writePlan(const Plan &plan, const LoopNest &nest);
  void writeStage(unsigned index, const StageMapping &stage,
                  const LoopNest &nest);
  void writeIdentity(const GraphOp &op);
  void writeSettings();
  void writeFrontier(const LayerFrontier &frontier);
  void writeTraffic(const LayerTraffic &curve);
  void writeDataflow(const DataflowCost &flow);

  /// Writes a list of objects, unless it is empty.
  template <typename T>
  void study(llvm::StringRef key, const std::vector<T> &results,
             void (JsonWriter::*writeOne)(const T &)) {
    if (!results.empty())
      json.attributeArray(key, [&] {
        for (const T &result : results)
          json.object([&] { (this->*writeOne)(result); });
      });
  }

  void text(llvm::StringRef key, llvm::StringRef value) {
    json.attribute(key, jsonText(value));
  }
  void texts(llvm::StringRef key, llvm::ArrayRef<std::string> values) {
    json.attributeArray(key, [&] {
      for (const std::string &value : values)
        json.value(jsonText(value));
    });
  }
  void size(const Dim &dim, int64_t extent) {
    json.attribute(*jsonText(dim.name).getAsString(), extent);
  }
  void raw(llvm::StringRef key, llvm::StringRef value) {
    if (value.empty())
      return;
    json.attributeBegin(key);
    json.rawValue(value);
    json.attributeEnd();
  }
  void number(llvm::StringRef key, double value) {
    raw(key, std::isfinite(value) ? exactText(value) : "null");
  }
  void bytes(llvm::StringRef key, Bytes size) {
    json.attributeBegin(key);
    json.rawValue([&](llvm::raw_ostream &os) {
      os << llvm::format("%.0f", std::ceil(size.value));
    });
    json.attributeEnd();
  }

  const Report &report;
  llvm::json::OStream json;
};

} // namespace

void JsonWriter::writeTotals() {
  const Totals &totals = report.totals;
  json.attribute("macs", totals.macs);
  int64_t executed = 0;
  for (const auto [index, op] : llvm::enumerate(report.graph.ops))
    executed +=
        op.count * (report.costs[index].macs - report.costs[index].skippedMacs);
  json.attribute("executed_macs", executed);
  number("latency_s", totals.latency.value);
  number("energy_j", totals.energy.value);
  json.attributeObject("interval", [&] {
    writeInterval("latency_s", totals.latency.value,
                  totals.uncertainty.latency);
    writeInterval("energy_j", totals.energy.value, totals.uncertainty.energy);
    text("basis", totals.uncertainty.basis);
  });
  number("power_w", totals.power.value);
  number("peak_power_w", totals.peakPower.value);
  bytes("peak_memory_bytes", totals.peakMemory);
  json.attribute("parameters", models::countParameters(report.graph));
  bytes("parameter_bytes", totals.parameterMemory);
  json.attribute("fits", totals.fits());
  bytes("shortfall_bytes", totals.shortfall);
  if (!report.setup.processor)
    number("area_mm2", report.setup.arch.area().value);
  number("vector_latency_s", totals.vectorLatency.value);
  if (report.sparse)
    json.attributeObject("sparse", [&] {
      writeSparse(report.sparse->total, totals.latency, totals.energy);
      bytes("stored_metadata_bytes", report.sparse->storedMetadata);
      texts("density_ignored", report.sparse->ignored);
    });
  json.attributeArray("components", [&] {
    for (const ComponentEnergy &entry : totals.components)
      json.object([&] {
        text("name", entry.component);
        number("energy_j", entry.energy.value);
      });
  });
}

void JsonWriter::writeInterval(llvm::StringRef key, double value,
                               const std::optional<Interval> &interval) {
  if (!interval) {
    json.attribute(key, nullptr);
    return;
  }
  json.attributeObject(key, [&] {
    number("low", value * interval->low);
    number("high", value * interval->high);
  });
}

void JsonWriter::writeTimeline() {
  number("kernels_s", report.totals.kernelLatency.value);
  json.attributeArray("overheads", [&] {
    for (const Overhead &overhead : report.totals.overheads)
      json.object([&] {
        text("name", overhead.name);
        number("latency_s", overhead.time.value);
        number("energy_j", overhead.energy.value);
      });
  });
  json.attributeObject("phases", [&] {
    for (const auto [name, time] :
         llvm::zip_equal(opPhaseNames, report.totals.phaseLatency))
      number((name + "_s").str(), time.value);
  });
}

void JsonWriter::writeMemory() {
  const MemoryUse &memory = report.totals.memory;
  bytes("weights_bytes", memory.peak.weights);
  bytes("activations_bytes", memory.peak.activations);
  bytes("cache_bytes", memory.peak.cache);
  bytes("workspace_bytes", memory.peak.workspace);
  bytes("gradients_bytes", memory.peak.gradients);
  bytes("optimizer_bytes", memory.peak.optimizer);
  bytes("saved_activations_bytes", memory.saved);
  for (const auto &[key, op] : {std::pair("peak_at", memory.peakOp),
                                std::pair("overflow_at", memory.firstOverflow)})
    if (op)
      json.attributeObject(key, [&] { writeIdentity(report.graph.ops[*op]); });
}

void JsonWriter::writeSparse(const SparseFigures &figures, Seconds latency,
                             Joules energy) {
  json.attribute("actual_macs", figures.actualMacs);
  json.attribute("gated_macs", figures.gatedMacs);
  json.attribute("skipped_macs", figures.skippedMacs);
  number("metadata_energy_j", figures.metadataEnergy.value);
  number("dense_latency_s", figures.denseLatency.value);
  number("dense_energy_j", figures.denseEnergy.value);
  number("latency_gain", figures.denseLatency / latency);
  number("energy_gain", figures.denseEnergy / energy);
}

void JsonWriter::writeDetails(const Cost &cost) {
  for (const auto &[key, value] : cost.details) {
    if (const auto *count = std::get_if<int64_t>(&value))
      json.attribute(key, *count);
    else if (const auto *real = std::get_if<double>(&value))
      number(key, *real);
    else
      text(key, std::get<std::string>(value));
  }
}

void JsonWriter::writeItem(const CostItem &item) {
  text("component", item.component);
  if (!item.tensor.empty())
    text("tensor", item.tensor);
  text("action", item.action);
  json.attribute("count", item.count);
  number("unit_energy_j", item.unitEnergy.value);
  number("energy_j", item.energy().value);
}

void JsonWriter::writeStage(unsigned index, const StageMapping &stage,
                            const LoopNest &nest) {
  const bool isArray = report.setup.arch.array(index) != nullptr;
  text(isArray ? "array" : "memory", report.setup.arch.stageName(index));
  json.attributeArray("loops", [&] {
    for (const Loop &loop : stage.loops)
      json.object([&] {
        text("dim", nest.dims[loop.dim].name);
        json.attribute("bound", loop.bound);
        if (isArray)
          json.attribute("axis", loop.axis);
      });
  });
  if (isArray)
    return;
  json.attributeObject("keep", [&] {
    for (const Slot slot : allSlots)
      if (contains(stage.keep, slot))
        json.attribute(slotName(slot), stage.depth[slot]);
  });
  static constexpr std::array bufferings = {"ideal", "double", "single"};
  text("buffering", bufferings[unsigned(stage.buffering)]);
}

void JsonWriter::writePlan(const Plan &plan, const LoopNest &nest) {
  json.object([&] {
    json.attribute("weight_operand", plan.weightOperand);
    json.attributeArray("levels", [&] {
      for (unsigned i = 0; i < plan.mapping.stages.size(); ++i)
        json.object([&] { writeStage(i, plan.mapping.stages[i], nest); });
    });
  });
}

void JsonWriter::writeIdentity(const GraphOp &op) {
  text("name", op.name);
  text("location", op.loc.str());
  json.attribute("count", op.count);
}

SharedText JsonWriter::share(const Report &report, size_t index) {
  const auto render = [&](llvm::function_ref<void(JsonWriter &)> writeValue) {
    std::string text;
    llvm::raw_string_ostream os(text);
    JsonWriter writer(report, os, 0);
    writeValue(writer);
    return text;
  };
  SharedText shared;
  shared.breakdown = render([&](JsonWriter &to) {
    to.json.array([&] {
      for (const CostItem &item : report.costs[index].items)
        to.json.object([&] { to.writeItem(item); });
    });
  });
  const GraphOp &op = report.graph.ops[index];
  const auto *nest = kernelOf<LoopNest>(op);
  if (!nest)
    return shared;
  shared.dims = render([&](JsonWriter &to) {
    to.json.object([&] {
      for (const Dim &dim : nest->dims)
        to.size(dim, dim.size);
    });
  });
  if (op.plan)
    shared.mapping =
        render([&](JsonWriter &to) { to.writePlan(*op.plan, *nest); });
  return shared;
}

void JsonWriter::writeOp(const GraphOp &op, const Cost &cost,
                         const SharedText &shared) {
  writeIdentity(op);
  if (op.phase != OpPhase::Forward)
    text("phase", opPhaseNames[unsigned(op.phase)]);
  if (!op.origin.empty())
    text("origin", op.origin);
  if (op.fusion != Fusion())
    json.attributeObject("fusion", [&] { writeFusion(json, op); });
  json.attribute("macs", cost.macs);
  json.attribute("executed_macs", cost.macs - cost.skippedMacs);
  if (!cost.details.empty())
    json.attributeObject("details", [&] { writeDetails(cost); });
  if (const LoopNest *nest = sparse::contractionOf(op); nest && report.sparse)
    json.attributeObject("sparse", [&] {
      texts("density", {sparse::densityText(nest->inputs[0].density),
                        sparse::densityText(nest->inputs[1].density)});
      writeSparse(report.sparse->ops[&op - report.graph.ops.data()],
                  cost.latency, cost.energy());
    });
  number("latency_s", cost.latency.value);
  number("energy_j", cost.energy().value);
  text("bound_by", cost.boundBy);
  number("utilization", cost.utilization);
  raw("dims", shared.dims);
  if (op.plan)
    json.attributeObject("search", [&] {
      text("status", statusName(op.plan->status));
      number("gap", op.plan->gap);
    });
  raw("mapping", shared.mapping);
  raw("breakdown", shared.breakdown);
}

void JsonWriter::writeSettings() {
  const auto &[settings, arch, search, processor] = report.setup;
  text("arch", arch.name);
  texts("set", settings.overrides);
  if (processor) {
    text("profile", processor->profile());
    texts("run", settings.run);
  } else {
    text("objective", settings.objective);
    text("mapspace", settings.mapspace);
    json.attribute("work_limit", search.workLimit);
  }
  if (!settings.dataflow.empty())
    text("dataflow", settings.dataflow);
  if (!settings.layer.empty())
    text("layer", settings.layer);
  if (search.maxLatency)
    number("max_latency_s", search.maxLatency->value);
  if (search.maxEnergy)
    number("max_energy_j", search.maxEnergy->value);
}

void JsonWriter::writeFrontier(const LayerFrontier &frontier) {
  const GraphOp &op = report.graph.ops[frontier.op];
  text("layer", op.name);
  json.attribute("complete", frontier.complete());
  json.attributeArray("points", [&] {
    for (const PricedPlan &point : frontier.points)
      json.object([&] {
        number("latency_s", point.cost.latency.value);
        number("energy_j", point.cost.energy().value);
        text("bound_by", point.cost.boundBy);
        json.attributeBegin("mapping");
        writePlan(point.plan, std::get<LoopNest>(*op.kernel));
        json.attributeEnd();
      });
  });
}

void JsonWriter::writeTraffic(const LayerTraffic &curve) {
  const GraphOp &op = report.graph.ops[curve.op];
  const auto &nest = std::get<LoopNest>(*op.kernel);
  text("layer", op.name);
  json.attributeArray("points", [&] {
    for (const TrafficPoint &point : curve.points)
      json.object([&] {
        bytes("buffer_bytes", point.bufferSize);
        bytes("traffic_bytes", point.traffic);
        json.attributeObject("tile", [&] {
          for (const auto [dim, extent] :
               llvm::zip_equal(nest.dims, point.tile))
            size(dim, extent);
        });
      });
  });
}

void JsonWriter::writeDataflow(const DataflowCost &flow) {
  text("name", flow.name);
  json.attribute("feasible", flow.infeasible.empty());
  if (!flow.infeasible.empty()) {
    texts("infeasible_layers", flow.infeasible);
    text("reason", flow.reason);
    return;
  }
  number("latency_s", flow.latency.value);
  number("energy_j", flow.energy.value);
  number("ratio", flow.ratio);
  json.attribute("bounded_layers", flow.bounded);
}

void JsonWriter::write(llvm::ArrayRef<size_t> ops,
                       llvm::ArrayRef<SharedText> shared,
                       const llvm::json::Object &extra) {
  json.objectBegin();
  json.attribute("format", reportFormat);
  text("workload", report.workload);
  writeSettings();
  json.attributeObject("total", [&] { writeTotals(); });
  json.attributeObject("timeline", [&] { writeTimeline(); });
  json.attributeObject("memory", [&] { writeMemory(); });
  json.attributeObject("fusion", [&] { writeFusion(json, report); });
  json.attributeArray("unmodelled", [&] {
    for (const size_t i : ops)
      if (const GraphOp &op = report.graph.ops[i];
          !isModelled(op, report.costs[i]))
        json.object([&] {
          writeIdentity(op);
          text("reason",
               op.collective ? collectiveReason : llvm::StringRef(op.reason));
        });
  });
  texts("assumptions", report.assumptions);
  json.attributeArray("ops", [&] {
    for (const size_t i : ops)
      if (isModelled(report.graph.ops[i], report.costs[i]))
        json.rawValue([&](llvm::raw_ostream &os) {
          // One line for each op keeps a large report small.
          JsonWriter line(report, os, 0);
          line.json.object([&] {
            line.writeOp(report.graph.ops[i], report.costs[i],
                         shared[report.costs.classes[i]]);
          });
        });
  });
  study("frontiers", report.frontiers, &JsonWriter::writeFrontier);
  study("traffic_curves", report.trafficCurves, &JsonWriter::writeTraffic);
  study("dataflows", report.dataflows, &JsonWriter::writeDataflow);
  for (const auto *entry : llvm::json::sortedElements(extra))
    json.attribute(entry->first, entry->second);
  json.objectEnd();
}

std::string renderTotals(const Report &report) {
  std::string text;
  llvm::raw_string_ostream os(text);
  JsonWriter(report, os, 0).writeTotalsAlone();
  return text;
}

std::string renderJsonWith(const Report &report,
                           const llvm::json::Object &extra) {
  // Growing the text would hold two copies of it at once.
  constexpr size_t roomEach = 512, roomForTheRest = 1 << 16;
  size_t room = roomForTheRest;
  std::vector<SharedText> shared;
  for (const auto [index, number] : llvm::enumerate(report.costs.classes)) {
    if (number == shared.size())
      shared.push_back(JsonWriter::share(report, index));
    const GraphOp &op = report.graph.ops[index];
    const auto &[dims, mapping, breakdown] = shared[number];
    room += roomEach + op.name.size() + op.loc.file.size() + dims.size() +
            mapping.size() + breakdown.size();
  }
  std::string text;
  text.reserve(room);
  llvm::raw_string_ostream os(text);
  std::vector<size_t> ops(report.costs.size());
  std::iota(ops.begin(), ops.end(), 0);
  JsonWriter(report, os, 1).write(ops, shared, extra);
  os << "\n";
  return text;
}

std::string renderJson(const Report &report) {
  return renderJsonWith(report, {});
}

std::string renderBriefJson(const Report &report, llvm::ArrayRef<size_t> ops) {
  std::vector<SharedText> shared(report.costs.distinct.size());
  for (const size_t op : ops)
    shared[report.costs.classes[op]].dims = JsonWriter::share(report, op).dims;
  std::string text;
  llvm::raw_string_ostream os(text);
  JsonWriter(report, os, 0).write(ops, shared, {});
  return text;
}

} // namespace perf
