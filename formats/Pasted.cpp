#include "formats/Pasted.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace perf {

static constexpr std::pair<StringRef, StringRef> lookalikes[] = {
    {"\u00A0", " "},  {"\u202F", " "}, {"\u200B", ""}, {"\u201C", "\""},
    {"\u201D", "\""}, {"\u2018", "'"}, {"\u2019", "'"}};

static void appendLine(std::string &typed, StringRef line) {
  for (bool isInString = false; !line.empty();) {
    StringRef read = line.take_front(isInString && line[0] == '\\' ? 2 : 1);
    StringRef written = read;
    isInString ^= read == "\"";
    if (!isInString && !llvm::isASCII(read))
      for (const auto &[pasted, plain] : lookalikes)
        if (line.starts_with(pasted)) {
          read = pasted;
          written = plain;
        }
    typed += written;
    line = line.drop_front(read.size());
  }
}

std::string asTyped(StringRef text) {
  std::string typed;
  typed.reserve(text.size() + 1);
  for (const StringRef line : llvm::split(text, '\n')) {
    if (!llvm::isASCII(line))
      appendLine(typed, line);
    else if (!line.starts_with("```"))
      typed += line;
    typed += '\n';
  }
  typed.pop_back();
  return typed;
}

} // namespace perf
