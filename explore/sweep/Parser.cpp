// Reads a condition, and checks its names and units.

#include "explore/sweep/Names.h"
#include "explore/sweep/Tree.h"
#include "explore/sweep/Values.h"
#include "support/Suggest.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <charconv>
#include <cmath>

using llvm::Error;
using llvm::StringRef;
using llvm::Twine;

namespace perf::explore {

namespace {
/// The powers of bytes, seconds, cycles, joules, area and length.
using Dimension = std::array<int, 6>;

struct Operand {
  Tree tree{Tree::Constant, {0}};
  Dimension dimension = {};
  bool isTruth = false;
  StringRef text;
  /// If it is a key alone.
  std::optional<Variable> variable;
};

/// After the first error it reads nothing more, and its results mean nothing.
class Parser {
public:
  Parser(const Sweep &sweep, const Condition &condition)
      : sweep(sweep), condition(condition), rest(condition.text) {}

  llvm::Expected<std::shared_ptr<const Tree>> run();

private:
  Operand fail(StringRef where, const Twine &message);
  bool take(StringRef sign);
  bool isOpen(const Operand &operand) const;
  Tree truthOf(Operand operand);
  void checkNumber(const Operand &operand);
  Operand join(Tree::Op op, Operand left, Operand right);
  Operand either();
  Operand both();
  Operand negation();
  Operand comparison();
  std::optional<Operand> wordEquality(const Operand &left);
  Operand sum();
  Operand product();
  Operand factor();
  Operand number();
  Operand key();

