#include "cost-models/serving/StepCosts.h"

#include "cost-models/parallel/Adapters.h"
#include "cost-models/parallel/MicroBatch.h"
#include "cost-models/parallel/Shard.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

#include <atomic>
#include <bit>
#include <numeric>

using llvm::Error;
using llvm::Expected;

namespace perf::serving {

/// Shapes are priced where each size is a power of two, up to 2^24.
static constexpr unsigned knots = 25;
/// The length at which a cache is measured, which sliding windows shorten.
static constexpr int64_t typicalLength = 4096;

namespace {
/// One value for each knot, made when it is first read.
template <typename Value> class Lazy {
public:
  Lazy() = default;
  Lazy(const Lazy &) = delete;
  Lazy &operator=(const Lazy &) = delete;
  ~Lazy() {
    for (const std::atomic<Value *> &slot : slots)
      delete slot.load();
  }

  /// Threads that race fill equal values, and one is kept.
  template <typename Fill> const Value &at(unsigned knot, Fill fill) const {
    Value *known = slots[knot].load(std::memory_order_acquire);
    if (known)
      return *known;
    auto made = std::make_unique<Value>();
    fill(*made);
    return slots[knot].compare_exchange_strong(known, made.get())
               ? *made.release()
               : *known;
  }
  const Value &operator[](unsigned knot) const {
    return at(knot, [](Value &) {});
  }

private:
  mutable std::array<std::atomic<Value *>, knots> slots = {};
};

/// Some ops of a graph.
struct Part {
  double matrix = 0, narrow = 0, experts = 0, vector = 0, links = 0,
         launches = 0;
  double energy = 0;

  void add(const Part &other, double times) {
    matrix += other.matrix * times;
    narrow += other.narrow * times;
    experts += other.experts * times;
    vector += other.vector * times;
    links += other.links * times;
    launches += other.launches * times;
    energy += other.energy * times;
  }
};

/// A graph less its attention.
struct Body {
  /// What grows with the tokens, and what only with the sequences.
  Part tokens, head;
  MemoryParts memory;
};

struct AttentionCost {
  double time = 0, energy = 0;
};

/// What pricing must not lose of an op, kept as its last source.
enum Role : uint8_t { OfTokens, OfHead, OfExperts, OfAttention };
} // namespace

/// Calls `visit` on the one or two knots around `size`, with their weights.
/// Past the last, a cost is in proportion to the size.
template <typename Visit> static void around(double size, Visit visit) {
  size = std::clamp(size, 1.0, 0x1p62);
  const unsigned knot =
      std::min<unsigned>(std::bit_width(uint64_t(size)), knots) - 1;
  const double share = size / double(int64_t(1) << knot) - 1;
  if (knot == knots - 1 || share == 0) {
    visit(knot, 1 + share);
    return;
  }
  visit(knot, 1 - share);
  visit(knot + 1, share);
}

static Attention *attentionIn(GraphOp &op) {
  return op.kernel ? std::get_if<Attention>(&*op.kernel) : nullptr;
}

static bool isNarrow(const GraphOp &op) {
  const auto *nest = op.kernel ? std::get_if<LoopNest>(&*op.kernel) : nullptr;
  return nest && llvm::any_of(nest->inputs, [](const TensorAccess &factor) {
           return factor.kind == TensorKind::Parameter && factor.type.bits <= 8;
         });
}

static Bytes parameterSize(const Graph &graph) {
  Bytes sum;
  for (const GraphTensor &tensor : graph.tensors)
    if (tensor.kind == TensorKind::Parameter)
      sum += Bytes(double(tensor.elements) * tensor.type.bits / 8);
  return sum;
}

/// The size of what one layer hands to the next.
static Bytes layerOutput(const Graph &graph) {
  for (const GraphOp &op : llvm::reverse(graph.ops))
    if (op.count > 1 && !op.outputs.empty()) {
      const GraphTensor &made = graph.tensors[op.outputs.front()];
      return Bytes(double(made.elements) * made.type.bits / 8);
    }
  return {};
}

/// Engines were measured on GPUs, whose kernels alone run in waves.
static bool isMeasured(const Chip &chip) {
  const ElementType type{ElementType::Float, 16};
  const Graph graph{{{64, type}, {64, type}},
                    {{.kernel = RowOp{.length = 64, .type = type},
                      .inputs = {0},
                      .outputs = {1}}}};
  const std::optional<PricedGraph> priced =
      llvm::expectedToOptional(chip.price(graph));
  return priced &&
         llvm::any_of(priced->costs[0].details,
                      [](const CostDetail &own) { return own.key == "waves"; });
}

namespace {
class Tables : public StepCosts {
public:
  Tables(StepGraphs graphs, Chip chip, Cluster cluster, WorkerPlan plan)
      : graphs(std::move(graphs)), chip(std::move(chip)),
        cluster(std::move(cluster)), plan(std::move(plan)) {}

