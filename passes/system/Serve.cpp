#include "passes/system/Serve.h"

#include "cost-models/graph/Precision.h"
#include "cost-models/network/Fabric.h"
#include "cost-models/parallel/Shard.h"
#include "passes/system/Deployment.h"
#include "passes/system/Kernels.h"
#include "passes/system/Links.h"
#include "passes/system/Trial.h"
#include "workloads/scenario/LoadBlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace perf::systems {

using namespace serving;
using scenario::PoolPlan;
using scenario::Scenario;
using scenario::Values;

/// Serving sets the phase, so an error about that is about the model.
static Error explainPhase(Error error, const YamlNode &model) {
  return llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<LocatedError> cause) {
        if (cause->loc.file != "--phase" &&
            !StringRef(cause->message).contains("--phase"))
          return Error(std::move(cause));
        return model.error("'serve' needs the config of a model that makes "
                           "tokens; run '" +
                           model.text + "' under 'infer'");
      });
}

/// The graphs of `model`, in the scenario's types.
static Expected<StepGraphs> graphsOf(const Scenario &scenario,
                                     const YamlNode &model,
                                     Shelf *shelf = nullptr) {
  const Values serve = scenario.values().group("serve");
  for (const StringRef name : {"batch", "seq", "past", "context"})
    if (const Values dims = scenario.workload().group("dim"); dims.find(name))
      return makeError(dims.loc(name), "in serving, 'serve.load' sets '" +
                                           name + "'; leave this out");
  std::vector<graph::Precision> recasts;
  for (const auto &[key, kind] :
       {std::pair("weights", "parameter="), {"cache", "cache="}})
    if (serve.find(key))
      if (Error error = graph::Precision::parse({kind + serve.text(key)})
                            .moveInto(recasts.emplace_back()))
        return serve.blame(key, std::move(error));
  YamlNode workload = *scenario.values().find("workload");
  workload.set("model", model);
  return [workload, recasts, shelf](bool decodes, int64_t batch, int64_t tokens,
                                    int64_t past) -> Expected<Graph> {
    ImportOptions options{.phase = decodes ? "decode" : "prefill"};
    options.dims.set("batch", batch);
    options.dims.set("seq", tokens);
    options.dims.set("past", past);
    Expected<Imported> imported =
        graphOf(Values(&workload), std::move(options), shelf);
    if (!imported)
      return explainPhase(imported.takeError(), *workload.find("model"));
    for (const graph::Precision &recast : recasts)
      graph::applyPrecision(imported->graph, recast);
    return std::move(imported->graph);
  };
}

static std::vector<YamlNode> modelsOf(const Scenario &scenario) {
  std::vector<YamlNode> models = {*scenario.workload().find("model")};
  if (const YamlNode *more = scenario.values().group("serve").find("colocated"))
    llvm::append_range(models, llvm::cantFail(more->asList()));
  return models;
}

/// All but the count of the cluster's devices, which `placeJob` sets.
static Error loadHardware(ServingRun &run, const Scenario &scenario,
                          Shelf *shelf) {
  const Values serve = scenario.values().group("serve");
  const Values hardware = scenario.hardware();
  if (Error error = Shelf::take(shelf, "engine " + serve.text("engine"), [&] {
                      return loadEngine(serve.path("engine"));
                    }).moveInto(run.engine))
    return serve.blame("engine", std::move(error));
  if (Error error = clusterOf(hardware, hardware.integer("devices"), shelf)
                        .moveInto(run.cluster))
    return error;
  if (Error error = scenario::readServingJob(serve, run.cluster.devices,
                                             defaultPolicy(*run.engine))
                        .moveInto(run.job))
    return error;
  return chipOf(hardware, run.cluster, kernelProfile(*run.engine), shelf)
      .moveInto(run.chip);
}

static Error placeJob(ServingRun &run, Values hardware, Shelf *shelf) {
  const std::optional<int64_t> given = hardware.integer("devices");
  if (given && *given != run.job.devices())
    return makeError(hardware.loc("devices"),
                     formatv("the pools take {0} devices (replicas x dp x tp x "
                             "pp), not {1}; change a degree, or this count",
                             run.job.devices(), *given));
  return clusterOf(hardware, run.job.devices(), shelf).moveInto(run.cluster);
}

