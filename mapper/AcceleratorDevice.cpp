#include "mapper/AcceleratorDevice.h"

#include "arch-specs/Resident.h"
#include "cost-models/Modes.h"
#include "cost-models/VectorUnit.h"
#include "cost-models/loop-nest/Verify.h"
#include "mapper/Invariants.h"
#include "mapper/NestBill.h"
#include "mapper/Schedules.h"
#include "mapper/fusion/Cut.h"
#include "mapper/fusion/Pass.h"
#include "mapper/memo/SearchMemo.h"
#include "support/QuantityText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace perf {
namespace {

/// What a search found with one factor in the weight slot.
struct Candidate {
  unsigned weightOperand = 1;
  SearchResult found;
  /// Of bringing that factor to a memory of resident weights.
  Cost copy;
};

} // namespace

llvm::SmallVector<unsigned, 2> weightChoices(const LoopNest &nest) {
  const bool first = nest.inputs[0].kind == TensorKind::Parameter;
  const bool second = nest.inputs[1].kind == TensorKind::Parameter;
  if (first == second)
    return {1, 0};
  return {first ? 0U : 1U};
}

/// The cost of bringing one pass's weights to a memory of resident ones.
static llvm::Expected<Cost> priceCopy(const GraphOp &op, unsigned weight,
                                      const Accelerator &arch) {
  if (!residentStage(arch))
    return Cost();
  return priceWeightCopy(
      std::get<LoopNest>(fusion::passOf(*op.kernel, op.fusion)), weight, arch);
}

/// Says, of an error about the mapping of `op`, what its fusion has changed.
static llvm::Error noteFusion(llvm::Error error, const GraphOp &op) {
  if (!fusion::bearsOnMapping(op))
    return error;
  return llvm::handleErrors(std::move(error), [&](LocatedError &cause) {
    cause.notes.push_back(
        {op.loc, "its mapping is for one pass of its fusion, in the room that "
                 "the tensors on chip leave; delete the mapping to search "
                 "again, or change the fusion"});
    return makeError(cause.loc, cause.message, cause.notes);
  });
}

/// Takes from the limits in `options` what `spent`, which is `what`, needs.
static llvm::Error deduct(const Cost &spent, llvm::StringRef what,
                          const GraphOp &op, SearchOptions &options) {
  const auto lower = [&](auto &limit, auto used) -> llvm::Error {
    if (!limit)
      return llvm::Error::success();
    if (used > *limit)
      return makeError(op.loc, "no mapping of " + op.name + " is within " +
                                   formatQuantity(*limit) + ": " + what +
                                   " alone takes " + formatQuantity(used));
    limit = *limit - used;
    return llvm::Error::success();
  };
  if (llvm::Error error = lower(options.maxLatency, spent.latency))
    return error;
  return lower(options.maxEnergy, spent.energy());
}

static llvm::Error searchBinding(const GraphOp &op, unsigned weight,
                                 const Accelerator &arch, SearchOptions options,
                                 SearchKind kind,
                                 std::vector<Candidate> &candidates) {
  llvm::Expected<fusion::BoundPass> pass = fusion::bindPass(op, weight, arch);
  if (!pass)
    return pass.takeError();
  llvm::Expected<Cost> copy = priceCopy(op, weight, arch);
  if (!copy)
    return copy.takeError();
  if (llvm::Error error = deduct(*copy, "the copy of its weights", op, options))
    return error;
  llvm::Expected<std::vector<SearchResult>> found =
      searchOrRecall(kind, pass->problem, pass->arch, options);
  if (!found)
    return found.takeError();
  for (SearchResult &each : *found)
    candidates.push_back({weight, std::move(each), *copy});
  return llvm::Error::success();
}

/// Searches for each choice of weight, and fails only if all of them do.
static llvm::Expected<std::vector<Candidate>>
searchBindings(const GraphOp &op, const Accelerator &arch,
               SearchOptions options, SearchKind kind) {
  llvm::Expected<Cost> vector = fusion::priceBesideArray(op, arch);
  if (!vector)
    return blame(vector.takeError(), op);
  if (llvm::Error error =
          deduct(*vector, "its work on the vector unit", op, options))
    return error;
  const auto passes = double(fusion::passesOf(op));
  if (options.maxLatency)
    options.maxLatency = *options.maxLatency / passes;
  if (options.maxEnergy)
    options.maxEnergy = *options.maxEnergy / passes;

  std::vector<Candidate> candidates;
  llvm::Error firstError = llvm::Error::success();
  for (const unsigned weight : weightChoices(std::get<LoopNest>(*op.kernel))) {
    llvm::Error error =
        searchBinding(op, weight, arch, options, kind, candidates);
    if (!firstError)
      firstError = std::move(error);
    else
      llvm::consumeError(std::move(error));
  }
  if (candidates.empty() && firstError)
    return blame(noteFusion(std::move(firstError), op), op);
  llvm::consumeError(std::move(firstError));
  return candidates;
}

