#include "cost-models/parallel/MicroBatch.h"

#include "cost-models/Queries.h"
#include "cost-models/graph/Bodies.h"
#include "cost-models/graph/Expand.h"
#include "cost-models/parallel/Adapters.h"
#include "cost-models/parallel/Shard.h"

#include "llvm/ADT/STLExtras.h"

using llvm::Error;
using llvm::Expected;

namespace perf::parallel {

void Traffic::add(const Traffic &other, double times) {
  time += other.time * times;
  energy += other.energy * times;
  byLevel.resize(std::max(byLevel.size(), other.byLevel.size()));
  for (const auto [sum, part] : llvm::zip(byLevel, other.byLevel))
    sum += part * times;
}

Expected<Traffic> trafficOf(const Collective &collective,
                            const Cluster &cluster) {
  if (collective.onlyBackward || collective.group.size < 2 ||
      collective.size == Bytes())
    return Traffic();
  Expected<network::CollectiveCost> cost =
      network::priceCollective(collective, cluster);
  if (!cost)
    return cost.takeError();
  return Traffic{
      cost->time, {cost->byLevel.begin(), cost->byLevel.end()}, cost->energy};
}

void Parameters::add(const Parameters &other, double times) {
  all += other.all * times;
  trained += other.trained * times;
  state += other.state * times;
  trainedElements += other.trainedElements * times;
  update += other.update * times;
  updateEnergy += other.updateEnergy * times;
}

namespace {
/// What a forward op hands down to every op that is made from it. It travels as
/// the last of their `sources`.
struct Tag {
  size_t segment = 0;
  bool narrow = false, expert = false;

