// Reads cluster specs. docs/collectives.md describes the format.

#include "arch-specs/Cluster.h"

#include "arch-specs/AstraNetwork.h"
#include "arch-specs/ClusterLevels.h"
#include "arch-specs/ClusterProfile.h"
#include "arch-specs/SpecLayers.h"
#include "arch-specs/SpecSource.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

static constexpr StringRef prefix = "cluster/";
static constexpr StringRef keys[] = {
    "format",  "extends",   "name",       "description",     "assumed",
    "device",  "devices",   "device_set", "levels",          "library",
    "profile", "algorithm", "constants",  "devices_per_node"};

ArrayRef<CatalogEntry> clusterCatalog() {
  static const CatalogEntry entries[] = {
#include "arch-specs/ClusterEntries.inc"
  };
  return entries;
}

static Expected<YamlNode> loadClusterTree(const YamlNode &name) {
  if (Error error = name.asString().takeError())
    return error;
  std::vector<StringRef> names;
  for (const CatalogEntry &entry : clusterCatalog()) {
    if (sameKey(entry.name, name.text))
      return parseYaml(entry.text, (entry.name + ".yaml").str());
    names.push_back(entry.name);
  }
  Expected<std::string> file = findFile(name);
  if (file) {
    Expected<YamlNode> tree = readYamlFile(*file);
    if (tree && isAstraNetwork(*tree))
      return translateAstraNetwork(*tree);
    return tree;
  }
  const bool prefixed = StringRef(name.text).starts_with_insensitive(prefix);
  if (!prefixed && StringRef(name.text).find_first_of("./") != StringRef::npos)
    return file.takeError();
  llvm::consumeError(file.takeError());
  return name.error(
      "'" + name.text + "' is neither a file nor a catalog cluster; " +
      suggest(prefixed ? name.text : prefix.str() + name.text, names));
}

bool isClusterSpec(StringRef nameOrFile) {
  YamlNode name{YamlNode::Scalar, {}, nameOrFile.str()};
  // A pipe can be read only once.
  if (!llvm::sys::fs::is_regular_file(nameOrFile))
    return nameOrFile.starts_with_insensitive(prefix);
  if (const auto tree = llvm::expectedToOptional(readYamlFile(nameOrFile));
      tree && isAstraNetwork(*tree))
    return true;
  for (unsigned depth = 0; depth < maxSpecChain; ++depth) {
    const std::optional<YamlNode> spec =
        llvm::expectedToOptional(loadClusterTree(name));
    if (!spec)
      return depth > 0 && StringRef(name.text).starts_with_insensitive(prefix);
    if (spec->find("hierarchy"))
      return false;
    if (spec->find("device") || spec->find("devices") || spec->find("levels"))
      return true;
    if (!spec->find("extends"))
      return false;
    name = *spec->find("extends");
  }
  return false;
}

static Error checkSpec(const YamlNode &spec) {
  if (spec.kind != YamlNode::Map)
    return spec.mismatch("a cluster spec, with 'format: 1' and 'device'");
  if (Error error = checkFormat(spec, 1, "a spec"))
    return error;
  return spec.checkKeys(keys, "a cluster spec");
}

/// Edits `levels`, or adds to `layer`.
static Error applyOverride(StringRef assignment, std::vector<YamlNode> &levels,
                           YamlNode &layer) {
  YamlNode value;
  if (Error error = readOverride(assignment, "cluster").moveInto(value))
    return error;
  const std::string path = value.key;
  StringRef rest = path;
  rest.consume_front_insensitive("levels.");
  const auto [head, key] = rest.split('.');
  if (key.empty()) {
    layer.set(path, value);
    return layer.checkKeys(keys, "a cluster spec");
  }
  value.key = key.str();
  if (sameKey(head, "device") || sameKey(head, "constants")) {
    const StringRef block = sameKey(head, "device") ? "device_set" : head;
    if (!layer.find(block))
      layer.set(block, {YamlNode::Map, value.loc});
    layer.find(block)->set(key, value);
    return Error::success();
  }
  if (YamlNode *level = findLevel(levels, head))
    return editLevel(*level, value);
  std::vector<StringRef> names = {"device", "constants"};
  for (const YamlNode &level : levels)
    names.emplace_back(level.find("name")->text);
  return value.error("the cluster has no '" + head + "'; " +
                     suggest(head, names));
}

