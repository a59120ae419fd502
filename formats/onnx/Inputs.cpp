// The inputs of a model: their sizes and their kinds.

#include "formats/onnx/Translator.h"
#include "formats/timeloop/Arithmetic.h"
#include "support/Suggest.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace perf::onnx {

/// In the order of `TensorKind`.
static constexpr StringRef kindNames[] = {"activation", "parameter", "cache"};

std::optional<int64_t>
Translator::sizeOf(const Declared::Size &size,
                   std::vector<std::string> &unbound) const {
  if (size.value >= 0)
    return size.value;
  if (const std::optional<int64_t> given = options.dims.find(size.name))
    return given;
  // Exporters write sizes such as "past + seq" and "2*s0 - 1".
  std::vector<std::string> missing;
  const timeloop::Value result =
      timeloop::evaluate(size.name, [&](StringRef name) {
        const std::optional<int64_t> given = options.dims.find(name);
        if (!given)
          missing.push_back(name.str());
        return timeloop::Value{double(given.value_or(1))};
      });
  if (missing.empty() && result.fault.empty() && result.number >= 0 &&
      result.number < 0x1p53)
    return int64_t(result.number);
  // A name with dashes or slashes, and no spaces, is more likely one name.
  if (missing.empty() || !result.fault.empty() ||
      StringRef(size.name).find_first_of(" +*(") == StringRef::npos)
    missing = {size.name};
  for (const std::string &name : missing)
    if (!llvm::is_contained(unbound, name))
      unbound.push_back(name);
  return std::nullopt;
}

/// Whether `input` holds weights, if it is in this place.
static bool holdsWeights(const Node &node, size_t place,
                         const Declared &input) {
  const StringRef type = node.type;
  const bool isMatrix = input.shape && input.shape->size() == 2;
  if (type == "Gather")
    return place == 0 && isMatrix && input.type &&
           input.type->kind != ElementType::Integer;
  if (type == "MatMul")
    return place == 1 && isMatrix;
  if (type == "LSTM" || type == "GRU" || type == "RNN")
    return place >= 1 && place <= 3;
  return place >= 1 && node.domain.empty() &&
         (type == "Conv" || type == "ConvTranspose" || type == "Gemm" ||
          type == "PRelu" || type.ends_with("Normalization"));
}

/// Whether a tensor in this place is added to, and kept for the next run.
static bool holdsCache(const Node &node, size_t place, size_t rank,
                       const llvm::StringSet<> &outputs) {
  const StringRef type = node.type;
  if (type == "TensorScatter")
    return place == 0;
  if (type == "Concat" || type == "ScatterND")
    return place == 0 && rank >= 4 && outputs.size() > 1 &&
           !node.outputs.empty() && outputs.contains(node.outputs[0]);
  const size_t past = type == "GroupQueryAttention"  ? 3
                      : type == "MultiHeadAttention" ? 6
                                                     : 4;
  const bool isPair = type != "Attention" || node.domain.empty();
  return type.ends_with("Attention") && rank >= 4 &&
         (place == past || (isPair && place == past + 1));
}

/// The first use that tells an input's kind wins.
static std::vector<TensorKind> inferKinds(const Body &body,
                                          ArrayRef<const Declared *> inputs) {
  std::vector<std::optional<TensorKind>> found(inputs.size());
  llvm::StringMap<size_t> origins;
  llvm::StringSet<> outputs;
  for (const Declared &output : body.outputs)
    outputs.insert(output.name);
  const auto rankOf = [&](size_t index) {
    return inputs[index]->shape ? inputs[index]->shape->size() : 0;
  };
  bool hasMatrix = false;
  for (const auto [index, input] : llvm::enumerate(inputs)) {
    const StringRef name = input->name;
    origins[name] = index;
    hasMatrix |= rankOf(index) > 1;
    if (rankOf(index) >= 3 && (name.contains_insensitive("past") ||
                               name.contains_insensitive("cache")))
      found[index] = TensorKind::Cache;
  }
  for (const Node &node : body.nodes) {
    const bool forwards =
        !node.outputs.empty() &&
        llvm::is_contained<StringRef>({"Identity", "Cast", "Transpose",
                                       "QuantizeLinear", "DequantizeLinear"},
                                      node.type);
    for (const auto [place, name] : llvm::enumerate(node.inputs)) {
      const auto origin = origins.find(name);
      if (origin == origins.end() || found[origin->second])
        continue;
      const size_t index = origin->second;
      if (place == 0 && forwards)
        origins[node.outputs[0]] = index;
      else if (holdsWeights(node, place, *inputs[index]))
        found[index] = TensorKind::Parameter;
      else if (holdsCache(node, place, rankOf(index), outputs))
        found[index] = TensorKind::Cache;
    }
  }
  // Where some inputs are weights, vectors of floats are biases and scales.
  const bool hasWeights = llvm::is_contained(found, TensorKind::Parameter);
  std::vector<TensorKind> kinds;
  for (const auto [index, input] : llvm::enumerate(inputs))
    kinds.push_back(found[index].value_or(
        hasWeights && hasMatrix && rankOf(index) == 1 && input->type &&
                input->type->kind != ElementType::Integer
            ? TensorKind::Parameter
            : TensorKind::Activation));
  return kinds;
}

