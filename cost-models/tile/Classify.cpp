#include "cost-models/tile/Classify.h"

#include "cost-models/Queries.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <algorithm>

namespace perf::tile {

/// The loop that walks the innermost rank, of those that have several steps.
static std::optional<unsigned> innermostDim(const LoopNest &nest,
                                            const TensorAccess &access) {
  for (const IndexExpr &rank : llvm::reverse(access.index))
    for (const IndexTerm term : rank)
      if (nest.dims[term.dim].size > 1)
        return term.dim;
  return std::nullopt;
}

static double touchedElements(const LoopNest &nest,
                              const TensorAccess &access) {
  double elements = 1;
  for (const IndexExpr &rank : access.index) {
    double span = 1;
    double subscripts = 1;
    for (const auto [dim, coefficient] : rank) {
      span += double(coefficient) * double(nest.dims[dim].size - 1);
      subscripts *= double(nest.dims[dim].size);
    }
    elements *= std::min(span, subscripts);
  }
  // A diagonal uses one loop in several ranks.
  double visits = 1;
  for (const auto [index, dim] : llvm::enumerate(nest.dims))
    visits *= uses(access, index) ? double(dim.size) : 1;
  return std::min(elements, visits);
}

Bytes touchedSize(const LoopNest &nest, const TensorAccess &access) {
  return Bytes(touchedElements(nest, access) * access.type.bits / 8);
}

/// A convolution relates an image, a filter and a feature map, and its pass is
/// which of them it writes.
static std::optional<Conv> convOf(const LoopNest &nest, Conv::Pass pass,
                                  const TensorAccess &image,
                                  const TensorAccess &filter,
                                  const TensorAccess &map) {
  Conv conv{.pass = pass};
  std::vector<bool> inWindow(nest.dims.size());
  for (const IndexExpr &rank : image.index) {
    if (rank.size() < 2)
      continue;
    const bool tapFirst = uses(filter, rank[0].dim);
    const IndexTerm tap = rank[tapFirst ? 0 : 1];
    const IndexTerm out = rank[tapFirst ? 1 : 0];
    if (rank.size() > 2 || inWindow[tap.dim] || inWindow[out.dim] ||
        !uses(filter, tap.dim) || uses(map, tap.dim) || !uses(map, out.dim) ||
        uses(filter, out.dim))
      return std::nullopt;
    inWindow[tap.dim] = inWindow[out.dim] = true;
    // The last window is the width, and all others make up the height.
    conv.outHeight *= std::exchange(conv.outWidth, nest.dims[out.dim].size);
    conv.filterHeight *=
        std::exchange(conv.filterWidth, nest.dims[tap.dim].size);
    conv.strideHeight *= std::exchange(
        conv.strideWidth, nest.dims[out.dim].size > 1 ? out.coefficient : 1);
  }
  for (const auto [index, dim] : llvm::enumerate(nest.dims)) {
    if (inWindow[index])
      continue;
    (!uses(filter, index)  ? conv.batch
     : !uses(image, index) ? conv.outChannels
     : !uses(map, index)   ? conv.inChannels
                           : conv.groups) *= dim.size;
  }
  conv.inChannels *= conv.groups;
  conv.outChannels *= conv.groups;
  const ElementType first = nest.inputs[0].type;
  const ElementType second = nest.inputs[1].type;
  conv.type = second.bits > first.bits ? second : first;
  return conv;
}

static bool hasSmallFilter(const Conv &conv) {
  return conv.filterHeight * conv.filterWidth <= conv.outHeight * conv.outWidth;
}

std::optional<Conv> asConv(const LoopNest &nest) {
  const TensorAccess *first = nest.inputs.data();
  const TensorAccess *second = &nest.inputs[1];
  const TensorAccess &result = nest.outputs.front();
  if (int(slides(*first)) + int(slides(*second)) + int(slides(result)) != 1)
    return std::nullopt;
  if (slides(*second) ||
      (slides(result) && first->kind == TensorKind::Parameter))
    std::swap(first, second);

  // Two readings fit the subscripts. The filter is a parameter, or the smaller.
  const bool scatters = slides(result);
  const std::optional<Conv> plain =
      scatters ? convOf(nest, Conv::BackwardData, result, *second, *first)
               : convOf(nest, Conv::Forward, *first, *second, result);
  // A result that has a filter's taps by name is that filter's gradient.
  const bool givesFilter =
      !scatters && second->kind != TensorKind::Parameter &&
      llvm::any_of(llvm::enumerate(nest.dims), [&](auto dim) {
        return dim.value().name == "R" && uses(result, dim.index()) &&
               !uses(*second, dim.index());
      });
  if (givesFilter)
    return convOf(nest, Conv::BackwardFilter, *first, result, *second);
  if (!plain || second->kind == TensorKind::Parameter || hasSmallFilter(*plain))
    return plain;
  if (scatters)
    return convOf(nest, Conv::BackwardData, result, *first, *second);
  const bool strided = plain->strideHeight > 1 || plain->strideWidth > 1;
  return strided ? plain
                 : convOf(nest, Conv::BackwardFilter, *first, result, *second);
}

Gemm asGemm(const LoopNest &nest) {
  const TensorAccess *first = nest.inputs.data();
  const TensorAccess *second = &nest.inputs[1];
  const TensorAccess &result = nest.outputs.front();
  // The weights are the narrower factor, or else the parameter.
  const auto rank = [](const TensorAccess *factor) {
    return std::pair(factor->type.bits, factor->kind == TensorKind::Activation);
  };
  if (rank(first) < rank(second))
    std::swap(first, second);

  Gemm gemm{.type = first->type, .weightType = second->type};
  for (const auto [index, dim] : llvm::enumerate(nest.dims))
    (!uses(result, index)    ? gemm.k
     : !uses(*second, index) ? gemm.m
     : !uses(*first, index)  ? gemm.n
                             : gemm.batch) *= dim.size;
  const auto sumsInnermost = [&](const TensorAccess &factor) {
    const std::optional<unsigned> dim = innermostDim(nest, factor);
    return !dim || !uses(result, *dim);
  };
  gemm.firstTransposed = !sumsInnermost(*first);
  gemm.secondTransposed = sumsInnermost(*second);
  gemm.bias = nest.inputs.size() > 2;
  return gemm;
}

bool isPlanarImage(const LoopNest &nest) {
  const TensorAccess &filter = nest.inputs[1];
  const TensorAccess &result = nest.outputs.front();
  const std::optional<unsigned> pixel = innermostDim(nest, result);
  return filter.kind == TensorKind::Parameter && result.index.size() >= 4 &&
         pixel && !uses(filter, *pixel);
}

/// The loops that walk `access`, outermost first.
static llvm::SmallVector<unsigned> loopsOf(const LoopNest &nest,
                                           const TensorAccess &access) {
  llvm::SmallVector<unsigned> loops;
  for (const IndexExpr &rank : access.index)
    for (const IndexTerm term : rank)
      if (nest.dims[term.dim].size > 1)
        loops.push_back(term.dim);
  return loops;
}

/// Of a nest that has one point for each element of its result.
static void addLayout(const LoopNest &nest, Stream &stream) {
  const TensorAccess &result = nest.outputs.front();
  const llvm::SmallVector<unsigned> order = loopsOf(nest, result);
  for (const TensorAccess &access : nest.inputs) {
    const llvm::SmallVector<unsigned> own = loopsOf(nest, access);
    // A constant is an argument of the kernel, and narrowing has its own.
    if (own.empty() && access.kind == TensorKind::Parameter)
      continue;
    if (own != order ||
        (access.type.bits < result.type.bits && !access.keepsType))
      stream.strided = stream.points;
    // What lies inside the innermost loop that repeats it.
    Bytes slab(access.type.bits / 8.0);
    for (const unsigned dim : llvm::reverse(order)) {
      if (!uses(access, dim))
        break;
      slab = slab * double(nest.dims[dim].size);
    }
    const Bytes again =
        Bytes(stream.points * access.type.bits / 8) - touchedSize(nest, access);
    if (again > Bytes() && slab > stream.slab) {
      stream.slab = slab;
      stream.reread = again;
    }
  }
}

Stream asStream(const LoopNest &nest) {
  Stream stream{.ops = nest.ops};
  for (const Dim &dim : nest.dims)
    stream.points *= double(dim.size);
  for (const TensorAccess &access : nest.outputs)
    stream.written += touchedSize(nest, access);
  for (const TensorAccess &access : nest.inputs)
    stream.read += touchedSize(nest, access);
  if (nest.outputs.empty())
    return stream;

  const TensorAccess &result = nest.outputs.front();
  stream.type = result.type;
  stream.results = touchedElements(nest, result);
  // In a transpose, both walk both loops, and each has its own innermost.
  const std::optional<unsigned> along = innermostDim(nest, result);
  stream.scattered = llvm::any_of(nest.inputs, [&](const TensorAccess &access) {
    const std::optional<unsigned> own = innermostDim(nest, access);
    return along && own && own != along && uses(access, *along) &&
           uses(result, *own);
  });
  if (stream.results == stream.points)
    addLayout(nest, stream);
  return stream;
}

} // namespace perf::tile
