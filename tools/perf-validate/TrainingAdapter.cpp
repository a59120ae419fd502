#include "cost-models/parallel/CalibrateFramework.h"
#include "formats/LoadChip.h"
#include "formats/models/Models.h"
#include "tools/perf-validate/CsvKind.h"
#include "tools/perf-validate/Names.h"
#include "tools/perf-validate/Validate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

using namespace parallel;

static constexpr StringRef required[] = {"system", "gpus", "seq_len",
                                         "global_batch"};
static constexpr StringRef settings[] = {
    "model",        "task",      "dp",        "tp",
    "pp",           "vp",        "cp",        "ep",
    "sharding",     "recompute", "precision", "sequence_parallel",
    "comm_overlap", "lora",      "framework", "attention_kernel",
    "micro_batch"};
static constexpr StringRef sizes[] = {
    "layers", "hidden",   "ffn_hidden",       "gated_mlp",
    "heads",  "kv_heads", "head_dim",         "experts_per_token",
    "vocab",  "experts",  "expert_ffn_hidden"};
static constexpr StringRef outputs[] = {"step_s", "peak_memory_gib", "outcome"};
static constexpr double gib = 1 << 30;
/// For a row that does not give one.
static constexpr int64_t defaultLoraRank = 32;
/// The fewest timed rows that a framework is fitted to.
static constexpr size_t leastRuns = 3;

static Error readLayout(const CsvInputs &row, const Framework &framework,
                        int64_t devices, Layout &layout) {
  if (Error error = row.readCounts({{"tp", &layout.tp},
                                    {"pp", &layout.pp},
                                    {"vp", &layout.vp},
                                    {"cp", &layout.cp},
                                    {"ep", &layout.ep},
                                    {"dp", &layout.dp}},
                                   models::maxSize))
    return error;
  if (!row.has("dp"))
    layout.dp =
        std::max<int64_t>(1, devices / layout.tp / layout.pp / layout.cp);
  auto sharding = unsigned(framework.sharding);
  if (row.has("sharding"))
    if (Error error = row.choice("sharding", shardingNames).moveInto(sharding))
      return error;
  layout.sharding = Sharding(sharding);
  layout.sequenceParallel = framework.sequenceParallel && layout.tp > 1;
  return row.readFlag("sequence_parallel", layout.sequenceParallel);
}

static void readOverlap(const CsvInputs &row, TrainingJob &job) {
  llvm::SmallVector<StringRef> axes;
  const std::string text = row.text("comm_overlap").lower();
  llvm::SplitString(text, axes, " +,;/");
  job.tensorOverlap = StringRef(text).contains("tp");
  if (text == "none")
    job.overlap = false;
  else if (!llvm::all_of(axes, [](StringRef axis) {
             return llvm::is_contained({"dp", "tp", "pp", "cp", "ep"}, axis);
           }))
    row.guess("comm_overlap", job.tensorOverlap ? "tp" : "");
}

/// Sets all of `job` but its layout, and the type that the model is stored in.
static Error readSettings(const CsvInputs &row, TrainingJob &job,
                          ElementType &type) {
  for (const auto &[name, count] :
       {std::pair("micro_batch", &job.microBatch),
        std::pair("global_batch", &job.globalBatch)})
    if (row.has(name) || count == &job.globalBatch)
      if (Error error = row.integer(name, 1, models::maxSize).moveInto(*count))
        return error;
  const auto choose = [&](StringRef name, ArrayRef<StringRef> choices) {
    return row.has(name) ? row.choice(name, choices) : 0;
  };
  unsigned index = 0;
  if (Error error = choose("recompute", graph::recomputeNames).moveInto(index))
    return error;
  job.recompute = graph::Recompute(index);
  job.recomputeToFit = !row.has("recompute");
  if (Error error = choose("attention_kernel", {"unfused", "flash", "fused"})
                        .moveInto(index))
    return error;
  job.fusedAttention = index > 0 || !row.has("attention_kernel");

  constexpr StringRef precisions[] = {"bf16", "16bit", "fp16",  "fp32", "fp8",
                                      "fp4",  "mxfp8", "mxfp4", "nvfp4"};
  if (Error error = choose("precision", precisions).moveInto(index))
    return error;
  const ElementType bf16{ElementType::BFloat, 16};
  type = ElementType::parse(precisions[index].ltrim("mxnv")).value_or(bf16);
  if (type.bits < 16)
    job.matmulType = std::exchange(type, bf16);

  readOverlap(row, job);
  if (row.word("task", {"pretrain", "sft", "lora"}) == "lora" ||
      row.has("lora")) {
    const StringRef lora = row.text("lora");
    if (lora.drop_until(llvm::isDigit)
            .take_while(llvm::isDigit)
            .getAsInteger(10, job.loraRank))
      job.loraRank = defaultLoraRank;
    if (lora.contains_insensitive("qkv"))
      job.loraTargets = "*qkv";
  }
  return Error::success();
}

