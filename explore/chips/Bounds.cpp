#include "explore/chips/Bounds.h"

#include "arch-specs/Resident.h"
#include "cost-models/Compose.h"
#include "cost-models/sparse/Effects.h"
#include "cost-models/sparse/Footprint.h"
#include "mapper/floor/Floor.h"
#include "mapper/fusion/Cut.h"
#include "mapper/fusion/Flow.h"
#include "mapper/fusion/Pass.h"
#include "mapper/search/Shape.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace perf::explore {
namespace {

/// The ops of a graph that cost the same.
struct Layer {
  std::vector<size_t> ops;
  double runs = 0;
  /// Of one run.
  RunBound each;
  /// It awaits a plan, and until then `each` is only a bound.
  bool isOpen = false;
};

} // namespace

/// Totals are summed in another order, which may round them down.
static constexpr double margin = 1 - 1e-10;

static RunBound boundOf(llvm::Expected<Cost> cost) {
  const std::optional<Cost> known = llvm::expectedToOptional(std::move(cost));
  return known ? RunBound{known->latency, known->energy()} : RunBound();
}

static RunBound plus(RunBound total, const RunBound &each, double times) {
  return {total.latency + each.latency * times,
          total.energy + each.energy * times};
}

static RunBound totalOf(llvm::ArrayRef<Layer> layers) {
  RunBound total;
  for (const Layer &layer : layers)
    total = plus(total, layer.each, layer.runs * margin);
  return total;
}

/// The least of `each(weight)`, over the factors of the contraction `op` that
/// can take the weight slot.
static RunBound
leastOverWeights(const GraphOp &op,
                 llvm::function_ref<std::optional<RunBound>(unsigned)> each) {
  std::optional<RunBound> least;
  for (const unsigned weight : weightChoices(std::get<LoopNest>(*op.kernel)))
    if (const std::optional<RunBound> own = each(weight))
      least = RunBound{std::min(own->latency, least.value_or(*own).latency),
                       std::min(own->energy, least.value_or(*own).energy)};
  return least.value_or(RunBound());
}

/// Whether `pass` of `op` takes a mapping from the mapspace. One that the
/// program has mapped or tiled need not.
static bool isSearched(const GraphOp &op, const fusion::BoundPass &pass) {
  return !op.plan && !op.schedule &&
         !llvm::errorToBool(verifyProblem(pass.problem)) &&
         !llvm::errorToBool(sparse::checkFormats(pass.problem, pass.arch));
}

/// Of the contraction `op`, under any plan in `mapspace`.
static RunBound boundContraction(const GraphOp &op, const Accelerator &arch,
                                 const Mapspace &mapspace,
                                 FloorTables &tables) {
  const auto boundPass = [&](unsigned weight) -> std::optional<RunBound> {
    const std::optional<fusion::BoundPass> pass =
        llvm::expectedToOptional(fusion::bindPass(op, weight, arch));
    if (!pass)
      return std::nullopt;
    if (!isSearched(op, *pass))
      return RunBound();
    const CostFloor floor =
        floorOf(pass->problem, pass->arch, mapspace, tables);
    const RunBound nest{floor.cycles / arch.clock, floor.energy};
    if (!residentStage(arch))
      return nest;
    const Kernel kernel = fusion::passOf(*op.kernel, op.fusion);
    return plus(
        nest,
        boundOf(priceWeightCopy(std::get<LoopNest>(kernel), weight, arch)), 1);
  };
  return plus(boundOf(fusion::priceBesideArray(op, arch)),
              leastOverWeights(op, boundPass), double(fusion::passesOf(op)));
}

static std::vector<Layer>
boundLayers(const Graph &graph, const Accelerator &arch, const Device &device,
            const Mapspace &mapspace, FloorTables &tables) {
  std::vector<Layer> layers;
  const std::vector<unsigned> classes = classifyOps(graph);
  for (const auto [index, op] : llvm::enumerate(graph.ops)) {
    if (classes[index] == layers.size()) {
      Layer &layer = layers.emplace_back();
      layer.isOpen = op.kernel && !op.plan && device.needsPlan(*op.kernel);
      if (layer.isOpen)
        layer.each = boundContraction(op, arch, mapspace, tables);
      else if (op.kernel)
        layer.each = boundOf(device.price(op));
    }
    layers[classes[index]].ops.push_back(index);
    layers[classes[index]].runs += double(op.count);
  }
  return layers;
}

/// A prefetch makes a run shorter than the sum of its ops.
static bool prefetches(const Graph &graph) {
  return llvm::any_of(
      graph.ops, [](const GraphOp &op) { return op.fusion.prefetch != 0; });
}

/// For each tensor, whether it is sure to be read from the outermost memory by
/// every op that needs it.
static std::vector<bool> findStreamed(const Graph &graph,
                                      const Accelerator &arch, bool isWarm) {
  std::vector<bool> streamed;
  streamed.reserve(graph.tensors.size());
  for (const GraphTensor &tensor : graph.tensors)
    streamed.push_back(tensor.kind == TensorKind::Parameter);
  for (const GraphOp &op : graph.ops)
    for (const unsigned tensor : op.outputs)
      streamed[tensor] = false;
  for (const unsigned tensor :
       fusion::chooseResidents(fusion::Flow(graph, arch), isWarm))
    streamed[tensor] = false;
  return streamed;
}

