// Fills a `TransformerConfig` from its fields.

#include "formats/models/Families.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using llvm::ArrayRef;
using llvm::StringRef;

namespace perf::models {

namespace {
/// Keeps the first error. A field that is absent, or wrong, reads as its
/// fallback.
class FieldReader {
public:
  FieldReader(const Fields &fields, SourceLoc loc)
      : fields(fields), loc(std::move(loc)) {}

  const YamlNode *find(StringRef field) const {
    const auto found = fields.find(field);
    return found == fields.end() ? nullptr : &found->second;
  }

  template <typename T> T take(llvm::Expected<T> value, T fallback = {}) {
    if (value)
      return *value;
    fail(value.takeError());
    return fallback;
  }

  int64_t size(StringRef field, int64_t max = maxSize, int64_t min = 0) {
    const YamlNode *node = find(field);
    return node ? take(node->asInteger(min, max), min) : 0;
  }

  int64_t sizeOr(StringRef field, int64_t fallback, int64_t max = maxSize) {
    return find(field) ? size(field, max, 1) : fallback;
  }

  void read(StringRef field, bool &flag) {
    if (const YamlNode *node = find(field))
      flag = take(node->asBool());
  }

  /// `names` are in the order of the enumerators.
  template <typename Enum>
  void read(StringRef field, Enum &choice, ArrayRef<StringRef> names) {
    if (const YamlNode *node = find(field))
      choice = Enum(take(node->asChoice(names)));
  }

  ArrayRef<YamlNode> list(StringRef field) {
    const YamlNode *node = find(field);
    return node ? take(node->asList()) : ArrayRef<YamlNode>();
  }

  /// "'<the user's key>' <message>".
  void fail(StringRef field, const llvm::Twine &message) {
    const YamlNode *node = find(field);
    const bool written = node && node->loc.file == loc.file;
    fail(makeError(written ? node->loc : loc,
                   "'" + (written ? node->key : field) + "' " + message));
  }

  void fail(llvm::Error next) {
    if (error)
      llvm::consumeError(std::move(next));
    else
      error = std::move(next);
  }