namespace {
struct Run {
  TrainingSample sample;
  TrainingResult result;
  const Framework *framework = nullptr;
};

/// Rows with one model on one cluster share a trainer, and so its
/// micro-batches.
class Runs {
public:
  static Expected<Runs> read(StringRef path) {
    Expected<CsvTable> table = CsvTable::read(path, required);
    if (!table)
      return table.takeError();
    Runs runs(std::move(*table));
    const std::string beside = pathBeside(path, "models.csv");
    if (llvm::sys::fs::exists(beside))
      if (Error error = CsvTable::read(beside, {"model", "layers", "hf_config"})
                            .moveInto(runs.described))
        return error;
    return runs;
  }

  Expected<Run> run(const CsvInputs &row, ArrayRef<Framework> frameworks) {
    Run run{.framework = &nearestFramework(frameworks, row.text("framework"))};
    TrainingJob &job = run.sample.job;
    job.loc = row.loc();
    Expected<int64_t> devices = row.integer("gpus", 1, models::maxSize);
    if (!devices)
      return devices.takeError();
    ElementType type;
    if (Error error = readLayout(row, *run.framework, *devices, job.layout))
      return error;
    if (Error error = readSettings(row, job, type))
      return error;
    std::string key = type.str() + "\n" + run.framework->kernels;
    for (const StringRef name : {"model", "system", "gpus", "seq_len"})
      key += "\n" + row.text(name).str();
    for (const StringRef name : sizes)
      key += "\n" + row.text(name).str();
    std::shared_ptr<const Trainer> &trainer = trainers[key];
    if (!trainer)
      if (Error error =
              trainerOf(row, *devices, type, *run.framework).moveInto(trainer))
        return error;
    run.sample.trainer = trainer;
    if (Error error =
            trainer->estimate(job, *run.framework).moveInto(run.result))
      return error;

    return run;
  }

  std::optional<Bytes> capacityOf(const Run &run) const {
    return capacities.at(run.sample.trainer.get());
  }

private:
  explicit Runs(CsvTable table) : table(std::move(table)) {}

  /// The table of models knows more than a row, unless the row differs from it.
  Expected<models::TransformerConfig> configOf(const CsvInputs &row) const {
    for (size_t index = 0; described && index < described->size(); ++index) {
      const auto text = [&](StringRef name) {
        const std::optional<unsigned> column = described->find(name);
        const CsvRow entry = (*described)[index];
        return column && !entry[*column].absent() ? entry[*column].text() : "";
      };
      if (text("model").equals_insensitive(row.text("model")) &&
          llvm::all_of(sizes, [&](StringRef name) {
            return !row.has(name) || text(name).empty() ||
                   text(name) == row.text(name);
          }))
        return models::configOfRow(*described, (*described)[index]);
    }
    if (const auto *shipped = models::findShipped(row.text("model"));
        shipped && shipped->config &&
        llvm::none_of(sizes, [&](StringRef name) { return row.has(name); }))
      return *shipped->config;
    if (!row.has("layers"))
      return makeError(row.loc(), "the model '" + row.text("model") +
                                      "' needs its sizes in this row, or a row "
                                      "in models.csv beside this table");
    const size_t index =
        *llvm::partition_point(llvm::seq(table.size()), [&](size_t each) {
          return table[each].loc().line < row.loc().line;
        });
    return models::configOfRow(table, table[index]);
  }

  Expected<std::shared_ptr<const Trainer>>
  trainerOf(const CsvInputs &row, int64_t devices, ElementType type,
            const Framework &framework) {
    Expected<int64_t> tokens = row.integer("seq_len", 1, models::maxSize);
    if (!tokens)
      return tokens.takeError();
    Expected<models::TransformerConfig> config = configOf(row);
    if (!config)
      return config.takeError();
    // A checkpoint's quantisation is for inference.
    config->weightType = config->expertType = std::nullopt;
    config->maxPositions = std::max(config->maxPositions, *tokens);
    Expected<Cluster> cluster =
        loadSystem(row, {"devices=" + std::to_string(devices)});
    if (!cluster)
      return cluster.takeError();
    Expected<Chip> chip = loadChip(
        {cluster->device, cluster->deviceOverrides, framework.kernels});
    if (!chip)
      return chip.takeError();
    const auto forward = [config = *config, tokens = *tokens,
                          type](int64_t batch) {
      return models::buildTransformer(
          config, {.batch = batch, .tokens = tokens, .type = type});
    };
    auto trainer = std::make_shared<const Trainer>(
        TrainedModel{forward, *tokens}, *chip, std::move(*cluster),
        std::make_shared<const Framework>(framework));
    capacities[trainer.get()] = chip->capacity;
    return trainer;
  }

  CsvTable table;
  std::optional<CsvTable> described;
  std::map<std::string, std::shared_ptr<const Trainer>> trainers;
  std::map<const Trainer *, std::optional<Bytes>> capacities;
};

/// The rows of one outcome, and those of them that are predicted so.
struct Tally {
  size_t rows = 0, right = 0;
};
} // namespace

static llvm::SmallVector<StringRef> inputColumns() {
  return llvm::to_vector_of<StringRef>(
      llvm::concat<const StringRef>(settings, sizes));
}

