#include "formats/onnx/Op.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

using llvm::StringRef;

namespace perf::onnx {

static constexpr size_t mostVisits = 1'000'000;
static constexpr unsigned mostDepth = 64;
static constexpr const char *tooManyNodes =
    "the model passes 1,000,000 nodes once its functions and loops are "
    "expanded";

const std::optional<Value> *Scope::find(StringRef name) const {
  const auto found = values.find(name);
  if (found != values.end())
    return &found->second;
  return parent ? parent->find(name) : nullptr;
}

void Translator::assume(std::string sentence) {
  if (!llvm::is_contained(assumptions, sentence))
    assumptions.push_back(std::move(sentence));
}

ElementType Translator::storedType(const Tensor &tensor) const {
  return build.graph().tensors[tensor.storage].type;
}

bool Translator::isParameter(const Tensor &tensor) const {
  return build.kindOf(tensor) == TensorKind::Parameter;
}

Tensor Translator::scratch(Shape shape, ElementType type) {
  Tensor made = build.input(std::move(shape), type, TensorKind::Parameter);
  spare.push_back(made.storage);
  return made;
}

Value Translator::known(Shape shape, ElementType type, Numbers numbers) {
  Value made{scratch(std::move(shape), type)};
  if (std::ssize(numbers) == made.tensor.elements())
    made.numbers = std::make_shared<Numbers>(std::move(numbers));
  return made;
}

Tensor Translator::repack(const Tensor &tensor, Shape shape, ElementType type) {
  const auto [entry, isNew] = repacked.try_emplace({tensor.storage, type});
  if (isNew) {
    spare.push_back(tensor.storage);
    entry->second = scratch(shape, type).storage;
    if (const auto source = weights.find(tensor.storage);
        source != weights.end())
      weights[entry->second] = source->second;
  }
  return build.view(build.existing(entry->second, {}), std::move(shape));
}

Value Translator::valueOf(const Constant &constant) {
  const auto [entry, isNew] = constants.try_emplace(&constant);
  Value &made = entry->second;
  if (!isNew)
    return made;
  const std::optional<ElementType> type = typeOfCode(constant.code);
  if (!type) {
    made.unknown = std::make_shared<Unknown>(Unknown{
        "'" + constant.name + "' does not hold numbers of a known type"});
    return made;
  }
  made.tensor = build.input(constant.shape, *type, TensorKind::Parameter);
  if (constant.numbers && made.tensor.shape == constant.shape)
    made.numbers = std::make_shared<Numbers>(*constant.numbers);
  if (*type == indexType)
    spare.push_back(made.tensor.storage);
  weights[made.tensor.storage] = &constant;
  return made;
}

using Sizes = std::map<const Body *, size_t>;

/// The fewest nodes that a run of `body` visits, or else just over the limit.
static size_t leastVisits(const Model &model, const Body &body, Sizes &known,
                          unsigned depth = 0) {
  if (!known.try_emplace(&body, 0).second || depth > mostDepth)
    return known[&body];
  size_t visits = body.nodes.size();
  for (const Node &node : body.nodes) {
    // In these domains, a rule may stand in for the function.
    if (node.domain.empty() || node.domain == "com.microsoft")
      continue;
    const auto function =
        model.functions.find({node.domain, node.type, node.overload});
    if (function != model.functions.end())
      visits += leastVisits(model, function->second, known, depth + 1);
  }
  return known[&body] = std::min(visits, mostVisits + 1);
}

Values Translator::run(const Body &body, const Values &inputs, Scope scope) {
  const llvm::scope_exit leave([&] { --depth; });
  if (++depth > mostDepth)
    throw Invalid{{path},
                  "functions and subgraphs nest more than 64 deep; a function "
                  "must not call itself"};
  if (Sizes known; depth == 1 && leastVisits(model, body, known) > mostVisits)
    throw Invalid{{path}, tooManyNodes};
  // Even an empty body takes time.
  visited += body.nodes.empty();
  for (const auto [index, input] : llvm::enumerate(body.inputs))
    scope.values[input.name] =
        index < inputs.size() ? inputs[index] : std::nullopt;
  for (const Constant &constant : body.constants) {
    build.at({path}, constant.name);
    scope.values[constant.name] = valueOf(constant);
  }
  for (const Declared &declared :
       llvm::concat<const Declared>(body.others, body.outputs))
    if (declared.type)
      scope.declared[declared.name] = &declared;

  for (const Node &node : body.nodes)
    visit(node, scope);

  Values outputs;
  for (const Declared &output : body.outputs) {
    const std::optional<Value> *found = scope.find(output.name);
    if (!found)
      throw Invalid{{path}, "no node makes the output '" + output.name + "'"};
    outputs.push_back(*found);
  }
  return outputs;
}

static void call(Op &op, const Body &function) {
  Attributes attributes = function.defaults;
  for (const std::string &key : llvm::make_first_range(op.node.attributes))
    if (const Attribute *given = op.attribute(key))
      attributes[key] = *given;
  op.outputs =
      op.translator.run(function, op.inputs,
                        {.prefix = op.name + "/", .attributes = &attributes});
}

void Translator::dispatch(Op &op) {
  const Node &node = op.node;
  const bool isMicrosoft = node.domain == "com.microsoft";
  const Rule *rule = isMicrosoft ? findRule("ms." + node.type) : nullptr;
  if (!rule && (isMicrosoft || node.domain.empty()))
    rule = findRule(node.type);
  if (!rule) {
    const auto function =
        model.functions.find({node.domain, node.type, node.overload});
    if (function != model.functions.end())
      return call(op, function->second);
    const std::optional<ScalarOps> work = activationWork(node.type);
    if (!work || node.inputs.size() != 1 || node.outputs.size() != 1)
      op.skip("it is not a known ONNX op");
    op.give(build.elementwise(node.type, op.in(0), *work));
    return assume("The custom op " + op.title() +
                  " is taken to be the activation of that name.");
  }
  for (const std::optional<Value> &input : op.inputs) {
    if (!input || !input->unknown || rule->kind == Rule::Control)
      continue;
    const Unknown &unknown = *input->unknown;
    if (rule->kind == Rule::Contraction && !unknown.flag.empty())
      op.reject("its MACs cannot be counted, as " + unknown.cause,
                {{{}, "give the size with " + unknown.flag}});
    throw Unmodelled{unknown.cause, unknown};
  }
  rule->apply(op);
}

/// The outputs get the shapes that the file declares, where it does.
void Translator::skip(Op &op, const Unmodelled &reason) {
  ++skipped;
  std::vector<Tensor> read, written;
  for (const std::optional<Value> &input : op.inputs)
    if (input && !input->unknown && !input->items)
      read.push_back(input->tensor);
  op.outputs.clear();
  for (const auto [index, name] : llvm::enumerate(op.node.outputs)) {
    Value &output = op.outputs.emplace_back().emplace();
    Unknown unknown = reason.results;
    const Declared *declared = op.scope.declared.lookup(name);
    if (declared && declared->shape) {
      try {
        written.push_back(
            {.shape = op.settle(Shape(declared->shape->size(), -1), index),
             .type = *declared->type});
        continue;
      } catch (const Unmodelled &unsettled) {
        if (unknown.flag.empty())
          unknown.flag = unsettled.results.flag;
      }
    }
    output.unknown = std::make_shared<Unknown>(std::move(unknown));
  }
  op.part();
  written = build.opaque(op.node.type,
                         "'" + op.title() + "' is not modelled: " + reason.why,
                         read, written);
  auto next = written.begin();
  for (std::optional<Value> &output : op.outputs)
    if (!output->unknown)
      output->tensor = *next++;
}

void Translator::visit(const Node &node, Scope &scope) {
  Op op(*this, node, scope);
  if (++visited > mostVisits)
    op.reject(tooManyNodes);
  try {
    dispatch(op);
  } catch (const Unmodelled &reason) {
    skip(op, reason);
  }
  if (build.failed())
    throw Invalid{};
  for (const auto [index, name] : llvm::enumerate(node.outputs)) {
    if (name.empty())
      continue;
    if (index < op.outputs.size())
      scope.values[name] = std::move(op.outputs[index]);
    else
      scope.values[name] = Value{
          .unknown = std::make_shared<Unknown>(Unknown{
              "output '" + name + "' of " + op.name + " is not modelled"})};
  }
}

} // namespace perf::onnx
