#include "formats/stablehlo/Translator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace perf::stablehlo {

const Rule *findRule(StringRef name) {
  static const llvm::StringMap<const Rule *> rules = [] {
    llvm::StringMap<const Rule *> all;
    for (const ArrayRef<Rule> table :
         {controlRules(), movementRules(), computeRules(), elementwiseRules()})
      for (const Rule &rule : table)
        all[rule.name] = &rule;
    return all;
  }();
  name = shortName(name);
  if (const Rule *rule = rules.lookup(name))
    return rule;
  // chlo has a broadcasting twin of each binary op.
  return name.consume_front("broadcast_") && scalarWorkOf(name)
             ? rules.lookup(name)
             : nullptr;
}

Values applyRule(const Rule &rule, Step step) {
  step.name = rule.name;
  if (step.in.size() < rule.operands || step.op.results.size() < rule.results)
    return step.fail("needs at least " + llvm::Twine(rule.operands) +
                     " operands and " + llvm::Twine(rule.results) + " results");
  return rule.apply(step);
}

static constexpr unsigned deepest = 200;
/// An op and its result are a step each.
static constexpr uint64_t mostOps = 1'000'000, mostSteps = 2 * mostOps;

using Sizes = llvm::DenseMap<const Function *, uint64_t>;

/// The fewest steps that a call of `function` takes, or else just over the
/// limit.
static uint64_t leastSteps(const Module &module, const Function &function,
                           Sizes &known, unsigned depth = 0) {
  if (!known.try_emplace(&function, 0).second || depth > deepest)
    return known[&function];
  uint64_t steps = function.values + function.body.ops.size() - 1;
  for (const Op &op : function.body.ops)
    if (shortName(op.name) == "call")
      if (const Function *callee = module.find(op.word({"callee", "@"})))
        steps += leastSteps(module, *callee, known, depth + 1);
  return known[&function] = std::min(steps, mostSteps + 1);
}

static void refuseSize(graph::Builder &builder) {
  builder.fail("the workload has more than " + llvm::Twine(mostOps) +
               " ops once its calls are inlined; cost a part of it");
}

bool Translator::isRunning(const Function &function) const {
  return llvm::is_contained(running, &function);
}

Values Translator::call(const Function &function, ArrayRef<Value> arguments,
                        std::string scope) {
  if (Sizes known;
      running.empty() && leastSteps(module, function, known) > mostSteps)
    refuseSize(builder);
  Frame own{Values(function.values), std::move(scope)};
  steps += function.values;
  Frame *caller = std::exchange(frame, &own);
  running.push_back(&function);
  Values results = run(function.body, arguments);
  running.pop_back();
  frame = caller;
  return results;
}

Values Translator::run(const Step &step, const Region &region,
                       ArrayRef<Value> arguments) {
  Values results = run(region, arguments);
  builder.at(module.locate(step.op.name), nameOf(step.op));
  return results;
}

Values Translator::run(const Region &region, ArrayRef<Value> arguments) {
  if (region.arguments.size() != arguments.size())
    builder.fail("a body that takes " + llvm::Twine(region.arguments.size()) +
                 " arguments is given " + llvm::Twine(arguments.size()));
  else if (region.ops.empty() || shortName(region.ops.back().name) != "return")
    builder.fail("the body does not end in a return");
  else if (depth >= deepest)
    builder.fail("calls and regions are nested over " + llvm::Twine(deepest) +
                 " deep; flatten the program");
  if (builder.failed())
    return {};
  for (const auto [slot, value] : llvm::zip(region.arguments, arguments))
    frame->values[slot] = value;

  ++depth;
  Values values;
  for (const Op &op : region.ops) {
    values.clear();
    for (const unsigned operand : op.operands)
      values.push_back(frame->values[operand]);
    if (&op == &region.ops.back())
      break;
    builder.at(module.locate(op.name), nameOf(op));
    if (++steps > mostSteps)
      refuseSize(builder);
    const Step step{*this, builder, op, shortName(op.name), values};
    const Rule *rule = findRule(op.name);
    Values results =
        rule ? applyRule(*rule, step)
             : step.opaque("there is no cost model for '" + op.name + "'");
    mark(op);
    check(op, results);
    if (builder.failed())
      return {};
    llvm::move(results, frame->values.begin() + op.firstResult);
  }
  --depth;
  return values;
}