/// Calls `visit` on each row that can be predicted, with its measurements.
static Error
visitMeasured(StringRef path, Runs &runs, ArrayRef<Framework> frameworks,
              llvm::function_ref<void(const Run &, const CsvInputs &)> visit) {
  llvm::SmallVector<StringRef> columns = inputColumns();
  llvm::append_range(columns, outputs);
  Error misspelt = Error::success();
  const auto each = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    if (!misspelt && row.has("outcome"))
      misspelt = row.choice("outcome", {"ok", "oom"}).takeError();
    Expected<Run> run = runs.run(row, frameworks);
    if (!run)
      return run.takeError();
    // The pass that predicts reports a cell that is not a number.
    if (const auto step = expectedToOptional(row.number("step_s", 1e-9)))
      run->sample.step = Seconds(*step);
    if (const auto peak =
            expectedToOptional(row.number("peak_memory_gib", 1e-9)))
      run->sample.peakMemory = Bytes(*peak * gib);
    if (row.is("outcome", "oom"))
      run->sample.exceeded = runs.capacityOf(*run);
    visit(*run, row);
    return CsvPrediction();
  };
  Error error = runCsvTable(path, {required, columns, {}, each}).takeError();
  return joinErrors(std::move(error), std::move(misspelt));
}

/// Fits each of `frameworks` that has enough rows, and gives those.
static Expected<std::vector<Framework>>
fitFrameworks(StringRef path, Runs &runs, ArrayRef<Framework> frameworks) {
  std::map<const Framework *, std::vector<TrainingSample>> samples;
  if (Error error = visitMeasured(
          path, runs, frameworks, [&](const Run &run, const CsvInputs &) {
            samples[run.framework].push_back(run.sample);
          }))
    return error;
  std::vector<Framework> fitted;
  for (const auto &[framework, own] : samples)
    if (size_t(llvm::count_if(own, [](const TrainingSample &sample) {
          return sample.step.has_value();
        })) >= leastRuns)
      fitted.push_back(calibrateFramework(own, *framework));
  if (fitted.empty())
    return makeError({path.str()},
                     "too few rows can be predicted and are measured; give "
                     "step_s in at least " +
                         llvm::Twine(leastRuns) + " of one framework");
  return fitted;
}

static Error describeOutcomes(StringRef path, Runs &runs,
                              ArrayRef<Framework> frameworks,
                              std::vector<std::string> &lines) {
  Tally ranOut;
  Tally fitted;
  const auto count = [&](const Run &run, const CsvInputs &row) {
    if (!row.has("outcome"))
      return;
    const bool exceeded = run.sample.exceeded.has_value();
    Tally &tally = exceeded ? ranOut : fitted;
    ++tally.rows;
    tally.right += run.result.fits() != exceeded;
  };
  if (Error error = visitMeasured(path, runs, frameworks, count))
    return error;
  if (ranOut.rows + fitted.rows > 0)
    lines.push_back(llvm::formatv("Predicted so: {0} of {1} runs that ran out "
                                  "of memory, and {2} of {3} that fitted.",
                                  ranOut.right, ranOut.rows, fitted.right,
                                  fitted.rows));
  return Error::success();
}

Expected<Outcome> validateTraining(const Request &request) {
  std::vector<Framework> frameworks = shippedFrameworks();
  if (!request.profile.empty())
    if (Error error = loadFrameworks(request.profile).moveInto(frameworks))
      return error;
  Expected<Runs> runs = Runs::read(request.table);
  if (!runs)
    return runs.takeError();
  std::vector<Framework> fitted;
  if (!request.calibrate.empty())
    if (Error error =
            fitFrameworks(request.table, *runs, frameworks).moveInto(fitted))
      return error;
  for (Framework &framework : frameworks)
    for (const Framework &own : fitted)
      if (own.name == framework.name)
        framework = own;

  const auto predict = [&](const CsvInputs &row) -> Expected<CsvPrediction> {
    Expected<Run> run = runs->run(row, frameworks);
    if (!run)
      return run.takeError();
    const TrainingResult &result = run->result;
    if (sharedLetters(*run->framework, row.text("framework")) == 0)
      row.guess("framework", run->framework->name);
    return CsvPrediction{
        {result.step.value, result.peakMemory.value / gib,
         result.fits() ? "ok" : "oom"},
        {"under " + run->framework->name, "on " + row.text("system").lower()},
        result.uncertainty.latency};
  };
  Expected<Outcome> outcome =
      runCsvTable(request.table, {required, inputColumns(), outputs, predict});
  if (!outcome)
    return outcome;
  if (Error error =
          describeOutcomes(request.table, *runs, frameworks, outcome->details))
    return error;
  for (const Framework &own : fitted)
    outcome->details.push_back("Fitted for " + own.name + ": " +
                               llvm::join(own.fit, ", ") + ".");
  if (!fitted.empty()) {
    outcome->details.emplace_back(
        "These errors are on the rows that were fitted.");
    // The first is the one that a scenario takes.
    llvm::stable_sort(frameworks, [&](const Framework &a, const Framework &b) {
      return a.name == fitted.front().name && b.name != a.name;
    });
    outcome->profile = writeFrameworks(frameworks);
  }
  return outcome;
}

} // namespace perf::validate
