#include "passes/reports/html/Page.h"

#include "passes/reports/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/SHA256.h"

#include <cmath>

namespace perf {
namespace {

#include "passes/reports/html/PageSources.inc"

/// With no '<' left, the text can neither end its element nor open a comment.
void writeText(llvm::raw_ostream &os, llvm::StringRef text) {
  if (!llvm::json::isUTF8(text))
    return writeText(os, llvm::json::fixUTF8(text));
  os << '"';
  for (const unsigned char c : text) {
    if (c < ' ' || c == '<' || c == '"' || c == '\\')
      os << "\\u00" << llvm::hexdigit(c / 16) << llvm::hexdigit(c % 16);
    else
      os << c;
  }
  os << '"';
}

/// LLVM's own printer keeps '<', and writes numbers that are not finite in a
/// form that no browser reads.
void writeJson(llvm::raw_ostream &os, const llvm::json::Value &value) {
  if (const llvm::json::Object *object = value.getAsObject()) {
    os << '{';
    llvm::interleave(
        llvm::json::sortedElements(*object), os,
        [&](const auto *entry) {
          writeText(os, entry->first);
          os << ':';
          writeJson(os, entry->second);
        },
        ",");
    os << '}';
  } else if (const llvm::json::Array *array = value.getAsArray()) {
    os << '[';
    llvm::interleave(
        *array, os, [&](const auto &element) { writeJson(os, element); }, ",");
    os << ']';
  } else if (const auto text = value.getAsString()) {
    writeText(os, *text);
  } else if (const auto number = value.getAsNumber()) {
    os << (std::isfinite(*number) ? exactText(*number) : "null");
  } else {
    os << value;
  }
}

} // namespace

std::string renderPage(const llvm::json::Value &data) {
  const std::string digest = llvm::encodeBase64(
      llvm::SHA256::hash(llvm::arrayRefFromStringRef(script)));
  std::string page;
  llvm::raw_string_ostream os(page);
  // One pass, so that nothing that was filled in is read as a slot.
  for (llvm::StringRef rest = markup; !rest.empty();) {
    const auto [before, after] = rest.split("{{");
    const auto [slot, next] = after.split("}}");
    os << before;
    if (slot == "data")
      writeJson(os, data);
    else
      os << llvm::StringSwitch<llvm::StringRef>(slot)
                .Case("digest", digest)
                .Case("style", style)
                .Case("script", script)
                .Case("notice", notice)
                .Default("");
    rest = next;
  }
  return page;
}

} // namespace perf
