// Turns a schedule into loops, and adds up their time.

#include "cost-models/cpu/Loops.h"

#include "cost-models/Queries.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace perf::cpu {

/// To start the threads of a parallel loop, and to wait for them.
static constexpr Seconds forkTime(2e-6);
/// In cycles: a load from L2, an add, and a store that a load can then see.
static constexpr double aliasLatency = 12 + 3 + 8;
/// Byte offsets are then exact, as integers and as doubles.
static constexpr int64_t largestTensor = int64_t(1) << 53;

std::pair<int64_t, int64_t> valuesOf(const IndexExpr &expr,
                                     const Extents &extents) {
  int64_t span = 1;
  double count = 1;
  for (const IndexTerm &term : expr) {
    span += term.coefficient * (extents[term.dim] - 1);
    count *= double(extents[term.dim]);
  }
  return {span, int64_t(std::min(double(span), count))};
}

double Operand::elements(const Extents &extents) const {
  double count = 1;
  for (const IndexExpr &expr : index)
    count *= double(valuesOf(expr, extents).second);
  return count;
}

bool Nest::reduces(unsigned dim) const {
  return llvm::any_of(operands, [&](const Operand &operand) {
    return operand.isOutput && !operand.moves(dim);
  });
}

static std::optional<Operand> operandOf(const LoopNest &nest,
                                        const TensorAccess &access) {
  const std::optional<std::vector<int64_t>> shape = shapeOf(nest, access);
  if (!shape)
    return std::nullopt;
  Operand operand{access.index, llvm::divideCeil(access.type.bits, 8U),
                  Extents(shape->size()), Extents(nest.dims.size())};
  int64_t pitch = operand.width;
  for (size_t rank = shape->size(); rank-- > 0;) {
    operand.pitches[rank] = pitch;
    if (llvm::MulOverflow(pitch, (*shape)[rank], pitch) ||
        pitch > largestTensor)
      return std::nullopt;
    for (const IndexTerm &term : access.index[rank])
      if (nest.dims[term.dim].size > 1)
        operand.strides[term.dim] += term.coefficient * operand.pitches[rank];
  }
  return operand;
}

llvm::Expected<Nest> nestOf(const GraphOp &op, const Machine &machine) {
  const auto *source = kernelOf<LoopNest>(op);
  if (!source)
    return makeError(op.loc, op.name + " is no loop nest, and has no tiles");
  const auto tooLarge = [&] {
    return makeError(op.loc, op.name + " is too large to cost as loops",
                     {{{}, "estimate a part of it, or a smaller batch"}});
  };
  Nest nest{.ops = source->ops, .type = {ElementType::Integer, 8}};
  for (const Dim &dim : source->dims) {
    nest.sizes.push_back(std::max<int64_t>(dim.size, 1));
    if (llvm::MulOverflow(nest.points, dim.size, nest.points))
      return tooLarge();
  }
  if (nest.points == 0)
    return nest;
  size_t place = 0;
  for (const TensorAccess &access :
       llvm::concat<const TensorAccess>(source->inputs, source->outputs)) {
    std::optional<Operand> operand = operandOf(*source, access);
    if (!operand)
      return tooLarge();
    operand->isOutput = place++ >= source->inputs.size();
    // What a contraction adds to is in its result's buffer.
    if (operand->isOutput && source->isContraction() &&
        nest.operands.size() == 3 && nest.operands.back().index == access.index)
      nest.operands.pop_back();
    nest.operands.push_back(std::move(*operand));
    if (!access.keepsType && access.type.bits >= nest.type.bits)
      nest.type = access.type;
  }
  if (source->outputs.empty() && !nest.operands.empty())
    nest.operands.back().isOutput = true;
  nest.type = computedType(nest.type, machine.cluster(), Runtime());
  return nest;
}

llvm::Error checkLoops(const GraphOp &op, const Nest &nest,
                       const Schedule &schedule) {
  const auto lacks = [&](unsigned dim) { return dim >= nest.sizes.size(); };
  if (llvm::any_of(schedule.innerOrder, lacks) ||
      llvm::any_of(schedule.loops,
                   [&](const ScheduleLoop &loop) { return lacks(loop.dim); }))
    return makeError(op.loc, "the schedule of " + op.name +
                                 " names a dimension past its " +
                                 llvm::Twine(nest.sizes.size()));
  for (const ScheduleLoop &loop : schedule.loops)
    if (loop.step < 1)
      return makeError(op.loc, "the schedule of " + op.name +
                                   " has a step of " + llvm::Twine(loop.step) +
                                   "; a tile has at least 1 point");
  return llvm::Error::success();
}