/// Holds what was inferred against the types that the file declares.
void Translator::check(const Op &op, Values &results) {
  const auto fail = [&](const llvm::Twine &message) {
    builder.at(module.locate(op.name));
    builder.fail("'" + op.name + "' gives " + message);
  };
  if (results.size() != op.results.size())
    return fail(llvm::Twine(results.size()) + " results, not " +
                llvm::Twine(op.results.size()));
  for (const auto [result, type] : llvm::zip(results, op.results)) {
    if (!type.admits(result.tensor.shape) || result.tensor.elements() < 0)
      return fail("the shape " + graph::shapeText(result.tensor.shape) +
                  ", which is too large, or is not that of its type");
    result.tensor.type = type.element;
    result.serial = ++serials;
    result.isComplex = type.form == Type::Complex;
    if (result.facts.known &&
        std::ssize(*result.facts.known) != result.tensor.elements())
      result.facts.known.reset();
  }
}

std::string Translator::nameOf(const Op &op) const {
  constexpr size_t longest = 400;
  static constexpr StringRef plumbing[] = {
      "while", "body", "cond", "scan", "closed_call", "checkpoint", "vmap()"};
  const StringRef own = module.originOf(op.location).name;
  const bool isCall =
      llvm::is_contained<StringRef>({"call", "composite"}, shortName(op.name));
  // In a function that several layers call, JAX names ops from there on.
  std::string name = frame->scope;
  unsigned parts = 0;
  for (const StringRef part :
       llvm::split(own.take_front(longest).split('[').first, '/')) {
    if (part.empty() || part.starts_with("jit(") || part.starts_with("pjit(") ||
        llvm::is_contained(plumbing, part) || name.size() > longest)
      continue;
    name += (name.empty() ? "" : "/") + part.str();
    ++parts;
  }
  // A bare "add" says less than "add3".
  if (parts < 2 && frame->scope.empty() && !isCall)
    return "";
  return parts == 0 && !isCall ? name + "/" + shortName(op.name).str() : name;
}

size_t Translator::mark(const Op &op) {
  emitted.resize(builder.graph().ops.size(), {&op});
  return emitted.size();
}

void Translator::repeat(size_t begin, size_t end, int64_t factor) {
  for (size_t index = begin; index < end; ++index)
    if (llvm::MulOverflow(emitted[index].count, factor, emitted[index].count))
      builder.fail("an op in this loop runs 2^63 times or more");
}

std::pair<double, double> Translator::workOf(size_t begin, size_t end) const {
  double macs = 0, points = 0;
  for (size_t index = begin; index < end; ++index) {
    const std::optional<Kernel> &kernel = builder.graph().ops[index].kernel;
    double size = emitted[index].count;
    if (const auto *nest = kernel ? std::get_if<LoopNest>(&*kernel) : nullptr) {
      for (const Dim &dim : nest->dims)
        size *= dim.size;
      macs += size * nest->ops.macs;
    } else if (kernel && std::holds_alternative<GroupedMatmul>(*kernel)) {
      macs += size * std::get<GroupedMatmul>(*kernel).macs();
    }
    points += size;
  }
  return {macs, points};
}

void Translator::decide(const Value &value, TensorKind kind) {
  if (value.trace.argument && !uses[*value.trace.argument].kind)
    uses[*value.trace.argument].kind = kind;
}

void Translator::assume(const std::string &sentence) {
  if (assumed.insert(sentence).second)
    assumptions.push_back(sentence);
}

llvm::Expected<Imported> Translator::finish(Values results) {
  while (!results.empty()) {
    const Value result = std::move(results.back());
    results.pop_back();
    if (result.tuple)
      llvm::append_range(results, std::exchange(tuples[*result.tuple], {}));
    else
      builder.keep(result.tensor);
    if (result.trace.isUpdated && result.trace.argument)
      uses[*result.trace.argument].kind = TensorKind::Cache;
  }
  llvm::Expected<Graph> graph = builder.finish();
  if (!graph)
    return graph.takeError();
  for (const auto [op, source] : llvm::zip(graph->ops, emitted)) {
    op.count = source.count;
    if (const Origin origin = module.originOf(source.op->location);
        !origin.file.empty())
      op.loc = {origin.file.str(), origin.line, origin.column};
  }
  llvm::erase_if(graph->ops, [](const GraphOp &op) { return op.count == 0; });
  return Imported{std::move(*graph), std::move(assumptions)};
}

Values Step::fail(const llvm::Twine &message) const {
  builder.fail("'" + op.name + "' " + message);
  return {};
}

int64_t Step::integer(Keys keys, std::optional<int64_t> otherwise) const {
  return list(keys, 1, otherwise).front();
}

