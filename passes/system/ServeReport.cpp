// A served load as figures, text, JSON and CSV.

#include "passes/reports/Text.h"
#include "passes/system/Serve.h"
#include "passes/system/Study.h"
#include "support/Csv.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::systems {

using namespace serving;
using scenario::PoolPlan;

namespace {
struct Latency {
  const char *key, *label;
  Spread Service::*spread;
};

struct Statistic {
  const char *name;
  double Spread::*value;
};

/// Not numbers if nothing is known.
struct Range {
  double low = NAN, high = NAN;
};
} // namespace

static constexpr Latency latencies[] = {
    {"ttft", "TTFT", &Service::ttft},
    {"tpot", "TPOT", &Service::tpot},
    {"e2e", "end to end", &Service::e2e},
    {"queueing", "queueing", &Service::queueing},
    {"kv_transfer", "KV transfer", &Service::transfer}};
static constexpr Statistic statistics[] = {{"mean", &Spread::mean},
                                           {"p50", &Spread::p50},
                                           {"p90", &Spread::p90},
                                           {"p99", &Spread::p99}};

static std::string timeText(double seconds) {
  return figureText(seconds, Figure::Time);
}

static std::string numberText(double value) {
  return figureText(value, Figure::Number);
}

static std::string textOf(const PoolPlan &pool) {
  const parallel::Layout &layout = pool.worker.layout;
  Row parts;
  if (pool.replicas > 1)
    parts.push_back(counted(pool.replicas, "replica"));
  for (const auto &[name, degree] : {std::pair("dp", layout.dp),
                                     {"tp", layout.tp},
                                     {"pp", layout.pp},
                                     {"ep", layout.ep}})
    if (degree > 1)
      parts.push_back(formatv("{0} {1}", name, degree));
  parts.push_back(schedulerNames[unsigned(pool.policy.scheduler)].str() +
                  " scheduler");
  return llvm::join(parts, ", ");
}

static std::string headingOf(const ServingRun &run) {
  const scenario::ServingJob &job = run.job;
  return formatv("Serving {0} on {1} x {2}{3}: {4}{5}",
                 llvm::join(run.models, " and "), job.devices(), run.chip.name,
                 run.cluster.levels.empty() ? ""
                                            : " (" + run.cluster.name + ")",
                 textOf(job.pool),
                 job.prefill ? "; prefill on " + textOf(*job.prefill) : "");
}

/// The room for the cache in one worker.
static Bytes cacheSize(const ServingRun &run) {
  const Policy &policy = run.job.pool.policy;
  if (run.models.size() > 1 && policy.blocks == 0)
    return run.memory.room();
  return run.memory.cachePerToken * double(run.simulation.blocks) *
         double(policy.blockTokens);
}

static Bytes peakCache(const ServingRun &run) {
  const Simulation &simulation = run.simulation;
  if (simulation.blocks == 0)
    return {};
  return cacheSize(run) * double(simulation.peakBlocks) /
         double(simulation.blocks);
}

static Bytes peakMemory(const ServingRun &run) {
  return (run.memory.weights + run.memory.workspace + peakCache(run)) /
         double(run.memory.devices);
}

/// Of the load's mean length, at their last token, in one worker's cache.
static double requestsThatFit(const ServingRun &run) {
  const int64_t block = run.job.pool.policy.blockTokens;
  double blocks = 0;
  for (const Request &each : run.load.requests)
    blocks += double(llvm::divideCeil(
        int64_t(each.inputTokens) + each.outputTokens - 1, block));
  return std::floor(double(run.simulation.blocks) *
                    double(run.load.requests.size()) / blocks);
}

static std::vector<Figure> memoryFigures(const ServingRun &run) {
  return {{"peak_memory_bytes", "memory of a device", peakMemory(run).value,
           Figure::Size},
          {"weights_bytes", "weights of a worker", run.memory.weights.value,
           Figure::Size}};
}

