#include "cost-models/parallel/Training.h"

#include "cost-models/graph/Expand.h"
#include "cost-models/parallel/JobChecks.h"
#include "cost-models/parallel/Shard.h"
#include "cost-models/parallel/Step.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <mutex>
#include <numeric>

using llvm::Error;
using llvm::Expected;
using llvm::formatv;

namespace perf::parallel {

/// The spread of a framework that was fitted to nothing.
static constexpr double unfittedSpread = 0.25;

/// Checkpoints are taken at Young's interval, unless one is given. The expected
/// time of each stretch of work is Daly's.
static double goodputOf(const Failures &failures, int64_t devices) {
  const double between = failures.meanTimeBetween.value / double(devices);
  const double interval =
      failures.interval > Seconds()
          ? failures.interval.value
          : std::sqrt(2 * failures.checkpoint.value * between);
  const double restarts = std::exp(failures.restart.value / between);
  if (interval == 0)
    return 1 / restarts;
  return interval /
         (between * restarts *
          std::expm1((interval + failures.checkpoint.value) / between));
}

/// Of the type that the matmuls run in. Those of f32 that outrun its peak are
/// in tf32.
static double peakOf(const MicroBatch &batch, const TrainingJob &job,
                     const Chip &chip) {
  const ElementType type = job.matmulType.value_or(batch.type);
  const double peak = chip.opsPerSecond(type);
  Seconds time;
  for (const auto [segment, round] : llvm::zip(batch.segments, batch.rounds))
    for (const PassCost &pass : round.passes)
      time += (pass.matrix + pass.experts + pass.attention) *
              double(segment.rounds);
  const double ops = 2 * batch.macs / double(job.layout.tp * job.layout.cp);
  return type.bits == 32 && ops > peak * time.value
             ? std::max(peak, chip.opsPerSecond({ElementType::Float, 19}))
             : peak;
}

static Uncertainty uncertaintyOf(const Framework &framework) {
  if (framework.rows == 0)
    return {intervalOf(unfittedSpread), std::nullopt,
            "The framework " + framework.name +
                " was fitted to no runs, so the interval is an assumed one."};
  return {intervalOf(framework.spread), std::nullopt,
          formatv("The interval is that of {0} runs under {1}, on GPUs. Other "
                  "hardware and other releases may lie outside it.",
                  framework.rows, framework.name)};
}

/// What `shardGraph` reads of `layout`. Of `dp`, that is how much of `ep` it
/// takes, since the rest is taken from `tp`.
static Layout shardingOf(const Layout &layout) {
  return {.dp = std::gcd(layout.dp, layout.ep),
          .tp = layout.tp,
          .cp = layout.cp,
          .ep = layout.ep,
          .sequenceParallel = layout.sequenceParallel,
          .routingSkew = layout.routingSkew};
}

struct Trainer::State {
  TrainedModel model;
  Chip chip;
  Cluster cluster;
  std::shared_ptr<const Framework> framework;

  /// All that a micro-batch's cost depends on.
  using Key =
      std::tuple<Layout, int64_t, graph::Optimizer, graph::Recompute, bool,
                 std::optional<ElementType>, int64_t, std::string>;
  std::mutex mutex;
  std::map<int64_t, std::shared_ptr<const Graph>> forwards;
  std::map<Key, std::shared_ptr<const MicroBatch>> batches;
  /// Those, with a share of each layer recomputed.
  std::map<std::pair<Key, double>, std::shared_ptr<const MicroBatch>> blends;
  /// What is to be cut into stages, or else why the model cannot be sharded.
  struct Division {
    std::vector<Segment> segments;
    std::string fault;
  };
  std::map<std::tuple<Layout, int64_t, bool>, std::shared_ptr<const Division>>
      divisions;

  /// `make` runs unlocked, so two threads may both make an entry.
  template <typename Map, typename Make>
  Expected<typename Map::mapped_type>
  cached(Map &map, const typename Map::key_type &key, Make make) {
    constexpr size_t mostKept = 4096;
    std::unique_lock lock(mutex);
    if (const auto found = map.find(key); found != map.end())
      return found->second;
    lock.unlock();
    auto made = make();
    if (!made)
      return made.takeError();
    lock.lock();
    if (map.size() >= mostKept)
      map.clear();
    return map[key] = std::make_shared<typename Map::mapped_type::element_type>(
               std::move(*made));
  }

  Expected<std::shared_ptr<const Graph>> forwardOf(int64_t batch) {
    return cached(forwards, batch, [&] { return model.forward(batch); });
  }

  bool divides(const TrainingJob &job) {
    const auto forward = llvm::expectedToOptional(forwardOf(job.microBatch));
    return forward &&
           !llvm::errorToBool(
               cutStages(segmentsOf(**forward), job.layout, {}).takeError()) &&
           !llvm::errorToBool(shardGraph(**forward, job.layout).takeError());
  }

