#include "arch-specs/ClusterLevels.h"

#include "arch-specs/SpecLayers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

static constexpr size_t maxDimensions = 6;
static constexpr StringRef levelKeys[] = {
    "name",    "topology",         "size",      "shape", "bandwidth",
    "latency", "oversubscription", "in_switch", "energy"};

static bool takesAnyNumber(const YamlNode &level) {
  return !level.find("size") && !level.find("shape");
}

YamlNode *findLevel(std::vector<YamlNode> &levels, StringRef name) {
  for (YamlNode &level : levels)
    if (sameKey(level.find("name")->text, name))
      return &level;
  return nullptr;
}

Error editLevel(YamlNode &level, const YamlNode &value) {
  if (sameKey(value.key, "shape"))
    level.erase("size");
  level.set(value.key, value);
  return level.checkKeys(levelKeys, "a level of links");
}

Error mergeLevels(const YamlNode &list, std::vector<YamlNode> &levels) {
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
    if (levels.size() == maxLinkLevels)
      return level.error("this passes the limit of " + Twine(maxLinkLevels) +
                         " levels");
    const bool before = !levels.empty() && takesAnyNumber(levels.back()) &&
                        levels.back().loc.file != level.loc.file &&
                        !takesAnyNumber(level);
    levels.insert(levels.end() - (before ? 1 : 0), level);
  }
  return Error::success();
}

/// Reads "[4, 4]" or "4x4".
static Error readShape(const YamlNode &node, LinkLevel &level) {
  std::vector<YamlNode> sides = node.children;
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(node.text, words, "xX*[], \u00D7");
  for (const StringRef word : words)
    sides.push_back({YamlNode::Scalar, node.loc, word.str(), {}, node.key});
  if (node.kind == YamlNode::Map || sides.empty() ||
      sides.size() > maxDimensions)
    return node.mismatch("1 to 6 sides, such as [4, 4],");
  level.size = 1;
  for (const YamlNode &side : sides) {
    if (Error error = side.asInteger(1, maxClusterDevices / level.size)
                          .moveInto(level.shape.emplace_back()))
      return error;
    level.size *= level.shape.back();
  }
  return Error::success();
}

static Error readExtent(const YamlNode &node, LinkLevel &level) {
  const YamlNode *size = node.find("size"), *shape = node.find("shape");
  if (size)
    if (Error error =
            size->asInteger(1, maxClusterDevices).moveInto(level.size))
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
  const FigureKey figures[] = {
      {"bandwidth", Measure::SizePerSecond, &level.bytesPerSecond, 8, 8e3, 8e16,
       0},
      {"latency", Measure::Time, &level.latency.value, 1, 0, 10, 1e-6},
      {"energy", Measure::EnergyPerSize, &level.energyPerByte.value, 0.125, 0,
       1e-6, 1e-11}};
  for (const FigureKey &figure : figures) {
    if (Error error = figure.read(node.find(figure.key)))
      return error;
    if (!node.find(figure.key))
      assumptions.push_back("The " + figure.key.str() + " of '" + level.name +
                            "' is taken as " + figure.defaultText() + ".");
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

Error readLevels(ArrayRef<YamlNode> levels, const YamlNode *devices,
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
    if (capacity > maxClusterDevices)
      return node.error("this passes the limit of " + Twine(maxClusterDevices) +
                        " devices");
  }
  cluster.devices = capacity;
  if (!devices)
    return Error::success();
  if (Error error =
          devices->asInteger(1, maxClusterDevices).moveInto(cluster.devices))
    return error;
  if (!open && cluster.devices > capacity)
    return devices->error("the links join at most " + Twine(capacity) +
                          " devices; enlarge a level, or add one");
  return Error::success();
}

} // namespace perf
