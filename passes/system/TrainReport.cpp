// A training step as figures, text and JSON.

#include "passes/reports/Text.h"
#include "passes/system/Train.h"
#include "workloads/scenario/TrainBlock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::formatv;
namespace json = llvm::json;

namespace perf::systems {

using namespace parallel;

static Communication sumOf(ArrayRef<Communication> parts,
                           llvm::StringRef only = "") {
  Communication sum;
  for (const Communication &part : parts)
    if (only.empty() || part.name == only) {
      sum.time += part.time;
      sum.exposed += part.exposed;
    }
  return sum;
}

static int64_t microBatchesOf(const TrainingJob &job) {
  return job.globalBatch / (job.layout.dp * job.microBatch);
}

static std::string headingOf(const TrainingRun &run) {
  const TrainingJob &job = run.job;
  const Layout &layout = job.layout;
  Row parts;
  for (const auto &[name, degree] : {std::pair("dp", layout.dp),
                                     {"tp", layout.tp},
                                     {"pp", layout.pp},
                                     {"cp", layout.cp},
                                     {"ep", layout.ep},
                                     {"vp", layout.vp}})
    if (degree > 1)
      parts.push_back(formatv("{0} {1}", name, degree));
  if (layout.sequenceParallel)
    parts.emplace_back("sequence parallel");
  if (layout.sharding != Sharding::None)
    parts.push_back(shardingNames[unsigned(layout.sharding)].str());
  if (job.recompute != graph::Recompute::None)
    parts.push_back(graph::recomputeNames[unsigned(job.recompute)].str() +
                    " recomputation");
  if (job.matmulType)
    parts.push_back(job.matmulType->str() + " matmuls");
  if (job.loraRank > 0)
    parts.push_back(formatv("LoRA rank {0}", job.loraRank));
  parts.push_back(formatv("batch {0} in micro-batches of {1}", job.globalBatch,
                          job.microBatch));
  return formatv("Training {0} on {1} x {2}{3}: {4}", run.model,
                 layout.devices(), run.device,
                 run.cluster.levels.empty() ? ""
                                            : " (" + run.cluster.name + ")",
                 llvm::join(parts, ", "));
}

static std::vector<Figure> figuresOf(const TrainingRun &run) {
  const TrainingResult &result = run.result;
  const Communication all = sumOf(result.byAxis);
  Bytes activations;
  for (const StageMemory &stage : result.stages)
    activations = std::max(activations, stage.peak.activations);
  std::vector<Figure> figures = {
      {"step_s", "step", result.step.value, Figure::Time},
      {"tokens_per_s", "tokens/s", result.tokensPerSecond},
      {"tokens_per_s_per_device", "tokens/s of a device",
       result.tokensPerSecond / double(run.job.layout.devices())},
      {"mfu", "MFU", result.mfu, Figure::Share},
      {"compute_s", "compute", result.compute.value, Figure::Time},
      {"communication_s", "communication", all.time.value, Figure::Time},
      {"exposed_communication_s", "exposed communication", all.exposed.value,
       Figure::Time},
      {"all_to_all_s", "experts' all-to-all",
       sumOf(result.byAxis, axisNames[unsigned(Axis::Expert)]).time.value,
       Figure::Time},
      {"bubble_s", "bubble", result.bubble.value, Figure::Time},
      {"bubble_share", "bubble's share", result.bubble / result.step,
       Figure::Share},
      {"stragglers_s", "stragglers", result.stragglers.value, Figure::Time},
      {"peak_memory_bytes", "memory of a device", result.peakMemory.value,
       Figure::Size},
      {"activation_bytes", "activations", activations.value, Figure::Size},
      {"energy_j", "energy of a step", result.energy.value, Figure::Energy}};
  if (result.timeToTrain)
    figures.push_back({"time_to_train_s", "time to train",
                       result.timeToTrain->value, Figure::Time});
  if (result.price)
    figures.push_back({"price", "price to train", *result.price});
  return figures;
}

static void printTotals(llvm::raw_ostream &os, const TrainingRun &run) {
  const TrainingResult &result = run.result;
  const TrainingJob &job = run.job;
  const auto devices = double(job.layout.devices());
  const std::optional<Interval> &interval = result.uncertainty.latency;
  std::vector<Row> rows = {
      {"Step", formatQuantity(result.step),
       interval
           ? "90% interval: " + formatQuantity(result.step * interval->low) +
                 " to " + formatQuantity(result.step * interval->high)
           : "no interval, since nothing like this was measured"},
      {"Throughput", formatNumber(result.tokensPerSecond),
       (run.tokensPerSample > 1 ? "tokens/s, or " : "samples/s, or ") +
           formatNumber(result.tokensPerSecond / devices) + " on each device"},
      {"MFU", figureText(result.mfu, Figure::Share)},
      {"Memory", formatQuantity(result.peakMemory),
       "on the fullest device" +
           (run.capacity ? ", which holds " + formatQuantity(*run.capacity)
                         : "")},
      {"Energy", formatQuantity(result.energy),
       "a step, at " + formatQuantity(result.energy / result.step / devices) +
           " a device"}};
  if (job.layout.ep > 1)
    rows.push_back({"Imbalance", formatNumber(job.layout.routingSkew) + "x",
                    "the mean of the tokens, on the busiest expert rank"});
  if (job.failures)
    rows.push_back({"Goodput", figureText(result.goodput, Figure::Share),
                    "is left by failures and checkpoints"});
  if (result.timeToTrain)
    rows.push_back({"Time to train",
                    figureText(result.timeToTrain->value, Figure::Time),
                    "for " + formatCount(job.tokens) +
                        (run.tokensPerSample > 1 ? " tokens" : " samples")});
  if (result.price)
    rows.push_back(
        {"Price to train", formatNumber(*result.price),
         "at " + formatNumber(job.pricePerDeviceHour) + " a device-hour"});
  printTable(os << "\n", rows, "lrl");
}

static void printTime(llvm::raw_ostream &os, const TrainingResult &result) {
  const auto share = [&](Seconds time) {
    return figureText(time / result.step, Figure::Share);
  };
  std::vector<Row> rows;
  for (const auto &[name, time] :
       {std::pair("compute", result.compute),
        {"exposed communication", sumOf(result.byAxis).exposed},
        {"bubble", result.bubble},
        {"stragglers", result.stragglers}})
    if (time > Seconds())
      rows.push_back({name, formatQuantity(time), share(time)});
  printTable(os << "\nTime of a step\n", rows, "lrr");

  rows = {{"", "time", "of compute", "exposed", "of the step"}};
  const auto add = [&](const std::string &name, const Communication &part) {
    if (part.time > Seconds())
      rows.push_back({name, formatQuantity(part.time),
                      figureText(part.time / result.compute, Figure::Share),
                      formatQuantity(part.exposed), share(part.exposed)});
  };
  for (const Communication &part : result.byAxis)
    add(part.name == axisNames[unsigned(Axis::Expert)]
            ? "expert parallel (all-to-all)"
            : part.name + " parallel",
        part);
  for (const Communication &part : result.byLevel)
    add("on level '" + part.name + "'", part);
  if (rows.size() > 1)
    printTable(os << "\nCommunication, by axis and by level\n", rows, "lrrrr");
}

static void printStages(llvm::raw_ostream &os, ArrayRef<StageMemory> stages) {
  constexpr size_t mostShown = 32;
  std::vector<Row> rows = {{"stage", "layers", "weights", "gradients",
                            "optimizer", "activations", "workspace", "total"}};
  for (const auto [index, stage] :
       llvm::enumerate(stages.take_front(mostShown))) {
    Row &row = rows.emplace_back(
        Row{std::to_string(index), std::to_string(stage.layers)});
    const MemoryParts &peak = stage.peak;
    for (const Bytes size :
         {peak.weights, peak.gradients, peak.optimizer, peak.activations,
          peak.workspace + peak.cache, peak.total()})
      row.push_back(formatQuantity(size));
  }
  printTable(os << "\nMemory of one device\n", rows, "rrrrrrrr");
  if (stages.size() > mostShown)
    os << "  The JSON report has all " << stages.size() << " stages.\n";
}

static json::Array jsonOf(ArrayRef<Communication> parts) {
  json::Array list;
  for (const Communication &part : parts)
    list.push_back(json::Object{{"name", jsonText(part.name)},
                                {"time_s", jsonNumber(part.time.value)},
                                {"exposed_s", jsonNumber(part.exposed.value)}});
  return list;
}

static json::Array jsonOf(ArrayRef<StageMemory> stages) {
  json::Array list;
  for (const auto &[layers, peak] : stages)
    list.push_back(json::Object{
        {"layers", layers},
        {"peak_memory_bytes", jsonBytes(peak.total())},
        {"weights_bytes", jsonBytes(peak.weights)},
        {"gradients_bytes", jsonBytes(peak.gradients)},
        {"optimizer_bytes", jsonBytes(peak.optimizer)},
        {"activations_bytes", jsonBytes(peak.activations)},
        {"workspace_bytes", jsonBytes(peak.workspace + peak.cache)}});
  return list;
}

static json::Object jsonOf(const TrainingJob &job) {
  const Layout &layout = job.layout;
  return json::Object{
      {"dp", layout.dp},
      {"tp", layout.tp},
      {"pp", layout.pp},
      {"cp", layout.cp},
      {"ep", layout.ep},
      {"vp", layout.vp},
      {"sequence_parallel", layout.sequenceParallel},
      {"sharding", shardingNames[unsigned(layout.sharding)]},
      {"routing_skew", layout.routingSkew},
      {"pipeline", scenario::pipelineNames[unsigned(job.pipeline)]},
      {"recompute", graph::recomputeNames[unsigned(job.recompute)]},
      {"micro_batch", job.microBatch},
      {"micro_batches", microBatchesOf(job)},
      {"global_batch", job.globalBatch}};
}

static json::Value boundsOf(double value,
                            const std::optional<Interval> &interval) {
  if (!interval)
    return nullptr;
  return json::Object{{"low", jsonNumber(value * interval->low)},
                      {"high", jsonNumber(value * interval->high)}};
}

static json::Object reportOf(const TrainingRun &run, ArrayRef<Figure> figures) {
  const TrainingResult &result = run.result;
  const Uncertainty &uncertainty = result.uncertainty;
  json::Object train{
      {"layout", jsonOf(run.job)},
      {"tokens_per_sample", run.tokensPerSample},
      {"by_axis", jsonOf(result.byAxis)},
      {"by_level", jsonOf(result.byLevel)},
      {"stages", jsonOf(result.stages)},
      {"goodput", jsonNumber(result.goodput)},
      {"time_to_train_s", nullptr},
      {"price", nullptr},
      {"interval",
       json::Object{
           {"step_s", boundsOf(result.step.value, uncertainty.latency)},
           {"energy_j", boundsOf(result.energy.value, uncertainty.energy)},
           {"basis", jsonText(uncertainty.basis)}}}};
  for (const Figure &figure : figures)
    train[figure.key] = figure.unit == Figure::Size
                            ? jsonBytes(Bytes(figure.value))
                            : jsonNumber(figure.value);
  constexpr double mostExact = 9e18;
  return json::Object{
      {"workload", jsonText(run.model)},
      {"arch", jsonText(run.cluster.name)},
      {"device", jsonText(run.device)},
      {"devices", run.job.layout.devices()},
      {"total",
       json::Object{
           {"macs", result.macs < mostExact
                        ? json::Value(std::llround(result.macs))
                        : jsonNumber(result.macs)},
           {"latency_s", jsonNumber(result.step.value)},
           {"energy_j", jsonNumber(result.energy.value)},
           {"power_w", jsonNumber((result.energy / result.step).value)},
           {"peak_memory_bytes", jsonBytes(result.peakMemory)},
           {"shortfall_bytes", jsonBytes(result.shortfall)},
           {"fits", result.fits()}}},
      {"train", std::move(train)}};
}

json::Object trainingReport(const TrainingRun &run) {
  return reportOf(run, figuresOf(run));
}

Outcome describeTraining(const TrainingRun &run) {
  Outcome outcome{.heading = headingOf(run),
                  .figures = figuresOf(run),
                  .throughput = run.result.tokensPerSecond,
                  .devices = run.job.layout.devices(),
                  .peakMemory = run.result.peakMemory,
                  .shortfall = run.result.shortfall};
  outcome.report = reportOf(run, outcome.figures);
  llvm::raw_string_ostream os(outcome.summary);
  printTotals(os, run);
  printTime(os, run.result);
  printStages(os, run.result.stages);
  return outcome;
}

} // namespace perf::systems
