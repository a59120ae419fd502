// Each op in turn may join the kernel that wrote the latest of its inputs.

#include "cost-models/tile/Fuse.h"

#include "cost-models/Timeline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace perf::tile {

/// Compilers stop here, before registers run out.
static constexpr size_t mostOps = 64;

llvm::StringRef describeFusion(FusionKind kind) {
  constexpr llvm::StringRef rules[] = {
      "Nothing is fused: each op is one kernel.",
      "Fusion is that of eager code: a GEMM or a convolution takes in its "
      "bias, and every other op is one kernel.",
      "Fusion is that of a compiler: elementwise ops, reductions, softmaxes "
      "and norms that feed one another are one kernel, and library calls take "
      "in only their bias.",
      "Fusion is that of hand-written kernels: as a compiler's, and a GEMM or "
      "a "
      "convolution also takes in the elementwise ops that follow it."};
  return rules[unsigned(kind)];
}

bool isLibraryCall(const GraphOp &op) {
  if (!op.kernel)
    return false;
  const auto *nest = std::get_if<LoopNest>(&*op.kernel);
  return nest ? nest->isContraction()
              : std::holds_alternative<Attention>(*op.kernel) ||
                    std::holds_alternative<GroupedMatmul>(*op.kernel);
}

namespace {
/// What an op is to a fuser.
struct Form {
  enum Kind : uint8_t {
    Closed,      ///< It fuses with nothing.
    Product,     ///< It may take an epilogue.
    Source,      ///< A gather or a window, which can only start a kernel.
    Elementwise, ///< One point for each result.
    Reduction,   ///< A softmax or a norm too.
  };
  Kind kind = Closed;
  double points = 0;
  /// The points that are reduced together.
  double row = 1;
};

struct Group {
  llvm::SmallVector<size_t, 4> ops;
  /// Of the first op, but with the `row` of any.
  Form form;
};

class Fuser {
public:
  Fuser(Graph &graph, FusionKind kind)
      : graph(graph), kind(kind), writers(graph.tensors.size()),
        readers(graph.tensors.size()), groupOf(graph.ops.size()) {
    for (const auto [index, op] : llvm::enumerate(graph.ops))
      for (const unsigned tensor : op.inputs)
        if (readers[tensor].empty() || readers[tensor].back() != index)
          readers[tensor].push_back(index);
  }

  void run() {
    for (const Repeat &repeat : repeatsOf(graph))
      for (size_t op = repeat.first; op < repeat.end; ++op)
        place(op, repeat.first);
    unsigned number = 0;
    for (const Group &group : groups)
      if (group.ops.size() > 1)
        mark(group, ++number);
  }

private:
  Form formOf(const GraphOp &op) const;
  bool addsBias(const GraphOp &op) const;
  bool feedsNorm(const GraphOp &op) const;
  bool accepts(const Group &group, size_t index, const Form &form,
               unsigned tensor) const;
  void place(size_t index, size_t first);
  void mark(const Group &group, unsigned number);

  Graph &graph;
  FusionKind kind;
  /// For each tensor, the last op so far that wrote it, and all that read it.
  std::vector<std::optional<size_t>> writers;
  std::vector<llvm::SmallVector<size_t, 2>> readers;
  std::vector<Group> groups;
  std::vector<size_t> groupOf;
};
} // namespace

Form Fuser::formOf(const GraphOp &op) const {
  if (!op.kernel || std::holds_alternative<Attention>(*op.kernel))
    return {};
  if (const auto *rows = std::get_if<RowOp>(&*op.kernel))
    return {Form::Reduction, double(rows->rows) * double(rows->length),
            double(rows->length)};
  const auto *nest = std::get_if<LoopNest>(&*op.kernel);
  if (op.outputs.empty() || (nest && nest->outputs.empty()))
    return {};
  const auto results = double(graph.tensors[op.outputs.front()].elements);
  if (isLibraryCall(op))
    return {Form::Product, results};
  const auto slides = [](const TensorAccess &access) {
    return llvm::any_of(access.index,
                        [](const IndexExpr &rank) { return rank.size() > 1; });
  };
  if (!nest || llvm::any_of(nest->inputs, slides) ||
      llvm::any_of(nest->outputs, slides))
    return {Form::Source, results};
  double points = 1;
  double kept = 1;
  for (const Dim &dim : nest->dims)
    points *= double(dim.size);
  for (const IndexExpr &rank : nest->outputs.front().index)
    for (const IndexTerm term : rank)
      kept *= double(nest->dims[term.dim].size);
  if (points == 0)
    return {};
  return {points > kept ? Form::Reduction : Form::Elementwise, points,
          std::max(1.0, points / kept)};
}

