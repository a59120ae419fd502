// Walks the hierarchy inward over what each memory keeps and how each array is
// used. Each stage is given the best reuse that it could have on its own.

#include "mapper/floor/Floor.h"

#include "cost-models/sparse/Effects.h"
#include "mapper/fusion/Memories.h"
#include "mapper/search/Layout.h"
#include "mapper/search/Prices.h"
#include "mapper/search/Shape.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <numeric>

namespace perf {

using namespace search;

/// After this many steps, what is left of each branch counts at its ideal.
static constexpr unsigned mostSteps = 4000;
/// Covers the rounding of prices to floats.
static constexpr double margin = 1 - 1e-5;

/// At most the number of distinct elements that `slot` touches.
static double leastElements(const Problem &problem, Slot slot) {
  double elements = 1;
  for (const IndexExpr &rank : problem.index[slot]) {
    double values = 1;
    for (const IndexTerm &term : rank)
      values += double(problem.dims[term.dim].size - 1);
    // In 2 * p + r, two values of r never meet, whatever p is.
    for (const IndexTerm &p : rank)
      for (const IndexTerm &r : rank)
        values = std::max(
            values,
            double(problem.dims[p.dim].size) *
                double(std::min(problem.dims[r.dim].size,
                                p.coefficient /
                                    std::gcd(p.coefficient, r.coefficient))));
    elements *= values;
  }
  return elements;
}

/// The innermost memory that fusion may make the home of a tensor, or else 0.
static unsigned lastHomeOf(const Accelerator &arch) {
  unsigned last = fusion::weightMemory(arch).value_or(0);
  for (const unsigned stage : fusion::groupMemories(arch))
    last = std::max(last, stage);
  return last;
}

namespace {
/// Picojoules and cycles, in the lanes of `Prices`.
using Sums = llvm::SmallVector<double, 8>;

/// Where a stage lies among the arrays.
struct Place {
  unsigned stage = 0;
  /// Its instances at work, and those of them that add to one output.
  double instances = 1, summing = 1;
};

/// The choices from the outermost stage up to `next`.
struct Branch {
  Place next;
  /// For each slot: the innermost memory that keeps it, once there is one, and
  /// what the arrays inside that leave of its traffic.
  PerSlot<Place> keepers = {};
  PerSlot<double> tileShare = {1, 1, 1}, operandShare = {1, 1, 1};
  Sums sums;

  void cross(const ArrayUse &use) {
    next.instances *= use.members;
    next.summing *= use.summing;
    for (const Slot slot : allSlots) {
      tileShare[slot] *= use.tileShare[slot];
      operandShare[slot] *= use.operandShare[slot];
    }
  }
};

class FloorWalk {
public:
  FloorWalk(const Problem &problem, const Accelerator &arch,
            const Mapspace &mapspace, FloorTables &tables,
            std::optional<FusionOutlook> outlook)
      : problem(problem), arch(arch), mapspace(mapspace), tables(tables),
        outlook(outlook), lastHome(outlook ? lastHomeOf(arch) : 0),
        prices(problem, arch), macs(volumeOf(sizesOf(problem))),
        countsRoom(isPerfect() && !mapspace.uneven &&
                   !sparse::hasEffects(problem, arch)) {
    for (const Slot slot : allSlots) {
      least[slot] = leastElements(problem, slot);
      homes[slot] = arch.home(slot);
    }
  }

  void run(const AllowedSpace &rules) {
    const auto arrays = llvm::count_if(arch.stages, [](const Stage &stage) {
      return std::holds_alternative<Array>(stage);
    });
    stages.assign(arch.stages.size() + 1, {});
    for (unsigned stage = arch.stages.size(); stage-- > 0;) {
      Options &own = stages[stage];
      const Options &inner = stages[stage + 1];
      own.keepable = inner.keepable;
      own.ideal = inner.ideal;
      if (const Array *array = arch.array(stage)) {
        own.uses = tables.arrayUses(
            problem, {*array, rules[stage], isPerfect(), arrays == 1,
                      contains(inner.keepable, OutputSlot)});
        ArrayUse best = own.uses->front();
        for (const ArrayUse &use : *own.uses)
          best.merge(use);
        own.ideal.cross(best);
        continue;
      }
      for (const Storage &storage : listStorage(
               arch, stage, rules[stage], {.freeBypass = mapspace.freeBypass}))
        if (!llvm::is_contained(own.keeps, storage.keep)) {
          own.keeps.push_back(storage.keep);
          own.keepable |= storage.keep;
        }
    }
    Branch root{.sums = Sums(prices.laneCount())};
    if (outlook && outlook->cutsSums)
      root.next.summing = macs;
    visit(root);
  }

