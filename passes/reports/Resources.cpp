#include "passes/reports/Resources.h"

#include "arch-specs/CpuReader.h"
#include "arch-specs/GpuReader.h"
#include "arch-specs/ValueText.h"
#include "formats/Hardware.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::Expected;
using llvm::StringRef;

namespace perf {

using Resources = std::vector<Resource>;

static bool isShort(Reading reading) {
  constexpr double roundOff = 1e-12;
  return std::abs(shortened(reading) - reading.value) <=
         roundOff * reading.value;
}

/// The text needs no quotes.
static std::string assign(const llvm::Twine &key, Reading reading) {
  if (reading.measure != Measure::Size && isShort(reading))
    reading.value = shortened(reading);
  std::string text = exactText(reading);
  llvm::erase(text, ' ');
  return (key + "=" + text).str();
}

static std::string twice(const llvm::Twine &key, double value,
                         Measure measure) {
  return assign(key, {2 * value, measure});
}

static std::string twice(const llvm::Twine &key, int64_t count) {
  return (key + "=" + llvm::Twine(2 * count)).str();
}

static std::string twiceTheRate(const llvm::Twine &key, double opsPerSecond) {
  return (key + "=" + exactNumber(2 * opsPerSecond / 1e12) + "TFLOPS").str();
}

/// Where a figure that the spec does not give came from; null if it gives it.
static const Provenance *derivation(const Accelerator &arch,
                                    const Memory &memory, StringRef key) {
  for (const Provenance &each : arch.derived)
    if (each.component == memory.name && each.key == key)
      return &each;
  return nullptr;
}

static bool hasPorts(const Accelerator &arch, const Memory &memory,
                     const std::string &side) {
  const Provenance *origin = derivation(arch, memory, side + "bandwidth");
  return origin && StringRef(origin->source).ends_with(" ports");
}

/// Each limit of `memory`, in bits a cycle, after the prefix of its keys.
static std::vector<std::pair<std::string, double>>
ratesOf(const Memory &memory) {
  std::vector<std::pair<std::string, double>> rates;
  for (const auto &[side, rate] : {std::pair("", memory.sharedRate),
                                   {"read_", memory.readRate},
                                   {"write_", memory.writeRate}})
    if (rate)
      rates.emplace_back(side, *rate);
  return rates;
}

static std::string twiceThePorts(const Accelerator &arch, const Memory &memory,
                                 const std::string &side, double bitsPerCycle) {
  const std::string key = memory.name + "." + side;
  // A spec cannot give both the ports and the bandwidth.
  if (hasPorts(arch, memory, side))
    return key +
           "ports=" + exactNumber(2 * bitsPerCycle / double(memory.blockBits));
  if (isShort({bitsPerCycle, Measure::SizePerCycle}))
    return twice(key + "bandwidth", bitsPerCycle, Measure::SizePerCycle);
  return twice(key + "bandwidth", bitsPerCycle * arch.clock.value,
               Measure::SizePerSecond);
}

static void addMemory(const Accelerator &arch, const Memory &memory,
                      Resources &list) {
  // A register that a systolic array implies has no entry to change.
  if (memory.capacityBits && !derivation(arch, memory, "size"))
    list.push_back({memory.name + " size",
                    {twice(memory.name + ".size", double(*memory.capacityBits),
                           Measure::Size)}});
  Resource ports{memory.name + " bandwidth"};
  for (const auto &[side, rate] : ratesOf(memory))
    ports.assignments.push_back(twiceThePorts(arch, memory, side, rate));
  if (!ports.assignments.empty())
    list.push_back(std::move(ports));
}

static void addArray(const Array &array, Resources &list) {
  const auto [first, second] = array.shape;
  const std::string key = array.name + ".shape";
  if (second == 1) {
    list.push_back({array.name, {llvm::formatv("{0}=[{1}]", key, 2 * first)}});
    return;
  }
  list.push_back({array.name + " along axis 0",
                  {llvm::formatv("{0}=[{1},{2}]", key, 2 * first, second)}});
  list.push_back({array.name + " along axis 1",
                  {llvm::formatv("{0}=[{1},{2}]", key, first, 2 * second)}});
}

/// The outermost memory has a clock of its own, and keeps its bytes a second.
static Resource clockOf(const Accelerator &arch) {
  Resource clock{"clock",
                 {twice("clock", arch.clock.value, Measure::Frequency)}};
  const Memory &outermost = *arch.memory(0);
  for (const auto &[side, rate] : ratesOf(outermost))
    if (!hasPorts(arch, outermost, side))
      clock.assignments.push_back(
          assign(outermost.name + "." + side + "bandwidth",
                 {rate * arch.clock.value, Measure::SizePerSecond}));
  return clock;
}

static Resources resourcesOf(const Accelerator &arch) {
  Resources list;
  for (const Stage &stage : arch.stages) {
    if (const auto *memory = std::get_if<Memory>(&stage))
      addMemory(arch, *memory, list);
    else
      addArray(std::get<Array>(stage), list);
  }
  list.push_back({"vector lanes", {twice("vector.lanes", arch.vector.lanes)}});
  list.push_back(clockOf(arch));
  return list;
}

static Resource sized(std::string name, const llvm::Twine &key, Bytes size) {
  return {std::move(name), {twice(key, 8 * size.value, Measure::Size)}};
}

static Resource bandwidth(std::string name, const llvm::Twine &key,
                          double bytesPerSecond) {
  return {std::move(name),
          {twice(key, 8 * bytesPerSecond, Measure::SizePerSecond)}};
}

static Resources resourcesOf(const Gpu &gpu) {
  Resources list = {
      {"SMs", {twice("sms", gpu.sms)}},
      {"clock", {twice("clock", gpu.clock.value, Measure::Frequency)}},
      {"vector rate", {twiceTheRate("fp32", gpu.vectorOpsPerSecond)}},
      bandwidth("memory bandwidth", "bandwidth", gpu.bytesPerSecond),
      sized("memory size", "memory", gpu.memory),
      sized("L2 size", "l2", gpu.l2),
      sized("shared memory size", "shared_memory", gpu.sharedMemory),
      {"power limit",
       {"power_limit=" + exactNumber(2 * gpu.powerLimit.value) + "W",
        // By default it would follow the limit.
        "idle_power=" + exactNumber(gpu.idlePower.value) + "W"}}};
  Resource matrix{"matrix rate"};
  for (const MatrixRate &rate : gpu.matrixRates)
    matrix.assignments.push_back(
        twiceTheRate("matrix." + rate.type.str(), rate.opsPerSecond));
  if (!matrix.assignments.empty())
    list.insert(list.begin(), std::move(matrix));
  return list;
}

static Resources resourcesOf(const Cpu &cpu, llvm::ArrayRef<std::string> run) {
  size_t kind = 0;
  for (const StringRef entry : run)
    for (const auto [index, name] : llvm::enumerate(clusterNames))
      if (const auto [key, value] = entry.split('=');
          key.trim().equals_insensitive("cores") &&
          value.trim().equals_insensitive(name) && cpu.clusters[index])
        kind = index;
  const CpuCluster &cluster = *cpu.clusters[kind];
  const std::string block = kind == 0 ? "" : clusterNames[kind].str() + ".";
  Resources list = {
      {"cores", {twice(block + "cores", cluster.cores)}},
      {"clock",
       {twice(block + "clock", cluster.clock.value, Measure::Frequency)}},
      {"multiply-add units", {twice(block + "fma_units", cluster.fmaUnits)}},
      bandwidth("memory bandwidth", "bandwidth", cpu.bytesPerSecond),
      {"bandwidth of a core",
       {twice(block + "core_bandwidth", 8 * cluster.memoryBytesPerCycle,
              Measure::SizePerCycle)}},
      sized("memory size", "memory", cpu.memory)};
  for (const CpuCache &cache : cluster.caches)
    list.push_back(sized(llvm::formatv("L{0} size", cache.level),
                         llvm::formatv("{0}l{1}.size", block, cache.level),
                         cache.size));
  return list;
}

Expected<Resources> resourcesOf(const ProcessorRequest &chip) {
  if (isGpuSpec(chip.arch)) {
    Expected<Gpu> gpu = loadGpu(chip.arch, chip.overrides);
    if (!gpu)
      return gpu.takeError();
    return resourcesOf(*gpu);
  }
  if (isCpuSpec(chip.arch)) {
    Expected<Cpu> cpu = loadCpu(chip.arch, chip.overrides);
    if (!cpu)
      return cpu.takeError();
    return resourcesOf(*cpu, chip.run);
  }
  if (isProcessorSpec(chip.arch))
    return Resources();
  Expected<Accelerator> arch = loadHardware(chip.arch, chip.overrides);
  if (!arch)
    return arch.takeError();
  return resourcesOf(*arch);
}

Expected<Resources> deviceResources(const Cluster &cluster,
                                    llvm::ArrayRef<std::string> run) {
  Expected<Resources> list = resourcesOf({.arch = cluster.device,
                                          .overrides = cluster.deviceOverrides,
                                          .run = run.vec()});
  if (list)
    for (Resource &resource : *list)
      for (std::string &assignment : resource.assignments)
        assignment.insert(0, "device.");
  return list;
}

Resources linkResources(const Cluster &cluster) {
  Resources list;
  double inside = 1;
  for (const LinkLevel &level : cluster.levels) {
    if (inside >= double(cluster.devices))
      break;
    list.push_back(bandwidth(level.name + " bandwidth",
                             level.name + ".bandwidth", level.bytesPerSecond));
    inside *= double(level.size);
  }
  return list;
}

} // namespace perf
