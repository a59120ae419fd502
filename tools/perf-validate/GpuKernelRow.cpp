#include "tools/perf-validate/GpuKernelRow.h"

#include "arch-specs/GpuReader.h"
#include "tools/perf-validate/Names.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

using tile::Launch;

static constexpr int64_t maxSize = int64_t(1) << 31;

llvm::ArrayRef<StringRef> launchColumns() {
  static constexpr StringRef columns[] = {
      "op",       "batch",       "m",        "n",        "k",      "layout",
      "rows",     "cols",        "kv_dtype", "q_len",    "kv_len", "heads",
      "kv_heads", "head_dim",    "in_c",     "in_h",     "in_w",   "out_c",
      "kernel_h", "kernel_w",    "stride_h", "stride_w", "pad_h",  "pad_w",
      "groups",   "weight_dtype"};
  return columns;
}

StringRef kindOf(const Launch &launch) {
  constexpr StringRef kinds[] = {"gemm", "conv", "attention", "vector",
                                 "vector"};
  return kinds[launch.index()];
}

Expected<Gpu> readGpu(const CsvInputs &row) {
  const StringRef device = row.text("device");
  const std::string file = besideTable(row.loc().file, device);
  Expected<Gpu> gpu =
      loadGpu(llvm::sys::fs::exists(file) ? file : device.lower());
  if (!gpu)
    return makeError(row.loc(), reasonOf(gpu.takeError()));
  return gpu;
}

namespace {
struct Size {
  StringRef name;
  int64_t &value;
  /// An empty cell then leaves `value` as it is.
  bool optional = false;
  int64_t least = 1;
};
} // namespace

static Error readSizes(const CsvInputs &row,
                       std::initializer_list<Size> sizes) {
  for (const Size &size : sizes)
    if (!size.optional || row.has(size.name))
      if (Error error =
              row.integer(size.name, size.least, maxSize).moveInto(size.value))
        return error;
  return Error::success();
}

static Expected<Launch> readGemm(const CsvInputs &row, ElementType type) {
  tile::Gemm gemm{.type = type, .weightType = type};
  if (Error error = readSizes(row, {{"batch", gemm.batch, true},
                                    {"m", gemm.m},
                                    {"n", gemm.n},
                                    {"k", gemm.k}}))
    return error;
  if (Error error = readType(row, "weight_dtype", gemm.weightType))
    return error;
  if (row.has("layout")) {
    Expected<unsigned> layout = row.choice("layout", {"nn", "nt", "tn", "tt"});
    if (!layout)
      return layout.takeError();
    gemm.firstTransposed = *layout >= 2;
    gemm.secondTransposed = *layout % 2 == 1;
  }
  gemm.bias =
      row.word("op", {"matmul", "linear", "bmm", "mm", "gemm"}) == "linear";
  return gemm;
}

static Expected<Launch> readConv(const CsvInputs &row, ElementType type) {
  tile::Conv conv{.type = type};
  int64_t height = 0, width = 0, padHeight = 0, padWidth = 0;
  if (Error error = readSizes(row, {{"batch", conv.batch, true},
                                    {"groups", conv.groups, true},
                                    {"in_c", conv.inChannels},
                                    {"out_c", conv.outChannels},
                                    {"in_h", height},
                                    {"in_w", width},
                                    {"kernel_h", conv.filterHeight},
                                    {"kernel_w", conv.filterWidth},
                                    {"stride_h", conv.strideHeight, true},
                                    {"stride_w", conv.strideWidth, true},
                                    {"pad_h", padHeight, true, 0},
                                    {"pad_w", padWidth, true, 0}}))
    return error;
  height += 2 * padHeight - conv.filterHeight;
  width += 2 * padWidth - conv.filterWidth;
  if (height < 0 || width < 0)
    return makeError(row.loc(), "the filter is larger than the padded image");
  if (conv.inChannels % conv.groups != 0 || conv.outChannels % conv.groups != 0)
    return makeError(row.loc(), "'groups' must divide 'in_c' and 'out_c'");
  conv.outHeight = height / conv.strideHeight + 1;
  conv.outWidth = width / conv.strideWidth + 1;
  return conv;
}

