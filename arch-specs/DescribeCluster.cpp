// Writes a cluster as a spec.

#include "arch-specs/Cluster.h"
#include "arch-specs/ClusterProfile.h"
#include "arch-specs/SpecLayers.h"
#include "arch-specs/ValueText.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;

namespace perf {

static void describeLevel(const LinkLevel &level, llvm::raw_ostream &os) {
  os << "  - name: " << quotedText(level.name)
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
  os << "format: 1\nname: " << quotedText(cluster.name)
     << "\ndevice: " << quotedText(cluster.device) << "\n";
  YamlNode set{YamlNode::Map};
  for (const StringRef each : cluster.deviceOverrides)
    set.set(each.split('=').first,
            {YamlNode::Scalar, {}, each.split('=').second.str()});
  os << (set.children.empty() ? "" : "device_set:\n");
  for (const YamlNode &value : set.children)
    os << "  " << quotedText(value.key) << ": " << quotedText(value.text)
       << "\n";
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
  os << describeAssumed(cluster.assumptions);
  return text;
}

} // namespace perf
