#include "passes/lower/Kinds.h"

#include "dialects/Perf.h"
#include "formats/Functions.h"
#include "passes/lower/SourceNest.h"
#include "passes/lower/Straight.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace perf::lowering {

using Kind = TensorKind;
static constexpr StringLiteral kindAttrName = ir::PerfDialect::kindAttrName;

static ir::KindAttr attributeOf(func::FuncOp function, Kind kind) {
  return ir::KindAttr::get(function.getContext(),
                           *ir::symbolizeKind(kindNames[unsigned(kind)]));
}

LogicalResult setKinds(func::FuncOp function, ArrayRef<std::string> settings) {
  for (const StringRef text : settings) {
    llvm::Expected<KindSetting> setting = parseKindSetting(
        text, function.getSymName(), function.getNumArguments());
    if (!setting)
      return emitError(function.getLoc()) << toString(setting.takeError());
    const auto [number, kind] = *setting;
    if (!isa<TensorType, BaseMemRefType>(function.getArgumentTypes()[number]))
      return emitError(function.getLoc())
             << "kind '" << text << "': arg" << number << " is not a tensor";
    function.setArgAttr(number, kindAttrName, attributeOf(function, kind));
  }
  return success();
}

namespace {

/// What is known of a value that depends on an argument.
struct Trace {
  /// The argument, if the value only rearranges, casts or updates it.
  std::optional<unsigned> argument;
  bool isBroadcast = false;
  /// Part of the argument has been overwritten, or something appended to it.
  bool isUpdated = false;
  /// A contraction, a lookup or a loop helped to compute it.
  bool isComputed = false;
};

/// Reads the ops in order. The first use that tells an argument's kind wins,
/// except that only the end of the function shows a cache.
class KindInference {
public:
  explicit KindInference(func::FuncOp function)
      : kinds(function.getNumArguments()) {
    for (const BlockArgument argument : function.getArguments()) {
      traces[argument].argument = argument.getArgNumber();
      if (auto type = dyn_cast<ShapedType>(argument.getType()))
        hasMatrix |= type.getRank() > 1;
      undecided += isa<ShapedType>(argument.getType()) ? 1 : 0;
    }
    for (Operation &op : function.front())
      visit(&op);
  }

  Kind kindOf(BlockArgument argument) const {
    if (const std::optional<Kind> kind = kinds[argument.getArgNumber()])
      return *kind;
    const auto type = cast<ShapedType>(argument.getType());
    const Type element = type.getElementType();
    return defaultKind(
        {type.getRank() == 1, isa<FloatType>(element), element.isInteger(32)},
        hasMatrix, isQuantised);
  }

private:
  void decide(Value value, Kind kind) {
    const std::optional<unsigned> argument = traces.lookup(value).argument;
    if (argument && !kinds[*argument]) {
      kinds[*argument] = kind;
      --undecided;
    }
  }

  /// Once each argument has a kind, only a copy of one can lead to a cache.
  bool canTellMore(Operation *op) const {
    return undecided > 0 || llvm::any_of(op->getOperands(), [&](Value operand) {
             return traces.lookup(operand).argument.has_value();
           });
  }

  /// Which factor is the weight, if it is an argument; none if neither is.
  std::optional<unsigned> weightOf(const SourceNest &nest) {
    if (nest.isWindowed())
      return 1;
    const Value values[] = {nest.input(0).tensor, nest.input(1).tensor};
    if (!traces.contains(values[0]) || !traces.contains(values[1]))
      return std::nullopt;
    const Trace first = traces.lookup(values[0]);
    const Trace second = traces.lookup(values[1]);
    const llvm::SmallBitVector rows = nest.longDims(nest.input(0).index);
    const llvm::SmallBitVector columns = nest.longDims(nest.input(1).index);
    const llvm::SmallBitVector kept = nest.longDims(nest.outputs.front());
    // Weights are shared by a batch. In attention neither factor is.
    if ((rows & columns & kept).any() && !first.isBroadcast &&
        !second.isBroadcast)
      return std::nullopt;
    const bool isMatrixTimesVector =
        rows.anyCommon(kept) && nest.input(1).index.size() == 1;
    return weightFactor(first.isComputed, second.isComputed,
                        isMatrixTimesVector);
  }

