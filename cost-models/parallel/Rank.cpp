#include "cost-models/parallel/Rank.h"

#include "cost-models/Queries.h"
#include "cost-models/graph/Bodies.h"
#include "cost-models/parallel/Stages.h"
#include "cost-models/parallel/shard/Steps.h"

#include "llvm/Support/FormatVariadic.h"

namespace perf::parallel {

using graph::writtenBy;
using shard::Share;

static Bytes sizeOf(const GraphTensor &tensor, int64_t elements) {
  return Bytes(double(elements) * tensor.type.bits / 8);
}

namespace {
/// Copies chunks of a graph, one after another.
class StageWriter {
public:
  StageWriter(const Graph &whole, const Layout &layout,
              std::vector<Segment> segments, std::vector<Chunk> chunks)
      : whole(whole), layout(layout), segments(std::move(segments)),
        chunks(std::move(chunks)), lives(whole.tensors.size()) {
    // The last chunk that runs each segment.
    std::vector<size_t> last(this->segments.size());
    for (const auto [chunk, pieces] : llvm::enumerate(this->chunks))
      for (const Piece &piece : pieces)
        last[piece.segment] = chunk;
    for (const auto [index, segment] : llvm::enumerate(this->segments)) {
      for (size_t op = segment.first; op < segment.end; ++op) {
        for (const unsigned read : whole.ops[op].inputs)
          lives[read].read = last[index];
        for (const unsigned made : whole.ops[op].outputs)
          lives[made].made = last[index];
      }
    }
    for (const graph::Body &body : graph::bodiesOf(whole))
      if (body.carry)
        carries[body.first] = *body.carry;
  }

  void add(size_t chunk) {
    places.assign(whole.tensors.size(), std::nullopt);
    for (unsigned tensor = 0; tensor < lives.size(); ++tensor)
      if (chunk > 0 && leaves(tensor, chunk - 1))
        transfer("receive", chunk, chunk - 1, addPlain(tensor),
                 *(places[tensor] = addPlain(tensor)));
    for (const Piece &piece : chunks[chunk])
      copy(piece, chunk);
    for (unsigned tensor = 0; tensor < lives.size(); ++tensor) {
      // What no op reads still takes memory.
      if (chunk == 0 && !lives[tensor].read &&
          whole.tensors[tensor].kind == TensorKind::Parameter)
        place(tensor, {});
      if (!leaves(tensor, chunk))
        continue;
      const unsigned sent = addPlain(tensor);
      stage.tensors[sent].isResult = true;
      transfer("send", chunk, chunk, place(tensor, {}), sent);
    }
  }

  Graph stage;

private:
  /// The last chunks that make and read a tensor.
  struct Life {
    std::optional<size_t> made, read;
  };

  /// Whether a later chunk needs it. What a repeated layer reads first stands
  /// for what one round hands to the next.
  bool leaves(unsigned tensor, size_t chunk) const {
    const Life &life = lives[tensor];
    const bool isCarried = llvm::any_of(
        carries, [&](const auto &each) { return each.second.from == tensor; });
    return (life.made ? *life.made <= chunk : isCarried) && life.read > chunk;
  }

  unsigned addPlain(unsigned like) {
    stage.tensors.push_back(whole.tensors[like]);
    stage.tensors.back().isResult = false;
    return stage.tensors.size() - 1;
  }

  /// `rounds` is the chunk's share of what is stacked for a repeated layer.
  unsigned place(unsigned tensor, Share rounds) {
    if (!places[tensor]) {
      places[tensor] = addPlain(tensor);
      GraphTensor &own = stage.tensors.back();
      if (own.kind != TensorKind::Activation &&
          own.elements % rounds.whole == 0)
        own.elements = rounds.of(own.elements);
    }
    return *places[tensor];
  }

  void copy(const Piece &piece, size_t chunk) {
    const Segment &segment = segments[piece.segment];
    for (size_t index = segment.first; index < segment.end; ++index) {
      GraphOp &op = stage.ops.emplace_back(whole.ops[index]);
      op.count = op.count / segment.rounds * piece.rounds;
      op.fusion = {};
      if (layout.vp > 1)
        op.name = prefix(chunk) + op.name;
      for (unsigned &read : op.inputs)
        read = place(read, {piece.rounds, segment.rounds});
      for (unsigned &made : op.outputs) {
        const bool isResult =
            whole.tensors[made].isResult && lives[made].made == chunk;
        made = place(made, {});
        stage.tensors[made].isResult = isResult;
      }
    }
    if (const auto carry = carries.find(segment.first); carry != carries.end())
      places[carry->second.from] = places[carry->second.to];
  }

  std::string prefix(size_t chunk) const {
    return layout.vp > 1 ? "chunk" + std::to_string(chunk) + "." : "";
  }

