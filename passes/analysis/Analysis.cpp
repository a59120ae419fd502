// The estimator lowers a private copy of an op, prices it, and keeps the
// answer.

#include "perf/Analysis.h"
#include "cost-models/Compose.h"
#include "cost-models/graph/Expand.h"
#include "dialects/Densities.h"
#include "mapper/AcceleratorDevice.h"
#include "mapper/PlanGraph.h"
#include "passes/Passes.h"
#include "passes/analysis/Isolate.h"
#include "passes/analysis/Tileable.h"
#include "passes/reports/Estimate.h"
#include "perf/OpInterface.h"
#include "perf/Passes.h"
#include "workloads/ModuleGraph.h"

#include <mutex>
#include <shared_mutex>
#include <thread>

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;
using perf::analysis::Key;
using perf::analysis::Lowered;
using perf::analysis::Tileable;

namespace perf {

/// Without "error:", so that it can follow `op->emitError()`.
static std::string textOf(llvm::Error error) {
  std::vector<std::string> parts;
  llvm::handleAllErrors(
      std::move(error),
      [&](const LocatedError &cause) {
        const auto add = [&](const SourceLoc &loc, const std::string &text) {
          parts.push_back(loc.file.empty() ? text : loc.str() + ": " + text);
        };
        add(cause.loc, cause.message);
        for (const Note &note : cause.notes)
          add(note.loc, note.message);
      },
      [&](const llvm::ErrorInfoBase &cause) {
        parts.push_back(cause.message());
      });
  return llvm::join(parts, "; ");
}

namespace {

/// Keeps failures too. No lock is held while an answer is computed, so two
/// threads may both compute one; they get the same.
template <typename Answer> class Memo {
public:
  Expected<const Answer &> get(const Key &key,
                               function_ref<Expected<Answer>()> compute) {
    const StringRef bytes(reinterpret_cast<const char *>(key.data()),
                          key.size_in_bytes());
    const Entry *entry = nullptr;
    {
      const std::shared_lock lock(mutex);
      if (const auto found = entries.find(bytes); found != entries.end())
        entry = &found->second;
    }
    if (!entry) {
      Entry computed;
      if (llvm::Error error = compute().moveInto(computed.answer))
        computed.failure = textOf(std::move(error));
      const std::scoped_lock lock(mutex);
      entry = &entries.try_emplace(bytes, std::move(computed)).first->second;
    }
    if (!entry->answer)
      return createStringError(entry->failure);
    return *entry->answer;
  }

private:
  struct Entry {
    std::optional<Answer> answer;
    std::string failure;
  };
  std::shared_mutex mutex;
  /// Its entries never move.
  llvm::StringMap<Entry> entries;
};

} // namespace

static void appendList(Key &key, ArrayRef<int64_t> list) {
  key.push_back(list.size());
  key.append(list.begin(), list.end());
}

/// Dialects cannot be loaded while passes run on several threads.
static llvm::Error checkDialects(MLIRContext *context) {
  DialectRegistry needed;
  registerDialects(needed);
  if (llvm::all_of(needed.getDialectNames(), [&](StringRef name) {
        return context->getLoadedDialect(name);
      }))
    return llvm::Error::success();
  return createStringError(
      "the dialects that costs need are not loaded; call "
      "perf::registerDialects in the pass's getDependentDialects");
}

class Estimator::Impl {
public:
  explicit Impl(Setup setup) : setup(std::move(setup)) {}

  Expected<Lowered> lower(ModuleOp module, bool asWritten) const;
  Expected<const Tileable &> tileable(Operation *op);