bool Fuser::addsBias(const GraphOp &op) const {
  return std::get<LoopNest>(*op.kernel).ops == ScalarOps{.simple = 1} &&
         op.inputs.size() == 2 && llvm::any_of(op.inputs, [&](unsigned tensor) {
           const GraphTensor &bias = graph.tensors[tensor];
           return bias.kind == TensorKind::Parameter && bias.elements > 1;
         });
}

bool Fuser::feedsNorm(const GraphOp &op) const {
  return llvm::any_of(readers[op.outputs.front()], [&](size_t reader) {
    const GraphOp &next = graph.ops[reader];
    return next.count == op.count && next.kernel &&
           std::holds_alternative<RowOp>(*next.kernel);
  });
}

/// The op at `index` reads `tensor`, which `group` wrote.
bool Fuser::accepts(const Group &group, size_t index, const Form &form,
                    unsigned tensor) const {
  if (group.form.kind == Form::Closed || group.ops.size() >= mostOps ||
      form.kind < Form::Elementwise)
    return false;
  const GraphOp &op = graph.ops[index];
  const bool takesWhole = form.points == double(graph.tensors[tensor].elements);
  if (group.form.kind == Form::Product) {
    if (form.kind != Form::Elementwise || !takesWhole ||
        readers[tensor].size() > 1 || graph.tensors[tensor].isResult)
      return false;
    // An engine adds the residual in the norm's kernel.
    return (group.ops.size() == 1 && addsBias(op)) ||
           (kind == FusionKind::Engine && !feedsNorm(op));
  }
  if (kind == FusionKind::Eager ||
      (form.row > 1 && group.form.row > 1 && form.row != group.form.row))
    return false;
  // A kernel that has reduced a row still holds it, and may go over it again.
  return takesWhole || (group.form.row > 1 && form.points == group.form.points);
}

/// `first` starts the ops that repeat together with this one.
void Fuser::place(size_t index, size_t first) {
  const GraphOp &op = graph.ops[index];
  const Form form = formOf(op);
  // The input from the kernel that starts last.
  std::optional<unsigned> latest;
  for (const unsigned tensor : op.inputs)
    if (writers[tensor] &&
        (!latest || groupOf[*writers[tensor]] > groupOf[*writers[*latest]]))
      latest = tensor;
  const bool overwrites = llvm::any_of(op.outputs, [&](unsigned tensor) {
    return !readers[tensor].empty() && readers[tensor].front() < index;
  });
  if (latest && !overwrites && *writers[*latest] >= first &&
      accepts(groups[groupOf[*writers[*latest]]], index, form, *latest)) {
    groupOf[index] = groupOf[*writers[*latest]];
    Form &shared = groups[groupOf[index]].form;
    shared.row = std::max(shared.row, form.row);
  } else {
    groupOf[index] = groups.size();
    groups.push_back({{}, form});
  }
  groups[groupOf[index]].ops.push_back(index);
  for (const unsigned tensor : op.outputs)
    writers[tensor] = index;
  if (op.outputs.empty() && !op.inputs.empty())
    writers[op.inputs.back()] = index;
}

void Fuser::mark(const Group &group, unsigned number) {
  // What the kernel has read or made in full.
  llvm::SmallVector<unsigned> held;
  for (const size_t index : group.ops) {
    GraphOp &op = graph.ops[index];
    op.fusion = {number, index != group.ops.front()};
    for (const auto [operand, tensor] : llvm::enumerate(op.inputs))
      if (llvm::is_contained(held, tensor))
        op.fusion.setOnChip(operand);
    if (const Form form = formOf(op); form.kind >= Form::Elementwise)
      for (const unsigned tensor : op.inputs)
        if (double(graph.tensors[tensor].elements) <= form.points)
          held.push_back(tensor);
    for (const auto [result, tensor] : llvm::enumerate(op.outputs)) {
      held.push_back(tensor);
      const GraphTensor &made = graph.tensors[tensor];
      if (!made.isResult && made.kind == TensorKind::Activation &&
          !readers[tensor].empty() &&
          llvm::all_of(readers[tensor], [&](size_t reader) {
            return reader > index && groupOf[reader] == groupOf[index];
          }))
        op.fusion.setOnChip(op.inputs.size() + result);
    }
  }
}

void fuseKernels(Graph &graph, FusionKind kind) {
  for (GraphOp &op : graph.ops)
    op.fusion = {};
  if (kind != FusionKind::None)
    Fuser(graph, kind).run();
}

} // namespace perf::tile
