#include "passes/system/Train.h"

#include "arch-specs/GpuReader.h"
#include "cost-models/Queries.h"
#include "cost-models/parallel/Framework.h"
#include "formats/chakra/Export.h"
#include "passes/system/Deployment.h"
#include "passes/system/Kernels.h"
#include "passes/system/Links.h"
#include "passes/system/Trial.h"
#include "workloads/scenario/TrainBlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;

namespace perf::systems {

using namespace parallel;
using scenario::Scenario;
using scenario::Values;
namespace json = llvm::json;

/// The forward pass on `batch` samples, or as the workload has it.
static Expected<Imported>
forwardPass(Values workload, std::optional<int64_t> batch, Shelf *shelf) {
  ImportOptions options{.training = true};
  if (batch)
    options.dims.set("batch", *batch);
  return graphOf(workload, std::move(options), shelf);
}

static int64_t tokensOf(Values workload, const Graph &graph) {
  int64_t tokens = 0;
  if (!llvm::StringRef(workload.group("dim").text("seq"))
           .getAsInteger(10, tokens) &&
      tokens > 0)
    return tokens;
  for (const GraphOp &op : llvm::reverse(graph.ops))
    if (const auto *attention = kernelOf<Attention>(op))
      return attention->queries;
  return 1;
}

static Expected<TrainedModel> loadModel(Values workload, Values train,
                                        int64_t microBatch,
                                        std::vector<std::string> &assumptions,
                                        Shelf *shelf) {
  if (const Values dims = workload.group("dim"); dims.find("batch"))
    return makeError(dims.loc("batch"),
                     "in training, the batch is set by 'train.micro_batch' and "
                     "'train.global_batch'; leave this out");
  Expected<Imported> first = forwardPass(workload, 1, shelf);
  const bool isFixed = !first;
  if (isFixed) {
    Error error = first.takeError();
    first = forwardPass(workload, std::nullopt, shelf);
    if (!first) {
      llvm::consumeError(first.takeError());
      return error;
    }
    llvm::consumeError(std::move(error));
    assumptions.emplace_back("The workload has no dimension 'batch', so a "
                             "sample is one run of it as it is written.");
  }
  if (!isFixed && microBatch > 1)
    first = forwardPass(workload, microBatch, shelf);
  if (!first)
    return first.takeError();
  llvm::append_range(assumptions, first->assumptions);
  const int64_t tokens = train.integer("tokens_per_sample")
                             .value_or(tokensOf(workload, first->graph));
  const int64_t firstBatch = isFixed ? 1 : microBatch;
  const auto graph = std::make_shared<const Graph>(std::move(first->graph));
  return TrainedModel{
      [=, own = *workload.node(),
       loc = train.loc("micro_batch")](int64_t batch) -> Expected<Graph> {
        if (batch == firstBatch)
          return *graph;
        if (isFixed)
          return makeError(loc,
                           "the workload has no dimension 'batch', so "
                           "'micro_batch' must be 1; or export it with one");
        Expected<Imported> imported = forwardPass(Values(&own), batch, shelf);
        if (!imported)
          return imported.takeError();
        return std::move(imported->graph);
      },
      tokens};
}

static Expected<TrainingJob> readJob(const Scenario &scenario, int64_t &devices,
                                     Shelf *shelf) {
  const Values train = scenario.values().group("train");
  devices = scenario.hardware().integer("devices").value_or(0);
  if (devices == 0) {
    Expected<Cluster> own = clusterOf(scenario.hardware(), std::nullopt, shelf);
    if (!own)
      return own.takeError();
    if (Error error =
            scenario::devicesNeeded(train, own->devices).moveInto(devices))
      return error;
  }
  return scenario::readTrainingJob(train, devices);
}

namespace {
/// All that does not depend on the job.
struct Stack {
  /// Without its job and its result.
  TrainingRun run;
  TrainedModel model;
  Chip chip;
  std::shared_ptr<const Framework> framework;
  std::shared_ptr<const Trainer> trainer;
  /// Of the model, on the micro-batch that it was loaded with.
  std::vector<std::string> assumptions;
};
} // namespace

static Expected<std::shared_ptr<const Stack>>
loadStack(const Scenario &scenario, int64_t devices, int64_t microBatch,
          Shelf *shelf) {
  const Values train = scenario.values().group("train");
  const auto stack = std::make_shared<Stack>();
  auto &[run, model, chip, framework, trainer, assumptions] = *stack;
  if (Error error =
          clusterOf(scenario.hardware(), devices, shelf).moveInto(run.cluster))
    return error;
  if (Error error = loadFramework(train.path("framework")).moveInto(framework))
    return train.blame("framework", std::move(error));
  if (Error error = chipOf(scenario.hardware(), run.cluster,
                           kernelProfile(*framework), shelf)
                        .moveInto(chip))
    return error;
  if (Error error =
          loadModel(scenario.workload(), train, microBatch, assumptions, shelf)
              .moveInto(model))
    return error;
  run.model = llvm::sys::path::filename(scenario.workload().text("model"));
  run.device = chip.name;
  run.capacity = chip.capacity;
  run.tokensPerSample = model.tokensPerSample;
  if (!train.find("framework") && !isGpuSpec(run.cluster.device))
    framework = std::make_shared<Framework>(
        Framework{.name = "plain", .overlaps = framework->overlaps});
  trainer = std::make_shared<Trainer>(model, chip, run.cluster, framework);
  return stack;
}

/// An object takes kilobytes, and a search keeps these for every layout. So one
/// that cannot fit has no more than that.
static json::Object boundsOf(const Trainer &trainer, const TrainingJob &job) {
  const auto bound = llvm::expectedToOptional(trainer.bound(job));
  if (!bound)
    return {};
  json::Object bounds;
  bounds["total"] =
      json::Object{{"latency_s", jsonNumber(bound->step.value)},
                   {"peak_memory_bytes", jsonBytes(bound->peakMemory)},
                   {"fits", bound->fits()}};
  if (!bound->fits())
    return bounds;
  json::Object train{
      {"step_s", jsonNumber(bound->step.value)},
      {"peak_memory_bytes", jsonBytes(bound->peakMemory)},
      {"tokens_per_s", jsonNumber(bound->tokensPerSecond)},
      {"tokens_per_s_per_device",
       jsonNumber(bound->tokensPerSecond / double(job.layout.devices()))},
      {"mfu", jsonNumber(bound->mfu)}};
  if (bound->timeToTrain)
    train["time_to_train_s"] = jsonNumber(bound->timeToTrain->value);
  if (bound->price)
    train["price"] = jsonNumber(*bound->price);
  bounds["train"] = std::move(train);
  return bounds;
}

Expected<Trial> tryTraining(const Scenario &scenario, Shelf &shelf) {
  Trial trial;
  TrainingJob job;
  if (Error error = readJob(scenario, trial.devices, &shelf).moveInto(job))
    return error;
  const std::string key = "stack " + std::to_string(trial.devices) + " " +
                          keyOf(scenario.values(), {"workload", "hardware"}) +
                          keyOf(scenario.values().group("train"),
                                {"framework", "tokens_per_sample"});
  std::shared_ptr<const Stack> stack;
  if (Error error = Shelf::take(&shelf, key, [&] {
                      return loadStack(scenario, trial.devices, 1, &shelf);
                    }).moveInto(stack))
    return error;
  trial.misfit = causeOf(stack->trainer->checkLayout(job));
  trial.globalBatch = job.globalBatch;
  trial.tokensPerSample = stack->model.tokensPerSample;
  trial.model = [stack] { return stack->model.forward(1); };
  trial.bounds = [stack, job] { return boundsOf(*stack->trainer, job); };
  trial.report = [stack, job](bool) -> Expected<json::Object> {
    TrainingRun run = stack->run;
    run.job = job;
    if (Error error = stack->trainer->estimate(job).moveInto(run.result))
      return error;
    return trainingReport(run);
  };
  return trial;
}

static Error addDetail(Outcome &outcome, const Trainer &trainer,
                       const TrainingRun &run, bool listsKernels) {
  Expected<TrainingDetail> detail = trainer.explain(run.job);
  if (!detail)
    return detail.takeError();
  outcome.ranks = [run, kept = std::make_shared<TrainingDetail>(*detail)] {
    return chakra::exportStep(run.job, run.result, *kept, run.cluster);
  };
  PricedGraph &rank = detail->rank;
  if (Error error =
          priceCollectives(rank.graph, rank.costs, run.cluster).takeError())
    return error;
  if (const std::string table = renderCollectives(
          rank.graph, rank.costs,
          "Collectives of one micro-batch, in all layers", listsKernels);
      !table.empty())
    outcome.summary += table;
  addKernels(outcome, rank, listsKernels,
             run.job.layout.pp > 1
                 ? "Kernels of one micro-batch and the optimizer, on one "
                   "device of each stage"
                 : "Kernels of one micro-batch and the optimizer, on one "
                   "device");
  outcome.trace = std::move(detail->trace);
  for (const std::string &sentence : llvm::concat<const std::string>(
           detail->assumptions, run.cluster.assumptions))
    if (!llvm::is_contained(outcome.assumptions, sentence))
      outcome.assumptions.push_back(sentence);
  const std::string &basis = run.result.uncertainty.basis;
  if (!basis.empty() && !llvm::is_contained(outcome.assumptions, basis))
    outcome.assumptions.push_back(basis);
  return Error::success();
}

/// A profile may bear the name of a serving engine, which needs a reason.
static void explainProfile(std::vector<std::string> &assumptions,
                           const Framework &framework) {
  const std::string name = "profile '" + kernelProfile(framework) + "'";
  const auto mention = llvm::find_if(assumptions, [&](llvm::StringRef text) {
    return text.contains_insensitive(name);
  });
  if (mention != assumptions.end())
    assumptions.insert(mention,
                       "The " + llvm::StringRef(name).lower() +
                           " gives only the times of single kernels. The "
                           "constants of " +
                           framework.name + " carry them over to training.");
}

Expected<Outcome> runTraining(const Scenario &scenario, bool detailed) {
  const Values train = scenario.values().group("train");
  const Values hardware = scenario.hardware();
  int64_t given = 0;
  Expected<TrainingJob> job = readJob(scenario, given, nullptr);
  if (!job)
    return job.takeError();
  std::shared_ptr<const Stack> stack;
  if (Error error =
          loadStack(scenario, given, job->microBatch, nullptr).moveInto(stack))
    return error;
  TrainingRun run = stack->run;
  run.job = std::move(*job);
  const Trainer &trainer = *stack->trainer;
  if (Error error = trainer.estimate(run.job).moveInto(run.result))
    return train.blame("", std::move(error));
  Outcome outcome = describeTraining(run);
  outcome.assumptions = stack->assumptions;
  if (detailed)
    if (Error error =
            addDetail(outcome, trainer, run,
                      sameKey(scenario.values().text("view"), "kernels")))
      return error;
  explainProfile(outcome.assumptions, *stack->framework);
  if (run.result.fits())
    return outcome;
  outcome.remedy =
      findRemedy(run.job, [&](int64_t devices) -> std::unique_ptr<Trainer> {
        std::optional<Cluster> cluster =
            llvm::expectedToOptional(clusterOf(hardware, devices));
        if (!cluster || double(devices) > scenario::mostDevices)
          return nullptr;
        return std::make_unique<Trainer>(stack->model, stack->chip, *cluster,
                                         stack->framework);
      });
  // What would follow from a changed key must stay as it was, or follow too.
  std::vector<std::string> &changes = outcome.remedy->assignments;
  if (changes.empty())
    return outcome;
  if (train.find("dp"))
    changes.emplace_back("train.dp=null");
  if (train.find("dp") && !hardware.find("devices") &&
      !changes.front().starts_with("hardware.devices"))
    changes.push_back(llvm::formatv("hardware.devices={0}", outcome.devices));
  if (train.find("micro_batches"))
    changes.emplace_back("train.micro_batches=null");
  if (!train.find("global_batch"))
    changes.push_back(
        llvm::formatv("train.global_batch={0}", run.job.globalBatch));
  return outcome;
}

} // namespace perf::systems
