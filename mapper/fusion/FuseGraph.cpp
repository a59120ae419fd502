#include "mapper/fusion/FuseGraph.h"

#include "mapper/fusion/Candidates.h"
#include "mapper/fusion/FusedDevice.h"
#include "mapper/fusion/Prefetch.h"
#include "mapper/fusion/Resolve.h"
#include "mapper/fusion/Settings.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace perf::fusion {

/// The searches for fused mappings may take this many work limits in all.
constexpr double workLimits = 2;
/// A graph of at most this many kernels goes on to every tiling, for as long as
/// the work is under this share of that.
constexpr size_t fewKernels = 4;
constexpr double wideShare = 0.25;
/// The work is looked at after every so many new settings of contractions.
constexpr size_t batchSize = 8;
/// Groups are kept short enough that kernels x reach^2 is at most this.
constexpr double mostListed = 262'144;

namespace {

struct Group {
  size_t from = 0, to = 0;
  /// One for each op.
  std::vector<unsigned> settings;
  double saving = 0;
  bool isTiled = false;
};

/// The groups for one choice of resident weights.
struct Variant {
  std::vector<unsigned> residents;
  /// Of loading them.
  Spend start;
  std::vector<Group> groups;
};

class Fuser {
public:
  Fuser(Graph &graph, const Accelerator &arch, const SearchOptions &options)
      : graph(graph), flow(graph, arch), options(options),
        kernels(findKernels(flow)), settings(flow, options) {}

  llvm::Expected<Proof> run(bool isWarm);

private:
  size_t kernelCount() const { return kernels.size() - 1; }
  bool explore(size_t reach, bool everyTiling, double budget);
  std::optional<Spend> spendOf(const Group &group) const;
  std::optional<Spend> adoptBest();
  void prefetch(Spend total);

