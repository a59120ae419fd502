// Ops that repeat or choose: branches, loops, recurrent layers and sequences.

#include "formats/onnx/Op.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"

using llvm::ArrayRef;

namespace perf::onnx {

/// Multiplies the count of the ops that follow, until the result is destroyed.
static auto repeat(const Op &op, int64_t times) {
  const int64_t outer = op.build.count(), count = product({outer, times});
  if (count < 1)
    op.reject("it must run at least once, and fewer than 2^63 times");
  op.build.setCount(count);
  return llvm::scope_exit([&op, outer] { op.build.setCount(outer); });
}

static Values runBody(const Op &op, const Body &body, const Values &inputs) {
  Values outputs = op.translator.run(body, inputs,
                                     {.parent = &op.scope,
                                      .prefix = op.scope.prefix,
                                      .attributes = op.scope.attributes});
  if (llvm::any_of(outputs, [](const auto &output) { return !output; }))
    op.reject("its body returns an input that is left out");
  return outputs;
}

static void branch(Op &op) {
  std::optional<Number> taken = op.anyValue(0).scalar();
  const std::string &name = op.node.inputs[0];
  if (!taken)
    taken = op.translator.options.dims.find(name);
  if (!taken)
    op.reject(
        "which branch runs depends on data",
        {{{}, "choose with --dim " + name + "=1 or --dim " + name + "=0"}});
  op.outputs =
      runBody(op, op.body(*taken != 0 ? "then_branch" : "else_branch"), {});
}

/// A value as some later step of a loop would get it.
static Value carried(const Op &op, const Value &first) {
  if (first.unknown || first.items)
    return first;
  const Tensor &tensor = first.tensor;
  if (!op.translator.isParameter(tensor))
    return {tensor};
  return {tensor.type.kind == ElementType::Integer
              ? op.translator.scratch(tensor.shape, tensor.type)
              : op.build.input(tensor.shape, tensor.type)};
}

/// The `count` values that `each` has had, along a new axis.
static Value stack(Op &op, const Value &each, int64_t count, int64_t axis = 0) {
  if (each.unknown || each.items)
    return each;
  Shape shape = each.tensor.shape;
  shape.insert(shape.begin() + op.axis(axis, shape.size() + 1), count);
  op.part(".stack");
  return {op.build.copy("stack", each.tensor, shape)};
}

static void scan(Op &op) {
  const Body &body = op.body("body");
  const size_t scanned = op.positive("num_scan_inputs");
  if (op.opset() < 9)
    op.skip("its form in opset 8 has a batch axis");
  if (scanned > op.inputs.size() ||
      body.outputs.size() < op.inputs.size() - scanned)
    op.reject("its inputs do not fit its body");
  const size_t states = op.inputs.size() - scanned;
  Shape from = op.integers("scan_input_axes");
  Shape to = op.integers("scan_output_axes");
  from.resize(scanned);
  to.resize(body.outputs.size() - states);

  Values inputs;
  int64_t steps = 0;
  for (size_t index = 0; index < states; ++index)
    inputs.emplace_back(carried(op, op.value(index)));
  for (const auto [index, given] : llvm::enumerate(from)) {
    const Tensor &whole = op.in(states + index);
    Shape shape = whole.shape;
    const unsigned axis = op.axis(given, shape.size());
    steps = shape[axis];
    shape.erase(shape.begin() + axis);
    inputs.emplace_back(Value{op.build.view(whole, shape)});
  }
  {
    const auto repeated = repeat(op, steps);
    op.outputs = runBody(op, body, inputs);
  }
  for (const auto [output, axis] :
       llvm::zip(llvm::drop_begin(op.outputs, states), to))
    output = stack(op, *output, steps, axis);
}

namespace {
/// A body takes a counter, a condition and the states. It gives a condition,
/// the states, and the values to collect.
class Loop {
public:
  explicit Loop(Op &op)
      : op(op), translator(op.translator), body(op.body("body")) {
    if (op.inputs.size() < 2 || body.inputs.size() != op.inputs.size() ||
        body.outputs.size() + 1 < op.inputs.size())
      op.reject("its inputs do not fit its body");
    states = op.inputs.size() - 2;
    given = translator.options.dims.find(op.name);
    limit = given;
    // Exporters write a huge limit for a loop that has none.
    if (const auto stated = op.has(0) ? op.anyValue(0).scalar() : std::nullopt;
        !given && stated && *stated < std::numeric_limits<int32_t>::max())
      limit = toInteger(*stated);
  }