  /// From the stage of chunk `sender` to that of the next.
  void transfer(const char *name, size_t chunk, size_t sender, unsigned from,
                unsigned to) {
    RankGroup pair = groupOf(layout, Axis::Pipeline);
    pair.size = 2;
    pair.first = int64_t(sender) % layout.pp * pair.stride;
    if (int64_t(sender + 1) % layout.pp == 0)
      pair.members = {pair.first, 0};
    const GraphTensor &tensor = stage.tensors[from];
    stage.ops.push_back(
        {.name = prefix(chunk) + name,
         .loc = whole.ops[segments[chunks[chunk].front().segment].first].loc,
         .inputs = {from},
         .outputs = {to},
         .collective = Collective{CollectiveKind::SendReceive,
                                  sizeOf(tensor, tensor.elements), pair,
                                  Axis::Pipeline}});
  }

  const Graph &whole;
  const Layout &layout;
  const std::vector<Segment> segments;
  const std::vector<Chunk> chunks;
  std::vector<Life> lives;
  /// By the first op of the repeated layer.
  std::map<size_t, graph::Body::Carry> carries;
  /// Where the present chunk has each tensor.
  std::vector<std::optional<unsigned>> places;
};
} // namespace

llvm::Expected<Graph> keepStage(const Graph &forward, const Layout &layout,
                                int64_t stage) {
  if (stage < 0 || stage >= layout.pp)
    return makeError({}, llvm::formatv("there is no stage {0}; with pp={1} the "
                                       "stages are 0 to {2}",
                                       stage, layout.pp, layout.pp - 1));
  if (layout.vp < 1 || (layout.vp > 1 && layout.pp == 1))
    return makeError({}, "vp must be at least 1, and above 1 it needs pp");
  for (const GraphOp &op : forward.ops) {
    if (op.phase != OpPhase::Forward)
      return makeError(op.loc, op.name + " is part of a backward pass",
                       {{{}, "apply pp before perf-backward"}});
    if (op.collective && op.collective->axis == Axis::Pipeline)
      return makeError(op.loc, "the workload is one stage already");
  }
  std::vector<Segment> segments = segmentsOf(forward);
  llvm::Expected<std::vector<Chunk>> chunks = cutStages(segments, layout, {});
  if (!chunks)
    return chunks.takeError();
  if (llvm::any_of(*chunks, [](const Chunk &chunk) { return chunk.empty(); }))
    return makeError({}, "a stage would have no op; give it a layer");
  StageWriter writer(forward, layout, std::move(segments), std::move(*chunks));
  for (int64_t turn = 0; turn < layout.vp; ++turn)
    writer.add(stage + turn * layout.pp);
  return std::move(writer.stage);
}

namespace {
class Replicator {
public:
  Replicator(Graph &graph, int64_t dp, Sharding sharding)
      : graph(graph), sharding(sharding), uses(graph.tensors.size()) {
    Layout layout{.dp = dp};
    int64_t senders = 1;
    for (const GraphOp &op : graph.ops) {
      if (!op.collective)
        continue;
      const RankGroup &group = op.collective->group;
      if (op.collective->axis == Axis::Tensor)
        layout.tp = group.size;
      if (op.collective->axis == Axis::Context)
        layout.cp = group.size;
      if (op.collective->axis == Axis::Expert)
        senders = group.size;
    }
    fits = dp * layout.cp % senders == 0;
    const std::vector<bool> experts = shard::findExpertOps(graph);
    for (const auto [index, op] : llvm::enumerate(graph.ops)) {
      for (const unsigned read : op.inputs) {
        if (op.phase != OpPhase::Forward)
          break;
        const int64_t owners = experts[index] ? senders : 1;
        uses[read].group = {.size = dp * layout.cp / owners,
                            .stride = layout.tp * owners,
                            .everywhere = true};
      }
      for (const unsigned made : writtenBy(op))
        if (op.phase == OpPhase::Backward &&
            graph.tensors[made].role == TensorRole::Gradient) {
          Use &use = uses[graph.tensors[made].owner];
          use.lastWriter = index;
          use.runs = use.runs == 0 || use.runs == op.count ? op.count : 1;
        }
    }
  }

  /// Whether the experts' ranks lie among the replicas.
  bool fits = true;

  void run() {
    std::vector<GraphOp> ops = std::exchange(graph.ops, {});
    for (const auto [index, op] : llvm::enumerate(ops)) {
      if (op.phase == OpPhase::Optimizer)
        addUpdate(std::move(op));
      else
        addPass(index, std::move(op));
    }
    for (const auto [index, use] : llvm::enumerate(uses)) {
      if (isShared(index) && sharding != Sharding::None &&
          sharding != Sharding::Zero3) {
        use.last.phase = OpPhase::Optimizer;
        use.last.count = 1;
        exchange(use.last, "gather", CollectiveKind::AllGather, index, index);
      }
    }
    for (const auto [index, tensor] : llvm::enumerate(graph.tensors)) {
      const size_t owner =
          tensor.role == TensorRole::Plain ? index : tensor.owner;
      const Sharding least = tensor.role == TensorRole::State ? Sharding::Zero1
                             : tensor.role == TensorRole::Gradient
                                 ? Sharding::Zero2
                                 : Sharding::Zero3;
      if (isShared(owner) && sharding >= least)
        tensor.elements = Share{1, uses[owner].group.size}.of(tensor.elements);
    }
  }

private:
  /// Of a parameter.
  struct Use {
    /// The ranks that hold the same one.
    RankGroup group;
    /// The last op that writes its gradient, and how often all such ops run; 0
    /// if it has none.
    size_t lastWriter = 0;
    int64_t runs = 0;
    /// The name, place and count of that op.
    GraphOp last;
    /// One run's gradient, before it is scattered.
    std::optional<unsigned> fresh;
    /// Its gathered copy, in the forward and in the backward pass.
    std::array<std::optional<unsigned>, 2> gathered;
  };

