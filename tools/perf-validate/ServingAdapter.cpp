#include "cost-models/serving/CalibrateEngine.h"
#include "cost-models/serving/StepCosts.h"
#include "formats/LoadChip.h"
#include "formats/models/Models.h"
#include "formats/requests/RequestTrace.h"
#include "tools/perf-validate/Names.h"
#include "tools/perf-validate/Validate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

using namespace serving;

static constexpr StringRef required[] = {"model", "system", "load"};
static constexpr StringRef settings[] = {"engine",
                                         "engine_version",
                                         "weights",
                                         "kv_cache",
                                         "mode",
                                         "tp",
                                         "pp",
                                         "attention_dp",
                                         "ep",
                                         "decode_workers",
                                         "prefill_workers",
                                         "prefill_tp",
                                         "prefill_attention_dp",
                                         "prefill_ep",
                                         "max_seqs",
                                         "max_batched_tokens",
                                         "kv_block_tokens",
                                         "kv_blocks",
                                         "draft_model",
                                         "concurrency",
                                         "requests",
                                         "input_tokens",
                                         "output_tokens",
                                         "request_log"};
static constexpr StringRef outputs[] = {"ttft_ms", "tpot_ms", "e2e_ms",
                                        "output_tokens_per_s"};
static constexpr StringRef loadNames[] = {"static_batch", "closed_loop",
                                          "offline", "trace"};
/// The most requests that are simulated for a row.
static constexpr int64_t mostRequests = 100'000;
/// The fewest measured rows that an engine is fitted to.
static constexpr int64_t leastRuns = 6;

/// In the order of `outputs`.
using Figures = std::array<double, 4>;

static Error readType(const CsvInputs &row, StringRef name,
                      std::optional<ElementType> &type) {
  return row.has(name) ? readType(row, name, type.emplace()) : Error::success();
}

/// Static batches were the habit of early releases, so one with no version
/// takes the earliest.
static const Engine &engineOf(const CsvInputs &row,
                              llvm::ArrayRef<Engine> engines) {
  const bool early =
      !row.has("engine_version") && row.is("load", "static_batch");
  return nearestEngine(engines, row.text("engine"),
                       early ? "0" : row.text("engine_version"));
}

static Expected<Load> readLog(const CsvInputs &row) {
  if (!row.has("request_log"))
    return makeError(row.loc(), "a trace needs its file in 'request_log'");
  Expected<Load> load =
      readRequestTrace(pathBeside(row.loc().file, row.text("request_log")));
  if (!load)
    return withPlace(load.takeError());
  // A table's rows reuse no prefix.
  load->segments.clear();
  for (serving::Request &request : load->requests)
    request.firstSegment = request.segments = 0;
  return load;
}

namespace {
/// Rows with one model and layout on one system share their priced shapes.
class Runs {
public:
  std::map<std::string, models::TransformerConfig> configs;

  Expected<Figures> run(const CsvInputs &row, const Engine &engine) {
    if (row.has("draft_model"))
      return makeError(row.loc(), "speculation needs an acceptance rate; give "
                                  "one in a scenario");
    Expected<Load> load = loadOf(row, engine);
    if (!load)
      return load.takeError();
    Deployment deployment;
    if (Error error = fill(row, engine, "", deployment.pool))
      return error;
    if (row.word("mode", {"colocated", "disaggregated"}) != "colocated") {
      if (Error error =
              fill(row, engine, "prefill_", deployment.prefill.emplace()))
        return error;
      const Cluster &cluster = clusters.at(row.text("system").str());
      const auto links = double(deployment.pool.models[0].devices);
      deployment.transfer = [&last = cluster.levels.back(), links](Bytes size) {
        return last.latency + Seconds(size.value / links / last.bytesPerSecond);
      };
    }
    Expected<Simulation> result = simulate(deployment, *load, 1);
    if (!result)
      return result.takeError();
    // The first wave of a closed loop starts at once, and is a tenth of a
    // benchmark's requests.
    const auto wave = size_t(load->concurrency);
    Figures sums = {};
    double all = 0;
    for (const auto [index, request, own] :
         llvm::enumerate(load->requests, result->requests)) {
      if (own.rejected)
        return makeError(row.loc(), "a request is too long for the cache");
      if (wave > 0 && index >= 2 * wave)
        break;
      const double weight = index < wave ? 1.0 / 9 : 1;
      all += weight;
      sums[0] += weight * (own.firstToken - own.arrival).value;
      sums[1] += weight * (own.lastToken - own.firstToken).value /
                 std::max(1, request.outputTokens - 1);
      sums[2] += weight * (own.lastToken - own.arrival).value;
      sums[3] += weight * request.outputTokens;
    }
    const bool batch = row.is("load", "static_batch");
    return Figures{1e3 * sums[0] / all, 1e3 * sums[1] / all,
                   1e3 * (batch ? result->duration.value : sums[2] / all),
                   wave > 0 ? double(wave) * sums[3] / sums[2]
                            : sums[3] / result->duration.value};
  }

private:
  static Expected<Load> loadOf(const CsvInputs &row, const Engine &engine) {
    enum : uint8_t { Batch, Closed, Offline, Trace };
    Expected<unsigned> kind = row.choice("load", loadNames);
    if (!kind)
      return kind.takeError();
    if (*kind == Trace)
      return readLog(row);
    int64_t count = 0;
    int32_t input = 0;
    int32_t output = 0;
    if (Error error = row.integer(*kind == Offline ? "requests" : "concurrency",
                                  1, mostRequests)
                          .moveInto(count))
      return error;
    for (const auto &[name, own] : {std::pair("input_tokens", &input),
                                    std::pair("output_tokens", &output)})
      if (Error error = row.integer(name, 1, models::maxSize).moveInto(*own))
        return error;
    Load load{.concurrency = *kind == Closed ? count : 0};
    load.requests.assign(size_t(count + load.concurrency), {{}, input, output});
    // A third wave, which is not measured, keeps the second company.
    const int64_t company =
        output / 5 + count * input / engine.policy.maxBatchedTokens + 2;
    load.requests.insert(
        load.requests.end(), size_t(load.concurrency),
        {{}, input, int32_t(std::min<int64_t>(output, company))});
    // Running whole prompts first keeps clients in step.
    if (engine.policy.scheduler != Scheduler::Sarathi)
      return load;
    // Clients drift apart: the earliest ends a fifth of its output sooner.
    for (int64_t index = 0; index < load.concurrency; ++index)
      load.requests[index].outputTokens -=
          int32_t(output * (count - 1 - index) / count / 5);
    return load;
  }

