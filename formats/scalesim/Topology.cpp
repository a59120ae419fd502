#include "formats/scalesim/Topology.h"

#include "support/Csv.h"
#include "support/Words.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::scalesim {

/// Both are in SCALE-Sim's order, and follow the layer's name.
static constexpr StringRef gemmColumns[] = {"M", "N", "K"};
static constexpr StringRef convColumns[] = {
    "IFMAP Height", "IFMAP Width", "Filter Height", "Filter Width",
    "Channels",     "Num Filter",  "Strides"};
static constexpr std::pair<StringRef, StringRef> otherNames[] = {
    {"Num Filter", "Num Filters"}, {"Strides", "Stride"},
    {"Strides", "Stride Height"},  {"Strides", "Stride H"},
    {"Stride Width", "Stride W"},  {"Layer Name", "Layer"},
    {"Layer Name", "Name"}};

/// A window that overhangs the input still makes an output.
static int64_t outputSide(int64_t input, int64_t filter, int64_t stride) {
  return llvm::divideCeilSigned(input - filter, stride) + 1;
}

Expected<Gemm> toGemm(const Convolution &conv, const SourceLoc &loc) {
  if (conv.filterHeight > conv.height || conv.filterWidth > conv.width)
    return makeError(loc, "the " + Twine(conv.filterHeight) + " x " +
                              Twine(conv.filterWidth) +
                              " filter is larger than the " +
                              Twine(conv.height) + " x " + Twine(conv.width) +
                              " input; count the padding in the input's size");
  Gemm gemm{outputSide(conv.height, conv.filterHeight, conv.strideDown) *
                outputSide(conv.width, conv.filterWidth, conv.strideAcross),
            conv.filters, 1, conv.groups};
  if (llvm::MulOverflow(conv.filterHeight * conv.filterWidth, conv.channels,
                        gemm.k))
    return makeError(loc, "the filter has 2^63 taps or more; split the layer");
  return gemm;
}

/// `index` has the subscripts of the input, the weights and the output. Above
/// size 1, `outer` is one more dimension, which indexes all three.
static LoopNest contraction(std::vector<Dim> dims,
                            PerSlot<std::vector<IndexExpr>> index, Dim outer) {
  if (outer.size > 1) {
    for (std::vector<IndexExpr> &ranks : index)
      ranks.insert(ranks.begin(), IndexExpr{{unsigned(dims.size())}});
    dims.push_back(std::move(outer));
  }
  const ElementType byte{ElementType::Integer, 8};
  return {std::move(dims),
          {{index[InputSlot], byte},
           {index[WeightSlot], byte, TensorKind::Parameter}},
          {{index[OutputSlot], byte}},
          {.macs = 1}};
}

LoopNest toNest(const Gemm &gemm) {
  const IndexExpr m = {{0}}, n = {{1}}, k = {{2}};
  return contraction({{"M", gemm.m}, {"N", gemm.n}, {"K", gemm.k}},
                     {{{m, k}, {k, n}, {m, n}}}, {"B", gemm.batch});
}

static LoopNest toNest(const Convolution &conv) {
  const IndexExpr p = {{0}}, q = {{1}}, k = {{2}};
  const IndexExpr r = {{3}}, s = {{4}}, c = {{5}};
  const IndexExpr down = {{0, conv.strideDown}, {3}};
  const IndexExpr across = {{1, conv.strideAcross}, {4}};
  return contraction(
      {{"P", outputSide(conv.height, conv.filterHeight, conv.strideDown)},
       {"Q", outputSide(conv.width, conv.filterWidth, conv.strideAcross)},
       {"K", conv.filters},
       {"R", conv.filterHeight},
       {"S", conv.filterWidth},
       {"C", conv.channels}},
      {{{down, across, c}, {r, s, c, k}, {p, q, k}}}, {"G", conv.groups});
}

static bool listsConvolutions(StringRef text) {
  return findCsvHeader(text, convColumns).matches >= 3;
}

bool isTopology(const SourceFile &file) {
  if (StringRef(file.path).ends_with_insensitive(".csv") ||
      StringRef(file.path).ends_with_insensitive(".tsv"))
    return true;
  const CsvHeader header = findCsvHeader(
      file.contents, listsConvolutions(file.contents) ? ArrayRef(convColumns)
                                                      : ArrayRef(gemmColumns));
  // Other languages list dimensions too, in brackets or in comments.
  return header.matches >= 3 &&
         header.line.find_first_of("()[]{}<>/#:=") == StringRef::npos;
}

