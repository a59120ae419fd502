#include "cost-models/cpu/Fuse.h"

#include "cost-models/Queries.h"

#include "llvm/ADT/STLExtras.h"

namespace perf::cpu {

static const LoopNest *nestOf(const GraphOp &op) {
  const auto *nest = kernelOf<LoopNest>(op);
  return nest && op.outputs.size() == 1 ? nest : nullptr;
}

/// The most simple ops of an activation. More is a normalisation over
/// neighbours, which needs results that the kernel has not made yet.
static constexpr int64_t mostSimpleOps = 4;

/// Whether `op` makes each result from the same element of input `operand`.
static bool isElementwise(const Graph &graph, const GraphOp &op,
                          size_t operand) {
  const LoopNest *nest = nestOf(op);
  if (!nest || nest->isContraction() || nest->ops == ScalarOps() ||
      (nest->ops.exps > 0 && nest->ops.simple > mostSimpleOps) ||
      nest->inputs[operand].index != nest->outputs[0].index)
    return false;
  double points = 1;
  for (const Dim &dim : nest->dims)
    points *= double(dim.size);
  return points == double(graph.tensors[op.inputs[operand]].elements) &&
         points == double(graph.tensors[op.outputs[0]].elements);
}

void fuseEpilogues(Graph &graph, const Runtime &runtime) {
  // Ops count from 1 here, so that 0 is none.
  std::vector<size_t> writer(graph.tensors.size());
  std::vector<unsigned> readers(graph.tensors.size());
  std::vector<size_t> host(graph.ops.size() + 1);
  for (const GraphOp &op : graph.ops)
    for (const unsigned tensor : op.inputs)
      ++readers[tensor];

  unsigned groups = 0;
  const auto join = [&](GraphOp &op) -> size_t {
    if (op.inputs.empty())
      return 0;
    const auto latest =
        llvm::max_element(op.inputs, [&](unsigned a, unsigned b) {
          return writer[a] < writer[b];
        });
    const unsigned read = *latest;
    const size_t operand = latest - op.inputs.begin();
    const size_t first = host[writer[read]];
    if (first == 0 || readers[read] != 1 || graph.tensors[read].isResult ||
        !isElementwise(graph, op, operand))
      return 0;
    GraphOp &last = graph.ops[writer[read] - 1];
    const auto blocks = [&](unsigned tensor) {
      return tensor != read &&
             graph.tensors[tensor].kind == TensorKind::Activation &&
             graph.tensors[tensor].elements > 1 &&
             (!runtime.fusesAdds || writer[tensor] > first);
    };
    if (last.count != op.count || last.phase != op.phase ||
        llvm::any_of(op.inputs, blocks))
      return 0;
    if (last.fusion.group == 0)
      last.fusion.group = ++groups;
    last.fusion.setOnChip(last.inputs.size());
    op.fusion = {last.fusion.group, true};
    op.fusion.setOnChip(operand);
    return first;
  };
  for (const auto [index, op] : llvm::enumerate(graph.ops)) {
    const LoopNest *nest = nestOf(op);
    host[index + 1] = nest && nest->isContraction() ? index + 1 : join(op);
    for (const unsigned tensor : op.outputs)
      writer[tensor] = index + 1;
  }
}

} // namespace perf::cpu