  Error prepare(std::vector<std::string> &assumptions) {
    Expected<parallel::ShardedGraph> shorter = shard(false, 1, 16, 0);
    if (!shorter)
      return shorter.takeError();
    Expected<parallel::ShardedGraph> longer = shard(false, 1, 32, 0);
    if (!longer)
      return longer.takeError();
    for (const auto [a, b] : llvm::zip(shorter->graph.ops, longer->graph.ops))
      if (a.kernel == b.kernel && a.collective == b.collective)
        headOps.insert(a.name);
    while (length > 32 &&
           llvm::errorToBool(graphs(true, 1, 1, length - 1).takeError()))
      length /= 2;
    Expected<parallel::ShardedGraph> decode = shard(true, 1, 1, length - 1);
    if (!decode)
      return decode.takeError();
    patterns = {shorter->graph, decode->graph};
    for (Graph &pattern : patterns)
      llvm::erase_if(pattern.ops, [](GraphOp &op) { return !attentionIn(op); });
    llvm::append_range(assumptions, decode->assumptions);
    llvm::append_range(assumptions, chip.assumptions(decode->graph));
    if (plan.loraRank > 0) {
      Graph adapted = decode->graph;
      if (Error error = addAdapters(adapted))
        return error;
      adapterSize = parameterSize(adapted) - parameterSize(decode->graph);
    }
    for (const bool decodes : {false, true})
      if (Error error = priceAttention(decodes, 1, 1, 1).takeError())
        return error;
    measured = isMeasured(chip);
    return measureMemory(std::move(decode->graph));
  }

  StepWork work(const StepShape &shape) const override {
    // A sequence lives on one rank, and all wait for the busiest.
    const int64_t ranks = plan.layout.dp;
    const auto busiest = [&](int64_t all) {
      return double(ranks == 1 ? all : (all + ranks - 1) / ranks);
    };
    const double prefills = busiest(shape.prefills);
    const double decodes = busiest(shape.decodes);
    const bool prompts = shape.prefills > 0;
    const double chunk =
        prompts ? double(shape.prefillTokens) / double(shape.prefills) : 0;
    const double drafts =
        shape.decodes > 0 ? double(shape.decodeTokens) / double(shape.decodes)
                          : 0;
    const double tokens = prefills * chunk + decodes * drafts;
    const bool adapted = shape.adapters > 0 && plan.loraRank > 0;

    Part sum;
    around(tokens, [&](unsigned knot, double weight) {
      sum.add(body(!prompts, adapted, knot).tokens, weight);
    });
    around(prefills + decodes * drafts, [&](unsigned knot, double weight) {
      sum.add(body(true, adapted, knot).head, weight);
    });
    if (ranks > 1 && plan.layout.ep > 1) {
      sum.experts = 0;
      around(double(shape.prefillTokens + shape.decodeTokens) / double(ranks),
             [&](unsigned knot, double weight) {
               sum.experts +=
                   body(!prompts, adapted, knot).tokens.experts * weight;
             });
    }
    if (adapted && chip.bytesPerSecond > 0)
      sum.matrix +=
          double(shape.adapters - 1) * adapterSize.value / chip.bytesPerSecond;

    AttentionCost attention;
    // Equal chunks that see as many pairs stand for unequal ones.
    if (prompts)
      attend(false, prefills, chunk,
             shape.prefillPairs / double(shape.prefillTokens) - (chunk + 1) / 2,
             attention);
    if (shape.decodes > 0)
      attend(true, decodes, drafts,
             double(shape.decodePast) / double(shape.decodes), attention);
    return {{sum.matrix, sum.narrow, sum.experts, attention.time, sum.vector,
             sum.links, 1, sum.launches, prefills + decodes,
             prompts ? sum.launches : 0, 0, prefills * chunk},
            Joules((sum.energy + attention.energy) *
                   double(plan.layout.tp * ranks))};
  }

private:
  Expected<parallel::ShardedGraph> shard(bool decodes, int64_t batch,
                                         int64_t tokens, int64_t past) const {
    Expected<Graph> graph = graphs(decodes, batch, tokens, past);
    if (!graph)
      return graph.takeError();
    return parallel::shardGraph(std::move(*graph), plan.layout);
  }

