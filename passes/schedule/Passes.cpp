// Tiles linalg ops as the mapper chooses, and writes the script that does so.

#include "passes/Passes.h"
#include "cost-models/Queries.h"
#include "dialects/Convert.h"
#include "dialects/Schedules.h"
#include "mapper/AcceleratorDevice.h"
#include "mapper/Schedules.h"
#include "passes/Schedule.h"
#include "passes/estimate/Workload.h"

#include "mlir/Dialect/Linalg/Transforms/TilingInterfaceImpl.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace perf {

#define GEN_PASS_DEF_READSCHEDULESPASS
#define GEN_PASS_DEF_APPLYMAPPINGPASS
#include "passes/Schedule.h.inc"

namespace {

struct TileStep {
  /// One for each loop of the op; 0 leaves it whole.
  SmallVector<int64_t> sizes;
  /// For the new loop.
  NamedAttrList attributes;
};

/// All that is done to one op, in order.
struct Recipe {
  linalg::LinalgOp op;
  SmallVector<TileStep> steps;
  /// The order of the tile's own loops; empty keeps it.
  SmallVector<unsigned> order;
  /// For the tile.
  NamedAttrList attributes;
};

struct ReadSchedulesPass : impl::ReadSchedulesPassBase<ReadSchedulesPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<ir::PerfDialect, linalg::LinalgDialect>();
  }
  void runOnOperation() override { readSchedules(getOperation()); }
};

class ApplyMappingPass : public impl::ApplyMappingPassBase<ApplyMappingPass> {
public:
  using ApplyMappingPassBase::ApplyMappingPassBase;

  Host *host = nullptr;

private:
  void getDependentDialects(DialectRegistry &registry) const override {
    createLowerPass()->getDependentDialects(registry);
    linalg::registerTilingInterfaceExternalModels(registry);
  }
  FailureOr<std::vector<Recipe>> chooseRecipes();
  void runOnOperation() override;
};

} // namespace

/// The loops of `op` that are the dimensions of `nest`; none if they differ.
static std::optional<SmallVector<unsigned>> loopsOf(linalg::LinalgOp op,
                                                    const LoopNest &nest) {
  SmallVector<unsigned> loops;
  for (const auto [loop, size] : llvm::enumerate(op.getStaticLoopRanges())) {
    if (size == 1)
      continue;
    if (loops.size() == nest.dims.size() ||
        size != nest.dims[loops.size()].size)
      return std::nullopt;
    loops.push_back(loop);
  }
  return loops.size() == nest.dims.size() ? std::optional(loops) : std::nullopt;
}

static Recipe recipeOf(linalg::LinalgOp op, ArrayRef<unsigned> loops,
                       const Schedule &schedule) {
  Builder builder(op);
  Recipe recipe{op};
  recipe.attributes = ir::toAttributes(schedule.storage, op.getContext());
  SmallVector<int64_t> spans = op.getStaticLoopRanges();
  for (const ScheduleLoop &loop : schedule.loops) {
    const unsigned dim = loops[loop.dim];
    if (loop.step >= spans[dim])
      continue;
    TileStep &step = recipe.steps.emplace_back();
    step.sizes.resize(spans.size());
    step.sizes[dim] = spans[dim] = loop.step;
    if (!loop.level.empty())
      step.attributes.set(ir::levelAttrName, builder.getStringAttr(loop.level));
    else if (loop.parallel)
      step.attributes.set(ir::parallelAttrName, builder.getUnitAttr());
  }
  if (llvm::is_sorted(schedule.innerOrder))
    return recipe;
  const auto inner = llvm::map_to_vector(
      schedule.innerOrder, [&](unsigned dim) { return loops[dim]; });
  for (const unsigned loop : llvm::seq(op.getNumLoops()))
    if (!llvm::is_contained(inner, loop))
      recipe.order.push_back(loop);
  recipe.order.append(inner);
  return recipe;
}

