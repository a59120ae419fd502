// Reads the structure of a module. Only functions, `while` and `reduce` have
// rules of their own: in any other op, names are operands, `key = value` is an
// attribute, and the types follow a colon.

#include "formats/stablehlo/Lexer.h"
#include "formats/stablehlo/Syntax.h"

#include "llvm/ADT/STLExtras.h"

namespace perf::stablehlo {

/// Such as "f8E4M3FN", "ui32" or "index".
static bool readElement(StringRef text, Type &type) {
  type.isUnsigned = text.consume_front("u");
  text.consume_front("s");
  if (text == "index" || text == "tf32") {
    type.element = text == "index" ? ElementType{ElementType::Integer, 64}
                                   : ElementType{ElementType::Float, 19};
    return true;
  }
  const std::optional<ElementType> element = ElementType::parse(
      (type.isUnsigned && !text.starts_with("i") ? "i" : "") +
      text.split('E').first.str());
  type.element = element.value_or(ElementType());
  return element.has_value();
}

namespace {
/// After the first failure the text seems to end, so every loop does.
class Parser {
public:
  explicit Parser(const SourceFile &file) : lexer(file.contents) {
    module.path = file.path;
    for (StringRef rest = file.contents;;) {
      module.lines.push_back(rest.data());
      const size_t end = rest.find('\n');
      if (end == StringRef::npos)
        break;
      rest = rest.drop_front(end + 1);
    }
  }

  llvm::Expected<Module> run() {
    while (!lexer.atEnd()) {
      if (lexer.rest().starts_with("{-#")) {
        // The weights' values.
        const size_t end = lexer.rest().rfind("#-}");
        lexer = Lexer(lexer.rest().substr(end));
        if (end == StringRef::npos)
          expected("'#-}'");
        lexer = Lexer(lexer.rest().substr(3));
      } else if (lexer.peek().starts_with("#")) {
        readAlias();
      } else {
        Region outside;
        readStatement(outside);
      }
    }
    if (failure)
      return makeError(failure->loc, failure->message, failure->notes);
    return std::move(module);
  }

private:
  void fail(StringRef where, const llvm::Twine &message,
            std::vector<Note> notes = {}) {
    if (!failure)
      failure.emplace(module.locate(where), message.str(), std::move(notes));
    lexer = Lexer(lexer.rest().take_back(0));
  }

  void expected(const llvm::Twine &what) {
    constexpr size_t mostLetters = 40;
    // The last word of a file that was cut is often only part of one.
    if (lexer.rest() == lexer.peek())
      fail(lexer.rest(), "the file ends early; expected " + what,
           {{{}, "it may be truncated; export or copy it again"}});
    else
      fail(lexer.peek(), "expected " + what + ", found '" +
                             lexer.peek().take_front(mostLetters) + "'");
  }

  void expect(StringRef token) {
    if (!lexer.accept(token))
      expected("'" + token + "'");
  }

  /// Calls `read` for each item between commas, and takes `close`.
  void readList(StringRef close, llvm::function_ref<void()> read) {
    if (lexer.accept(close))
      return;
    do
      read();
    while (lexer.accept(","));
    expect(close);
  }

  /// Takes a token or a bracketed group, and gives `op` what it holds.
  StringRef readGroup(Op *op = nullptr) {
    const char *begin = lexer.peek().data();
    std::string closers;
    size_t braces = 0;
    StringRef token;
    do {
      if (lexer.atEnd() ||
          (lexer.closes() && !StringRef(closers).ends_with(lexer.peek()))) {
        expected(closers.empty()
                     ? "more of the op"
                     : "'" + closers.substr(closers.size() - 1) + "'");
        return "";
      }
      if (lexer.opens())
        closers += ")]}>"[StringRef("([{<").find(lexer.peek())];
      else if (lexer.closes())
        closers.pop_back();
      const StringRef from = lexer.rest();
      token = lexer.take();
      braces += int(token == "{") - int(token == "}");
      if (!op)
        continue;
      const unsigned depth = closers.size();
      if (token.starts_with("%")) {
        // A name with a type declares an argument of a region.
        if (braces == 0 && (depth == 0 || lexer.peek() != ":"))
          op->operands.push_back(use(token));
      } else if (token == "applies" || lexer.accept("=")) {
        op->attributes.push_back({token, lexer.rest(), depth});
      } else if (token == "dense") {
        op->attributes.push_back({token, from, depth});
      }
    } while (!closers.empty());
    return {begin, size_t(token.end() - begin)};
  }

