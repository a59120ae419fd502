#include "tools/perf-validate/EdgeModels.h"

#include "cost-models/graph/Builder.h"
#include "cost-models/graph/Precision.h"
#include "cost-models/graph/Recognize.h"
#include "formats/WorkloadFile.h"
#include "formats/models/Models.h"
#include "support/Suggest.h"
#include "tools/perf-validate/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using perf::graph::Tensor;

namespace perf::validate {

static constexpr StringRef layersFile = "edge-layers.csv";
static constexpr StringRef layerColumns[] = {"model", "layer", "op",   "inputs",
                                             "out_c", "out_h", "out_w"};
static constexpr StringRef optionalColumns[] = {"kernel", "stride", "groups",
                                                "weights", "fused_relu"};
static constexpr ElementType f32 = {ElementType::Float, 32};
static constexpr int64_t largestSize = 1 << 20;

namespace {
enum class Form : uint8_t {
  Input,
  Conv,
  Linear,
  Pool,
  GlobalPool,
  Concat,
  Softmax,
  Elementwise,
  Copy
};

struct LayerKind {
  StringRef name;
  Form form;
  ScalarOps ops;
};

struct Layer {
  const LayerKind *kind = nullptr;
  std::vector<Tensor> inputs;
  int64_t channels = 1, height = 1, width = 1;
  int64_t kernel = 1, stride = 1, groups = 1, weights = 0, fusedRelu = 0;
};
} // namespace

/// Activations cost what they do when they are recognised in an exported model.
static constexpr ScalarOps simple = {.simple = 1};
static constexpr ScalarOps smooth = {.simple = 3, .divides = 1, .exps = 1};
static constexpr LayerKind layerKinds[] = {
    {"input", Form::Input},
    {"conv", Form::Conv},
    {"linear", Form::Linear},
    {"maxpool", Form::Pool},
    {"avgpool", Form::Pool},
    {"global_avgpool", Form::GlobalPool},
    {"global_maxpool", Form::GlobalPool},
    {"concat", Form::Concat},
    {"softmax", Form::Softmax},
    {"add", Form::Elementwise, simple},
    {"mul", Form::Elementwise, simple},
    {"relu", Form::Elementwise, simple},
    {"clip", Form::Elementwise, simple},
    {"hardsigmoid", Form::Elementwise, simple},
    {"hardswish", Form::Elementwise, simple},
    {"batchnorm", Form::Elementwise, {.simple = 2}},
    {"sigmoid", Form::Elementwise, smooth},
    {"swish", Form::Elementwise, smooth},
    {"lrn", Form::Elementwise, {.simple = 8, .divides = 1, .exps = 1}},
    {"shuffle", Form::Copy},
    {"slice", Form::Copy},
    {"upsample", Form::Copy}};

static llvm::SmallVector<StringRef> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words, " ,;");
  return words;
}

/// pandas writes a column of whole numbers with gaps as 1.0, 2.0 and so on.
static StringRef layerName(StringRef text) {
  StringRef whole = text;
  return whole.consume_back(".0") && llvm::all_of(whole, llvm::isDigit) ? whole
                                                                        : text;
}