/// All that a worker's costs depend on. Where its ranks lie depends on how many
/// devices there are.
static std::string workerKey(const ServingRun &run, const Scenario &scenario,
                             const YamlNode &model, const WorkerPlan &plan) {
  const parallel::Layout &layout = plan.layout;
  return formatv("worker {0} {1} {2} {3} {4:e17} {5:e17} {6} {7} {8} ",
                 layout.dp, layout.tp, layout.pp, layout.ep, layout.routingSkew,
                 plan.memoryShare, plan.loraRank, plan.maxBatchedTokens,
                 layout.devices() > 1 ? run.cluster.devices : 1)
             .str() +
         keyOf(scenario.workload()) +
         keyOf(scenario.hardware(),
               {"arch", "device", "set", "profile", "fusion", "run"}) +
         keyOf(scenario.values().group("serve"),
               {"engine", "weights", "cache"}) +
         model.text;
}

/// The ranks of two workers send their parts side by side, between the farthest
/// workers of the two pools.
static std::function<Seconds(Bytes)> transferOf(const ServingRun &run) {
  const int64_t lanes = std::min(run.job.pool.worker.layout.devices(),
                                 run.job.prefill->worker.layout.devices());
  return [cluster = run.cluster, lanes](Bytes size) {
    const Collective send{CollectiveKind::SendReceive,
                          size / double(lanes),
                          {.size = 2, .stride = cluster.devices - lanes},
                          Axis::Pipeline};
    const auto cost =
        llvm::expectedToOptional(network::priceCollective(send, cluster));
    return cost ? cost->time : Seconds(NAN);
  };
}

static void addModel(WorkerMemory &memory, const WorkerModel &model) {
  memory.weights += model.weights;
  memory.workspace = std::max(memory.workspace, model.workspace);
}

static WorkerMemory memoryOf(const Pool &pool) {
  const WorkerModel &first = pool.models.front();
  WorkerMemory memory{.usable = first.memory,
                      .cachePerToken = first.cacheBytesPerToken,
                      .devices = first.devices};
  for (const WorkerModel &model : pool.models)
    addModel(memory, model);
  return memory;
}

/// Fills in `run` up to its load. If a pool has no room for a cache, `memory`
/// is that pool's. A worker from the shelf adds no assumptions.
static Error deploy(ServingRun &run, const Scenario &scenario,
                    std::vector<std::string> &assumptions,
                    Shelf *shelf = nullptr) {
  const Values serve = scenario.values().group("serve");
  if (Error error = loadHardware(run, scenario, shelf))
    return error;
  if (Error error = placeJob(run, scenario.hardware(), shelf))
    return error;
  const auto worker = [&](const YamlNode &model,
                          const WorkerPlan &plan) -> Expected<WorkerModel> {
    Expected<StepGraphs> graphs = graphsOf(scenario, model, shelf);
    if (!graphs)
      return graphs.takeError();
    Expected<WorkerModel> made =
        Shelf::take(shelf, workerKey(run, scenario, model, plan), [&] {
          return makeWorker(*graphs, run.chip, run.cluster, *run.engine, plan,
                            assumptions);
        });
    if (!made)
      return serve.blame("", made.takeError());
    return made;
  };
  const std::vector<YamlNode> models = modelsOf(scenario);
  for (const YamlNode &model : models)
    run.models.push_back(llvm::sys::path::filename(model.text).str());
  const auto fill = [&](Pool &pool, const PoolPlan &plan) -> Error {
    pool = {{}, plan.replicas, plan.policy};
    for (const YamlNode &model : models)
      if (Error error =
              worker(model, plan.worker).moveInto(pool.models.emplace_back()))
        return error;
    return Error::success();
  };
  Deployment &deployment = run.deployment;
  deployment.router = run.job.router;
  deployment.speculation = run.job.speculation;
  if (Error error = fill(deployment.pool, run.job.pool))
    return error;
  run.memory = memoryOf(deployment.pool);
  if (const YamlNode *draft = serve.group("speculation").find("draft");
      draft && run.job.speculation.tokens > 0) {
    WorkerPlan plan = run.job.pool.worker;
    plan.layout.ep = 1;
    plan.layout.routingSkew = 1;
    plan.loraRank = 0;
    if (Error error =
            worker(*draft, plan).moveInto(deployment.speculation.draft))
      return error;
    addModel(run.memory, *deployment.speculation.draft);
    run.memory.cachePerToken +=
        deployment.speculation.draft->cacheBytesPerToken;
  }
  if (run.job.prefill) {
    if (Error error = fill(deployment.prefill.emplace(), *run.job.prefill))
      return error;
    deployment.transfer = transferOf(run);
    if (const WorkerMemory memory = memoryOf(*deployment.prefill);
        memory.room() <= Bytes())
      run.memory = memory;
  }
  run.uncertainty = uncertaintyOf(*run.engine, run.chip);
  return Error::success();
}

