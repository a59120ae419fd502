#include "passes/cost/Annotations.h"

#include "dialects/Schedules.h"
#include "llvm/Support/ScopedPrinter.h"

#include "dialects/Convert.h"
#include "passes/lower/Entry.h"

#include "mlir/IR/Remarks.h"
#include "llvm/ADT/StableHashing.h"

#include <mutex>

using namespace mlir;

namespace perf {

static constexpr StringLiteral costAttrName = "perf.cost";
static constexpr StringLiteral totalAttrName = ir::PerfDialect::totalAttrName;
static constexpr StringLiteral formatAttrName = ir::PerfDialect::formatAttrName;

bool isTensorWork(Operation *op) {
  const StringRef dialect = op->getName().getDialectNamespace();
  return (dialect == "linalg" || dialect == "tosa") &&
         !op->hasTrait<OpTrait::ConstantLike>() &&
         !op->hasTrait<OpTrait::IsTerminator>() &&
         llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>);
}

FunctionTotal totalOf(const Report &report) {
  const Totals &totals = report.totals;
  return {totals.latency, totals.energy, totals.peakMemory,
          llvm::count_if(report.graph.ops,
                         [](const GraphOp &op) { return !op.kernel; })};
}

/// A hash of the kinds, shapes and integer constants of a function's ops, which
/// is the same in any process.
static std::string fingerprintOf(func::FuncOp function) {
  llvm::stable_hash hash = 0;
  const auto mix = [&](uint64_t word) {
    hash = llvm::stable_hash_combine(hash, word);
  };
  function.walk([&](Operation *op) {
    mix(llvm::xxh3_64bits(op->getName().getStringRef()));
    for (const Type type : op->getOperandTypes())
      if (const auto shaped = dyn_cast<ShapedType>(type);
          shaped && shaped.hasRank())
        llvm::for_each(shaped.getShape(), mix);
    if (op->hasTrait<OpTrait::ConstantLike>())
      if (const auto value = op->getAttrOfType<IntegerAttr>("value"))
        mix(value.getValue().getLimitedValue());
    for (const NamedAttribute attribute : op->getDiscardableAttrs())
      if (ir::isScheduleAttr(attribute.getName()))
        mix(llvm::xxh3_64bits(llvm::to_string(attribute.getValue())));
  });
  return llvm::utohexstr(uint32_t(hash), /*LowerCase=*/true, /*Width=*/8);
}

static NamedAttrList keysOf(Builder builder, const SourceCost &cost) {
  NamedAttrList keys;
  keys.append("macs", builder.getI64IntegerAttr(cost.macs));
  keys.append("latency_s", builder.getF64FloatAttr(cost.latency.value));
  keys.append("energy_j", builder.getF64FloatAttr(cost.energy.value));
  if (cost.memory != Bytes())
    keys.append("memory_bytes", builder.getF64FloatAttr(cost.memory.value));
  if (cost.runs > 0) {
    keys.append("bound_by", builder.getStringAttr(cost.boundBy));
    keys.append("utilization", builder.getF64FloatAttr(cost.utilization));
  } else if (cost.isFolded) {
    keys.append("folded", builder.getBoolAttr(true));
  }
  if (cost.search)
    keys.append("search", builder.getStringAttr(statusName(*cost.search)));
  if (!cost.unmodelled.empty())
    keys.append("unmodelled", builder.getStringAttr(cost.unmodelled));
  return keys;
}

static NamedAttrList keysOf(Builder builder, const Report &report) {
  const Totals &totals = report.totals;
  NamedAttrList keys;
  keys.append("arch", builder.getStringAttr(report.setup.arch.name));
  keys.append("macs", builder.getI64IntegerAttr(totals.macs));
  keys.append("latency_s", builder.getF64FloatAttr(totals.latency.value));
  keys.append("energy_j", builder.getF64FloatAttr(totals.energy.value));
  keys.append("power_w", builder.getF64FloatAttr(totals.power.value));
  keys.append("peak_memory_bytes",
              builder.getF64FloatAttr(totals.peakMemory.value));
  keys.append("fits", builder.getBoolAttr(totals.fits()));
  keys.append("unmodelled",
              builder.getI64IntegerAttr(totalOf(report).unmodelled));
  return keys;
}

void writeCost(Operation *op, const SourceCost &cost) {
  op->setDiscardableAttr(
      costAttrName, keysOf(Builder(op), cost).getDictionary(op->getContext()));
}

Attribute writeTotal(func::FuncOp function, const Report &report) {
  Builder builder(function);
  NamedAttrList keys = keysOf(builder, report);
  keys.append("format", builder.getI64IntegerAttr(annotationFormat));
  keys.append("fingerprint", builder.getStringAttr(fingerprintOf(function)));
  const DictionaryAttr total = keys.getDictionary(builder.getContext());
  function->setDiscardableAttr(totalAttrName, total);
  return total;
}

