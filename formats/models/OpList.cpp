// A model from a list of its operators and their counts. Such a list has no
// batch norms, no sums made in place, and no groups of a convolution.

#include "formats/models/Blocks.h"
#include "formats/models/Eager.h"
#include "support/Csv.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>
#include <set>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::models {

namespace {
struct OpKind {
  StringRef name;
  /// Of an elementwise op; otherwise 0.
  unsigned inputs = 0;
  ScalarOps ops;
};

struct ListedOp {
  const OpKind *kind = nullptr;
  int64_t count = 1, batch = 1, m = 1, n = 1, k = 1, rows = 1, columns = 1;
  int64_t from = 1, to = 1, side = 1, size = 1, stride = 1, padding = 0;

  bool is(StringRef name) const { return kind->name == name; }
  bool widens() const { return is("conv2d") && size == 1 && from < to; }
};

/// What the rest of a list tells of each convolution in it.
struct Hints {
  explicit Hints(llvm::ArrayRef<ListedOp> ops) {
    for (const ListedOp &op : ops) {
      hasSums |= op.is("pointwise_add");
      if (op.widens())
        widened.emplace(op.to, op.side);
    }
  }

  bool hasSums = false;
  /// The channels and the side of what each widening convolution makes.
  std::set<std::pair<int64_t, int64_t>> widened;
};
} // namespace

static constexpr OpKind kinds[] = {
    {"gemm"},
    {"conv2d"},
    {"softmax"},
    {"layernorm"},
    {"pointwise_add", 2, {.simple = 1}},
    {"pointwise_mul", 2, {.simple = 1}},
    {"scalar_add", 1, {.simple = 1}},
    {"scalar_mul", 1, {.simple = 1}},
    {"unspecified_scalar", 1, {.simple = 1}},
    {"unspecified_tensor", 2, {.simple = 1}},
    {"relu", 1, {.simple = 1}},
    {"tanh", 1, {.exps = 1}},
    {"gelu", 1, {.simple = 3, .divides = 1, .exps = 1}},
    {"silu", 1, {.simple = 3, .divides = 1, .exps = 1}}};

static constexpr std::pair<StringRef, int64_t ListedOp::*> sizeColumns[] = {
    {"count", &ListedOp::count},  {"batch", &ListedOp::batch},
    {"m", &ListedOp::m},          {"n", &ListedOp::n},
    {"k", &ListedOp::k},          {"rows", &ListedOp::rows},
    {"cols", &ListedOp::columns}, {"in_c", &ListedOp::from},
    {"out_c", &ListedOp::to},     {"in_hw", &ListedOp::side},
    {"kernel", &ListedOp::size},  {"stride", &ListedOp::stride},
    {"pad", &ListedOp::padding}};

Expected<CsvTable> readOpLists(StringRef path) {
  Expected<CsvTable> table = CsvTable::read(path, {"workload", "count", "op"});
  if (table)
    for (const StringRef column : {"workload", "op"})
      if (Error error = table->require(column).takeError())
        return error;
  return table;
}

static Expected<ListedOp> readOp(const CsvTable &lists, const CsvRow &row) {
  static const auto names =
      llvm::map_to_vector(kinds, std::mem_fn(&OpKind::name));
  Expected<unsigned> kind = row[*lists.find("op")].asChoice(names);
  if (!kind)
    return kind.takeError();
  ListedOp op{&kinds[*kind]};
  for (const auto &[name, member] : sizeColumns)
    if (const std::optional<unsigned> column = lists.find(name);
        column && !row[*column].absent())
      if (Error error = row[*column]
                            .asInteger(name == "pad" ? 0 : 1, int64_t(1) << 36)
                            .moveInto(op.*member))
        return error;
  return op;
}

/// 0 unless `workload` is "`model`-TYPE-bBATCH".
static int64_t batchOf(StringRef workload, StringRef model) {
  int64_t batch = 0;
  if (!workload.consume_front_insensitive(model) ||
      !workload.consume_front("-"))
    return 0;
  StringRef rest = workload.split('-').second;
  return rest.consume_front_insensitive("b") && !rest.getAsInteger(10, batch)
             ? batch
             : 0;
}

