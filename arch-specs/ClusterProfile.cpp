#include "arch-specs/ClusterProfile.h"

#include "arch-specs/SpecSource.h"
#include "support/YamlText.h"

#include "llvm/Support/Format.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

NetworkConstants typicalNetworkConstants() {
  NetworkConstants constants;
  for (const NetworkConstantInfo &info : networkConstants)
    constants.*info.member = info.typical;
  return constants;
}

const std::pair<const std::string, NetworkFit> *
NetworkProfile::nearest(const Cluster &cluster) const {
  for (const std::string &name : cluster.lineage)
    for (const auto &fit : fits)
      if (sameKey(fit.first, name))
        return &fit;
  return nullptr;
}

Error readNetworkConstants(const YamlNode &node, NetworkConstants &constants) {
  std::vector<StringRef> keys;
  for (const NetworkConstantInfo &info : networkConstants)
    keys.push_back(info.key);
  if (Error error = node.checkKeys(keys, "a network's constants"))
    return error;
  for (const NetworkConstantInfo &info : networkConstants)
    if (const YamlNode *value = node.find(info.key))
      if (Error error = value->asNumber(info.least, info.most)
                            .moveInto(constants.*info.member))
        return error;
  return Error::success();
}

static Error readFit(const YamlNode &node, NetworkFit &fit) {
  if (Error error = node.checkKeys({"rows", "constants"}, "a cluster's fit"))
    return error;
  if (const YamlNode *rows = node.find("rows"))
    if (Error error = rows->asInteger(0).moveInto(fit.rows))
      return error;
  const YamlNode *constants = node.find("constants");
  return constants ? readNetworkConstants(*constants, fit.constants)
                   : Error::success();
}

Expected<NetworkProfile> readNetworkProfile(const YamlNode &root) {
  const StringRef what = "a network profile";
  if (Error error = checkFormat(root, 1, what))
    return error;
  if (Error error =
          root.checkKeys({"format", "data", "command", "clusters"}, what))
    return error;
  NetworkProfile profile;
  for (const auto &[key, text] : {std::pair("data", &profile.data),
                                  std::pair("command", &profile.command)})
    if (const YamlNode *node = root.find(key))
      if (Error error = node->asString().moveInto(*text))
        return error;
  Expected<const YamlNode &> clusters = root.require("clusters", what);
  if (!clusters)
    return clusters.takeError();
  if (Error error = clusters->asMap().takeError())
    return error;
  for (const YamlNode &node : clusters->children)
    if (Error error = readFit(node, profile.fits[node.key]))
      return error;
  return profile;
}

static Expected<YamlNode> loadProfileTree(const YamlNode &name) {
  static const CatalogEntry shipped[] = {
#include "arch-specs/NetworkEntries.inc"
  };
  if (Error error = name.asString().takeError())
    return error;
  for (const CatalogEntry &entry : shipped)
    if (sameKey(entry.name, name.text))
      return parseYaml(entry.text, ("networks/" + entry.name + ".yaml").str());
  Expected<std::string> file = findFile(name);
  if (!file)
    return file.takeError();
  return readYamlFile(*file);
}

Expected<NetworkProfile> loadNetworkProfile(const YamlNode &name) {
  Expected<YamlNode> root = loadProfileTree(name);
  if (!root)
    return root.takeError();
  return readNetworkProfile(*root);
}

std::string writeNetworkProfile(const NetworkProfile &profile) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "format: 1\ndata: " << quotedText(profile.data)
     << "\ncommand: " << quotedText(profile.command) << "\nclusters:\n";
  for (const auto &[name, fit] : profile.fits) {
    os << "  " << quotedText(name) << ":\n    rows: " << fit.rows
       << "\n    constants:\n";
    for (const NetworkConstantInfo &info : networkConstants)
      os << "      " << info.key << ": "
         << llvm::format("%.4g", fit.constants.*info.member) << "\n";
  }
  return text;
}

} // namespace perf
