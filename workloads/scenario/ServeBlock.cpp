#include "workloads/scenario/ServeBlock.h"

#include "workloads/scenario/KeyForms.h"
#include "workloads/scenario/LoadBlock.h"
#include "workloads/scenario/Scenario.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::scenario {

using namespace serving;

static constexpr double mostWorkers = 1e5;
static constexpr size_t mostColocated = 64;
static constexpr double mostTokens = 1 << 24;

static constexpr Key poolKeys[] = {
    {"replicas", Key::Integer, "Equal workers; by default all that fit", 1,
     mostWorkers},
    {"tp", Key::Integer, "Tensor-parallel ranks of a worker", 1, mostDevices},
    {"pp", Key::Integer, "Pipeline stages of a worker", 1, mostDevices},
    {"dp", Key::Integer, "Ranks of data-parallel attention in a worker", 1,
     mostDevices},
    {"ep", Key::Integer, "The ranks of a stage that divide the experts", 1,
     mostDevices},
    {"routing_skew", Key::Number,
     "The busiest expert-parallel rank's tokens over the mean", 1, 1e4},
    {"memory_share", Key::Number, "Of each device, which the engine takes",
     0.01, 1},
    choiceKey("scheduler", "What makes up a step", schedulerNames),
    {"max_sequences", Key::Integer, "In one step", 1, 1e6},
    {"max_batched_tokens", Key::Integer, "In one step", 1, mostTokens},
    {"block_tokens", Key::Integer, "In a block of the KV cache", 1, mostTokens},
    {"blocks", Key::Integer, "Of a worker; by default what its memory leaves",
     1, 1e9},
    {"reserve_output", Key::Flag,
     "A request starts only with room for all its output"},
    choiceKey("preemption", "What happens when the cache is full",
              preemptionNames),
    {"host_bandwidth", Key::Text, "Of a device's link to its host: '25 GB/s'"},
    {"prefix_caching", Key::Flag, "Prompts reuse the blocks that they share"},
    {"lora_rank", Key::Integer, "Of the requests' adapters", 0, 1e5},
    {"max_adapters", Key::Integer, "That a worker holds at once", 1, 65535},
    {"adapter_size", Key::Size, "Of each adapter, for loading it"}};

static constexpr Key speculationKeys[] = {
    {"draft", Key::Text, "The draft model; without one, drafts cost nothing"},
    {"tokens", Key::Integer, "Drafted for each step", 0, 64},
    {"width", Key::Integer, "Candidates at each level of a tree", 1, 64},
    {"acceptance", Key::Number, "The chance that a candidate is kept", 0, 1}};

static constexpr Key targetKeys[] = {
    {"ttft", Key::Time, "The longest time to the first token"},
    {"tpot", Key::Time, "The longest mean time for each further token"},
    {"e2e", Key::Time, "The longest time to the last token"},
    {"share", Key::Number, "Of the requests, which must meet it", 0.01, 1}};

ArrayRef<Key> serveKeys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> all = {
        {"engine", Key::Text, "A shipped serving engine, or a file"},
        groupKey("load", "The requests", loadKeys()),
        {"weights", Key::Text, "The type of the weights, such as int4"},
        {"cache", Key::Text, "The type of the KV cache, such as fp8"},
        {"colocated", Key::Texts, "Further models that share each worker"},
        choiceKey("router", "What picks a request's worker", routerNames),
        groupKey("speculation", "Speculative decoding", speculationKeys),
        groupKey("prefill", "A pool of its own for prompts, and how it differs",
                 poolKeys),
        groupKey("target", "Limits on each request's latency", targetKeys),
        {"capacity", Key::Flag, "Find the highest rate that meets the target"},
        {"price_per_device_hour", Key::Number, "In any currency", 0, 1e9},
        {"seed", Key::Integer, "Of the run that is reported", 0, 1e15},
        {"seeds", Key::Integer, "The runs that the intervals span", 1, 100}};
    llvm::append_range(all, poolKeys);
    return all;
  }();
  return keys;
}

ArrayRef<Key> inferKeys() {
  static constexpr Key keys[] = {
      {"phase", Key::Text, "As --phase"},
      {"samples", Key::Integer, "The results of one run; by default its batch",
       1, 1e9},
      {"price_per_device_hour", Key::Number, "In any currency", 0, 1e9}};
  return keys;
}

