// Each layer of a spec is first flattened to the dotted keys that --set takes.

#include "arch-specs/CpuReader.h"

#include "arch-specs/CpuCores.h"
#include "arch-specs/SpecLayers.h"
#include "arch-specs/SpecSource.h"
#include "arch-specs/ValueText.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

static constexpr StringRef chipKeys[] = {
    "format",     "extends", "name",      "description",
    "assumed",    "memory",  "bandwidth", "dram_energy",
    "idle_power", "little",  "gpu"};
static constexpr StringRef clusterKeys[] = {
    "core", "cores", "clock", "vector",         "fma_units", "speedup",
    "l1",   "l2",    "l3",    "core_bandwidth", "core_power"};
static constexpr StringRef cacheKeys[] = {"size", "line", "shared_by", "ways",
                                          "bandwidth"};
static constexpr StringRef speedupKeys[] = {"f16", "i16", "i8"};
static constexpr StringRef cacheNames[] = {"l1", "l2", "l3"};
static constexpr double kib = 8 * 1024;

ArrayRef<CatalogEntry> cpuCatalog() {
  static const CatalogEntry entries[] = {
#include "arch-specs/CpuEntries.inc"
  };
  return entries;
}

bool isCpuSpec(StringRef nameOrFile) {
  return isOrExtends(nameOrFile, describesCpu);
}

static bool isAmong(StringRef key, ArrayRef<StringRef> keys) {
  return llvm::any_of(keys, [&](StringRef each) { return sameKey(key, each); });
}

/// Adds the values of `map`, which may have `keys`, to `flat`.
static Error flatten(const YamlNode &map, const std::string &prefix,
                     ArrayRef<StringRef> keys, StringRef what, YamlNode &flat) {
  if (Error error = map.checkKeys(keys, what))
    return error;
  for (const YamlNode &value : map.children) {
    const bool isCache = isAmong(value.key, cacheNames);
    const bool isCluster = isAmong(value.key, clusterNames);
    const bool isBlock = isCluster || sameKey(value.key, "speedup") ||
                         (isCache && value.kind == YamlNode::Map);
    const std::string key =
        prefix + value.key + (isCache && !isBlock ? ".size" : "");
    flat.set(key, value);
    flat.find(key)->keyLoc = value.keyLoc;
    if (!isBlock)
      continue;
    if (Error error = flatten(value, key + ".",
                              isCluster ? ArrayRef(clusterKeys)
                              : isCache ? ArrayRef(cacheKeys)
                                        : ArrayRef(speedupKeys),
                              "'" + key + "'", flat))
      return error;
  }
  return Error::success();
}

static Error flattenInto(const YamlNode &spec, YamlNode &flat) {
  auto keys = llvm::to_vector(chipKeys);
  llvm::append_range(keys, clusterKeys);
  return flatten(spec, "", keys, "a CPU spec", flat);
}

static Expected<YamlNode> readOverrides(ArrayRef<std::string> overrides) {
  YamlNode flat{YamlNode::Map};
  for (const StringRef assignment : overrides) {
    YamlNode tree;
    if (Error error = readOverride(assignment, "CPU").moveInto(tree))
      return error;
    const std::string path = tree.key;
    llvm::SmallVector<StringRef> keys;
    StringRef(path).split(keys, '.');
    for (const StringRef key : llvm::reverse(keys)) {
      YamlNode parent{YamlNode::Map, tree.loc};
      tree.key = key.str();
      tree.keyLoc = tree.loc;
      parent.children.push_back(std::move(tree));
      tree = std::move(parent);
    }
    if (Error error = flattenInto(tree, flat))
      return error;
  }
  return flat;
}

namespace {
/// Reads the figures below one prefix, and keeps the first error.
class Figures {
public:
  Figures(const Layers &spec, std::string prefix)
      : spec(spec), prefix(std::move(prefix)) {}

  const YamlNode *find(StringRef key) const {
    return spec.find(prefix + key.str());
  }
  bool isNone(StringRef key) const {
    return find(key) && sameKey(find(key)->text, "none");
  }

  // A figure with no default is required.

  double quantity(StringRef key, Measure measure, double least, double most,
                  std::optional<double> byDefault = std::nullopt) {
    if (const YamlNode *node = find(key))
      return take(readFigure(*node, measure, least, most), least);
    return assume(key, byDefault,
                  briefText({byDefault.value_or(least), measure}));
  }
  int64_t count(StringRef key, int64_t most,
                std::optional<double> byDefault = std::nullopt) {
    if (const YamlNode *node = find(key))
      return take<int64_t>(node->asInteger(1, most), 1);
    return int64_t(assume(key, byDefault, exactNumber(byDefault.value_or(1))));
  }
  double number(StringRef key, double least, double most, double byDefault) {
    if (const YamlNode *node = find(key))
      return take(node->asNumber(least, most), least);
    return assume(key, byDefault,
                  byDefault == 0 ? "none" : exactNumber(byDefault));
  }

