// Holds the model against a PyTorch profiler trace, op by op.

#include "arch-specs/GpuReader.h"
#include "cost-models/Compose.h"
#include "cost-models/tile/GpuDevice.h"
#include "formats/WorkloadFile.h"
#include "formats/torch/Host.h"
#include "support/Csv.h"
#include "support/QuantityText.h"
#include "tools/perf-validate/Adapter.h"
#include "tools/perf-validate/Stamp.h"
#include "tools/perf-validate/TraceFit.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

static constexpr Seconds microsecond(1e-6);

static Expected<torch::Trace> readTrace(const std::string &path) {
  auto file = loadWorkloadFile(path);
  if (!file)
    return file.takeError();
  return torch::parseTrace({path, (*file)->getBuffer()});
}

/// The model's time for each op of `run`, with each kernel as it was launched.
static Expected<std::vector<Seconds>> timesOn(const Gpu &gpu,
                                              const tile::Profile &profile,
                                              const torch::TracedRun &run) {
  const Graph &graph = run.workload.graph;
  Expected<Costs> costs =
      priceGraph(graph, tile::GpuDevice(gpu, stackFor(profile, gpu), graph));
  if (!costs)
    return costs.takeError();
  std::vector<Seconds> times;
  for (const torch::TracedOp &op : run.ops) {
    Seconds &time = times.emplace_back();
    for (size_t index = op.first; index < op.end; ++index)
      time += (*costs)[index].latency;
  }
  return times;
}

static std::string shapesOf(const torch::Call &call) {
  std::vector<std::string> shapes;
  for (const torch::Argument &argument : call.arguments)
    if (!argument.shape.empty())
      shapes.push_back(graph::shapeText(argument.shape));
  return llvm::join(shapes, " ");
}

/// torch.compile names each kernel after all that is fused in it.
static std::string groupOf(const torch::Call &call) {
  return StringRef(call.name).starts_with("triton_") ? "triton" : call.name;
}

namespace {
/// The trace's ops, and the model's time for each.
struct Study {
  torch::Trace trace;
  torch::TracedRun run;
  Gpu gpu;
  tile::Profile profile;
  std::vector<Seconds> predicted;
  /// Each op's time on the target, if there is one.
  std::vector<Seconds> moved;

  /// Scales the profile's kernels so that their sum is the measured one.
  Error matchTotal();
  void compare(Outcome &outcome) const;
  /// Scales each measured time as the model says that the op's time changes.
  Error moveTo(const Gpu &target, Outcome &outcome);
  std::string table() const;
};
} // namespace

Error Study::matchTotal() {
  Expected<std::vector<Seconds>> times = timesOn(gpu, profile, run);
  if (!times)
    return times.takeError();
  Seconds measured;
  for (const torch::TracedOp &op : run.ops)
    measured += op.isModelled ? op.measured : Seconds();
  const double scale = measured / std::reduce(times->begin(), times->end());
  if (scale < 0.5 || scale > 2)
    return makeError({trace.file},
                     "no constants that " + gpu.name +
                         " could have give these times; check --arch");
  profile.stated.kernelScale = scale;
  return Error::success();
}

void Study::compare(Outcome &outcome) const {
  Seconds all;
  Seconds measured;
  Seconds modelled;
  std::map<std::string, std::pair<Seconds, SourceLoc>> missing;
  for (const auto [op, time] : llvm::zip_equal(run.ops, predicted)) {
    all += op.measured;
    if (!op.isModelled) {
      const GraphOp &opaque = run.workload.graph.ops[op.first];
      missing.try_emplace(opaque.reason, Seconds(), opaque.loc)
          .first->second.first += op.measured;
      continue;
    }
    ++outcome.rows;
    measured += op.measured;
    modelled += time;
    if (op.measured > Seconds())
      outcome.comparisons.push_back({"kernel time",
                                     {groupOf(trace.calls[op.call])},
                                     time.value,
                                     op.measured.value});
  }
  outcome.details.push_back(
      llvm::formatv("On {0}, {1} took {2}, and its kernels {3}.", gpu.name,
                    trace.step.empty() ? "the trace" : trace.step,
                    formatQuantity(trace.length), formatQuantity(all)));
  if (measured > Seconds())
    outcome.details.push_back(llvm::formatv(
        "The ops that are modelled took {0}; under '{1}' they take {2}, which "
        "is {3:F1}% {4}.",
        formatQuantity(measured), profile.name, formatQuantity(modelled),
        100 * std::abs(modelled / measured - 1),
        modelled < measured ? "less" : "more"));
  for (const auto &[reason, what] : missing)
    outcome.details.push_back(
        llvm::formatv("Not modelled, {0} from line {1}: {2}.",
                      formatQuantity(what.first), what.second.line, reason));
}