Loops loopsOf(const Nest &nest, const Schedule &schedule) {
  Loops loops;
  Extents extents = nest.sizes;
  llvm::SmallVector<double, 8> tiles(extents.size(), 1);
  llvm::SmallVector<bool, 8> even(extents.size(), true);
  const auto add = [&](unsigned dim, int64_t step, bool parallel) {
    const int64_t extent = extents[dim];
    if (step >= extent)
      return;
    const int64_t whole = nest.sizes[dim] / extent;
    const auto count =
        double(whole * llvm::divideCeilSigned(extent, step) +
               llvm::divideCeilSigned(nest.sizes[dim] % extent, step));
    loops.push_back(
        {dim, step, extent, count / tiles[dim], even[dim], parallel});
    tiles[dim] = count;
    even[dim] &= extent % step == 0;
    extents[dim] = step;
  };
  for (const ScheduleLoop &loop : schedule.loops)
    add(loop.dim, loop.step, loop.parallel);
  for (const unsigned dim : schedule.innerOrder)
    add(dim, 1, false);
  for (unsigned dim = 0; dim < extents.size(); ++dim)
    add(dim, 1, false);
  return loops;
}

Seconds LoopTiming::memory() const {
  Seconds total;
  for (const Seconds time : fills)
    total += time;
  return total;
}

Seconds LoopTiming::latency() const {
  return forks + Seconds(std::hypot(compute.value, memory().value));
}

/// Gives the first run of parallel loops to the threads, and leaves the others
/// serial. Returns the share of the work that the busiest thread does.
static double shareOut(Loops &loops, int64_t threads, LoopTiming &timing) {
  double forks = 1;
  double tasks = 1;
  auto *loop = loops.begin();
  for (; loop != loops.end() && !loop->parallel; ++loop)
    forks *= loop->trips;
  for (; loop != loops.end() && loop->parallel; ++loop)
    tasks *= loop->trips;
  for (; loop != loops.end(); ++loop)
    loop->parallel = false;
  timing.threads = int64_t(std::min(double(threads), std::ceil(tasks)));
  if (timing.threads == 1)
    return 1;
  timing.forks = forkTime * forks;
  return std::ceil(tasks / double(timing.threads)) / tasks;
}

LoopTiming timeLoops(const Nest &nest, const Schedule &schedule,
                     const Machine &machine) {
  LoopTiming timing;
  if (nest.points == 0)
    return timing;
  const CpuCluster &cluster = machine.cluster();
  Loops loops = loopsOf(nest, schedule);
  const double share = shareOut(loops, machine.threads, timing);
  timing.code = compile(nest, loops, cluster);

  const auto fromMemory = [&](Bytes size) {
    timing.dramTraffic = size;
    return std::max(share * size.value / cluster.memoryBytesPerCycle /
                        cluster.clock,
                    Seconds(size.value / machine.cpu.bytesPerSecond));
  };
  Bytes moved;
  for (const Operand &operand : nest.operands)
    moved += Bytes(double(nest.points) * double(operand.width) *
                   (operand.isOutput ? 2 : 1));
  if (cluster.caches.empty())
    timing.fills.push_back(fromMemory(moved));
  for (const auto [index, cache] : llvm::enumerate(cluster.caches)) {
    const CacheTraffic traffic =
        trafficOf(nest, timing.code, cache, timing.threads);
    const Bytes size = cache.line * (traffic.fills + traffic.writebacks);
    if (index == 0)
      timing.code.chainCycles =
          std::max(timing.code.chainCycles, traffic.waits * aliasLatency);
    // A cache sees only what the one before it misses.
    moved = index == 0 ? size : std::min(moved, size);
    timing.fills.push_back(index + 1 == cluster.caches.size()
                               ? fromMemory(moved)
                               : share * moved.value /
                                     cluster.caches[index + 1].bytesPerCycle /
                                     cluster.clock);
  }
  timing.compute = share * timing.code.cycles() / cluster.clock;
  return timing;
}

} // namespace perf::cpu