  void visitNest(Operation *op, const SourceNest &nest) {
    for (const auto [number, read] : llvm::enumerate(nest.reads)) {
      if (read.isAccumulator && !llvm::is_contained(nest.inputs, number))
        decide(read.tensor, Kind::Activation);
      if (!read.isLookup)
        continue;
      if (!read.keys.empty())
        decide(read.tensor, Kind::Parameter);
      for (const unsigned key : read.keys)
        decide(nest.reads[key].tensor, Kind::Activation);
      if (llvm::any_of(read.keys, [&](unsigned key) {
            return traces.contains(nest.reads[key].tensor);
          }))
        markComputed(op);
    }
    if (nest.form == SourceNest::Contraction) {
      const std::optional<unsigned> weight = weightOf(nest);
      for (const unsigned factor : {0, 1})
        decide(nest.input(factor).tensor,
               weight == factor ? Kind::Parameter : Kind::Activation);
      isQuantised |= getElementTypeOrSelf(op->getResult(0)).isInteger();
      if (traces.contains(op->getResult(0)))
        markComputed(op);
    } else if (nest.form == SourceNest::Copy && !nest.input(0).isLookup) {
      if (Trace *trace = forward(nest.input(0).tensor, op))
        trace->isBroadcast |= nest.longDims(nest.input(0).index) !=
                              nest.longDims(nest.outputs.front());
    }
  }

  void markComputed(Operation *op) {
    for (const Value result : op->getResults())
      traces[result].isComputed = true;
  }

  /// Gives the result of `op` the trace of `from`. Null if that has none.
  Trace *forward(Value from, Operation *op) {
    if (!traces.contains(from) || op->getNumResults() != 1)
      return nullptr;
    const Trace trace = traces.lookup(from);
    return &(traces[op->getResult(0)] = trace);
  }

  void update(Value from, Operation *op) {
    if (!traces.lookup(from).argument)
      return;
    if (Trace *trace = forward(from, op))
      trace->isUpdated = true;
  }

  void visit(Operation *op) {
    for (const Value operand : op->getOperands()) {
      if (!traces.contains(operand))
        continue;
      const Trace trace = traces.lookup(operand);
      for (const Value result : op->getResults())
        traces[result].isComputed |= trace.isComputed;
      if (isa<func::ReturnOp>(op) && trace.isUpdated)
        kinds[*trace.argument] = Kind::Cache;
    }

    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::ReshapeOp,
            tensor::CastOp, tensor::ExtractSliceOp, tensor::PadOp>(op) ||
        isView(op) || isNamed(op, {"linalg.pack"})) {
      forward(op->getOperand(0), op);
    } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(op)) {
      update(insert.getDest(), op);
    } else if (const std::optional<Update> partial = Update::read(op)) {
      if (partial->appends)
        update(partial->whole, op);
      else
        decide(partial->whole, Kind::Activation);
    } else if (isa<tensor::ConcatOp>(op)) {
      update(op->getOperand(0), op);
    } else if (auto gather = dyn_cast<tensor::GatherOp>(op)) {
      decide(gather.getSource(), Kind::Parameter);
      markComputed(op);
    } else if (isNestLike(op)) {
      if (!canTellMore(op))
        return;
      if (const auto nest = llvm::expectedToOptional(readNest(op)))
        visitNest(op, *nest);
    } else if (op->getNumRegions() > 0 || Omission::read(op)) {
      markComputed(op);
    }
  }

  std::vector<std::optional<Kind>> kinds;
  DenseMap<Value, Trace> traces;
  int64_t undecided = 0;
  bool hasMatrix = false;
  bool isQuantised = false;
};

} // namespace

void inferKinds(func::FuncOp function, Assumptions &assumptions) {
  const KindInference inference(function);
  InferredKinds byKind;
  SmallVector<DictionaryAttr> attributes;
  function.getAllArgAttrs(attributes);
  for (auto [argument, dictionary] :
       llvm::zip(function.getArguments(), attributes)) {
    NamedAttrList list(dictionary);
    if (!isa<TensorType, BaseMemRefType>(argument.getType()) ||
        list.get(kindAttrName))
      continue;
    const Kind kind = inference.kindOf(argument);
    byKind[unsigned(kind)].push_back(argument.getArgNumber());
    list.set(kindAttrName, attributeOf(function, kind));
    dictionary = list.getDictionary(function.getContext());
  }
  function.setAllArgAttrs(attributes);
  if (std::string sentence = describeKinds(byKind); !sentence.empty())
    assumptions.push_back(std::move(sentence));
}

} // namespace perf::lowering