/// All but the latencies.
static std::vector<Figure> totalsOf(const ServingRun &run) {
  const Service &service = run.services.front();
  const Simulation &simulation = run.simulation;
  const scenario::ServingJob &job = run.job;
  std::vector<Figure> figures = {
      {"output_tokens_per_s", "output tokens/s", service.tokensPerSecond()},
      {"requests_per_s", "requests/s",
       double(service.completed) / service.span},
      {"ceiling_requests_per_s", "this load's ceiling, in requests/s",
       run.pressure.ceiling},
      {"ceiling_output_tokens_per_s", "this load's ceiling, in output tokens/s",
       run.pressure.ceilingTokens},
      {"rejected", "rejected requests", double(service.rejected)},
      {"preemptions", "preemptions", double(simulation.preemptions)},
      {"largest_batch", "largest batch", double(simulation.largestBatch)},
      {"communication_per_step_s", "collectives in a step",
       simulation.communication.value / double(simulation.steps), Figure::Time},
      {"joules_per_token", "energy of an output token",
       simulation.energy.value / service.outputTokens, Figure::Energy}};
  if (job.speculation.tokens > 0)
    figures.push_back({"tokens_per_step", "tokens of a sequence's step",
                       simulation.tokensPerStep});
  if (job.target.limitsAny()) {
    figures.push_back({"target_attainment", "within the target",
                       service.attainment(), Figure::Share});
    figures.push_back({"goodput_requests_per_s", "goodput, in requests/s",
                       double(service.withinTarget) / service.span});
    figures.push_back({"goodput_tokens_per_s", "goodput, in output tokens/s",
                       service.tokensWithinTarget / service.span});
  }
  if (job.pricePerDeviceHour)
    figures.push_back({"price_per_million_tokens",
                       "price of a million output tokens",
                       *job.pricePerDeviceHour * double(job.devices()) / 3600 *
                           1e6 / service.tokensPerSecond()});
  llvm::append_range(figures, memoryFigures(run));
  const Figure cache[] = {
      {"kv_capacity_bytes", "KV cache of a worker", cacheSize(run).value,
       Figure::Size},
      {"kv_peak_bytes", "most of it in use", peakCache(run).value,
       Figure::Size},
      {"fragmentation", "fragmentation", simulation.fragmentation,
       Figure::Share},
      {"requests_that_fit", "requests that it holds", requestsThatFit(run)},
      {"prefix_hit_rate", "prefix hit rate",
       service.cachedTokens / service.inputTokens, Figure::Share}};
  llvm::append_range(figures, cache);
  return figures;
}

/// Over the seeds, and then widened by the model's `error`.
static Range rangeOf(const ServingRun &run,
                     llvm::function_ref<double(const Service &)> measure,
                     Interval error) {
  Range range;
  for (const Service &service : run.services)
    range = {std::fmin(range.low, measure(service) * error.low),
             std::fmax(range.high, measure(service) * error.high)};
  return range;
}

static Range latencyRange(const ServingRun &run, const Latency &latency,
                          double Spread::*value) {
  return rangeOf(
      run, [&](const Service &each) { return each.*latency.spread.*value; },
      run.uncertainty.latency.value_or(Interval()));
}

static Range throughputRange(const ServingRun &run) {
  // While the system keeps up, the arrivals set its throughput.
  const Interval error = std::isfinite(run.pressure.offered) &&
                                 run.pressure.offered * 2 < run.pressure.ceiling
                             ? Interval()
                             : run.uncertainty.latency.value_or(Interval());
  return rangeOf(run,
                 [](const Service &each) { return each.tokensPerSecond(); },
                 {1 / error.high, 1 / error.low});
}

static std::string intervalBasis(const ServingRun &run) {
  return "Intervals span " + counted(run.services.size(), "seed") +
         (run.uncertainty.latency
              ? " and the model's error."
              : " and no error of the model, since nothing like this was "
                "measured.");
}

