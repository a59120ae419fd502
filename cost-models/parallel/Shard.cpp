#include "cost-models/parallel/Shard.h"

#include "cost-models/Queries.h"
#include "cost-models/parallel/shard/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace perf::parallel {

namespace shard {

std::optional<unsigned> weightOf(const LoopNest &nest) {
  const auto isWeight = [&](unsigned input) {
    return nest.inputs[input].kind == TensorKind::Parameter;
  };
  if (!nest.isContraction() || isWeight(0) == isWeight(1))
    return std::nullopt;
  return isWeight(1) ? 1 : 0;
}

int64_t Share::of(int64_t size) const {
  const int64_t common = std::gcd(size, whole);
  const int64_t times = size / common;
  const int64_t rest = whole / common;
  return times / rest * part + (times % rest * part + rest - 1) / rest;
}

bool Share::divides(int64_t size) const {
  return size % (whole / std::gcd(part, whole)) == 0;
}

std::optional<unsigned> findRows(const LoopNest &nest,
                                 llvm::function_ref<bool(int64_t)> accept) {
  llvm::ArrayRef<IndexExpr> ranks = nest.outputs.front().index;
  const std::optional<unsigned> weight = weightOf(nest);
  for (const IndexExpr &rank : ranks.drop_back(ranks.size() > 1 ? 1 : 0))
    if (rank.size() == 1 && nest.dims[rank[0].dim].size > 1 &&
        !(weight && uses(nest.inputs[*weight], rank[0].dim)) &&
        accept(nest.dims[rank[0].dim].size))
      return rank[0].dim;
  return std::nullopt;
}

llvm::Error refuse(const GraphOp &op, llvm::StringRef name, int64_t degree,
                   const llvm::Twine &what,
                   llvm::function_ref<bool(int64_t)> works) {
  constexpr int64_t largest = 256;
  std::vector<std::string> degrees = {"1"};
  for (int64_t other = 2; other <= largest; ++other)
    if (works(other))
      degrees.push_back(std::to_string(other));
  return makeError(op.loc,
                   name + "=" + llvm::Twine(degree) + " does not divide " +
                       what + " of " + op.name,
                   {{{}, name.str() + " may be " + llvm::join(degrees, ", ")}});
}

Splicer::Splicer(ShardedGraph &sharded)
    : ops(std::exchange(sharded.graph.ops, {})), sharded(sharded) {
  sharded.graph.ops.reserve(2 * ops.size());
}

unsigned Splicer::addLike(unsigned tensor, int64_t elements) {
  std::vector<GraphTensor> &tensors = sharded.graph.tensors;
  tensors.push_back({.elements = elements,
                     .type = tensors[tensor].type,
                     .keepsType = tensors[tensor].keepsType,
                     .density = tensors[tensor].density});
  sharded.parts.push_back(1);
  sharded.isExpert.push_back(false);
  return tensors.size() - 1;
}

void Splicer::exchange(const GraphOp &beside, llvm::StringRef suffix,
                       Collective how, int64_t elements, unsigned from,
                       unsigned to) {
  how.size =
      Bytes(double(elements) * sharded.graph.tensors[from].type.bits / 8);
  add({.name = beside.name + "." + suffix.str(),
       .loc = beside.loc,
       .count = beside.count,
       .inputs = {from},
       .outputs = {to},
       .sources = beside.sources,
       .collective = std::move(how)});
}

void Splicer::addThenExchange(GraphOp op, int64_t written,
                              llvm::StringRef suffix, const Collective &how,
                              int64_t elements) {
  const unsigned result = op.outputs.front();
  const unsigned own = op.outputs.front() = addLike(result, written);
  add(std::move(op));
  exchange(sharded.graph.ops.back(), suffix, how, elements, own, result);
}

int64_t expertTensorDegree(const Layout &layout) {
  const int64_t taken = layout.ep / std::gcd(layout.ep, layout.dp * layout.cp);
  return layout.tp % taken == 0 ? layout.tp / taken : 0;
}

} // namespace shard

