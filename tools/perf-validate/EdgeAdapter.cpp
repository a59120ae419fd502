#include "arch-specs/CpuReader.h"
#include "cost-models/Compose.h"
#include "cost-models/cpu/Calibrate.h"
#include "cost-models/cpu/CpuProcessor.h"
#include "tools/perf-validate/EdgeModels.h"
#include "tools/perf-validate/Names.h"
#include "tools/perf-validate/Stamp.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

static constexpr StringRef required[] = {"device", "model"};
static constexpr StringRef optional[] = {"unit", "cores", "threads",
                                         "precision", "dims"};
static constexpr StringRef measured = "min_ms";
static constexpr double millisecond = 1e-3;

namespace {
struct EdgeRun {
  cpu::Machine machine;
  Graph graph;
};

/// Reads the rows of one table.
struct EdgeRuns {
  StringRef table;
  EdgeModels models;
  llvm::StringMap<Cpu> cpus;

  Expected<EdgeRun> read(const CsvInputs &row);
};
} // namespace

static Expected<ClusterKind> readCluster(const CsvInputs &row) {
  unsigned unit = 0;
  if (row.has("unit"))
    if (Error error =
            row.choice("unit", {"cpu", "vulkan-gpu", "gpu"}).moveInto(unit))
      return error;
  if (unit != 0 || !row.has("cores"))
    return unit != 0 ? ClusterKind::Gpu : ClusterKind::Big;
  // A kernel waits for its slowest thread, so little cores add nothing to big.
  Expected<unsigned> cores =
      row.choice("cores", {"big", "little", "gpu", "all"});
  if (!cores)
    return cores.takeError();
  return ClusterKind(*cores % std::size(clusterNames));
}

Expected<EdgeRun> EdgeRuns::read(const CsvInputs &row) {
  const StringRef device = row.text("device");
  if (!cpus.contains(device)) {
    Expected<Cpu> cpu = loadCpu(besideTable(table, device));
    if (!cpu)
      return withPlace(cpu.takeError());
    cpus[device] = std::move(*cpu);
  }
  Expected<ClusterKind> kind = readCluster(row);
  if (!kind)
    return kind.takeError();
  std::optional<int64_t> threads;
  if (row.has("threads"))
    if (Error error = row.integer("threads", 1).moveInto(threads))
      return error;
  EdgeRun run;
  if (Error error = cpu::machineOf(cpus[device], *kind, threads, row.loc())
                        .moveInto(run.machine))
    return error;
  if (Error error = models.of(row).moveInto(run.graph))
    return error;
  return run;
}

static Error checkFit(const cpu::Profile &profile,
                      llvm::ArrayRef<cpu::Sample> samples,
                      llvm::ArrayRef<SourceLoc> places) {
  std::map<const cpu::Fit *, int64_t> misses;
  for (const auto [sample, loc] : llvm::zip_equal(samples, places)) {
    const cpu::Fit *fit = profile.fitFor(sample.machine);
    const double ratio =
        sample.schedule.latency(profile.runtimeFor(sample.machine)) /
        sample.latency;
    if (std::max(ratio, 1 / ratio) > worstFactor &&
        2 * ++misses[fit] > fit->rows)
      return makeError(loc, "no constants that " + fit->device +
                                " could have give these times; check the "
                                "device, and that times are in milliseconds");
  }
  return Error::success();
}

static std::string describeLeftOut(const cpu::Calibration &calibration,
                                   llvm::ArrayRef<cpu::Sample> samples) {
  double sum = 0;
  size_t count = 0;
  for (const auto [sample, time] :
       llvm::zip_equal(samples, calibration.leftOut)) {
    sum += time ? std::abs(*time / sample.latency - 1) : 0;
    count += time ? 1 : 0;
  }
  if (count == 0)
    return llvm::formatv("With fewer than {0} models on a device, none can be "
                         "left out, and there will be no intervals.",
                         cpu::fewestModels);
  return llvm::formatv("With each model left out of the fit in turn, the mean "
                       "|error| of {0} rows is {1:F1}%.",
                       count, 100 * sum / double(count));
}

