// From --phase and --dim to a step of a model; and the shipped workloads.

#include "formats/models/Families.h"
#include "formats/models/Gcn.h"
#include "formats/models/Models.h"
#include "formats/models/Networks.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace perf::models {

using Config = TransformerConfig;

static constexpr int64_t defaultTokens = 512;
/// In the order of `Phase`.
static constexpr StringRef phaseNames[] = {"prefill", "decode", "forward"};

static Expected<Phase> readPhase(StringRef text, bool generates) {
  if (text.empty())
    return generates ? Phase::Prefill : Phase::Forward;
  const auto *found = llvm::find(phaseNames, text.lower());
  if (found == std::end(phaseNames))
    return makeError({"--phase"}, "unknown phase '" + text + "'; " +
                                      suggest(text, phaseNames));
  const auto phase = Phase(found - phaseNames);
  if (phase != Phase::Forward && !generates)
    return makeError({"--phase"}, "this model makes no tokens, so it has no " +
                                      *found + "; leave the phase out");
  return phase;
}

namespace {
/// Reads values of --dim, and keeps them and the first fault for the end.
class Sizes {
public:
  explicit Sizes(const Dims &dims) : dims(dims) {}

  int64_t read(StringRef name, int64_t fallback, int64_t min = 1,
               int64_t max = maxSize) {
    const int64_t value = dims.find(name).value_or(fallback);
    if (value < min || value > max)
      fail(formatv("'{0}' must be from {1} to {2}, and is {3}", name, min, max,
                   value));
    values.push_back(formatv("{0}={1}", name, value));
    return std::clamp(value, min, max);
  }

  void fail(std::string message) {
    if (fault.empty())
      fault = std::move(message);
  }

  llvm::Error check() const {
    return fault.empty() ? llvm::Error::success() : makeError({"--dim"}, fault);
  }

  std::string flag() const { return "--dim " + llvm::join(values, ","); }

  const Dims &dims;

private:
  std::vector<std::string> values;
  std::string fault;
};
} // namespace

static void readTokens(const Config &config, Sizes &sizes, Step &step) {
  const bool limited =
      config.positions == Config::Positions::Learned && config.maxPositions > 0;
  const int64_t most = limited ? config.maxPositions : maxSize;
  const bool decodes = step.phase == Phase::Decode;
  const std::optional<int64_t> context = sizes.dims.find("context");
  const std::optional<int64_t> past = sizes.dims.find("past");

  int64_t tokens = decodes ? 1 : std::min(defaultTokens, most);
  if (context && !decodes)
    tokens = std::max<int64_t>(*context - past.value_or(0), 1);
  step.tokens = sizes.read("seq", tokens);
  if (context && *context < step.tokens)
    sizes.fail("'context' counts the new tokens too, so it must be at least " +
               std::to_string(step.tokens));
  int64_t cached = context ? *context - step.tokens : 0;
  if (decodes && !context)
    cached = std::clamp<int64_t>(most - step.tokens, 0, defaultTokens);
  if (step.phase != Phase::Forward)
    step.past = sizes.read("past", cached, 0);
  else if (past.value_or(cached) != 0)
    sizes.fail(
        std::string("a forward pass has no past tokens; give only 'seq'") +
        (config.generates() ? ", or --phase=decode" : ""));
  if (context && *context != step.past + step.tokens)
    sizes.fail("'context' is 'past' plus 'seq'; give only two of them");
  if (limited && step.past + step.tokens > most)
    sizes.fail(formatv("the model has embeddings for {0} positions, and this "
                       "step needs {1}; give fewer tokens, or raise the limit "
                       "in its config",
                       most, step.past + step.tokens));
  if (config.decoderLayers > 0)
    step.sourceTokens =
        sizes.read("source", decodes ? defaultTokens : step.tokens);
}

static std::string withCommas(int64_t number) {
  return formatv("{0:N}", number);
}

