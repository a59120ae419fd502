#include "explore/sweep/Names.h"

#include "explore/sweep/Values.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace perf::explore {

bool isNameLetter(char letter) {
  return llvm::isAlnum(letter) || StringRef("_.[]").contains(letter);
}

static YamlNode partOf(const YamlNode &value, StringRef path) {
  if (path.empty())
    return value;
  const auto [step, rest] = path.split('.');
  const YamlNode *part = value.find(step);
  if (size_t place = 0; value.kind == YamlNode::List &&
                        !step.getAsInteger(10, place) &&
                        place < value.children.size())
    part = &value.children[place];
  return part ? partOf(*part, rest) : YamlNode();
}

/// The path within `key` that `name` stands for, if it starts with that key.
static std::optional<StringRef> pathWithin(StringRef key, StringRef name) {
  StringRef path = name.substr(key.size());
  if (sameKey(name.take_front(key.size()), key) &&
      (path.empty() || path.consume_front(".")))
    return path;
  return std::nullopt;
}

std::optional<Variable> findVariable(const Sweep &sweep, StringRef written) {
  const std::string name = dottedKey(written);
  // Later keys override earlier ones, and `vary` overrides `set`.
  for (size_t axis = sweep.axes.size(); axis-- > 0;)
    if (const auto path = pathWithin(sweep.axes[axis].key, name)) {
      Variable variable{unsigned(axis)};
      for (const YamlNode &value : sweep.axes[axis].values)
        variable.values.push_back(partOf(value, *path));
      return variable;
    }
  for (const StringRef assignment : llvm::reverse(sweep.settings.overrides))
    if (const auto path = pathWithin(assignment.split('=').first, name))
      if (const auto value = llvm::expectedToOptional(
              parseYaml(assignment.split('=').second, "")))
        return Variable{std::nullopt, {partOf(*value, *path)}};
  // The end of a varied key will do, if no other ends so.
  std::vector<unsigned> ending;
  for (const auto [place, axis] : llvm::enumerate(sweep.axes))
    if (StringRef(axis.key).ends_with_insensitive("." + name))
      ending.push_back(place);
  if (ending.size() == 1 && !llvm::isDigit(name[0]))
    return Variable{ending[0], sweep.axes[ending[0]].values};
  return std::nullopt;
}

bool isPresent(const Variable &variable) {
  return llvm::any_of(variable.values, [](const YamlNode &value) {
    return value.kind != YamlNode::Null;
  });
}

StringRef nameAt(const Sweep &sweep, StringRef text) {
  const StringRef whole = text.take_while(
      [](char letter) { return isNameLetter(letter) || letter == '-'; });
  const StringRef plain = text.take_while(isNameLetter);
  if (whole == plain)
    return plain;
  const std::optional<Variable> variable = findVariable(sweep, whole);
  return variable && isPresent(*variable) ? whole : plain;
}

bool namesKey(const Sweep &sweep, StringRef text) {
  text = text.take_front(longestCondition);
  while (!text.empty()) {
    const StringRef name = nameAt(sweep, text);
    // A figure's name may start with a key, as 'serve.capacity' is both.
    if (const auto variable =
            name.empty() ? std::nullopt : findVariable(sweep, name);
        variable && (isPresent(*variable) || name.ends_with("]")))
      return true;
    text = text.drop_front(std::max<size_t>(name.size(), 1));
  }
  return false;
}

} // namespace perf::explore