  void run() {
    const bool starts = !op.has(1) || op.anyValue(1).scalar() != 0;
    if (!starts || limit.value_or(0) < 2 || !runRolled())
      runUnrolled();
  }

private:
  /// Tries one pass through the body for all steps. That holds if nothing that
  /// changes between steps decides a shape, or the end.
  bool runRolled() {
    Values inputs = {Value{translator.scratch({}, indexType)},
                     translator.known({}, boolType, {1})};
    for (size_t index = 0; index < states; ++index)
      inputs.emplace_back(carried(op, op.anyValue(index + 2)));
    const size_t first = op.build.graph().ops.size();
    const size_t skipped = translator.skipped;
    Values outputs;
    try {
      const auto repeated = repeat(op, *limit);
      outputs = runBody(op, body, inputs);
    } catch (const Invalid &) {
      if (op.build.failed())
        throw;
    }
    bool holds = !outputs.empty() && translator.skipped == skipped;
    for (size_t index = 0; holds && index < states; ++index) {
      const Value &before = *inputs[index + 2], &after = *outputs[index + 1];
      holds = !after.items && before.tensor.shape == after.tensor.shape;
    }
    if (!holds || !goesOn(*outputs[0])) {
      for (size_t index = first; index < op.build.graph().ops.size(); ++index)
        translator.undone.insert(index);
      return false;
    }
    op.outputs.assign(outputs.begin() + 1, outputs.end());
    for (std::optional<Value> &output : llvm::drop_begin(op.outputs, states))
      output = stack(op, *output, *limit);
    return true;
  }

  /// Whether the next step is taken to run, if the limit allows.
  bool goesOn(const Value &condition) {
    if (given || !op.has(1))
      return true;
    if (condition.scalar())
      return *condition.scalar() != 0;
    if (!condition.unknown && translator.isParameter(condition.tensor))
      return false;
    assumeNoExit();
    return true;
  }

  void assumeNoExit() {
    translator.assume("The loop " + op.name + " runs all its " +
                      std::to_string(*limit) +
                      " steps, though data could end it sooner.");
  }

  void runUnrolled() {
    Values inputs = op.inputs;
    if (!inputs[1])
      inputs[1] = translator.known({}, boolType, {1});
    Values collected;
    int64_t steps = 0;
    for (; !limit || steps < *limit; ++steps) {
      const std::optional<Number> condition = inputs[1]->scalar();
      if (!given && op.has(1) && condition == 0)
        break;
      if (!limit && (!condition || !op.has(1) || steps == mostSteps ||
                     (op.has(0) && !op.anyValue(0).scalar())))
        op.reject("how often it runs depends on data",
                  {{{}, "give that with --dim " + op.name + "=N"}});
      const bool runsAll = limit && (given || !op.has(1));
      if (steps == mostSteps || (runsAll && *limit > mostSteps))
        op.reject("its steps differ, and there are more than 100,000");
      if (!given && op.has(1) && !condition)
        assumeNoExit();
      inputs[0] = translator.known({}, indexType, {Number(steps)});
      const Values outputs = runBody(op, body, inputs);
      llvm::copy(ArrayRef(outputs).take_front(states + 1), inputs.begin() + 1);
      collected = ArrayRef(outputs).drop_front(states + 1).vec();
    }
    op.outputs.assign(inputs.begin() + 2, inputs.end());
    for (const std::optional<Value> &last : collected)
      op.outputs.emplace_back(stack(op, *last, steps));
  }

  static constexpr int64_t mostSteps = 100'000;

