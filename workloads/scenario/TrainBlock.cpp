#include "workloads/scenario/TrainBlock.h"

#include "workloads/scenario/KeyForms.h"
#include "workloads/scenario/Scenario.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::Expected;
using llvm::StringRef;

namespace perf::scenario {

using namespace parallel;

static constexpr double mostSamples = 1e9;
static constexpr double mostLayers = 1e4;
static constexpr StringRef matmulNames[] = {"model", "fp8", "fp4"};

static constexpr Key failureKeys[] = {
    {"mean_time_between", Key::Time, "Of one device, as in '50000 h'"},
    {"restart", Key::Time, "From a failure to the next step"},
    {"checkpoint", Key::Time, "The pause to write one"},
    {"interval", Key::Time, "Between checkpoints; by default the best"}};

static constexpr Key keys[] = {
    {"framework", Key::Text, "A shipped training framework, or a file"},
    {"dp", Key::Integer, "Data-parallel ranks; by default all that are left", 1,
     mostDevices},
    {"tp", Key::Integer, "Tensor-parallel ranks", 1, mostDevices},
    {"pp", Key::Integer, "Pipeline stages", 1, mostDevices},
    {"cp", Key::Integer, "Context-parallel ranks", 1, mostDevices},
    {"ep", Key::Integer, "The ranks of a stage that divide the experts", 1,
     mostDevices},
    {"vp", Key::Integer, "Chunks of each stage; above 1 interleaves", 1,
     mostLayers},
    {"sequence_parallel", Key::Flag,
     "Tensor-parallel ranks divide the norms' tokens too"},
    choiceKey("sharding", "What data-parallel ranks divide; zero3 is FSDP",
              shardingNames),
    {"routing_skew", Key::Number,
     "The busiest expert-parallel rank's tokens over the mean", 1, 1e4},
    {"stage_layers", Key::Integers, "The layers of each chunk", 0, mostLayers},
    choiceKey("pipeline", "The order of the micro-batches", pipelineNames),
    {"micro_batch", Key::Integer, "Samples in one pass on one rank", 1,
     1 << 24},
    {"global_batch", Key::Integer, "Samples in one step", 1, mostSamples},
    {"micro_batches", Key::Integer,
     "Passes of one rank in one step, in place of global_batch", 1,
     mostSamples},
    {"tokens_per_sample", Key::Integer,
     "By default the dimension 'seq', or attention's queries, or 1", 1,
     mostSamples},
    choiceKey("optimizer", "What updates the parameters",
              graph::optimizerNames),
    choiceKey("recompute", "What the backward pass computes again",
              graph::recomputeNames),
    {"recompute_to_fit", Key::Flag,
     "Just enough layers are recomputed for the step to fit"},
    {"fused_attention", Key::Flag, "Attention never stores its scores"},
    choiceKey("matmul_type", "The type of the layers' matmuls", matmulNames),
    {"lora_rank", Key::Integer, "0 trains every parameter", 0, 1e5},
    {"lora_targets", Key::Text, "A pattern of the matmuls that LoRA adapts"},
    {"tensor_overlap", Key::Flag,
     "Tensor parallelism's collectives overlap too"},
    {"overlap", Key::Flag, "Communication hides behind compute"},
    {"bucket", Key::Size, "Gradients that are sent together"},
    {"compression", Key::Number, "The gradients' size over what is sent", 1,
     1e6},
    {"straggler_spread", Key::Number,
     "The spread of the logarithm of one device's time", 0, 1},
    {.name = "failures",
     .type = Key::Group,
     .help = "Failures and checkpoints",
     .members = failureKeys},
    {"tokens", Key::Number, "Of the whole training", 0, 1e18},
    {"price_per_device_hour", Key::Number, "In any currency", 0, 1e9}};

ArrayRef<Key> trainKeys() { return keys; }

Expected<int64_t> devicesNeeded(Values train, int64_t otherwise) {
  double product = 1;
  for (const StringRef degree : {"dp", "tp", "pp", "cp"})
    product *= double(train.integer(degree).value_or(1));
  if (product > mostDevices)
    return makeError(train.loc(),
                     llvm::formatv("dp x tp x pp x cp is more than {0:N} "
                                   "devices; lower a degree",
                                   int64_t(mostDevices)));
  if (train.find("dp"))
    return int64_t(product);
  return std::max(
      {int64_t(product), otherwise,
       train.integer("ep").value_or(1) * train.integer("pp").value_or(1)});
}

static Layout readLayout(Values train, int64_t devices) {
  Layout layout;
  for (const auto &[name, degree] : {std::pair("tp", &layout.tp),
                                     {"pp", &layout.pp},
                                     {"cp", &layout.cp},
                                     {"ep", &layout.ep},
                                     {"vp", &layout.vp}})
    *degree = train.integer(name).value_or(1);
  layout.dp = train.integer("dp").value_or(
      std::max<int64_t>(1, devices / layout.devices()));
  layout.sequenceParallel = train.flag("sequence_parallel").value_or(false);
  layout.sharding =
      Sharding(train.choice("sharding", shardingNames).value_or(0));
  layout.routingSkew = train.number("routing_skew").value_or(1);
  layout.stageLayers = train.integers("stage_layers");
  return layout;
}

static llvm::Error readBatch(Values train, TrainingJob &job) {
  job.microBatch = train.integer("micro_batch").value_or(1);
  const std::optional<int64_t> passes = train.integer("micro_batches");
  const double implied = double(job.layout.dp) * double(job.microBatch) *
                         double(passes.value_or(job.layout.pp));
  const std::optional<int64_t> given = train.integer("global_batch");
  if (given && passes && double(*given) != implied)
    return makeError(train.loc("global_batch"),
                     "'global_batch' is not dp x micro_batch x micro_batches",
                     {{train.loc("micro_batches"),
                       "give only one of the two; the value null removes a "
                       "key"}});
  if (!given && implied > mostSamples)
    return makeError(train.loc(), "a step has more than 1e9 samples; lower "
                                  "'micro_batch' or 'micro_batches'");
  job.globalBatch = given ? *given : int64_t(implied);
  return llvm::Error::success();
}

Expected<TrainingJob> readTrainingJob(Values train, int64_t devices) {
  if (llvm::Error error = devicesNeeded(train, 1).takeError())
    return error;
  TrainingJob job{.layout = readLayout(train, devices), .loc = train.loc()};
  if (llvm::Error error = readBatch(train, job))
    return error;
  if (const auto kind = train.choice("pipeline", pipelineNames))
    job.pipeline = PipelineKind(*kind);
  if (const auto kind = train.choice("optimizer", graph::optimizerNames))
    job.optimizer = graph::Optimizer(*kind);
  if (const auto kind = train.choice("recompute", graph::recomputeNames))
    job.recompute = graph::Recompute(*kind);
  if (const auto type = train.choice("matmul_type", matmulNames))
    job.matmulType = ElementType::parse(matmulNames[*type]);
  job.recomputeToFit = train.flag("recompute_to_fit").value_or(false);
  job.fusedAttention = train.flag("fused_attention").value_or(true);
  job.loraRank = train.integer("lora_rank").value_or(0);
  if (train.find("lora_targets"))
    job.loraTargets = train.text("lora_targets");
  job.tensorOverlap = train.flag("tensor_overlap").value_or(false);
  job.overlap = train.flag("overlap");
  job.bucket = train.size("bucket").value_or(Bytes());
  job.compression = train.number("compression").value_or(1);
  job.stragglerSpread = train.number("straggler_spread").value_or(0);
  job.tokens = train.number("tokens").value_or(0);
  job.pricePerDeviceHour = train.number("price_per_device_hour").value_or(0);
  if (!train.find("failures"))
    return job;
  const Values failures = train.group("failures");
  const auto time = [&](StringRef name) {
    return failures.time(name).value_or(Seconds());
  };
  job.failures = {time("mean_time_between"), time("restart"),
                  time("checkpoint"), time("interval")};
  if (job.failures->meanTimeBetween == Seconds())
    return makeError(failures.loc("mean_time_between"),
                     "'failures' needs a 'mean_time_between' of more than 0, "
                     "such as '50000 h'");
  return job;
}

} // namespace perf::scenario
