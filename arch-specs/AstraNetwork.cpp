#include "arch-specs/AstraNetwork.h"

#include "arch-specs/ClusterLevels.h"

#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace perf {

constexpr StringRef networkKeys[] = {"topology", "npus_count", "bandwidth",
                                     "latency"};
constexpr int64_t mostNpus = 1 << 24;

int64_t linksOfDevice(const LinkLevel &level) {
  if (level.topology == Topology::Switch || level.size <= 2)
    return 1;
  return level.topology == Topology::Full ? level.size - 1 : 2;
}

int64_t linksToNeighbour(const LinkLevel &level) {
  return level.topology == Topology::Switch ? 2 : 1;
}

bool isAstraNetwork(const YamlNode &root) {
  return !root.find("format") &&
         (root.find("npus_count") || root.find("topology"));
}

/// `cells` has the level's value of each of `networkKeys`.
static Expected<LinkLevel>
readDimension(llvm::ArrayRef<const YamlNode *> cells) {
  constexpr Topology topologies[] = {Topology::Ring, Topology::Switch,
                                     Topology::Full};
  unsigned topology = 0;
  double gibibytes = 0, nanoseconds = 0;
  LinkLevel level;
  if (Error error = cells[0]
                        ->asChoice({"Ring", "Switch", "FullyConnected"})
                        .moveInto(topology))
    return error;
  if (Error error = cells[1]->asInteger(1, mostNpus).moveInto(level.size))
    return error;
  if (Error error = cells[2]->asNumber(1e-6, 1e6).moveInto(gibibytes))
    return error;
  if (Error error = cells[3]->asNumber(0, 1e9).moveInto(nanoseconds))
    return error;
  level.topology = topologies[topology];
  level.bytesPerSecond = gibibytes * 0x1p30 * double(linksOfDevice(level));
  level.latency = Seconds(nanoseconds * 1e-9 * double(linksToNeighbour(level)));
  return level;
}

static Error readDimensions(const YamlNode &root, Cluster &cluster) {
  std::vector<llvm::ArrayRef<YamlNode>> lists;
  for (const StringRef key : networkKeys) {
    Expected<const YamlNode &> node = root.require(key, "a network");
    if (!node)
      return node.takeError();
    if (Error error = node->asList().moveInto(lists.emplace_back()))
      return error;
    if (lists.back().empty() || lists.back().size() != lists[0].size())
      return node->mismatch("one value for each dimension");
  }
  if (lists[0].size() > maxLinkLevels)
    return lists[0][maxLinkLevels].error("the network passes the limit of " +
                                         llvm::Twine(maxLinkLevels) +
                                         " dimensions");
  for (size_t i = 0; i < lists[0].size(); ++i) {
    Expected<LinkLevel> level =
        readDimension({&lists[0][i], &lists[1][i], &lists[2][i], &lists[3][i]});
    if (!level)
      return level.takeError();
    level->name = "dim" + std::to_string(i);
    cluster.devices *= level->size;
    if (cluster.devices > mostNpus)
      return lists[1][i].error("the network passes the limit of " +
                               llvm::Twine(mostNpus) + " devices");
    cluster.levels.push_back(std::move(*level));
  }
  return Error::success();
}

Expected<YamlNode> translateAstraNetwork(const YamlNode &root) {
  if (Error error = root.checkKeys(networkKeys, "an ASTRA-sim network"))
    return error;
  Cluster cluster;
  cluster.name = llvm::sys::path::stem(root.loc.file);
  cluster.device = "h100-sxm";
  cluster.assumptions = {
      "The network's GB/s are 2^30 bytes a second, as in ASTRA-sim.",
      "An ASTRA-sim network names no device: it is h100-sxm unless 'device' is "
      "set.",
      "An ASTRA-sim network states no energy, so its links take none."};
  if (Error error = readDimensions(root, cluster))
    return error;
  return parseYaml(describeCluster(cluster), root.loc.file);
}

} // namespace perf
