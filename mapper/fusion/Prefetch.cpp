#include "mapper/fusion/Prefetch.h"

#include "cost-models/Compose.h"
#include "cost-models/Queries.h"
#include "cost-models/loop-nest/Evaluate.h"
#include "cost-models/loop-nest/Verify.h"
#include "mapper/fusion/Cut.h"
#include "mapper/fusion/Memories.h"
#include "mapper/fusion/Pass.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numeric>

namespace perf::fusion {

/// Weights load at most this many ops early.
constexpr size_t farthest = 256;

/// In bits a cycle; infinite if neither port is limited.
static double rateOf(const Memory &memory, std::optional<double> own) {
  return std::min<double>(own.value_or(INFINITY),
                          memory.sharedRate.value_or(INFINITY));
}
static double readRate(const Memory &memory) {
  return rateOf(memory, memory.readRate);
}
static double writeRate(const Memory &memory) {
  return rateOf(memory, memory.writeRate);
}

std::optional<Prefetcher::Load> Prefetcher::measure(const GraphOp &op) const {
  if (!op.plan)
    return std::nullopt;
  const Mapping &mapping = op.plan->mapping;
  const std::optional<BoundPass> pass =
      llvm::expectedToOptional(bindPass(op, op.plan->weightOperand, arch));
  if (!pass ||
      llvm::errorToBool(verifyMapping(pass->problem, pass->arch, mapping)))
    return std::nullopt;
  const Problem &problem = pass->problem;
  const std::optional<NestCost> cost =
      llvm::expectedToOptional(evaluateMapping(problem, pass->arch, mapping));
  if (!cost)
    return std::nullopt;

  const unsigned stage = *weightMemory(arch);
  const Memory &outer = *arch.memory(0), &inner = *arch.memory(stage);
  const StageMapping &placed = mapping.stages[stage];
  const auto passes = double(passesOf(op));
  Load load{.isSparse = cost->sparse.has_value(),
            .cycles = double(cost->cycles) * passes,
            .outerCycles = double(cost->stages[0].portCycles) * passes,
            .innerCycles = double(cost->stages[stage].portCycles) * passes,
            .spareBits = capacityOf(pass->arch, stage),
            .keepsWeights = contains(placed.keep, WeightSlot)};
  load.leastCycles =
      std::max(double(cost->computeCycles + cost->stallCycles),
               double(cost->stages[0].tensors[OutputSlot].updates) *
                   problem.lastWriteBits(arch, 0) / writeRate(outer));
  for (const StageCost &each : llvm::drop_begin(cost->stages))
    load.leastCycles = std::max(load.leastCycles, double(each.portCycles));
  for (const Slot slot : allSlots)
    load.spareBits -= double(cost->stages[stage].tensors[slot].tileElements) *
                      problem.bitsIn(inner, slot) *
                      (placed.buffering == Buffering::Double ? 2 : 1);
  load.spareBits = std::max(load.spareBits, 0.0);

  const auto &nest = std::get<LoopNest>(*op.kernel);
  const TensorAccess &weights = nest.inputs[op.plan->weightOperand];
  if (weights.kind == TensorKind::Parameter &&
      pass->arch.home(WeightSlot) == 0) {
    const double elements = elementsOf(nest, weights);
    load.outerBits = elements * problem.bitsIn(outer, WeightSlot);
    load.innerBits = elements * problem.bitsIn(inner, WeightSlot);
    load.keepsAllWeights =
        double(cost->stages[stage].tensors[WeightSlot].tileElements) ==
        elements;
  }
  return load;
}

const std::optional<Prefetcher::Load> &Prefetcher::loadOf(size_t op) {
  if (classes.empty())
    classes = classifyOps(graph);
  const auto [entry, isNew] = loads.try_emplace(classes[op]);
  if (isNew)
    entry->second = measure(graph.ops[op]);
  return entry->second;
}

Prefetcher::Slack &Prefetcher::slackOf(size_t index) {
  slacks.resize(graph.ops.size());
  if (slacks[index])
    return *slacks[index];
  Slack &slack = slacks[index].emplace();
  const GraphOp &op = graph.ops[index];
  const unsigned stage = *weightMemory(arch);
  if (!isContraction(op)) {
    const unsigned shares = op.fusion.derived.weightShares;
    if (op.kernel && shares < sharesInMemory)
      slack.room =
          capacityOf(arch, stage) * (sharesInMemory - shares) / sharesInMemory;
    return slack;
  }
  const std::optional<Load> &load = loadOf(index);
  slack.isKnown = load.has_value();
  if (!load || load->isSparse)
    return slack;
  const auto idleBits = [&](double busy, double rate) {
    return std::isinf(rate) ? rate : (load->cycles - busy) * rate;
  };
  slack = {idleBits(load->outerCycles, readRate(*arch.memory(0))),
           idleBits(load->innerCycles, writeRate(*arch.memory(stage))),
           load->spareBits};
  return slack;
}

std::optional<std::vector<double>> Prefetcher::borrow(size_t index,
                                                      double bits) {
  const GraphOp &op = graph.ops[index];
  const Load &own = *loadOf(index);
  const double widening = own.innerBits / own.outerBits;
  std::vector<double> loans;
  while (bits > 0 && loans.size() < std::min(index, farthest)) {
    const size_t lender = index - 1 - loans.size();
    if (graph.ops[lender].count != op.count ||
        graph.ops[lender].phase != op.phase)
      break;
    const Slack &slack = slackOf(lender);
    if (!slack.isKnown)
      return std::nullopt;
    // What loads during this op or before it must fit beside it.
    bits = std::clamp(slack.room / widening, 0.0, bits);
    loans.push_back(
        std::clamp(std::min(slack.outer, slack.inner / widening), 0.0, bits));
    bits -= loans.back();
  }
  return loans;
}

std::optional<Prefetcher::Limit> Prefetcher::limit(size_t index) {
  const GraphOp &op = graph.ops[index];
  if (!weightMemory(arch))
    return Limit{0, "as no memory outside the arrays holds weights"};
  if (!isContraction(op) || passesOf(op) > 1)
    return Limit{0, "as it is not a contraction that runs in one pass"};
  const std::optional<Load> &own = loadOf(index);
  if (!own)
    return std::nullopt;
  if (own->isSparse)
    return Limit{0, "as it is sparse"};
  if (own->outerBits == 0)
    return Limit{0, "as it reads no parameter from the outermost memory"};

  Limit most{own->outerBits, "which is all of its weights"};
  if (!own->keepsAllWeights && own->spareBits < own->innerBits)
    most = {own->spareBits * own->outerBits / own->innerBits,
            "which is all the room that its mapping leaves"};
  const std::optional<std::vector<double>> loans = borrow(index, most.bytes);
  if (!loans)
    return std::nullopt;
  const double lent = std::accumulate(loans->begin(), loans->end(), 0.0);
  if (std::round(lent) < std::floor(most.bytes))
    most = {lent,
            "which is all that the ops before it leave time and room for"};
  return Limit{std::floor(most.bytes / 8), most.reason};
}

void Prefetcher::book(size_t index, double bytes) {
  const Load &own = *loadOf(index);
  const double widening = own.innerBits / own.outerBits;
  double waiting = bytes * 8;
  if (!own.keepsAllWeights)
    slackOf(index).room -= waiting * widening;
  size_t lender = index;
  for (const double loan :
       borrow(index, waiting).value_or(std::vector<double>())) {
    Slack &slack = slackOf(--lender);
    slack.outer -= loan;
    slack.inner -= loan * widening;
    slack.room -= waiting * widening;
    waiting -= loan;
  }
}

Prefetcher::Effect Prefetcher::effect(size_t op, double bytes) {
  if (bytes == 0 || !weightMemory(arch))
    return {};
  const std::optional<Load> &load = loadOf(op);
  if (!load || load->outerBits == 0)
    return {};
  const Memory &inner = *arch.memory(*weightMemory(arch));
  const double detour =
      load->keepsWeights ? 0 : bytes * 8 * load->innerBits / load->outerBits;
  const double cycles = std::ceil(
      std::max({load->leastCycles,
                load->outerCycles - bytes * 8 / readRate(*arch.memory(0)),
                load->innerCycles + detour / readRate(inner)}));
  return {load->cycles - cycles,
          detour * (inner.readEnergyPerBit + inner.writeEnergyPerBit)};
}

int64_t Prefetcher::usefulBytes(size_t op) {
  const double outerRate = readRate(*arch.memory(0));
  if (!weightMemory(arch) || std::isinf(outerRate) || !loadOf(op))
    return 0;
  const Load &load = *loadOf(op);
  if (load.outerCycles <= load.leastCycles)
    return 0;
  const std::optional<Limit> most = limit(op);
  if (!most || most->bytes == 0)
    return 0;
  double bits = (load.outerCycles - load.leastCycles) * outerRate;
  if (!load.keepsWeights)
    bits =
        std::min(bits, (load.outerCycles - load.innerCycles) /
                           (1 / outerRate +
                            load.innerBits / load.outerBits /
                                readRate(*arch.memory(*weightMemory(arch)))));
  return int64_t(std::clamp(std::ceil(bits / 8), 0.0, most->bytes));
}

} // namespace perf::fusion