/// Reads settings such as "past_key=cache" and "arg3=parameter".
static std::map<size_t, TensorKind>
readKinds(ArrayRef<std::string> settings, ArrayRef<const Declared *> inputs) {
  std::vector<StringRef> names;
  for (const Declared *input : inputs)
    names.push_back(input->name);
  std::map<size_t, TensorKind> kinds;
  for (const StringRef setting : settings) {
    StringRef name = setting.rsplit('=').first.trim();
    const std::string word = setting.rsplit('=').second.trim().lower();
    const auto *kind = llvm::find(kindNames, word);
    if (kind == std::end(kindNames))
      throw Invalid{{"--kind"},
                    "'" + setting.str() + "': " + suggest(word, kindNames)};
    size_t index = llvm::find(names, name) - names.begin();
    if (StringRef number = name;
        index == names.size() && number.consume_front_insensitive("arg"))
      number.getAsInteger(10, index);
    if (index >= names.size())
      throw Invalid{{"--kind"},
                    "the model has no input '" + name.str() + "'" +
                        (names.empty() ? "" : "; " + suggest(name, names))};
    kinds[index] = TensorKind(kind - kindNames);
  }
  return kinds;
}

static std::string describe(ArrayRef<StringRef> names, StringRef kind) {
  return "Inputs taken to be " + kind.str() +
         "s: " + firstFew(llvm::to_vector_of<std::string>(names), 2) + ".";
}

static std::string flagFor(const std::string &name) {
  return " --dim " + shellWord(name + "=N");
}

Values Translator::bindInputs() {
  llvm::StringSet<> initialised;
  for (const Constant &constant : model.main.constants)
    initialised.insert(constant.name);
  std::vector<const Declared *> inputs;
  for (const Declared &input : model.main.inputs)
    if (!initialised.contains(input.name))
      inputs.push_back(&input);
  const std::vector<TensorKind> inferred = inferKinds(model.main, inputs);
  const std::map<size_t, TensorKind> given = readKinds(options.kinds, inputs);

  Values values(model.main.inputs.size());
  std::vector<std::string> unbound;
  std::string firstUnbound;
  std::array<std::vector<StringRef>, 3> guesses;
  for (const auto [index, input] : llvm::enumerate(inputs)) {
    Value &value = values[input - model.main.inputs.data()].emplace();
    if (!input->type) {
      value.unknown = std::make_shared<Unknown>(
          Unknown{"the input '" + input->name + "' is no tensor of numbers"});
      continue;
    }
    if (!input->shape)
      throw Invalid{{path},
                    "the input '" + input->name +
                        "' has no shape; export the model with one"};
    Shape shape;
    for (Declared::Size size : *input->shape) {
      const std::string rank = std::to_string(shape.size());
      if (size.value < 0 && size.name.empty()) {
        size.name = shape.empty() ? "batch" : input->name + "." + rank;
        size.value =
            options.dims.find("arg" + std::to_string(index) + "." + rank)
                .value_or(-1);
      }
      shape.push_back(sizeOf(size, unbound).value_or(1));
      if (!unbound.empty() && firstUnbound.empty())
        firstUnbound = "dimension " + rank + " (" + size.name +
                       ") of the input '" + input->name + "'";
    }
    build.at({path}, input->name);
    // A count or a switch can be given a value.
    if (input->type->kind == ElementType::Integer &&
        input->shape->size() <= 1 && Tensor{.shape = shape}.elements() == 1) {
      if (const std::optional<int64_t> set = options.dims.find(input->name)) {
        value = known(shape, *input->type, {Number(*set)});
        continue;
      }
    }
    const auto setting = given.find(index);
    if (setting == given.end())
      guesses[unsigned(inferred[index])].push_back(input->name);
    value.tensor =
        build.input(shape, *input->type,
                    setting == given.end() ? inferred[index] : setting->second);
  }
  if (!unbound.empty())
    throw Invalid{{path},
                  firstUnbound + " is dynamic, and has no value",
                  {{{},
                    "bind the model's dimensions with" +
                        llvm::join(llvm::map_range(unbound, flagFor), "")}}};
  for (const auto [names, kind] :
       llvm::drop_begin(llvm::zip(guesses, kindNames)))
    if (!names.empty())
      assume(describe(names, kind));
  return values;
}

} // namespace perf::onnx