  llvm::Error finish() { return std::move(error); }

private:
  const Fields &fields;
  SourceLoc loc;
  llvm::Error error = llvm::Error::success();
};
} // namespace

static void readSizes(FieldReader &in, TransformerConfig &config) {
  config.layers = in.sizeOr("layers", 0, maxLayers);
  bool hasDecoder = false;
  in.read("has_decoder", hasDecoder);
  if (hasDecoder)
    config.decoderLayers =
        in.sizeOr("decoder_layers", config.layers, maxLayers);
  config.heads = in.sizeOr("heads", 0);
  config.kvHeads = in.sizeOr("kv_heads", config.heads);
  config.headDim = in.sizeOr("head_dim", 0);
  config.hidden = in.sizeOr("hidden", config.heads * config.headDim);
  if (config.headDim == 0 && config.heads > 0) {
    config.headDim = config.hidden / config.heads;
    if (config.hidden % config.heads != 0)
      in.fail("heads", "must divide the hidden size, " +
                           llvm::Twine(config.hidden) +
                           ", unless 'head_dim' is given");
  }
  const YamlNode *ratio = in.find("ffn_ratio");
  config.ffn = in.sizeOr("ffn_hidden",
                         ratio ? std::llround(double(config.hidden) *
                                              in.take(ratio->asNumber(0, 1024)))
                               : 0);
  config.vocab = in.sizeOr("vocab", 0);
  config.embeddingDim = in.sizeOr("embedding_dim", 0);
  config.tokenTypes = in.size("token_types");
  config.maxPositions = in.size("max_positions", int64_t(1) << 40);
  config.extraPositions = in.size("extra_positions");
  config.relativeBuckets = in.sizeOr("relative_buckets", 0);
  config.mlaKvRank = in.size("mla_kv_rank");
  config.mlaQRank = in.size("mla_q_rank");
  config.mlaRopeDim = in.size("mla_rope_dim");
  config.mlaValueDim = in.sizeOr("mla_value_dim", config.headDim);
  config.labels = in.sizeOr("labels", config.labels);
}

static void readChoices(FieldReader &in, TransformerConfig &config) {
  using Config = TransformerConfig;
  static constexpr std::pair<StringRef, bool Config::*> flags[] = {
      {"causal", &Config::causal},
      {"scaled_embeddings", &Config::scaledEmbeddings},
      {"rms_norm", &Config::rmsNorm},
      {"pre_norm", &Config::preNorm},
      {"sandwich_norm", &Config::sandwichNorm},
      {"embedding_norm", &Config::embeddingNorm},
      {"qkv_bias", &Config::qkvBias},
      {"output_bias", &Config::outputBias},
      {"joined_qkv", &Config::joinedQkv},
      {"sinks", &Config::sinks},
      {"gated_mlp", &Config::gatedMlp},
      {"mlp_bias", &Config::mlpBias},
      {"shared_gate", &Config::sharedGate},
      {"router_bias", &Config::routerBias},
      {"tied_embeddings", &Config::tiedEmbeddings},
      {"pooler", &Config::pooler},
      {"class_token", &Config::classToken},
      {"patch_bias", &Config::patchBias}};
  for (const auto &[field, member] : flags)
    in.read(field, config.*member);
  in.read("input", config.input, {"tokens", "image", "noisy_latents"});
  in.read("positions", config.positions,
          {"none", "learned", "rotary", "relative"});
  in.read("qk_norm", config.qkNorm, {"none", "each_head", "all_heads"});
  in.read("projector", config.projector,
          {"linear", "mlp", "pooling", "merging"});
  in.read("head", config.head,
          {"none", "language", "masked_language", "pretraining", "classifier",
           "token_classifier"});
  if (const YamlNode *node = in.find("type")) {
    static constexpr ElementType types[] = {{ElementType::Float, 16},
                                            {ElementType::BFloat, 16},
                                            {ElementType::Float, 32},
                                            {ElementType::Float, 64}};
    config.type = types[in.take(
        node->asChoice({"float16", "bfloat16", "float32", "float64"}))];
  }
}

static void readActivation(FieldReader &in, TransformerConfig &config) {
  // A quick GELU is x * sigmoid(c * x), which costs what a SiLU does.
  static constexpr std::pair<StringRef, Activation> known[] = {
      {"relu", Activation::Relu},
      {"relu2", Activation::Relu2},
      {"gelu", Activation::Gelu},
      {"gelu_python", Activation::Gelu},
      {"gelu_new", Activation::GeluTanh},
      {"gelu_fast", Activation::GeluTanh},
      {"gelu_pytorch_tanh", Activation::GeluTanh},
      {"gelu-approximate", Activation::GeluTanh},
      {"quick_gelu", Activation::Silu},
      {"silu", Activation::Silu},
      {"swish", Activation::Silu},
      {"tanh", Activation::Tanh}};
  const YamlNode *written = in.find("activation");
  if (!written)
    return;
  YamlNode node = *written;
  if (StringRef name = written->text; name.consume_front("gated-")) {
    config.gatedMlp = true;
    node.text = name == "gelu" ? "gelu_new" : name.str();
  }
  const auto names = llvm::to_vector(llvm::make_first_range(known));
  config.activation = known[in.take(node.asChoice(names))].second;
}

static void readExperts(FieldReader &in, TransformerConfig &config) {
  config.experts = in.size("experts");
  if (config.experts == 0)
    return;
  config.expertsPerToken = in.size("experts_per_token");
  config.expertFfn = in.sizeOr("expert_ffn_hidden", config.ffn);
  config.sharedFfn = in.size("shared_ffn_hidden") +
                     in.size("shared_experts", 1024) * config.expertFfn;

  const int64_t first = in.size("dense_layers");
  const int64_t every = in.sizeOr("sparse_every", 1);
  const auto count = [&](StringRef field, int64_t layers) {
    if (in.find(field) && layers > 0)
      return in.size(field);
    std::vector<bool> sparse(layers);
    for (int64_t layer = first; layer < layers; ++layer)
      sparse[layer] = (layer + 1) % every == 0;
    for (const YamlNode &node : in.list("dense_list"))
      if (const int64_t layer = in.take(node.asInteger(0)); layer < layers)
        sparse[layer] = false;
    return int64_t(llvm::count(sparse, true));
  };
  config.sparseLayers = count("sparse_layers", config.layers);
  config.sparseDecoderLayers =
      count("sparse_decoder_layers", config.decoderLayers);
}

static void readWindows(FieldReader &in, TransformerConfig &config) {
  bool used = true;
  in.read("use_window", used);
  config.window = in.size("window", int64_t(1) << 40);
  if (const int64_t pixels = in.size("window_pixels");
      pixels > 0 && config.patchSize > 0)
    config.window = (pixels / config.patchSize) * (pixels / config.patchSize);
  config.window = used ? std::min(config.window, maxSize) : 0;

  if (in.find("layer_types")) {
    const ArrayRef<YamlNode> types = in.list("layer_types");
    if (int64_t(types.size()) != config.layers)
      in.fail("layer_types", "has " + llvm::Twine(types.size()) +
                                 " entries; give one for each of the " +
                                 llvm::Twine(config.layers) + " layers");
    for (const YamlNode &type : types)
      config.windowLayers +=
          in.take(type.asChoice({"full_attention", "sliding_attention"}));
  } else {
    const int64_t every = in.size("full_every");
    const int64_t full = in.size("full_layers") +
                         int64_t(in.list("full_list").size()) +
                         (every > 0 ? config.layers / every : 0);
    config.windowLayers = std::max<int64_t>(config.layers - full, 0);
  }
  if (config.window == 0)
    config.windowLayers = 0;
}

static void readImage(FieldReader &in, TransformerConfig &config) {
  config.imageSize = in.size("image_size", maxImageSize);
  config.patchSize = in.size("patch_size", maxImageSize);
  config.channels = in.size("channels") * in.sizeOr("frames", 1);
  config.outChannels = in.sizeOr("out_channels", config.channels);
  config.merge = in.sizeOr("merge", 1, maxImageSize);
  if (const int64_t tokens = in.sizeOr("image_tokens", 0);
      tokens > 0 && config.patchSize > 0)
    config.merge = std::max<int64_t>(config.imageSize / config.patchSize /
                                         std::llround(std::sqrt(tokens)),
                                     1);
  // It indexes the embeddings and each layer's result, as Python does.
  if (in.find("feature_layer")) {
    const int64_t index = in.size("feature_layer", maxLayers, -maxLayers);
    config.unusedLayers = index < 0 ? -index - 1 : config.layers - index;
  }
}

llvm::Expected<TransformerConfig>
configOfFields(const Fields &fields, StringRef family, SourceLoc loc) {
  FieldReader in(fields, loc);
  TransformerConfig config{family.str(), std::move(loc)};
  readSizes(in, config);
  readChoices(in, config);
  readActivation(in, config);
  readExperts(in, config);
  readImage(in, config);
  readWindows(in, config);
  if (const std::optional<ConfigFault> fault = findFault(config))
    in.fail(fault->field, fault->message);
  if (llvm::Error error = in.finish())
    return error;
  return config;
}

} // namespace perf::models
