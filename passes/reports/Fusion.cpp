#include "passes/reports/Fusion.h"

#include "mapper/fusion/Memories.h"
#include "mapper/fusion/Resolve.h"
#include "passes/reports/JsonValues.h"
#include "passes/reports/Text.h"
#include "support/QuantityText.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace perf {

namespace {
struct Tally {
  size_t groups = 0, ops = 0, joined = 0, tiledGroups = 0, prefetches = 0;
};
} // namespace

static Tally tallyOf(const Graph &graph) {
  llvm::DenseSet<uint64_t> groups;
  Tally tally;
  for (const GraphOp &op : graph.ops) {
    const Fusion &fusion = op.fusion;
    tally.joined += fusion.joined ? 1 : 0;
    tally.prefetches += fusion.prefetch > 0 ? 1 : 0;
    if (fusion.group == 0)
      continue;
    ++tally.ops;
    if (groups.insert(fusion.group).second && fusion.tiles * fusion.blocks > 1)
      ++tally.tiledGroups;
  }
  tally.groups = groups.size();
  return tally;
}

static std::string kindOf(const Setup &setup) {
  return setup.processor ? setup.processor->fusion() : setup.settings.fusion;
}

/// Of an accelerator.
static Bytes residentSize(const Report &report) {
  const AcceleratorDevice device(report.setup.arch);
  Bytes size;
  for (const unsigned tensor : fusion::residentTensors(report.graph))
    size += device.storedSize(report.graph.tensors[tensor]);
  return size;
}

std::string describeFusion(const Report &report) {
  const Tally tally = tallyOf(report.graph);
  std::string text = kindOf(report.setup);
  if (tally.groups > 0)
    text += ", " + counted(tally.ops, "op") + " in " +
            counted(tally.groups, "group");
  if (report.setup.processor)
    return text;
  if (tally.tiledGroups > 0)
    text += " (" + std::to_string(tally.tiledGroups) + " tiled)";
  if (const Bytes size = residentSize(report); size > Bytes())
    text += ", " + formatQuantity(size) + " of weights resident";
  const Settings &settings = report.setup.settings;
  const std::string best = "; proved best for the run's " + settings.objective;
  if (settings.fusionSearch == "complete")
    return text + best + " over every tiling";
  if (settings.fusionSearch == "optimal")
    return text + best + " in the standard space";
  if (settings.fusionSearch == "bounded")
    return text + "; not proved, as the search stopped early";
  return text +
         (settings.fusionSearch.empty() ? "" : "; as given in the input");
}

static std::string quoted(const Accelerator &arch, unsigned stage) {
  return "'" + arch.stageName(stage) + "'";
}

static std::string describeProof(const Settings &settings) {
  const std::string claim =
      "No other way to split the ops, in their order, into groups has a "
      "lower " +
      settings.objective +
      " for the whole run, with each op's best mapping in its group, ";
  if (settings.fusionSearch == "complete")
    return claim + "at any count of tiles. Prefetch is added afterwards.";
  if (settings.fusionSearch == "optimal")
    return claim + "among groups of up to 16 kernels and the fewest tiles that "
                   "fit. Prefetch is added afterwards.";
  if (settings.fusionSearch == "bounded")
    return "The search for fusion left groups untried or mappings unproved, at "
           "the work limit or for the workload's size. Its result is no worse "
           "than no fusion.";
  return "The input has mappings or fusion, so its fusion is taken as written.";
}

static std::string describeWeights(const Report &report) {
  const Accelerator &arch = report.setup.arch;
  const std::optional<unsigned> stage = fusion::weightMemory(arch);
  if (!stage)
    return "No weights are kept or prefetched by fusion: " +
           std::string(arch.home(WeightSlot) != 0
                           ? "they already live on chip."
                           : "no inner memory outside the arrays holds them.");
  if (report.setup.settings.fusion == "resident")
    return "An earlier run has left " + formatQuantity(residentSize(report)) +
           " of weights in " + quoted(arch, *stage) +
           ", and their load is not counted.";
  return "The run starts with no weights on chip; --fusion=resident keeps them "
         "in " +
         quoted(arch, *stage) + " from one run to the next.";
}

std::vector<std::string> fusionAssumptions(const Report &report) {
  const Accelerator &arch = report.setup.arch;
  const Settings &settings = report.setup.settings;
  const bool isFused = llvm::any_of(report.graph.ops, [](const GraphOp &op) {
    return op.fusion != Fusion();
  });
  std::vector<std::string> list;
  if (!isFused)
    list.push_back("Layers run one after another, unfused: each reads its "
                   "operands from " +
                   quoted(arch, 0) + " and writes its result there.");
  if (settings.fusionSearch.empty() ||
      (!isFused &&
       (settings.fusionSearch == "given" || report.graph.ops.size() < 2)))
    return list;

  list.push_back(describeProof(settings));
  if (tallyOf(report.graph).joined > 0)
    list.emplace_back("An epilogue takes values straight from the op before "
                      "it, and adds its own time on the vector unit.");
  if (fusion::groupMemories(arch).empty())
    list.emplace_back(
        "Only epilogues keep activations on chip: no inner "
        "memory outside the arrays holds inputs and takes results.");
  if (arch.instances(arch.vector.stage) > 1)
    list.emplace_back("A contraction whose sums are finished beyond the vector "
                      "unit's array has no epilogue.");
  list.push_back(describeWeights(report));
  if (fusion::weightMemory(arch) &&
      llvm::any_of(report.costs.distinct,
                   [](const Cost &cost) { return !cost.details.empty(); }))
    list.emplace_back("Sparse layers prefetch nothing, encoded weights are not "
                      "resident, and no sparse tensor is cut into tiles.");
  if (llvm::any_of(report.graph.ops, [](const GraphOp &op) {
        return op.phase != OpPhase::Forward;
      }))
    list.emplace_back("No group spans two phases of a training step, and "
                      "weights that it updates are not resident.");
  return list;
}

void writeFusion(llvm::json::OStream &json, const Report &report) {
  const Tally tally = tallyOf(report.graph);
  json.attribute("kind", kindOf(report.setup));
  json.attribute("groups", tally.groups);
  json.attribute("fused_ops", tally.ops);
  if (report.setup.processor || report.setup.settings.fusionSearch.empty())
    return;
  json.attribute("search", report.setup.settings.fusionSearch);
  json.attribute("epilogues", tally.joined);
  json.attribute("tiled_groups", tally.tiledGroups);
  json.attribute("prefetches", tally.prefetches);
  json.attribute("resident_bytes", int64_t(residentSize(report).value));
}

void writeFusion(llvm::json::OStream &json, const GraphOp &op) {
  const Fusion &fusion = op.fusion;
  const auto writeOperands = [&](llvm::StringRef key, uint64_t operands) {
    json.attributeArray(key, [&] {
      for (size_t i = 0; i < op.inputs.size() + op.outputs.size(); ++i)
        if (fusion::hasOperand(operands, i))
          json.value(i);
    });
  };
  json.attribute("group", fusion.group);
  json.attribute("joined", fusion.joined);
  writeOperands("on_chip", fusion.onChip);
  if (!fusion.memory.empty())
    json.attribute("memory", jsonText(fusion.memory));
  if (fusion.tiles * fusion.blocks > 1) {
    json.attribute("tiles", fusion.tiles);
    json.attribute("split", fusion.split);
    json.attribute("blocks", fusion.blocks);
  }
  if (fusion.held != 0)
    writeOperands("held", fusion.held);
  if (fusion.prefetch > 0)
    json.attribute("prefetch_bytes", fusion.prefetch);
}

} // namespace perf