static Error readDevice(const Layers &spec, Cluster &cluster) {
  const YamlNode *device = spec.find("device");
  if (!device)
    return spec.own().error("a cluster spec needs 'device'");
  if (Error error = device->asString().moveInto(cluster.device))
    return error;
  if (StringRef(device->text).starts_with_insensitive(prefix))
    return device->error("a cluster is not a device; to build on it, write "
                         "'extends: " +
                         device->text + "'");
  Expected<YamlNode> tree = loadSpecTree(*device);
  if (!tree)
    return tree.takeError();
  if (const auto file = llvm::expectedToOptional(findFile(*device));
      file && *file == tree->loc.file)
    cluster.device = *file;
  for (const YamlNode &layer : spec.layers) {
    if (layer.find("device"))
      cluster.deviceOverrides.clear();
    ArrayRef<YamlNode> values;
    if (const YamlNode *set = layer.find("device_set"))
      if (Error error = set->asMap().moveInto(values))
        return error;
    for (const YamlNode &value : values) {
      if (Error error = value.asString().takeError())
        return error;
      cluster.deviceOverrides.push_back(value.key + "=" + value.text);
    }
  }
  return Error::success();
}

static Error readSoftware(const Layers &spec, Cluster &cluster) {
  unsigned library = 0, algorithm = 0;
  if (const YamlNode *node = spec.find("library"))
    if (Error error = node->asChoice(libraryNames).moveInto(library))
      return error;
  if (const YamlNode *node = spec.find("algorithm"))
    if (Error error = node->asChoice(algorithmNames).moveInto(algorithm))
      return error;
  cluster.library = CollectiveLibrary(library);
  cluster.algorithm = CollectiveAlgorithm(algorithm);

  const YamlNode *name = spec.find("profile");
  if (name && !sameKey(name->text, "none")) {
    Expected<NetworkProfile> profile = loadNetworkProfile(*name);
    if (!profile)
      return profile.takeError();
    const auto *fit = profile->nearest(cluster);
    cluster.constants = fit ? fit->second.constants : typicalNetworkConstants();
    cluster.assumptions.push_back(
        fit ? "The network's constants were fitted to " +
                  std::to_string(fit->second.rows) + " collectives on " +
                  fit->first + "."
            : "The profile has no fit for this cluster, so the network's "
              "constants are typical ones.");
  } else if (!spec.find("constants")) {
    cluster.assumptions.emplace_back(
        "Links run at their full rate, and software adds no delay.");
  }
  for (const YamlNode &layer : spec.layers)
    if (const YamlNode *node = layer.find("constants"))
      if (Error error = readNetworkConstants(*node, cluster.constants))
        return error;
  return Error::success();
}

Expected<Cluster> loadCluster(StringRef nameOrFile,
                              ArrayRef<std::string> overrides) {
  Expected<std::vector<YamlNode>> layers =
      loadChain(loadClusterTree({YamlNode::Scalar, {}, nameOrFile.str()}),
                loadClusterTree, checkSpec);
  if (!layers)
    return layers.takeError();
  Cluster cluster;
  std::vector<YamlNode> levels;
  for (const YamlNode &layer : *layers) {
    cluster.lineage.insert(cluster.lineage.begin(),
                           llvm::sys::path::stem(layer.loc.file).str());
    if (const YamlNode *list = layer.find("levels"))
      if (Error error = mergeLevels(*list, levels))
        return error;
  }
  YamlNode &last = layers->emplace_back(YamlNode::Map);
  for (const std::string &assignment : overrides)
    if (Error error = applyOverride(assignment, levels, last))
      return error;
  if (const YamlNode *list = last.find("levels"))
    return list->error("name a level and a key, as in 'scaleup.size=4'");

  const Layers spec(*layers);
  cluster.loc = spec.own().loc;
  if (Error error = spec.readTitle(cluster.name, cluster.assumptions))
    return error;
  if (Error error = readDevice(spec, cluster))
    return error;
  if (Error error = readLevels(levels, spec.find("devices"), cluster))
    return error;
  if (const YamlNode *node = spec.find("devices_per_node"))
    if (Error error = node->asInteger(1, maxClusterDevices)
                          .moveInto(cluster.devicesPerNode))
      return error;
  if (Error error = readSoftware(spec, cluster))
    return error;
  return cluster;
}

} // namespace perf