  StringRef readLocation() { return lexer.accept("loc") ? readGroup() : ""; }

  void readAlias() {
    const StringRef name = lexer.take();
    expect("=");
    if (lexer.peek() == "loc") {
      const Origin origin = module.originOf(readLocation());
      module.origins[name] = origin;
      return;
    }
    do
      readGroup();
    while (!lexer.atEnd() && !lexer.startsLine());
  }

  Type readType() {
    Type type;
    const bool isTensor = lexer.accept("tensor");
    const StringRef start = lexer.rest();
    if (isTensor) {
      if (lexer.peek() != "<")
        expected("'<'");
      StringRef text = readGroup().substr(1).ltrim();
      while (text.starts_with("?") ||
             (!text.empty() && llvm::isDigit(text[0]))) {
        int64_t &size = type.shape.emplace_back(dynamicSize);
        if ((!text.consume_front("?") && text.consumeInteger(10, size)) ||
            !text.consume_front("x") || type.shape.size() > maxRank) {
          fail(start, "expected at most " + llvm::Twine(maxRank) +
                          " sizes below 2^63, as in tensor<2x?xf32>");
          return type;
        }
      }
      Lexer inner(text);
      if (inner.peek() == "*")
        fail(start, "the tensor has no rank; export it with ranked shapes");
      if (inner.accept("complex"))
        type.form = Type::Complex;
      if (type.form == Type::Complex || inner.accept("!quant.uniform"))
        inner.take();
      if (!readElement(inner.peek(), type))
        fail(start, "expected elements such as f32 or i8, of up to 64 bits");
      if (type.form == Type::Complex)
        type.element = {ElementType::Float,
                        std::min(2 * type.element.bits, 64U)};
    } else if (lexer.peek() == "tuple" ||
               (lexer.peek().starts_with("!") && lexer.peek().contains('.'))) {
      type.form = lexer.take() == "tuple" ? Type::Tuple : Type::Token;
      if (lexer.peek() == "<")
        readGroup();
    } else if (readElement(lexer.peek(), type)) {
      lexer.take();
    } else {
      expected("a type");
    }
    return type;
  }

  /// One type, or a list in parentheses, each perhaps with a dictionary.
  std::vector<Type> readResultTypes() {
    if (!lexer.accept("("))
      return {readType()};
    std::vector<Type> types;
    readList(")", [&] {
      types.push_back(readType());
      if (lexer.peek() == "{")
        readGroup();
    });
    return types;
  }

  /// What follows an op's colon. Without an arrow, the results come last.
  std::vector<Type> readSignature(size_t results) {
    std::vector<Type> types = readResultTypes();
    while (lexer.accept(","))
      types.push_back(readType());
    if (lexer.accept("->"))
      return readResultTypes();
    if (types.size() > results)
      types.erase(types.begin(), types.end() - results);
    return types;
  }

  StringRef readName() {
    if (!lexer.peek().starts_with("%"))
      expected("a name such as %0");
    return lexer.take();
  }

  unsigned define(StringRef name, unsigned count = 1) {
    if (!visible.try_emplace(name, values, count).second)
      fail(name, "'" + name + "' is defined twice");
    defined.push_back(name);
    return std::exchange(values, values + count);
  }

