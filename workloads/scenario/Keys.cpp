#include "workloads/scenario/Keys.h"

#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::cantFail;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::scenario {

/// Failures and training are spoken of in longer units than kernels are.
static Expected<Seconds> readTime(const YamlNode &node) {
  constexpr double hour = 3600;
  static constexpr std::pair<StringRef, double> units[] = {
      {"min", 60},        {"h", hour},         {"hours", hour},
      {"day", 24 * hour}, {"days", 24 * hour}, {"years", 8766 * hour}};
  for (const auto &[unit, seconds] : units) {
    StringRef text = StringRef(node.text).trim();
    double count = 0;
    if (text.consume_back_insensitive(unit) &&
        !text.trim().getAsDouble(count) && count >= 0 &&
        std::isfinite(count * seconds))
      return Seconds(count * seconds);
  }
  Expected<Reading> reading = node.asQuantity(Measure::Time);
  if (!reading)
    return reading.takeError();
  return Seconds(reading->value);
}

static Error checkScalar(const YamlNode &node, const Key &key) {
  switch (key.type) {
  case Key::Integer:
  case Key::Integers:
    return node.asInteger(int64_t(key.min), int64_t(key.max)).takeError();
  case Key::Number:
    return node.asNumber(key.min, key.max).takeError();
  case Key::Flag:
    return node.asBool().takeError();
  case Key::Choice:
    return node.asChoice(key.choices).takeError();
  case Key::Time:
    return readTime(node).takeError();
  case Key::Size:
    return node.asQuantity(Measure::Size).takeError();
  default:
    if (node.kind == YamlNode::Scalar && node.text.empty())
      return node.mismatch("some text");
    return node.asString().takeError();
  }
}

static Error checkValue(YamlNode &node, const Key &key) {
  if (key.type == Key::Integers || key.type == Key::Texts) {
    Expected<ArrayRef<YamlNode>> items = node.asList();
    if (!items)
      return items.takeError();
    for (const YamlNode &item : *items)
      if (Error error = checkScalar(item, key))
        return error;
    return Error::success();
  }
  if (key.type != Key::Group && key.type != Key::Pairs)
    return checkScalar(node, key);
  if (node.kind == YamlNode::Null)
    node.kind = YamlNode::Map;
  if (key.type == Key::Pairs)
    return node.asMap().takeError();
  if (key.abbreviates && node.kind == YamlNode::Scalar) {
    YamlNode first = node;
    node.kind = YamlNode::Map;
    node.set(key.members.front().name, std::move(first));
  }
  return checkValues(node, key.members, "'" + key.name + "'");
}

const Key *findKey(ArrayRef<Key> keys, StringRef name) {
  const Key *found = llvm::find_if(
      keys, [&](const Key &key) { return sameKey(key.name, name); });
  return found == keys.end() ? nullptr : found;
}

Error checkValues(YamlNode &node, ArrayRef<Key> keys, const llvm::Twine &what) {
  const auto names =
      llvm::map_to_vector(keys, [](const Key &key) { return key.name; });
  const auto homeOf = [&](StringRef name) -> std::string {
    for (const Key &key : keys)
      if (findKey(key.members, name))
        return ("'" + key.name + "'").str();
    return "";
  };
  if (Error error = node.checkKeys(names, what, homeOf))
    return error;
  for (YamlNode &value : node.children)
    if (Error error = checkValue(value, *findKey(keys, value.key)))
      return error;
  return Error::success();
}

static json::Object schemaOf(ArrayRef<Key> keys);

static json::Object schemaOf(const Key &key) {
  json::Object text{{"type", "string"}};
  json::Object number{{"type", key.type == Key::Number ? "number" : "integer"},
                      {"minimum", key.min},
                      {"maximum", key.max}};
  const auto either = [](json::Object one, json::Object other) {
    return json::Object{
        {"anyOf", json::Array{std::move(one), std::move(other)}}};
  };
  const auto listOf = [&](const json::Object &item) {
    return either(
        item, json::Object{{"type", "array"}, {"items", json::Object(item)}});
  };
  switch (key.type) {
  case Key::Integer:
  case Key::Number:
    return number;
  case Key::Flag:
    return json::Object{{"type", "boolean"}};
  case Key::Choice:
    return json::Object{{"enum", json::Array(key.choices)}};
  case Key::Integers:
    return listOf(number);
  case Key::Texts:
    return listOf(text);
  case Key::Pairs:
    return json::Object{{"type", json::Array{"object", "null"}}};
  case Key::Group:
    return key.abbreviates
               ? either(schemaOf(key.members.front()), schemaOf(key.members))
               : schemaOf(key.members);
  default:
    return text;
  }
}