/// Of the vector unit's lanes alone, as if no operand moved.
static RunBound boundLanes(const GraphOp &op, const Accelerator &arch) {
  OperandHomes nowhere;
  nowhere.inputs.resize(op.inputs.size());
  nowhere.outputs.resize(op.outputs.size());
  return boundOf(priceVectorWork(*op.kernel, arch, nowhere));
}

/// The time of a search grows with this.
static double countTiles(const LoopNest &nest) {
  double tiles = 1;
  for (const Dim &dim : nest.dims)
    for (const search::PrimePower &power : search::factorize(dim.size))
      tiles *= power.exponent + 1;
  return tiles;
}

Bounds::Bounds() : tables(std::make_unique<FloorTables>()) {}
Bounds::~Bounds() = default;

RunBound Bounds::ofGraph(const Graph &graph, const Accelerator &arch,
                         const SearchOptions &options) const {
  if (prefetches(graph))
    return underAnyFusion(graph, arch, options, /*isWarm=*/true);
  return totalOf(boundLayers(graph, arch, AcceleratorDevice(arch, options),
                             options.mapspace, *tables));
}

RunBound Bounds::underAnyFusion(const Graph &graph, const Accelerator &arch,
                                const SearchOptions &options,
                                bool isWarm) const {
  const bool isGiven = llvm::any_of(
      graph.ops, [](const GraphOp &op) { return op.fusion != Fusion(); });
  const std::vector<bool> streamed =
      isGiven ? std::vector<bool>(graph.tensors.size())
              : findStreamed(graph, arch, isWarm);
  const AcceleratorDevice device(arch, options);
  const std::vector<unsigned> classes = classifyOps(graph);
  std::map<std::tuple<unsigned, unsigned, bool>, CostFloor> floors;

  RunBound total;
  Seconds loading;
  for (const auto [op, number] : llvm::zip_equal(graph.ops, classes)) {
    if (!op.kernel)
      continue;
    const double runs = double(op.count) * margin;
    total = plus(total, boundLanes(op, arch), runs);
    if (!device.needsPlan(*op.kernel))
      continue;
    const bool hasParameter =
        weightChoices(std::get<LoopNest>(*op.kernel)).size() == 1;
    const auto boundPasses = [&](unsigned weight) -> std::optional<RunBound> {
      const bool streams = hasParameter && weight < op.inputs.size() &&
                           streamed[op.inputs[weight]];
      const auto [known, isNew] = floors.try_emplace({number, weight, streams});
      CostFloor &floor = known->second;
      if (isNew) {
        const std::optional<fusion::BoundPass> whole = llvm::expectedToOptional(
            fusion::bindPass({.kernel = op.kernel}, weight, arch));
        if (whole && isSearched(op, *whole) &&
            !sparse::hasEffects(whole->problem, whole->arch))
          floor =
              floorOf(whole->problem, whole->arch, options.mapspace, *tables,
                      FusionOutlook{!streams, isGiven || !hasParameter});
      }
      loading += floor.loadCycles * runs / arch.clock;
      return RunBound{floor.cycles / arch.clock, floor.energy};
    };
    total = plus(total, leastOverWeights(op, boundPasses), runs);
  }
  return {std::max(total.latency, loading), total.energy};
}

std::optional<RunBound>
Bounds::planUntil(Graph &graph, const Accelerator &arch,
                  const SearchOptions &options,
                  llvm::function_ref<bool(const RunBound &)> isEnough) const {
  if (prefetches(graph))
    return std::nullopt;
  const AcceleratorDevice device(arch, options);
  std::vector<Layer> layers =
      boundLayers(graph, arch, device, options.mapspace, *tables);

  // A layer that weighs much and is quickly searched tells most for its time.
  const RunBound first = totalOf(layers);
  const auto share = [](auto part, auto whole) {
    return whole.value > 0 ? part.value / whole.value : 0;
  };
  std::vector<std::pair<double, Layer *>> queue;
  for (Layer &layer : layers)
    if (layer.isOpen)
      queue.emplace_back(
          -layer.runs *
              (share(layer.each.latency, first.latency) +
               share(layer.each.energy, first.energy)) /
              countTiles(std::get<LoopNest>(*graph.ops[layer.ops[0]].kernel)),
          &layer);
  llvm::sort(queue);

  for (Layer *layer : llvm::make_second_range(queue)) {
    if (const RunBound total = totalOf(layers); isEnough(total))
      return total;
    const GraphOp &op = graph.ops[layer->ops.front()];
    const std::optional<Plan> plan = llvm::expectedToOptional(device.plan(op));
    if (!plan)
      break;
    for (const size_t index : layer->ops)
      graph.ops[index].plan = plan;
    layer->each = boundOf(device.price(op));
  }
  return std::nullopt;
}

} // namespace perf::explore
