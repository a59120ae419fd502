#include "cost-models/ProfileText.h"

#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

Error readField(const YamlNode &map, StringRef key, std::string &value) {
  const YamlNode *node = map.find(key);
  return node ? node->asString().moveInto(value) : Error::success();
}

Error readField(const YamlNode &map, StringRef key, bool &value) {
  const YamlNode *node = map.find(key);
  return node ? node->asBool().moveInto(value) : Error::success();
}

Error readField(const YamlNode &map, StringRef key, int64_t &value) {
  const YamlNode *node = map.find(key);
  return node ? node->asInteger(0).moveInto(value) : Error::success();
}

Error readField(const YamlNode &map, StringRef key, double &value) {
  const YamlNode *node = map.find(key);
  return node ? node->asNumber(0, 1e12).moveInto(value) : Error::success();
}

Error readChoices(const YamlNode &map, StringRef key,
                  ArrayRef<StringRef> choices,
                  std::vector<std::string> &chosen) {
  const YamlNode *node = map.find(key);
  if (!node)
    return Error::success();
  Expected<ArrayRef<YamlNode>> items = node->asList();
  if (!items)
    return items.takeError();
  chosen.clear();
  for (const YamlNode &item : *items) {
    Expected<unsigned> index = item.asChoice(choices);
    if (!index)
      return index.takeError();
    if (!llvm::is_contained(chosen, choices[*index]))
      chosen.push_back(choices[*index].str());
  }
  return Error::success();
}

Error readFitted(const YamlNode &map, ArrayRef<StringRef> keys, size_t most,
                 std::vector<std::string> &fitted) {
  if (Error error = readChoices(map, "fit", keys, fitted))
    return error;
  if (fitted.size() > most)
    return map.find("fit")->error("at most " + llvm::Twine(most) +
                                  " constants are fitted; list fewer");
  return Error::success();
}

Error checkProfile(const YamlNode &root, ArrayRef<StringRef> keys,
                   StringRef what, int64_t format) {
  if (Error error = checkFormat(root, format, what))
    return error;
  return root.checkKeys(keys, what);
}

Error checkCount(const YamlNode &entries) {
  constexpr size_t maxEntries = 1024;
  if (entries.children.size() > maxEntries)
    return entries.children[maxEntries].error(
        "'" + entries.key + "' passes the limit of " + llvm::Twine(maxEntries) +
        " entries");
  return Error::success();
}

} // namespace perf
