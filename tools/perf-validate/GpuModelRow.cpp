#include "tools/perf-validate/GpuModelRow.h"

#include "cost-models/graph/Bodies.h"
#include "cost-models/network/Fabric.h"
#include "cost-models/tile/Fuse.h"
#include "formats/models/Models.h"
#include "tools/perf-validate/GpuKernelRow.h"
#include "tools/perf-validate/Names.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf::validate {

Expected<RunReader> RunReader::beside(StringRef table) {
  RunReader reader;
  reader.configsPath = pathBeside(table, "model-configs.csv");
  reader.listsPath = pathBeside(table, "energy-workload-ops.csv");
  if (llvm::sys::fs::exists(reader.configsPath)) {
    if (Error error = CsvTable::read(reader.configsPath,
                                     {"model", "layers", "hidden", "hf_config"})
                          .moveInto(reader.configs))
      return error;
    if (Error error = reader.configs->require("model").takeError())
      return error;
  }
  if (llvm::sys::fs::exists(reader.listsPath))
    if (Error error =
            models::readOpLists(reader.listsPath).moveInto(reader.lists))
      return error;
  return reader;
}

/// What a row of configs says of its model's code.
static Error readHabits(const CsvTable &configs, const CsvRow &row,
                        models::EagerRun &run) {
  // An empty cell leaves the one before it, and at first Hugging Face's
  // default.
  double share = 0.1;
  for (const auto &[name, member] :
       {std::pair("dropout", &run.dropout),
        std::pair("attention_dropout", &run.attentionDropout)}) {
    if (const std::optional<unsigned> column = configs.find(name);
        column && !row[*column].absent())
      if (Error error = row[*column].asNumber(0, 1).moveInto(share))
        return error;
    *member = share;
  }
  const std::optional<unsigned> column = configs.find("notes");
  const std::string notes = column ? row[*column].text().lower() : "";
  run.clampsScores = StringRef(notes).contains("clamped");
  run.wideSoftmax = StringRef(notes).contains("softmax in fp32");
  if (StringRef(notes)
          .split("expert capacity ")
          .second.take_while(llvm::isDigit)
          .getAsInteger(10, run.expertCapacity))
    run.expertCapacity = 0;
  return Error::success();
}

/// The most tokens that the row's model has embeddings for. A family's default
/// is no limit.
static int64_t longestSequence(const CsvTable &configs, const CsvRow &row,
                               const models::TransformerConfig &config) {
  const auto states = [&](StringRef name) {
    const std::optional<unsigned> column = configs.find(name);
    return column && !row[*column].absent();
  };
  const bool limited =
      config.positions == models::TransformerConfig::Positions::Learned &&
      config.maxPositions > 0 &&
      (states("max_positions") || states("hf_config"));
  return limited ? config.maxPositions : models::maxSize;
}

Expected<Graph> RunReader::build(const CsvInputs &row,
                                 models::EagerRun run) const {
  const StringRef model = row.text("model");
  std::optional<models::TransformerConfig> config;
  int64_t longest = 0;
  for (size_t index = 0; configs && index < configs->size() && !config;
       ++index) {
    const CsvRow entry = (*configs)[index];
    if (!entry[*configs->find("model")].text().equals_insensitive(model))
      continue;
    if (Error error = models::configOfRow(*configs, entry).moveInto(config))
      return error;
    if (Error error = readHabits(*configs, entry, run))
      return error;
    longest = longestSequence(*configs, entry, *config);
  }
  if (!config && lists && !run.training && run.tensorRanks == 1) {
    Expected<std::optional<Graph>> listed =
        models::buildFromOpList(*lists, model, run);
    if (!listed)
      return listed.takeError();
    if (*listed)
      return std::move(**listed);
  }
  if (!config)
    return makeError(row.loc(),
                     "the model '" + model + "' needs a row in " + configsPath +
                         ", or for inference a list in " + listsPath);
  if (config->input == models::TransformerConfig::Input::Tokens) {
    if (Error error =
            row.integer("seq", 1, models::maxSize).moveInto(run.tokens))
      return error;
    if (run.tokens > longest)
      return makeError(
          row.loc(),
          llvm::formatv("'{0}' has embeddings for {1} positions, and 'seq' is "
                        "{2}; give fewer tokens, or raise its 'max_positions'",
                        model, longest, run.tokens));
  }
  return models::buildEager(*config, run);
}

Expected<parallel::Layout> RunReader::layoutOf(const CsvInputs &row) {
  constexpr int64_t mostGpus = 1024;
  parallel::Layout layout;
  const std::string lower = row.text("parallelism").lower();
  StringRef text = lower;
  if (text.empty() || text == "none")
    return layout;
  int64_t *degree = text.consume_front("dp")   ? &layout.dp
                    : text.consume_front("tp") ? &layout.tp
                    : text.consume_front("pp") ? &layout.pp
                                               : nullptr;
  if (!degree || text.getAsInteger(10, *degree) || *degree < 1 ||
      *degree > mostGpus)
    return makeError(row.loc(),
                     "'" + row.text("parallelism") +
                         "' is not a parallelism; write none, or dp, tp or pp "
                         "and from 1 to 1024 GPUs, as in tp4");
  return layout;
}

