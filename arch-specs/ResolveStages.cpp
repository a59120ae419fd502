#include "arch-specs/Resident.h"
#include "arch-specs/Resolution.h"
#include "arch-specs/SparseRules.h"
#include "arch-specs/Systolic.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Twine;

namespace perf {

/// Keeps products of instances and small counts within 64 bits.
static constexpr int64_t maxMacs = int64_t(1) << 40;

static Error addArray(const SpecEntry &entry, Accelerator &arch) {
  Array array{entry.name().text.str(), entry.loc};
  llvm::copy(entry.at("shape").items, array.shape.begin());
  if (array.shape[0] * array.shape[1] >
      maxMacs / arch.instances(arch.stages.size()))
    return entry.at("shape").node->error(
        "the arrays pass the limit of 2^40 MAC units in all; make one smaller");
  if (const SpecValue *multicast = entry.find("multicast"))
    array.network.shares = slotsOf(*multicast) | maskOf(OutputSlot);
  if (!entry.get<bool>("reduction").value_or(true))
    array.network.shares &= ~maskOf(OutputSlot);
  if (const SpecValue *forwarding = entry.find("forwarding"))
    array.network.forwards = slotsOf(*forwarding);
  if (const SpecValue *cycles = entry.find("fold_cycles");
      cycles && !entry.find("systolic"))
    return cycles->node->error("only a systolic array has folds; add "
                               "'systolic: weight-stationary' or another flow");
  arch.stages.emplace_back(std::move(array));
  return Error::success();
}

/// Gives the systolic array that `rest` starts with a register, if the entry
/// after it cannot hold the stationary tensor.
static Error addStationary(ArrayRef<SpecEntry> rest, Resolution &state) {
  const SpecValue *systolic = rest[0].find("systolic");
  if (!systolic)
    return Error::success();
  const auto slot = Slot(systolic->items[0]);
  const SpecValue *holds = rest[1].find("holds");
  const SlotMask held = rest[1].get<bool>("resident").value_or(false)
                            ? maskOf(WeightSlot)
                        : holds ? slotsOf(*holds)
                                : everySlot;
  if (rest[1].kind == EntryKind::Memory && contains(held, slot))
    return Error::success();
  return addRegister(rest[0], slot, state);
}

/// Inserted registers escape the checks on what a spec lists.
static Error checkInserted(const Accelerator &arch) {
  unsigned memories = 0;
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    memories += arch.memory(stage) ? 1 : 0;
    if (stage >= maxStages || memories > maxMemories)
      return makeError(arch.stageLoc(stage),
                       "with the registers of systolic arrays, this passes the "
                       "limit of " +
                           Twine(maxMemories) + " memories, or " +
                           Twine(maxStages) + " memories and arrays");
    for (unsigned outer = 0; outer < stage; ++outer)
      if (sameKey(arch.stageName(outer), arch.stageName(stage)))
        return makeError(arch.stageLoc(stage),
                         "the name '" + arch.stageName(stage) +
                             "' is that of a systolic array's own register; "
                             "choose another");
  }
  return Error::success();
}

/// The side of a square as large as one member of array `stage`.
static double pitchInMillimetres(const Accelerator &arch, unsigned stage) {
  SquareMm inside =
      arch.compute.area * double(arch.instances(arch.stages.size()));
  for (unsigned inner = stage + 1; inner < arch.stages.size(); ++inner)
    if (const Memory *memory = arch.memory(inner))
      inside += memory->area * double(arch.instances(inner));
  return std::sqrt(inside.value / double(arch.instances(stage + 1)));
}