  int64_t packed() const {
    return int64_t(segment) * 4 + (narrow ? 2 : 0) + (expert ? 1 : 0);
  }
  static Tag of(const GraphOp &op) {
    const int64_t bits = op.sources.back();
    return {size_t(bits / 4), (bits & 2) != 0, (bits & 1) != 0};
  }
};
} // namespace

/// Only the factors are narrow: tensors are stored as they were.
static void narrowMatmuls(Graph &graph, ElementType type) {
  for (GraphOp &op : graph.ops) {
    if (!op.kernel || !Tag::of(op).narrow)
      continue;
    if (auto *grouped = std::get_if<GroupedMatmul>(&*op.kernel))
      grouped->type = grouped->weightType = type;
    if (isContraction(op))
      for (const unsigned factor : {0U, 1U})
        std::get<LoopNest>(*op.kernel).inputs[factor].type = type;
  }
}

static Error addPasses(const PricedGraph &priced, const Cluster &cluster,
                       MicroBatch &batch) {
  for (const auto [index, op] : llvm::enumerate(priced.graph.ops)) {
    const Tag tag = Tag::of(op);
    Segment &segment = batch.segments[tag.segment];
    RoundCost &round = batch.rounds[tag.segment];
    const double runs = double(op.count) / double(segment.rounds);
    const Seconds time = priced.costs[index].latency * runs;
    const Joules energy = priced.costs[index].energy() * runs;
    if (op.phase == OpPhase::Optimizer) {
      round.parameters[tag.expert].add({.update = time, .updateEnergy = energy},
                                       1);
      continue;
    }
    PassCost &pass = round.passes[op.phase != OpPhase::Forward];
    if (op.collective) {
      Expected<Traffic> traffic = trafficOf(*op.collective, cluster);
      if (!traffic)
        return traffic.takeError();
      pass.traffic.at(unsigned(op.collective->axis)).add(*traffic, runs);
    }
    pass.launches += op.fusion.joined ? 0 : runs;
    pass.energy += energy;
    segment.weight += time.value;
    const auto *attention = kernelOf<Attention>(op);
    if (attention)
      pass.attentionMacs +=
          double(attention->batch * attention->heads *
                 attention->visiblePairs() * attention->macsEach()) *
          runs;
    if (attention)
      pass.attention += time;
    else if (macsOf(op) == 0)
      pass.vector += time;
    else if (tag.expert)
      (tag.narrow ? pass.narrowExperts : pass.experts) += time;
    else
      (tag.narrow ? pass.narrowMatrix : pass.matrix) += time;
  }
  return Error::success();
}

/// A parameter belongs to the first segment that reads it.
static void addParameters(const PricedGraph &priced,
                          const ShardedGraph &sharded, MicroBatch &batch) {
  const std::vector<GraphTensor> &tensors = priced.graph.tensors;
  std::vector<Parameters> owns(tensors.size());
  Bytes stored;
  int64_t largest = 0;
  for (const auto [index, tensor] : llvm::enumerate(tensors)) {
    if (tensor.role == TensorRole::State) {
      owns[tensor.owner].state += sizeOf(tensor);
    } else if (tensor.role == TensorRole::Gradient) {
      owns[tensor.owner].trained = sizeOf(tensors[tensor.owner]);
      owns[tensor.owner].trainedElements =
          double(tensors[tensor.owner].elements);
    } else if (tensor.kind == TensorKind::Parameter) {
      stored += owns[index].all = sizeOf(tensor);
      if (tensor.elements > largest)
        std::tie(largest, batch.type) = std::tie(tensor.elements, tensor.type);
    }
  }
  std::vector<std::optional<size_t>> homes(tensors.size());
  for (const GraphOp &op : priced.graph.ops) {
    const size_t segment = Tag::of(op).segment;
    for (const unsigned read : op.inputs) {
      if (op.phase == OpPhase::Forward && homes[read] && homes[read] != segment)
        batch.rounds[segment].borrowed.add(
            owns[read], 1 / double(batch.segments[segment].rounds));
      homes[read] = homes[read].value_or(segment);
    }
  }
  for (const auto [index, own] : llvm::enumerate(owns)) {
    if (own.all == Bytes())
      continue;
    // An accelerator stores them in its own type.
    const double scale = priced.totals.parameterMemory / stored;
    own.all = own.all * scale;
    own.trained = own.trained * scale;
    const bool expert =
        index < sharded.isExpert.size() && sharded.isExpert[index];
    if (expert)
      batch.expertParts = std::max(batch.expertParts, sharded.parts[index]);
    const size_t home = homes[index].value_or(0);
    batch.rounds[home].parameters[expert].add(
        own, 1 / double(batch.segments[home].rounds));
  }
}

/// Shares out what the graph saves among the segments whose gradients read it,
/// and finds what each needs besides.
static void addActivations(const PricedGraph &priced, const TrainingJob &job,
                           MicroBatch &batch) {
  const Graph &graph = priced.graph;
  const MemoryUse &memory = priced.totals.memory;
  std::vector<bool> isLater(graph.tensors.size());
  std::vector<bool> isMade(graph.tensors.size());
  // The last segment that reads a saved tensor, and whether all that do are
  // narrow matmuls, which save their narrow copy.
  std::map<unsigned, Tag> keepers;
  for (const GraphOp &op : graph.ops) {
    Tag tag = Tag::of(op);
    tag.narrow = tag.narrow && op.phase == OpPhase::Backward;
    for (const unsigned read : op.inputs)
      if (op.phase != OpPhase::Forward && isMade[read] && !isLater[read])
        keepers.try_emplace(read, tag).first->second.narrow &= tag.narrow;
    for (const unsigned made : op.outputs) {
      isMade[made] = graph.tensors[made].kind == TensorKind::Activation;
      isLater[made] = op.phase != OpPhase::Forward;
    }
  }
  std::vector<Bytes> wide(batch.rounds.size());
  Bytes total;
  for (const auto &[index, tag] : keepers) {
    const GraphTensor &tensor = graph.tensors[index];
    const Bytes size = sizeOf(tensor);
    wide[tag.segment] += size;
    total += size * double(batch.segments[tag.segment].rounds);
    batch.rounds[tag.segment].saved +=
        tag.narrow && job.matmulType
            ? size * job.matmulType->bits / tensor.type.bits
            : size;
  }
  const double scale = total > Bytes() ? memory.saved / total : 0;
  std::vector<Bytes> upTo;
  Bytes sum;
  for (const auto [segment, round, own] :
       llvm::zip_equal(batch.segments, batch.rounds, wide)) {
    round.saved = round.saved * scale;
    upTo.push_back(sum += own * scale * double(segment.rounds));
  }
  // A graph holds its results to its end, and a stage does not.
  Bytes results;
  size_t firstResult = batch.rounds.size();
  for (const auto [op, alive] : llvm::zip_equal(graph.ops, memory.during)) {
    const size_t segment = Tag::of(op).segment;
    RoundCost &round = batch.rounds[segment];
    for (const unsigned made : op.outputs) {
      if (op.phase != OpPhase::Forward || !graph.tensors[made].isResult)
        continue;
      round.results += double(graph.tensors[made].elements);
      results += sizeOf(graph.tensors[made]);
      firstResult = std::min(firstResult, segment);
    }
    if (op.phase != OpPhase::Optimizer)
      round.working = std::max(
          round.working, alive.activations + alive.workspace - upTo[segment] -
                             (segment < firstResult ? results : Bytes()));
  }
}

RankGroup replicaGroup(const MicroBatch &batch, const Layout &layout,
                       size_t kind) {
  const int64_t ranks = layout.dp * layout.cp * layout.tp;
  const int64_t stride =
      kind == 0 ? layout.tp : std::min(batch.expertParts, ranks);
  return {.size = ranks / stride, .stride = stride, .everywhere = true};
}

/// Leaves each of the optimizer's kernels one replica's part of its cost.
static void shardUpdates(PricedGraph &priced, const MicroBatch &batch,
                         const Layout &layout) {
  for (const auto [index, op] : llvm::enumerate(priced.graph.ops)) {
    if (op.phase != OpPhase::Optimizer)
      continue;
    const auto parts =
        double(replicaGroup(batch, layout, Tag::of(op).expert ? 1 : 0).size);
    Cost cost = priced.costs[index];
    cost.latency = cost.latency / parts;
    cost.vectorLatency = cost.vectorLatency / parts;
    for (CostItem &item : cost.items)
      item.unitEnergy = item.unitEnergy / parts;
    priced.costs.classes[index] = unsigned(priced.costs.distinct.size());
    priced.costs.distinct.push_back(std::move(cost));
  }
}

/// What crosses the end of each segment of `forward`.
static void addHanded(const Graph &forward, MicroBatch &batch) {
  std::vector<size_t> lastReader(forward.tensors.size());
  for (const GraphOp &op : forward.ops)
    for (const unsigned read : op.inputs)
      lastReader[read] = Tag::of(op).segment;
  std::vector<Bytes> ending(batch.rounds.size());
  Bytes crossing;
  for (const auto [index, segment] : llvm::enumerate(batch.segments)) {
    for (size_t op = segment.first; op < segment.end; ++op) {
      for (const unsigned made : forward.ops[op].outputs) {
        if (lastReader[made] <= index)
          continue;
        crossing += sizeOf(forward.tensors[made]);
        ending[lastReader[made]] += sizeOf(forward.tensors[made]);
      }
    }
    batch.rounds[index].handed = crossing = crossing - ending[index];
  }
}

/// The MACs of both passes over those of the first. Fused attention's second
/// product of scores is recomputation.
static double passRatio(const Graph &step) {
  double forward = 0;
  double backward = 0;
  for (const GraphOp &op : step.ops) {
    double macs = macsOf(op) * double(op.count);
    if (const auto *own = kernelOf<Attention>(op); own && own->backward)
      macs *= 1 - double(own->keyWidth) / double(own->macsEach());
    forward += op.phase == OpPhase::Forward ? macs : 0;
    backward += op.phase == OpPhase::Backward ? macs : 0;
  }
  return forward > 0 ? 1 + backward / forward : 0;
}

static void tagOps(ShardedGraph &sharded, const TrainingJob &job,
                   llvm::ArrayRef<Segment> segments) {
  Graph &graph = sharded.graph;
  const std::vector<bool> inLayer = findLayers(graph);
  for (const auto [index, segment] : llvm::enumerate(segments)) {
    for (size_t at = segment.first; at < segment.end; ++at) {
      GraphOp &op = graph.ops[at];
      const std::optional<unsigned> weight = weightOf(op, graph);
      const bool isOwn = weight && op.inputs[*weight] < sharded.parts.size();
      op.sources.push_back(Tag{index, job.matmulType && isOwn && inLayer[at],
                               kernelOf<GroupedMatmul>(op) != nullptr}
                               .packed());
    }
  }
}

Expected<MicroBatch> priceMicroBatch(Graph forward, const TrainingJob &job,
                                     const Chip &chip, const Cluster &cluster,
                                     TrainingDetail *detail) {
  MicroBatch batch;
  for (const GraphOp &op : forward.ops)
    batch.macs += macsOf(op) * double(op.count);
  Expected<ShardedGraph> sharded = shardGraph(std::move(forward), job.layout);
  if (!sharded)
    return sharded.takeError();
  Graph &graph = sharded->graph;

  graph::BackwardOptions options{.optimizer = job.optimizer,
                                 .recompute = job.recompute};
  if (job.loraRank > 0)
    if (Error error = addAdapters(graph, job).moveInto(options.frozen))
      return error;
  if (!job.fusedAttention) {
    if (Error error = graph::expandAttention(std::move(graph)).moveInto(graph))
      return error;
  } else if (job.recompute == graph::Recompute::None &&
             llvm::any_of(graph.ops, kernelOf<Attention, const GraphOp>)) {
    options.recompute = graph::Recompute::Selective;
  }
  batch.segments = segmentsOf(graph);
  batch.rounds.resize(batch.segments.size());
  for (Segment &segment : batch.segments)
    segment.weight = 0;
  tagOps(*sharded, job, batch.segments);
  addHanded(graph, batch);

  Expected<graph::TrainingStep> step =
      graph::addBackward(std::move(graph), options);
  if (!step)
    return step.takeError();
  batch.macs *= passRatio(step->graph);
  if (job.matmulType)
    narrowMatmuls(step->graph, *job.matmulType);
  Expected<PricedGraph> priced = chip.price(std::move(step->graph));
  if (!priced)
    return priced.takeError();
  if (Error error = addPasses(*priced, cluster, batch))
    return error;
  addParameters(*priced, *sharded, batch);
  addActivations(*priced, job, batch);

  if (detail) {
    if (job.layout.sharding >= Sharding::Zero1)
      shardUpdates(*priced, batch, job.layout);
    for (GraphOp &op : priced->graph.ops)
      op.sources.pop_back();
    detail->assumptions = std::move(sharded->assumptions);
    llvm::append_range(detail->assumptions, step->assumptions);
    llvm::append_range(detail->assumptions, chip.assumptions(priced->graph));
    detail->rank = std::move(*priced);
  }
  return batch;
}

MicroBatch blend(MicroBatch batch, const MicroBatch &full, double share) {
  const auto mix = [&](auto &own, const auto &other) {
    own = own * (1 - share) + other * share;
  };
  for (const auto [round, other] : llvm::zip_equal(batch.rounds, full.rounds)) {
    mix(round.saved, other.saved);
    mix(round.working, other.working);
    PassCost &pass = round.passes.back();
    const PassCost &again = other.passes.back();
    for (const auto time :
         {&PassCost::matrix, &PassCost::experts, &PassCost::narrowMatrix,
          &PassCost::narrowExperts, &PassCost::attention, &PassCost::vector})
      mix(pass.*time, again.*time);
    mix(pass.attentionMacs, again.attentionMacs);
    mix(pass.launches, again.launches);
    mix(pass.energy, again.energy);
    for (const auto [own, more] : llvm::zip(pass.traffic, again.traffic)) {
      own.add(std::exchange(own, {}), 1 - share);
      own.add(more, share);
    }
  }
  return batch;
}

} // namespace perf::parallel
