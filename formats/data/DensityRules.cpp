#include "formats/data/DensityRules.h"

#include "cost-models/graph/Builder.h"
#include "formats/data/DataFile.h"
#include "support/QuantityText.h"
#include "support/Suggest.h"
#include "support/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

#include <map>

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf::data {

using sparse::Nonzeros;
using sparse::Sides;

bool needsConstants(StringRef entry) {
  return entry.split('=').second.trim().equals_insensitive("measured");
}

namespace {

/// The first three are those of `TensorKind`.
enum Target : uint8_t {
  Activation,
  Parameter,
  Cache,
  Weight,
  Input,
  First,
  Second,
  Argument
};
constexpr StringRef targetNames[] = {"activation", "parameter", "cache",
                                     "weight",     "input",     "first",
                                     "second",     "arg0"};

/// The layers that got one pattern, and the range of their densities.
struct Found {
  std::vector<std::string> layers;
  double least = 1, most = 0;
};

/// One entry, while it is applied.
class Rule {
public:
  Rule(StringRef entry, Graph &graph, const Constants &constants)
      : entry(entry), graph(graph), constants(constants) {}

  Error parse(unsigned arguments);
  Error apply();
  std::string sentence() const;

private:
  Error fail(const Twine &message, std::vector<Note> notes = {}) const {
    return makeError({"--density " + entry.str()}, message, std::move(notes));
  }
  Error parseValue(StringRef text);
  bool selects(const GraphOp &op, unsigned factor) const;
  Error applyTo(GraphOp &op, unsigned factor);
  Expected<std::optional<Density>> densityFor(const GraphOp &op,
                                              unsigned factor, Sides sides);
  Error explainNoMatch(bool matchedLayer) const;

  StringRef entry;
  Graph &graph;
  const Constants &constants;

  StringRef layers;
  Target target = Weight;
  unsigned argument = 0;
  /// With neither of these, the constants are measured.
  std::optional<Density> density;
  std::optional<Nonzeros> file;

  bool hasParameters = false;
  std::map<std::string, Found> found;
  /// The layers that it selects and leaves alone, and why the first was.
  std::vector<std::string> misfits, valueless, compound;
  std::optional<Note> firstMisfit;
};

} // namespace

Error Rule::parseValue(StringRef text) {
  if (needsConstants(entry))
    return Error::success();
  Error error = sparse::parseDensity(text).moveInto(density);
  if (!error)
    return error;
  std::string why;
  llvm::handleAllErrors(std::move(error), [&](const LocatedError &cause) {
    why = cause.message;
  });
  if (llvm::sys::fs::exists(text) || text.ends_with_insensitive(".npy") ||
      text.ends_with_insensitive(".mtx"))
    return readDataFile(text.str()).moveInto(file);
  return fail(why);
}

Error Rule::parse(unsigned arguments) {
  const auto [subject, value] = entry.split('=');
  if (value.trim().empty())
    return fail("expected [LAYERS:]TENSOR=DENSITY, as in weight=2:4 or "
                "'conv*:input=0.4'");
  StringRef tensor = subject;
  if (subject.contains(':'))
    std::tie(layers, tensor) = subject.rsplit(':');
  layers = layers.trim();
  const std::string name = tensor.trim().rtrim("sS").lower();
  if (StringRef number = name;
      number.consume_front("arg") && !number.getAsInteger(10, argument)) {
    target = Argument;
    if (argument >= arguments)
      return fail("the workload has no " + name,
                  {{{}, "name a layer's tensor, as in conv1:input=0.4"}});
  } else if (const auto *known = llvm::find(targetNames, name);
             known != std::end(targetNames)) {
    target = Target(known - targetNames);
  } else {
    return fail("unknown tensor '" + tensor + "'; " +
                suggest(name, targetNames));
  }
  return parseValue(value.trim());
}

static bool multiplies(const GraphOp &op) {
  return sparse::contractionOf(op) ||
         (op.kernel && (std::holds_alternative<GroupedMatmul>(*op.kernel) ||
                        std::holds_alternative<Attention>(*op.kernel)));
}

static bool isParameter(const Graph &graph, const GraphOp &op,
                        unsigned factor) {
  return graph.tensors[op.inputs[factor]].kind == TensorKind::Parameter;
}

bool Rule::selects(const GraphOp &op, unsigned factor) const {
  const bool first = isParameter(graph, op, 0);
  const bool second = isParameter(graph, op, 1);
  const unsigned weight = first && !second ? 0 : 1;
  switch (target) {
  case Weight:
    // A product of two activations has a weight only if it is asked for.
    return factor == weight &&
           (first || second || !hasParameters || op.name == layers);
  case Input:
    return factor != weight;
  case First:
  case Second:
    return factor == unsigned(target - First);
  case Argument:
    return op.inputs[factor] == argument;
  default:
    return graph.tensors[op.inputs[factor]].kind == TensorKind(target);
  }
}

Expected<std::optional<Density>>
Rule::densityFor(const GraphOp &op, unsigned factor, Sides sides) {
  if (density)
    return density;
  if (file) {
    if (const auto ranks = sparse::matchShape(file->shape, sides))
      return sparse::measure(*file, ranks);
    graph::Shape shape;
    for (const sparse::Side &side : sides)
      shape.push_back(side.size);
    return makeError(file->loc,
                     "this has the shape " + graph::shapeText(file->shape) +
                         ", and the tensor of " + op.name + " has " +
                         graph::shapeText(shape),
                     {{op.loc, "'--density " + entry.str() +
                                   "' selects this layer; give its own data, "
                                   "or name another"}});
  }
  std::optional<Nonzeros> values;
  if (constants)
    if (Error error = constants(op, factor).moveInto(values))
      return error;
  if (!values)
    return std::nullopt;
  // A constant may be reshaped or sliced on its way to the layer.
  std::optional<Sides> ranks = sparse::matchShape(values->shape, sides);
  if (!ranks && values->size() == sparse::lengthOf(sides, false) *
                                      sparse::lengthOf(sides, true))
    ranks = std::move(sides);
  return sparse::measure(*values, ranks);
}

static std::string patternName(const Density &density) {
  if (density.isDense())
    return "dense";
  if (density.pattern == Density::Uniform)
    return "uniform";
  if (density.pattern == Density::Banded)
    return "a band";
  if (density.pattern == Density::Structured)
    return sparse::densityText(density);
  return "blocks of " + std::to_string(density.rows) + "x" +
         std::to_string(density.columns);
}

Error Rule::applyTo(GraphOp &op, unsigned factor) {
  LoopNest *nest = sparse::contractionOf(op);
  const auto *experts = std::get_if<GroupedMatmul>(&*op.kernel);
  if (!nest && !(experts && factor == 1 && isParameter(graph, op, 1))) {
    if (compound.empty() || compound.back() != op.name)
      compound.push_back(op.name);
    return Error::success();
  }
  const Sides sides = nest ? sparse::sidesOf(*nest, factor)
                           : Sides{{experts->groups},
                                   {experts->depth, true},
                                   {experts->columns}};
  std::optional<Density> chosen;
  if (Error error = densityFor(op, factor, sides).moveInto(chosen))
    return error;
  if (!chosen) {
    valueless.push_back(op.name);
    return Error::success();
  }
  if (const auto why = sparse::whyNotFit(*chosen, sides)) {
    if (density) {
      misfits.push_back(op.name);
      if (!firstMisfit)
        firstMisfit = {op.loc, "'--density " + entry.str() +
                                   "' does not fit the tensor of " + op.name +
                                   ": " + *why};
      return Error::success();
    }
    // Padding has put the data's pattern out of step.
    chosen = Density{chosen->value};
  }
  (nest ? nest->inputs[factor].density
        : graph.tensors[op.inputs[factor]].density) = *chosen;
  Found &alike = found[patternName(*chosen)];
  if (alike.layers.empty() || alike.layers.back() != op.name)
    alike.layers.push_back(op.name);
  alike.least = std::min(alike.least, chosen->value);
  alike.most = std::max(alike.most, chosen->value);
  return Error::success();
}

Error Rule::explainNoMatch(bool matchedLayer) const {
  if (firstMisfit)
    return makeError(firstMisfit->loc, firstMisfit->message,
                     {{{},
                       "choose sizes that divide it, or give a plain "
                       "density such as 0.5"}});
  if (!valueless.empty())
    return fail("the workload holds no values for " + firstFew(valueless),
                {{{}, "give a .npy or Matrix Market file, or a number"}});
  if (!compound.empty())
    return fail("it selects only operands of attention or inputs of experts, "
                "in " +
                    firstFew(compound),
                {{{},
                  "save the estimate with -o, which takes those ops apart, "
                  "and give --density with that file"}});
  std::vector<StringRef> names;
  for (const GraphOp &op : graph.ops)
    if (multiplies(op))
      names.emplace_back(op.name);
  if (names.empty())
    return fail("the workload has no contraction");
  if (matchedLayer)
    return fail("no factor of a contraction is such a tensor",
                {{{}, "'first' and 'second' name the factors by their place"}});
  const std::optional<StringRef> near = closestMatch(layers, names);
  return fail("no contraction has a name like '" + layers + "'",
              {{{},
                near ? "did you mean '" + near->str() + "'?"
                     : "--report=FILE.csv lists the layers"}});
}

Error Rule::apply() {
  const auto contractions = llvm::make_filter_range(graph.ops, multiplies);
  hasParameters = llvm::any_of(contractions, [&](const GraphOp &op) {
    return isParameter(graph, op, 0) || isParameter(graph, op, 1);
  });
  // A name may have brackets of its own, and so be no valid pattern.
  const std::optional<llvm::GlobPattern> pattern =
      llvm::expectedToOptional(llvm::GlobPattern::create(layers));
  bool matchedLayer = false;
  for (GraphOp &op : contractions) {
    if (!layers.empty() && op.name != layers &&
        !(pattern && pattern->match(op.name)))
      continue;
    matchedLayer = true;
    for (const unsigned factor : {0U, 1U})
      if (selects(op, factor))
        if (Error error = applyTo(op, factor))
          return error;
  }
  return found.empty() ? explainNoMatch(matchedLayer) : Error::success();
}

std::string Rule::sentence() const {
  std::vector<std::string> parts;
  for (const auto &[pattern, alike] : found) {
    const std::string least = formatNumber(alike.least);
    const std::string most = formatNumber(alike.most);
    if (density)
      parts.push_back(firstFew(alike.layers));
    else
      parts.push_back(pattern + " (density " + least +
                      (least == most ? "" : " to " + most) + ") in " +
                      firstFew(alike.layers));
  }
  std::string text = "--density " + entry.str() +
                     (density ? " applies to " : " finds ") +
                     llvm::join(parts, "; ") + ".";
  if (!misfits.empty())
    text += " It does not fit " + firstFew(misfits) + ".";
  if (!valueless.empty())
    text += " The workload holds no values for " + firstFew(valueless) + ".";
  if (!compound.empty())
    text += " It does not reach inside " + firstFew(compound) + ".";
  return text;
}

Expected<std::vector<std::string>>
applyDensityRules(Graph &graph, llvm::ArrayRef<std::string> entries,
                  unsigned arguments, const Constants &constants) {
  std::vector<std::string> sentences;
  for (const StringRef entry : entries) {
    Rule rule(entry.trim(), graph, constants);
    if (Error error = rule.parse(arguments))
      return error;
    if (Error error = rule.apply())
      return error;
    sentences.push_back(rule.sentence());
  }
  sparse::settleStoredDensities(graph);
  return sentences;
}

} // namespace perf::data