Error Study::moveTo(const Gpu &target, Outcome &outcome) {
  // Both devices get the same constants, so that only the hardware differs.
  const tile::Profile same{.stated = stackFor(profile, gpu).constants};
  Expected<std::vector<Seconds>> there = timesOn(target, same, run);
  if (!there)
    return there.takeError();
  Expected<std::vector<Seconds>> here = timesOn(gpu, same, run);
  if (!here)
    return here.takeError();
  std::vector<double> scales(trace.activities.size(), 1);
  for (const auto [op, from, to] : llvm::zip_equal(run.ops, *here, *there)) {
    const double scale = from > Seconds()
                             ? to / from
                             : gpu.bytesPerSecond / target.bytesPerSecond;
    moved.emplace_back();
    for (const size_t index : op.activities) {
      const torch::Activity &activity = trace.activities[index];
      scales[index] = activity.isTransfer ? 1 : scale;
      moved.back() += activity.duration * scales[index];
    }
  }
  outcome.details.push_back(llvm::formatv(
      "On {0}, with the same host, it would take {1}, and its kernels {2}.",
      target.name, formatQuantity(torch::replay(trace, scales)),
      formatQuantity(std::reduce(moved.begin(), moved.end()))));
  return Error::success();
}

std::string Study::table() const {
  std::string text =
      csvLine({"name", "operator", "line", "shapes", "kernel", "measured_us",
               "predicted_us", "target_us", "error"});
  for (const auto [index, op] : llvm::enumerate(run.ops)) {
    const torch::Call &call = trace.calls[op.call];
    const GraphOp *first =
        op.first < op.end ? &run.workload.graph.ops[op.first] : nullptr;
    text += csvLine(
        {first ? first->name : "", call.name, int64_t(call.line),
         shapesOf(call), trace.activities[op.activities.front()].name,
         op.measured / microsecond,
         op.isModelled ? CsvValue(predicted[index] / microsecond) : CsvValue(),
         moved.empty() ? CsvValue() : CsvValue(moved[index] / microsecond),
         first ? first->reason : ""});
  }
  return text;
}

Expected<Outcome> validateTrace(const Request &request) {
  Study study;
  if (Error error = readTrace(request.table).moveInto(study.trace))
    return error;
  if (study.trace.activities.empty())
    return makeError(
        {request.table}, "the trace has no GPU kernels to compare with",
        {{{},
          "to cost its ops on any device, run: perf-opt TRACE --arch=NAME"}});
  study.run = torch::translate(study.trace);
  if (Error error = (request.arch.empty() ? torch::findGpu(study.trace)
                                          : loadGpu(request.arch))
                        .moveInto(study.gpu))
    return error;
  if (Error error = tile::loadProfile(request.profile.empty()
                                          ? tile::defaultProfile(study.gpu)
                                          : request.profile)
                        .moveInto(study.profile))
    return error;

  Outcome outcome;
  if (!request.calibrate.empty()) {
    if (Error error = fitTrace(study.trace, study.run, study.gpu, study.profile)
                          .moveInto(study.profile))
      return error;
    if (Error error = study.matchTotal())
      return error;
    stamp(study.profile, request);
    outcome.profile = writeProfile(study.profile);
    outcome.details.emplace_back(
        "These errors are on the ops that were fitted.");
  }
  if (Error error = timesOn(study.gpu, study.profile, study.run)
                        .moveInto(study.predicted))
    return error;
  study.compare(outcome);
  if (!request.target.empty()) {
    Expected<Gpu> target = loadGpu(request.target);
    if (!target)
      return target.takeError();
    if (Error error = study.moveTo(*target, outcome))
      return error;
  }
  outcome.predictions = study.table();
  return outcome;
}

} // namespace perf::validate