/// What `own` leaves out is taken from `shared`, but for the replicas.
static Expected<PoolPlan> readPool(Values own, Values shared,
                                   const Policy &defaults) {
  const auto home = [&](StringRef key) { return own.find(key) ? own : shared; };
  PoolPlan pool{.policy = defaults,
                .replicas = own.integer("replicas").value_or(1)};
  Policy &policy = pool.policy;
  parallel::Layout &layout = pool.worker.layout;
  for (const auto &[key, value] :
       {std::pair("tp", &layout.tp),
        {"pp", &layout.pp},
        {"ep", &layout.ep},
        {"lora_rank", &pool.worker.loraRank},
        {"max_sequences", &policy.maxSequences},
        {"max_batched_tokens", &policy.maxBatchedTokens},
        {"block_tokens", &policy.blockTokens},
        {"blocks", &policy.blocks},
        {"max_adapters", &policy.maxAdapters}})
    *value = home(key).integer(key).value_or(*value);
  layout.dp = home("dp").integer("dp").value_or(
      std::max<int64_t>(1, layout.ep / layout.tp));
  for (const auto &[key, value] :
       {std::pair("routing_skew", &layout.routingSkew),
        {"memory_share", &pool.worker.memoryShare}})
    *value = home(key).number(key).value_or(*value);
  for (const auto &[key, value] :
       {std::pair("reserve_output", &policy.reservesOutput),
        {"prefix_caching", &policy.prefixCaching}})
    *value = home(key).flag(key).value_or(*value);
  if (const auto kind = home("scheduler").choice("scheduler", schedulerNames))
    policy.scheduler = Scheduler(*kind);
  if (const auto how = home("preemption").choice("preemption", preemptionNames))
    policy.preemption = Preemption(*how);
  if (const auto size = home("adapter_size").size("adapter_size"))
    policy.adapterSize = *size;
  if (const YamlNode *rate = home("host_bandwidth").find("host_bandwidth")) {
    Expected<Reading> bits = rate->asQuantity(Measure::SizePerSecond);
    if (!bits)
      return bits.takeError();
    if (bits->value <= 0)
      return rate->mismatch("a bandwidth above 0");
    policy.hostBytesPerSecond = bits->value / 8;
  }
  pool.worker.maxBatchedTokens = policy.maxBatchedTokens;
  if (double(layout.tp) * double(layout.pp) * double(layout.dp) *
          double(pool.replicas) >
      mostDevices)
    return makeError(own.loc(),
                     llvm::formatv("replicas x dp x tp x pp is more than {0:N} "
                                   "devices; lower one of them",
                                   int64_t(mostDevices)));
  return pool;
}

static Expected<Speculation> readSpeculation(Values values) {
  for (const StringRef key : {"tokens", "acceptance"})
    if (!values.find(key))
      return makeError(values.loc(),
                       "'speculation' needs '" + key +
                           "', as in {tokens: 5, acceptance: 0.8}");
  return Speculation{.tokens = *values.integer("tokens"),
                     .width = values.integer("width").value_or(1),
                     .acceptance = *values.number("acceptance")};
}

Expected<ServingJob> readServingJob(Values serve, int64_t devices,
                                    const Policy &defaults) {
  if (serve.texts("colocated").size() > mostColocated)
    return makeError(serve.loc("colocated"), "this passes the limit of " +
                                                 llvm::Twine(mostColocated) +
                                                 " further models");
  ServingJob job;
  if (Error error = readPool(serve, serve, defaults).moveInto(job.pool))
    return error;
  if (serve.find("prefill")) {
    if (Error error = readPool(serve.group("prefill"), serve, defaults)
                          .moveInto(job.prefill))
      return error;
    devices -= job.prefill->devices();
  }
  if (!serve.find("replicas"))
    job.pool.replicas = std::clamp<int64_t>(devices / job.pool.devices(), 1,
                                            int64_t(mostWorkers));
  if (const auto kind = serve.choice("router", routerNames))
    job.router = Router(*kind);
  if (serve.find("speculation"))
    if (Error error = readSpeculation(serve.group("speculation"))
                          .moveInto(job.speculation))
      return error;
  const Values target = serve.group("target");
  job.target = {target.time("ttft"), target.time("tpot"), target.time("e2e"),
                target.number("share").value_or(job.target.share)};
  if (serve.flag("capacity").value_or(false) && !job.target.limitsAny())
    return makeError(serve.loc("capacity"),
                     "the capacity needs a latency target, such as --set "
                     "serve.target.ttft=500ms or serve.target.tpot=50ms");
  job.pricePerDeviceHour = serve.number("price_per_device_hour");
  return job;
}

} // namespace perf::scenario
