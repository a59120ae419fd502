#include "passes/system/Deployment.h"

#include "formats/LoadChip.h"
#include "passes/estimate/LoadGraph.h"
#include "support/Causes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Expected;
using llvm::StringRef;

namespace perf::systems {

using scenario::Values;

/// Places the error of an override where the scenario has it.
static llvm::Error blameSpec(Values hardware, StringRef key,
                             llvm::Error error) {
  return llvm::handleErrors(
      std::move(error), [&](std::unique_ptr<LocatedError> cause) {
        StringRef flag = cause->loc.file;
        if (!flag.consume_front("--set ")) {
          const std::string own =
              (flag.consume_front("--") && hardware.find(flag) ? flag : key)
                  .str();
          return hardware.blame(own, llvm::Error(std::move(cause)));
        }
        const std::string name = flag.split('=').first.str();
        const Values overrides = hardware.group("set");
        for (const std::string &each : {name, "device." + name})
          if (overrides.find(each))
            cause->loc = overrides.loc(each);
        if (hardware.find(name))
          cause->loc = hardware.loc(name);
        return llvm::Error(std::move(cause));
      });
}

static Expected<Cluster> loneChip(Values hardware, int64_t devices) {
  const std::string arch = hardware.path("arch");
  // A file that cannot be read may have been meant for a cluster.
  if (devices > 1 && llvm::sys::fs::is_regular_file(arch))
    if (llvm::Error error = readYamlFile(arch).takeError())
      return error;
  if (hardware.find("device"))
    return makeError(hardware.loc("device"),
                     "'device' replaces the chip of a cluster, but '" + arch +
                         "' is not a cluster; name one, or leave 'device' out");
  if (devices > 1)
    return makeError(
        hardware.loc("arch"),
        llvm::formatv("'{0}' is not a cluster, so it has no links for {1} "
                      "devices",
                      arch, devices),
        {{{},
          "put it in one: --arch=cluster/h100_sxm --set hardware.device=" +
              arch}});
  return Cluster{.name = hardware.text("arch"),
                 .loc = hardware.loc("arch"),
                 .device = arch,
                 .deviceOverrides = hardware.pairs("set")};
}

static Expected<Cluster> readCluster(Values hardware,
                                     std::optional<int64_t> devices) {
  const std::string arch = hardware.path("arch");
  if (!isClusterSpec(arch))
    return loneChip(hardware, devices.value_or(1));
  std::vector<std::string> overrides = hardware.pairs("set");
  if (hardware.find("device"))
    overrides.insert(overrides.begin(), "device=" + hardware.path("device"));
  if (devices)
    overrides.push_back("devices=" + std::to_string(*devices));
  Expected<Cluster> cluster = loadCluster(arch, overrides);
  if (!cluster)
    return blameSpec(hardware, "arch", cluster.takeError());
  return cluster;
}

static Expected<Chip> readChip(Values hardware, const Cluster &cluster,
                               StringRef gpuProfile) {
  const StringRef key = hardware.find("device") ? "device" : "arch";
  ProcessorRequest request{cluster.device, cluster.deviceOverrides,
                           hardware.path("profile"), hardware.text("fusion"),
                           hardware.pairs("run")};
  if (!isProcessorSpec(request.arch)) {
    for (const StringRef unused : {"profile", "run"})
      if (hardware.find(unused))
        return makeError(hardware.loc(unused),
                         "'" + unused + "' is for a GPU or a CPU, and '" +
                             request.arch + "' is neither; leave it out");
    if (!llvm::is_contained({"", "auto", "none"}, request.fusion))
      return makeError(hardware.loc("fusion"),
                       "expected the fusion 'auto' or 'none', found '" +
                           request.fusion + "'");
  } else if (request.profile.empty()) {
    Expected<std::unique_ptr<Processor>> processor =
        loadProcessor({request.arch, request.overrides});
    if (!processor)
      return blameSpec(hardware, key, processor.takeError());
    if ((*processor)->kind() == "GPU")
      request.profile = gpuProfile.str();
  }
  Expected<Chip> chip = loadChip(request);
  if (!chip)
    return blameSpec(hardware, key, chip.takeError());
  return chip;
}

static Expected<Imported> readGraph(Values workload, ImportOptions options) {
  Expected<Dims> dims = Dims::parse(workload.pairs("dim"));
  if (!dims)
    return workload.blame("dim", dims.takeError());
  for (const std::string &entry : options.dims.entries()) {
    const StringRef name = StringRef(entry).rsplit('=').first;
    dims->set(name.str(), *options.dims.find(name));
  }
  options.dims = std::move(*dims);
  options.entry = workload.text("entry");
  options.kinds = workload.texts("kind");
  Expected<Imported> imported = loadGraph(
      workload.path("model"), std::move(options), workload.texts("precision"));
  if (imported)
    return imported;
  // An error about a flag is about the key that stands for it. The phase is
  // the caller's.
  return llvm::handleErrors(
      imported.takeError(), [&](std::unique_ptr<LocatedError> cause) {
        StringRef flag = cause->loc.file;
        if (flag == "--phase")
          return llvm::Error(std::move(cause));
        const std::string key = flag.consume_front("--") && workload.find(flag)
                                    ? flag.str()
                                    : "model";
        return workload.blame(key, llvm::Error(std::move(cause)));
      });
}

/// No file has a zero byte, so that ends a text.
static void appendKey(std::string &key, const YamlNode *node) {
  if (node) {
    key += char('0' + node->kind);
    key.append(node->key).append(1, '\0').append(node->text).append(1, '\0');
    for (const YamlNode &child : node->children)
      appendKey(key, &child);
  }
  key += ';';
}

std::string keyOf(Values values, llvm::ArrayRef<StringRef> names) {
  std::string key;
  if (names.empty())
    appendKey(key, values.node());
  for (const StringRef name : names)
    appendKey(key, values.find(name));
  return key;
}

Expected<Cluster> clusterOf(Values hardware, std::optional<int64_t> devices,
                            Shelf *shelf) {
  return Shelf::take(shelf,
                     "cluster " + std::to_string(devices.value_or(0)) + " " +
                         keyOf(hardware, {"arch", "device", "set"}),
                     [&] { return readCluster(hardware, devices); });
}

Expected<Chip> chipOf(Values hardware, const Cluster &cluster,
                      StringRef gpuProfile, Shelf *shelf) {
  const std::string key = "chip " +
                          keyOf(hardware, {"profile", "fusion", "run"}) +
                          gpuProfile.str() + "\n" + cluster.device + "\n" +
                          llvm::join(cluster.deviceOverrides, "\n");
  return Shelf::take(shelf, key,
                     [&] { return readChip(hardware, cluster, gpuProfile); });
}

Expected<Imported> graphOf(Values workload, ImportOptions options,
                           Shelf *shelf) {
  const std::string key =
      "graph " + keyOf(workload) + (options.training ? "training " : " ") +
      llvm::join(options.dims.entries(), ",") + " " + options.phase;
  return Shelf::take(shelf, key,
                     [&] { return readGraph(workload, std::move(options)); });
}

std::string causeOf(llvm::Error error) {
  return llvm::join(causesOf(std::move(error)), "; ");
}

} // namespace perf::systems