  /// Lists the defaults that were used in a sentence that starts with `lead`.
  Error finish(const std::string &lead, std::vector<std::string> &sentences) {
    if (!defaults.empty())
      sentences.push_back(lead + ": " + llvm::join(defaults, ", ") + ".");
    return std::move(failure);
  }

private:
  void fail(Error error) {
    if (failure)
      llvm::consumeError(std::move(error));
    else
      failure = std::move(error);
  }
  template <typename T> T take(Expected<T> value, T otherwise) {
    if (value)
      return *value;
    fail(value.takeError());
    return otherwise;
  }
  double assume(StringRef key, std::optional<double> value,
                const std::string &text) {
    if (value)
      defaults.push_back(key.str() + " " + text);
    else if (prefix.empty())
      fail(spec.own().error("a CPU spec needs '" + key + "'"));
    else
      fail(spec.find(StringRef(prefix).drop_back())
               ->error("'" + StringRef(prefix).drop_back() + "' needs '" + key +
                       "'"));
    return value.value_or(1);
  }

  const Layers &spec;
  std::string prefix;
  std::vector<std::string> defaults;
  Error failure = Error::success();
};
} // namespace

/// With no name, it is `plain`. An unknown one needs its vector units stated.
static Expected<CoreDesign>
findDesign(const Figures &figures, const CoreDesign &plain, std::string &name) {
  const YamlNode *node = figures.find("core");
  if (!node)
    return plain;
  if (Error error = node->asString().takeError())
    return error;
  name = StringRef(node->text).lower();
  std::vector<StringRef> names;
  for (const CoreDesign &design : coreDesigns) {
    names.push_back(design.name);
    if (!sameKey(design.name, name))
      continue;
    name = design.name.str();
    return design;
  }
  if (figures.find("vector") && figures.find("fma_units"))
    return plain;
  return makeError(
      node->loc, "unknown core '" + node->text + "'; " + suggest(name, names),
      {{{}, "for another core, give its 'vector' and 'fma_units' too"}});
}

static std::optional<double> ifKnown(double value) {
  return value > 0 ? std::optional(value) : std::nullopt;
}

static void readCaches(Figures &figures, const CoreDesign &design,
                       CpuCluster &cluster) {
  for (const auto [index, name] : llvm::enumerate(cacheNames)) {
    const std::string prefix = name.str() + ".";
    const double usual = index < 2 ? design.cacheKiB[index] * kib : 0;
    if (figures.isNone(prefix + "size") ||
        (usual == 0 && llvm::none_of(cacheKeys, [&](StringRef key) {
           return figures.find(prefix + key.str());
         })))
      continue;
    const bool shared = index == 2 || (index == 1 && design.sharesL2);
    cluster.caches.push_back(
        {unsigned(index + 1),
         Bytes(figures.quantity(prefix + "size", Measure::Size, kib, 0x1p37,
                                ifKnown(usual)) /
               8),
         Bytes(figures.quantity(prefix + "line", Measure::Size, 32, kib, 512) /
               8),
         figures.count(prefix + "shared_by", 4096,
                       shared ? double(cluster.cores) : 1),
         figures.quantity(prefix + "bandwidth", Measure::SizePerCycle, 1,
                          16 * kib, 8 * design.bytesPerCycle[index]) /
             8,
         figures.count(prefix + "ways", 1 << 20, index == 2 ? 16 : 8)});
  }
}

static Expected<CpuCluster> readCluster(const Layers &spec, ClusterKind kind) {
  const std::string name = clusterNames[unsigned(kind)].str();
  Figures figures(spec, kind == ClusterKind::Big ? "" : name + ".");
  CpuCluster cluster;
  Expected<CoreDesign> design = findDesign(
      figures, kind == ClusterKind::Gpu ? shaderCore : plainCore, cluster.core);
  if (!design)
    return llvm::joinErrors(design.takeError(),
                            figures.finish("", cluster.assumptions));
  cluster.cores = figures.count("cores", 4096);
  cluster.clock =
      Hertz(figures.quantity("clock", Measure::Frequency, 1e6, 1e11));
  cluster.vectorBits = int64_t(figures.quantity(
      "vector", Measure::Size, 32, 8 * kib, ifKnown(design->vectorBits)));
  cluster.fmaUnits = figures.count("fma_units", 64, ifKnown(design->fmaUnits));
  if (!figures.isNone("speedup.f16"))
    cluster.f16Speedup =
        figures.number("speedup.f16", 0.1, 256, design->f16Speedup);
  cluster.i16Speedup =
      figures.number("speedup.i16", 0.1, 256, design->i16Speedup);
  cluster.i8Speedup = figures.number("speedup.i8", 0.1, 256, design->i8Speedup);
  readCaches(figures, *design, cluster);
  cluster.memoryBytesPerCycle =
      figures.quantity("core_bandwidth", Measure::SizePerCycle, 1, 16 * kib,
                       8 * design->bytesPerCycle.back()) /
      8;
  cluster.corePower = Watts(
      figures.quantity("core_power", Measure::Power, 0, 1e3, design->watts));
  if (Error error = figures.finish(design->name.empty()
                                       ? "For each core, by default"
                                       : "As is usual for " + cluster.core,
                                   cluster.assumptions))
    return error;
  return cluster;
}