static void printVerdicts(llvm::raw_ostream &os, const ServingRun &run) {
  const Service &service = run.services.front();
  const Pressure &pressure = run.pressure;
  os << counted(run.load.requests.size(), "request");
  if (run.load.concurrency > 0)
    os << ", " << run.load.concurrency << " at a time";
  else if (std::isfinite(pressure.offered))
    os << " at " << formatNumber(pressure.offered) << " a second";
  os << ": " << service.completed << " served in " << timeText(service.span)
     << "\n";
  if (pressure.overloaded)
    os << "Overloaded: it serves about " << formatNumber(pressure.ceiling)
       << " requests a second, so latencies grow for as long as the load "
          "lasts\n";
  if (pressure.requestsNeeded > 0)
    os << "Too short: the load ends before a queue could build, so it may be "
          "overloaded; set serve.load.requests="
       << pressure.requestsNeeded << "\n";
  if (service.rejected > 0)
    os << "Rejected: " << counted(service.rejected, "request")
       << " too long for a worker\n";
  if (!run.capacity)
    return;
  const Capacity &capacity = *run.capacity;
  const std::string share =
      figureText(capacity.service.attainment(), Figure::Share);
  if (capacity.rate == 0 && !(capacity.service.attainment() > 0))
    os << "Capacity: no request meets the target at any rate\n";
  else if (capacity.rate == 0)
    os << "Capacity: no rate meets the target; at the lowest that was tried, "
       << share << " of the requests do\n";
  else
    os << "Capacity: " << formatNumber(capacity.rate)
       << " requests a second, with " << share << " within the target"
       << (capacity.atCeiling
               ? "; that is this load's ceiling, which more requests may raise"
               : "")
       << "\n";
}

/// What every request spends in the engine before it can be scheduled.
static Seconds frontEndTime(const ServingRun &run) {
  const serving::Deployment &all = run.deployment;
  const serving::Pool &entry = all.prefill ? *all.prefill : all.pool;
  return entry.models.empty() ? Seconds()
                              : entry.models.front().requestOverhead;
}

static void printLatencies(llvm::raw_ostream &os, const ServingRun &run) {
  std::vector<Row> rows = {
      {"", "mean", "P50", "P90", "P99", "interval of the mean"}};
  for (const Latency &latency : latencies) {
    const Spread &spread = run.services.front().*latency.spread;
    if (latency.spread == &Service::transfer && !run.job.prefill)
      continue;
    Row &row = rows.emplace_back(Row{latency.label});
    for (const Statistic &statistic : statistics)
      row.push_back(timeText(spread.*statistic.value));
    const Range range = latencyRange(run, latency, &Spread::mean);
    row.push_back(range.low < range.high
                      ? timeText(range.low) + " to " + timeText(range.high)
                      : "-");
  }
  printTable(os << "\n", rows, "lrrrrr");
  os << "  " << intervalBasis(run) << "\n";
  if (const Seconds time = frontEndTime(run); time > Seconds())
    os << "  Queueing includes the " << formatQuantity(time)
       << " that each request spends in the engine's front end.\n";
}

static void printModels(llvm::raw_ostream &os, const ServingRun &run) {
  std::vector<Row> rows = {{"", "requests", "tokens/s", "alone", "TTFT", "TPOT",
                            "end to end", "alone", "slowdown"}};
  for (const auto [name, shared, alone] :
       llvm::zip_equal(run.models, run.shared, run.alone))
    rows.push_back({name, std::to_string(shared.completed),
                    numberText(shared.tokensPerSecond()),
                    numberText(alone.tokensPerSecond()),
                    timeText(shared.ttft.mean), timeText(shared.tpot.mean),
                    timeText(shared.e2e.mean), timeText(alone.e2e.mean),
                    numberText(shared.e2e.mean / alone.e2e.mean)});
  printTable(os << "\nEach model, in the mean\n", rows, "lrrrrrrrr");
}

static json::Object jsonOf(const Service &service) {
  json::Object object{
      {"completed", service.completed},
      {"rejected", service.rejected},
      {"input_tokens", int64_t(service.inputTokens)},
      {"output_tokens", int64_t(service.outputTokens)},
      {"duration_s", jsonNumber(service.span)},
      {"output_tokens_per_s", jsonNumber(service.tokensPerSecond())}};
  for (const Latency &latency : latencies) {
    json::Object spread;
    for (const auto &[name, value] : statistics)
      spread[name] = jsonNumber(service.*latency.spread.*value);
    object[std::string(latency.key) + "_s"] = std::move(spread);
  }
  return object;
}

