#include "mapper/constraints/Demands.h"

#include "support/QuantityText.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace perf::constraints {

static Formula keeps(unsigned stage, Slot slot) {
  return choice(Variable::Keeps, stage, slot);
}

static Formula spans(unsigned stage, Slot slot) {
  return choice(Variable::Spans, stage, slot);
}

Formula fixedKeeps(const Accelerator &arch) {
  std::vector<Formula> parts;
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    const Memory *memory = arch.memory(stage);
    if (!memory)
      continue;
    Formula kept = number(0), spanning = number(0);
    for (const Slot slot : allSlots) {
      const bool held = contains(memory->holds, slot);
      if (!held || stage == arch.home(slot))
        parts.push_back(equals(keeps(stage, slot), held));
      kept = std::move(kept) + keeps(stage, slot);
      spanning = std::move(spanning) + keeps(stage, slot) * spans(stage, slot);
    }
    parts.push_back(anyOf({equals(kept, 0), atMost(number(1), spanning)}));
  }
  return allOf(std::move(parts));
}

/// Whether a rule speaks of the loops or the tile of memory `stage`.
static bool mustBeEven(const Binding &binding, unsigned stage) {
  const auto isHere = [&](Variable variable) {
    return variable.stage == stage && variable.kind != Variable::Keeps;
  };
  return llvm::any_of(binding.arch.constraints, [&](const Constraint &rule) {
    return llvm::any_of(variablesOf(binding.bind(rule)), isHere);
  });
}

/// The least that memory `stage` needs. A choice of buffering is made single.
static Formula bitsUsed(const Binding &binding, unsigned stage, bool uneven) {
  const Memory &memory = *binding.arch.memory(stage);
  Formula bits = number(0);
  for (const Slot slot : allSlots) {
    if (!contains(memory.holds, slot))
      continue;
    const bool isHome = stage == binding.arch.home(slot);
    Formula elements = binding.footprint(isHome ? 0 : stage, slot);
    if (uneven && !isHome)
      elements = spans(stage, slot) * std::move(elements) +
                 combine(Formula::Subtract, number(1), spans(stage, slot)) *
                     binding.footprint(stage + 1, slot);
    const int copies = memory.buffering == Buffering::Double && !isHome ? 2 : 1;
    bits = std::move(bits) +
           number(copies * binding.problem.bitsIn(memory, slot)) *
               keeps(stage, slot) * std::move(elements);
  }
  return bits;
}

static bool hasKeepRule(const Accelerator &arch, unsigned stage, Slot slot,
                        bool keep) {
  return llvm::any_of(arch.constraints, [&](const Constraint &constraint) {
    const auto *rule = std::get_if<KeepRule>(&constraint.rule);
    return rule && constraint.stage == stage && rule->slot == slot &&
           rule->keep == keep;
  });
}

std::vector<Demand> demandsOf(const Binding &binding,
                              const Mapspace &mapspace) {
  const Accelerator &arch = binding.arch;
  std::vector<Demand> demands;
  const auto addLimit = [&](Demand::Kind kind, unsigned stage, unsigned axis,
                            const Formula &used, int64_t limit) {
    demands.push_back({kind, stage, axis, nullptr, arch.stageLoc(stage),
                       atMost(used, number(limit)), used});
  };
  for (unsigned stage = 1; stage < arch.stages.size(); ++stage) {
    if (const Array *array = arch.array(stage)) {
      for (const unsigned axis : {0U, 1U})
        addLimit(Demand::Axis, stage, axis,
                 binding.spread(stage, axis, everyDim), array->shape[axis]);
      continue;
    }
    const Memory &memory = *arch.memory(stage);
    if (memory.capacityBits)
      addLimit(Demand::Capacity, stage, 0,
               bitsUsed(binding, stage,
                        mapspace.uneven && !mustBeEven(binding, stage)),
               *memory.capacityBits);
    if (memory.dedicated && !mapspace.freeBypass)
      for (const Slot slot : allSlots)
        if (contains(memory.holds, slot) &&
            !hasKeepRule(arch, stage, slot, /*keep=*/false))
          demands.push_back({Demand::Dedicated, stage, slot, nullptr,
                             memory.loc, equals(keeps(stage, slot), 1)});
  }
  for (const Constraint &constraint : arch.constraints)
    demands.push_back({Demand::Rule, constraint.stage, 0, &constraint,
                       constraint.loc, binding.bind(constraint)});
  llvm::erase_if(
      demands, [](const Demand &demand) { return demand.condition.isTrue(); });
  return demands;
}

static std::string axisName(unsigned axis) { return axis == 0 ? "x" : "y"; }

static std::string describe(const Constraint &constraint,
                            const std::string &stage) {
  if (const auto *rule = std::get_if<KeepRule>(&constraint.rule))
    return "the " + slotName(rule->slot).str() +
           (rule->keep ? " must be kept in " : " must bypass ") + stage;
  if (const auto *rule = std::get_if<BoundRule>(&constraint.rule))
    return rule->bound ? rule->dim + " is fixed to " +
                             std::to_string(*rule->bound) + " in " + stage
                       : "all of " + rule->dim + " is fixed in " + stage;
  if (const auto *rule = std::get_if<AxisRule>(&constraint.rule))
    return (rule->dims.empty() ? "nothing"
                               : "only " + listWithAnd(rule->dims)) +
           " may spread along " + axisName(rule->axis) + " of " + stage;
  if (const auto *rule = std::get_if<OrderRule>(&constraint.rule))
    return listWithAnd(rule->dims) + " must be innermost in " + stage;
  const auto &rule = std::get<RequireRule>(constraint.rule);
  return "'" + rule.textOf(rule.condition) + "' is required";
}

std::string describe(const Demand &demand, const Accelerator &arch) {
  const std::string stage = "'" + arch.stageName(demand.stage) + "'";
  switch (demand.kind) {
  case Demand::Capacity:
    return stage + " holds " +
           formatQuantity(
               Bytes(double(*arch.memory(demand.stage)->capacityBits) / 8));
  case Demand::Axis:
    return stage + " has " +
           std::to_string(arch.array(demand.stage)->shape[demand.index]) +
           " along " + axisName(demand.index);
  case Demand::Dedicated:
    return stage + " keeps the " + slotName(allSlots[demand.index]).str() +
           ", which its 'holds' lists";
  case Demand::Rule:
    break;
  }
  const std::string &dataflow = demand.constraint->dataflow;
  return describe(*demand.constraint, stage) +
         (dataflow.empty() ? "" : ", for the " + dataflow + " dataflow");
}

} // namespace perf::constraints
