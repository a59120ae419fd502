#include "passes/reports/Roofline.h"

#include "passes/reports/JsonValues.h"

#include <map>

namespace json = llvm::json;

namespace perf {

namespace {
struct Roof {
  std::string memory;
  /// Infinite if it is unlimited.
  double bytesPerSecond = HUGE_VAL;
  std::map<std::string, double> opsPerSecond;
  /// What one run of an op moves to and from `memory`.
  std::function<double(size_t op)> bytesOf;
};
} // namespace

/// A bill counts elements of many widths. Priced at one joule a byte, it counts
/// bytes.
static Setup withByteMeter(Setup setup) {
  const Joules perBit(1.0 / 8);
  auto &outermost = std::get<Memory>(setup.arch.stages.front());
  outermost.readEnergyPerBit = outermost.writeEnergyPerBit = perBit;
  outermost.blockBits = 1;
  SparseStorage &sparse = outermost.sparse;
  sparse.metadata = {perBit, perBit};
  sparse.gated = sparse.skipped = {};
  sparse.gatedMetadata = sparse.skippedMetadata = {};
  return setup;
}

static Roof acceleratorRoof(const Report &report) {
  const Accelerator &arch = report.setup.arch;
  const Memory &outermost = *arch.memory(0);
  const double bitsPerCycle =
      std::min(outermost.sharedRate.value_or(HUGE_VAL),
               outermost.readRate.value_or(HUGE_VAL) +
                   outermost.writeRate.value_or(HUGE_VAL));
  Roof roof{outermost.name, bitsPerCycle / 8 * arch.clock.value};
  for (const Compute &mode : llvm::concat<const Compute>(
           llvm::ArrayRef(arch.compute), arch.otherModes))
    roof.opsPerSecond.try_emplace(
        mode.type.str(), 2 * double(arch.instances(arch.stages.size())) *
                             arch.clock.value / mode.cyclesEach());
  const std::shared_ptr<Device> meter =
      withByteMeter(report.setup).device(report.graph);
  roof.bytesOf = [&report, &outermost, meter](size_t op) {
    double bytes = 0;
    if (const std::optional<Cost> cost =
            llvm::expectedToOptional(meter->price(report.graph.ops[op])))
      for (const CostItem &item : cost->items)
        if (item.component == outermost.name)
          bytes += item.energy().value;
    return bytes;
  };
  return roof;
}

static std::optional<ElementType> factorType(const Kernel &kernel) {
  if (const auto *nest = std::get_if<LoopNest>(&kernel);
      nest && nest->isContraction())
    return nest->inputs.front().type;
  if (const auto *attention = std::get_if<Attention>(&kernel))
    return attention->type;
  if (const auto *grouped = std::get_if<GroupedMatmul>(&kernel))
    return grouped->type;
  return std::nullopt;
}

static Roof processorRoof(const Report &report) {
  const Processor &processor = *report.setup.processor;
  Roof roof{"dram"};
  if (processor.bytesPerSecond() > 0)
    roof.bytesPerSecond = processor.bytesPerSecond();
  const std::unique_ptr<Device> device = processor.device(report.graph);
  for (const GraphOp &op : report.graph.ops)
    if (const auto type = op.kernel ? factorType(*op.kernel) : std::nullopt) {
      const ElementType costed = device->costedType(*type);
      if (const double peak = processor.opsPerSecond(costed); peak > 0)
        roof.opsPerSecond[costed.str()] = peak;
    }
  roof.bytesOf = [&report](size_t op) {
    double bytes = 0;
    for (const CostItem &item : report.costs[op].items)
      if (item.component == "dram" && item.action == "byte")
        bytes += double(item.count);
    return bytes;
  };
  return roof;
}

json::Object rooflineOf(const Report &report, llvm::ArrayRef<size_t> ops) {
  const Roof roof =
      report.setup.processor ? processorRoof(report) : acceleratorRoof(report);
  json::Array peaks, points;
  for (const auto &[name, peak] : roof.opsPerSecond)
    peaks.push_back(
        json::Object{{"name", name}, {"ops_per_s", jsonNumber(peak)}});
  for (const size_t index : ops) {
    const GraphOp &op = report.graph.ops[index];
    const Cost &cost = report.costs[index];
    const double work = 2 * double(cost.macs - cost.skippedMacs);
    const double bytes = work > 0 ? roof.bytesOf(index) : 0;
    if (bytes > 0 && cost.latency > Seconds())
      points.push_back(json::Object{
          {"name", jsonText(op.name)},
          {"intensity", jsonNumber(work / bytes)},
          {"ops_per_s", jsonNumber(work / cost.latency.value)},
          {"time_s", jsonNumber(cost.latency.value * double(op.count))},
          {"bound_by", jsonText(cost.boundBy)}});
  }
  return json::Object{{"memory", jsonText(roof.memory)},
                      {"bytes_per_s", jsonNumber(roof.bytesPerSecond)},
                      {"peaks", std::move(peaks)},
                      {"points", std::move(points)}};
}

} // namespace perf