  Error fill(const CsvInputs &row, const Engine &engine,
             const std::string &prefix, Pool &pool) {
    Policy &policy = pool.policy = engine.policy;
    WorkerPlan plan{.memoryShare = engine.memoryShare};
    parallel::Layout &layout = plan.layout;
    if (Error error = row.readCounts(
            {{prefix + "tp", &layout.tp},
             {prefix + "pp", &layout.pp},
             {prefix + "ep", &layout.ep},
             {prefix + "attention_dp", &layout.dp},
             {prefix.empty() ? "decode_workers" : "prefill_workers",
              &pool.workers},
             {"max_seqs", &policy.maxSequences},
             {"max_batched_tokens", &policy.maxBatchedTokens},
             {"kv_block_tokens", &policy.blockTokens},
             {"kv_blocks", &policy.blocks}},
            models::maxSize))
      return error;
    plan.maxBatchedTokens = policy.maxBatchedTokens;
    std::string key = engine.name + engine.since;
    for (const StringRef name : {"model", "system", "weights", "kv_cache"})
      key += "\n" + row.text(name).str();
    for (const int64_t count :
         {layout.tp, layout.pp, layout.ep, layout.dp, plan.maxBatchedTokens})
      key += "\n" + std::to_string(count);
    std::shared_ptr<const StepCosts> &costs = workers[key];
    if (!costs)
      if (Error error = costsOf(row, engine, plan).moveInto(costs))
        return error;
    pool.models = {workerOf(costs, engine)};
    return Error::success();
  }

  Expected<std::shared_ptr<const StepCosts>>
  costsOf(const CsvInputs &row, const Engine &engine, const WorkerPlan &plan) {
    const auto known = llvm::find_if(configs, [&](const auto &entry) {
      return row.text("model").equals_insensitive(entry.first);
    });
    const models::ShippedWorkload *shipped =
        models::findShipped(row.text("model"));
    if (known == configs.end() && !(shipped && shipped->config))
      return makeError(row.loc(), "the model '" + row.text("model") +
                                      "' needs a row in models.csv beside "
                                      "this table");
    models::TransformerConfig config =
        known == configs.end() ? *shipped->config : known->second;
    models::Step step{.type = ElementType{ElementType::BFloat, 16}};
    std::optional<ElementType> weights;
    if (Error error = readType(row, "weights", weights))
      return error;
    if (Error error = readType(row, "kv_cache", step.cacheType))
      return error;
    if (weights && weights->bits >= 16)
      step.type = step.weightType = weights;
    else if (weights && weights->bits < 8 && config.experts > 0)
      std::tie(config.expertType, config.weightType) =
          std::pair(weights, std::nullopt);
    else
      step.weightType = weights;
    if (!step.cacheType && engine.narrowCache && weights && weights->bits <= 8)
      step.cacheType = ElementType{ElementType::Float, 8};

    const StringRef system = row.text("system");
    Expected<Cluster> cluster =
        loadSystem(row, {"devices=" + std::to_string(plan.layout.devices()),
                         "library=vllm"});
    if (!cluster)
      return cluster.takeError();
    clusters.try_emplace(system.str(), *cluster);
    Chip &chip = chips[system.str() + "\n" + engine.kernels];
    if (!chip.price)
      if (Error error = loadChip({cluster->device, cluster->deviceOverrides,
                                  engine.kernels})
                            .moveInto(chip))
        return error;
    const auto graphs = [=](bool decodes, int64_t batch, int64_t tokens,
                            int64_t past) {
      models::Step own = step;
      own.phase = decodes ? models::Phase::Decode : models::Phase::Prefill;
      std::tie(own.batch, own.tokens, own.past) = std::tie(batch, tokens, past);
      return models::buildTransformer(config, own);
    };
    std::vector<std::string> assumptions;
    return StepCosts::make(graphs, chip, *cluster, plan, assumptions);
  }

