#include "formats/stablehlo/Arguments.h"

#include "formats/Functions.h"
#include "formats/stablehlo/Lexer.h"
#include "support/Suggest.h"

#include "llvm/Support/MathExtras.h"

namespace perf::stablehlo {

/// For each argument, its sizes as JAX was given them, such as "b" or "8*h+1".
/// They survive only in the messages of its assertions.
static std::vector<std::vector<StringRef>>
symbolicShapes(const Function &entry) {
  std::vector<std::vector<StringRef>> shapes(entry.arguments.size());
  StringRef text;
  for (const Op &op : entry.body.ops)
    if (text.empty())
      text = op.word({"error_message"}).split("shapes specifications: ").second;
  for (const auto [argument, sizes] : llvm::zip(entry.arguments, shapes)) {
    if (!llvm::is_contained(argument.type.shape, dynamicSize))
      continue;
    text = text.split(".shape = ").second;
    Lexer lexer(text);
    while (lexer.accept("(") || lexer.accept(",")) {
      const char *begin = lexer.peek().data();
      while (!lexer.atEnd() && lexer.peek() != "," && lexer.peek() != ")")
        lexer.takeGroup();
      if (lexer.peek().data() != begin)
        sizes.emplace_back(begin, lexer.peek().data() - begin);
    }
    if (sizes.size() != argument.type.shape.size())
      return std::vector<std::vector<StringRef>>(shapes.size());
  }
  return shapes;
}

/// Works out a sum of products. If it cannot, `missing` may name a variable.
static std::optional<int64_t> evaluate(StringRef formula, const Dims &dims,
                                       StringRef &missing) {
  if (formula.empty() || formula.find_first_of("(^") != StringRef::npos)
    return std::nullopt;
  int64_t sum = 0;
  for (Lexer lexer(formula); !lexer.atEnd();) {
    lexer.accept("+");
    int64_t term = lexer.accept("-") ? -1 : 1;
    do {
      const StringRef token = lexer.take();
      std::optional<int64_t> factor = 0;
      if (token.getAsInteger(10, *factor))
        factor = dims.find(token);
      if (!factor)
        missing = token;
      if (!factor || llvm::MulOverflow(term, *factor, term))
        return std::nullopt;
    } while (lexer.accept("*"));
    if (llvm::AddOverflow(sum, term, sum))
      return std::nullopt;
  }
  return sum;
}

static llvm::Expected<int64_t> bindSize(const Dims &dims, const SourceLoc &loc,
                                        const std::string &argument,
                                        size_t rank, StringRef formula) {
  const std::string own = argument + "." + std::to_string(rank);
  StringRef missing;
  const std::optional<int64_t> named = evaluate(formula, dims, missing);
  std::optional<int64_t> size = dims.find(own);
  if (size && named && size != named)
    return makeError(loc, "--dim gives two sizes to " + own + ", which is '" +
                              formula + "'");
  if (!size)
    size = named;
  if (!size && rank == 0)
    size = dims.find("batch");
  if (size)
    return *size;
  if (missing.empty())
    missing = rank == 0 ? StringRef("batch") : own;
  return dims.require(missing, loc,
                      "dimension " + llvm::Twine(rank) + " of " + argument);
}

/// The tokens after `key =` in a dictionary.
static Lexer valueOf(StringRef dictionary, StringRef key) {
  Lexer lexer(dictionary);
  while (!lexer.atEnd() && (lexer.take() != key || !lexer.accept("=")))
    ;
  return lexer;
}

llvm::Expected<std::vector<Input>> bindArguments(const Module &module,
                                                 const Function &entry,
                                                 const ImportOptions &options) {
  const auto formulas = symbolicShapes(entry);
  std::vector<Input> inputs;
  for (const auto [number, argument] : llvm::enumerate(entry.arguments)) {
    const SourceLoc loc = module.locate(argument.name);
    const std::string name = "arg" + std::to_string(number);
    if (argument.type.form == Type::Tuple)
      return makeError(loc, name + " is a tuple; export the function with its "
                                   "tensors as separate arguments");
    Input &input = inputs.emplace_back();
    input.shape = argument.type.shape;
    input.type = argument.type.element;
    for (const auto [rank, size] : llvm::enumerate(input.shape))
      if (size == dynamicSize)
        if (llvm::Error error =
                bindSize(options.dims, loc, name, rank,
                         formulas[number].empty() ? "" : formulas[number][rank])
                    .moveInto(size))
          return error;
    if (input.shape.empty() && input.type.kind == ElementType::Integer) {
      const Lexer own = valueOf(argument.attributes, "jax.global_constant");
      input.name = own.atEnd() ? name : unquoted(own.peek()).str();
      input.value = options.dims.find(input.name);
      const unsigned bits = input.type.bits;
      if (input.value >= largestKnown ||
          (input.value && !llvm::isUIntN(bits, *input.value)))
        return makeError(loc, "the value that --dim gives to " + input.name +
                                  " is too large for its type");
    }
    if (Lexer kind = valueOf(argument.attributes, "perf.kind");
        kind.accept("#perf.kind") && kind.accept("<")) {
      input.kind = kindNamed(kind.peek());
      if (!input.kind)
        return makeError(loc, "'" + kind.peek() + "' is no kind; " +
                                  suggest(kind.peek(), kindNames));
    }
  }

  for (const StringRef text : options.kinds) {
    llvm::Expected<KindSetting> setting =
        parseKindSetting(text, entry.name, inputs.size());
    if (!setting)
      return makeError({"--kind"}, toString(setting.takeError()));
    inputs[setting->argument].kind = setting->kind;
  }
  return inputs;
}

std::string inferKinds(const Translator &trial, std::vector<Input> &inputs) {
  const bool hasMatrix = llvm::any_of(
      inputs, [](const Input &input) { return input.shape.size() > 1; });
  InferredKinds byKind;
  for (const auto [number, input, use] : llvm::enumerate(inputs, trial.uses)) {
    if (input.kind)
      continue;
    const UntoldArgument untold{
        !input.shape.empty() && (input.shape.size() == 1 || use.isBroadcast),
        input.type.kind != ElementType::Integer, input.type.bits == 32};
    input.kind = use.kind.value_or(
        defaultKind(untold, hasMatrix, trial.hasIntegerContraction));
    byKind[unsigned(*input.kind)].push_back(number);
  }
  return describeKinds(byKind);
}

} // namespace perf::stablehlo