/// The cycles and the energy of `candidate`, with its copy.
static std::pair<double, Joules> totalOf(const Candidate &candidate,
                                         Hertz clock) {
  return {double(candidate.found.cost.cycles) +
              std::round(candidate.copy.latency * clock),
          candidate.found.cost.energy + candidate.copy.energy()};
}

/// The objective, and then what breaks a tie in it.
static std::pair<double, double> score(Objective objective, Joules energy,
                                       double cycles) {
  if (objective == Objective::Latency)
    return {cycles, energy.value};
  return {objective == Objective::Edp ? energy.value * cycles : energy.value,
          cycles};
}

/// The best of `candidates`, with a gap that covers all their searches.
static Plan choose(llvm::ArrayRef<Candidate> candidates, Objective objective,
                   Hertz clock) {
  const auto trueScore = [&](const Candidate &candidate) {
    const auto [cycles, energy] = totalOf(candidate, clock);
    return score(objective, energy, cycles);
  };
  const Candidate &best =
      *llvm::min_element(candidates, [&](const auto &a, const auto &b) {
        return trueScore(a) < trueScore(b);
      });
  const auto searched = [&](const SearchResult &found) {
    return score(objective, found.searchEnergy, found.searchCycles).first;
  };
  double least = std::numeric_limits<double>::infinity();
  for (const Candidate &candidate : candidates)
    least = std::min(least, searched(candidate.found));

  Plan plan{best.found.mapping, best.weightOperand, SearchStatus::Optimal};
  for (const SearchResult &found :
       llvm::map_range(candidates, std::mem_fn(&Candidate::found))) {
    const double value = searched(found);
    const double gap =
        value == least ? found.gap : least / value * (1 + found.gap) - 1;
    if (!found.optimal && gap >= 0) {
      plan.status = SearchStatus::Bounded;
      plan.gap = std::max(plan.gap, gap);
    }
  }
  return plan;
}

bool AcceleratorDevice::needsPlan(const Kernel &kernel) const {
  const auto *nest = std::get_if<LoopNest>(&kernel);
  return nest && nest->isContraction() &&
         llvm::none_of(nest->dims,
                       [](const Dim &dim) { return dim.size == 0; });
}

/// Whether the source program has made any of the mapper's choices.
static bool isTiled(const GraphOp &op) {
  return op.schedule && !op.schedule->loops.empty();
}

llvm::Expected<std::vector<Schedule>>
AcceleratorDevice::bestTilings(const GraphOp &op, const TilingRules &rules,
                               size_t count) const {
  if (!needsPlan(*op.kernel))
    return makeError(op.loc, op.name + " runs on the vector unit, whose cost "
                                       "does not depend on tiles; ask about a "
                                       "convolution or a matmul");
  auto tilings = rankTilings(op, arch, options, rules, count);
  if (!tilings)
    return blame(tilings.takeError(), op);
  return tilings;
}

llvm::Expected<Plan> AcceleratorDevice::plan(const GraphOp &op) const {
  if (isTiled(op)) {
    llvm::Expected<Plan> bound = planSchedule(op, arch, options);
    if (!bound)
      return blame(bound.takeError(), op);
    return bound;
  }
  llvm::Expected<std::vector<Candidate>> candidates =
      searchBindings(op, arch, options, SearchKind::Best);
  if (!candidates)
    return candidates.takeError();
  return choose(*candidates, options.objective, arch.clock);
}

llvm::Expected<std::vector<PricedPlan>>
AcceleratorDevice::frontier(const GraphOp &op) const {
  std::vector<Candidate> candidates;
  if (llvm::Error error =
          searchBindings(op, arch, options, SearchKind::Frontier)
              .moveInto(candidates))
    return error;

  const bool complete = llvm::all_of(
      candidates, [](const Candidate &each) { return each.found.optimal; });
  const auto key = [&](size_t i) {
    return std::pair(totalOf(candidates[i], arch.clock), i);
  };
  auto order = llvm::to_vector(llvm::seq(candidates.size()));
  llvm::sort(order, [&](size_t a, size_t b) { return key(a) < key(b); });

  std::vector<PricedPlan> points;
  GraphOp planned = op;
  Joules leastEnergy(std::numeric_limits<double>::infinity());
  for (const size_t i : order) {
    const auto &[weight, found, copy] = candidates[i];
    const Joules energy = totalOf(candidates[i], arch.clock).second;
    if (energy >= leastEnergy)
      continue;
    leastEnergy = energy;
    planned.plan = {found.mapping, weight,
                    complete ? SearchStatus::Optimal : SearchStatus::Bounded,
                    found.gap};
    llvm::Expected<Cost> cost = price(planned);
    if (!cost)
      return cost.takeError();
    points.push_back({*planned.plan, std::move(*cost)});
  }
  return points;
}