  Error addAdapters(Graph &graph) const {
    parallel::TrainingJob job;
    job.loraRank = plan.loraRank;
    return parallel::addAdapters(graph, job).takeError();
  }

  Error measureMemory(Graph decode) {
    Expected<Body> one = priceBody(std::move(decode));
    if (!one)
      return one.takeError();
    Expected<Body> full = priceBody(
        false, false, int64_t(std::bit_ceil(uint64_t(plan.maxBatchedTokens))));
    if (!full)
      return full.takeError();
    const parallel::Layout &layout = plan.layout;
    model.devices = layout.devices();
    model.stages = layout.pp;
    model.attentionRanks = layout.dp;
    const auto devices = double(model.devices);
    model.memory =
        chip.capacity.value_or(Bytes(0x1p50)) * plan.memoryShare * devices;
    model.weights = one->memory.weights * double(layout.tp * layout.dp);
    model.workspace =
        (full->memory.activations + full->memory.workspace) * devices;
    model.cacheBytesPerToken =
        one->memory.cache * double(layout.tp) / double(length);
    model.idlePower = chip.idlePower * devices;
    return Error::success();
  }

  double busyEnergy(const Cost &cost) const {
    return std::max(0.0, (cost.energy() - chip.idlePower * cost.latency).value);
  }

  Error addCollective(const Collective &collective, double times,
                      Part &part) const {
    Expected<parallel::Traffic> traffic =
        parallel::trafficOf(collective, cluster);
    if (!traffic)
      return traffic.takeError();
    part.links += traffic->time.value * times;
    part.energy += traffic->energy.value * times;
    return Error::success();
  }

  /// Each stage but the last hands on what a layer makes.
  Error addHandovers(Bytes made, Part &part) const {
    const parallel::Layout &layout = plan.layout;
    const int64_t stride = layout.tp * layout.dp;
    for (int64_t stage = 0; stage + 1 < layout.pp; ++stage)
      if (Error error = addCollective({CollectiveKind::SendReceive,
                                       made,
                                       {2, stride, stage * stride},
                                       Axis::Pipeline},
                                      1, part))
        return error;
    return Error::success();
  }

  Expected<Body> priceBody(Graph graph) const {
    Body body;
    const Bytes made = layerOutput(graph);
    if (Error error = addHandovers(made, body.tokens))
      return error;
    for (GraphOp &op : graph.ops) {
      Role role = headOps.contains(op.name) ? OfHead : OfTokens;
      if (op.kernel && std::holds_alternative<GroupedMatmul>(*op.kernel))
        role = OfExperts;
      // The least attention keeps its neighbours fused as they would be.
      if (Attention *attention = attentionIn(op)) {
        attention->batch = attention->queries = attention->keys = 1;
        role = OfAttention;
      }
      op.sources.push_back(role);
      // A token goes to a rank once, however many of its experts are there.
      if (op.collective && op.collective->axis == Axis::Expert &&
          made > Bytes())
        op.collective->size = std::min(
            op.collective->size, made * double(op.collective->group.size));
    }
    Expected<PricedGraph> priced = chip.price(std::move(graph));
    if (!priced)
      return priced.takeError();
    for (const auto [index, op] : llvm::enumerate(priced->graph.ops)) {
      const auto role = Role(op.sources.back());
      const Cost &cost = priced->costs[index];
      const auto runs = double(op.count);
      Part &part = role == OfHead ? body.head : body.tokens;
      part.launches += op.fusion.joined ? 0 : runs;
      if (role == OfAttention)
        continue;
      if (op.collective)
        if (Error error = addCollective(*op.collective, runs, part))
          return error;
      (role == OfExperts ? part.experts
       : cost.macs == 0  ? part.vector
       : isNarrow(op)    ? part.narrow
                         : part.matrix) += cost.latency.value * runs;
      part.energy += busyEnergy(cost) * runs;
    }
    const Totals &totals = priced->totals;
    body.tokens.vector += (totals.latency - totals.kernelLatency).value;
    body.memory = totals.memory.peak;
    return body;
  }

