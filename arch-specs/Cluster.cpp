// Reads cluster specs. docs/collectives.md describes the format.

#include "arch-specs/Cluster.h"

#include "arch-specs/AstraNetwork.h"
#include "arch-specs/ClusterProfile.h"
#include "arch-specs/SpecLayers.h"
#include "arch-specs/SpecSource.h"
#include "arch-specs/ValueText.h"
#include "support/Suggest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

static constexpr StringRef prefix = "cluster/";
static constexpr int64_t maxDevices = int64_t(1) << 30;
static constexpr size_t maxLevels = 8, maxDimensions = 6;
static constexpr StringRef keys[] = {
    "format",  "extends",   "name",       "description",     "assumed",
    "device",  "devices",   "device_set", "levels",          "library",
    "profile", "algorithm", "constants",  "devices_per_node"};
static constexpr StringRef levelKeys[] = {
    "name",    "topology",         "size",      "shape", "bandwidth",
    "latency", "oversubscription", "in_switch", "energy"};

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
  const YamlNode *format = spec.find("format");
  if (!format)
    return spec.error("a spec needs its version; start it with 'format: 1'");
  if (format->text != "1")
    return format->error("unknown format version '" + format->text +
                         "'; this program reads 'format: 1'");
  return spec.checkKeys(keys, "a cluster spec");
}

/// The spec and those that it extends, the base first.
static Expected<std::vector<YamlNode>> loadChain(StringRef nameOrFile) {
  YamlNode name{YamlNode::Scalar, {}, nameOrFile.str()};
  std::vector<YamlNode> chain;
  while (true) {
    Expected<YamlNode> spec = loadClusterTree(name);
    if (!spec)
      return spec.takeError();
    if (Error error = checkSpec(*spec))
      return error;
    for (const YamlNode &earlier : chain)
      if (earlier.loc.file == spec->loc.file)
        return name.error("'extends' makes a cycle through '" + spec->loc.file +
                          "'; remove one of its links");
    chain.insert(chain.begin(), std::move(*spec));
    const YamlNode *base = chain.front().find("extends");
    if (!base)
      return chain;
    if (chain.size() == maxSpecChain)
      return base->error("this passes the limit of " + Twine(maxSpecChain) +
                         " specs that extend one another");
    name = *base;
  }
}

static bool takesAnyNumber(const YamlNode &level) {
  return !level.find("size") && !level.find("shape");
}

static YamlNode *findLevel(std::vector<YamlNode> &levels, StringRef name) {
  for (YamlNode &level : levels)
    if (sameKey(level.find("name")->text, name))
      return &level;
  return nullptr;
}

static void editLevel(YamlNode &level, const YamlNode &value) {
  if (sameKey(value.key, "shape"))
    level.erase("size");
  level.set(value.key, value);
}

/// A known name edits that level. A new level goes last, but one with a size
/// goes before an inherited one without.
static Error mergeLevels(const YamlNode &list, std::vector<YamlNode> &levels) {
  if (list.kind != YamlNode::List)
    return list.mismatch("a list of levels, the innermost first");
  llvm::SmallVector<StringRef> seen;
  for (const YamlNode &level : list.children) {
    if (Error error = level.checkKeys(levelKeys, "a level of links"))
      return error;
    Expected<const YamlNode &> name = level.require("name", "a level of links");
    if (!name)
      return name.takeError();
    if (Error error = name->asString().takeError())
      return error;
    if (llvm::any_of(seen, [&](StringRef s) { return sameKey(s, name->text); }))
      return name->error("two levels are named '" + name->text +
                         "'; rename one");
    seen.push_back(name->text);
    if (YamlNode *old = findLevel(levels, name->text)) {
      if (level.find("shape"))
        old->erase("size");
      for (const YamlNode &value : level.children)
        old->set(value.key, value);
      continue;
    }
    if (levels.size() == maxLevels)
      return level.error("this passes the limit of " + Twine(maxLevels) +
                         " levels");
    const bool before = !levels.empty() && takesAnyNumber(levels.back()) &&
                        levels.back().loc.file != level.loc.file &&
                        !takesAnyNumber(level);
    levels.insert(levels.end() - (before ? 1 : 0), level);
  }
  return Error::success();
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
  if (YamlNode *level = findLevel(levels, head)) {
    editLevel(*level, value);
    return level->checkKeys(levelKeys, "a level of links");
  }
  std::vector<StringRef> names = {"device", "constants"};
  for (const YamlNode &level : levels)
    names.emplace_back(level.find("name")->text);
  return value.error("the cluster has no '" + head + "'; " +
                     suggest(head, names));
}