static json::Object jsonOf(Range range) {
  return json::Object{{"low", jsonNumber(range.low)},
                      {"high", jsonNumber(range.high)}};
}

static json::Object intervalsOf(const ServingRun &run) {
  json::Object object{{"seeds", int64_t(run.services.size())},
                      {"model_error", run.uncertainty.latency.has_value()},
                      {"basis", jsonText(run.uncertainty.basis)},
                      {"output_tokens_per_s", jsonOf(throughputRange(run))}};
  for (const Latency &latency : latencies) {
    json::Object ranges;
    for (const auto &[name, value] : statistics)
      ranges[name] = jsonOf(latencyRange(run, latency, value));
    object[std::string(latency.key) + "_s"] = std::move(ranges);
  }
  return object;
}

static json::Object jsonOf(const PoolPlan &pool) {
  const parallel::Layout &layout = pool.worker.layout;
  const Policy &policy = pool.policy;
  return json::Object{
      {"replicas", pool.replicas},
      {"dp", layout.dp},
      {"tp", layout.tp},
      {"pp", layout.pp},
      {"ep", layout.ep},
      {"routing_skew", layout.routingSkew},
      {"scheduler", schedulerNames[unsigned(policy.scheduler)]},
      {"max_sequences", policy.maxSequences},
      {"max_batched_tokens", policy.maxBatchedTokens},
      {"block_tokens", policy.blockTokens},
      {"preemption", scenario::preemptionNames[unsigned(policy.preemption)]},
      {"prefix_caching", policy.prefixCaching}};
}

static json::Object resultsOf(const ServingRun &run) {
  json::Object serve = jsonOf(run.services.front());
  serve["requests"] = int64_t(run.load.requests.size());
  serve["steps"] = run.simulation.steps;
  serve["overloaded"] = run.pressure.overloaded;
  serve["requests_needed"] = run.pressure.requestsNeeded;
  serve["offered_requests_per_s"] = jsonNumber(run.pressure.offered);
  serve["front_end_s"] = jsonNumber(frontEndTime(run).value);
  serve["interval"] = intervalsOf(run);
  json::Array samples, models;
  for (const CacheSample &sample : run.simulation.samples)
    samples.push_back(json::Object{{"time_s", jsonNumber(sample.time.value)},
                                   {"used_share", jsonNumber(sample.usedShare)},
                                   {"running", sample.running},
                                   {"waiting", sample.waiting}});
  serve["kv_use"] = std::move(samples);
  for (const auto [name, shared, alone] :
       llvm::zip(run.models, run.shared, run.alone)) {
    json::Object model = jsonOf(shared);
    model["name"] = jsonText(name);
    model["alone"] = jsonOf(alone);
    model["slowdown"] = jsonNumber(shared.e2e.mean / alone.e2e.mean);
    models.push_back(std::move(model));
  }
  serve["models"] = std::move(models);
  if (run.capacity) {
    json::Object capacity = jsonOf(run.capacity->service);
    capacity["requests_per_s"] = run.capacity->rate;
    capacity["at_ceiling"] = run.capacity->atCeiling;
    capacity["target_attainment"] =
        jsonNumber(run.capacity->service.attainment());
    serve["capacity"] = std::move(capacity);
  }
  return serve;
}

static json::Object reportOf(const ServingRun &run, const Outcome &outcome,
                             ArrayRef<Figure> totals) {
  const bool ran = !run.services.empty();
  json::Object serve = ran ? resultsOf(run) : jsonOf(Service());
  for (const Figure &figure : totals)
    serve[figure.key] = figure.unit == Figure::Size
                            ? jsonBytes(Bytes(figure.value))
                            : jsonNumber(figure.value);
  serve["pool"] = jsonOf(run.job.pool);
  if (run.job.prefill)
    serve["prefill"] = jsonOf(*run.job.prefill);
  const double time = ran ? run.services.front().span : NAN;
  const double energy = ran ? run.simulation.energy.value : NAN;
  return json::Object{
      {"workload", jsonText(run.models.front())},
      {"arch", jsonText(run.cluster.name)},
      {"device", jsonText(run.chip.name)},
      {"devices", outcome.devices},
      {"total",
       json::Object{{"latency_s", jsonNumber(time)},
                    {"energy_j", jsonNumber(energy)},
                    {"power_w", jsonNumber(energy / time)},
                    {"peak_memory_bytes", jsonBytes(outcome.peakMemory)},
                    {"shortfall_bytes", jsonBytes(outcome.shortfall)},
                    {"fits", ran}}},
      {"serve", std::move(serve)}};
}