  Expected<Body> priceBody(bool decodes, bool adapted, int64_t tokens) const {
    const int64_t each =
        length < typicalLength ? std::min(tokens, length) : tokens;
    Expected<parallel::ShardedGraph> sharded =
        decodes ? shard(true, tokens, 1, 1)
                : shard(false, tokens / each, each, 0);
    if (!sharded)
      return sharded.takeError();
    if (adapted)
      if (Error error = addAdapters(sharded->graph))
        return error;
    return priceBody(std::move(sharded->graph));
  }

  /// A size that cannot be priced costs twice what half of it does.
  const Body &body(bool decodes, bool adapted, unsigned knot) const {
    return bodies[decodes][adapted].at(knot, [&](Body &made) {
      if (const auto priced = llvm::expectedToOptional(
              priceBody(decodes, adapted, int64_t(1) << knot))) {
        made = *priced;
      } else if (knot > 0) {
        made.tokens.add(body(decodes, adapted, knot - 1).tokens, 2);
        made.head.add(body(decodes, adapted, knot - 1).head, 2);
      }
    });
  }

  Expected<AttentionCost> priceAttention(bool decodes, int64_t batch,
                                         int64_t tokens, int64_t past) const {
    const Graph &pattern = patterns[decodes];
    if (double(batch) * double(tokens) * double(past + tokens) > 0x1p44)
      return makeError({}, "attention has too many pairs to price");
    Graph graph{{}, pattern.ops};
    for (GraphOp &op : graph.ops) {
      Attention &kernel = *attentionIn(op);
      kernel.batch *= batch;
      kernel.queries = tokens;
      if (kernel.causal)
        kernel.keys =
            tokens +
            (kernel.window > 0 ? std::min(past, kernel.window - 1) : past);
      const Shapes shapes = shapesOf(kernel);
      for (const auto [operand, shape] :
           llvm::zip(llvm::concat<unsigned>(op.inputs, op.outputs), shapes)) {
        GraphTensor tensor = pattern.tensors[operand];
        tensor.elements =
            std::accumulate(shape.begin(), shape.end(),
                            tensor.kind == TensorKind::Cache ? op.count : 1,
                            std::multiplies<>());
        operand = unsigned(graph.tensors.size());
        graph.tensors.push_back(tensor);
      }
    }
    Expected<PricedGraph> priced = chip.price(std::move(graph));
    if (!priced)
      return priced.takeError();
    AttentionCost sum{priced->totals.kernelLatency.value};
    for (const auto [index, op] : llvm::enumerate(priced->graph.ops))
      sum.energy += busyEnergy(priced->costs[index]) * double(op.count);
    return sum;
  }

  /// The first knot of `past` is an empty cache.
  const AttentionCost &attention(bool decodes, unsigned batch, unsigned tokens,
                                 unsigned past) const {
    return attentions[decodes][tokens][batch].at(past, [&](auto &made) {
      if (const auto priced = llvm::expectedToOptional(
              priceAttention(decodes, int64_t(1) << batch, int64_t(1) << tokens,
                             past == 0 ? 0 : int64_t(1) << past))) {
        made = *priced;
      } else if (batch + tokens + past > 0) {
        const AttentionCost &half =
            batch > 0       ? attention(decodes, batch - 1, tokens, past)
            : past > tokens ? attention(decodes, 0, tokens, past - 1)
                            : attention(decodes, 0, tokens - 1, past);
        made = {2 * half.time, 2 * half.energy};
      }
    });
  }