  const Sweep &sweep;
  const Condition &condition;
  StringRef rest;
  SourceLoc problemLoc;
  std::string problem;
};
} // namespace

static Dimension dimensionOf(std::optional<Measure> measure) {
  static constexpr Dimension dimensions[] = {{1},
                                             {1, 0, -1},
                                             {1, -1},
                                             {0, 1},
                                             {0, -1, 1},
                                             {0, 0, 0, 1},
                                             {-1, 0, 0, 1},
                                             {0, -1, 0, 1},
                                             {0, 0, 0, 0, 1},
                                             {0, 0, 0, 0, 0, 1}};
  return measure ? dimensions[unsigned(*measure)] : Dimension();
}

static Tree tabulate(const Variable &variable,
                     llvm::function_ref<double(const YamlNode &)> valueOf) {
  Tree tree{variable.axis ? Tree::Lookup : Tree::Constant};
  tree.axis = variable.axis.value_or(0);
  for (const YamlNode &value : variable.values)
    tree.table.push_back(valueOf(value));
  tree.rises = std::ranges::adjacent_find(tree.table, [](double a, double b) {
                 return !(a <= b);
               }) == tree.table.end();
  return tree;
}

static Tree node(Tree::Op op, Tree left, Tree right) {
  Tree tree{op};
  tree.operands.push_back(std::move(left));
  tree.operands.push_back(std::move(right));
  return tree;
}

static Tree opposite(Tree truth) {
  return node(Tree::Subtract, {Tree::Constant, {1}}, std::move(truth));
}

static bool hasNumber(const Tree &tree) {
  return !llvm::all_of(tree.table, [](double x) { return std::isnan(x); });
}

Operand Parser::fail(StringRef where, const Twine &message) {
  if (problem.empty()) {
    problem = message.str();
    problemLoc = condition.loc;
    if (problemLoc.column != 0 && where.data())
      problemLoc.column += where.data() - condition.text.data();
  }
  rest = rest.drop_front(rest.size());
  return {};
}

bool Parser::take(StringRef sign) {
  rest = rest.ltrim();
  if (llvm::isAlpha(sign[0]) &&
      rest.take_while(isNameLetter).size() != sign.size())
    return false;
  return rest.consume_front_insensitive(sign);
}

/// Whether its values are not known yet.
bool Parser::isOpen(const Operand &operand) const {
  return operand.variable && operand.variable->axis &&
         standsForAll(sweep.axes[*operand.variable->axis]);
}

Tree Parser::truthOf(Operand operand) {
  if (operand.isTruth)
    return std::move(operand.tree);
  bool isFlag = operand.variable.has_value();
  if (operand.variable)
    operand.tree = tabulate(*operand.variable, [&](const YamlNode &value) {
      const std::optional<bool> flag = llvm::expectedToOptional(value.asBool());
      isFlag &= flag.has_value();
      return double(flag.value_or(false));
    });
  if (!isFlag && !isOpen(operand))
    fail(operand.text, "'" + operand.text +
                           "' is neither true nor false; compare it with "
                           "something");
  return std::move(operand.tree);
}

void Parser::checkNumber(const Operand &operand) {
  if (operand.isTruth)
    fail(operand.text, "'" + operand.text + "' is a condition, not a number");
  if (!operand.variable || hasNumber(operand.tree) || isOpen(operand))
    return;
  fail(operand.text,
       "'" + operand.text + "' is not a number; " +
           (operand.variable->values[0].kind == YamlNode::List
                ? "pick an item, as in '" + operand.text.str() + "[0]'"
                : "compare it by '==' or '!='"));
}

Operand Parser::join(Tree::Op op, Operand left, Operand right) {
  if (!problem.empty())
    return {};
  Operand result{.dimension = left.dimension, .isTruth = op >= Tree::AtMost};
  const char *start = std::min(left.text.begin(), right.text.begin());
  result.text =
      StringRef(start, std::max(left.text.end(), right.text.end()) - start);
  if (op >= Tree::And) {
    Tree first = truthOf(std::move(left));
    result.tree = node(op, std::move(first), truthOf(std::move(right)));
    return result;
  }
  checkNumber(left);
  checkNumber(right);
  if (op == Tree::Multiply || op == Tree::Divide)
    for (auto [power, other] : llvm::zip(result.dimension, right.dimension))
      power += op == Tree::Multiply ? other : -other;
  else if (left.text == "0")
    result.dimension = right.dimension;
  else if (left.dimension != right.dimension && right.text != "0")
    return fail(result.text, "'" + left.text + "' and '" + right.text +
                                 "' are in different units; give both the "
                                 "same kind, or neither");
  result.tree = node(op, std::move(left.tree), std::move(right.tree));
  return result;
}

Operand Parser::either() {
  Operand left = both();
  while (take("or") || take("||"))
    left = join(Tree::Or, std::move(left), both());
  return left;
}

Operand Parser::both() {
  Operand left = negation();
  while (take("and") || take("&&"))
    left = join(Tree::And, std::move(left), negation());
  return left;
}

Operand Parser::negation() {
  if (!take("not") && !take("!"))
    return comparison();
  Operand inner = negation();
  const StringRef text = inner.text;
  return {opposite(truthOf(std::move(inner))), {}, true, text};
}

/// Reads the right side of `left == ...`, unless both sides are numbers.
std::optional<Operand> Parser::wordEquality(const Operand &left) {
  if (!left.variable)
    return std::nullopt;
  const std::vector<YamlNode> &values = left.variable->values;
  rest = rest.ltrim();
  StringRef text = rest.take_until(
      [](char letter) { return StringRef(" \t\n)&|").contains(letter); });
  if (rest.starts_with("'") || rest.starts_with("\"") || rest.starts_with("["))
    text = rest.take_front(rest.find(rest[0] == '[' ? ']' : rest[0], 1) + 1);
  const std::optional<YamlNode> word =
      llvm::expectedToOptional(parseYaml(text, ""));
  const std::optional<Variable> other = findVariable(sweep, text);
  if (text.empty() || !word)
    return std::nullopt;
  const auto isWord = [&](const YamlNode &value) {
    return sameValue(value, *word);
  };
  const bool isValue = !readAmount(text) && llvm::any_of(values, isWord);
  const bool mayBeWord = isOpen(left) && !other && llvm::isAlnum(text[0]) &&
                         !readAmount(text.take_while(isNameLetter)) &&
                         !namesKey(sweep, text);
  if (!isValue && !mayBeWord && (hasNumber(left.tree) || isOpen(left)))
    return std::nullopt;
  rest = rest.drop_front(text.size());
  Operand result{.isTruth = true, .text = left.text};
  if (other && !isValue) {
    // Each value stands for its place among those of the left.
    const auto placeOf = [&](const YamlNode &value) {
      return double(
          llvm::find_if(
              values, [&](const YamlNode &x) { return sameValue(x, value); }) -
          values.begin());
    };
    result.tree = node(Tree::Equal, tabulate(*left.variable, placeOf),
                       tabulate(*other, placeOf));
    return result;
  }
  if (!isValue && !mayBeWord && left.variable->axis) {
    std::vector<std::string> texts;
    for (const YamlNode &value : llvm::ArrayRef(values).take_front(20))
      texts.push_back(valueText(value));
    return fail(text, "'" + left.text + "' is never '" + text + "'; " +
                          suggest(text, std::vector<StringRef>(texts.begin(),
                                                               texts.end())));
  }
  result.tree = tabulate(*left.variable, isWord);
  return result;
}

Operand Parser::comparison() {
  struct Sign {
    StringRef text;
    Tree::Op op;
    bool swaps = false;
  };
  static constexpr Sign signs[] = {
      {"<=", Tree::AtMost},       {"\u2264", Tree::AtMost},
      {">=", Tree::AtMost, true}, {"\u2265", Tree::AtMost, true},
      {"<", Tree::Below},         {">", Tree::Below, true},
      {"==", Tree::Equal},        {"=", Tree::Equal},
      {"!=", Tree::Unequal}};
  Operand left = sum();
  std::optional<Operand> chain;
  for (;;) {
    const Sign *sign =
        llvm::find_if(signs, [&](const Sign &sign) { return take(sign.text); });
    if (sign == std::end(signs))
      return chain ? *chain : left;
    if (sign->op >= Tree::Equal && !chain)
      if (std::optional<Operand> equal = wordEquality(left)) {
        if (sign->op == Tree::Unequal)
          equal->tree = opposite(std::move(equal->tree));
        return *equal;
      }
    Operand right = sum();
    Operand link =
        sign->swaps ? join(sign->op, right, left) : join(sign->op, left, right);
    chain = chain ? join(Tree::And, std::move(*chain), std::move(link))
                  : std::move(link);
    left = std::move(right);
  }
}

Operand Parser::sum() {
  Operand left = product();
  for (;;) {
    const bool adds = take("+");
    if (!adds && !take("-"))
      return left;
    left = join(adds ? Tree::Add : Tree::Subtract, std::move(left), product());
  }
}

Operand Parser::product() {
  Operand left = factor();
  for (;;) {
    Tree::Op op = Tree::Multiply;
    if (take("/"))
      op = Tree::Divide;
    else if (take("%"))
      op = Tree::Remainder;
    else if (!take("*"))
      return left;
    left = join(op, std::move(left), factor());
  }
}

Operand Parser::factor() {
  const StringRef start = rest = rest.ltrim();
  if (take("-"))
    return join(Tree::Multiply,
                {{Tree::Constant, {-1}}, {}, false, start.take_front()},
                factor());
  if (take("(")) {
    Operand inner = either();
    if (!take(")"))
      return fail(start, "this '(' is never closed");
    inner.text = start.drop_back(rest.size());
    return inner;
  }
  if (rest.empty() || !isNameLetter(rest[0]))
    return fail(rest, "expected a key, a number or '(' here");
  return llvm::isDigit(rest[0]) || rest[0] == '.' ? number() : key();
}

Operand Parser::number() {
  double value = 0;
  const size_t digits =
      std::from_chars(rest.begin(), rest.end(), value).ptr - rest.begin();
  const auto endOfWord = [&](size_t from) {
    const auto ends = [](char letter) {
      return llvm::isASCII(letter) ? !llvm::isAlnum(letter) && letter != '^'
                                   : letter == '\xE2';
    };
    return std::min(rest.find_if(ends, std::min(from, rest.size())),
                    rest.size());
  };
  const size_t unit = endOfWord(rest.find_first_not_of(' ', digits));
  const size_t ratio =
      rest.substr(unit).starts_with("/") ? endOfWord(unit + 1) : unit;
  const std::string word = rest.slice(digits, unit).trim().lower();
  if (!readAmount(rest.take_front(unit)) && digits > 0 &&
      !llvm::is_contained({"", "and", "or"}, word))
    return fail(rest, "'" + rest.take_front(unit) +
                          "' has no known unit; write one such as 'KiB', "
                          "'bit', 'ms' or 'GHz'");
  for (const size_t size : {ratio, unit, digits})
    if (const auto amount = readAmount(rest.take_front(size))) {
      const StringRef text = rest.take_front(size).rtrim();
      rest = rest.drop_front(size);
      return {{Tree::Constant, {amount->value}},
              dimensionOf(amount->measure),
              false,
              text};
    }
  return fail(rest, "expected a finite number here");
}

Operand Parser::key() {
  const StringRef name = nameAt(sweep, rest);
  Operand result{.text = name, .variable = findVariable(sweep, name)};
  if (!result.variable) {
    std::vector<StringRef> keys;
    keys.reserve(sweep.axes.size() + sweep.settings.overrides.size());
    for (const Axis &axis : sweep.axes)
      keys.emplace_back(axis.key);
    for (const StringRef assignment : sweep.settings.overrides)
      keys.push_back(assignment.split('=').first);
    return fail(name, "a condition reads only the keys of 'vary' and 'set', "
                      "and '" +
                          name + "' is not one; " + suggest(name, keys));
  }
  if (!isPresent(*result.variable))
    return fail(name, "no value has a part '" + name +
                          "'; a list's items count from 0");
  rest = rest.drop_front(name.size());
  std::optional<Amount> first;
  result.tree = tabulate(*result.variable, [&](const YamlNode &value) {
    const std::optional<Amount> amount = readAmount(value.text);
    if (!amount)
      return std::nan("");
    if (first && first->measure != amount->measure)
      fail(name, "the values of '" + name +
                     "' are in different kinds of unit, so a condition cannot "
                     "read them");
    first = amount;
    return amount->value;
  });
  result.dimension = dimensionOf(first.value_or(Amount()).measure);
  return result;
}

llvm::Expected<std::shared_ptr<const Tree>> Parser::run() {
  if (rest.size() > longestCondition)
    return makeError(condition.loc, "a condition may have at most " +
                                        Twine(longestCondition) +
                                        " characters; split it");
  Operand whole = either();
  if (rest = rest.ltrim(); !rest.empty())
    fail(rest, "expected an operator, found '" + rest + "'");
  Tree tree = truthOf(std::move(whole));
  if (!problem.empty())
    return makeError(problemLoc, problem);
  for (const unsigned axis : axesOf(tree))
    if (standsForAll(sweep.axes[axis]))
      return nullptr;
  return std::make_shared<const Tree>(std::move(tree));
}

Error addCondition(Sweep &sweep, StringRef text, const SourceLoc &loc) {
  Condition condition{text.str(), loc};
  if (Error error = Parser(sweep, condition).run().moveInto(condition.tree))
    return error;
  sweep.conditions.push_back(std::move(condition));
  return Error::success();
}

Error bindConditions(Sweep &sweep) {
  for (Condition &condition : sweep.conditions)
    if (Error error = Parser(sweep, condition).run().moveInto(condition.tree))
      return error;
  return Error::success();
}

} // namespace perf::explore