/// Doubles a worker's devices. Where that fails, it narrows the weights.
static Remedy findRemedy(const ServingRun &run, const Scenario &scenario) {
  std::vector<std::vector<std::string>> candidates;
  for (int64_t factor = 2; factor <= 16; factor *= 2)
    for (const auto &[name, degree] : {std::pair("tp", &parallel::Layout::tp),
                                       {"pp", &parallel::Layout::pp}}) {
      std::vector<std::string> &changes = candidates.emplace_back();
      if (scenario.hardware().find("devices"))
        changes.push_back(
            formatv("hardware.devices={0}", run.job.devices() * factor));
      changes.push_back(formatv("serve.{0}={1}", name,
                                run.job.pool.worker.layout.*degree * factor));
      if (run.job.prefill)
        changes.push_back(
            formatv("serve.prefill.{0}={1}", name,
                    run.job.prefill->worker.layout.*degree * factor));
    }
  candidates.push_back({"serve.weights=int8"});
  candidates.push_back({"serve.weights=int4"});
  double longest = 0;
  for (const Request &request : run.load.requests)
    longest =
        std::max(longest, double(request.inputTokens) + request.outputTokens);
  for (const std::vector<std::string> &changes : candidates) {
    const auto changed = llvm::expectedToOptional(scenario.with(changes));
    ServingRun other;
    std::vector<std::string> unused;
    if (changed && !llvm::errorToBool(deploy(other, *changed, unused)) &&
        other.memory.room() > other.memory.cachePerToken * longest)
      return {changes};
  }
  return {{}, "up to 16 times tp or pp was tried, and int8 and int4 weights"};
}

/// Those of the first request's prompt, and of its first step of decoding.
static Error addOps(Outcome &outcome, const ServingRun &run,
                    const Scenario &scenario) {
  Expected<StepGraphs> graphs = graphsOf(scenario, modelsOf(scenario).front());
  if (!graphs)
    return graphs.takeError();
  const int64_t prompt = run.load.requests.front().inputTokens;
  llvm::json::Array ops, unmodelled;
  for (const bool decodes : {false, true}) {
    const std::string phase = decodes ? "decode" : "prefill";
    Expected<Graph> graph =
        (*graphs)(decodes, 1, decodes ? 1 : prompt, decodes ? prompt : 0);
    if (!graph)
      return graph.takeError();
    Expected<parallel::ShardedGraph> share =
        parallel::shardGraph(std::move(*graph), run.job.pool.worker.layout);
    if (!share)
      return share.takeError();
    Expected<PricedGraph> priced = run.chip.price(std::move(share->graph));
    if (!priced)
      return priced.takeError();
    if (Error error =
            priceCollectives(priced->graph, priced->costs, run.cluster)
                .takeError())
      return error;
    for (GraphOp &op : priced->graph.ops)
      op.name = phase + "/" + op.name;
    Outcome part;
    addKernels(part, *priced, true,
               "Kernels of one request's " + phase + " step, on one device");
    outcome.summary += part.summary;
    outcome.csv +=
        decodes ? StringRef(part.csv).split('\n').second.str() : part.csv;
    for (const auto &[key, list] :
         {std::pair("ops", &ops), {"unmodelled", &unmodelled}})
      for (llvm::json::Value &op : *part.report.getArray(key))
        list->push_back(std::move(op));
  }
  outcome.report["ops"] = std::move(ops);
  outcome.report["unmodelled"] = std::move(unmodelled);
  return Error::success();
}

/// Fails on settings that the memory cannot hold, and notes those that may
/// surprise.
static Error checkSettings(const ServingRun &run, Values serve,
                           std::vector<std::string> &assumptions) {
  const Policy &policy = run.job.pool.policy;
  const Bytes block = run.memory.cachePerToken * double(policy.blockTokens);
  const Bytes room =
      run.memory.room() +
      run.memory.usable * (1 / run.job.pool.worker.memoryShare - 1);
  if (room > Bytes() && block * double(policy.blocks) > room)
    return makeError(serve.loc("blocks"),
                     formatv("a worker's memory holds at most {0} blocks; give "
                             "fewer, or leave 'blocks' out",
                             int64_t(room / block)));
  const Values load = serve.group("load");
  if (load.find("prefixes") && !policy.prefixCaching)
    assumptions.emplace_back("Prefixes are computed again for every request; "
                             "serve.prefix_caching=true keeps them.");
  if (load.find("adapters") && run.job.pool.worker.loraRank == 0)
    assumptions.emplace_back("Adapters take slots but do no work, since "
                             "serve.lora_rank is 0.");
  assumptions.emplace_back(
      "Requests are not held to the model's context length.");
  return Error::success();
}