  std::map<std::string, std::shared_ptr<const StepCosts>> workers;
  std::map<std::string, Cluster> clusters;
  std::map<std::string, Chip> chips;
};
} // namespace

/// Each row is simulated at the priors, and once more for each constant.
static Error fitEngines(StringRef path, Runs &runs,
                        std::vector<Engine> &engines) {
  std::vector<Engine> starts = engines;
  for (Engine &start : starts) {
    start.rows = 0;
    for (const auto [term, constant] : llvm::enumerate(engineConstants()))
      if (llvm::is_contained(start.fit, constant.key))
        start.constants[term] = constant.prior;
  }
  std::vector<std::vector<EngineSample>> samples(engines.size());
  const auto each = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    const size_t which = &engineOf(row, starts) - starts.data();
    Engine &start = starts[which];
    Expected<Figures> base = runs.run(row, start);
    if (!base)
      return base.takeError();
    std::array<Figures, termCount> moved;
    moved.fill(*base);
    for (const auto [term, constant] : llvm::enumerate(engineConstants())) {
      if (!llvm::is_contained(start.fit, constant.key))
        continue;
      Engine other = start;
      other.constants[term] *= 1.5;
      if (Error error = runs.run(row, other).moveInto(moved[term]))
        return error;
    }
    const size_t before = samples[which].size();
    for (const auto [column, name] : llvm::enumerate(outputs)) {
      const auto measured = expectedToOptional(row.number(name, 1e-9));
      if (!measured || (column == 2 && row.has(outputs[3])))
        continue;
      const auto ratio = [&](const Figures &own) {
        return column == 3 ? *measured / own[3] : own[column] / *measured;
      };
      EngineSample sample{ratio(*base), column == 0 ? 0.3 : 1};
      for (const auto [term, constant] : llvm::enumerate(engineConstants()))
        sample.slopes[term] =
            (ratio(moved[term]) - sample.ratio) / (0.5 * constant.prior);
      samples[which].push_back(sample);
    }
    start.rows += samples[which].size() > before;
    return CsvPrediction();
  };
  const auto columns = llvm::to_vector_of<StringRef>(
      llvm::concat<const StringRef>(settings, outputs));
  if (Error error =
          runCsvTable(path, {required, columns, {}, each}).takeError())
    return error;
  std::optional<size_t> first;
  for (const auto [index, start] : llvm::enumerate(starts)) {
    if (start.rows < leastRuns)
      continue;
    calibrateEngine(std::move(samples[index]), engines[index] = start);
    first = first.value_or(index);
  }
  if (!first)
    return makeError({path.str()},
                     "too few rows can be predicted and are measured; give at "
                     "least " +
                         llvm::Twine(leastRuns) + " of one engine");
  // The first is the one that a scenario takes.
  std::swap(engines.front(), engines[*first]);
  return Error::success();
}

Expected<Outcome> validateServing(const Request &request) {
  std::vector<Engine> engines = shippedEngines();
  if (!request.profile.empty())
    if (Error error = loadEngines(request.profile).moveInto(engines))
      return error;
  Runs runs;
  if (const std::string beside = pathBeside(request.table, "models.csv");
      llvm::sys::fs::exists(beside))
    if (Error error = models::readModelTable(beside).moveInto(runs.configs))
      return error;
  if (!request.calibrate.empty())
    if (Error error = fitEngines(request.table, runs, engines))
      return error;
  const auto predict = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    const Engine &engine = engineOf(row, engines);
    Expected<Figures> figures = runs.run(row, engine);
    if (!figures)
      return figures.takeError();
    if (!isCalled(engine, row.text("engine")))
      row.guess("engine", engine.name);
    return CsvPrediction{
        {figures->begin(), figures->end()},
        {"under " + engine.name, row.word("load", loadNames).str()}};
  };
  Expected<Outcome> outcome =
      runCsvTable(request.table, {required, settings, outputs, predict});
  if (outcome && !request.calibrate.empty()) {
    outcome->details.emplace_back(
        "These errors are on the rows that were fitted.");
    outcome->profile = writeEngines(engines);
  }
  return outcome;
}

} // namespace perf::validate