/// Reads "[4, 4]" or "4x4".
static Error readShape(const YamlNode &node, LinkLevel &level) {
  std::vector<YamlNode> sides = node.children;
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(node.text, words, "x[], ");
  for (const StringRef word : words)
    sides.push_back({YamlNode::Scalar, node.loc, word.str(), {}, node.key});
  if (node.kind == YamlNode::Map || sides.empty() ||
      sides.size() > maxDimensions)
    return node.mismatch("1 to 6 sides, such as [4, 4],");
  level.size = 1;
  for (const YamlNode &side : sides) {
    if (Error error = side.asInteger(1, maxDevices / level.size)
                          .moveInto(level.shape.emplace_back()))
      return error;
    level.size *= level.shape.back();
  }
  return Error::success();
}

static Error readExtent(const YamlNode &node, LinkLevel &level) {
  const YamlNode *size = node.find("size"), *shape = node.find("shape");
  if (size)
    if (Error error = size->asInteger(1, maxDevices).moveInto(level.size))
      return error;
  if (level.topology != Topology::Mesh && level.topology != Topology::Torus)
    return shape ? shape->error("only a mesh or a torus has a 'shape'; give "
                                "its 'topology', or a 'size'")
                 : Error::success();
  if (!shape)
    return node.error("a mesh or a torus needs a 'shape', such as [4, 4]");
  const int64_t stated = level.size;
  if (Error error = readShape(*shape, level))
    return error;
  if (size && stated != level.size)
    return size->error("the shape has " + Twine(level.size) +
                       " members; change 'shape', and leave 'size' out");
  return Error::success();
}

static Expected<LinkLevel> readLevel(const YamlNode &node,
                                     std::vector<std::string> &assumptions) {
  LinkLevel level;
  level.name = node.find("name")->text;
  unsigned topology = 0;
  if (const YamlNode *value = node.find("topology"))
    if (Error error = value->asChoice(topologyNames).moveInto(topology))
      return error;
  level.topology = Topology(topology);
  if (Error error = readExtent(node, level))
    return error;
  if (Error error = node.require("bandwidth", "a level of links").takeError())
    return error;
  const struct {
    StringRef key;
    Measure measure;
    double *value;
    double unit, least, most, byDefault;
  } figures[] = {
      {"bandwidth", Measure::SizePerSecond, &level.bytesPerSecond, 8, 8e3, 8e16,
       0},
      {"latency", Measure::Time, &level.latency.value, 1, 0, 10, 1e-6},
      {"energy", Measure::EnergyPerSize, &level.energyPerByte.value, 0.125, 0,
       1e-6, 1e-11}};
  for (const auto &figure : figures) {
    double value = figure.byDefault;
    if (const YamlNode *given = node.find(figure.key)) {
      if (Error error =
              readFigure(*given, figure.measure, figure.least, figure.most)
                  .moveInto(value))
        return error;
    } else {
      assumptions.push_back("The " + figure.key.str() + " of '" + level.name +
                            "' is taken as " +
                            briefText({value, figure.measure}) + ".");
    }
    *figure.value = value / figure.unit;
  }
  if (const YamlNode *value = node.find("oversubscription"))
    if (Error error = value->asNumber(1, 1e6).moveInto(level.oversubscription))
      return error;
  if (const YamlNode *value = node.find("in_switch")) {
    if (Error error = value->asBool().moveInto(level.inSwitch))
      return error;
    if (level.inSwitch && level.topology != Topology::Switch)
      return value->error("'" + level.name +
                          "' has no switch; set 'in_switch' to false");
  }
  return level;
}