static std::vector<std::string> describe(const Config &config, const Step &step,
                                         const Graph &graph) {
  std::vector<std::string> sentences = {formatv(
      "This {0} model has {1} parameters, and is written in {2}.",
      config.family, withCommas(countParameters(graph)), config.type.str())};
  if (step.images > 0)
    sentences.push_back(formatv("Each image adds {0} tokens to 'seq'.",
                                imageTokens(config, step)));
  if (step.phase == Phase::Prefill && config.head == Head::Language)
    sentences.emplace_back("The head scores the last token of each sequence.");
  for (const GraphOp &op : llvm::reverse(graph.ops)) {
    if (const auto *experts = std::get_if<GroupedMatmul>(&*op.kernel)) {
      sentences.push_back(
          formatv("Tokens pick experts at random, so they are shared evenly "
                  "among {0} of the {1} in a layer.",
                  experts->activeGroups, experts->groups));
      break;
    }
  }
  llvm::append_range(sentences, config.assumptions);
  return sentences;
}

Expected<Imported> importTransformer(const Config &config,
                                     const ImportOptions &options) {
  Step step;
  if (llvm::Error error =
          readPhase(options.phase.empty() && options.training ? "forward"
                                                              : options.phase,
                    config.generates())
              .moveInto(step.phase))
    return error;
  Sizes sizes(options.dims);
  step.batch = sizes.read("batch", 1);
  if (config.input == Config::Input::Tokens)
    readTokens(config, sizes, step);
  if (config.vision && step.phase != Phase::Decode)
    step.images = sizes.read("images", 1, 0);
  if (const Config &seer = config.vision ? *config.vision : config;
      step.images > 0 || config.input != Config::Input::Tokens)
    step.imageSize = sizes.read("image_size", seer.imageSize,
                                seer.patchSize * seer.merge, maxImageSize);
  const int64_t steps =
      config.input == Config::Input::NoisyLatents ? sizes.read("steps", 1) : 1;
  if (llvm::Error error = sizes.check())
    return error;

  Imported imported;
  if (llvm::Error error =
          buildTransformer(config, step).moveInto(imported.graph))
    return error;
  for (GraphOp &op : imported.graph.ops)
    op.count *= steps;
  imported.assumptions = describe(config, step, imported.graph);
  imported.assumptions.insert(
      imported.assumptions.begin(),
      options.training && options.phase.empty()
          ? "The forward pass is of " + sizes.flag() + "."
          : formatv("The run is --phase={0} {1}.",
                    phaseNames[unsigned(step.phase)], sizes.flag())
                .str());
  return imported;
}

namespace {
struct Network {
  StringRef name, description;
  Tensor (*add)(Blocks &, int64_t);
};
} // namespace

static constexpr Network networks[] = {
    {"alexnet", "AlexNet with its two groups, on a 227x227 image", addAlexNet},
    {"mobilenet-v2", "MobileNetV2, on a 224x224 image", addMobileNetV2},
    {"resnet50", "ResNet-50 v1, on a 224x224 image", addResNet50},
    {"unet", "The first U-Net, which segments a 572x572 image", addUNet}};

static constexpr StringRef gcnName = "gcn-cora";

static Expected<Imported> importGcn(const Dims &dims) {
  Sizes sizes(dims);
  const GcnSizes cora;
  const int64_t nodes = sizes.read("nodes", cora.nodes);
  const int64_t pairs = nodes * (nodes - 1);
  const GcnSizes chosen{
      nodes,
      sizes.read("edges", std::min(pairs, nodes * cora.edges / cora.nodes), 0,
                 pairs),
      sizes.read("features", cora.features), sizes.read("hidden", cora.hidden),
      sizes.read("classes", cora.classes)};
  if (llvm::Error error = sizes.check())
    return error;
  Imported imported;
  if (llvm::Error error =
          buildGcn(chosen, gcnName.str()).moveInto(imported.graph))
    return error;
  imported.assumptions = {
      "The run is " + sizes.flag() + ".",
      "Unless --density says otherwise, the edges are scattered uniformly, "
      "1.27% of the features are nonzero, "
      "and the hidden layer is dense."};
  return imported;
}