Integers Step::list(Keys keys, size_t length,
                    std::optional<int64_t> otherwise) const {
  const StringRef text = op.find(keys);
  std::optional<Integers> numbers = integersOf(text);
  if (numbers && numbers->size() == 1 && text.starts_with("dense"))
    numbers->resize(length, int64_t(numbers->front()));
  if (numbers && numbers->size() == length &&
      llvm::all_of(*numbers, [](int64_t number) {
        return number > -largestKnown && number < largestKnown;
      }))
    return *numbers;
  if (!text.empty() || !otherwise)
    fail("needs " + llvm::Twine(length) + " whole numbers below 2^61 in '" +
         *keys.begin() + "'");
  return Integers(length, otherwise.value_or(1));
}

Axes Step::axesOf(StringRef text, unsigned rank) const {
  const std::optional<Integers> numbers =
      text.empty() ? Integers() : integersOf(text);
  if (numbers && llvm::all_of(*numbers, [&](int64_t number) {
        return number >= 0 && number < rank &&
               llvm::count(*numbers, number) == 1;
      }))
    return {numbers->begin(), numbers->end()};
  fail("needs distinct dimensions below " + llvm::Twine(rank));
  return {};
}

unsigned Step::axis(Keys keys, unsigned rank) const {
  const Axes found = axes(keys, rank);
  if (found.size() == 1)
    return found.front();
  fail("needs one dimension in '" + *keys.begin() + "'");
  return 0;
}

Integers Step::sizes(unsigned operand, size_t length) const {
  const Facts &facts = in[operand].facts;
  if (facts.known && facts.known->size() == length)
    return *facts.known;
  if (facts.known)
    fail("needs " + llvm::Twine(length) + " sizes in operand " +
         llvm::Twine(operand));
  else if (!facts.unbound.empty())
    builder.fail("a size depends on " + facts.unbound + ", which has no value",
                 {{{}, "bind it with --dim " + facts.unbound.str() + "=N"}});
  else
    fail("has sizes that depend on the data; export it with static shapes");
  return Integers(length, 1);
}

Value Step::made(Tensor result) const {
  Value value{std::move(result)};
  for (const Value &operand : in) {
    value.trace.isDependent |= operand.trace.isDependent;
    value.trace.isComputed |= operand.trace.isComputed;
    if (value.tensor.elements() <= mostKnownElements &&
        !operand.facts.unbound.empty())
      value.facts.unbound = operand.facts.unbound;
  }
  return value;
}

Value Step::moved(Tensor result) const {
  Value value = made(std::move(result));
  value.trace = in[0].trace;
  return value;
}

Tensor Step::writable(const Tensor &source) const {
  if (source.repeated == 0 && builder.kindOf(source) != TensorKind::Parameter)
    return source;
  std::vector<Dim> dims;
  std::vector<IndexExpr> index;
  for (const int64_t size : source.shape) {
    index.push_back({IndexTerm{unsigned(dims.size())}});
    dims.push_back({"D" + std::to_string(dims.size()), size});
  }
  return builder.nest("fill", dims, {{source, index}}, index, source.type, {});
}

Values Step::opaque(const llvm::Twine &reason) const {
  std::vector<Tensor> inputs, results;
  for (const Value &operand : in)
    inputs.push_back(operand.tensor);
  const Integers shapes =
      integersOf(op.find({"indices_of_shape_operands"})).value_or(Integers());
  for (const auto [index, type] : llvm::enumerate(op.results)) {
    Shape shape = type.shape;
    if (llvm::is_contained(shape, dynamicSize)) {
      const auto *like =
          llvm::find_if(in, [&, &type = type](const Value &each) {
            return type.admits(each.tensor.shape);
          });
      if (index < shapes.size() && uint64_t(shapes[index]) < in.size()) {
        shape = sizes(shapes[index], shape.size());
      } else if (like != in.end()) {
        shape = like->tensor.shape;
        translator.assume("A result of '" + op.name.str() +
                          "' is taken to have the shape of its operand.");
      } else {
        return fail("is not modelled, so its dynamic sizes cannot be worked "
                    "out; export it with static shapes");
      }
    }
    results.push_back({0, std::move(shape), type.element});
  }
  Values values;
  for (Tensor &result : builder.opaque(name, reason.str(), inputs, results))
    values.push_back({std::move(result), made({}).trace});
  return values;
}

ScalarOps Step::workOfRegion(unsigned index) const {
  constexpr ScalarOps one{.simple = 1};
  if (index >= op.regions.size())
    return scalarWorkOf(shortName(op.word({"applies"}))).value_or(one);
  ScalarOps sum;
  for (const Op &each : op.regions[index].ops) {
    const StringRef own = shortName(each.name);
    if (own == "return" || own == "constant")
      continue;
    const ScalarOps work = scalarWorkOf(own).value_or(one);
    sum.simple += work.simple;
    sum.divides += work.divides;
    sum.exps += work.exps;
  }
  return sum;
}

} // namespace perf::stablehlo
