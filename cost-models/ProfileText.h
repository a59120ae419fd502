// What the readers and writers of profiles share: those of GPUs, CPUs, training
// frameworks and serving engines.

#ifndef PERF_COST_MODELS_PROFILETEXT_H
#define PERF_COST_MODELS_PROFILETEXT_H

#include "support/YamlText.h"

#include <map>

namespace perf {

/// Each reads `key`, if `map` has it. A number is not negative.
llvm::Error readField(const YamlNode &map, llvm::StringRef key,
                      std::string &value);
llvm::Error readField(const YamlNode &map, llvm::StringRef key, bool &value);
llvm::Error readField(const YamlNode &map, llvm::StringRef key, int64_t &value);
llvm::Error readField(const YamlNode &map, llvm::StringRef key, double &value);
/// A list of strings, or of whole numbers from 1 to 1024.
template <typename Item>
llvm::Error readField(const YamlNode &map, llvm::StringRef key,
                      std::vector<Item> &items) {
  llvm::ArrayRef<YamlNode> nodes;
  if (const YamlNode *node = map.find(key))
    if (llvm::Error error = node->asList().moveInto(nodes))
      return error;
  for (const YamlNode &node : nodes) {
    if constexpr (std::is_integral_v<Item>) {
      if (llvm::Error error =
              node.asInteger(1, 1024).moveInto(items.emplace_back()))
        return error;
    } else if (llvm::Error error =
                   node.asString().moveInto(items.emplace_back())) {
      return error;
    }
  }
  return llvm::Error::success();
}

/// Reads `key`, if `map` has it, as one of `names`, in the order of `Enum`.
template <typename Enum>
llvm::Error readChoice(const YamlNode &map, llvm::StringRef key,
                       llvm::ArrayRef<llvm::StringRef> names, Enum &value) {
  auto index = unsigned(value);
  if (const YamlNode *node = map.find(key))
    if (llvm::Error error = node->asChoice(names).moveInto(index))
      return error;
  value = Enum(index);
  return llvm::Error::success();
}

/// Reads the list under `key`, if `map` has it. Each item is among `choices`,
/// and is kept once.
llvm::Error readChoices(const YamlNode &map, llvm::StringRef key,
                        llvm::ArrayRef<llvm::StringRef> choices,
                        std::vector<std::string> &chosen);

/// Reads pairs of a key and its place. Another type needs a `readField` in its
/// own namespace.
template <typename Value, typename... Rest>
llvm::Error readAll(const YamlNode &map, llvm::StringRef key, Value &value,
                    Rest &...rest) {
  if (llvm::Error error = readField(map, key, value))
    return error;
  if constexpr (sizeof...(rest) > 0)
    return readAll(map, rest...);
  return llvm::Error::success();
}

template <typename Infos>
std::vector<llvm::StringRef> keysOf(const Infos &infos) {
  std::vector<llvm::StringRef> keys;
  keys.reserve(std::size(infos));
  for (const auto &info : infos)
    keys.push_back(info.key);
  return keys;
}

/// Reads the numbers under `key`, if `map` has it. Each of `infos` has the
/// `key` of one, and its `least` and `most`.
template <typename Infos>
llvm::Error readConstants(const YamlNode &map, llvm::StringRef key,
                          const Infos &infos,
                          std::map<std::string, double> &values) {
  const YamlNode *node = map.find(key);
  if (!node)
    return llvm::Error::success();
  if (llvm::Error error = node->checkKeys(keysOf(infos), "a profile's " + key))
    return error;
  for (const auto &info : infos)
    if (const YamlNode *value = node->find(info.key))
      if (llvm::Error error = value->asNumber(info.least, info.most)
                                  .moveInto(values[info.key.str()]))
        return error;
  return llvm::Error::success();
}

/// Reads `constants`, if `map` has it, into the `member` of each of `infos`.
template <typename Infos, typename Owner>
llvm::Error readMembers(const YamlNode &map, const Infos &infos, Owner &owner) {
  std::map<std::string, double> values;
  if (llvm::Error error = readConstants(map, "constants", infos, values))
    return error;
  for (const auto &info : infos)
    if (const auto value = values.extract(info.key.str()))
      owner.*info.member = value.mapped();
  return llvm::Error::success();
}

/// Reads `fit`, if `map` has it: at most `most` of `keys`.
llvm::Error readFitted(const YamlNode &map,
                       llvm::ArrayRef<llvm::StringRef> keys, size_t most,
                       std::vector<std::string> &fitted);

/// Fails unless `root` is of version `format`, and has no keys but `keys`.
llvm::Error checkProfile(const YamlNode &root,
                         llvm::ArrayRef<llvm::StringRef> keys,
                         llvm::StringRef what, int64_t format);

/// Fails if `entries` has more devices, frameworks or engines than the limit.
llvm::Error checkCount(const YamlNode &entries);

/// Reads a profile that is only a list under `key`, of at least one entry.
template <typename Entry>
llvm::Expected<std::vector<Entry>>
readEntries(llvm::Expected<YamlNode> root, llvm::StringRef key,
            llvm::StringRef what,
            llvm::Error (*read)(const YamlNode &, Entry &)) {
  if (!root)
    return root.takeError();
  if (llvm::Error error = checkProfile(*root, {"format", key}, what, 1))
    return error;
  llvm::Expected<const YamlNode &> list = root->require(key, what);
  if (!list)
    return list.takeError();
  if (list->kind != YamlNode::List || list->children.empty())
    return list->mismatch("a list of at least one " + key.drop_back());
  if (llvm::Error error = checkCount(*list))
    return error;
  std::vector<Entry> entries;
  for (const YamlNode &node : list->children)
    if (llvm::Error error = read(node, entries.emplace_back()))
      return error;
  return entries;
}

} // namespace perf

#endif // PERF_COST_MODELS_PROFILETEXT_H