RankGroup groupOf(const Layout &layout, Axis axis) {
  const auto group = [](int64_t size, int64_t stride) {
    return RankGroup{.size = size, .stride = stride, .everywhere = true};
  };
  switch (axis) {
  case Axis::Tensor:
    return group(layout.tp, 1);
  case Axis::Context:
    return group(layout.cp, layout.tp);
  case Axis::Expert:
    return group(layout.ep,
                 std::max<int64_t>(shard::expertTensorDegree(layout), 1));
  case Axis::Data:
    return group(layout.dp, layout.tp * layout.cp);
  case Axis::Pipeline:
    return group(layout.pp, layout.tp * layout.cp * layout.dp);
  }
  llvm_unreachable("every case returns");
}

static llvm::Error check(const Graph &graph, const Layout &layout) {
  constexpr double mostDevices = 1 << 30;
  if (std::min({layout.dp, layout.tp, layout.pp, layout.cp, layout.ep}) < 1 ||
      double(layout.dp) * double(layout.tp) * double(layout.pp) *
              double(layout.cp) >
          mostDevices)
    return makeError({}, "each degree of parallelism must be at least 1, and "
                         "there may be at most 2^30 devices");
  if (shard::expertTensorDegree(layout) == 0)
    return makeError(
        {},
        llvm::formatv("ep={0} does not divide the {1} ranks of a stage",
                      layout.ep, layout.dp * layout.cp * layout.tp),
        {{{}, "choose ep among the divisors of dp x cp x tp"}});
  if (layout.ep > 1 &&
      !(layout.routingSkew >= 1 && layout.routingSkew <= double(layout.ep)))
    return makeError(
        {}, llvm::formatv("the routing skew must be from 1 to ep={0}, where "
                          "one rank takes every token",
                          layout.ep));
  if (layout.tp * layout.cp == 1 && layout.ep == 1)
    return llvm::Error::success();
  for (const GraphOp &op : graph.ops) {
    const auto *attention = kernelOf<Attention>(op);
    if (op.phase != OpPhase::Forward || (attention && attention->backward))
      return makeError(op.loc, op.name + " is part of a backward pass",
                       {{{},
                         "apply tp, cp, ep and pp before perf-backward, and "
                         "dp after it"}});
    if (op.collective)
      return makeError(op.loc,
                       op.name + " is a collective, so the workload is "
                                 "divided already",
                       {{{}, "give tp, cp and ep together, once"}});
  }
  return llvm::Error::success();
}

static std::vector<std::string> describe(const ShardedGraph &sharded,
                                         const Layout &layout) {
  std::vector<std::string> list;
  if (layout.tp > 1) {
    const bool splits = llvm::any_of(sharded.graph.ops, [](const GraphOp &op) {
      return op.collective && op.collective->axis == Axis::Tensor;
    });
    list.emplace_back(
        splits ? "Tensor parallelism splits weights by columns and then by "
                 "rows. Every rank repeats what cannot be split. The small "
                 "exchanges of the loss and of norms' gradients are left out."
               : "Tensor parallelism needs no exchange here; if no weight is "
                 "split, mark the weights, as in --kind arg1=parameter.");
  }
  if (layout.cp > 1)
    list.emplace_back("Context parallelism gathers all keys and values, and "
                      "shares causal attention's work evenly.");
  if (layout.ep > 1)
    list.push_back(llvm::formatv("The rank shown is the busiest: its experts "
                                 "get {0:f2} times the mean of the tokens.",
                                 layout.routingSkew));
  return list;
}

llvm::Expected<ShardedGraph> shardGraph(Graph forward, const Layout &layout) {
  if (llvm::Error error = check(forward, layout))
    return error;
  const size_t tensors = forward.tensors.size();
  ShardedGraph sharded{std::move(forward), std::vector<int64_t>(tensors, 1),
                       std::vector<bool>(tensors)};
  if (layout.cp > 1)
    if (llvm::Error error = shard::splitContext(sharded, layout))
      return error;
  if (layout.tp > 1)
    if (llvm::Error error = shard::splitTensors(sharded, layout))
      return error;
  if (layout.cp > 1)
    shard::gatherContext(sharded, layout);
  if (layout.ep > 1)
    if (llvm::Error error = shard::splitExperts(sharded, layout))
      return error;
  if (layout.tp * layout.cp > 1 || layout.ep > 1)
    for (GraphOp &op : sharded.graph.ops) {
      // They were chosen for the loops as they stood.
      op.plan.reset();
      op.schedule.reset();
      op.fusion = {};
    }
  sharded.assumptions = describe(sharded, layout);
  return sharded;
}

} // namespace perf::parallel
