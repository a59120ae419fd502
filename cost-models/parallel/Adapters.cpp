#include "cost-models/parallel/Adapters.h"

#include "cost-models/Queries.h"

#include "llvm/Support/GlobPattern.h"

#include <set>

using llvm::Expected;

namespace perf::parallel {

std::optional<unsigned> weightOf(const GraphOp &op, const Graph &graph) {
  if (isContraction(op) || kernelOf<GroupedMatmul>(op))
    for (const unsigned factor : {1U, 0U})
      if (graph.tensors[op.inputs[factor]].kind == TensorKind::Parameter)
        return factor;
  return std::nullopt;
}

std::vector<bool> findLayers(const Graph &graph) {
  const bool repeats =
      llvm::any_of(graph.ops, [](const GraphOp &op) { return op.count > 1; });
  std::vector<bool> inLayer;
  inLayer.reserve(graph.ops.size());
  for (const GraphOp &op : graph.ops)
    inLayer.push_back(op.count > 1 || !repeats);
  return inLayer;
}

/// Appends `op`, with a path of two thin matmuls added to its result.
static void addAdapter(Graph &graph, GraphOp op, unsigned weight,
                       int64_t rank) {
  const LoopNest nest = std::get<LoopNest>(*op.kernel);
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t depth = 1;
  for (const auto [dim, own] : llvm::enumerate(nest.dims))
    (!uses(nest.outputs.front(), dim) ? depth
     : uses(nest.inputs[weight], dim) ? columns
                                      : rows) *= own.size;

  const unsigned input = op.inputs[1 - weight];
  const unsigned result = op.outputs.front();
  const ElementType type = graph.tensors[result].type;
  const auto tensor = [&](int64_t elements,
                          TensorKind kind = TensorKind::Activation) {
    graph.tensors.push_back({elements, type, kind});
    return unsigned(graph.tensors.size() - 1);
  };
  const auto access = [&](unsigned first, unsigned second,
                          TensorKind kind = TensorKind::Activation) {
    return TensorAccess{{{IndexTerm{first}}, {IndexTerm{second}}}, type, kind};
  };
  const auto append = [&](const char *suffix, LoopNest kernel,
                          std::vector<unsigned> inputs, unsigned output) {
    graph.ops.push_back({.name = op.name + suffix,
                         .loc = op.loc,
                         .kernel = std::move(kernel),
                         .count = op.count,
                         .inputs = std::move(inputs),
                         .outputs = {output},
                         .sources = op.sources});
    return output;
  };
  const auto multiply = [&](const char *suffix, unsigned x, int64_t from,
                            int64_t to) {
    const unsigned matrix = tensor(from * to * op.count, TensorKind::Parameter);
    return append(suffix,
                  {{{"M", rows}, {"N", to}, {"K", from}},
                   {access(0, 2), access(2, 1, TensorKind::Parameter)},
                   {access(0, 1)},
                   {.macs = 1}},
                  {x, matrix}, tensor(rows * to));
  };
  op.outputs.front() = tensor(graph.tensors[result].elements);
  graph.ops.push_back(op);
  const unsigned thin = multiply(".lora_down", input, depth, rank);
  const unsigned wide = multiply(".lora_up", thin, rank, columns);
  append(".lora_add",
         {{{"M", rows}, {"N", columns}},
          {access(0, 1), access(0, 1)},
          {access(0, 1)},
          {.simple = 1}},
         {op.outputs.front(), wide}, result);
  graph.ops.back().function = "add";
}

Expected<std::vector<std::string>> addAdapters(Graph &graph,
                                               const TrainingJob &job) {
  Expected<llvm::GlobPattern> targets =
      llvm::GlobPattern::create(job.loraTargets);
  if (!targets)
    return makeError(job.loc, "'" + job.loraTargets +
                                  "' is not a pattern of layer names: " +
                                  llvm::toString(targets.takeError()));
  const std::vector<bool> inLayer = findLayers(graph);
  const std::vector<GraphOp> ops = std::exchange(graph.ops, {});
  std::set<std::string> frozen;
  for (const auto [op, adapts] : llvm::zip_equal(ops, inLayer)) {
    if (llvm::any_of(op.inputs, [&](unsigned read) {
          return graph.tensors[read].kind == TensorKind::Parameter;
        })) {
      std::string pattern;
      for (const char letter : op.name)
        pattern += {'\\', letter};
      frozen.insert(std::move(pattern));
    }
    const std::optional<unsigned> weight = weightOf(op, graph);
    if (adapts && weight && isContraction(op) && !op.outputs.empty() &&
        targets->match(op.name))
      addAdapter(graph, op, *weight, job.loraRank);
    else
      graph.ops.push_back(op);
  }
  if (graph.ops.size() == ops.size())
    return makeError(job.loc,
                     "LoRA has nothing to adapt: no layer that fits '" +
                         job.loraTargets + "' multiplies by a weight");
  return std::vector(frozen.begin(), frozen.end());
}

} // namespace perf::parallel