  unsigned use(StringRef token) {
    const auto [name, suffix] = token.split('#');
    const auto [first, count] = visible.lookup(name);
    unsigned index = 0;
    if ((!suffix.empty() && suffix.getAsInteger(10, index)) || index >= count) {
      if (lexer.atEnd())
        expected("more of the op");
      fail(token, "'" + token + "' is not defined before this use");
    }
    return first + index;
  }

  /// "(%a: type, ...)". A declaration gives only types.
  void readArguments(std::vector<Argument> &arguments) {
    expect("(");
    readList(")", [&] {
      Argument &argument = arguments.emplace_back();
      if (lexer.peek().starts_with("%")) {
        argument.name = lexer.take();
        expect(":");
      }
      argument.type = readType();
      if (lexer.peek() == "{")
        argument.attributes = readGroup();
      readLocation();
    });
  }

  /// A label adds to `arguments`.
  Region readRegion(std::vector<Argument> &arguments) {
    constexpr unsigned deepest = 64;
    if (++nesting > deepest)
      fail(lexer.peek(), "regions are nested over " + llvm::Twine(deepest) +
                             " deep; flatten the program");
    expect("{");
    if (lexer.peek().starts_with("^")) {
      lexer.take();
      if (lexer.peek() == "(")
        readArguments(arguments);
      expect(":");
    }
    Region region;
    const size_t outer = defined.size();
    for (const Argument &argument : arguments)
      region.arguments.push_back(define(argument.name));
    while (!lexer.atEnd() && lexer.peek() != "}")
      readStatement(region);
    expect("}");
    for (; defined.size() > outer; defined.pop_back())
      visible.erase(defined.back());
    --nesting;
    return region;
  }

  void readFunction(bool isGeneric) {
    Function function;
    auto outer = std::exchange(visible, {});
    const unsigned outerValues = std::exchange(values, 0);
    if (isGeneric) {
      Op op;
      readGeneric(op, function.arguments);
      function.name = op.word({"sym_name"});
      function.isPublic = op.word({"sym_visibility"}) != "private";
      if (!op.regions.empty())
        function.body = std::move(op.regions.front());
      Lexer dictionaries(op.find({"arg_attrs"}));
      for (Argument &argument : function.arguments)
        if (dictionaries.accept("[") || dictionaries.accept(","))
          argument.attributes = dictionaries.takeGroup();
    } else {
      if (!lexer.peek().starts_with("@"))
        function.isPublic = lexer.take() == "public";
      function.name = unquoted(lexer.take());
      readArguments(function.arguments);
      if (lexer.accept("->"))
        readResultTypes();
      if (lexer.accept("attributes"))
        readGroup();
      if (lexer.peek() == "{")
        function.body = readRegion(function.arguments);
    }
    readLocation();
    visible = std::move(outer);
    function.values = std::exchange(values, outerValues);
    if (function.body.ops.empty())
      return;
    if (!module.symbols.try_emplace(function.name, module.functions.size())
             .second)
      fail(function.name, "two functions are named '" + function.name + "'");
    module.functions.push_back(std::move(function));
  }

  /// `arguments` become those of the last region.
  void readGeneric(Op &op, std::vector<Argument> &arguments) {
    expect("(");
    readList(")", [&] { op.operands.push_back(use(readName())); });
    if (lexer.peek() == "<")
      readGroup(&op);
    if (lexer.accept("("))
      readList(")", [&] {
        arguments.clear();
        op.regions.push_back(readRegion(arguments));
      });
    if (lexer.peek() == "{")
      readGroup(&op);
    expect(":");
    op.results = readSignature(0);
  }

  void readWhile(Op &op) {
    std::vector<Argument> carried;
    expect("(");
    readList(")", [&] {
      carried.push_back({readName()});
      readLocation();
      expect("=");
      op.operands.push_back(use(readName()));
    });
    if (lexer.accept(":"))
      op.results = readSignature(carried.size());
    if (lexer.accept("attributes"))
      readGroup();
    for (const StringRef keyword : {"cond", "do"}) {
      expect(keyword);
      op.regions.push_back(readRegion(carried));
    }
  }