  Expected<Division> divide(const TrainingJob &job) {
    Expected<std::shared_ptr<const Graph>> forward = forwardOf(job.microBatch);
    if (!forward)
      return forward.takeError();
    Expected<ShardedGraph> sharded = shardGraph(**forward, job.layout);
    Division division;
    if (!sharded) {
      if (Error error = llvm::handleErrors(sharded.takeError(),
                                           [&](const LocatedError &cause) {
                                             division.fault = cause.message;
                                           }))
        return error;
      return division;
    }
    Graph &graph = sharded->graph;
    if (!job.fusedAttention)
      if (Error error =
              graph::expandAttention(std::move(graph)).moveInto(graph))
        return error;
    division.segments = segmentsOf(graph);
    return division;
  }

  Error checkLayout(const TrainingJob &job) {
    if (Error error = checkRanges(job, cluster.devices))
      return error;
    if (const std::string fault = findFault(job, cluster.devices);
        !fault.empty())
      return makeError(job.loc, fault);
    const Layout &layout = job.layout;
    Expected<std::shared_ptr<const Division>> division = cached(
        divisions, {shardingOf(layout), job.microBatch, job.fusedAttention},
        [&] { return divide(job); });
    if (!division)
      return division.takeError();
    const auto &[segments, fault] = **division;
    if (!fault.empty())
      return makeError(job.loc, fault);
    const bool isPlain =
        layout.stageLayers.empty() &&
        llvm::any_of(segments, [&](const Segment &segment) {
          return layout.pp * layout.vp <= std::min(segment.rounds, maxChunks);
        });
    return isPlain ? Error::success()
                   : cutStages(segments, layout, job.loc).takeError();
  }

  Error offerLayouts(Error error, const TrainingJob &job) {
    return parallel::offerLayouts(
        std::move(error), job, cluster.devices,
        [&](const TrainingJob &other) { return divides(other); });
  }

  Expected<MicroBatch> price(const TrainingJob &job, TrainingDetail *detail) {
    Expected<std::shared_ptr<const Graph>> forward = forwardOf(job.microBatch);
    if (!forward)
      return forward.takeError();
    Expected<MicroBatch> batch =
        priceMicroBatch(**forward, job, chip, cluster, detail);
    if (!batch && !divides(job))
      return offerLayouts(batch.takeError(), job);
    return batch;
  }

  static Key keyOf(const TrainingJob &job) {
    return {shardingOf(job.layout), job.microBatch,     job.optimizer,
            job.recompute,          job.fusedAttention, job.matmulType,
            job.loraRank,           job.loraTargets};
  }

  Expected<std::shared_ptr<const MicroBatch>> batchOf(const TrainingJob &job) {
    return cached(batches, keyOf(job), [&] { return price(job, nullptr); });
  }

  /// With `share` of each layer recomputed in full.
  Expected<MicroBatch> blendOf(TrainingJob job, double share) {
    Expected<std::shared_ptr<const MicroBatch>> batch = batchOf(job);
    if (!batch)
      return batch.takeError();
    job.recompute = graph::Recompute::Full;
    Expected<std::shared_ptr<const MicroBatch>> full = batchOf(job);
    if (!full)
      return full.takeError();
    return blend(**batch, **full, share);
  }

  static double shareOf(const TrainingJob &job, const Framework &stack) {
    return job.recompute == graph::Recompute::Selective ? stack.selectiveShare
                                                        : 0;
  }

  /// As `stack` runs it, before any more is recomputed to fit.
  Expected<std::shared_ptr<const MicroBatch>>
  batchUnder(const Framework &stack, const TrainingJob &job) {
    const double share = shareOf(job, stack);
    if (share == 0)
      return batchOf(job);
    return cached(blends, {keyOf(job), share},
                  [&] { return blendOf(job, share); });
  }

  Expected<TrainingResult> bound(const TrainingJob &job) {
    if (Error error = checkLayout(job))
      return error;
    Expected<std::shared_ptr<const MicroBatch>> batch =
        batchUnder(*framework, job);
    if (!batch)
      return batch.takeError();
    Expected<TrainingResult> result =
        boundStep(**batch, job, chip, cluster, *framework);
    if (!result)
      return result;
    addRates(**batch, job, *result);
    if (job.recomputeToFit && !result->fits())
      return makeError(job.loc,
                       "a step that is recomputed to fit has no bound");
    return result;
  }

