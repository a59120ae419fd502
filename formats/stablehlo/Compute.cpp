// Contractions, reductions, windows and sorting.

#include "formats/Functions.h"
#include "formats/stablehlo/Lexer.h"
#include "formats/stablehlo/Translator.h"

#include "llvm/Support/MathExtras.h"

namespace perf::stablehlo {

using graph::Window;

/// A factor has its full size, though it may be shared along `batch`.
static Tensor factorOf(const Step &step, unsigned operand,
                       const Axes &batch = {}) {
  Tensor factor = step.tensor(operand);
  const GraphTensor &stored = step.builder.graph().tensors[factor.storage];
  if (stored.elements == 1 && stored.kind == TensorKind::Parameter)
    return step.builder.parameter(factor.shape, factor.type);
  uint64_t shared = 0;
  for (const unsigned axis : batch)
    shared |= uint64_t(1) << axis;
  factor.repeated &= shared;
  return factor;
}

/// `weight` is the factor that is one, if it is an argument.
static Values product(const Step &step, Tensor tensor,
                      std::optional<unsigned> weight) {
  for (const unsigned factor : {0, 1})
    step.translator.decide(step.in[factor], weight == factor
                                                ? TensorKind::Parameter
                                                : TensorKind::Activation);
  step.translator.hasIntegerContraction |=
      step.type().element.kind == ElementType::Integer;
  Value result = step.made(std::move(tensor));
  result.trace.isComputed |= result.trace.isDependent;
  return {result};
}

static Values dot(const Step &step) {
  if (step.type().form == Type::Complex)
    return step.opaque("complex numbers are not modelled");
  const unsigned ranks[] = {step.tensor(0).rank(), step.tensor(1).rank()};
  // The pretty form has "[0, 1] x [0, 2]".
  const auto axes = [&](StringRef pretty, StringRef generic, unsigned factor) {
    Lexer lexer(step.op.find({pretty, generic}));
    if (factor == 1 && !step.op.find({pretty}).empty()) {
      lexer.takeGroup();
      lexer.accept("x");
    }
    return step.axesOf(lexer.rest(), ranks[factor]);
  };
  graph::Contraction pairs{
      axes("batching_dims", "lhs_batching_dimensions", 0),
      axes("batching_dims", "rhs_batching_dimensions", 1),
      axes("contracting_dims", "lhs_contracting_dimensions", 0),
      axes("contracting_dims", "rhs_contracting_dimensions", 1)};
  if (step.name == "dot")
    pairs = {{}, {}, {ranks[0] - 1}, {0}};
  Tensor first = factorOf(step, 0, pairs.firstBatch);
  const Tensor second = factorOf(step, 1, pairs.secondBatch);
  bool isShared = true;
  for (const auto [a, b] : llvm::zip(pairs.firstBatch, pairs.secondBatch)) {
    if ((second.repeated >> b & 1) != 0)
      first.repeated &= ~(uint64_t(1) << a);
    else if ((first.repeated >> a & 1) == 0 && first.shape[a] > 1)
      isShared = false;
  }
  Tensor result =
      step.builder.contract(first, second, pairs, {}, step.type().element);
  if (pairs.firstSummed.empty())
    return {step.made(std::move(result))};

  // Weights are shared by a batch. In attention neither factor is.
  const Trace &left = step.in[0].trace, &right = step.in[1].trace;
  if (!isShared || !left.isDependent || !right.isDependent)
    return product(step, std::move(result), std::nullopt);
  const bool isMatrixTimesVector = ranks[0] > 1 && ranks[1] == 1;
  return product(
      step, std::move(result),
      weightFactor(left.isComputed, right.isComputed, isMatrixTimesVector));
}

/// Rows that are shared among a stack of matrices.
static Values raggedDot(const Step &step) {
  const Tensor &rows = step.tensor(0), &stack = step.tensor(1);
  if (rows.rank() != 2 || stack.rank() != 3 || step.type().shape.size() != 2 ||
      rows.elements() == 0 || stack.elements() == 0)
    return step.opaque("only a ragged dot of rows with a stack is modelled");
  const int64_t groups = stack.shape[0], depth = rows.shape[1];
  step.translator.assume("The rows of a ragged dot are shared evenly among as "
                         "many groups as they can reach.");
  const Tensor weights = step.builder.view(
      factorOf(step, 1), {groups, depth, stack.elements() / groups / depth});
  return product(step,
                 step.builder.groupedMatmul(rows, weights,
                                            std::min(groups, rows.shape[0])),
                 1);
}

/// Reads "[b, 0, 1, f]". Gives the ranks of the two `letters`, and then those
/// of the numbers in order; none unless each appears once.
static Axes readLayout(Lexer &lexer, StringRef letters, unsigned rank) {
  while (!lexer.atEnd() && lexer.peek() != "[")
    lexer.take();
  Axes order(rank, rank);
  unsigned position = 0;
  for (StringRef part : llvm::split(lexer.takeGroup().trim("[]"), ',')) {
    part = part.trim();
    uint64_t place = part.size() == 1 ? letters.find(part) : StringRef::npos;
    if (uint8_t number = 0; llvm::to_integer(part, number))
      place = number + 2;
    if (place >= rank || order[place] != rank)
      return {};
    order[place] = position++;
  }
  return position == rank ? order : Axes();
}

/// The positions of `window` on a rank of `size`, whose elements lie `spacing`
/// apart. Adds the gaps between them to the window's padding.
static int64_t slide(const Step &step, Window &window, int64_t size,
                     int64_t spacing) {
  const int64_t length = paddedSize(size, window.padding, 0, spacing - 1);
  const int64_t reach = paddedSize(window.size, 0, 0, window.dilation - 1);
  if (length < 0 || reach < 0 || window.stride < 1) {
    step.fail("has a stride, a dilation or a padding out of range");
    return 0;
  }
  window.padding = length - size;
  return reach > length || length == 0 ? 0
                                       : (length - reach) / window.stride + 1;
}

static Values convolution(const Step &step) {
  graph::Builder &builder = step.builder;
  const unsigned rank = step.tensor(0).rank();
  if (step.type().form == Type::Complex || rank > 5)
    return step.opaque("it has complex numbers, or over 3 spatial dimensions");
  Lexer lexer(step.op.find({"dimension_numbers", "dim_numbers"}));
  const Axes in = readLayout(lexer, "bf", rank);
  const Axes taps = readLayout(lexer, "oi", rank);
  const Axes out = readLayout(lexer, "bf", rank);
  if (rank < 2 || in.empty() || taps.empty() || out.empty() ||
      step.tensor(1).rank() != rank)
    return step.fail("needs dimension numbers that fit its operands, such as "
                     "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]");
  Tensor image = builder.permute(factorOf(step, 0), in);
  Tensor filter = builder.permute(factorOf(step, 1), taps);
  const unsigned spatial = rank - 2;
  const Integers strides = step.list({"window_strides", "stride"}, spatial, 1);
  const Integers gaps = step.list({"lhs_dilation", "lhs_dilate"}, spatial, 1);
  const Integers dilations =
      step.list({"rhs_dilation", "rhs_dilate"}, spatial, 1);
  const Integers pads = step.name == "convolution"
                            ? step.list({"padding", "pad"}, 2 * spatial, 0)
                            : step.sizes(2, 2 * spatial);
  const int64_t batches = step.integer({"batch_group_count"}, 1);
  const int64_t features = step.integer({"feature_group_count"}, 1);
  if (std::min(batches, features) != 1 || image.shape[0] % batches != 0 ||
      llvm::MulOverflow(image.shape[1], batches, image.shape[1]))
    return step.fail("needs groups either of features or of the batch, which "
                     "divide it");
  // Each part of the batch meets its own filters, as a group of channels does.
  image.shape[0] /= batches;

  Shape shape = {image.shape[0], filter.shape[0]};
  std::vector<Window> windows;
  for (unsigned axis = 0; axis < spatial; ++axis) {
    windows.push_back({filter.shape[axis + 2], strides[axis], dilations[axis],
                       pads[2 * axis] + pads[2 * axis + 1]});
    shape.push_back(
        slide(step, windows.back(), image.shape[axis + 2], gaps[axis]));
    if (gaps[axis] > 1)
      step.translator.assume("A convolution of a dilated input, as in a "
                             "transposed one, counts its taps on the gaps.");
  }
  if (windows.empty()) {
    windows.emplace_back();
    image.shape.push_back(1);
    filter.shape.push_back(1);
  }
  const ElementType type = step.type().element;
  const Tensor result =
      llvm::is_contained(shape, 0) || filter.elements() == 0
          ? builder.splat({}, type)
          : builder.conv(image, filter, windows, batches * features, {}, type);
  Shape stored(rank);
  for (const auto [axis, size] : llvm::zip(out, shape))
    stored[axis] = size;
  return product(step, builder.view(result, stored), 1);
}

/// All of the op's results, which one pass computes into one tensor.
static Values resultsIn(const Step &step, const Tensor &tensor,
                        const Shape &shape) {
  return Values(step.op.results.size(),
                step.made(step.builder.view(tensor, shape)));
}

static Values reduce(const Step &step) {
  const Tensor &source = step.tensor(0);
  const Axes axes = step.axes({"dimensions"}, source.rank());
  Shape shape;
  bool isWork = false;
  for (const auto [axis, size] : llvm::enumerate(source.shape)) {
    if (llvm::is_contained(axes, axis))
      isWork |= size != 1;
    else
      shape.push_back(size);
  }
  return resultsIn(
      step,
      isWork ? step.builder.reduce(source, axes, step.workOfRegion(0)) : source,
      shape);
}

/// Reduces the windows of the first operand. None if over 3 ranks have them.
static std::optional<Tensor> pool(const Step &step) {
  Tensor source = step.tensor(0);
  const unsigned rank = source.rank();
  const auto read = [&](StringRef key, unsigned fromEnd, unsigned length,
                        int64_t otherwise) {
    return step.name == "dynamic_reduce_window"
               ? step.sizes(step.in.size() - fromEnd, length)
               : step.list({key}, length, otherwise);
  };
  const Integers sizes = read("window_dimensions", 5, rank, 1);
  const Integers strides = read("window_strides", 4, rank, 1);
  const Integers gaps = read("base_dilations", 3, rank, 1);
  const Integers dilations = read("window_dilations", 2, rank, 1);
  const Integers pads = read("padding", 1, 2 * rank, 0);

  Shape shape, image = {1, 1};
  std::vector<Window> windows;
  for (const auto [axis, size] : llvm::enumerate(source.shape)) {
    Window window{sizes[axis], strides[axis], dilations[axis],
                  pads[2 * axis] + pads[2 * axis + 1]};
    shape.push_back(slide(step, window, size, gaps[axis]));
    if (window.size == 1 && shape.back() == size) {
      image[axis == 0 ? 0 : 1] *= size;
    } else {
      windows.push_back(window);
      image.push_back(size);
    }
  }
  graph::Builder &builder = step.builder;
  if (windows.size() > 3)
    return std::nullopt;
  if (llvm::is_contained(shape, 0))
    return builder.splat(shape, source.type);
  if (windows.empty())
    return source;
  const ScalarOps work = step.workOfRegion(0);
  // A running sum is written as windows as long as the row.
  if (windows.size() == 1 && shape == source.shape &&
      windows[0].size == image[2] && windows[0].dilation == 1 &&
      llvm::count(pads, 0) + 1 == std::ssize(pads))
    return builder.elementwise("scan", source, work);
  source.repeated = 0;
  return builder.view(builder.pool(builder.view(source, image), windows, work),
                      shape);
}

static Values reduceWindow(const Step &step) {
  const std::optional<Tensor> pooled = pool(step);
  return pooled ? resultsIn(step, *pooled, pooled->shape)
                : step.opaque("its windows have over 3 dimensions");
}

/// The gradient of a pooling: it finds each window's choice, and adds there.
static Values selectAndScatter(const Step &step) {
  graph::Builder &builder = step.builder;
  const std::optional<Tensor> chosen = pool(step);
  if (!chosen)
    return step.opaque("its windows have over 3 dimensions");
  const Tensor result =
      step.writable(builder.broadcast(step.tensor(2), step.tensor(0).shape));
  builder.update(result,
                 builder.elementwise("scatter", {*chosen, step.tensor(1)},
                                     step.workOfRegion(1)));
  return {step.made(result)};
}

/// Each element meets log2 of its row's length others.
static Values sort(const Step &step) {
  const Tensor &keys = step.tensor(0);
  const int64_t given = step.integer({"dimension"}, -1);
  const uint64_t axis = given < 0 ? given + keys.rank() : given;
  if (axis >= keys.rank())
    return step.fail("needs a dimension below " + llvm::Twine(keys.rank()));
  const int64_t levels =
      llvm::Log2_64_Ceil(std::max<int64_t>(keys.shape[axis], 1));
  Values results;
  for (const Value &operand : step.in) {
    // The keys are compared, and the rest follow them.
    const int64_t each = results.empty() ? step.workOfRegion(0).simple + 1 : 1;
    results.push_back(step.made(step.builder.elementwise(
        "sort", {operand.tensor, keys}, {.simple = levels * each})));
  }
  return results;
}

/// Each element passes through a heap of the best so far.
static Values topK(const Step &step) {
  const Tensor &source = step.tensor(0);
  const uint64_t axis = step.integer({"reduction_dim"}, source.rank() - 1);
  if (axis >= source.rank() || step.type().shape.size() != source.rank())
    return step.fail("needs a dimension that its operand and result have");
  Shape shape = source.shape;
  shape[axis] = step.type().shape[axis];
  if (shape[axis] == dynamicSize)
    shape[axis] = step.sizes(step.in.size() - 1, 1)[0];
  const int64_t levels = llvm::Log2_64_Ceil(std::max<int64_t>(shape[axis], 1));
  return resultsIn(
      step,
      step.builder.reduce(source, {unsigned(axis)}, {.simple = 1 + levels}),
      shape);
}

/// The three ops of batch norm. Work on the statistics alone is left out.
static Values batchNorm(const Step &step) {
  graph::Builder &builder = step.builder;
  const Tensor &source = step.tensor(0);
  const unsigned feature = step.axis({"feature_index"}, source.rank());
  if (step.failed())
    return {};
  Axes others;
  for (unsigned axis = 0; axis < source.rank(); ++axis)
    if (axis != feature)
      others.push_back(axis);
  const auto wide = [&](const Tensor &vector) {
    return builder.broadcast(vector, source.shape, Axes{feature});
  };
  const auto sum = [&](const Tensor &tensor, int64_t simple) {
    return builder.view(builder.reduce(tensor, others, {.simple = simple}),
                        {source.shape[feature]});
  };
  std::vector<Tensor> inputs = {source, wide(step.tensor(1)),
                                wide(step.tensor(2))};
  if (step.name == "batch_norm_inference")
    return {step.made(builder.elementwise("batchnorm", inputs, {.simple = 2}))};
  const bool isGradient = step.name == "batch_norm_grad";
  const Tensor &summed = isGradient ? step.tensor(4) : source;
  const Tensor first = sum(summed, isGradient ? 3 : 1);
  const Tensor second = sum(summed, isGradient ? 1 : 2);
  llvm::append_values(inputs, wide(first), wide(second));
  if (isGradient)
    inputs.push_back(summed);
  return {step.made(builder.elementwise("batchnorm", inputs,
                                        {.simple = isGradient ? 5 : 2})),
          step.made(first), step.made(second)};
}

ArrayRef<Rule> computeRules() {
  static constexpr Rule rules[] = {
      {"dot", 2, 1, dot},
      {"dot_general", 2, 1, dot},
      {"ragged_dot", 3, 1, raggedDot},
      {"convolution", 2, 1, convolution},
      {"dynamic_conv", 3, 1, convolution},
      {"reduce", 2, 1, reduce},
      {"reduce_window", 2, 1, reduceWindow},
      {"dynamic_reduce_window", 7, 1, reduceWindow},
      {"select_and_scatter", 3, 1, selectAndScatter},
      {"sort", 1, 1, sort},
      {"top_k", 1, 2, topK},
      {"batch_norm_inference", 5, 1, batchNorm},
      {"batch_norm_training", 3, 3, batchNorm},
      {"batch_norm_grad", 5, 3, batchNorm}};
  return rules;
}

} // namespace perf::stablehlo