/// Sets what depends on the stages inside array `stage`.
static void wireArray(const SpecEntry &entry, unsigned stage,
                      Resolution &state) {
  Accelerator &arch = state.arch;
  auto &array = std::get<Array>(arch.stages[stage]);
  Defaults defaults(arch, entry, array.name);
  if (const SpecValue *systolic = entry.find("systolic")) {
    const auto slot = Slot(systolic->items[0]);
    makeSystolic(arch, stage, slot);
    if (const std::optional<int64_t> cycles = entry.get<int64_t>("fold_cycles"))
      array.systolic = {slot, *cycles};
    else if (array.systolic)
      defaults.record("fold_cycles", std::to_string(array.systolic->foldCycles),
                      "a wavefront that crosses the array");
  }
  if (const SpecValue *hop = entry.find("hop_energy"))
    array.network.hopEnergyPerBit = Joules(defaults.get(
        "hop_energy", hop->text == "wire"
                          ? state.prices.wire(pitchInMillimetres(arch, stage))
                          : state.prices.dieToDie()));
  defaults.reportPrices(state, "A hop in '" + array.name + "'");
}

static Error checkHomes(Resolution &state) {
  const Accelerator &arch = state.arch;
  for (const Slot slot : allSlots) {
    const unsigned home = arch.home(slot);
    const std::string quoted = "'" + arch.stageName(home) + "'";
    if (!contains(arch.memory(home)->holds, slot))
      return makeError(arch.stageLoc(0), "no memory holds '" + slotName(slot) +
                                             "'; add it to the 'holds' of " +
                                             quoted);
    if (home == residentStage(arch))
      state.assume("Parameters are resident in " + quoted +
                   ", shared out among its instances. Any other factor in the "
                   "weight slot is first copied there.");
    else if (arch.instances(home) > 1)
      state.assume("Each instance of " + quoted + " is taken to hold all of " +
                   "the " + slotName(slot) + ", at no cost for the copies.");
  }
  return Error::success();
}

/// A description gives every figure, and they then follow no other key.
static void noteFixedPrices(const SpecEntry &memory, Resolution &state) {
  const auto isOwn = [&](const SpecValue *value) {
    return value && value->node->loc.file == memory.loc.file;
  };
  std::vector<std::string> fixed;
  for (const char *key : {"read_energy", "write_energy", "area"})
    if (isOwn(memory.find(key)))
      fixed.emplace_back(key);
  for (const char *key : {"size", "kind"})
    if (const SpecValue *changed = memory.find(key);
        changed && !isOwn(changed) && !fixed.empty()) {
      const std::string name = memory.name().text.str();
      state.assume("The spec gives the " + listWithAnd(fixed) + " of '" + name +
                   "', which a new " + key + " does not change; --set " +
                   shellWord(name + ".unset=[" + llvm::join(fixed, ",") + "]") +
                   " would derive them.");
      return;
    }
}

Error resolveStages(ArrayRef<SpecEntry> hierarchy, Resolution &state) {
  Accelerator &arch = state.arch;
  std::vector<std::pair<const SpecEntry *, unsigned>> arrays, memories;
  for (; hierarchy.size() > 1; hierarchy = hierarchy.drop_front()) {
    const SpecEntry &entry = hierarchy.front();
    if (entry.kind == EntryKind::Memory) {
      memories.emplace_back(&entry, arch.stages.size());
      if (Error error = resolveMemory(entry, state))
        return error;
      noteFixedPrices(entry, state);
      continue;
    }
    arrays.emplace_back(&entry, arch.stages.size());
    if (Error error = addArray(entry, arch))
      return error;
    if (Error error = addStationary(hierarchy, state))
      return error;
  }
  if (Error error = checkInserted(arch))
    return error;
  for (const auto &[entry, stage] : arrays)
    wireArray(*entry, stage, state);
  if (!state.unlimitedPorts.empty())
    state.assume("Bandwidth is not given, and is taken as unlimited, for " +
                 llvm::join(state.unlimitedPorts, ", ") + ".");
  if (Error error = checkHomes(state))
    return error;
  splitResidentWeights(arch);
  for (const auto &[entry, stage] : memories)
    if (Error error = resolveSparseStorage(*entry, stage, state))
      return error;
  keepSparseTensors(arch);
  return resolveSparseCompute(hierarchy.front(), state);
}

} // namespace perf