static void addLatencies(std::vector<Figure> &figures, const Service &service) {
  for (const Latency &latency : latencies)
    for (const auto &[name, value] : statistics)
      if (value == &Spread::mean ||
          (value == &Spread::p99 && latency.spread != &Service::transfer) ||
          (value == &Spread::p50 && latency.spread == &Service::e2e))
        figures.push_back(
            {formatv("{0}_{1}_s", latency.key, name),
             formatv("{0}, {1}", latency.label,
                     value == &Spread::mean ? name : StringRef(name).upper()),
             service.*latency.spread.*value, Figure::Time});
}

Outcome describeServing(const ServingRun &run) {
  Outcome outcome{.heading = headingOf(run),
                  .throughput = NAN,
                  .devices = run.job.devices(),
                  .peakMemory = peakMemory(run)};
  if (run.services.empty()) {
    outcome.shortfall =
        (Bytes() - run.memory.room()) / double(run.memory.devices);
    outcome.figures = memoryFigures(run);
    outcome.report = reportOf(run, outcome, outcome.figures);
    return outcome;
  }
  const std::vector<Figure> totals = totalsOf(run);
  outcome.throughput = run.services.front().tokensPerSecond();
  outcome.report = reportOf(run, outcome, totals);
  addLatencies(outcome.figures, run.services.front());
  llvm::append_range(outcome.figures, totals);
  if (run.capacity)
    outcome.figures.push_back({"capacity_requests_per_s",
                               "capacity, in requests/s", run.capacity->rate});

  llvm::raw_string_ostream os(outcome.summary);
  printVerdicts(os, run);
  printLatencies(os, run);
  std::vector<Row> rows;
  rows.reserve(totals.size());
  for (const Figure &figure : totals)
    rows.push_back({figure.label, figureText(figure.value, figure.unit)});
  if (const Range range = throughputRange(run); range.low < range.high)
    rows.front().push_back(numberText(range.low) + " to " +
                           numberText(range.high));
  printTable(os << "\n", rows, "lrl");
  if (!run.shared.empty())
    printModels(os, run);
  return outcome;
}

std::string requestsCsv(const ServingRun &run) {
  constexpr size_t rowBytes = 128;
  std::string text = "request,model,adapter,input_tokens,output_tokens,"
                     "rejected,worker,cached_tokens,preemptions,arrival_s,"
                     "queueing_s,ttft_s,tpot_s,e2e_s,kv_transfer_s,format\n";
  text.reserve(rowBytes * run.load.requests.size());
  llvm::raw_string_ostream os(text);
  // To the nanosecond, which keeps a million rows small.
  const auto time = [&](Seconds value) {
    os << exactText(std::round(value.value * 1e9) / 1e9) << ',';
  };
  for (const auto [index, result] : llvm::enumerate(run.simulation.requests)) {
    const Request &request = run.load.requests[index];
    os << index << ',' << csvText(run.models[request.model]) << ','
       << request.adapter << ',' << request.inputTokens << ','
       << request.outputTokens << ',';
    if (result.rejected) {
      os << "true,,,,,,,,,," << studyFormat << '\n';
      continue;
    }
    os << "false," << result.worker << ',' << result.cachedTokens << ','
       << result.preemptions << ',';
    time(result.arrival);
    time(result.scheduled - result.arrival);
    time(result.firstToken - result.arrival);
    if (request.outputTokens > 1)
      time((result.lastToken - result.firstToken) / (request.outputTokens - 1));
    else
      os << ',';
    time(result.lastToken - result.arrival);
    time(result.transfer);
    os << studyFormat << '\n';
  }
  return text;
}

} // namespace perf::systems
