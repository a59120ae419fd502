#include "support/Yaml.h"

#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

bool sameKey(StringRef a, StringRef b) {
  const auto fold = [](char letter) {
    return letter == '-' || letter == ' ' ? '_' : llvm::toLower(letter);
  };
  return std::ranges::equal(a, b, {}, fold, fold);
}

const YamlNode *YamlNode::find(StringRef name) const {
  if (kind == Map)
    for (const YamlNode &child : children)
      if (sameKey(child.key, name))
        return &child;
  return nullptr;
}

YamlNode *YamlNode::find(StringRef name) {
  return const_cast<YamlNode *>(std::as_const(*this).find(name));
}

Expected<const YamlNode &> YamlNode::require(StringRef name,
                                             const Twine &what) const {
  if (const YamlNode *value = find(name))
    return *value;
  return error(what + " needs '" + name + "'");
}

void YamlNode::set(StringRef name, YamlNode value) {
  value.key = name.str();
  value.keyLoc = value.loc;
  if (YamlNode *old = find(name))
    *old = std::move(value);
  else
    children.push_back(std::move(value));
}

void YamlNode::erase(StringRef name) {
  llvm::erase_if(children, [&](const YamlNode &child) {
    return sameKey(child.key, name);
  });
}

Error YamlNode::checkKeys(
    ArrayRef<StringRef> allowed, const Twine &what,
    llvm::function_ref<std::string(StringRef)> homeOf) const {
  if (kind != Map)
    return mismatch(what + " as 'key: value' pairs");
  for (const YamlNode &child : children) {
    const StringRef name = child.key;
    if (llvm::any_of(allowed, [&](StringRef ok) { return sameKey(ok, name); }))
      continue;
    if (const std::string home = homeOf ? homeOf(name) : ""; !home.empty())
      return makeError(child.keyLoc, "'" + name + "' is not a key of " + what +
                                         "; it belongs in " + home);
    if (name == "<<")
      return makeError(child.keyLoc, "keys are not merged with '<<' in " +
                                         what + "; write each of them out");
    const std::string fix = name.contains(':') ? "put a space after the ':'"
                                               : suggest(name, allowed);
    return makeError(child.keyLoc,
                     "unknown key '" + name + "' in " + what + "; " + fix);
  }
  return Error::success();
}

Expected<StringRef> YamlNode::asString() const {
  if (kind != Scalar)
    return mismatch("text");
  return text;
}

/// `text` less a leading '+', and the '_' that YAML allows between digits.
static std::string plainNumber(StringRef text) {
  text = text.trim();
  text.consume_front("+");
  std::string plain;
  for (const auto [index, letter] : llvm::enumerate(text))
    if (letter != '_' || index == 0 || index + 1 == text.size() ||
        !llvm::isDigit(text[index - 1]) || !llvm::isDigit(text[index + 1]))
      plain += letter;
  return plain;
}

/// Takes "16.0" and "1e6" too, but not "1.000", which may mean a thousand.
static std::optional<int64_t> readWhole(StringRef text) {
  text.consume_back(".0");
  if (int64_t whole = 0; !text.getAsInteger(10, whole))
    return whole;
  if (double number = 0;
      text.contains_insensitive("e") && !text.contains_insensitive("x") &&
      !text.getAsDouble(number) && std::abs(number) < 0x1p53 &&
      number == std::floor(number))
    return int64_t(number);
  return std::nullopt;
}

/// As `mismatch`, and names the cause if the digits are parted.
static Error notNumber(const YamlNode &node, const Twine &wanted) {
  const StringRef text = StringRef(node.text).trim();
  const bool isParted =
      text.find_first_of(", '") != StringRef::npos &&
      text.find_first_not_of("0123456789,. '") == StringRef::npos;
  return llvm::handleErrors(node.mismatch(wanted), [&](LocatedError &cause) {
    return node.error(cause.message +
                      (isParted ? "; write one number, with no groups of "
                                  "digits and no decimal comma"
                                : ""));
  });
}

Expected<int64_t> YamlNode::asInteger(int64_t min, int64_t max) const {
  const std::optional<int64_t> value = readWhole(plainNumber(text));
  if (kind == Scalar && value && *value >= min && *value <= max)
    return *value;
  if (max != std::numeric_limits<int64_t>::max())
    return notNumber(*this,
                     "a whole number from " + Twine(min) + " to " + Twine(max));
  if (min != std::numeric_limits<int64_t>::min())
    return notNumber(*this, "a whole number of at least " + Twine(min));
  return notNumber(*this, "a whole number");
}

Expected<double> YamlNode::asNumber(double min, double max) const {
  double value = 0;
  if (kind == Scalar && !StringRef(plainNumber(text)).getAsDouble(value) &&
      value >= min && value <= max)
    return value;
  return notNumber(*this, "a number from " + formatNumber(min) + " to " +
                              formatNumber(max));
}

Expected<bool> YamlNode::asBool() const {
  if (sameKey(text, "true") || sameKey(text, "yes") || sameKey(text, "on"))
    return true;
  if (sameKey(text, "false") || sameKey(text, "no") || sameKey(text, "off"))
    return false;
  return mismatch("'true' or 'false'");
}

Expected<unsigned> YamlNode::asChoice(ArrayRef<StringRef> choices) const {
  if (kind != Scalar)
    return mismatch(quotedList(choices));
  for (unsigned index = 0; index < choices.size(); ++index)
    if (sameKey(choices[index], text))
      return index;
  return error("unknown value '" + text + "'" +
               (key.empty() ? "" : " for '" + key + "'") + "; " +
               suggest(text, choices));
}

Expected<Reading> YamlNode::asQuantity(ArrayRef<Measure> accepted) const {
  if (kind != Scalar)
    return mismatch("a number and its unit");
  return parseQuantity(text, accepted, loc);
}

Expected<ArrayRef<YamlNode>> YamlNode::asList() const {
  if (kind == Scalar)
    return ArrayRef<YamlNode>(*this);
  if (kind != List)
    return mismatch("a list");
  return children;
}

Expected<ArrayRef<YamlNode>> YamlNode::asMap() const {
  if (kind != Map)
    return mismatch("'key: value' pairs");
  return children;
}

Error YamlNode::error(const Twine &message) const {
  return makeError(loc, message);
}

Error YamlNode::mismatch(const Twine &wanted) const {
  const std::string found[] = {"nothing", "'" + text + "'", "a list",
                               "'key: value' pairs"};
  return error("expected " + wanted +
               (key.empty() ? "" : " for '" + key + "'") + ", found " +
               found[kind]);
}

} // namespace perf
