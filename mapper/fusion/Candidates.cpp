#include "mapper/fusion/Candidates.h"

#include "mapper/fusion/Group.h"

#include "llvm/ADT/STLExtras.h"

namespace perf::fusion {

/// No rank is cut into more parts, unless it is into single points.
constexpr int64_t mostParts = 4096;
/// A block of attention has at least this many keys, in the narrow space.
constexpr int64_t fewestKeys = 16;
/// A group that takes no more of its memory is not cut further, in that space.
constexpr double roomy = 0.5;

std::vector<size_t> findKernels(const Flow &flow) {
  std::vector<size_t> starts;
  for (size_t op = 0; op < flow.graph.ops.size(); ++op) {
    if (op > 0) {
      const size_t leader = starts.back();
      const std::optional<Plan> &plan = flow.graph.ops[leader].plan;
      if (flow.whyNotJoin(leader, op).empty() &&
          (!plan || flow.finishesSums(leader, plan->mapping)))
        continue;
    }
    starts.push_back(op);
  }
  starts.push_back(flow.graph.ops.size());
  return starts;
}

/// Those above 1, rising.
static std::vector<int64_t> partCounts(int64_t size) {
  std::vector<int64_t> divisors;
  for (int64_t parts = 2; parts < size && parts <= mostParts; ++parts)
    if (size % parts == 0)
      divisors.push_back(parts);
  if (size > 1)
    divisors.push_back(size);
  return divisors;
}

namespace {

/// A way to cut the ops of a group so far. Only `tiles`, `split` and what is
/// passed are set in its fusions.
struct Tiling {
  int64_t tiles = 1;
  std::vector<Fusion> fusions;
  unsigned split() const { return fusions.front().split; }
};

class Lister {
public:
  Lister(const Flow &flow, const CandidateSpace &space,
         llvm::function_ref<void(const Candidate &)> visit)
      : flow(flow), ops(flow.graph.ops), space(space), visit(visit),
        memories(groupMemories(flow.arch)), alone(ops.size()) {
    for (const unsigned tensor : space.residents)
      residentBits += double(flow.graph.tensors[tensor].elements) *
                      flow.widthIn(*weightMemory(flow.arch), tensor);
    for (size_t kernel = 0; kernel + 1 < space.kernels.size(); ++kernel)
      for (size_t op = space.kernels[kernel]; op < space.kernels[kernel + 1];
           ++op)
        describe(space.kernels[kernel], op);
  }

  void listFrom(size_t kernel);

private:
  void describe(size_t leader, size_t op);
  bool keepTensors();
  void startTilings();
  void extendTilings();
  void listTilings(int64_t blocks, bool holds, bool fitsWhole);
  bool holdFactors(std::vector<Fusion> &fusions) const;
  double savingOf(llvm::ArrayRef<Fusion> fusions) const;
  void listInMemory(unsigned stage);

  const Flow &flow;
  llvm::ArrayRef<GraphOp> ops;
  const CandidateSpace &space;
  llvm::function_ref<void(const Candidate &)> visit;
  llvm::SmallVector<unsigned, 2> memories;
  double residentBits = 0;
  /// Of each op: what holds in any group.
  std::vector<Fusion> alone;