static Expected<Cpu> resolveCpu(const Layers &spec) {
  Cpu cpu;
  if (Error error = spec.readTitle(cpu.name, cpu.assumptions))
    return error;
  for (const auto [index, name] : llvm::enumerate(clusterNames))
    if (index == 0 || spec.find(name))
      if (Error error = readCluster(spec, ClusterKind(index))
                            .moveInto(cpu.clusters[index]))
        return error;
  Figures figures(spec, "");
  cpu.memory =
      Bytes(figures.quantity("memory", Measure::Size, kib, 0x1p53) / 8);
  cpu.bytesPerSecond =
      figures.quantity("bandwidth", Measure::SizePerSecond, 8e6, 8e14) / 8;
  cpu.dramEnergyPerByte =
      Joules(8 * figures.quantity("dram_energy", Measure::EnergyPerSize, 1e-14,
                                  1e-9, 8e-12));
  cpu.idlePower =
      Watts(figures.quantity("idle_power", Measure::Power, 0, 1e4, 2));
  if (Error error = figures.finish("By default", cpu.assumptions))
    return error;
  return cpu;
}

Expected<Cpu> loadCpu(StringRef nameOrFile, ArrayRef<std::string> overrides) {
  Expected<std::vector<YamlNode>> layers =
      loadLayers(nameOrFile, "CPU", cpuFormat, [](YamlNode &spec) {
        const YamlNode tree = std::exchange(spec, {YamlNode::Map, spec.loc});
        return flattenInto(tree, spec);
      });
  if (!layers)
    return layers.takeError();
  if (Error error = readOverrides(overrides).moveInto(layers->emplace_back()))
    return error;
  return resolveCpu(Layers(*layers));
}

static std::string sizeText(Bytes size) {
  return exactText({size.value * 8, Measure::Size});
}

static std::string flowText(double bytesPerCycle) {
  return exactText({bytesPerCycle * 8, Measure::SizePerCycle});
}

static void describeCluster(const CpuCluster &cluster, unsigned indent,
                            llvm::raw_ostream &os) {
  const auto key = [&](StringRef name) -> llvm::raw_ostream & {
    return os.indent(indent) << name << ": ";
  };
  if (!cluster.core.empty())
    key("core") << quotedText(cluster.core) << "\n";
  key("cores") << cluster.cores << "\n";
  key("clock") << exactText({cluster.clock.value, Measure::Frequency}) << "\n";
  key("vector") << cluster.vectorBits << " bit\n";
  key("fma_units") << cluster.fmaUnits << "\n";
  key("speedup") << "{f16: "
                 << (cluster.f16Speedup > 0 ? exactNumber(cluster.f16Speedup)
                                            : "none")
                 << ", i16: " << exactNumber(cluster.i16Speedup)
                 << ", i8: " << exactNumber(cluster.i8Speedup) << "}\n";
  const auto *cache = cluster.caches.data();
  for (const auto [index, name] : llvm::enumerate(cacheNames)) {
    if (cache == std::to_address(cluster.caches.end()) ||
        cache->level != index + 1) {
      key(name) << "none\n";
      continue;
    }
    key(name) << "{size: " << sizeText(cache->size)
              << ", line: " << sizeText(cache->line)
              << ", shared_by: " << cache->sharedBy
              << ", bandwidth: " << flowText(cache->bytesPerCycle)
              << ", ways: " << cache->ways << "}\n";
    ++cache;
  }
  key("core_bandwidth") << flowText(cluster.memoryBytesPerCycle) << "\n";
  key("core_power") << exactNumber(cluster.corePower.value) << " W\n";
}

std::string describeCpu(const Cpu &cpu) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "format: " << cpuFormat << "\nname: " << quotedText(cpu.name) << "\n";
  std::vector<std::string> assumed = cpu.assumptions;
  for (const auto [index, cluster] : llvm::enumerate(cpu.clusters)) {
    if (!cluster)
      continue;
    if (index > 0)
      os << clusterNames[index] << ":\n";
    describeCluster(*cluster, index > 0 ? 2 : 0, os);
    llvm::append_range(assumed, cluster->assumptions);
  }
  os << "memory: " << sizeText(cpu.memory) << "\nbandwidth: "
     << exactText({cpu.bytesPerSecond * 8, Measure::SizePerSecond})
     << "\ndram_energy: "
     << exactText({cpu.dramEnergyPerByte.value / 8, Measure::EnergyPerSize})
     << "\nidle_power: " << exactNumber(cpu.idlePower.value) << " W\n"
     << describeAssumed(assumed);
  return text;
}

} // namespace perf
