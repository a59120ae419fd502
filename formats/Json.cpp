#include "formats/Json.h"

#include "support/Yaml.h"

using llvm::StringRef;
using llvm::Twine;

namespace perf {

/// Where brackets first nest too deeply for the recursive parser.
static std::optional<size_t> tooDeepAt(StringRef text) {
  int depth = 0;
  bool quoted = false;
  for (size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    if (letter == '"')
      quoted = !quoted;
    else if (quoted)
      index += letter == '\\' ? 1 : 0;
    else if (letter == ']' || letter == '}')
      --depth;
    else if ((letter == '[' || letter == '{') && ++depth > int(maxYamlDepth))
      return index;
  }
  return std::nullopt;
}

llvm::Expected<llvm::json::Value> parseJson(StringRef text, StringRef file,
                                            unsigned line, StringRef fix) {
  const auto errorAt = [&](size_t offset, const Twine &cause) {
    const StringRef before = text.take_front(offset);
    // With no line break, `rfind` gives the position before the first.
    return makeError({file.str(), unsigned(line + before.count('\n')),
                      unsigned(before.size() - before.rfind('\n'))},
                     cause + "; " + fix);
  };
  if (text.size() > maxJsonBytes)
    return errorAt(0, "this JSON value is over the limit of " +
                          Twine(maxJsonBytes >> 20) + " MiB");
  if (const std::optional<size_t> offset = tooDeepAt(text))
    return errorAt(*offset,
                   "brackets nest more than " + Twine(maxYamlDepth) + " deep");
  llvm::Expected<llvm::json::Value> value = llvm::json::parse(text);
  if (value)
    return value;
  // The parser's message reads "[line:column, byte=offset]: cause", and it
  // stops after the letter that is wrong.
  const std::string message = llvm::toString(value.takeError());
  const auto [place, cause] = StringRef(message).split("]: ");
  size_t offset = 0;
  if (!place.split("byte=").second.getAsInteger(10, offset) && offset > 0)
    --offset;
  const StringRef rest = text.substr(offset);
  if (rest.starts_with("NaN") || rest.starts_with("Infinity"))
    return errorAt(offset, "JSON has no NaN or Infinity, so write null");
  return errorAt(offset, "bad JSON (" + cause + ")");
}

} // namespace perf