  Memo<OpCost> costs;
  Memo<std::vector<RankedTiling>> rankings;

private:
  Setup setup;
  Memo<Tileable> tileables;
};

Expected<Lowered> Estimator::Impl::lower(ModuleOp module,
                                         bool asWritten) const {
  // Other threads share the context, and keep their diagnostics.
  std::string failure;
  const ScopedDiagnosticHandler capture(
      module.getContext(),
      [&, thread = std::this_thread::get_id()](Diagnostic &diagnostic) {
        if (std::this_thread::get_id() != thread)
          return mlir::failure();
        if (failure.empty() &&
            diagnostic.getSeverity() == DiagnosticSeverity::Error)
          failure = diagnostic.str();
        return success();
      });
  PassManager passes(module.getContext());
  passes.enableVerifier(false);
  passes.addPass(createLowerPass({.asWritten = asWritten}));
  if (failed(passes.run(module)))
    return createStringError(failure);
  FailureOr<ModuleGraph> read = readGraph(module, nullptr);
  if (failed(read))
    return createStringError(failure);
  for (const GraphOp &op : read->graph.ops)
    if (!op.kernel)
      return createStringError(op.reason);
  Lowered lowered{std::move(read->graph), setup};
  if (setup.processor)
    return lowered;
  ir::applyFormats(module, lowered.setup.arch);
  if (graph::hasCompoundOps(lowered.graph))
    if (llvm::Error error =
            graph::expandCompoundOps(lowered.graph).moveInto(lowered.graph))
      return error;
  return lowered;
}

static Expected<OpCost> price(Graph graph, const Setup &setup) {
  if (setup.processor)
    setup.processor->fuse(graph);
  else if (llvm::Error error =
               planGraph(graph, AcceleratorDevice(setup.arch, setup.search)))
    return error;
  const std::unique_ptr<Device> device = setup.device(graph);
  Expected<Costs> each = priceGraph(graph, *device);
  if (!each)
    return each.takeError();
  OpCost total;
  double longest = -1;
  for (const auto [index, op] : llvm::enumerate(graph.ops)) {
    const Cost &cost = (*each)[index];
    const double seconds = cost.latency.value * double(op.count);
    total.seconds += seconds;
    total.joules += cost.energy().value * double(op.count);
    int64_t macs = 0;
    if (llvm::MulOverflow(cost.macs, op.count, macs) ||
        llvm::AddOverflow(total.macs, macs, total.macs))
      return createStringError("the op's MACs pass 2^63");
    if (seconds > longest)
      std::tie(longest, total.utilization, total.boundBy) =
          std::tie(seconds, cost.utilization, cost.boundBy);
  }
  return total;
}

Expected<const Tileable &> Estimator::Impl::tileable(Operation *op) {
  Key key;
  analysis::appendKey(op, key);
  return tileables.get(key, [&]() -> Expected<Tileable> {
    const auto refuse = [&](const Twine &why) {
      return createStringError("'" + op->getName().getStringRef() +
                               "' cannot be tiled: " + why);
    };
    if (llvm::any_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                     [](Value value) {
                       const auto type = dyn_cast<ShapedType>(value.getType());
                       return type && !type.hasStaticShape();
                     }))
      return refuse("its shapes are not static");
    // Asking a linalg op for its loops may add an attribute to it.
    const auto [module, copy] = analysis::isolate(op);
    Tileable result;
    auto described = dyn_cast<WorkOpInterface>(copy);
    if (auto structured = dyn_cast<linalg::LinalgOp>(copy))
      result.loops = structured.getStaticLoopRanges();
    else if (auto nest = described ? described.describeNest() : std::nullopt)
      result.loops = nest->loops;
    else
      return refuse("it is not a linalg op, and describes no nest");
    if (llvm::Error error =
            lower(*module, /*asWritten=*/true).moveInto<Lowered>(result))
      return error;

    SmallVector<int64_t> sizes;
    for (const auto [loop, size] : llvm::enumerate(result.loops))
      if (size > 1) {
        result.loopOfDim.push_back(loop);
        sizes.push_back(size);
      }
    for (const auto [index, node] : llvm::enumerate(result.graph.ops))
      if (const auto *nest = std::get_if<LoopNest>(&*node.kernel);
          nest && std::ranges::equal(nest->dims, sizes, {}, &Dim::size)) {
        result.nest = index;
        return result;
      }
    return refuse("it is costed as a view or a gather, not as a loop nest");
  });
}

static Expected<OpCost> price(const Tileable &op, ArrayRef<TileLevel> levels) {
  Graph graph = op.graph;
  if (llvm::Error error =
          scheduleOf(op, levels).moveInto(graph.ops[op.nest].schedule))
    return error;
  return price(std::move(graph), op.setup);
}