static LogicalResult apply(const Recipe &recipe) {
  linalg::LinalgOp op = recipe.op;
  const Location loc = op.getLoc();
  IRRewriter rewriter(op.getContext());
  for (const TileStep &step : recipe.steps) {
    rewriter.setInsertionPoint(op);
    FailureOr<scf::SCFTilingResult> tiled = scf::tileUsingSCF(
        rewriter, cast<TilingInterface>(*op),
        scf::SCFTilingOptions().setTileSizes(
            getAsIndexOpFoldResult(op.getContext(), step.sizes)));
    if (failed(tiled) || tiled->loops.size() != 1)
      return emitError(loc, "MLIR cannot tile this op");
    rewriter.replaceOp(op, tiled->replacements);
    op = cast<linalg::LinalgOp>(tiled->tiledOps.front());
    for (const NamedAttribute each : step.attributes)
      tiled->loops.front()->setAttr(each.getName(), each.getValue());
  }
  if (!recipe.order.empty()) {
    rewriter.setInsertionPoint(op);
    FailureOr<linalg::GenericOp> generic = dyn_cast<linalg::GenericOp>(*op);
    if (!*generic)
      generic = linalg::generalizeNamedOp(rewriter, op);
    if (failed(generic) ||
        failed(linalg::interchangeGenericOp(rewriter, *generic, recipe.order)))
      return emitError(loc, "MLIR cannot interchange this op");
    op = cast<linalg::LinalgOp>(generic->getOperation());
  }
  for (const NamedAttribute each : recipe.attributes)
    op->setAttr(each.getName(), each.getValue());
  return success();
}

/// Ops are found by their place among the module's linalg ops.
static std::string scriptOf(ModuleOp module, ArrayRef<Recipe> recipes) {
  DenseMap<Operation *, unsigned> places;
  module.walk(
      [&](linalg::LinalgOp op) { places.try_emplace(op, places.size()); });
  std::string text;
  llvm::raw_string_ostream out(text);
  const StringRef handle = "!transform.any_op";
  out << "module attributes {transform.with_named_sequence} {\n"
      << "  transform.named_sequence @__transform_main(%root: " << handle
      << " {transform.readonly}) {\n";
  if (!recipes.empty())
    out << llvm::formatv(
        "    %all = transform.structured.match "
        "interface{{LinalgOp} in %root : ({0}) -> {0}\n"
        "    %op:{1} = transform.split_handle %all : ({0}) -> "
        "({2})\n",
        handle, places.size(),
        llvm::join(SmallVector<StringRef>(places.size(), handle), ", "));
  unsigned next = 0;
  const auto annotate = [&](StringRef target, const NamedAttrList &list) {
    for (const NamedAttribute each : list)
      out << llvm::formatv(
          "    %{0} = transform.param.constant {1} -> !transform.any_param\n"
          "    transform.annotate {2} \"{3}\" = %{0} : {4}, "
          "!transform.any_param\n",
          next++, each.getValue(), target, each.getName().strref(), handle);
  };
  for (const Recipe &recipe : recipes) {
    linalg::LinalgOp op = recipe.op;
    std::string tile = "%op#" + std::to_string(places.at(op));
    for (const TileStep &step : recipe.steps) {
      out << llvm::formatv(
          "    %{0}:2 = transform.structured.tile_using_for {1} tile_sizes "
          "[{2}] : ({3}) -> ({3}, {3})\n",
          next, tile, llvm::iterator_range(step.sizes), handle);
      const std::string results = "%" + std::to_string(next++);
      tile = results + "#0";
      annotate(results + "#1", step.attributes);
    }
    if (!recipe.order.empty()) {
      out << llvm::formatv(
          "    %{0} = transform.structured.generalize {2} : ({4}) -> {4}\n"
          "    %{1} = transform.structured.interchange %{0} "
          "iterator_interchange = [{3}] : ({4}) -> {4}\n",
          next, next + 1, tile, llvm::iterator_range(recipe.order), handle);
      tile = "%" + std::to_string(next + 1);
      next += 2;
    }
    annotate(tile, recipe.attributes);
  }
  out << "    transform.yield\n  }\n}\n";
  return text;
}

/// The schedule of the contraction `op`, which on an accelerator has its plan.
static llvm::Expected<Schedule>
chooseSchedule(const GraphOp &op, const Setup &setup, const Device &device) {
  if (op.plan)
    return scheduleOf(std::get<LoopNest>(*op.kernel), *op.plan, setup.arch);
  auto tilings = device.bestTilings(op, {}, 1);
  if (!tilings)
    return tilings.takeError();
  return tilings->empty() ? Schedule() : tilings->front();
}