namespace {

/// Where a table has each thing.
struct Columns {
  /// One for each of `gemmColumns` or `convColumns`.
  llvm::SmallVector<unsigned, 8> sizes;
  std::optional<unsigned> name, sparsity, strideAcross, batch;
  /// Those that the header leaves blank.
  llvm::SmallVector<unsigned> unnamed;
};

class TopologyReader {
public:
  explicit TopologyReader(bool systolic) : systolic(systolic) {}

  Error read(const SourceFile &file);
  Imported finish();

private:
  Expected<Columns> findColumns(const CsvTable &table, bool convolutions);
  Error readRest(const CsvRow &row, const Columns &columns, StringRef layer);
  Expected<LoopNest> readNest(const CsvRow &row, const Columns &columns,
                              StringRef layer);
  void assume(const Twine &sentence) { assumptions.insert(sentence.str()); }

  bool systolic;
  Graph graph;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      assumptions;
  /// The layers that have each N:M ratio.
  std::map<std::pair<unsigned, unsigned>, std::vector<std::string>> sparse;
  /// The other cells that have no name above them.
  std::vector<std::string> strays;
};

} // namespace

Expected<Columns> TopologyReader::findColumns(const CsvTable &table,
                                              bool convolutions) {
  std::vector<bool> taken(table.width());
  const auto take = [&](StringRef name) {
    std::optional<unsigned> column = table.find(name);
    for (const auto &[usual, other] : otherNames)
      if (!column && usual == name)
        column = table.find(other);
    if (column)
      taken[*column] = true;
    return column;
  };
  const ArrayRef<StringRef> names =
      convolutions ? ArrayRef(convColumns) : ArrayRef(gemmColumns);
  const auto found = llvm::to_vector(llvm::map_range(names, take));
  Columns columns{.name = take("Layer Name"), .sparsity = take("Sparsity")};
  if (convolutions)
    columns.strideAcross = take("Stride Width");
  else
    columns.batch = take("Batch");
  if (!columns.name && !taken[0]) {
    columns.name = 0;
    taken[0] = true;
  }

  // SCALE-Sim ignores the header, so a table may name a column otherwise.
  const bool inOrder = llvm::all_of(llvm::enumerate(found), [](auto each) {
    return !each.value() || *each.value() == each.index() + 1;
  });
  for (const auto [index, name] : llvm::enumerate(names)) {
    const unsigned usual = index + 1;
    columns.sizes.push_back(found[index].value_or(usual));
    if (found[index])
      continue;
    if (!inOrder || usual >= table.width() || taken[usual])
      return table.require(name).takeError();
    taken[usual] = true;
    assume("Column " + Twine(usual + 1) + " of the topology, '" +
           table.header()[usual].text() + "', is read as '" + name +
           "', as SCALE-Sim reads it.");
  }
  for (const unsigned column : llvm::seq(table.width())) {
    const StringRef name = table.header()[column].text();
    if (taken[column])
      continue;
    if (name.empty())
      columns.unnamed.push_back(column);
    else
      assume("The topology's column '" + name +
             "' has no equivalent, and is not used.");
  }
  return columns;
}

/// Reads the sparsity, which SCALE-Sim also finds in a column with no name.
Error TopologyReader::readRest(const CsvRow &row, const Columns &columns,
                               StringRef layer) {
  llvm::SmallVector<unsigned> rest = columns.unnamed;
  if (columns.sparsity)
    rest.push_back(*columns.sparsity);
  for (const unsigned column : rest) {
    const CsvCell cell = row[column];
    if (cell.absent())
      continue;
    const auto [first, second] = cell.text().split(':');
    unsigned kept = 0, group = 0;
    const bool isRatio = !first.trim().getAsInteger(10, kept) &&
                         !second.trim().getAsInteger(10, group) && kept > 0 &&
                         kept <= group;
    if (!isRatio && column == columns.sparsity)
      return cell.mismatch("a ratio such as 2:4");
    if (!isRatio)
      strays.push_back("'" + cell.text().str() + "' after " + layer.str());
    else if (kept < group)
      sparse[{kept, group}].push_back(layer.str());
  }
  return Error::success();
}