static Expected<std::vector<RankedTiling>>
rank(const Tileable &op, size_t count, const TileConstraints &given) {
  const Setup &setup = op.setup;
  Expected<TilingRules> rules = rulesOf(op, given);
  if (!rules)
    return rules.takeError();
  std::vector<RankedTiling> ranked;
  if (count == 0)
    return ranked;
  const std::unique_ptr<Device> device =
      setup.processor
          ? setup.device(op.graph)
          : std::make_unique<AcceleratorDevice>(setup.arch, setup.search);
  Expected<std::vector<Schedule>> best =
      device->bestTilings(op.graph.ops[op.nest], *rules, count);
  if (!best)
    return best.takeError();
  for (const Schedule &schedule : *best) {
    RankedTiling &next = ranked.emplace_back();
    next.tiling = levelOf(op, schedule, given);
    if (llvm::Error error = price(op, next.tiling).moveInto(next.cost))
      return error;
  }
  return ranked;
}

Expected<OpCost> Estimator::cost(Operation *op) const {
  Key key;
  analysis::appendKey(op, key);
  return impl->costs.get(key, [&]() -> Expected<OpCost> {
    if (op->hasTrait<OpTrait::IsTerminator>())
      return OpCost();
    if (isa<ModuleOp, FunctionOpInterface>(op))
      return createStringError("a function or a module is not one op; ask "
                               "about the ops in it, or run perf-cost");
    Expected<Lowered> lowered =
        impl->lower(*analysis::isolate(op).module, /*asWritten=*/false);
    if (!lowered)
      return lowered.takeError();
    return price(std::move(lowered->graph), lowered->setup);
  });
}

Expected<OpCost> Estimator::cost(Operation *op,
                                 ArrayRef<TileLevel> levels) const {
  Key key;
  analysis::appendKey(op, key);
  key.push_back(levels.size());
  for (const TileLevel &level : levels) {
    appendList(key, level.sizes);
    appendList(key, level.interchange);
    key.push_back(level.parallel);
  }
  return impl->costs.get(key, [&]() -> Expected<OpCost> {
    Expected<const Tileable &> nest = impl->tileable(op);
    if (!nest)
      return nest.takeError();
    return price(*nest, levels);
  });
}

Expected<std::vector<RankedTiling>>
Estimator::bestTilings(Operation *op, size_t count,
                       const TileConstraints &constraints) const {
  Key key;
  analysis::appendKey(op, key);
  key.append({count, constraints.divides, uint64_t(constraints.maxTileBytes)});
  appendList(key, constraints.interchange);
  for (const std::vector<int64_t> &sizes : constraints.sizes)
    appendList(key, sizes);
  return impl->rankings.get(key, [&]() -> Expected<std::vector<RankedTiling>> {
    Expected<const Tileable &> nest = impl->tileable(op);
    if (!nest)
      return nest.takeError();
    return rank(*nest, count, constraints);
  });
}

static Expected<Setup> setupOf(const Target &target) {
  if (target.arch.empty())
    return createStringError("no hardware is named; set 'arch', as in "
                             "{\"eyeriss\"}");
  Settings settings{.arch = target.arch,
                    .overrides = target.set,
                    .objective = target.objective,
                    .profile = target.profile,
                    .fusion = "none",
                    .run = target.run};
  return loadSetup(std::move(settings));
}

struct CostAnalysis::Impl {
  MLIRContext *context = nullptr;
  std::mutex mutex;
  std::vector<std::pair<Target, Estimator>> estimators;
};

CostAnalysis::CostAnalysis(Operation *root) : impl(std::make_shared<Impl>()) {
  impl->context = root->getContext();
}

Expected<Estimator> CostAnalysis::on(const Target &target) const {
  const std::scoped_lock lock(impl->mutex);
  for (const auto &[known, estimator] : impl->estimators)
    if (known == target)
      return estimator;
  if (llvm::Error error = checkDialects(impl->context))
    return error;
  Expected<Setup> setup = setupOf(target);
  if (!setup)
    return createStringError(textOf(setup.takeError()));
  const Estimator estimator(
      std::make_shared<Estimator::Impl>(std::move(*setup)));
  impl->estimators.emplace_back(target, estimator);
  return estimator;
}

} // namespace perf