/// Refits `profile`, and gives the sentence about its error.
static Expected<std::string> refit(cpu::Profile &profile, EdgeRuns &runs) {
  std::vector<std::pair<cpu::Sample, SourceLoc>> all;
  const auto collect = [&](const CsvInputs &row) -> Error {
    Expected<EdgeRun> run = runs.read(row);
    if (!run)
      return run.takeError();
    const cpu::CpuProcessor processor(run->machine, profile);
    processor.fuse(run->graph);
    cpu::Sample sample{run->machine, row.text("model").lower()};
    if (Error error = processor.schedule(run->graph).moveInto(sample.schedule))
      return error;
    all.emplace_back(std::move(sample), row.loc());
    return Error::success();
  };
  Expected<std::vector<Measurement>> read =
      readMeasurements(runs.table, required, optional, measured, collect);
  if (!read)
    return read.takeError();
  std::vector<cpu::Sample> samples;
  std::vector<SourceLoc> places;
  for (const Measurement &measurement : *read) {
    auto &[sample, loc] = all[measurement.row];
    if (sample.schedule.dispatches == 0)
      return makeError(loc, "this model has no work to fit; remove its row");
    sample.latency = Seconds(measurement.value * millisecond);
    samples.push_back(std::move(sample));
    places.push_back(loc);
  }
  cpu::Calibration calibration = cpu::calibrate(samples, std::move(profile));
  profile = std::move(calibration.profile);
  if (Error error = checkFit(profile, samples, places))
    return error;
  return describeLeftOut(calibration, samples);
}

using Sentences = llvm::SetVector<std::string, std::vector<std::string>,
                                  std::set<std::string>>;

static Expected<CsvPrediction> predict(const CsvInputs &row, EdgeRuns &runs,
                                       const cpu::Profile &profile,
                                       Sentences &notes) {
  Expected<EdgeRun> run = runs.read(row);
  if (!run)
    return run.takeError();
  auto &[machine, graph] = *run;
  const cpu::CpuProcessor processor(machine, profile);
  processor.fuse(graph);
  const std::unique_ptr<Device> device = processor.device(graph);
  Expected<Costs> costs = priceGraph(graph, *device);
  if (!costs)
    return costs.takeError();
  Expected<Totals> totals = compose(graph, *costs, *device);
  if (!totals)
    return totals.takeError();

  const std::string model = row.text("model").str();
  if (!profile.fitFor(machine))
    notes.insert(profile.origin(machine));
  if (const auto skipped = llvm::count_if(
          graph.ops, [](const GraphOp &op) { return !op.kernel; }))
    notes.insert(llvm::formatv("Ops of {0} that are not modelled, and so cost "
                               "nothing: {1}.",
                               model, skipped));
  const std::string cores = clusterNames[unsigned(machine.kind)].str();
  return CsvPrediction{
      {totals->latency.value / millisecond},
      {"model " + model,
       "on " + machine.cpu.name +
           (machine.kind == ClusterKind::Big ? "" : ", " + cores)},
      totals->uncertainty.latency};
}

Expected<Outcome> validateEdge(const Request &request) {
  Expected<cpu::Profile> profile = cpu::loadProfile(request.profile);
  if (!profile)
    return profile.takeError();
  Expected<EdgeModels> models = EdgeModels::forTable(request.table);
  if (!models)
    return models.takeError();
  EdgeRuns runs{request.table, std::move(*models)};

  Sentences notes;
  std::string written;
  if (!request.calibrate.empty()) {
    Expected<std::string> sentence = refit(*profile, runs);
    if (!sentence)
      return sentence.takeError();
    notes.insert(*sentence);
    notes.insert("The errors below are on the rows that were fitted.");
    stamp(*profile, request);
    // What is predicted here is what the file will predict.
    written = writeProfile(*profile);
    if (Error error =
            cpu::parseProfile(written, request.calibrate).moveInto(*profile))
      return error;
  }
  Expected<Outcome> outcome = runCsvTable(
      request.table, {required, optional, measured, [&](const CsvInputs &row) {
                        return predict(row, runs, *profile, notes);
                      }});
  if (outcome) {
    outcome->details = notes.takeVector();
    outcome->profile = std::move(written);
  }
  return outcome;
}

} // namespace perf::validate
