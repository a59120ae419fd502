#include "formats/legacy/Limits.h"

#include "formats/legacy/MlirText.h"
#include "formats/stablehlo/Lexer.h"

#include "llvm/ADT/StringMap.h"

using llvm::Error;
using llvm::StringRef;
using llvm::Twine;

namespace perf::legacy {

static constexpr size_t maxDepth = 256, maxRank = 64, maxOperators = 1000;
static constexpr size_t maxValues = 4'000'000;
/// A location's chain of callers is an alias for each of them.
static constexpr size_t maxAliasDepth = 4096, maxAliasTokens = 10'000'000;

/// Of a type whose sizes start `text`, as in "2x?xf32".
static size_t rankOf(StringRef text) {
  return text.take_front(text.find_first_not_of("0123456789?[]x ")).count('x');
}

static bool isOperator(StringRef token) {
  return token == "+" || token == "*" || token == "mod" ||
         token == "floordiv" || token == "ceildiv" ||
         (token.front() == '-' && token != "->");
}

namespace {

/// What an alias stands for, with the aliases in it written out.
struct Expansion {
  size_t depth = 0, tokens = 0;
};

class Checker {
public:
  Checker(StringRef file, StringRef text) : source{file, text}, lexer(text) {}

  Error run() {
    while (!lexer.atEnd()) {
      if (open.empty() && lexer.startsLine() && alias && alias->tokens > 1)
        alias = nullptr;
      token = lexer.take();
      if (Error error = visit())
        return error;
    }
    return Error::success();
  }

private:
  Error check(size_t count, size_t limit, const char *what,
              const char *fix) const {
    if (count <= limit)
      return Error::success();
    return makeError(source.locate(token.begin()), "this passes the limit of " +
                                                       Twine(limit) + " " +
                                                       what + "; " + fix);
  }

  Error visit() {
    if (alias)
      ++alias->tokens;
    switch (token.front()) {
    case '<':
      return lexer.peek() == "=" ? Error::success() : enter();
    case '(':
    case '[':
    case '{':
      return enter();
    case '>':
      if (open.ends_with('<'))
        open.pop_back();
      return Error::success();
    case ')':
    case ']':
    case '}':
      open.resize(StringRef(open).rtrim('<').size());
      if (!open.empty())
        open.pop_back();
      return Error::success();
    case ',':
    case ':':
    case '=':
      operators = 0;
      return Error::success();
    case '#':
    case '!':
      return visitAlias();
    case '%':
      values += lexer.peek() == "=" ? 1 : 0;
      return check(values, maxValues, "named values", "cost a part of it");
    default:
      return visitWord();
    }
  }

  Error enter() {
    open += token.front();
    if (alias)
      alias->depth = std::max(alias->depth, open.size());
    return check(open.size(), maxDepth, "levels of nested brackets",
                 "flatten the program");
  }

  Error visitWord() {
    if (lexer.peek() == "<" &&
        (token == "tensor" || token == "memref" || token == "vector"))
      return check(rankOf(lexer.rest().drop_front()), maxRank,
                   "ranks in a type", "merge some of them");
    operators += isOperator(token) ? 1 : 0;
    return check(operators, maxOperators, "operators in an expression",
                 "simplify it");
  }

  Error visitAlias() {
    if (open.empty() && lexer.peek() == "=") {
      alias = &(aliases[token] = {});
      return Error::success();
    }
    if (!alias)
      return Error::success();
    const Expansion inner = aliases.lookup(token);
    alias->depth = std::max(alias->depth, open.size() + inner.depth);
    alias->tokens += inner.tokens;
    constexpr const char *fix = "have fewer aliases refer to each other";
    if (Error error = check(alias->depth, maxAliasDepth,
                            "levels of brackets through aliases", fix))
      return error;
    return check(alias->tokens, maxAliasTokens,
                 "tokens in an alias that is written out", fix);
  }

  const Outline source;
  stablehlo::Lexer lexer;
  StringRef token;
  /// The brackets that are open, the innermost last.
  std::string open;
  /// An affine expression has no comma, colon or equals sign, so its operators
  /// are counted from the last of those.
  size_t operators = 0;
  size_t values = 0;
  llvm::StringMap<Expansion> aliases;
  /// The one that is being defined.
  Expansion *alias = nullptr;
};

} // namespace

Error checkLimits(StringRef file, StringRef text) {
  return Checker(file, text).run();
}

} // namespace perf::legacy
