#include "mapper/fusion/Flow.h"

#include "cost-models/Modes.h"
#include "cost-models/Queries.h"

#include "llvm/ADT/STLExtras.h"

namespace perf::fusion {

/// A longer chain of epilogues starts a new kernel.
constexpr size_t mostJoined = 32;

Flow::Flow(const Graph &graph, const Accelerator &arch)
    : graph(graph), arch(arch), nests(graph.ops.size()),
      sumBits(graph.ops.size()), uses(graph.tensors.size()) {
  const bool trains = llvm::any_of(graph.ops, [](const GraphOp &op) {
    return op.phase != OpPhase::Forward;
  });
  const bool encodes = arch.memory(0)->sparse.formats[WeightSlot].has_value();
  for (auto [tensor, use] : llvm::zip_equal(graph.tensors, uses)) {
    use.canStay = tensor.kind == TensorKind::Activation && !tensor.isResult &&
                  tensor.role == TensorRole::Plain && tensor.elements > 0;
    use.canReside = tensor.kind == TensorKind::Parameter && !trains &&
                    !encodes && tensor.elements > 0;
    use.bits = storedBits(arch, tensor);
  }
  for (const auto [index, op] : llvm::enumerate(graph.ops)) {
    const LoopNest *nest = nullptr;
    if (op.kernel)
      nest = std::holds_alternative<RowOp>(*op.kernel)
                 ? &rowNests.emplace_back(nestOf(std::get<RowOp>(*op.kernel)))
                 : std::get_if<LoopNest>(&*op.kernel);
    if (nest &&
        llvm::none_of(nest->dims, [](const Dim &dim) { return dim.size == 0; }))
      nests[index] = nest;
    if (isContraction(index))
      sumBits[index] = modeFor(arch, *nest, 1).accumulate.bits;
    addReads(index);
    for (const auto [place, tensor] : llvm::enumerate(op.outputs)) {
      uses[tensor].writer = index;
      uses[tensor].canStay &= op.kernel && op.inputs.size() + place < 64;
      uses[tensor].canReside = false;
    }
  }
  for (Use &use : uses) {
    use.canStay &= use.writer != none && use.lastReader != none;
    use.canReside &= use.lastReader != none;
  }
}

void Flow::addReads(size_t index) {
  const GraphOp &op = graph.ops[index];
  const LoopNest *nest = nests[index];
  for (const auto [place, tensor] : llvm::enumerate(op.inputs)) {
    Use &use = uses[tensor];
    use.lastReader = index;
    if (!nest || place >= std::min<size_t>(nest->inputs.size(), 64)) {
      use.canStay = use.canReside = false;
      continue;
    }
    const TensorAccess &access = nest->inputs[place];
    const double share = elementsOf(*nest, access) /
                         std::max(1.0, double(graph.tensors[tensor].elements));
    // The first part of a concatenation stands for all that is read.
    use.canStay &= share <= 1 || slides(access);
    use.canReside &= nest->isContraction() && place < 2 &&
                     nest->inputs[1 - place].kind != TensorKind::Parameter;
    use.reads += share * double(op.count);
  }
}

bool Flow::runTogether(size_t a, size_t b) const {
  const GraphOp &first = graph.ops[a], &second = graph.ops[b];
  return first.kernel && second.kernel && first.count == second.count &&
         first.phase == second.phase;
}

using Order = llvm::SmallVector<unsigned, 6>;

/// The loops in the order that they index `access`. None unless each iteration
/// touches another of the tensor's `elements`, and all are touched.
static std::optional<Order>
orderOf(const LoopNest &nest, const TensorAccess &access, int64_t elements) {
  Order order;
  for (const IndexExpr &rank : access.index)
    for (const IndexTerm term : rank)
      if (nest.dims[term.dim].size > 1)
        order.push_back(term.dim);
  double points = 1;
  for (const auto [index, dim] : llvm::enumerate(nest.dims)) {
    if (dim.size > 1 && llvm::count(order, index) != 1)
      return std::nullopt;
    points *= double(dim.size);
  }
  if (points != double(elements) || points != elementsOf(nest, access))
    return std::nullopt;
  return order;
}

llvm::StringRef Flow::whyNotJoin(size_t leader, size_t index) const {
  const GraphOp &head = graph.ops[leader], &op = graph.ops[index];
  if (!runTogether(leader, index))
    return "the two do not run equally often in one phase";
  if (index - leader > mostJoined)
    return "a kernel has at most 32 epilogues";
  if (head.outputs.size() != 1 || head.inputs.size() >= 64)
    return "that kernel does not have one result";
  const LoopNest *nest = nests[index];
  const int64_t elements = graph.tensors[head.outputs.front()].elements;
  if (!nest || nest->isContraction() ||
      !std::holds_alternative<LoopNest>(*op.kernel) || op.outputs.size() != 1 ||
      op.inputs.size() != nest->inputs.size() || op.inputs.size() >= 64 ||
      !orderOf(*nest, nest->outputs.front(), elements))
    return "it is not elementwise over that kernel's result";
  if (uses[op.outputs.front()].bits > uses[head.outputs.front()].bits)
    return "its result is wider than that kernel's";

  std::optional<Order> order;
  size_t earliest = index;
  for (const auto [tensor, access] : llvm::zip(op.inputs, nest->inputs)) {
    const size_t writer = uses[tensor].writer;
    if (writer < leader || writer >= index)
      continue;
    const std::optional<Order> own = orderOf(*nest, access, elements);
    if (!own || (order && own != order))
      return "it is not elementwise over that kernel's result";
    order = own;
    earliest = std::min(earliest, writer);
  }
  if (!order)
    return "it reads nothing that the kernel writes";
  for (size_t between = earliest + 1; between < index; ++between) {
    const LoopNest *other = nests[between];
    for (const auto [tensor, access] :
         llvm::zip(graph.ops[between].inputs, other->inputs))
      if (uses[tensor].writer >= leader && uses[tensor].writer < between &&
          orderOf(*other, access, elements) !=
              orderOf(*other, other->outputs.front(), elements))
        return "it reads values from before a transpose";
  }
  return {};
}

bool Flow::finishesSums(size_t op, const Mapping &mapping) const {
  const auto indexes = [&](unsigned dim) {
    return llvm::any_of(nests[op]->outputs.front().index,
                        [&](const IndexExpr &rank) {
                          return !rank.empty() && rank.front().dim == dim;
                        });
  };
  for (unsigned stage = 0; stage < arch.vector.stage; ++stage)
    for (const Loop &loop : mapping.stages[stage].loops)
      if (arch.array(stage) && loop.bound > 1 && !indexes(loop.dim))
        return false;
  return true;
}

/// The most of the memory of weights that resident ones may take.
static constexpr double residentShare = 0.75;

std::vector<unsigned> chooseResidents(const Flow &flow, bool isWarm) {
  const std::optional<unsigned> stage = weightMemory(flow.arch);
  std::vector<unsigned> tensors;
  for (unsigned tensor = 0; stage && tensor < flow.graph.tensors.size();
       ++tensor)
    if (const Flow::Use &use = flow.use(tensor);
        use.canReside && use.reads > (isWarm ? 0 : 1.5))
      tensors.push_back(tensor);
  llvm::stable_sort(tensors, [&](unsigned a, unsigned b) {
    return flow.use(a).reads > flow.use(b).reads;
  });
  std::vector<unsigned> chosen;
  double taken = 0;
  for (const unsigned tensor : tensors) {
    const double bits = double(flow.graph.tensors[tensor].elements) *
                        flow.widthIn(*stage, tensor);
    if (taken + bits > capacityOf(flow.arch, *stage) * residentShare)
      continue;
    taken += bits;
    chosen.push_back(tensor);
  }
  llvm::sort(chosen);
  return chosen;
}

} // namespace perf::fusion