  CostFloor result() const {
    if (std::isinf(leastEnergy))
      return {};
    CostFloor floor{picojoules(leastEnergy * margin),
                    std::ceil(leastCycles * margin)};
    if (streamsWeights())
      floor.loadCycles =
          least[WeightSlot] * margin *
          *llvm::max_element(llvm::drop_begin(
              prices.serve(0, WeightSlot, /*stalls=*/false).each));
    return floor;
  }

private:
  struct Options {
    llvm::SmallVector<SlotMask, 8> keeps;
    FloorTables::List<ArrayUse> uses;
    /// For each set of slots that arrive, once it has been needed.
    std::array<FloorTables::List<ArrivalRates>, everySlot + 1> rates;
    /// Of this stage and those inside it: the slots that they may keep, and the
    /// best that their arrays can do.
    SlotMask keepable = 0;
    Branch ideal;
  };

  bool isPerfect() const {
    return mapspace.factors == Mapspace::Factors::Perfect;
  }

  bool streamsWeights() const {
    return outlook && !outlook->keepsWeights && homes[WeightSlot] == 0;
  }

  /// Charges the memory at `place` for `count` elements of `slot`.
  void charge(Sums &sums, const Price &price, Place place, Slot slot,
              double count) const {
    const double firstUses =
        slot == OutputSlot ? std::min(count, least[slot] * place.summing) : 0;
    // Weights may be prefetched, which takes energy but no time.
    const bool isHidden = outlook && place.stage == 0 && slot == WeightSlot;
    for (unsigned lane = 0; lane < (isHidden ? 1 : sums.size()); ++lane)
      sums[lane] += (price.each[lane] * count -
                     std::max(price.credit[lane], 0.0F) * firstUses) /
                    (lane == energyLane ? 1 : place.instances);
  }

  /// Charges for `arrived` elements of `slot` at stage `child`, which may be
  /// the MAC, of which the keeper sends `share`.
  void serve(Sums &sums, Place keeper, unsigned child, Slot slot,
             double arrived, double share) const {
    const double served = std::max(arrived * share, least[slot]);
    const bool stalls = child < arch.stages.size() &&
                        arch.memory(child)->buffering == Buffering::Single;
    charge(sums, prices.serve(keeper.stage, slot, stalls), keeper, slot,
           served);
    sums[energyLane] += served * prices.tolls(slot, keeper.stage, child) +
                        arrived * prices.toll(slot, keeper.stage, child);
  }

  llvm::ArrayRef<ArrivalRates> ratesAt(unsigned stage, SlotMask arriving) {
    static constexpr ArrivalRates unknown = {};
    const Memory &memory = *arch.memory(stage);
    if (!countsRoom || !memory.capacityBits || arriving == 0)
      return unknown;
    FloorTables::List<ArrivalRates> &rates = stages[stage].rates[arriving];
    if (!rates) {
      PerSlot<unsigned> bits = {};
      for (const Slot slot : allSlots)
        if (contains(arriving, slot))
          bits[slot] = problem.bitsIn(memory, slot);
      const double copies = memory.buffering == Buffering::Double ? 2 : 1;
      rates = tables.arrivalRates(problem,
                                  double(*memory.capacityBits) / copies, bits);
    }
    return *rates;
  }

  /// Makes the next stage keep `slots`. Each lane takes the tile that suits it.
  void keep(Branch &branch, SlotMask slots) {
    const unsigned stage = branch.next.stage;
    SlotMask arriving = 0;
    for (const Slot slot : allSlots)
      if (contains(slots, slot) && homes[slot] != stage)
        arriving |= maskOf(slot);
    if (stage <= lastHome) {
      if (contains(arriving, WeightSlot) && streamsWeights() &&
          branch.keepers[WeightSlot].stage == 0)
        charge(branch.sums, prices.serve(0, WeightSlot, /*stalls=*/false), {},
               WeightSlot, least[WeightSlot]);
      arriving = 0;
    }
    Sums best(branch.sums.size(), HUGE_VAL);
    for (const ArrivalRates &rates : ratesAt(stage, arriving)) {
      Sums sums = branch.sums;
      for (const Slot slot : allSlots) {
        if (!contains(arriving, slot))
          continue;
        const double arrived = std::max(macs * rates[slot], least[slot]);
        charge(sums, prices.fill(stage, slot), branch.next, slot, arrived);
        serve(sums, branch.keepers[slot], stage, slot, arrived,
              branch.tileShare[slot]);
      }
      for (unsigned lane = 0; lane < sums.size(); ++lane)
        best[lane] = std::min(best[lane], sums[lane]);
    }
    branch.sums = std::move(best);
    for (const Slot slot : allSlots)
      if (contains(slots, slot)) {
        branch.keepers[slot] = branch.next;
        branch.tileShare[slot] = branch.operandShare[slot] = 1;
      }
  }