Expected<const Cluster *> RunReader::clusterOf(const CsvInputs &row,
                                               const Gpu &gpu) {
  const std::string name = row.text("cluster").str();
  const std::string key = name.empty() ? gpu.name : name;
  if (const auto known = clusters.find(key); known != clusters.end())
    return &known->second;
  if (!name.empty()) {
    Expected<Cluster> cluster = loadCluster(name);
    if (!cluster)
      return cluster.takeError();
    return &(clusters[key] = std::move(*cluster));
  }
  for (const CatalogEntry &entry : clusterCatalog())
    if (Cluster cluster = llvm::cantFail(loadCluster(entry.name));
        cluster.device == gpu.name && cluster.deviceOverrides.empty())
      return &(clusters[key] = std::move(cluster));
  return makeError(row.loc(), "no cluster in the catalog has the " + gpu.name +
                                  "; name one in the column 'cluster'");
}

Expected<Seconds> RunReader::exchangeTime(const CsvInputs &row,
                                          const tile::RunSample &sample) {
  const parallel::Layout layout = llvm::cantFail(layoutOf(row));
  if (layout.devices() == 1)
    return Seconds();
  Expected<const Cluster *> found = clusterOf(row, *sample.gpu);
  if (!found)
    return found.takeError();
  Cluster cluster = **found;
  cluster.devices = std::max(cluster.devices, layout.devices());

  const Graph &graph = *sample.graph;
  std::vector<std::pair<Collective, int64_t>> exchanges;
  Bytes gradients;
  for (const GraphTensor &tensor : graph.tensors)
    if (tensor.role == TensorRole::Gradient)
      gradients += Bytes(double(tensor.elements) * tensor.type.bits / 8);
  if (layout.dp > 1 && gradients > Bytes())
    exchanges.push_back({{.size = gradients, .group = {layout.dp}}, 1});
  for (const GraphOp &op : graph.ops)
    if (op.collective && !op.collective->onlyBackward)
      exchanges.emplace_back(*op.collective, op.count);
  // What one layer hands to the next crosses each cut, in each pass.
  for (const graph::Body &body : graph::bodiesOf(graph)) {
    if (layout.pp == 1 || !body.carry)
      continue;
    const GraphTensor &sent = graph.tensors[body.carry->to];
    for (int64_t stage = 0; stage + 1 < layout.pp; ++stage)
      exchanges.push_back({{CollectiveKind::SendReceive,
                            Bytes(double(sent.elements) * sent.type.bits / 8),
                            {.size = 2, .first = stage}},
                           gradients > Bytes() ? 2 : 1});
    break;
  }
  Seconds time;
  for (const auto &[collective, count] : exchanges) {
    Expected<network::CollectiveCost> cost =
        network::priceCollective(collective, cluster);
    if (!cost)
      return cost.takeError();
    time += cost->time * double(count);
  }
  return time;
}

static Error readRun(const CsvInputs &row, models::EagerRun &run) {
  Expected<parallel::Layout> layout = RunReader::layoutOf(row);
  if (!layout)
    return layout.takeError();
  if (Error error =
          row.integer("batch", 1, models::maxSize).moveInto(run.batch))
    return error;
  if (run.batch % layout->dp != 0)
    return makeError(row.loc(),
                     llvm::formatv("{0} GPUs cannot share a batch of {1}; give "
                                   "the batch of all of them together",
                                   layout->dp, run.batch));
  run.batch /= layout->dp;
  run.tensorRanks = layout->tp;
  if (row.has("dtype"))
    if (Error error = readType(row, "dtype", run.type))
      return error;
  if (row.has("mode"))
    if (Error error = row.choice("mode", {"inference", "training"})
                          .moveInto(run.training))
      return error;
  return row.readFlag("fused", run.traced);
}

Expected<tile::RunSample> RunReader::read(const CsvInputs &row) {
  models::EagerRun run;
  if (Error error = readRun(row, run))
    return error;
  std::shared_ptr<const Gpu> &gpu = gpus[row.text("device").str()];
  if (!gpu) {
    Expected<Gpu> loaded = readGpu(row);
    if (!loaded)
      return loaded.takeError();
    gpu = std::make_shared<Gpu>(std::move(*loaded));
  }

  std::vector<std::string> settings = {"replay=false",
                                       "wait_after=" + models::eagerWait.str()};
  if (row.has("allocator"))
    settings.push_back("allocator=" + row.text("allocator").str());
  else if (row.has("mode"))
    settings.emplace_back("allocator=cold");
  if (row.has("clock_set_mhz")) {
    Expected<double> clock = row.number("clock_set_mhz", 1, 1e5);
    if (!clock)
      return clock.takeError();
    settings.push_back(llvm::formatv("clock={0:f3}MHz", *clock));
  }
  tile::RunSample sample{.gpu = gpu,
                         .fusion = run.traced ? tile::FusionKind::Compiled
                                              : tile::FusionKind::Eager};
  if (Error error =
          tile::readRunOptions(settings, *gpu).moveInto(sample.options))
    return error;

  std::shared_ptr<const Graph> &graph = graphs[llvm::formatv(
      "{0} {1} {2} {3} {4} {5} {6}", run.tensorRanks, run.batch, run.type.str(),
      run.training, run.traced, row.text("seq"), row.text("model"))];
  if (!graph) {
    Expected<Graph> built = build(row, run);
    if (!built)
      return built.takeError();
    tile::fuseKernels(*built, sample.fusion);
    graph = std::make_shared<Graph>(std::move(*built));
  }
  sample.graph = graph;
  return sample;
}

} // namespace perf::validate