  Op &op;
  Translator &translator;
  const Body &body;
  size_t states = 0;
  /// The steps that `--dim` gives, and the most that can run.
  std::optional<int64_t> given, limit;
};
} // namespace

/// The inputs of all steps are multiplied at once. Then each step multiplies
/// the state, and does `work` for each of its elements.
static void recurrent(Op &op, int64_t gates, ScalarOps work) {
  const Tensor &source = op.in(0, 3, 3);
  const Tensor inward = op.factor(1, 3, 3), back = op.factor(2, 3, 3);
  const bool batchFirst = op.integer("layout", 0) != 0;
  const int64_t steps = source.shape[batchFirst];
  const int64_t batch = source.shape[!batchFirst];
  const int64_t ways = back.shape[0], width = back.shape[2];
  if (back.shape[1] != product({gates, width}) || inward.shape[0] != ways ||
      inward.shape[1] != back.shape[1])
    op.reject("weights of " + shapeText(inward.shape) + " and " +
              shapeText(back.shape) + " do not agree");
  graph::Builder &build = op.build;
  std::vector<Tensor> bias;
  if (op.has(3))
    bias.push_back(build.view(op.in(3), {ways, gates * width}));
  op.part(".input");
  const Tensor all = build.contract(source, inward, {{}, {}, {2}, {2}}, bias);

  Tensor state = build.view(all, {ways, batch, width});
  {
    const auto repeated = repeat(op, steps);
    op.part(".state");
    const Tensor sums =
        build.contract(state, back, {{0}, {0}, {2}, {2}},
                       build.view(all, {ways, batch, gates * width}));
    std::vector<Tensor> read(gates, build.view(sums, state.shape));
    if (gates > 1)
      read.push_back(state);
    op.part(".gates");
    state = build.elementwise("gates", read, work);
  }
  op.part(".stack");
  op.give(build.copy("stack", state,
                     batchFirst ? Shape{batch, steps, ways, width}
                                : Shape{steps, ways, batch, width}));
  if (batchFirst)
    state = build.view(state, {batch, ways, width});
  op.give(state);
  op.give(state);
}

static void lstm(Op &op) {
  recurrent(op, 4, {.simple = 10, .divides = 3, .exps = 5});
}

/// Its weights are transposed.
static void quantisedLstm(Op &op) {
  for (const size_t index : {1, 2})
    op.inputs[index] = Value{op.build.permute(op.in(index, 3, 3), {0, 2, 1})};
  lstm(op);
}

static const std::vector<Value> &itemsOf(const Op &op) {
  if (!op.anyValue(0).items)
    op.reject("expected a sequence, found a tensor");
  return *op.anyValue(0).items;
}

static void giveSequence(Op &op, std::vector<Value> items) {
  if (std::ssize(items) > mostItems)
    op.reject("a sequence cannot hold more than 10,000 tensors");
  op.outputs.emplace_back(
      Value{.items = std::make_shared<std::vector<Value>>(std::move(items))});
}

/// The place that input `index` names, of `places`; by default the last.
static size_t placeIn(const Op &op, size_t index, size_t size, size_t places) {
  const Shape given = op.integers("", index);
  int64_t place = given.empty() ? int64_t(places) - 1 : given[0];
  place += place < 0 ? int64_t(size) : 0;
  if (place < 0 || place >= int64_t(places))
    op.reject("a sequence of " + llvm::Twine(size) + " has no such place");
  return place;
}

static void concatSequence(Op &op) {
  Values parts;
  for (const Value &item : itemsOf(op)) {
    Shape shape = item.tensor.shape;
    if (op.integer("new_axis", 0) != 0)
      shape.insert(
          shape.begin() + op.axis(op.integer("axis", 0), shape.size() + 1), 1);
    parts.emplace_back(Value{op.build.view(item.tensor, shape), item.numbers});
  }
  op.inputs = std::move(parts);
  op.runAs("Concat");
}

Rules controlRules() {
  return {
      {"If", branch, Rule::Control},
      {"Loop", [](Op &op) { Loop(op).run(); }, Rule::Control},
      {"Scan", scan},
      {"Identity OptionalGetElement",
       [](Op &op) { op.outputs = {op.anyValue(0)}; }, Rule::Control},
      {"LSTM", lstm, Rule::Contraction},
      {"ms.DynamicQuantizeLSTM", quantisedLstm, Rule::Contraction},
      {"GRU",
       [](Op &op) {
         recurrent(op, 3, {.simple = 10, .divides = 2, .exps = 3});
       },
       Rule::Contraction},
      {"RNN", [](Op &op) { recurrent(op, 1, {.exps = 1}); }, Rule::Contraction},
      {"SequenceEmpty SequenceConstruct",
       [](Op &op) {
         std::vector<Value> items;
         items.reserve(op.inputs.size());
         for (size_t index = 0; index < op.inputs.size(); ++index)
           items.push_back(op.value(index));
         giveSequence(op, std::move(items));
       }},
      {"SequenceInsert",
       [](Op &op) {
         std::vector<Value> items = itemsOf(op);
         const size_t place = placeIn(op, 2, items.size(), items.size() + 1);
         items.insert(items.begin() + place, op.value(1));
         giveSequence(op, std::move(items));
       }},
      {"SequenceErase",
       [](Op &op) {
         std::vector<Value> items = itemsOf(op);
         items.erase(items.begin() +
                     placeIn(op, 1, items.size(), items.size()));
         giveSequence(op, std::move(items));
       }},
      {"SequenceAt",
       [](Op &op) {
         const std::vector<Value> &items = itemsOf(op);
         op.outputs = {items[placeIn(op, 1, items.size(), items.size())]};
       }},
      {"SequenceLength",
       [](Op &op) {
         op.outputs = {
             op.translator.known({}, indexType, {Number(itemsOf(op).size())})};
       }},
      {"ConcatFromSequence", concatSequence}};
}

} // namespace perf::onnx