static Expected<LoadSpec> loadOf(const Scenario &scenario, Shelf *shelf) {
  const Values serve = scenario.values().group("serve");
  Expected<LoadSpec> spec =
      Shelf::take(shelf, "load " + keyOf(serve, {"load", "colocated"}), [&] {
        return scenario::readLoadSpec(serve.group("load"),
                                      modelsOf(scenario).size());
      });
  if (!spec)
    return serve.blame("load", spec.takeError());
  return spec;
}

/// Fills in all of `run`. Only `intervals` need more than one seed.
static Error serveLoad(ServingRun &run, const Scenario &scenario,
                       bool intervals, std::vector<std::string> &assumptions,
                       Shelf *shelf) {
  constexpr int64_t usualSeeds = 5, mostRepeatedRequests = 20'000;
  const Values serve = scenario.values().group("serve");
  Expected<LoadSpec> spec = loadOf(scenario, shelf);
  if (!spec)
    return spec.takeError();
  if (Error error = deploy(run, scenario, assumptions, shelf))
    return error;
  if (Error error = checkSettings(run, serve, assumptions))
    return error;
  if (spec->trace && spec->trace->assumedUnit > Seconds() &&
      spec->arrivals == Arrivals::Trace)
    assumptions.push_back("The trace's times are taken to count in units of " +
                          formatQuantity(spec->trace->assumedUnit) +
                          "; serve.load.time_unit changes that.");
  run.seed = serve.integer("seed").value_or(0);
  run.load = generateLoad(*spec, run.seed);
  if (run.memory.room() <= Bytes())
    return Error::success();
  const int64_t seeds = serve.integer("seeds").value_or(
      spec->requests > mostRepeatedRequests ? 1 : usualSeeds);
  const auto loadAt = [&](uint64_t seed, std::optional<double> rate) {
    return generateLoad(*spec, seed,
                        rate ? std::optional(Hertz(*rate)) : std::nullopt);
  };
  return serve.blame("",
                     measureServing(run, loadAt, intervals ? seeds : 1,
                                    serve.flag("capacity").value_or(false)));
}

Expected<Trial> tryServing(const Scenario &scenario, Shelf &shelf) {
  if (Error error = loadOf(scenario, &shelf).takeError())
    return error;
  ServingRun run;
  if (Error error = loadHardware(run, scenario, &shelf))
    return error;
  Trial trial{.misfit = causeOf(placeJob(run, scenario.hardware(), &shelf)),
              .devices = run.job.devices()};
  if (run.job.target.limitsAny())
    trial.targetShare = run.job.target.share;
  for (const YamlNode &model : modelsOf(scenario)) {
    Expected<StepGraphs> graphs = graphsOf(scenario, model, &shelf);
    if (!graphs)
      return graphs.takeError();
    const auto prompt = [graphs = *graphs] { return graphs(false, 1, 16, 0); };
    Expected<Graph> graph = prompt();
    if (!graph)
      return graph.takeError();
    if (!trial.model)
      trial.model = prompt;
    for (const auto &pool : {std::optional(run.job.pool), run.job.prefill})
      if (pool && trial.misfit.empty())
        trial.misfit = causeOf(
            parallel::shardGraph(*graph, pool->worker.layout).takeError());
  }
  trial.report = [&](bool intervals) -> Expected<llvm::json::Object> {
    ServingRun served;
    std::vector<std::string> unused;
    if (Error error = serveLoad(served, scenario, intervals, unused, &shelf))
      return error;
    return describeServing(served).report;
  };
  return trial;
}

Expected<Outcome> runServing(const Scenario &scenario, bool detailed) {
  const auto run = std::make_shared<ServingRun>();
  std::vector<std::string> assumptions;
  if (Error error = serveLoad(*run, scenario, true, assumptions, nullptr))
    return error;
  const bool fits = !run->services.empty();
  Outcome outcome = describeServing(*run);
  llvm::append_range(assumptions, run->cluster.assumptions);
  assumptions.push_back(run->uncertainty.basis);
  for (const std::string &sentence : assumptions)
    if (!sentence.empty() && !llvm::is_contained(outcome.assumptions, sentence))
      outcome.assumptions.push_back(sentence);
  if (!fits)
    outcome.remedy = findRemedy(*run, scenario);
  if (!fits || !detailed)
    return outcome;
  outcome.makeCsv = [run] { return requestsCsv(*run); };
  outcome.makeDistributions = [run] { return distributionsOf(*run); };
  // The same run has succeeded once.
  outcome.makeTrace = [run] {
    return llvm::cantFail(simulate(run->deployment, run->load, run->seed, true))
        .trace;
  };
  if (sameKey(scenario.values().text("view"), "kernels"))
    if (Error error = addOps(outcome, *run, scenario))
      return error;
  return outcome;
}

} // namespace perf::systems