  // The group in hand: its kernels, its ops, and their fusion in one pass.
  size_t from = 0, to = 0, first = 0, end = 0;
  std::vector<Fusion> whole;
  /// By split, and then by rising tiles. They cover the ops before `tiledEnd`.
  std::vector<Tiling> tilings;
  size_t tiledEnd = 0;
};

void Lister::describe(size_t leader, size_t op) {
  Fusion &fusion = alone[op];
  fusion.joined = op != leader;
  for (const auto [place, tensor] : llvm::enumerate(ops[op].inputs)) {
    const size_t writer = flow.use(tensor).writer;
    if (writer >= leader && writer < op)
      fusion.derived.passed |= bitOf(place);
    else if (llvm::binary_search(space.residents, tensor))
      fusion.setOnChip(place);
  }
  fusion.onChip |= fusion.derived.passed;
}

/// Keeps on chip every tensor that only the group reads. Returns false if the
/// group falls into two that share none.
bool Lister::keepTensors() {
  const auto stays = [&](unsigned tensor) {
    const Flow::Use &use = flow.use(tensor);
    return use.canStay && use.writer >= first && use.lastReader < end;
  };
  whole.assign(alone.begin() + first, alone.begin() + end);
  size_t reached = first;
  for (size_t op = first; op < end; ++op) {
    Fusion &fusion = whole[op - first];
    if (op > reached && !fusion.joined)
      return false;
    for (const auto [place, tensor] : llvm::enumerate(
             llvm::concat<const unsigned>(ops[op].inputs, ops[op].outputs))) {
      if (!stays(tensor))
        continue;
      fusion.setOnChip(place);
      reached = std::max(reached, flow.use(tensor).lastReader);
    }
  }
  return true;
}

void Lister::startTilings() {
  const LoopNest *nest = flow.nest(first);
  tiledEnd = first + 1;
  if (!nest || nest->outputs.empty())
    return;
  const auto sizeOf = [&](const IndexExpr &rank) {
    return rank.empty() ? 1 : nest->dims[rank.front().dim].size;
  };
  const llvm::ArrayRef<IndexExpr> ranks = nest->outputs.front().index;
  for (unsigned split = 0; split < ranks.size(); ++split) {
    if (sizeOf(ranks[split]) == 1)
      continue;
    int64_t outer = 1;
    for (const IndexExpr &rank : ranks.drop_front(split)) {
      for (const int64_t parts : partCounts(sizeOf(rank))) {
        if (parts > mostPasses / outer)
          break;
        Tiling tiling{outer * parts,
                      {{.tiles = outer * parts, .split = split}}};
        if (followCuts(flow, first, tiling.fusions))
          tilings.push_back(std::move(tiling));
      }
      if (sizeOf(rank) > mostPasses / outer)
        break;
      outer *= sizeOf(rank);
    }
  }
}

/// Each further op takes the first op's split if it can, or else the first that
/// matches its inputs.
void Lister::extendTilings() {
  if (tiledEnd == first)
    startTilings();
  for (; tiledEnd < end; ++tiledEnd) {
    const LoopNest *nest = flow.nest(tiledEnd);
    if (!nest || nest->outputs.empty()) {
      tilings.clear();
      continue;
    }
    size_t ranks = nest->outputs.front().index.size();
    for (const TensorAccess &access : nest->inputs)
      ranks = std::max(ranks, access.index.size());
    for (Tiling &tiling : tilings) {
      const unsigned usual = tiling.split();
      tiling.fusions.push_back(alone[tiledEnd]);
      Fusion &fusion = tiling.fusions.back();
      fusion.tiles = tiling.tiles;
      const auto follows = [&](unsigned split) {
        fusion.split = split;
        return followCuts(flow, first, tiling.fusions).has_value();
      };
      bool found = follows(usual);
      for (unsigned split = 0; !found && split < ranks; ++split)
        found = split != usual && follows(split);
      if (!found)
        tiling.fusions.clear();
    }
    llvm::erase_if(tilings,
                   [](const Tiling &each) { return each.fusions.empty(); });
  }
}

/// Holds each factor that successive passes share. Returns whether there is
/// any.
bool Lister::holdFactors(std::vector<Fusion> &fusions) const {
  bool any = false;
  for (auto [place, fusion] : llvm::enumerate(fusions)) {
    if (!flow.isContraction(first + place))
      continue;
    const LoopNest &nest = *flow.nest(first + place);
    const std::optional<Cut> cut = cutOf(nest, fusion);
    for (const unsigned factor : {0U, 1U})
      if (cut && !fusion.isOnChip(factor) &&
          heldMemory(flow.arch, fusion, nest, factor) &&
          fetchesOf(nest.inputs[factor], *cut) < fusion.tiles * fusion.blocks)
        fusion.held |= bitOf(factor);
    any |= fusion.held != 0;
  }
  return any;
}

double Lister::savingOf(llvm::ArrayRef<Fusion> fusions) const {
  double saving = 0;
  for (const auto [place, fusion] : llvm::enumerate(fusions)) {
    const GraphOp &op = ops[first + place];
    for (const auto [operand, tensor] :
         llvm::enumerate(llvm::concat<const unsigned>(op.inputs, op.outputs)))
      if (hasOperand(fusion.derived.inner, operand))
        saving +=
            double(flow.graph.tensors[tensor].elements) * flow.use(tensor).bits;
    if (!flow.isContraction(first + place))
      continue;
    const LoopNest &nest = *flow.nest(first + place);
    const Cut cut = *cutOf(nest, fusion);
    for (const unsigned factor : {0U, 1U}) {
      const TensorAccess &access = nest.inputs[factor];
      const int64_t fetches = hasOperand(fusion.held, factor)
                                  ? fetchesOf(access, cut)
                                  : fusion.tiles * fusion.blocks;
      if (!fusion.isOnChip(factor))
        saving -= (elementsOf(nest, access, cut) * double(fetches) -
                   elementsOf(nest, access)) *
                  flow.use(op.inputs[factor]).bits;
    }
  }
  return saving * double(ops[first].count);
}

/// For each split: the fewest tiles that fit, and the fewest that are roomy.
void Lister::listTilings(int64_t blocks, bool holds, bool fitsWhole) {
  std::vector<Fusion> fusions;
  const auto tryOut = [&](const Tiling *tiling, bool &hasFit) {
    fusions = whole;
    for (auto [place, fusion] : llvm::enumerate(fusions)) {
      fusion.blocks = blocks;
      fusion.tiles = tiling ? tiling->tiles : 1;
      fusion.split = tiling ? tiling->fusions[place].split : 0;
    }
    if (holds && !holdFactors(fusions))
      return false;
    const Verdict verdict = resolveGroup(flow, first, fusions, residentBits);
    if (!verdict.isValid())
      return false;
    const bool isRoomy = verdict.fullness <= roomy;
    const double saving = savingOf(fusions);
    if (space.everyTiling || ((isRoomy || !hasFit) && saving > 0))
      visit({from, to, fusions, saving});
    hasFit = true;
    return isRoomy && !space.everyTiling;
  };
  if (blocks > 1) {
    fitsWhole = false;
    if (tryOut(nullptr, fitsWhole))
      return;
  }
  bool hasFit = false, done = false;
  for (const auto [index, tiling] : llvm::enumerate(tilings)) {
    if (index == 0 || tiling.split() != tilings[index - 1].split()) {
      hasFit = fitsWhole;
      done = false;
    }
    done = done || tryOut(&tiling, hasFit);
  }
}

void Lister::listInMemory(unsigned stage) {
  for (Fusion &fusion : whole)
    fusion.memory = flow.arch.stageName(stage);
  const Verdict verdict = resolveGroup(flow, first, whole, residentBits);
  if (!verdict.fault.empty())
    return;
  if (verdict.isValid())
    visit({from, to, whole, savingOf(whole)});
  if (to - from > longestTiledGroup ||
      (verdict.fullness <= roomy && !space.everyTiling))
    return;
  extendTilings();
  std::vector<int64_t> blocks = {1};
  if (isAttention(flow, first, whole)) {
    const int64_t keys = std::get<RowOp>(*ops[first + 1].kernel).length;
    for (const int64_t count : partCounts(keys))
      if (space.everyTiling ||
          (count >= 4 * blocks.back() && keys / count >= fewestKeys))
        blocks.push_back(count);
  }
  for (const int64_t count : blocks)
    for (const bool holds : {false, true})
      listTilings(count, holds, verdict.isValid());
}

void Lister::listFrom(size_t kernel) {
  from = kernel;
  tiledEnd = first = space.kernels[from];
  tilings.clear();
  const size_t last = std::min(space.kernels.size() - 1,
                               from + (memories.empty() ? 1 : space.reach));
  for (to = from + 1; to <= last; ++to) {
    end = space.kernels[to];
    if (to > from + 1 && !flow.runTogether(first, space.kernels[to - 1]))
      break;
    if (!keepTensors())
      continue;
    if (to > from + 1)
      for (const unsigned stage : memories)
        listInMemory(stage);
    else if (resolveGroup(flow, first, whole, residentBits).isValid())
      visit({from, to, whole});
  }
}

} // namespace

void forEachCandidate(const Flow &flow, const CandidateSpace &space,
                      llvm::function_ref<void(const Candidate &)> visit) {
  Lister lister(flow, space, visit);
  for (size_t kernel = 0; kernel + 1 < space.kernels.size(); ++kernel)
    lister.listFrom(kernel);
}

} // namespace perf::fusion