static json::Object schemaOf(ArrayRef<Key> keys) {
  json::Object properties;
  for (const Key &key : keys) {
    json::Object schema = schemaOf(key);
    schema["description"] = key.help;
    properties[key.name] = std::move(schema);
  }
  return json::Object{{"type", json::Array{"object", "null"}},
                      {"properties", std::move(properties)},
                      {"additionalProperties", false}};
}

std::string jsonSchema(ArrayRef<Key> keys, StringRef title) {
  json::Object schema = schemaOf(keys);
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = title;
  return llvm::formatv("{0:2}\n", json::Value(std::move(schema)));
}

SourceLoc Values::loc(StringRef name) const {
  const YamlNode *node = find(name);
  if (node)
    return node->loc;
  return map ? map->keyLoc : SourceLoc();
}

template <typename Read>
static auto readIf(const YamlNode *node, Read read)
    -> std::optional<decltype(cantFail(read(*node)))> {
  if (!node)
    return std::nullopt;
  return cantFail(read(*node));
}

std::optional<int64_t> Values::integer(StringRef name) const {
  return readIf(find(name),
                [](const YamlNode &node) { return node.asInteger(); });
}

std::optional<double> Values::number(StringRef name) const {
  return readIf(find(name), [](const YamlNode &node) {
    return node.asNumber(-HUGE_VAL, HUGE_VAL);
  });
}

std::optional<bool> Values::flag(StringRef name) const {
  return readIf(find(name), [](const YamlNode &node) { return node.asBool(); });
}

std::optional<unsigned> Values::choice(StringRef name,
                                       ArrayRef<StringRef> names) const {
  return readIf(find(name),
                [&](const YamlNode &node) { return node.asChoice(names); });
}

std::optional<Seconds> Values::time(StringRef name) const {
  return readIf(find(name), readTime);
}

std::optional<Bytes> Values::size(StringRef name) const {
  const YamlNode *node = find(name);
  if (!node)
    return std::nullopt;
  return Bytes(cantFail(node->asQuantity(Measure::Size)).value / 8);
}

std::string Values::text(StringRef name) const {
  const YamlNode *node = find(name);
  return node ? node->text : "";
}

std::string Values::path(StringRef name) const {
  namespace fs = llvm::sys::fs;
  const YamlNode *node = find(name);
  if (!node || node->loc.line == 0 || llvm::sys::path::is_absolute(node->text))
    return text(name);
  llvm::SmallString<128> beside = llvm::sys::path::parent_path(node->loc.file);
  llvm::sys::path::append(beside, node->text);
  const bool isFile =
      fs::exists(beside) || fs::is_regular_file(node->text) ||
      llvm::is_contained({".yaml", ".yml", ".json", ".mlir", ".onnx"},
                         llvm::sys::path::extension(node->text));
  return isFile ? beside.str().str() : node->text;
}

std::vector<int64_t> Values::integers(StringRef name) const {
  std::vector<int64_t> values;
  if (const YamlNode *node = find(name))
    for (const YamlNode &item : cantFail(node->asList()))
      values.push_back(cantFail(item.asInteger()));
  return values;
}

std::vector<std::string> Values::texts(StringRef name) const {
  std::vector<std::string> values;
  if (const YamlNode *node = find(name))
    for (const YamlNode &item : cantFail(node->asList()))
      values.push_back(item.text);
  return values;
}

static std::string scalarText(StringRef text) {
  return text.find_first_of(":#,[]{}") == StringRef::npos ? text.str()
                                                          : quotedText(text);
}

std::vector<std::string> Values::pairs(StringRef name) const {
  std::vector<std::string> values;
  if (const YamlNode *node = find(name))
    for (const YamlNode &child : node->children)
      values.push_back(child.key + "=" + flowText(child, scalarText));
  return values;
}

Error Values::blame(StringRef name, Error error) const {
  return llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<LocatedError> cause) {
        const SourceLoc place = loc(name);
        const StringRef file = cause->loc.file;
        const bool isPlaced = cause->loc.line > 0 || file.starts_with("--set");
        // A key stands for the flag of its name, which the user did not give.
        const bool isFlag = file.starts_with("--");
        const bool isWritten =
            place.line > 0 || (isFlag && place.file.starts_with("--set"));
        if (isPlaced || (!isWritten && !file.empty()))
          return Error(std::move(cause));
        if (!file.empty() && !isFlag)
          cause->message = cause->loc.file + ": " + cause->message;
        cause->loc = place;
        return Error(std::move(cause));
      });
}

} // namespace perf::scenario
