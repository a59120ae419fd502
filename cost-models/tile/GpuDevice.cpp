#include "cost-models/tile/GpuDevice.h"

#include "cost-models/Queries.h"
#include "cost-models/tile/Classify.h"
#include "cost-models/tile/Machine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cmath>

namespace perf::tile {

static constexpr ElementType f16 = {ElementType::Float, 16};
static constexpr ElementType tf32 = {ElementType::Float, 19};
static constexpr ElementType f32 = {ElementType::Float, 32};

static bool attendsToCache(const GraphOp &op) {
  const auto *attention = kernelOf<Attention>(op);
  return attention && attention->keyKind == TensorKind::Cache;
}

/// DRAM keeps its clock, but its bytes cross the chip at that of the SMs.
static void holdClock(Hertz clock, Gpu &gpu, Constants &stack) {
  const double share = clock / gpu.clock;
  const double dram = 1 / (gpu.bytesPerSecond * stack.dramEfficiency);
  const double fabric =
      1 / (double(gpu.sms) * stack.fabricRate * gpu.clock.value);
  gpu.bytesPerSecond *=
      overlapped(dram, fabric) / overlapped(dram, fabric / share);
  gpu.clock = clock;
  gpu.vectorOpsPerSecond *= share;
  for (MatrixRate &rate : gpu.matrixRates)
    rate.opsPerSecond *= share;
  for (double *cycles : {&stack.launchUs, &stack.blockUs, &stack.splitUs,
                         &stack.normUs, &stack.attentionUs})
    *cycles /= share;
  stack.situation.clockShare = share;
}

GpuDevice::GpuDevice(Gpu gpu, const Stack &stack, const Graph &graph,
                     RunOptions run)
    : gpu(std::move(gpu)), stack(inRun(stack.constants)),
      evidence(stack.evidence), run(std::move(run)),
      attentionAppends(llvm::any_of(graph.ops, attendsToCache)) {
  if (this->run.clock)
    holdClock(*this->run.clock, this->gpu, this->stack);
}

ElementType GpuDevice::costedType(ElementType type) const {
  if (gpu.matrixRate(type))
    return type;
  if (type.bits >= 16)
    return type == tf32 ? f32 : type;
  ElementType best = f16;
  for (const MatrixRate &rate : gpu.matrixRates)
    if (rate.type.kind == type.kind && rate.type.bits > type.bits &&
        rate.type.bits < best.bits)
      best = rate.type;
  return best;
}

ElementType GpuDevice::storedType(ElementType type, TensorKind kind,
                                  bool keepsType) const {
  if (type == tf32)
    return f32;
  if (keepsType)
    return {type.kind, std::max(8U, type.bits)};
  return kind == TensorKind::Activation ? costedType(type) : type;
}

Bytes GpuDevice::storedSize(const GraphTensor &tensor) const {
  return Bytes(double(tensor.elements) *
               storedType(tensor.type, tensor.kind, tensor.keepsType).bits / 8);
}

/// Has one call for each kind of `Kernel`. None means too many points to count.
struct GpuDevice::Pricer {
  const GpuDevice &device;
  const Gpu &gpu;
  Constants stack;
  Fusion fusion;

  /// The type that a kernel on values of `type` is asked for. tf32 is f32 that
  /// the stack is told to round.
  ElementType computed(ElementType type) {
    stack.tf32 |= type == tf32;
    return device.storedType(type, TensorKind::Activation);
  }