  bool isShared(size_t tensor) const {
    return tensor < uses.size() && uses[tensor].runs > 0 &&
           uses[tensor].group.size > 1;
  }

  /// A new activation, as large as the part of `tensor` that one run has.
  unsigned addPart(unsigned tensor, int64_t runs) {
    graph.tensors.push_back({Share{1, runs}.of(graph.tensors[tensor].elements),
                             graph.tensors[tensor].type});
    return graph.tensors.size() - 1;
  }

  /// With no `to`, it works in place.
  void exchange(const GraphOp &beside, const char *suffix, CollectiveKind kind,
                unsigned parameter, unsigned from,
                std::optional<unsigned> to = std::nullopt) {
    const GraphTensor &stored = graph.tensors[parameter];
    GraphOp op{.name = beside.name + "." + suffix,
               .loc = beside.loc,
               .count = beside.count,
               .inputs = {from},
               .sources = beside.sources,
               .phase = beside.phase,
               .origin = beside.origin,
               .collective = Collective{
                   kind,
                   sizeOf(stored, Share{1, beside.count}.of(stored.elements)),
                   uses[parameter].group, Axis::Data}};
    if (to)
      op.outputs = {*to};
    graph.ops.push_back(std::move(op));
  }

  void addPass(size_t index, GraphOp op) {
    for (unsigned &read : op.inputs) {
      if (sharding != Sharding::Zero3 || !isShared(read))
        continue;
      std::optional<unsigned> &copy =
          uses[read].gathered[op.phase == OpPhase::Forward ? 0 : 1];
      if (!copy) {
        copy = addPart(read, op.count);
        exchange(op, "gather_weight", CollectiveKind::AllGather, read, read,
                 copy);
      }
      read = *copy;
    }
    std::vector<unsigned> finished;
    for (const unsigned made : writtenBy(op))
      if (const GraphTensor &tensor = graph.tensors[made];
          tensor.role == TensorRole::Gradient && isShared(tensor.owner) &&
          uses[tensor.owner].lastWriter == index)
        finished.push_back(made);
    for (unsigned &each : llvm::concat<unsigned>(op.inputs, op.outputs)) {
      const GraphTensor tensor = graph.tensors[each];
      if (sharding < Sharding::Zero2 || tensor.role != TensorRole::Gradient ||
          !isShared(tensor.owner))
        continue;
      Use &use = uses[tensor.owner];
      if (!use.fresh)
        use.fresh = addPart(each, use.runs);
      each = *use.fresh;
    }
    graph.ops.push_back(op);
    for (const unsigned gradient : finished) {
      const unsigned parameter = graph.tensors[gradient].owner;
      Use &use = uses[parameter];
      use.last = {.name = op.origin + ".weight",
                  .loc = op.loc,
                  .sources = op.sources,
                  .origin = op.origin};
      exchange(op, "reduce",
               sharding == Sharding::None ? CollectiveKind::AllReduce
                                          : CollectiveKind::ReduceScatter,
               parameter, use.fresh.value_or(gradient),
               use.fresh ? std::optional(gradient) : std::nullopt);
    }
  }

  /// The optimizer's first loop is over the elements of a parameter.
  void addUpdate(GraphOp op) {
    auto *nest = kernelOf<LoopNest>(op);
    if (nest && !nest->dims.empty() && !op.inputs.empty() &&
        sharding != Sharding::None) {
      const GraphTensor &read = graph.tensors[op.inputs.front()];
      if (read.role != TensorRole::Plain && isShared(read.owner))
        nest->dims[0].size =
            Share{1, uses[read.owner].group.size}.of(nest->dims[0].size);
    }
    graph.ops.push_back(std::move(op));
  }

  Graph &graph;
  const Sharding sharding;
  std::vector<Use> uses;
};
} // namespace

llvm::Expected<Graph> addDataParallelism(Graph step, int64_t dp,
                                         Sharding sharding) {
  for (GraphOp &op : step.ops) {
    if (op.collective && op.collective->axis == Axis::Data)
      return makeError(op.loc, op.name + " is a data-parallel collective "
                                         "already; give dp once");
    op.fusion = {};
  }
  Replicator replicator(step, dp, sharding);
  if (!replicator.fits)
    return makeError({}, "the experts are spread over more ranks than dp=" +
                             llvm::Twine(dp) +
                             " has; give the dp that went with ep");
  replicator.run();
  return step;
}

} // namespace perf::parallel
