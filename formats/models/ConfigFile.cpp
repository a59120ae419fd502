// Reads config.json into a tree whose values know their places.

#include "formats/Pasted.h"
#include "formats/models/Families.h"
#include "formats/models/Models.h"
#include "support/Files.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using llvm::Expected;
using llvm::StringRef;
namespace json = llvm::json;

namespace perf::models {

/// By the keys that lead to it, each after a '/'.
using Places = llvm::StringMap<SourceLoc>;

static constexpr size_t maxValues = 200'000;

static SourceLoc locate(const SourceFile &file, size_t offset) {
  const StringRef before = file.contents.take_front(offset);
  return {file.path, unsigned(before.count('\n') + 1),
          unsigned(before.size() - before.rfind('\n'))};
}

/// The place of the quote that ends the string at `start`.
static size_t endOfString(StringRef text, size_t start) {
  size_t end = start + 1;
  while (end < text.size() && text[end] != '"')
    end += text[end] == '\\' ? 2 : 1;
  return end;
}

/// Python writes `NaN` and `Infinity`, which JSON lacks. They become strings.
static std::string quoteNonNumbers(StringRef text) {
  std::string quoted;
  while (!text.empty()) {
    StringRef piece =
        text.take_front(text.front() == '"' ? endOfString(text, 0) + 1 : 1);
    StringRef quote;
    for (const StringRef word : {"NaN", "Infinity", "-Infinity"})
      if (text.starts_with(word)) {
        piece = word;
        quote = "\"";
      }
    quoted.append(quote).append(piece).append(quote);
    text = text.drop_front(piece.size());
  }
  return quoted;
}

/// LLVM's parser keeps no places, and has no limit on depth or size.
static Expected<Places> findKeys(const SourceFile &file) {
  const StringRef text = file.contents;
  Places places;
  std::vector<std::string> open;
  std::string last;
  unsigned line = 1;
  size_t lineStart = 0, commas = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const auto here = [&] {
      return SourceLoc{file.path, line, unsigned(at - lineStart + 1)};
    };
    if (text[at] == '\n') {
      ++line;
      lineStart = at + 1;
    } else if (text[at] == ',') {
      if (++commas == maxValues)
        return makeError(here(),
                         "this passes the limit of " + llvm::Twine(maxValues) +
                             " values in a config; remove its long lists");
    } else if (text[at] == '{' || text[at] == '[') {
      if (open.size() == maxYamlDepth)
        return makeError(here(), "this is nested deeper than the limit of " +
                                     llvm::Twine(maxYamlDepth) + " levels");
      places.try_emplace(last, here());
      open.push_back(last);
    } else if ((text[at] == '}' || text[at] == ']') && !open.empty()) {
      last = std::move(open.back());
      open.pop_back();
    } else if (text[at] == '"' && !open.empty()) {
      const size_t end = endOfString(text, at);
      if (text.substr(end + 1).ltrim().starts_with(":")) {
        last = open.back() + "/" + text.slice(at + 1, end).take_front(64).str();
        places[last] = here();
      }
      at = end;
    }
  }
  return places;
}

static YamlNode toNode(const json::Value &value, const std::string &path,
                       const Places &places, const SourceLoc &outer) {
  const auto found = places.find(path);
  YamlNode node{YamlNode::Scalar,
                found == places.end() ? outer : found->second};
  if (const json::Object *object = value.getAsObject()) {
    node.kind = YamlNode::Map;
    for (const auto &[key, each] : *object) {
      YamlNode &child = node.children.emplace_back(
          toNode(each, path + "/" + StringRef(key).take_front(64).str(), places,
                 node.loc));
      child.key = key.str();
      child.keyLoc = child.loc;
    }
    llvm::sort(node.children,
               [](const auto &a, const auto &b) { return a.key < b.key; });
  } else if (const json::Array *array = value.getAsArray()) {
    node.kind = YamlNode::List;
    for (const json::Value &each : *array)
      node.children.push_back(toNode(each, path, places, node.loc));
  } else if (value.getAsNull()) {
    node.kind = YamlNode::Null;
  } else if (const std::optional<StringRef> text = value.getAsString()) {
    node.text = text->trim().str();
  } else {
    node.text = llvm::formatv("{0}", value);
  }
  return node;
}

/// What would mend JSON whose parser stopped at the end of `read`.
static StringRef fixAfter(StringRef read) {
  if (read.ends_with("/") || read.ends_with("#"))
    return "remove the comment";
  if (read.ends_with("'"))
    return "use double quotes";
  if ((read.ends_with("}") || read.ends_with("]")) &&
      read.drop_back().rtrim().ends_with(","))
    return "remove the comma before this bracket";
  return "check the commas, quotes and brackets up to here";
}

/// LLVM words it as "[line:column, byte=offset]: cause".
static llvm::Error syntaxError(const SourceFile &file, llvm::Error error) {
  const std::string message = llvm::toString(std::move(error));
  const auto [place, cause] = StringRef(message).split("]: ");
  size_t offset = 0;
  (void)place.split("byte=").second.getAsInteger(10, offset);
  const StringRef text = file.contents.rtrim();
  if (offset >= text.size() && !text.ends_with("}"))
    return makeError(locate(file, text.size()),
                     "the JSON ends early, so the file is cut short; fetch it "
                     "again");
  return makeError(locate(file, offset),
                   "invalid JSON: " + cause.take_front().lower() +
                       cause.substr(1) + "; " +
                       fixAfter(text.take_front(offset)));
}

Expected<TransformerConfig> parseConfig(const SourceFile &given) {
  if (given.contents.size() > maxConfigBytes)
    return makeError({given.path},
                     "this is over the limit of " +
                         formatQuantity(Bytes(maxConfigBytes)) +
                         " for a config; give the model's config.json");
  const std::string text = quoteNonNumbers(asTyped(given.contents));
  const SourceFile file{given.path, text};
  Expected<Places> places = findKeys(file);
  if (!places)
    return places.takeError();
  Expected<json::Value> value = json::parse(file.contents);
  if (!value)
    return syntaxError(file, value.takeError());
  return configOfKeys(toNode(*value, "", *places, {file.path}));
}

Expected<TransformerConfig> readConfigFile(StringRef path) {
  Expected<std::string> text = readTextFile(path, maxConfigBytes);
  if (!text)
    return text.takeError();
  return parseConfig({path.str(), *text});
}

bool isConfig(const SourceFile &file) {
  const StringRef text = file.contents.ltrim();
  if (text.starts_with("{"))
    return !text.starts_with("{-#");
  // One that was pasted below other text gets JSON's error, and not MLIR's.
  return StringRef(file.path).ends_with_insensitive(".json") &&
         text.contains("\"model_type\"");
}

Expected<Imported> importConfig(llvm::ArrayRef<SourceFile> files,
                                const ImportOptions &options) {
  if (files.size() > 1)
    return makeError({}, "expected one workload, found '" + files[0].path +
                             "' and '" + files[1].path + "'");
  Expected<TransformerConfig> config = parseConfig(files.front());
  if (!config)
    return config.takeError();
  return importTransformer(*config, options);
}

} // namespace perf::models