  /// An op that has no types ends where a line starts like another.
  bool atStatement() const {
    const StringRef token = lexer.peek();
    return token == "}" || token == "loc" ||
           (lexer.startsLine() &&
            (token == "return" || token == "call" || token.starts_with("\"") ||
             (llvm::isAlpha(token[0]) && token.contains('.'))));
  }

  void readPretty(Op &op, size_t results) {
    op.attributes.push_back({"", lexer.rest()});
    while (!lexer.atEnd() && lexer.peek() != ":" && !atStatement()) {
      if (StringRef("@\"[").contains(lexer.peek()[0]))
        op.attributes.push_back({lexer.peek().take_front(), lexer.rest()});
      readGroup(&op);
    }
    if (lexer.accept(":"))
      op.results = readSignature(results);
    if (shortName(op.name) != "reduce")
      return;
    // Inputs and initial values are written in pairs.
    std::vector<unsigned> operands;
    for (const size_t first : {0, 1})
      for (size_t index = first; index < op.operands.size(); index += 2)
        operands.push_back(op.operands[index]);
    op.operands = std::move(operands);
    if (lexer.accept("reducer")) {
      std::vector<Argument> arguments;
      while (lexer.peek() == "(")
        readArguments(arguments);
      op.regions.push_back(readRegion(arguments));
    }
  }

  void readStatement(Region &region) {
    std::vector<std::pair<StringRef, unsigned>> names;
    size_t results = 0;
    if (lexer.peek().starts_with("%"))
      readList("=", [&] {
        auto &[name, count] = names.emplace_back(readName(), 1);
        if (lexer.accept(":") && lexer.take().getAsInteger(10, count))
          expected("a count of results");
        results += count;
      });
    const bool isGeneric = lexer.peek().starts_with("\"");
    Op op{unquoted(lexer.peek())};
    if (!op.name.contains('.') &&
        !llvm::is_contained<StringRef>({"module", "call", "return"}, op.name))
      return expected("an op");
    constexpr unsigned mostWritten = 2'000'000;
    if (++statements > mostWritten)
      return fail(op.name, "the file passes the limit of " +
                               llvm::Twine(mostWritten) +
                               " ops; cost a part of it");
    lexer.take();
    if (op.name == "func.func")
      return readFunction(isGeneric);
    if (shortName(op.name) == "while")
      op.loopNumber = ++loops;

    std::vector<Argument> arguments;
    if (isGeneric) {
      readGeneric(op, arguments);
    } else if (op.name == "module" || op.name == "builtin.module") {
      if (lexer.peek().starts_with("@"))
        lexer.take();
      if (lexer.accept("attributes"))
        readGroup();
      readRegion(arguments);
    } else if (op.loopNumber != 0) {
      readWhile(op);
    } else {
      readPretty(op, results);
    }
    op.location = readLocation();
    if (op.results.size() < results && lexer.atEnd())
      expected("the op's types");
    if (!names.empty() && op.results.size() != results)
      fail(op.name, "'" + op.name + "' names " + llvm::Twine(results) +
                        " results, and gives the types of " +
                        llvm::Twine(op.results.size()));
    op.firstResult = values;
    for (const auto &[name, count] : names)
      define(name, count);
    values = op.firstResult + op.results.size();
    region.ops.push_back(std::move(op));
  }

  Lexer lexer;
  Module module;
  std::optional<LocatedError> failure;
  /// For each name, its first value and how many it has.
  llvm::StringMap<std::pair<unsigned, unsigned>> visible;
  std::vector<StringRef> defined;
  unsigned values = 0, nesting = 0, loops = 0, statements = 0;
};
} // namespace

llvm::Expected<Module> parseModule(const SourceFile &file) {
  return Parser(file).run();
}

} // namespace perf::stablehlo