static Error readLevels(ArrayRef<YamlNode> levels, const YamlNode *devices,
                        Cluster &cluster) {
  int64_t capacity = 1;
  bool open = false;
  for (const YamlNode &node : levels) {
    if (open)
      return node.error("only the last level may take any number; give '" +
                        cluster.levels.back().name + "' a 'size'");
    if (Error error = readLevel(node, cluster.assumptions)
                          .moveInto(cluster.levels.emplace_back()))
      return error;
    open = cluster.levels.back().size == 0;
    capacity *= open ? 1 : cluster.levels.back().size;
    if (capacity > maxDevices)
      return node.error("this passes the limit of " + Twine(maxDevices) +
                        " devices");
  }
  cluster.devices = capacity;
  if (!devices)
    return Error::success();
  if (Error error = devices->asInteger(1, maxDevices).moveInto(cluster.devices))
    return error;
  if (!open && cluster.devices > capacity)
    return devices->error("the links join at most " + Twine(capacity) +
                          " devices; enlarge a level, or add one");
  return Error::success();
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
  Expected<std::vector<YamlNode>> layers = loadChain(nameOrFile);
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
    if (Error error =
            node->asInteger(1, maxDevices).moveInto(cluster.devicesPerNode))
      return error;
  if (Error error = readSoftware(spec, cluster))
    return error;
  return cluster;
}

static llvm::json::Value asYaml(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

static void describeLevel(const LinkLevel &level, llvm::raw_ostream &os) {
  os << "  - name: " << asYaml(level.name)
     << "\n    topology: " << topologyNames[unsigned(level.topology)];
  if (!level.shape.empty()) {
    os << "\n    shape: [";
    llvm::interleaveComma(level.shape, os);
    os << "]";
  } else if (level.size != 0) {
    os << "\n    size: " << level.size;
  }
  os << "\n    bandwidth: "
     << exactText({level.bytesPerSecond * 8, Measure::SizePerSecond})
     << "\n    latency: " << exactText({level.latency.value, Measure::Time})
     << "\n    oversubscription: " << exactNumber(level.oversubscription)
     << "\n    in_switch: " << (level.inSwitch ? "true" : "false")
     << "\n    energy: "
     << exactText({level.energyPerByte.value / 8, Measure::EnergyPerSize})
     << "\n";
}

std::string describeCluster(const Cluster &cluster) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "format: 1\nname: " << asYaml(cluster.name)
     << "\ndevice: " << asYaml(cluster.device) << "\n";
  YamlNode set{YamlNode::Map};
  for (const StringRef each : cluster.deviceOverrides)
    set.set(each.split('=').first,
            {YamlNode::Scalar, {}, each.split('=').second.str()});
  os << (set.children.empty() ? "" : "device_set:\n");
  for (const YamlNode &value : set.children)
    os << "  " << asYaml(value.key) << ": " << asYaml(value.text) << "\n";
  if (cluster.devicesPerNode != 0)
    os << "devices_per_node: " << cluster.devicesPerNode << "\n";
  os << "devices: " << cluster.devices << "\n"
     << (cluster.levels.empty() ? "" : "levels:\n");
  for (const LinkLevel &level : cluster.levels)
    describeLevel(level, os);
  os << "library: " << libraryNames[unsigned(cluster.library)]
     << "\nalgorithm: " << algorithmNames[unsigned(cluster.algorithm)]
     << "\nconstants:\n";
  for (const NetworkConstantInfo &info : networkConstants)
    os << "  " << info.key << ": "
       << exactNumber(cluster.constants.*info.member) << "\n";
  os << (cluster.assumptions.empty() ? "" : "assumed:\n");
  for (const StringRef sentence : cluster.assumptions)
    os << "  - " << asYaml(sentence) << "\n";
  return text;
}

} // namespace perf