static std::vector<ShippedWorkload> readShipped() {
  const YamlNode configs = llvm::cantFail(parseYaml(
#include "formats/shipped.inc"
      , "shipped.yaml"));
  std::vector<ShippedWorkload> all = {
      {gcnName.str(), "A graph convolutional network, on the sizes of Cora"}};
  for (const Network &network : networks)
    all.push_back({network.name.str(), network.description.str()});
  for (const YamlNode &keys : configs.children) {
    all.push_back({keys.key, keys.find("description")->text,
                   llvm::cantFail(configOfKeys(keys))});
    all.back().config->loc = {keys.key};
  }
  llvm::sort(all, [](const ShippedWorkload &a, const ShippedWorkload &b) {
    return StringRef(a.name).compare_numeric(b.name) < 0;
  });
  return all;
}

llvm::ArrayRef<ShippedWorkload> shippedWorkloads() {
  static const std::vector<ShippedWorkload> all = readShipped();
  return all;
}

const ShippedWorkload *findShipped(StringRef name) {
  const auto folded = [](StringRef text) {
    std::string letters = text.lower();
    llvm::erase_if(letters, [](char c) { return c == '-' || c == '_'; });
    return letters;
  };
  for (const ShippedWorkload &workload : shippedWorkloads())
    if (folded(workload.name) == folded(name))
      return &workload;
  return nullptr;
}

Expected<Imported> importShipped(const ShippedWorkload &workload,
                                 const ImportOptions &options) {
  if (workload.config)
    return importTransformer(*workload.config, options);
  if (llvm::Error error = readPhase(options.phase, false).takeError())
    return error;
  if (workload.name == gcnName)
    return importGcn(options.dims);
  Sizes sizes(options.dims);
  const int64_t batch = sizes.read("batch", 1);
  if (llvm::Error error = sizes.check())
    return error;
  Blocks net(workload.name, {ElementType::Float, 32});
  for (const Network &network : networks)
    if (network.name == workload.name)
      net.build.keep(network.add(net, batch));
  Imported imported;
  if (llvm::Error error = net.finish().moveInto(imported.graph))
    return error;
  imported.assumptions = {
      "The run is " + sizes.flag() + ".",
      "The model has " + withCommas(countParameters(imported.graph)) +
          " parameters, with any batch norm folded into a bias."};
  return imported;
}

Expected<std::optional<Imported>> importNamed(llvm::ArrayRef<std::string> paths,
                                              const ImportOptions &options) {
  namespace fs = llvm::sys::fs;
  const StringRef name = paths.front();
  if (name.empty() || name == "-" || fs::exists(name + "/config.json") ||
      (fs::exists(name) && !fs::is_directory(name)))
    return std::nullopt;
  const ShippedWorkload *workload = findShipped(name);
  if (workload && paths.size() > 1)
    return makeError({}, "expected one workload, found '" + name + "' and '" +
                             paths[1] + "'");
  if (workload)
    return importShipped(*workload, options);

  std::vector<StringRef> names;
  std::vector<StringRef> near;
  for (const ShippedWorkload &each : shippedWorkloads()) {
    names.emplace_back(each.name);
    if (names.back().starts_with_insensitive(name))
      near.push_back(names.back());
  }
  if (const std::optional<StringRef> slip = closestMatch(name, names);
      slip && near.empty())
    near.push_back(*slip);
  if (near.empty() || fs::exists(name))
    return std::nullopt;
  return makeError({name.str()},
                   "there is no such file or shipped workload; did you mean " +
                       quotedList(near) + "?",
                   {{{}, "--list-workloads lists those that are shipped"}});
}

} // namespace perf::models