  Graph &graph;
  const Flow flow;
  const SearchOptions &options;
  std::vector<size_t> kernels;
  Settings settings;
  /// The first has no resident weights.
  std::vector<Variant> variants{1};
};

/// Lists the groups of a space, and evaluates them until the work passes
/// `budget`: kernels alone, whole tensors, and then tiles, each by what they
/// could save. Returns whether it left none out, and proved every mapping.
bool Fuser::explore(size_t reach, bool everyTiling, double budget) {
  std::vector<const Group *> queue;
  for (Variant &variant : variants) {
    variant.groups.clear();
    forEachCandidate(
        flow, {kernels, variant.residents, reach, everyTiling},
        [&](const Candidate &candidate) {
          const auto &[from, to, fusions, saving] = candidate;
          Group group{from,
                      to,
                      {},
                      saving,
                      fusions.front().tiles * fusions.front().blocks > 1};
          for (const auto [place, fusion] : llvm::enumerate(fusions))
            group.settings.push_back(
                settings.intern(kernels[from] + place, fusion));
          variant.groups.push_back(std::move(group));
        });
    llvm::append_range(queue, llvm::make_pointer_range(variant.groups));
  }
  // These need no search, and make sure that there is a path.
  std::vector<unsigned> batch;
  for (const Group &group : variants.front().groups)
    if (group.to == group.from + 1)
      llvm::append_range(batch, group.settings);
  settings.evaluate(batch);
  batch.clear();

  const auto urgency = [](const Group *group) {
    const size_t length = group->to - group->from;
    return std::tuple(length == 1, !group->isTiled,
                      group->saving / double(length));
  };
  llvm::stable_sort(queue, [&](const Group *a, const Group *b) {
    return urgency(a) > urgency(b);
  });
  size_t searches = 0;
  for (const Group *group : queue) {
    // One op without a mapping rules a group out.
    if (llvm::any_of(group->settings, [&](unsigned number) {
          return settings[number].isKnown && !settings[number].spend;
        }))
      continue;
    for (const unsigned number : group->settings) {
      if (settings[number].isKnown || llvm::is_contained(batch, number))
        continue;
      if (batch.empty() && (double(settings.work()) > budget ||
                            (options.shouldStop && options.shouldStop())))
        return false;
      batch.push_back(number);
      searches += flow.isContraction(settings[number].op) ? 1 : 0;
    }
    if (searches >= batchSize || batch.size() >= 32 * batchSize) {
      settings.evaluate(batch);
      batch.clear();
      searches = 0;
    }
  }
  settings.evaluate(batch);
  return settings.areProved();
}

/// None unless all of its ops have been priced.
std::optional<Spend> Fuser::spendOf(const Group &group) const {
  Spend sum;
  const size_t first = kernels[group.from];
  for (const auto [place, number] : llvm::enumerate(group.settings)) {
    const Setting &setting = settings[number];
    if (!setting.spend ||
        (setting.plan && place + 1 < group.settings.size() &&
         settings[group.settings[place + 1]].fusion.joined &&
         !flow.finishesSums(first + place, setting.plan->mapping)))
      return std::nullopt;
    sum = sum + *setting.spend;
  }
  const auto runs = double(graph.ops[first].count);
  return Spend{sum.joules * runs, sum.cycles * runs};
}

/// Gives the graph the best groups. None if some op cannot be priced.
std::optional<Spend> Fuser::adoptBest() {
  std::optional<Spend> best;
  std::vector<const Group *> chosen;
  for (const Variant &variant : variants) {
    std::vector<Step> steps;
    std::vector<const Group *> groups;
    for (const Group &group : variant.groups) {
      if (const std::optional<Spend> spend = spendOf(group)) {
        steps.push_back({group.from, group.to, *spend});
        groups.push_back(&group);
      }
    }
    const std::optional<Path> path =
        findBestPath(steps, kernelCount(), variant.start, options.objective);
    if (!path || (best && !path->spend.beats(*best, options.objective)))
      continue;
    best = path->spend;
    chosen.clear();
    for (const size_t step : path->steps)
      chosen.push_back(groups[step]);
  }
  unsigned number = 0;
  for (const Group *group : chosen) {
    const bool isAlone = group->settings.size() == 1;
    number += isAlone ? 0 : 1;
    for (const auto [place, setting] : llvm::enumerate(group->settings)) {
      GraphOp &op = graph.ops[kernels[group->from] + place];
      op.fusion = settings[setting].fusion;
      op.fusion.group = isAlone ? 0 : number;
      if (const Plan *plan = settings[setting].plan)
        op.plan = *plan;
    }
  }
  return best;
}

/// Prefetches wherever that lowers the objective of a run that takes `total`.
void Fuser::prefetch(Spend total) {
  const Accelerator &arch = flow.arch;
  Prefetcher prefetcher(graph, arch);
  for (auto [index, op] : llvm::enumerate(graph.ops)) {
    if (!op.plan)
      continue;
    const int64_t bytes = prefetcher.usefulBytes(index);
    const auto [cycles, energy] = prefetcher.effect(index, double(bytes));
    const auto runs = double(op.count);
    const Joules extra = energy - arch.leakage * (cycles / arch.clock);
    const Spend after = total + Spend{extra.value * runs, -cycles * runs};
    if (cycles > 0 && after.beats(total, options.objective)) {
      op.fusion.prefetch = bytes;
      prefetcher.book(index, double(bytes));
      total = after;
    }
  }
}

llvm::Expected<Proof> Fuser::run(bool isWarm) {
  if (std::vector<unsigned> residents = chooseResidents(flow, isWarm);
      !residents.empty()) {
    const Cost load = isWarm ? Cost() : priceLoad(graph, residents, flow.arch);
    variants.push_back(
        {std::move(residents),
         {load.energy().value, std::round(load.latency * flow.arch.clock)}});
  }
  const size_t reach = std::clamp<size_t>(
      size_t(std::sqrt(mostListed / double(kernelCount() + 1))), 2,
      longestGroup);
  const double budget = workLimits * double(options.workLimit);
  Proof proof = Proof::Bounded;
  if (explore(reach, /*everyTiling=*/false, budget) &&
      (reach == longestGroup || groupMemories(flow.arch).empty()))
    proof = Proof::Optimal;
  if (proof == Proof::Optimal && kernelCount() <= fewKernels &&
      explore(reach, /*everyTiling=*/true, budget * wideShare))
    proof = Proof::Complete;

  const std::optional<Spend> total = adoptBest();
  // The op that cannot be priced gives its own error when the graph is.
  if (!total)
    return Proof::Bounded;
  if (llvm::Error error = resolveFusion(graph, flow.arch))
    return error;
  prefetch(*total);
  return proof;
}

} // namespace

llvm::Expected<Proof> fuseGraph(Graph &graph, const Accelerator &arch,
                                const SearchOptions &options, bool isWarm) {
  return Fuser(graph, arch, options).run(isWarm);
}

} // namespace perf::fusion