  Cost bill(const char *name, Estimate kernel, int64_t macs = 0) const {
    kernel.latency = kernel.latency * stack.kernelScale;
    Cost cost{.macs = macs,
              .latency = kernel.latency,
              .vectorLatency = macs == 0 ? kernel.latency : Seconds(),
              .boundBy = fusion.joined ? "fused" : kernel.boundBy.str(),
              .workspace = kernel.workspace};
    const MatrixRate *rate = gpu.matrixRate(kernel.type);
    const Seconds atPeak(kernel.matrixOps > 0
                             ? kernel.matrixOps / (rate
                                                       ? rate->opsPerSecond
                                                       : gpu.vectorOpsPerSecond)
                             : kernel.vectorOps / (gpu.vectorOpsPerSecond / 2));
    if (kernel.latency > Seconds())
      cost.utilization = std::min(1.0, atPeak / kernel.latency);

    const auto charge = [&](const char *component, const char *action,
                            double amount, Joules energy) {
      const double count = std::min(std::ceil(amount), 0x1p62);
      if (count > 0)
        cost.charge({component, "", action, int64_t(count), energy / count});
    };
    const EnergyParts parts = energyOf(kernel, gpu, stack);
    charge("mac", "mac", kernel.matrixOps / 2, parts.matrix);
    charge("vector", "op", kernel.vectorOps, parts.vector);
    charge("l2", "byte", kernel.l2Traffic.value, parts.l2);
    charge("dram", "byte", kernel.dramTraffic.value, parts.dram);
    charge("idle", "cycle", kernel.latency * gpu.clock, parts.idle);

    const decltype(CostDetail::value) values[] = {
        name,
        std::to_string(kernel.tileRows) + "x" +
            std::to_string(kernel.tileColumns),
        kernel.splits,
        kernel.waves,
        kernel.occupancy,
        kernel.clockShare};
    for (const auto [key, value] : llvm::zip_equal(detailKeys, values))
      cost.details.push_back({key.str(), value});
    return cost;
  }

  Cost contract(const LoopNest &nest, int64_t macs) {
    static constexpr const char *passes[] = {"conv", "conv-backward-data",
                                             "conv-backward-filter"};
    const char *name = "gemm";
    Estimate kernel;
    if (std::optional<Conv> conv = asConv(nest)) {
      conv->type = computed(conv->type);
      name = passes[conv->pass];
      kernel = estimate(*conv, gpu, stack);
    } else {
      Gemm gemm = asGemm(nest);
      gemm.type = computed(gemm.type);
      kernel = estimate(gemm, gpu, stack);
    }
    // What is added to the sums is read after the last MAC.
    for (const TensorAccess &extra : llvm::drop_begin(nest.inputs, 2)) {
      const Bytes size = touchedSize(nest, extra);
      kernel.dramTraffic += size;
      kernel.latency +=
          Seconds(size.value / (gpu.bytesPerSecond * stack.dramEfficiency));
    }
    // Matrix units want channels innermost. Eager code keeps them outside, so
    // its library converts the image and the result, each in a kernel.
    if (stack.fusion <= FusionKind::Eager && kernel.type.bits == 16 &&
        kernel.matrixOps > 0 && isPlanarImage(nest)) {
      for (const TensorAccess *image :
           {&nest.inputs.front(), &nest.outputs.front()}) {
        const Bytes size = touchedSize(nest, *image);
        const double points = size.value / 2;
        const Estimate copy = estimate(
            Stream{points, points, {}, image->type, size, size}, gpu, stack);
        kernel.latency += copy.latency;
        kernel.dramTraffic += copy.dramTraffic;
        kernel.workspace += size;
      }
    }
    Cost cost = bill(name, kernel, macs);
    // Matrix units cannot divide, so the lanes do that for every point.
    if (nest.ops.divides > 0 || nest.ops.exps > 0)
      cost.append(bill("stream", estimate(asStream(nest), gpu, stack)));
    return cost;
  }

  std::optional<Cost> operator()(LoopNest nest) {
    if (llvm::any_of(nest.dims, [](const Dim &dim) { return dim.size == 0; }))
      return Cost{.boundBy = "launch"};
    int64_t points = 1;
    for (const Dim &dim : nest.dims)
      if (llvm::MulOverflow(points, dim.size, points))
        return std::nullopt;
    if (device.attentionAppends && nest.ops == ScalarOps() &&
        nest.outputs.size() == 1 &&
        nest.outputs.front().kind == TensorKind::Cache)
      return Cost{.boundBy = "fused"};
    for (TensorAccess &access :
         llvm::concat<TensorAccess>(nest.inputs, nest.outputs)) {
      stack.tf32 |= access.type == tf32;
      access.type =
          device.storedType(access.type, access.kind, access.keepsType);
    }
    if (nest.isContraction())
      return contract(nest, points);
    return bill("stream", estimate(asStream(nest), gpu, stack));
  }