static std::optional<double> numberIn(DictionaryAttr keys, StringRef key) {
  const auto number = keys ? keys.getAs<FloatAttr>(key) : nullptr;
  if (!number || !(number.getValueAsDouble() >= 0))
    return std::nullopt;
  return number.getValueAsDouble();
}

std::optional<SourceCost> readCost(Operation *op) {
  if (auto kernel = dyn_cast<ir::KernelOpInterface>(op)) {
    const ir::CostAttr cost = kernel.getCostAttr();
    if (!cost)
      return std::nullopt;
    const auto runs = double(lowering::countOf(op));
    return SourceCost{.latency = Seconds(cost.getLatencyS() * runs),
                      .energy = Joules(cost.getEnergyJ() * runs)};
  }
  const auto keys =
      dyn_cast_or_null<DictionaryAttr>(op->getDiscardableAttr(costAttrName));
  if (!keys)
    return std::nullopt;
  return SourceCost{.latency = Seconds(numberIn(keys, "latency_s").value_or(0)),
                    .energy = Joules(numberIn(keys, "energy_j").value_or(0)),
                    .memory =
                        Bytes(numberIn(keys, "memory_bytes").value_or(0))};
}

llvm::Expected<std::optional<FunctionTotal>> readTotal(func::FuncOp function) {
  // `perf-compose` leaves the total of its one function on the module.
  Operation *parent = function->getParentOp();
  const bool isLowered = parent && parent->hasAttr(formatAttrName);
  const Attribute total =
      (isLowered ? parent : function)->getDiscardableAttr(totalAttrName);
  if (!total)
    return std::nullopt;
  const auto keys = dyn_cast<DictionaryAttr>(total);
  const auto whole = [&](StringRef key, int64_t otherwise) {
    const auto number = keys ? keys.getAs<IntegerAttr>(key) : nullptr;
    return number ? int64_t(number.getValue().getLimitedValue()) : otherwise;
  };
  const auto latency = numberIn(keys, "latency_s");
  const auto energy = numberIn(keys, "energy_j");
  const auto memory = numberIn(keys, "peak_memory_bytes");
  if (const int64_t format = whole("format", annotationFormat);
      format != annotationFormat)
    return makeError(ir::toSourceLoc(function.getLoc()),
                     "this 'perf.total' has format " + Twine(format) +
                         ", and this build reads format " +
                         Twine(annotationFormat) + "; run perf-cost again");
  if (!latency || !energy || !memory)
    return makeError(ir::toSourceLoc(function.getLoc()),
                     "this 'perf.total' is not one of format " +
                         Twine(annotationFormat) + "; run perf-cost again");
  const auto fingerprint = keys.getAs<StringAttr>("fingerprint");
  return FunctionTotal{
      Seconds(*latency), Joules(*energy), Bytes(*memory),
      whole("unmodelled", llvm::range_size(function.getOps<ir::OpaqueOp>())),
      fingerprint && fingerprint != fingerprintOf(function)};
}

void stripCosts(Operation *root) {
  const auto cost = StringAttr::get(root->getContext(), costAttrName);
  const auto total = StringAttr::get(root->getContext(), totalAttrName);
  root->walk([&](Operation *op) {
    if (op->getRawDictionaryAttrs().empty())
      return;
    op->removeDiscardableAttr(cost);
    // A lowered module has its total from `perf-compose`.
    if (!op->hasAttr(formatAttrName))
      op->removeDiscardableAttr(total);
  });
}

static void addMetrics(remark::detail::InFlightRemark &remark,
                       const NamedAttrList &keys) {
  for (const NamedAttribute entry : keys) {
    const StringRef key = entry.getName();
    if (const auto text = dyn_cast<StringAttr>(entry.getValue()))
      remark << remark::metric(key, text.str());
    else if (const auto truth = dyn_cast<BoolAttr>(entry.getValue()))
      remark << remark::metric(key, truth.getValue());
    else if (const auto count = dyn_cast<IntegerAttr>(entry.getValue()))
      remark << remark::metric(key, count.getInt());
    else
      remark << remark::metric(
          key, cast<FloatAttr>(entry.getValue()).getValueAsDouble());
  }
}

void emitRemarks(func::FuncOp function, const SourceCosts &costs) {
  if (!function.getContext()->getRemarkEngine())
    return;
  // The engine has no lock of its own.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto named = [&](StringRef name) {
    return remark::RemarkOpts::name(name)
        .category("perf-cost")
        .function(function.getSymName());
  };
  const Builder builder(function);
  for (const auto &[op, cost] : costs.ops) {
    const StringRef name = op->getName().getStringRef();
    if (!cost.unmodelled.empty())
      remark::missed(op->getLoc(), named(name))
          << remark::metric("unmodelled", cost.unmodelled);
    if (cost.runs == 0)
      continue;
    auto remark = remark::analysis(op->getLoc(), named(name));
    addMetrics(remark, keysOf(builder, cost));
  }
  auto remark = remark::analysis(function.getLoc(), named("total"));
  addMetrics(remark, keysOf(builder, costs.report));
}

} // namespace perf