FailureOr<std::vector<Recipe>> ApplyMappingPass::chooseRecipes() {
  ModuleOp module = getOperation();
  if (module->hasAttr(ir::PerfDialect::formatAttrName))
    return emitError(module.getLoc(), "this module is already lowered; give "
                                      "perf-apply-mapping its linalg");
  LowerPassOptions lower{.entry = entry};
  if (host) {
    lower.kinds = llvm::to_vector(host->kinds);
    lower.entry = entry.empty() ? host->entry : lower.entry;
    host->usedSearch = true;
  }
  OwningOpRef<ModuleOp> copy = module.clone();
  PassManager lowering(&getContext());
  lowering.addPass(createLowerPass(std::move(lower)));
  if (failed(lowering.run(*copy)))
    return failure();
  FailureOr<Workload> workload =
      readWorkload(*copy,
                   {.arch = arch,
                    .overrides = {overrides.begin(), overrides.end()},
                    .objective = objective,
                    .mapspace = mapspace,
                    .dataflow = dataflow,
                    .fusion = "none"},
                   host, Inherit::WithoutSpec);
  if (failed(workload))
    return failure();

  const std::vector<Operation *> sources = ir::sourceOps(module);
  const auto sourceOf = [&](const GraphOp &op) {
    return op.sources.empty()
               ? nullptr
               : dyn_cast<linalg::LinalgOp>(sources[op.sources.front()]);
  };
  Graph &graph = workload->graph;
  DenseSet<Operation *> taken;
  std::vector<GraphOp> chosen;
  for (const GraphOp &op : graph.ops) {
    const auto *nest = kernelOf<LoopNest>(op);
    if (!nest || !nest->isContraction())
      continue;
    if (sourceOf(op) && loopsOf(sourceOf(op), *nest)) {
      if (taken.insert(sourceOf(op)).second)
        chosen.push_back(op);
    } else {
      emitWarning(op.sources.empty() ? module.getLoc()
                                     : sources[op.sources.front()]->getLoc())
          << op.name << " is left as it is: it is not one linalg op of fixed "
          << "size, outside any loop";
    }
  }
  graph.ops = std::move(chosen);
  const Setup &setup = workload->setup;
  const std::unique_ptr<Device> device =
      setup.processor
          ? setup.device(graph)
          : std::make_unique<AcceleratorDevice>(setup.arch, setup.search);
  const auto fail = [&](llvm::Error error) {
    emitErrors(std::move(error), module);
    return failure();
  };
  if (llvm::Error error = planGraph(graph, *device, {}))
    return fail(std::move(error));
  std::vector<Recipe> recipes;
  for (const GraphOp &op : graph.ops) {
    llvm::Expected<Schedule> schedule = chooseSchedule(op, setup, *device);
    if (!schedule)
      return fail(schedule.takeError());
    recipes.push_back(recipeOf(
        sourceOf(op), *loopsOf(sourceOf(op), std::get<LoopNest>(*op.kernel)),
        *schedule));
  }
  return recipes;
}

void ApplyMappingPass::runOnOperation() {
  const FailureOr<std::vector<Recipe>> recipes = chooseRecipes();
  if (failed(recipes))
    return signalPassFailure();
  std::vector<OutputFile> files;
  if (!script.empty())
    files.push_back({script, scriptOf(getOperation(), *recipes)});
  for (const Recipe &recipe : *recipes)
    if (failed(apply(recipe)))
      return signalPassFailure();
  if (host) {
    llvm::move(files, std::back_inserter(host->files));
  } else if (llvm::Error error = writeOutputs(files)) {
    emitErrors(std::move(error), getOperation());
    signalPassFailure();
  }
}

void registerSchedulePasses(Host *host) {
  registerPass([] { return createReadSchedulesPass(); });
  registerPass([host] {
    auto pass = std::make_unique<ApplyMappingPass>();
    pass->host = host;
    return pass;
  });
}

} // namespace perf