  std::optional<Cost> operator()(const Gather &gather) const {
    if (gather.elements == 0)
      return Cost{.boundBy = "launch"};
    constexpr double cacheLine = 128;
    const auto elements = double(gather.elements);
    const auto indices = double(gather.indices);
    const ElementType type =
        device.storedType(gather.type, TensorKind::Activation);
    const Bytes size(elements * type.bits / 8);
    const Bytes places(indices * gather.indexType.bits / 8);
    return bill("gather", estimate(Stream{elements,
                                          elements,
                                          {},
                                          type,
                                          size + places,
                                          size,
                                          size.value < cacheLine * indices},
                                   gpu, stack));
  }

  std::optional<Cost> operator()(RowOp rows) {
    if (rows.rows == 0 || rows.length == 0)
      return Cost{.boundBy = "launch"};
    rows.type = computed(rows.type);
    return bill(rows.kind == RowOp::Softmax ? "softmax" : "norm",
                estimate(rows, gpu, stack));
  }

  std::optional<Cost> operator()(Attention op) {
    op.type = computed(op.type);
    op.keyType = device.storedType(op.keyType, op.keyKind);
    Cost cost = bill("attention", estimate(op, gpu, stack), op.macs());
    cost.skippedMacs =
        op.macs() - op.batch * op.heads * op.visiblePairs() * op.macsEach();
    return cost;
  }

  std::optional<Cost> operator()(GroupedMatmul op) {
    op.type = computed(op.type);
    op.weightType = device.storedType(op.weightType, TensorKind::Parameter);
    return bill("grouped-gemm", estimate(op, gpu, stack), op.macs());
  }
};

llvm::Expected<Plan> GpuDevice::plan(const GraphOp &op) const {
  return makeError(op.loc, op.name + " takes no mapping on a GPU");
}

llvm::SmallVector<Bytes> GpuDevice::operandSizes(const GraphOp &op) const {
  llvm::SmallVector<Bytes> sizes;
  const auto add = [&](const Shapes &shapes,
                       llvm::ArrayRef<ElementType> types) {
    for (const auto [index, shape] : llvm::enumerate(shapes)) {
      sizes.emplace_back(bytesOf(types[index < types.size() ? index : 0]));
      for (const int64_t size : shape)
        sizes.back() = sizes.back() * double(size);
    }
  };
  const Kernel &kernel = *op.kernel;
  if (const auto *nest = std::get_if<LoopNest>(&kernel)) {
    for (const TensorAccess &access :
         llvm::concat<const TensorAccess>(nest->inputs, nest->outputs))
      sizes.push_back(
          touchedSize(*nest, access) / access.type.bits *
          storedType(access.type, access.kind, access.keepsType).bits);
  } else if (const auto *gather = std::get_if<Gather>(&kernel)) {
    add({{gather->elements}, {gather->indices}, {gather->elements}},
        {gather->type, gather->indexType});
  } else if (const auto *rows = std::get_if<RowOp>(&kernel)) {
    add(shapesOf(*rows), rows->type);
  } else if (const auto *attention = std::get_if<Attention>(&kernel)) {
    add(shapesOf(*attention),
        {attention->type, attention->keyType, attention->keyType});
  } else {
    const auto &grouped = std::get<GroupedMatmul>(kernel);
    add(shapesOf(grouped), {grouped.type, grouped.weightType});
    sizes[1] = sizes[1] * double(grouped.activeGroups) / double(grouped.groups);
  }
  return sizes;
}

std::optional<Cost> GpuDevice::priceWarm(const GraphOp &op, double cachedShare,
                                         bool mayBurst) const {
  Pricer pricer{*this, gpu, stack, op.fusion};
  Situation &situation = pricer.stack.situation;
  situation.cachedShare = cachedShare;
  situation.mayBurst = mayBurst;
  situation.joined = op.fusion.joined;
  if (op.fusion.onChip != 0) {
    Bytes all;
    Bytes moved;
    for (const auto [operand, size] : llvm::enumerate(operandSizes(op))) {
      all += size;
      moved += op.fusion.isOnChip(operand) ? Bytes() : size;
    }
    situation.trafficShare = all > Bytes() ? moved / all : 1;
  }
  return std::visit(pricer, *op.kernel);
}

llvm::Expected<Cost> GpuDevice::price(const GraphOp &op) const {
  std::optional<Cost> cost = priceWarm(op, 0);
  if (!cost)
    return makeError(op.loc, op.name + " has 2^63 points or more",
                     {{{}, "estimate a part of it, or a smaller batch"}});
  return std::move(*cost);
}

} // namespace perf::tile