  /// A prompt's cost is interpolated for each token, since its pairs grow as
  /// the square of those.
  void attend(bool decodes, double batch, double tokens, double past,
              AttentionCost &sum) const {
    around(tokens, [&](unsigned tokensKnot, double tokensWeight) {
      if (!decodes)
        tokensWeight *= tokens / double(int64_t(1) << tokensKnot);
      around(batch, [&](unsigned batchKnot, double batchWeight) {
        const auto add = [&](unsigned pastKnot, double pastWeight) {
          const double weight = tokensWeight * batchWeight * pastWeight;
          const AttentionCost &cost =
              attention(decodes, batchKnot, tokensKnot, pastKnot);
          sum.time += cost.time * weight;
          sum.energy += cost.energy * weight;
        };
        // A cache shorter than the chunk, or than a tile, needs no more knots.
        const unsigned least = std::max(tokensKnot, 7U);
        const double share = past / double(int64_t(1) << least);
        if (share >= 1)
          return around(past, add);
        add(0, 1 - std::max(share, 0.0));
        if (share > 0)
          add(least, share);
      });
    });
  }

  StepGraphs graphs;
  Chip chip;
  Cluster cluster;
  WorkerPlan plan;
  /// `typicalLength`, or less if the model has fewer positions.
  int64_t length = typicalLength;
  /// The names of the ops that a longer prompt leaves as they are.
  llvm::StringSet<> headOps;
  /// The attention ops of one sequence, in a prefill and in a decode.
  std::array<Graph, 2> patterns;
  /// On one rank.
  Bytes adapterSize;
  std::array<std::array<Lazy<Body>, 2>, 2> bodies;
  std::array<Lazy<Lazy<Lazy<AttentionCost>>>, 2> attentions;
};
} // namespace

Expected<std::shared_ptr<const StepCosts>>
StepCosts::make(StepGraphs graphs, const Chip &chip, const Cluster &cluster,
                const WorkerPlan &plan, std::vector<std::string> &assumptions) {
  if (plan.layout.cp > 1)
    return makeError({}, "serving has no context parallelism; use cp=1");
  if (plan.layout.pp > parallel::maxChunks)
    return makeError({}, "a pipeline has at most " +
                             llvm::Twine(parallel::maxChunks) + " stages");
  if (plan.maxBatchedTokens < 1 || plan.maxBatchedTokens >> (knots - 1) > 1)
    return makeError({}, "a step has from 1 to 2^24 tokens");
  auto tables =
      std::make_shared<Tables>(std::move(graphs), chip, cluster, plan);
  if (Error error = tables->prepare(assumptions))
    return error;
  return tables;
}

WorkerModel workerOf(std::shared_ptr<const StepCosts> costs,
                     const Engine &engine) {
  const Terms weights = (costs->measured ? engine : Engine()).weights();
  WorkerModel model = costs->model;
  model.requestOverhead = Seconds(weights[Requests]);
  model.cost = [costs = std::move(costs), weights](const StepShape &shape) {
    const StepWork work = costs->work(shape);
    double time = 0;
    for (unsigned term = 0; term < termCount; ++term)
      time += term == Dispatches ? 0 : weights[term] * work.terms[term];
    // A step with a prompt is no recorded graph, so it may wait for the host.
    time = std::max(time, weights[Dispatches] * work.terms[Dispatches]);
    return StepCost{Seconds(time), Seconds(weights[Links] * work.terms[Links]),
                    work.energy};
  };
  return model;
}

Expected<WorkerModel> makeWorker(StepGraphs graphs, const Chip &chip,
                                 const Cluster &cluster, const Engine &engine,
                                 const WorkerPlan &plan,
                                 std::vector<std::string> &assumptions) {
  Expected<std::shared_ptr<const StepCosts>> costs =
      StepCosts::make(std::move(graphs), chip, cluster, plan, assumptions);
  if (!costs)
    return costs.takeError();
  assumptions.push_back(
      "Steps are interpolated between priced shapes, whose sizes are powers of "
      "two. " +
      ((*costs)->measured
           ? "They have the fitted constants of " + engine.name + "."
           : "No engine was measured on such a chip, so its host takes no "
             "time."));
  return workerOf(std::move(*costs), engine);
}

Uncertainty uncertaintyOf(const Engine &engine, const Chip &chip) {
  if (engine.rows == 0 || !isMeasured(chip))
    return {.basis =
                "No serving was measured with this engine on such a chip."};
  return {.latency = intervalOf(engine.spread),
          .basis = "The interval is the spread of " +
                   std::to_string(engine.rows) + " measured runs of " +
                   engine.name + " on GPUs. First-token times vary more."};
}

} // namespace perf::serving
