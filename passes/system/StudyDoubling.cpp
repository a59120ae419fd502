// A scenario, run again with twice as much of each resource.

#include "passes/system/Deployment.h"
#include "passes/system/Limits.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace perf::systems {

using scenario::Scenario;
using Resources = std::vector<Resource>;

static std::vector<DoublingColumn> columnsOf(StringRef block) {
  if (block == "train")
    return {{"tokens_per_s", "rate in tokens/s", "", true},
            {"step_s", "step", "s"},
            {"energy_j", "energy", "J"}};
  if (block == "serve")
    return {{"e2e_mean_s", "mean latency", "s"},
            {"ttft_p99_s", "P99 TTFT", "s"},
            {"tpot_mean_s", "mean TPOT", "s"},
            {"output_tokens_per_s", "tokens/s", "", true},
            {"ceiling_requests_per_s", "most requests/s", "", true},
            {"joules_per_token", "energy/token", "J"}};
  return {{"latency_s", "latency", "s"},
          {"energy_per_sample_j", "energy/sample", "J"}};
}

static Trial trialOf(const Outcome &outcome,
                     llvm::ArrayRef<DoublingColumn> columns) {
  Trial trial{.fits = !outcome.remedy};
  for (const DoublingColumn &column : columns)
    trial.values.push_back(outcome.valueOf(column.key));
  if (const double batch = numberAt(outcome, "train.layout.global_batch");
      std::isfinite(batch))
    trial.note = formatv("a global batch of {0}", int64_t(batch));
  return trial;
}

/// The new devices are further replicas of the model.
static Resource trainingDevices(const Scenario &scenario, const Outcome &main) {
  const scenario::Values train = scenario.values().group("train");
  Resource devices{"devices",
                   {formatv("hardware.devices={0}", 2 * main.devices)}};
  if (const std::optional<int64_t> dp = train.integer("dp"))
    devices.assignments.push_back(formatv("train.dp={0}", 2 * *dp));
  if (train.find("global_batch") && train.find("micro_batches"))
    devices.assignments.emplace_back("train.micro_batches=null");
  return devices;
}

static void addReplicas(const Scenario &scenario, const Outcome &main,
                        Resources &list) {
  const auto figure = [&](StringRef pool, StringRef key) {
    return numberAt(main, ("serve." + pool + "." + key).str());
  };
  const bool isSplit = std::isfinite(figure("prefill", "replicas"));
  for (const StringRef pool : {"pool", "prefill"}) {
    const bool prefills = pool == "prefill";
    if (prefills && !isSplit)
      break;
    Resource &doubled = list.emplace_back(Resource{
        prefills  ? "prefill replicas"
        : isSplit ? "decode replicas"
                  : "replicas",
        {formatv("serve.replicas={0}",
                 int64_t(figure("pool", "replicas")) * (prefills ? 1 : 2))}});
    if (isSplit)
      doubled.assignments.push_back(
          formatv("serve.prefill.replicas={0}",
                  int64_t(figure("prefill", "replicas")) * (prefills ? 2 : 1)));
    const double added = figure(pool, "replicas") * figure(pool, "dp") *
                         figure(pool, "tp") * figure(pool, "pp");
    if (scenario.hardware().find("devices"))
      doubled.assignments.push_back(
          formatv("hardware.devices={0}", main.devices + int64_t(added)));
  }
}

static Expected<Resources> resourcesOf(const Scenario &scenario,
                                       const Outcome &main) {
  const scenario::Values hardware = scenario.hardware();
  Expected<Cluster> cluster = clusterOf(hardware, main.devices);
  if (!cluster)
    return cluster.takeError();
  if (!isClusterSpec(hardware.path("arch")))
    return perf::resourcesOf({.arch = cluster->device,
                              .overrides = cluster->deviceOverrides,
                              .run = hardware.pairs("run")});
  Expected<Resources> list = deviceResources(*cluster, hardware.pairs("run"));
  if (!list)
    return list;
  llvm::append_range(*list, linkResources(*cluster));
  if (scenario.block() == "train")
    list->push_back(trainingDevices(scenario, main));
  else if (scenario.block() == "serve")
    addReplicas(scenario, main, *list);
  return list;
}

DoublingStudy studyDoubling(const Study &study, const DoublingWatch &watch) {
  const Scenario &scenario = study.scenario;
  const Outcome &main = *study.runs.front().outcome;
  DoublingStudy doubling{columnsOf(scenario.block())};
  doubling.before = trialOf(main, doubling.columns);
  const auto estimate = [&](const Resource &doubled) -> Expected<Trial> {
    std::vector<std::string> changes = doubled.assignments;
    // No column needs the further seeds, or the search for a capacity.
    if (scenario.block() == "serve")
      changes.insert(changes.end(), {"serve.seeds=1", "serve.capacity=false"});
    Expected<Scenario> changed = scenario.with(changes);
    if (!changed)
      return changed.takeError();
    Expected<Outcome> outcome = runBlock(*changed, false);
    if (!outcome)
      return outcome.takeError();
    Trial trial = trialOf(*outcome, doubling.columns);
    if (trial.note == doubling.before.note)
      trial.note.clear();
    return trial;
  };
  tryDoublings(doubling, resourcesOf(scenario, main), estimate, watch);
  return doubling;
}

} // namespace perf::systems