static Expected<Layer> readLayer(const CsvInputs &row,
                                 const llvm::StringMap<Tensor> &made) {
  Layer layer;
  Expected<unsigned> kind =
      row.choice("op", llvm::to_vector(llvm::map_range(
                           layerKinds, std::mem_fn(&LayerKind::name))));
  if (!kind)
    return kind.takeError();
  layer.kind = &layerKinds[*kind];
  const Form form = layer.kind->form;
  for (const StringRef written : wordsOf(row.text("inputs"))) {
    const StringRef input = layerName(written);
    if (!made.contains(input))
      return makeError(row.loc(), "no layer above this one is called '" +
                                      input + "'; list inputs first");
    layer.inputs.push_back(made.at(input));
  }
  if (layer.inputs.empty() && form != Form::Input)
    return makeError(row.loc(), "this layer needs 'inputs'");

  struct Cell {
    StringRef column;
    int64_t &value;
    bool needed = true;
    int64_t least = 1, most = largestSize;
  };
  const Cell cells[] = {
      {"out_c", layer.channels},
      {"out_h", layer.height},
      {"out_w", layer.width},
      {"kernel", layer.kernel, form == Form::Conv || form == Form::Pool},
      {"stride", layer.stride, false},
      {"groups", layer.groups, false},
      {"weights", layer.weights, false, 0, INT64_MAX},
      {"fused_relu", layer.fusedRelu, false, 0, 1}};
  for (const Cell &cell : cells)
    if (cell.needed || row.has(cell.column))
      if (Error error = row.integer(cell.column, cell.least, cell.most)
                            .moveInto(cell.value))
        return error;
  return layer;
}

/// With the padding that gives the layer's own size, however it was rounded.
static std::vector<graph::Window> windowsOf(const Layer &layer, int64_t rows) {
  const graph::Shape &image = layer.inputs[0].shape;
  return {{rows, layer.stride, 1,
           (layer.height - 1) * layer.stride + rows - image[2]},
          {layer.kernel, layer.stride, 1,
           (layer.width - 1) * layer.stride + layer.kernel - image[3]}};
}

static Tensor addConv(graph::Builder &build, const Layer &layer) {
  const Tensor &image = layer.inputs[0];
  const int64_t depth = std::max<int64_t>(image.shape[1] / layer.groups, 1);
  // The count of weights shows a filter that is not square.
  const int64_t rows = layer.weights == 0 ? layer.kernel
                                          : layer.weights / layer.channels /
                                                depth / layer.kernel;
  if (rows < 1 || rows > largestSize) {
    build.fail("'weights' does not agree with this layer's shape");
    return image;
  }
  return build.conv(
      image, build.parameter({layer.channels, depth, rows, layer.kernel}, f32),
      windowsOf(layer, rows), layer.groups,
      build.parameter({layer.channels}, f32));
}

static Tensor addWork(graph::Builder &build, const Layer &layer,
                      const graph::Shape &shape) {
  if (layer.kind->form == Form::Input)
    return build.input(shape, f32);
  const Tensor &first = layer.inputs[0];
  switch (layer.kind->form) {
  case Form::Conv:
    return addConv(build, layer);
  case Form::Linear: {
    const int64_t rows = layer.height * layer.width;
    const int64_t depth = first.elements() / rows;
    return build.matmul(build.view(first, {rows, depth}),
                        build.parameter({depth, layer.channels}, f32),
                        build.parameter({layer.channels}, f32));
  }
  case Form::Pool:
    return build.pool(first, windowsOf(layer, layer.kernel));
  case Form::GlobalPool:
    return build.reduce(first, {2, 3});
  case Form::Concat:
    return build.concat(layer.inputs, 1);
  case Form::Softmax:
    return build.rows(RowOp::Softmax, first, layer.channels);
  case Form::Elementwise:
    return build.elementwise(layer.kind->name, layer.inputs, layer.kind->ops);
  default:
    return build.copy(layer.kind->name, first, shape);
  }
}

static Expected<Graph> buildLayers(ArrayRef<CsvRow> rows,
                                   const llvm::StringMap<unsigned> &columns) {
  graph::Builder build;
  llvm::StringMap<Tensor> made;
  Tensor last;
  for (const CsvRow &cells : rows) {
    const CsvInputs row(cells, columns);
    Expected<Layer> layer = readLayer(row, made);
    if (!layer)
      return layer.takeError();
    build.at(row.loc());
    const graph::Shape shape = {1, layer->channels, layer->height,
                                layer->width};
    last = addWork(build, *layer, shape);
    if (last.elements() != Tensor{.shape = shape}.elements())
      build.fail("this layer makes " + graph::shapeText(last.shape) +
                 ", and not " + graph::shapeText(shape));
    if (build.failed())
      break;
    last = build.view(last, shape);
    if (layer->fusedRelu != 0)
      last = build.elementwise("relu", last);
    if (!made.try_emplace(layerName(row.text("layer")), last).second)
      build.fail("this model has a layer '" + row.text("layer") +
                 "' above; give each its own name");
  }
  if (!build.failed())
    build.keep(last);
  return build.finish();
}

