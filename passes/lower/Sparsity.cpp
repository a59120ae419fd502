#include "passes/lower/Sparsity.h"

#include "cost-models/sparse/Encoding.h"
#include "dialects/Convert.h"
#include "dialects/Densities.h"
#include "dialects/Tensors.h"
#include "formats/data/DensityRules.h"
#include "support/Words.h"
#include "workloads/ModuleGraph.h"

#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using mlir::sparse_tensor::SparseTensorEncodingAttr;

namespace perf::lowering {

/// The values of a constant, or of the global that `op` loads.
static ElementsAttr valuesOf(Operation *op, SymbolTableCollection &symbols) {
  if (op->getNumOperands() != 0)
    return nullptr;
  for (const NamedAttribute entry : op->getAttrDictionary()) {
    if (const auto values = dyn_cast<ElementsAttr>(entry.getValue()))
      return values;
    if (const auto name = dyn_cast<SymbolRefAttr>(entry.getValue()))
      if (Operation *global = symbols.lookupNearestSymbolFrom(op, name))
        for (const NamedAttribute held : global->getAttrDictionary())
          if (const auto values = dyn_cast<ElementsAttr>(held.getValue()))
            return values;
  }
  return nullptr;
}

LogicalResult SourceSparsity::collect(ModuleOp module, func::FuncOp entry) {
  for (const BlockArgument argument : entry.getArguments())
    arguments.push_back(
        {entry.getArgAttr(argument.getArgNumber(), ir::densityAttrName),
         sparse_tensor::getSparseTensorEncoding(argument.getType())});
  SymbolTableCollection symbols;
  for (const auto [number, op] : llvm::enumerate(ir::sourceOps(module))) {
    Facts facts{op->getDiscardableAttr(ir::densityAttrName), nullptr,
                valuesOf(op, symbols)};
    if (op->getNumResults() == 1)
      facts.encoding =
          sparse_tensor::getSparseTensorEncoding(op->getResult(0).getType());
    if (facts.density || facts.encoding || facts.values)
      ops[int64_t(number)] = facts;
    if (isa_and_nonnull<ArrayAttr>(facts.density) && op->getParentOp() == entry)
      products.emplace(number, op->getLoc());
  }
  const WalkResult walk = module.walk([&](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    bool isLost = op->hasAttr(ir::densityAttrName) &&
                  !isa_and_nonnull<func::FuncOp>(op->getParentOp());
    if (function && function != entry && !function.isPublic())
      for (unsigned index = 0; index < function.getNumArguments(); ++index)
        isLost |= function.getArgAttr(index, ir::densityAttrName) != nullptr;
    if (!isLost)
      return WalkResult::advance();
    emitError(op->getLoc())
        << "'" << ir::densityAttrName
        << "' cannot be followed from here; put it on a constant or on an "
           "argument of the workload, or give --density";
    return WalkResult::interrupt();
  });
  return failure(walk.wasInterrupted());
}

/// The first number in the `from` of `op`; -1 if it has none.
static int64_t mainSource(Operation *op) {
  const auto sources = op->getAttrOfType<DenseI64ArrayAttr>("sources");
  return sources && !sources.empty() ? sources[0] : -1;
}

SourceSparsity::Facts SourceSparsity::factsOf(Value storage) const {
  if (const auto argument = dyn_cast<BlockArgument>(storage))
    return argument.getArgNumber() < arguments.size()
               ? arguments[argument.getArgNumber()]
               : Facts();
  const auto found = ops.find(mainSource(storage.getDefiningOp()));
  return found == ops.end() ? Facts() : found->second;
}

/// The N:M of the last level, if it has one.
static std::optional<Density> structureOf(SparseTensorEncodingAttr encoding) {
  const sparse_tensor::LevelType last = encoding.getLvlTypes().back();
  if (!isNOutOfMLT(last))
    return std::nullopt;
  return Density{double(last.getN()) / double(last.getM()), Density::Structured,
                 1, int64_t(last.getM())};
}

/// None for blocks, and where a view hides the ranks that `sides` are.
static std::optional<SparseFormat> formatOf(SparseTensorEncodingAttr encoding,
                                            const sparse::Sides &sides) {
  if (const std::optional<Density> structure = structureOf(encoding))
    return SparseFormat{
        {{RankFormat::Coordinate, llvm::Log2_64_Ceil(structure->columns)}}};
  const ArrayRef<sparse_tensor::LevelType> levels = encoding.getLvlTypes();
  if (!encoding.isPermutation() || levels.size() != sides.size())
    return std::nullopt;
  // A width of 0 is that of `index`.
  const unsigned pointer = encoding.getPosWidth() ? encoding.getPosWidth() : 64;
  const unsigned index = encoding.getCrdWidth() ? encoding.getCrdWidth() : 64;
  SparseFormat format;
  for (const sparse_tensor::LevelType level : levels) {
    if (isSingletonLT(level) && !format.ranks.empty()) {
      format.ranks.back().metadataBits += index;
    } else if (isDenseLT(level) || isBatchLT(level)) {
      format.ranks.emplace_back();
    } else {
      if (!format.ranks.empty()) {
        RankFormat &parent = format.ranks.back();
        parent.payloadBits = pointer;
        if (!parent.compresses())
          parent.kind = RankFormat::OffsetPairs;
      }
      format.ranks.push_back({RankFormat::Coordinate, index});
    }
  }
  const AffineMap order = encoding.getDimToLvl();
  const unsigned last = levels.size() - 1;
  if (!sides[order ? order.getDimPosition(last) : last].summed)
    format.order = SparseFormat::SumOutermost;
  return format;
}

LogicalResult SourceSparsity::transfer(ModuleOp module) {
  func::FuncOp function = *module.getOps<func::FuncOp>().begin();
  for (const auto [index, facts] : llvm::enumerate(arguments))
    if (facts.density && index < function.getNumArguments())
      function.setArgAttr(index, ir::densityAttrName, facts.density);
  for (ir::ParameterOp parameter : function.getOps<ir::ParameterOp>())
    if (const Attribute density = factsOf(parameter).density;
        density && !isa<ArrayAttr>(density))
      parameter->setDiscardableAttr(ir::densityAttrName, density);

  for (ir::NestOp nest : function.getOps<ir::NestOp>()) {
    if (nest.getScalarOps().getMacs() == 0)
      continue;
    if (const auto own = ops.find(mainSource(nest));
        own != ops.end() && isa_and_nonnull<ArrayAttr>(own->second.density)) {
      nest->setDiscardableAttr(ir::densityAttrName, own->second.density);
      products.erase(own->first);
    }
    for (const unsigned place : {0U, 1U}) {
      const Value storage = ir::storageOf(nest.getInputs()[place]);
      const Facts facts = factsOf(storage);
      if (!facts.values && !facts.encoding)
        continue;
      Factor &factor = factors[{nest.getLabel().str(), place}];
      factor.values = facts.values;
      if (!facts.encoding)
        continue;
      const auto encoding = cast<SparseTensorEncodingAttr>(facts.encoding);
      factor.isEncoded = true;
      factor.format =
          formatOf(encoding, sparse::sidesOf(nest.getLoopNest(), place));
      if (const auto structure = structureOf(encoding);
          structure && !facts.density)
        ir::setStoredDensity(storage, *structure);
    }
  }
  if (products.empty())
    return success();
  return emitError(products.begin()->second)
         << "this op is not a contraction that is costed, and can have no '"
         << ir::densityAttrName << "'";
}

static bool isZero(Attribute value) {
  if (const auto number = dyn_cast<FloatAttr>(value))
    return number.getValue().isZero();
  const auto number = dyn_cast<IntegerAttr>(value);
  return number && number.getValue().isZero();
}

/// None for a splat or an elided resource, which only stand for weights.
static std::optional<sparse::Nonzeros> nonzerosOf(ElementsAttr values) {
  const Type type = values.getElementType();
  if (!type.isIntOrFloat())
    return std::nullopt;
  sparse::Nonzeros data{.shape = values.getShapedType().getShape().vec()};
  if (const auto listed = dyn_cast<SparseElementsAttr>(values)) {
    auto index = listed.getIndices().getValues<APInt>().begin();
    for (const Attribute value : listed.getValues().getValues<Attribute>()) {
      int64_t place = 0;
      for (const int64_t size : data.shape)
        place = place * size + (*index++).getSExtValue();
      if (!isZero(value))
        data.places.push_back(place);
    }
    llvm::sort(data.places);
    data.places.erase(llvm::unique(data.places), data.places.end());
    data.count = std::ssize(data.places);
    return data;
  }

  const unsigned bits = type.getIntOrFloatBitWidth();
  ArrayRef<char> bytes;
  if (const auto dense = dyn_cast<DenseElementsAttr>(values)) {
    if (dense.isSplat())
      return std::nullopt;
    if (bits % 8 != 0) {
      for (const auto [place, value] :
           llvm::enumerate(dense.getValues<Attribute>()))
        if (!isZero(value))
          data.add(int64_t(place));
      return data;
    }
    bytes = dense.getRawData();
  } else if (const auto resource =
                 dyn_cast<DenseResourceElementsAttr>(values)) {
    if (const AsmResourceBlob *blob = resource.getRawHandle().getBlob())
      bytes = blob->getData();
  }
  const unsigned width = llvm::divideCeil(bits, 8U);
  if (bytes.empty() || bytes.size() != uint64_t(data.size()) * width)
    return std::nullopt;
  data.scan({bytes.data(), bytes.size()}, width, isa<FloatType>(type));
  return data;
}

namespace {
/// Gathers one format for each slot, and what had to be left out.
struct Encodings {
  PerSlot<std::string> formats;
  std::vector<std::string> dense, unknown, differing;