Expected<LoopNest> TopologyReader::readNest(const CsvRow &row,
                                            const Columns &columns,
                                            StringRef layer) {
  llvm::SmallVector<int64_t, 8> sizes;
  for (const unsigned column : columns.sizes)
    if (Error error =
            row[column].asInteger(1, maxSize).moveInto(sizes.emplace_back()))
      return error;
  const bool isGemm = sizes.size() == std::size(gemmColumns);
  int64_t last = isGemm ? 1 : sizes.back();
  if (const std::optional<unsigned> column =
          isGemm ? columns.batch : columns.strideAcross;
      column && !row[*column].absent())
    if (Error error = row[*column].asInteger(1, maxSize).moveInto(last))
      return error;
  if (isGemm)
    return toNest(Gemm{sizes[0], sizes[1], sizes[2], last});

  Convolution conv{sizes[0], sizes[1], sizes[2], sizes[3],
                   sizes[4], sizes[5], sizes[6], last};
  assume("As in SCALE-Sim, a convolution has no padding, and each side of its "
         "output is ceil((input - filter) / stride) + 1.");
  if (layer.contains("DP")) {
    std::swap(conv.groups, conv.channels);
    assume("As in SCALE-Sim, a layer with 'DP' in its name is depthwise: each "
           "channel has 'Num Filter' filters of its own.");
  }
  Expected<Gemm> gemm = toGemm(conv, row.loc());
  if (!gemm)
    return gemm.takeError();
  if (!systolic)
    return toNest(conv);
  assume("On a systolic array each convolution runs as one matrix product, as "
         "in SCALE-Sim. Its input is stored and moved with a copy for each "
         "window.");
  return toNest(*gemm);
}

/// Whether the last row is called a total, and adds up the sizes above it.
static bool endsWithTotal(const CsvTable &table, const Columns &columns) {
  const CsvRow last = table[table.size() - 1];
  const StringRef name = columns.name ? last[*columns.name].text() : "";
  if (!name.contains_insensitive("total") && !name.equals_insensitive("sum"))
    return false;
  const auto sizeIn = [&](const CsvRow &row) {
    return llvm::expectedToOptional(row[columns.sizes[0]].asInteger(1, maxSize))
        .value_or(0);
  };
  int64_t sum = 0;
  for (const CsvRow &row : llvm::drop_end(table.rows()))
    sum += sizeIn(row);
  return table.size() > 2 && sum == sizeIn(last);
}

Error TopologyReader::read(const SourceFile &file) {
  const bool convolutions = listsConvolutions(file.contents);
  if (!convolutions && findCsvHeader(file.contents, gemmColumns).matches < 2)
    return makeError({file.path, 1, 1},
                     "expected a SCALE-Sim topology, with the header 'Layer, " +
                         llvm::join(ArrayRef(gemmColumns), ", ") +
                         "' or 'Layer name, " +
                         llvm::join(ArrayRef(convColumns), ", ") + "'");
  Expected<CsvTable> table = CsvTable::parse(
      file.contents.str(), file.path,
      convolutions ? ArrayRef(convColumns) : ArrayRef(gemmColumns),
      CsvTable::Unnamed::Keep);
  if (!table)
    return table.takeError();
  Expected<Columns> columns = findColumns(*table, convolutions);
  if (!columns)
    return columns.takeError();
  if (table->size() == 0)
    return makeError(table->header().loc(),
                     "the topology has no layers; add some below this header");
  if (const size_t room = maxLayers - graph.ops.size(); table->size() > room)
    return makeError((*table)[room].loc(), "this passes the limit of " +
                                               Twine(maxLayers) + " layers");

  const bool hasTotal = endsWithTotal(*table, *columns);
  if (hasTotal)
    assume("The topology's last row adds up the others, and is not a layer.");
  for (const CsvRow &row : llvm::drop_end(table->rows(), hasTotal)) {
    std::string name = columns->name ? row[*columns->name].text().str() : "";
    if (name.empty())
      name = "layer" + std::to_string(graph.ops.size() + 1);
    Expected<LoopNest> nest = readNest(row, *columns, name);
    if (!nest)
      return nest.takeError();
    if (Error error = readRest(row, *columns, name))
      return error;
    if (Error error =
            addLayer(graph, std::move(name), row.loc(), std::move(*nest)))
      return error;
  }
  return Error::success();
}

Imported TopologyReader::finish() {
  assume("A topology names no types and no links: its tensors are taken to be "
         "i8, and each layer's are its own.");
  for (const auto &[ratio, layers] : sparse)
    assume("The " + Twine(ratio.first) + ":" + Twine(ratio.second) +
           " sparsity of " + firstFew(layers, 5) +
           " is not modelled: the weights are costed as dense.");
  if (!strays.empty())
    assume(
        "These cells are past the topology's last column, and are not used: " +
        firstFew(strays, 5) + ".");
  return {std::move(graph), assumptions.takeVector()};
}

Expected<Imported> readTopology(ArrayRef<SourceFile> files,
                                const ImportOptions &options) {
  TopologyReader reader(
      options.arch && llvm::any_of(options.arch->stages, [](const Stage &each) {
        const auto *array = std::get_if<Array>(&each);
        return array && array->systolic;
      }));
  for (const SourceFile &file : files)
    if (Error error = reader.read(file))
      return error;
  return reader.finish();
}

} // namespace perf::scalesim
