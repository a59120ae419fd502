// Storage, views, and the making of ops.

#include "cost-models/graph/Builder.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <set>

using llvm::ArrayRef;
using llvm::StringRef;

namespace perf::graph {

static constexpr unsigned maxRank = 32;

std::string shapeText(ArrayRef<int64_t> shape) {
  const ArrayRef<int64_t> shown = shape.take_front(maxRank);
  return llvm::formatv("[{0:$[, ]}{1}]",
                       llvm::make_range(shown.begin(), shown.end()),
                       shape.size() > maxRank ? ", ..." : "");
}

int64_t Tensor::elements() const {
  int64_t count = 1;
  for (const int64_t size : shape)
    if (size < 0 || llvm::MulOverflow(count, size, count))
      return -1;
  return count;
}

Builder::Builder(std::vector<GraphTensor> tensors) {
  result.tensors = std::move(tensors);
}

void Builder::at(SourceLoc place, std::string label,
                 std::vector<int64_t> from) {
  loc = std::move(place);
  name = std::move(label);
  sources = std::move(from);
}

void Builder::setCount(int64_t count) { runs = count; }

void Builder::fail(const llvm::Twine &message, std::vector<Note> notes) {
  if (!failure)
    failure.emplace(loc, (name.empty() ? "" : name + ": ") + message.str(),
                    std::move(notes));
}

llvm::Expected<Graph> Builder::finish() {
  if (failure)
    return makeError(failure->loc, failure->message, failure->notes);
  return std::move(result);
}

Tensor Builder::input(Shape shape, ElementType type, TensorKind kind,
                      int64_t copies) {
  Tensor tensor{unsigned(result.tensors.size()), std::move(shape), type};
  int64_t elements = tensor.elements();
  if (elements < 0 || tensor.rank() > maxRank ||
      llvm::MulOverflow(elements, copies, elements)) {
    fail("a tensor of shape " + shapeText(tensor.shape) +
         " has a negative size, over 32 ranks, or 2^63 elements or more");
    tensor.shape.assign(std::min(tensor.rank(), maxRank), elements = 1);
  }
  const bool isIndex =
      type.kind == ElementType::Integer && (type.bits == 1 || type.bits == 64);
  result.tensors.push_back({elements, type, kind, isIndex});
  return tensor;
}

Tensor Builder::parameter(Shape shape, ElementType type) {
  return input(std::move(shape), type, TensorKind::Parameter, runs);
}

Tensor Builder::splat(Shape shape, ElementType type) {
  return broadcast(input({}, type, TensorKind::Parameter), std::move(shape));
}

Tensor Builder::existing(unsigned storage, Shape shape) const {
  return {storage, std::move(shape), result.tensors[storage].type};
}

TensorKind Builder::kindOf(const Tensor &tensor) const {
  return result.tensors[tensor.storage].kind;
}

ElementType Builder::storedType(const Tensor &tensor) const {
  return result.tensors[tensor.storage].type;
}

void Builder::keep(const Tensor &tensor) {
  result.tensors[tensor.storage].isResult = true;
}

Tensor Builder::view(const Tensor &tensor, Shape shape) {
  Tensor viewed{tensor.storage, std::move(shape), tensor.type};
  if (viewed.elements() < 0 || viewed.rank() > maxRank) {
    fail("the shape " + shapeText(viewed.shape) + " is not valid");
    viewed.shape.assign(std::min(viewed.rank(), maxRank), 1);
  }
  if (tensor.repeated == 0)
    return viewed;
  if (viewed.elements() != tensor.elements() || viewed.elements() == 0) {
    viewed.repeated = viewed.rank() == tensor.rank() ? tensor.repeated : 0;
    return viewed;
  }
  // A rank is repeated if it lies within a run of ranks that all were.
  int64_t begin = 1;
  for (const auto [rank, size] : llvm::enumerate(viewed.shape)) {
    bool repeats = true;
    int64_t from = 1;
    for (const auto [old, length] : llvm::enumerate(tensor.shape)) {
      if (length > 1 && from < begin * size && from * length > begin)
        repeats &= (tensor.repeated >> old & 1) != 0;
      from *= length;
    }
    viewed.repeated |= uint64_t(repeats && size > 1) << rank;
    begin *= size;
  }
  return viewed;
}

Tensor Builder::broadcast(const Tensor &tensor, Shape shape,
                          std::optional<Axes> ranks) {
  Tensor wide = view({tensor.storage, {}, tensor.type}, std::move(shape));
  wide.repeated = llvm::maskTrailingOnes<uint64_t>(wide.rank());
  for (const auto [rank, size] : llvm::enumerate(tensor.shape)) {
    size_t to = rank + wide.rank() - tensor.rank();
    if (ranks)
      to = rank < ranks->size() ? (*ranks)[rank] : maxRank;
    if (size == 1)
      continue;
    if (to >= wide.rank() || size != wide.shape[to])
      fail(shapeText(tensor.shape) + " cannot be broadcast to " +
           shapeText(wide.shape));
    else if ((tensor.repeated >> rank & 1) == 0)
      wide.repeated &= ~(uint64_t(1) << to);
  }
  return wide;
}

Tensor Builder::permute(const Tensor &tensor, const Axes &order) {
  if (order.size() != tensor.rank() ||
      std::set(order.begin(), order.end()).size() != order.size() ||
      llvm::any_of(order,
                   [&](unsigned from) { return from >= order.size(); })) {
    fail("the order of ranks does not fit the shape " +
         shapeText(tensor.shape));
    return tensor;
  }
  Tensor moved{tensor.storage, {}, tensor.type};
  for (const auto [rank, from] : llvm::enumerate(order)) {
    moved.shape.push_back(tensor.shape[from]);
    moved.repeated |= (tensor.repeated >> from & 1) << rank;
  }
  return moved;
}

GraphOp &Builder::addOp(StringRef stem, std::optional<Kernel> kernel,
                        ArrayRef<Tensor> inputs) {
  GraphOp &op = result.ops.emplace_back();
  op.name = name.empty() ? stem.str() + std::to_string(++stems[stem]) : name;
  if (!name.empty())
    op.function =
        llvm::StringSwitch<const char *>(stem.lower())
            .Cases({"add", "biasadd", "sub", "subtract", "sum"}, "add")
            .Cases({"mul", "multiply"}, "mul")
            .Case("clip", "clip")
            .Default("");
  op.loc = loc;
  op.kernel = std::move(kernel);
  op.count = runs;
  op.sources = sources;
  for (const Tensor &tensor : inputs)
    op.inputs.push_back(tensor.storage);
  return op;
}

Tensor Builder::addOutput(GraphOp &op, Shape shape, ElementType type) {
  Tensor tensor = input(std::move(shape), type);
  op.outputs.push_back(tensor.storage);
  return tensor;
}

void Builder::redirect(unsigned storage) {
  if (result.ops.empty() ||
      result.ops.back().outputs !=
          std::vector{unsigned(result.tensors.size() - 1)})
    return;
  result.ops.back().outputs = {storage};
  result.tensors.pop_back();
}

Tensor Builder::nest(StringRef stem, std::vector<Dim> dims,
                     ArrayRef<Access> inputs, std::vector<IndexExpr> output,
                     ElementType type, ScalarOps ops) {
  Tensor points;
  for (const Dim &dim : dims)
    points.shape.push_back(dim.size);
  Shape shape;
  for (const IndexExpr &rank : output) {
    shape.push_back(1);
    for (const auto [dim, coefficient] : rank)
      shape.back() += coefficient * (dims[dim].size - 1);
  }
  if (points.elements() < 0)
    fail("the loops " + shapeText(points.shape) + " have 2^63 points or more");
  if (points.elements() <= 0 || failed())
    return splat(std::move(shape), type);

  LoopNest made{.ops = ops};
  std::vector<unsigned> positions;
  llvm::StringMap<unsigned> uses;
  for (const Dim &dim : dims) {
    positions.push_back(made.dims.size());
    if (dim.size == 1)
      continue;
    const unsigned use = ++uses[dim.name];
    made.dims.push_back(
        {dim.name + (use > 1 ? std::to_string(use) : ""), dim.size});
  }
  const auto subscripts = [&](std::vector<IndexExpr> index, uint64_t repeated) {
    for (const auto [rank, terms] : llvm::enumerate(index)) {
      llvm::erase_if(terms, [&](IndexTerm term) {
        return dims[term.dim].size == 1 || (repeated >> rank & 1) != 0;
      });
      for (IndexTerm &term : terms)
        term.dim = positions[term.dim];
    }
    return index;
  };
  std::vector<Tensor> tensors;
  for (const auto &[tensor, index] : inputs) {
    const GraphTensor &stored = result.tensors[tensor.storage];
    made.inputs.push_back({subscripts(index, tensor.repeated), stored.type,
                           stored.kind, stored.keepsType});
    tensors.push_back(tensor);
    if (!shapeOf(made, made.inputs.back()))
      fail("an operand spans 2^63 elements or more");
  }
  made.outputs.push_back({subscripts(std::move(output), 0), type});
  GraphOp &op = addOp(stem, std::move(made), tensors);
  Tensor written = addOutput(op, std::move(shape), type);
  std::get<LoopNest>(*op.kernel).outputs[0].keepsType =
      result.tensors[written.storage].keepsType;
  return written;
}

std::vector<Tensor> Builder::opaque(StringRef stem, std::string reason,
                                    ArrayRef<Tensor> inputs,
                                    ArrayRef<Tensor> results) {
  GraphOp &op = addOp(stem, std::nullopt, inputs);
  op.reason = std::move(reason);
  std::vector<Tensor> made;
  for (const Tensor &like : results)
    made.push_back(addOutput(op, like.shape, like.type));
  return made;
}

} // namespace perf::graph