static Tensor addConv(Blocks &net, const ListedOp &op, const Hints &hints,
                      const Tensor &image) {
  constexpr ElementType tf32{ElementType::Float, 19};
  // An inverted bottleneck widens its channels for a depthwise convolution.
  const bool depthwise = op.size > 1 && op.from == op.to &&
                         hints.widened.contains({op.from, op.side});
  const int64_t groups = depthwise ? op.from : 1;
  const graph::Window window{op.size, op.stride, 1, 2 * op.padding};
  // PyTorch lets cuDNN round f32.
  const Tensor filter =
      net.build.parameter({op.to, op.from / groups, op.size, op.size},
                          net.type.bits == 32 ? tf32 : net.type);
  Tensor y = net.at("conv").conv(image, filter, {window, window}, groups);
  const Tensor scale = net.parameter({op.to, 1, 1});
  y = net.at("batch_norm").elementwise("", {y, scale, scale}, {.simple = 3});
  // A plain bottleneck ends by widening, and adds its shortcut.
  if (op.widens() && op.stride == 1 && !hints.hasSums)
    y = net.add("residual", y, net.build.input(y.shape, net.type));
  return y;
}

/// Each op reads what the one before it wrote. `scale` is on the batch.
static Expected<Graph> chain(llvm::ArrayRef<ListedOp> ops, double scale,
                             Blocks net) {
  const auto scaled = [&](int64_t size) {
    return int64_t(std::clamp(std::round(double(size) * scale), 1.0, 0x1p62));
  };
  const Hints hints(ops);
  graph::Builder &build = net.build;
  Tensor x = build.input({1}, net.type);
  for (const auto [index, op] : llvm::enumerate(ops)) {
    build.setCount(op.count);
    net.scope = "op" + std::to_string(index + 1) + ".";
    if (op.is("conv2d")) {
      x = addConv(net, op, hints,
                  build.view(x, {scaled(op.batch), op.from, op.side, op.side}));
    } else if (op.is("gemm") && op.batch == 1) {
      // A linear layer is listed as its library sees it, with tokens for `n`.
      x = net.linear("linear", build.view(x, {scaled(op.n), op.k}), op.m, true);
    } else if (op.is("gemm")) {
      x = net.at("matmul").matmul(
          build.view(x, {scaled(op.batch), op.m, op.k}),
          build.input({scaled(op.batch), op.k, op.n}, net.type));
    } else if (op.kind->inputs == 0) {
      x = net.at(op.kind->name)
              .rows(op.is("softmax") ? RowOp::Softmax : RowOp::LayerNorm,
                    build.view(x, {scaled(op.rows), op.columns}), op.columns);
    } else {
      std::vector inputs = {build.view(x, {op.rows, scaled(op.columns)})};
      if (op.kind->inputs > 1)
        inputs.push_back(build.input(inputs[0].shape, net.type));
      x = net.at(op.kind->name).elementwise("", inputs, op.kind->ops);
    }
  }
  build.keep(x);
  return net.finish();
}

Expected<std::optional<Graph>>
buildFromOpList(const CsvTable &lists, StringRef model, const EagerRun &run) {
  const unsigned workload = *lists.find("workload");
  StringRef nearest;
  double scale = INFINITY;
  for (const CsvRow &row : lists.rows())
    if (const int64_t batch = batchOf(row[workload].text(), model); batch > 0)
      if (const double ratio = double(run.batch) / double(batch);
          std::abs(std::log(ratio)) < std::abs(std::log(scale))) {
        nearest = row[workload].text();
        scale = ratio;
      }
  if (nearest.empty())
    return std::nullopt;
  std::vector<ListedOp> ops;
  for (const CsvRow &row : lists.rows())
    if (row[workload].text() == nearest)
      if (Error error = readOp(lists, row).moveInto(ops.emplace_back()))
        return error;
  return chain(ops, scale, {lists.header().loc().file, run.type});
}

} // namespace perf::models
