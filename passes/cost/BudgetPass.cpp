// perf-budget.

#include "passes/Cost.h"
#include "passes/cost/Annotations.h"
#include "passes/cost/HostedPass.h"
#include "passes/reports/Text.h"
#include "support/QuantityText.h"

using namespace mlir;

namespace perf {

using namespace costing;

#define GEN_PASS_DEF_BUDGETPASS
#include "passes/Cost.h.inc"

namespace {

/// One quantity that a budget may limit.
struct Limit {
  StringRef name;
  Measure measure;
  double (*ofTotal)(const FunctionTotal &);
  double (*ofOp)(const SourceCost &);
  std::string (*format)(double);
};

class BudgetPass : public HostedPass<impl::BudgetPassBase<BudgetPass>> {
public:
  using HostedPass::HostedPass;

private:
  void runOnOperation() override {
    if (failed(run(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
  LogicalResult run(Operation *root);
  llvm::Error readLimits();
  LogicalResult check(func::FuncOp function, bool isAlone);

  /// Each with its value, in seconds, joules or bytes.
  SmallVector<std::pair<Limit, double>> limits;
};

} // namespace

llvm::Error BudgetPass::readLimits() {
  const std::pair<StringRef, Limit> options[] = {
      {latency,
       {"latency", Measure::Time,
        [](const FunctionTotal &total) { return total.latency.value; },
        [](const SourceCost &cost) { return cost.latency.value; },
        [](double value) { return formatQuantity(Seconds(value)); }}},
      {energy,
       {"energy", Measure::Energy,
        [](const FunctionTotal &total) { return total.energy.value; },
        [](const SourceCost &cost) { return cost.energy.value; },
        [](double value) { return formatQuantity(Joules(value)); }}},
      {memory,
       {"memory", Measure::Size,
        [](const FunctionTotal &total) { return total.memory.value; },
        [](const SourceCost &cost) { return cost.memory.value; },
        [](double value) { return formatQuantity(Bytes(value)); }}}};
  limits.clear();
  for (const auto &[text, limit] : options) {
    if (text.empty())
      continue;
    llvm::Expected<Reading> reading =
        parseQuantity(text, limit.measure, {limit.name.str()});
    if (!reading)
      return reading.takeError();
    limits.emplace_back(limit, limit.measure == Measure::Size
                                   ? reading->value / CHAR_BIT
                                   : reading->value);
  }
  if (limits.empty())
    return makeError({}, "perf-budget has no limit; give one, as in "
                         "'latency=5ms', 'energy=2mJ' or 'memory=64MiB'");
  return llvm::Error::success();
}

/// Notes the ops that take the most of what `limit` is about. A loop is named
/// only if no op in it has a cost.
static void noteWorstOps(InFlightDiagnostic &diagnostic, const Limit &limit,
                         double total, const SourceCostMap &ops) {
  constexpr size_t mostNamed = 3;
  DenseSet<Operation *> outer;
  for (const auto &[op, cost] : ops)
    if (limit.ofOp(cost) > 0)
      for (Operation *around = op->getParentOp();
           around && outer.insert(around).second;)
        around = around->getParentOp();
  SmallVector<std::pair<double, Operation *>> worst;
  for (const auto &[op, cost] : ops)
    if (limit.ofOp(cost) > 0 && !outer.contains(op))
      worst.emplace_back(limit.ofOp(cost), op);
  llvm::stable_sort(
      worst, [](const auto &a, const auto &b) { return a.first > b.first; });
  for (const auto &[value, op] : ArrayRef(worst).take_front(mostNamed))
    diagnostic.attachNote(op->getLoc())
        << "'" << op->getName()
        << (limit.measure == Measure::Size ? "' runs with " : "' takes ")
        << limit.format(value)
        << (limit.measure == Measure::Size
                ? " in memory"
                : " (" + percent(value, total) + ")");
}

/// The name of the first of `options` that has a value; empty if none has.
template <typename... Options>
static StringRef firstGiven(const Options &...options) {
  for (const StringRef name :
       {(options.empty() ? StringRef() : options.getArgStr())...})
    if (!name.empty())
      return name;
  return {};
}

LogicalResult BudgetPass::check(func::FuncOp function, bool isAlone) {
  const StringRef name = function.getSymName();
  std::optional<FunctionTotal> total;
  if (arch.empty() &&
      failed(emit(readTotal(function).moveInto(total), function)))
    return failure();

  SourceCostMap ops;
  if (total) {
    if (const StringRef option = firstGiven(
            profile, objective, mapspace, dataflow, workLimit, fusion,
            overrides, runOptions, dims, kinds, precision, densities);
        !option.empty())
      return emitError(function.getLoc())
             << "'" << option
             << "' would have no effect without 'arch'; give it to perf-cost";
    for (Operation *symbol : reachedFrom(function, callsOf(getOperation())))
      if (symbol == function || !isa<func::FuncOp>(getOperation()))
        symbol->walk([&](Operation *op) {
          if (std::optional<SourceCost> cost = readCost(op))
            ops[op] = std::move(*cost);
        });
  } else if (arch.empty() && (!program || program->settings.arch.empty())) {
    return emitError(function.getLoc())
           << "'" << name
           << "' has no cost to check; run perf-cost first, or give "
              "perf-budget a spec, as in 'arch=eyeriss'";
  } else {
    if (failed(prepare(ownSettings())))
      return failure();
    FailureOr<SourceCosts> costs = cost(function, isAlone);
    if (failed(costs))
      return failure();
    total = totalOf(costs->report);
    ops = std::move(costs->ops);
  }

  bool fails = strict && (total->isStale || total->unmodelled > 0);
  const auto doubt = [&] {
    return strict ? emitError(function.getLoc())
                  : emitWarning(function.getLoc());
  };
  if (total->isStale)
    doubt() << "'" << name
            << "' has changed since it was costed; run perf-cost again";
  if (total->unmodelled > 0)
    doubt() << "the cost of '" << name << "' leaves out "
            << counted(total->unmodelled, "unmodelled op");
  for (const auto &[limit, most] : limits) {
    // A limit that is written as the exact total must survive its unit.
    constexpr double rounding = 1e-12;
    const double value = limit.ofTotal(*total);
    if (value <= most * (1 + rounding))
      continue;
    fails = true;
    InFlightDiagnostic diagnostic =
        emitError(function.getLoc())
        << "'" << name << "' exceeds its " << limit.name << " budget of "
        << limit.format(most) << " by " << limit.format(value - most)
        << ": it takes " << limit.format(value);
    noteWorstOps(diagnostic, limit, value, ops);
  }
  return failure(fails);
}

LogicalResult BudgetPass::run(Operation *root) {
  SmallVector<func::FuncOp> functions;
  if (failed(emit(readLimits(), root)) ||
      failed(emit(workloadsIn(root, entryName()).moveInto(functions), root)))
    return failure();
  if (isa<func::FuncOp>(root) && functions.empty())
    return success();
  if (functions.empty())
    return emitError(root->getLoc())
           << "there is nothing to check; expected a func.func with a body, "
              "so run perf-budget earlier";
  const bool isAlone =
      functions.size() == 1 && (!entryName().empty() || !hasSiblings(root));
  bool fails = false;
  for (const func::FuncOp function : functions)
    fails |= failed(check(function, isAlone));
  return failure(fails);
}

void costing::registerBudgetPass(Host *host) {
  registerHosted<BudgetPass>(host);
}

} // namespace perf
