#include "test/fuzz/Bundle.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace perf::fuzz {

static bool isPlainPath(StringRef name) {
  return !name.empty() && llvm::isAlnum(name.front()) && !name.contains("..") &&
         llvm::all_of(name, [](char c) {
           return llvm::isAlnum(c) || StringRef("._-/").contains(c);
         });
}

std::optional<Bundle> Bundle::parse(StringRef bytes) {
  if (!bytes.consume_front("#--- "))
    return std::nullopt;
  bytes.consume_back("\n");
  Bundle bundle;
  for (const StringRef part : llvm::split(bytes, "\n#--- ")) {
    const auto [name, contents] = part.split('\n');
    if (!isPlainPath(name))
      return std::nullopt;
    bundle.parts.push_back({name.str(), contents.str()});
  }
  return bundle;
}

std::string Bundle::str() const {
  std::string bytes;
  for (const Part &part : parts)
    bytes += "#--- " + part.name + "\n" + part.bytes + "\n";
  return bytes;
}

std::vector<std::string> Bundle::all(StringRef flag) const {
  std::vector<std::string> values;
  for (const Part &part : parts)
    if (part.name == "flags")
      for (StringRef line : llvm::split(part.bytes, '\n'))
        if (line.consume_front(flag) && line.consume_front("="))
          values.push_back(line.split('\0').first.str());
  return values;
}

std::string Bundle::last(StringRef flag) const {
  const std::vector<std::string> values = all(flag);
  return values.empty() ? "" : values.back();
}

} // namespace perf::fuzz