  Expected<TrainingResult> estimate(const TrainingJob &job,
                                    const Framework &stack,
                                    std::vector<Span> *trace) {
    if (Error error = checkRanges(job, cluster.devices))
      return error;
    if (const std::string fault = findFault(job, cluster.devices);
        !fault.empty())
      return offerLayouts(makeError(job.loc, fault), job);
    Expected<std::shared_ptr<const MicroBatch>> batch = batchUnder(stack, job);
    if (!batch)
      return batch.takeError();
    const auto compose =
        [&](const MicroBatch &own) -> Expected<TrainingResult> {
      Expected<TrainingResult> result =
          composeStep(own, job, chip, cluster, stack, trace);
      if (!result)
        return offerLayouts(result.takeError(), job);
      addRates(own, job, *result);
      result->uncertainty = uncertaintyOf(stack);
      return result;
    };
    Expected<TrainingResult> result = compose(**batch);
    if (!result || result->fits() || !job.recomputeToFit)
      return result;

    const auto composeAt = [&](double share) -> Expected<TrainingResult> {
      Expected<MicroBatch> blended = blendOf(job, share);
      if (!blended)
        return blended.takeError();
      return compose(*blended);
    };
    const Bytes most = result->peakMemory;
    const Bytes excess = result->shortfall;
    result = composeAt(1);
    if (!result || !result->fits())
      return result;
    // The peak is convex in the share, so this one fits.
    const double share = shareOf(job, stack);
    const double needed = excess / (most - result->peakMemory) + 1e-9;
    return composeAt(std::min(1.0, share + (1 - share) * needed));
  }

  void addRates(const MicroBatch &batch, const TrainingJob &job,
                TrainingResult &result) const {
    const auto devices = double(cluster.devices);
    const auto samples = double(job.globalBatch);
    result.macs = batch.macs * samples / double(job.microBatch);
    result.tokensPerSecond =
        samples * double(model.tokensPerSample) / result.step.value;
    const double peak = peakOf(batch, job, chip);
    if (peak > 0)
      result.mfu = 2 * result.macs / (result.step.value * devices * peak);
    for (const StageMemory &stage : result.stages)
      result.peakMemory = std::max(result.peakMemory, stage.peak.total());
    if (chip.capacity)
      result.shortfall = std::max(Bytes(), result.peakMemory - *chip.capacity);
    if (job.failures)
      result.goodput = goodputOf(*job.failures, cluster.devices);
    if (job.tokens <= 0 || result.goodput <= 0)
      return;
    const Seconds time(job.tokens / result.tokensPerSecond / result.goodput);
    result.timeToTrain = time;
    if (job.pricePerDeviceHour > 0)
      result.price = time.value / 3600 * devices * job.pricePerDeviceHour;
  }
};

Trainer::Trainer(TrainedModel model, Chip chip, Cluster cluster,
                 std::shared_ptr<const Framework> framework)
    : state(std::make_unique<State>(std::move(model), std::move(chip),
                                    std::move(cluster), std::move(framework))) {
}

Trainer::~Trainer() = default;

Expected<TrainingResult> Trainer::estimate(const TrainingJob &job) const {
  return estimate(job, *state->framework);
}

Expected<TrainingResult> Trainer::estimate(const TrainingJob &job,
                                           const Framework &framework) const {
  return state->estimate(job, framework, nullptr);
}

Error Trainer::checkLayout(const TrainingJob &job) const {
  return state->checkLayout(job);
}

Expected<TrainingResult> Trainer::bound(const TrainingJob &job) const {
  return state->bound(job);
}

Expected<TrainingDetail> Trainer::explain(const TrainingJob &job) const {
  const Framework &framework = *state->framework;
  TrainingDetail detail;
  if (Error error = state->estimate(job, framework, &detail.trace).takeError())
    return error;
  if (Error error = state->price(job, &detail).takeError())
    return error;
  std::vector<std::string> &list = detail.assumptions;
  list.push_back("The framework is " + framework.name +
                 ", whose constants scale the times of kernels and links.");
  if (job.layout.sharding >= Sharding::Zero1 &&
      job.layout.dp * job.layout.cp > 1)
    list.emplace_back("Each replica updates only its shard of a parameter, in "
                      "that share of the whole update's time.");
  if (job.layout.pp > 1 && job.layout.sharding >= Sharding::Zero2)
    list.emplace_back("A stage of a pipeline keeps its parameters and their "
                      "gradients whole through a step, as under ZeRO-1.");
  if (job.matmulType)
    list.push_back("The layers multiply by their weights in " +
                   job.matmulType->str() +
                   ", and MFU is of that type's peak. Parameters and gradients "
                   "are stored and sent in the model's own type.");
  if (job.recomputeToFit)
    list.emplace_back("Only as many layers are recomputed as memory demands.");
  if (job.recompute == graph::Recompute::Selective &&
      framework.selectiveShare > 0)
    list.push_back(
        formatv("Selective recomputation runs {0:P0} of each layer again.",
                framework.selectiveShare));
  if (job.compression > 1)
    list.emplace_back("Compressing the gradients takes no time.");
  llvm::append_range(list, state->cluster.assumptions);
  return detail;
}

} // namespace perf::parallel