static llvm::Expected<Cost> priceContraction(const GraphOp &op,
                                             const Accelerator &chip) {
  if (!op.plan)
    return makeError(op.loc, op.name + " has no mapping",
                     {{{}, "run perf-map first"}});
  const Mapping &mapping = op.plan->mapping;
  const unsigned weight = op.plan->weightOperand;
  llvm::Expected<fusion::BoundPass> pass = fusion::bindPass(op, weight, chip);
  if (!pass)
    return pass.takeError();
  const auto &[problem, arch] = *pass;
  if (llvm::Error error = verifyMapping(problem, arch, mapping, op.loc))
    return noteFusion(std::move(error), op);
  llvm::Expected<NestCost> cost = evaluateMapping(problem, arch, mapping);
  if (!cost)
    return cost.takeError();
  if (llvm::Error error = checkInvariants(problem, arch, mapping, *cost))
    return error;
  llvm::Expected<Cost> copy = priceCopy(op, weight, chip);
  if (!copy)
    return copy.takeError();
  Cost bill = billOf(problem, arch, *cost);
  bill.append(*copy);
  if (llvm::Error error = fusion::repeat(bill, fusion::passesOf(op)))
    return error;
  return bill;
}

llvm::Expected<Cost> AcceleratorDevice::price(const GraphOp &op) const {
  if (op.schedule && !op.plan && needsPlan(*op.kernel)) {
    GraphOp planned = op;
    if (llvm::Error error = plan(op).moveInto(planned.plan))
      return error;
    return AcceleratorDevice::price(planned);
  }
  llvm::Expected<Cost> vector = fusion::priceBesideArray(op, arch);
  if (!vector)
    return blame(vector.takeError(), op);
  if (!needsPlan(*op.kernel))
    return vector;
  llvm::Expected<Cost> cost = priceContraction(op, arch);
  if (!cost)
    return blame(cost.takeError(), op);
  cost->append(*vector);
  return cost;
}

ElementType AcceleratorDevice::costedType(ElementType type) const {
  return storedType(arch, type, TensorKind::Parameter) == type
             ? type
             : storedType(arch, type, TensorKind::Activation);
}

Bytes AcceleratorDevice::storedSize(const GraphTensor &tensor) const {
  const unsigned stage = tensor.kind == TensorKind::Parameter
                             ? residentStage(arch).value_or(0)
                             : 0;
  const ElementType type = tensor.keepsType
                               ? tensor.type
                               : storedType(arch, tensor.type, tensor.kind);
  const unsigned bits = arch.memory(stage)->wordBits.value_or(type.bits);
  return Bytes(std::ceil(double(tensor.elements) * bits / 8));
}

/// Of all instances; infinite if it is unlimited.
static Bytes sizeOf(const Accelerator &arch, unsigned stage) {
  const std::optional<int64_t> bits = arch.memory(stage)->capacityBits;
  return Bytes(bits ? double(*bits) / 8 * double(arch.instances(stage))
                    : std::numeric_limits<double>::infinity());
}

std::optional<Bytes> AcceleratorDevice::capacity() const {
  Bytes size = sizeOf(arch, 0);
  if (const std::optional<unsigned> stage = residentStage(arch))
    size += sizeOf(arch, *stage);
  return std::isinf(size.value) ? std::nullopt : std::optional(size);
}

Shortfall AcceleratorDevice::shortfall(Bytes peak, Bytes parameters) const {
  const std::optional<unsigned> stage = residentStage(arch);
  const Bytes inner = stage ? parameters - sizeOf(arch, *stage) : Bytes();
  const Bytes outer = (stage ? peak - parameters : peak) - sizeOf(arch, 0);
  if (stage && inner > outer)
    return {std::max(inner, Bytes()), parameters, *stage};
  return {std::max(outer, Bytes()), stage ? peak - parameters : peak, 0};
}

} // namespace perf
