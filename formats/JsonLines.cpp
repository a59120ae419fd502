#include "formats/JsonLines.h"

#include "formats/Json.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf {

static YamlNode toTree(const json::Value &value, const SourceLoc &loc,
                       StringRef key) {
  YamlNode node;
  node.loc = node.keyLoc = loc;
  node.key = key.str();
  if (const json::Object *object = value.getAsObject()) {
    node.kind = YamlNode::Map;
    for (const json::Object::value_type *entry : json::sortedElements(*object))
      node.children.push_back(toTree(entry->second, loc, entry->first));
  } else if (const json::Array *array = value.getAsArray()) {
    node.kind = YamlNode::List;
    for (const json::Value &item : *array)
      node.children.push_back(toTree(item, loc, key));
  } else if (!value.getAsNull()) {
    node.kind = YamlNode::Scalar;
    node.text = value.getAsString() ? value.getAsString()->str()
                                    : llvm::formatv("{0}", value).str();
  }
  return node;
}

const json::Value *JsonLine::find(StringRef key) const {
  for (const json::Object::value_type *entry : json::sortedElements(object))
    if (sameKey(entry->first, key))
      return &entry->second;
  return nullptr;
}

void JsonLine::set(StringRef key, json::Value value) {
  erase(key);
  object[key.str()] = std::move(value);
}

void JsonLine::erase(StringRef key) {
  for (const json::Object::value_type *entry : json::sortedElements(object))
    if (sameKey(entry->first, key))
      object.erase(entry->first.str());
}

YamlNode JsonLine::tree(llvm::ArrayRef<StringRef> keys) const {
  YamlNode root;
  root.kind = YamlNode::Map;
  root.loc = loc;
  for (const StringRef key : keys)
    if (const json::Value *value = find(key); value && !value->getAsNull())
      root.children.push_back(toTree(*value, loc, key));
  return root;
}

static Expected<json::Object> parseLine(StringRef line, const SourceLoc &loc) {
  constexpr StringRef fix = "each line must be one whole JSON object";
  Expected<json::Value> value = parseJson(line, loc.file, loc.line, fix);
  if (!value)
    return value.takeError();
  if (!value->getAsObject())
    return makeError(loc, "expected '{'; " + fix);
  return std::move(*value->getAsObject());
}

llvm::Error forEachJsonLine(StringRef text, StringRef file,
                            llvm::function_ref<llvm::Error(JsonLine)> visit) {
  SourceLoc loc{file.str(), 0, 1};
  while (!text.empty()) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    ++loc.line;
    if (line.trim().empty())
      continue;
    Expected<json::Object> object = parseLine(line, loc);
    if (!object)
      return object.takeError();
    if (llvm::Error error = visit({loc, std::move(*object)}))
      return error;
  }
  return llvm::Error::success();
}

Expected<std::vector<JsonLine>> parseJsonLines(StringRef text, StringRef file) {
  std::vector<JsonLine> rows;
  if (llvm::Error error = forEachJsonLine(text, file, [&](JsonLine line) {
        rows.push_back(std::move(line));
        return llvm::Error::success();
      }))
    return error;
  return rows;
}

Expected<std::vector<JsonLine>> readJsonLines(StringRef path) {
  Expected<std::string> text = readTextFile(path);
  if (!text)
    return text.takeError();
  return parseJsonLines(*text, path);
}

} // namespace perf