/// As perf-opt reads it, for the formats that need no MLIR.
static Expected<Graph> importFile(const std::string &path,
                                  const ImportOptions &options) {
  auto bytes = loadWorkloadFile(path);
  if (!bytes)
    return bytes.takeError();
  const SourceFile file{path, (*bytes)->getBuffer()};
  Expected<std::optional<Imported>> imported = importWorkload(file, options);
  if (!imported)
    return imported.takeError();
  if (!*imported)
    return makeError({path}, "a table's model is ONNX, StableHLO or a model's "
                             "config, and this is none; export it as one");
  if (!models::isConfig(file))
    graph::recognizeLayers((*imported)->graph);
  return std::move((*imported)->graph);
}

Expected<EdgeModels> EdgeModels::forTable(StringRef table) {
  EdgeModels result;
  result.table = table.str();
  const std::string path = pathBeside(table, layersFile);
  if (!llvm::sys::fs::exists(path))
    return result;
  Expected<CsvTable> layers = CsvTable::read(path, layerColumns);
  if (!layers)
    return layers.takeError();
  result.layers = std::make_unique<CsvTable>(std::move(*layers));
  for (const StringRef name : layerColumns)
    if (Error error =
            result.layers->require(name).moveInto(result.columns[name]))
      return error;
  for (const StringRef name : optionalColumns)
    if (const std::optional<unsigned> column = result.layers->find(name))
      result.columns[name] = *column;
  for (const CsvRow row : result.layers->rows())
    result.rowsOf[row[result.columns["model"]].text().lower()].push_back(row);
  return result;
}

Expected<Graph> EdgeModels::build(StringRef name, StringRef dims) const {
  ImportOptions options;
  if (Error error = Dims::parse(llvm::to_vector_of<std::string>(wordsOf(dims)))
                        .moveInto(options.dims))
    return error;
  const std::string path = besideTable(table, name);
  Graph graph;
  if (const auto rows = rowsOf.find(name.lower()); rows != rowsOf.end()) {
    if (Error error = buildLayers(rows->second, columns).moveInto(graph))
      return error;
  } else if (llvm::sys::fs::is_regular_file(path)) {
    if (Error error = importFile(path, options).moveInto(graph))
      return error;
  } else if (const auto *shipped = models::findShipped(name)) {
    Expected<Imported> imported = models::importShipped(*shipped, options);
    if (!imported)
      return imported.takeError();
    graph = std::move(imported->graph);
  } else {
    return makeError({},
                     "the model '" + name +
                         "' is not a file beside the table, a name in its " +
                         layersFile + ", or a shipped workload");
  }
  if (Error error = options.dims.checkAllUsed())
    return error;
  return graph;
}

Expected<Graph> EdgeModels::of(const CsvInputs &row) {
  const std::pair key(row.text("model").str(), row.text("dims").str());
  if (!built.contains(key)) {
    Expected<Graph> graph = build(key.first, key.second);
    if (!graph)
      return withPlace(graph.takeError());
    built[key] = std::move(*graph);
  }
  Graph graph = built[key];
  const StringRef type = row.text("precision");
  if (type.empty() || type.equals_insensitive("float"))
    return graph;
  Expected<graph::Precision> precision = graph::Precision::parse(type.str());
  if (!precision)
    return precision.takeError();
  graph::applyPrecision(graph, *precision);
  return graph;
}

} // namespace perf::validate