  /// The least energy and cycles of any mapping that starts as `branch` does.
  std::pair<double, double> complete(const Branch &branch) const {
    const Options &rest = stages[branch.next.stage];
    Sums sums = branch.sums;
    for (const Slot slot : allSlots)
      if (!contains(rest.keepable, slot))
        serve(sums, branch.keepers[slot], arch.stages.size(), slot, macs,
              branch.operandShare[slot] * rest.ideal.operandShare[slot]);
    sums[computeLane] += prices.macCycles * macs /
                         (branch.next.instances * rest.ideal.next.instances);
    const double cycles = *llvm::max_element(llvm::drop_begin(sums));
    return {sums[energyLane] + prices.macEnergy * macs +
                prices.leakage * cycles,
            cycles};
  }

  void visit(const Branch &branch) {
    const unsigned stage = branch.next.stage;
    const auto [energy, cycles] = complete(branch);
    if (std::isinf(cycles) || (energy >= leastEnergy && cycles >= leastCycles))
      return;
    if (stage == arch.stages.size() || steps > mostSteps) {
      leastEnergy = std::min(leastEnergy, energy);
      leastCycles = std::min(leastCycles, cycles);
      return;
    }
    const auto descend = [&](auto choose) {
      Branch next = branch;
      choose(next);
      ++next.next.stage;
      ++steps;
      visit(next);
    };
    for (const SlotMask slots : stages[stage].keeps)
      descend([&](Branch &next) { keep(next, slots); });
    if (stages[stage].uses)
      for (const ArrayUse &use : *stages[stage].uses)
        descend([&](Branch &next) { next.cross(use); });
  }

  const Problem &problem;
  const Accelerator &arch;
  const Mapspace &mapspace;
  FloorTables &tables;
  std::optional<FusionOutlook> outlook;
  unsigned lastHome;
  Prices prices;
  double macs;
  /// Tiles are even and dense, and divide the problem.
  bool countsRoom;
  PerSlot<double> least;
  PerSlot<unsigned> homes;
  /// One for each stage, and one for the MAC.
  std::vector<Options> stages;
  unsigned steps = 0;
  double leastEnergy = HUGE_VAL, leastCycles = HUGE_VAL;
};
} // namespace

/// Lets `arch` do all that a fused pass may do on it.
static void loosenForFusion(Accelerator &arch) {
  const unsigned lastHome = lastHomeOf(arch);
  for (const unsigned stage : fusion::groupMemories(arch))
    std::get<Memory>(arch.stages[stage]).holds |= maskOf(OutputSlot);
  for (unsigned stage = 1; stage <= lastHome; ++stage)
    if (auto *memory = std::get_if<Memory>(&arch.stages[stage]))
      memory->dedicated = false;
  // A pass has other sizes, and its dimensions may take other roles.
  llvm::erase_if(arch.constraints, [&](const Constraint &constraint) {
    return constraint.stage <= lastHome ||
           !std::holds_alternative<KeepRule>(constraint.rule);
  });
  // A prefetch takes its time at the read rate off the slowest port.
  auto &outermost = std::get<Memory>(arch.stages[0]);
  outermost.writeRate.reset();
  if (outermost.readRate)
    outermost.sharedRate.reset();
}

CostFloor floorOf(const Problem &problem, const Accelerator &arch,
                  const Mapspace &mapspace, FloorTables &tables,
                  std::optional<FusionOutlook> outlook) {
  Mapspace widened = mapspace;
  std::optional<Accelerator> looser;
  std::vector<AllowedSpace> spaces = {AllowedSpace(arch.stages.size())};
  if (outlook || !arch.constraints.empty()) {
    // Conditions need the solver, and one may make a tensor bypass its memory.
    looser = arch;
    llvm::erase_if(looser->constraints, [&](const Constraint &constraint) {
      const bool isCondition =
          std::holds_alternative<RequireRule>(constraint.rule);
      widened.freeBypass |= isCondition;
      return isCondition ||
             std::holds_alternative<OrderRule>(constraint.rule) ||
             (std::holds_alternative<BoundRule>(constraint.rule) &&
              mapspace.factors != Mapspace::Factors::Perfect);
    });
    if (outlook)
      loosenForFusion(*looser);
    if (llvm::errorToBool(compileConstraints(problem, *looser, sizesOf(problem))
                              .moveInto(spaces)))
      return {};
  }
  FloorWalk walk(problem, looser ? *looser : arch, widened, tables, outlook);
  for (const AllowedSpace &rules : spaces)
    walk.run(rules);
  return walk.result();
}

} // namespace perf
