#include "support/YamlText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

Error checkFormat(const YamlNode &root, int64_t version,
                  const llvm::Twine &what) {
  const std::string line = "'format: " + std::to_string(version) + "'";
  if (root.kind != YamlNode::Map)
    return root.mismatch(what + ", which starts with " + line);
  const YamlNode *format = root.find("format");
  if (!format)
    return root.error(what + " needs its version; start it with " + line);
  Expected<int64_t> given = format->asInteger();
  if (!given)
    return given.takeError();
  if (*given == version)
    return Error::success();
  return format->error("unknown format version " + llvm::Twine(*given) +
                       "; this program reads " + line +
                       (*given > version ? ", so update it" : ""));
}

static void relocate(YamlNode &node, const SourceLoc &loc) {
  node.loc = node.keyLoc = loc;
  for (YamlNode &child : node.children)
    relocate(child, loc);
}

Expected<YamlNode> parseYamlAt(StringRef text, const SourceLoc &loc) {
  Expected<YamlNode> value = parseYaml(text, loc.file);
  if (!value)
    return llvm::handleErrors(value.takeError(), [&](LocatedError &cause) {
      return makeError(loc, cause.message);
    });
  relocate(*value, loc);
  return value;
}

std::string flowText(const YamlNode &value,
                     llvm::function_ref<std::string(StringRef)> scalar) {
  if (value.kind == YamlNode::Null)
    return "null";
  if (value.kind == YamlNode::Scalar)
    return scalar(value.text);
  const bool isMap = value.kind == YamlNode::Map;
  std::vector<std::string> items;
  items.reserve(value.children.size());
  for (const YamlNode &child : value.children)
    items.push_back((isMap ? scalar(child.key) + ": " : "") +
                    flowText(child, scalar));
  return (isMap ? "{" : "[") + llvm::join(items, ", ") + (isMap ? "}" : "]");
}

std::string quotedText(StringRef text) {
  namespace json = llvm::json;
  return llvm::formatv(
      "{0}",
      json::Value(json::isUTF8(text) ? text.str() : json::fixUTF8(text)));
}

} // namespace perf
