#include "mapper/Schedules.h"

#include "mapper/AcceleratorDevice.h"
#include "mapper/BindSchedule.h"
#include "mapper/fusion/Pass.h"
#include "support/QuantityText.h"

#include "llvm/ADT/STLExtras.h"

using llvm::Error;
using llvm::Expected;

namespace perf {

Schedule scheduleOf(const LoopNest &nest, const Plan &plan,
                    const Accelerator &arch) {
  std::vector<int64_t> steps(nest.dims.size(), 1);
  for (const StageMapping &stage : plan.mapping.stages)
    for (const Loop &loop : stage.loops)
      steps[loop.dim] *= loop.bound;

  Schedule schedule;
  TileStorage storage{.isComplete = true, .weight = plan.weightOperand};
  for (const auto [index, stage] : llvm::enumerate(plan.mapping.stages)) {
    const std::string &name = arch.stageName(index);
    const bool isArray = arch.array(index) != nullptr;
    std::vector<unsigned> outside = {unsigned(schedule.loops.size())};
    for (const Loop &loop : stage.loops) {
      const int64_t step = steps[loop.dim] /= loop.bound;
      if (loop.bound > 1 && step < nest.dims[loop.dim].size)
        schedule.loops.push_back(
            {loop.dim, step, isArray,
             isArray ? name + (loop.axis == 0 ? ".x" : ".y") : name});
      outside.push_back(schedule.loops.size());
    }
    for (const unsigned operand : {0, 1, 2})
      if (const Slot slot = slotOf(operand, plan.weightOperand);
          contains(stage.keep, slot))
        storage.tiles.push_back(
            {operand, outside[stage.depth[slot]], stage.buffering, name});
  }
  schedule.storage = std::move(storage);
  return schedule;
}

Expected<std::pair<double, double>> scorePlan(const GraphOp &op,
                                              const Plan &plan,
                                              const Accelerator &arch,
                                              const SearchOptions &options) {
  GraphOp planned = op;
  planned.plan = plan;
  Expected<Cost> cost = AcceleratorDevice(arch).price(planned);
  if (!cost)
    return cost.takeError();
  if ((options.maxLatency && cost->latency > *options.maxLatency) ||
      (options.maxEnergy && cost->energy() > *options.maxEnergy))
    return makeError({}, "as it is tiled, " + op.name + " takes " +
                             formatQuantity(cost->latency) + " and " +
                             formatQuantity(cost->energy()) +
                             ", which is over the limit given");
  const double time = cost->latency.value, energy = cost->energy().value;
  if (options.objective == Objective::Latency)
    return std::pair(time, energy);
  return std::pair(options.objective == Objective::Edp ? energy * time : energy,
                   time);
}

static Expected<Plan> planBinding(const GraphOp &op, unsigned weight,
                                  const Accelerator &arch,
                                  const SearchOptions &options) {
  Expected<fusion::BoundPass> pass = fusion::bindPass(op, weight, arch);
  if (!pass)
    return pass.takeError();
  Expected<Mapping> mapping =
      bindSchedule(pass->problem, pass->arch, weight, *op.schedule, options);
  if (!mapping)
    return mapping.takeError();
  return Plan{std::move(*mapping), weight};
}

Expected<Plan> planSchedule(const GraphOp &op, const Accelerator &arch,
                            const SearchOptions &options) {
  if (fusion::passesOf(op) > 1)
    return makeError({}, op.name + " is tiled already, so fusion cannot cut it "
                                   "into passes; use --fusion=none");
  const TileStorage &storage = op.schedule->storage;
  auto weights = weightChoices(std::get<LoopNest>(*op.kernel));
  if (storage.weight)
    weights = {*storage.weight};

  std::optional<Plan> best;
  std::pair<double, double> least;
  Error firstError = Error::success();
  for (const unsigned weight : weights) {
    Expected<Plan> plan = planBinding(op, weight, arch, options);
    std::pair<double, double> score;
    Error error = plan ? scorePlan(op, *plan, arch, options).moveInto(score)
                       : plan.takeError();
    if (!error && (!best || score < least)) {
      best = std::move(*plan);
      least = score;
    }
    if (!firstError)
      firstError = std::move(error);
    else
      llvm::consumeError(std::move(error));
  }
  if (!best)
    return firstError;
  llvm::consumeError(std::move(firstError));
  return std::move(*best);
}

} // namespace perf