  void add(const GraphOp &op, unsigned place,
           const std::optional<SparseFormat> &format) {
    const LoopNest &nest = *sparse::contractionOf(op);
    if (nest.inputs[place].density.isDense())
      return dense.push_back(op.name);
    if (!format)
      return unknown.push_back(op.name);
    const bool own = nest.inputs[place].kind == TensorKind::Parameter;
    const bool other = nest.inputs[1 - place].kind == TensorKind::Parameter;
    const std::string text = sparse::encodingText(*format);
    bool differs = false;
    for (const Slot slot : {InputSlot, WeightSlot}) {
      if (own != other && own != (slot == WeightSlot))
        continue;
      if (formats[slot].empty())
        formats[slot] = text;
      differs |= formats[slot] != text;
    }
    if (differs)
      differing.push_back(op.name);
  }

  void record(ModuleOp module, std::vector<std::string> &sentences) const {
    Builder builder(module);
    NamedAttrList list;
    for (const Slot slot : allSlots)
      if (!formats[slot].empty())
        list.set(slotName(slot), builder.getStringAttr(formats[slot]));
    if (!list.empty())
      module->setAttr(ir::formatsAttrName,
                      list.getDictionary(module.getContext()));
    const auto say = [&](ArrayRef<std::string> layers, const char *what) {
      if (!layers.empty())
        sentences.push_back("A sparse encoding in " + firstFew(layers) + what);
    };
    say(dense, " has no density, so its tensor is costed as dense; give "
               "--density.");
    say(unknown, " is of blocks or is reshaped, and gives no format.");
    say(differing, " differs from an earlier one in the same slot, which "
                   "takes its place.");
  }
};
} // namespace

LogicalResult SourceSparsity::finish(ModuleOp module,
                                     ArrayRef<std::string> entries) const {
  if (entries.empty() && llvm::none_of(factors, [](const auto &entry) {
        return entry.second.isEncoded;
      }))
    return success();
  FailureOr<ModuleGraph> read = readGraph(module, nullptr);
  if (failed(read))
    return failure();
  const auto factorOf = [&](const GraphOp &op, unsigned place) {
    const auto found = factors.find({op.name, place});
    return found == factors.end() ? Factor() : found->second;
  };
  llvm::Expected<std::vector<std::string>> added = data::applyDensityRules(
      read->graph, entries,
      (*module.getOps<func::FuncOp>().begin()).getNumArguments(),
      [&](const GraphOp &op,
          unsigned place) -> llvm::Expected<std::optional<sparse::Nonzeros>> {
        const ElementsAttr values = factorOf(op, place).values;
        return values ? nonzerosOf(values) : std::nullopt;
      });
  if (!added) {
    emitErrors(added.takeError(), module);
    return failure();
  }
  ir::writeDensities(read->graph, read->ops);

  Encodings encodings;
  for (const GraphOp &op : read->graph.ops)
    for (const unsigned place : {0U, 1U})
      if (const Factor factor = factorOf(op, place);
          factor.isEncoded && sparse::contractionOf(op))
        encodings.add(op, place, factor.format);
  encodings.record(module, *added);

  std::vector<std::string> sentences = ir::assumptionsOf(module);
  for (const std::string &sentence : *added)
    llvm::erase(sentences, sentence);
  llvm::append_range(sentences, *added);
  module->setAttr(ir::PerfDialect::assumptionsAttrName,
                  Builder(module).getStrArrayAttr(
                      llvm::to_vector_of<StringRef>(sentences)));
  module->removeAttr(ir::PerfDialect::totalAttrName);
  return success();
}

} // namespace perf::lowering