static Expected<Launch> readAttention(const CsvInputs &row, ElementType type) {
  int64_t batch = 1, heads = 0, keyHeads = 0, queries = 0, keys = 0, width = 0;
  if (Error error = readSizes(row, {{"batch", batch, true},
                                    {"heads", heads},
                                    {"kv_heads", keyHeads, true},
                                    {"q_len", queries},
                                    {"kv_len", keys},
                                    {"head_dim", width}}))
    return error;
  const int64_t keyShape[] = {batch, keyHeads > 0 ? keyHeads : heads, keys,
                              width};
  std::optional<Attention> op =
      attentionOf({batch, heads, queries, width}, keyShape, keyShape);
  if (!op)
    return makeError(row.loc(), "'kv_heads' must divide 'heads', and the MACs "
                                "must stay below 2^63");
  op->causal = true;
  op->type = op->keyType = type;
  op->keyKind = TensorKind::Cache;
  if (Error error = readType(row, "kv_dtype", op->keyType))
    return error;
  return *op;
}

static Expected<Launch> readVector(const CsvInputs &row, ElementType type) {
  struct Op {
    StringRef name;
    int inputs;
    ScalarOps ops;
    bool strided = false;
  };
  // The first three are in the order of `RowOp::Kind`.
  static constexpr Op ops[] = {
      {"softmax"},
      {"layernorm"},
      {"rmsnorm"},
      {"add", 2, {.simple = 1}},
      {"add_scalar", 1, {.simple = 1}},
      {"add_broadcast", 1, {.simple = 1}, true},
      {"permute", 1, {}, true},
      {"mul", 2, {.simple = 1}},
      {"mul_scalar", 1, {.simple = 1}},
      {"div", 2, {.divides = 1}},
      {"div_scalar", 1, {.simple = 1}},
      {"pow", 2, {.simple = 1, .exps = 2}},
      {"pow_scalar", 1, {.simple = 1, .exps = 2}},
      {"relu", 1, {.simple = 1}},
      {"tanh", 1, {.exps = 1}},
      {"gelu", 1, {.simple = 4, .exps = 1}},
      {"silu", 1, {.simple = 2, .divides = 1, .exps = 1}},
      {"silu_mul", 2, {.simple = 3, .divides = 1, .exps = 1}}};
  static const auto names = llvm::map_to_vector(ops, std::mem_fn(&Op::name));
  int64_t rows = 0, length = 0;
  if (Error error = readSizes(row, {{"rows", rows}, {"cols", length}}))
    return error;
  Expected<unsigned> index = row.choice("op", names);
  if (!index)
    return index.takeError();
  if (*index <= RowOp::RmsNorm)
    return RowOp{RowOp::Kind(*index), rows, length, type,
                 *index == RowOp::LayerNorm ? 2U : *index / 2};
  const double points = double(rows) * double(length);
  const Bytes size(points * type.bits / 8);
  return tile::Stream{points,
                      points,
                      ops[*index].ops,
                      type,
                      size * ops[*index].inputs,
                      size,
                      false,
                      ops[*index].strided ? points : 0};
}

Expected<Launch> readLaunch(const CsvInputs &row) {
  ElementType type;
  if (Error error = readType(row, "dtype", type))
    return error;
  if (row.has("m") || row.has("k"))
    return readGemm(row, type);
  if (row.has("in_c") || row.has("out_c"))
    return readConv(row, type);
  if (row.has("q_len") || row.has("kv_len"))
    return readAttention(row, type);
  if (row.has("rows") || row.has("cols"))
    return readVector(row, type);
  return makeError(row.loc(),
                   "this row has no sizes; give m, n and k, or those "
                   "of a convolution, attention or vector kernel");
}

} // namespace perf::validate
