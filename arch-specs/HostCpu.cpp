#include "arch-specs/HostCpu.h"

#include "support/Files.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

#include <map>
#include <set>

using llvm::formatv;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

/// The most that a spec takes, and the most numbers that Linux gives to CPUs.
static constexpr int64_t mostCores = 4096, mostCpus = 8192;

HostCore hostCore() {
  const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
  return {llvm::sys::getHostCPUName().str(), features.lookup("avx512f") ? 512
                                             : features.lookup("avx")   ? 256
                                                                        : 128};
}

/// The one of `coreDesigns` that LLVM's `name` is; empty if none is.
static StringRef designOf(StringRef name) {
  static constexpr std::pair<StringRef, StringRef> designs[] = {
      {"znver3", "zen3"},           {"skylake", "skylake"},
      {"apple-m1", "firestorm"},    {"icelake-server", "ice-lake-server"},
      {"cortex-a53", "cortex-a53"}, {"cortex-a55", "cortex-a55"},
      {"cortex-a57", "cortex-a57"}, {"cortex-a72", "cortex-a72"},
      {"cortex-a73", "cortex-a73"}, {"cortex-a76", "cortex-a76"},
      {"cortex-a78", "cortex-a78"}, {"neoverse-n1", "neoverse-n1"}};
  for (const auto &[theirs, ours] : designs)
    if (name == theirs)
      return ours;
  return "";
}

/// The whole number that `text` starts with; 0 if there is none.
static int64_t numberIn(StringRef text) {
  int64_t number = 0;
  return text.consumeInteger(10, number) || number < 0 ? 0 : number;
}

/// The value on the first line of `text` that is "`key`: value".
static StringRef fieldOf(StringRef text, StringRef key) {
  for (const StringRef line : llvm::split(text, '\n'))
    if (line.split(':').first.trim() == key)
      return line.split(':').second.trim();
  return "";
}

/// Reads a list such as "0-3,8".
static std::set<int64_t> cpusIn(StringRef list) {
  std::set<int64_t> cpus;
  for (const StringRef range : llvm::split(list, ',')) {
    const auto [first, last] = range.split('-');
    const int64_t end =
        std::min(numberIn(last.empty() ? first : last), mostCpus);
    for (int64_t cpu = numberIn(first); !range.empty() && cpu <= end; ++cpu)
      cpus.insert(cpu);
  }
  return cpus;
}

namespace {
class Describer {
public:
  explicit Describer(StringRef root) : root(root) {}

  /// Empty if it cannot be read.
  std::string read(const Twine &path) const {
    return StringRef(llvm::expectedToOptional(
                         readTextFile((root + "/" + path).str(), 1U << 26))
                         .value_or(""))
        .trim()
        .str();
  }

  std::string describe(const HostCore &core, int64_t memoryKiB) {
    const std::string info = read("proc/cpuinfo");
    findCores();
    spec = formatv("format: 1\nname: host\ncores: {0}\nvector: {1} bit\n"
                   "memory: {2} KiB\n",
                   countCores(cpus), core.vectorBits, memoryKiB);
    const StringRef model = fieldOf(info, "model name");
    assumed.insert(assumed.begin(),
                   formatv("This machine's CPU, {0}, is described as Linux "
                           "reports it. Nothing was measured.",
                           model.empty() ? StringRef(core.name) : model));
    if (const StringRef design = designOf(core.name); !design.empty()) {
      spec += formatv("core: {0}\n", design);
    } else {
      spec += "fma_units: 2\n";
      assumed.emplace_back("Its design is not a known one; each core is taken "
                           "to have 2 multiply-add units.");
    }
    addClock(info);
    addCaches(designOf(core.name).empty() ? core.vectorBits / 4 : 0);
    // A channel of DDR4-3200 for every 8 cores, and at least two.
    const int64_t channels = std::clamp<int64_t>(countCores(cpus) / 8, 2, 24);
    spec += formatv("bandwidth: {0} MB/s\nassumed:\n", channels * 25600);
    assumed.push_back(formatv("Linux does not give the memory's bandwidth; it "
                              "is taken as {0} channels of DDR4-3200.",
                              channels));
    for (const std::string &sentence : assumed)
      spec += formatv("  - {0}\n", quotedText(sentence));
    return spec;
  }

private:
  std::string readCpu(int64_t cpu, const Twine &path) const {
    return read("sys/devices/system/cpu/cpu" + Twine(cpu) + "/" + path);
  }

  int64_t topKHz(int64_t cpu) const {
    return numberIn(readCpu(cpu, "cpufreq/cpuinfo_max_freq"));
  }

  /// Keeps the online CPUs of the fastest kind.
  void findCores() {
    cpus = cpusIn(read("sys/devices/system/cpu/online"));
    if (cpus.empty()) {
      cpus = {0};
      assumed.emplace_back("Linux lists no cores; it is taken to have one.");
    }
    std::map<int64_t, int64_t> clocks;
    for (const int64_t cpu : cpus) {
      clocks[cpu] = topKHz(cpu);
      kHz = std::max(kHz, clocks[cpu]);
      const std::set<int64_t> siblings =
          cpusIn(readCpu(cpu, "topology/thread_siblings_list"));
      coreOf[cpu] = siblings.empty() ? cpu : *siblings.begin();
    }
    // Cores of one kind may differ a little in how far they boost.
    if (std::erase_if(cpus,
                      [&](int64_t cpu) { return clocks[cpu] < kHz - kHz / 8; }))
      assumed.emplace_back("Only its fastest kind of core is described.");
  }

  /// The physical cores that were kept, of those that `some` are threads of.
  int64_t countCores(const std::set<int64_t> &some) const {
    std::set<int64_t> cores;
    for (const int64_t cpu : some)
      if (cpus.contains(cpu))
        cores.insert(coreOf.at(cpu));
    return std::clamp<int64_t>(int64_t(cores.size()), 1, mostCores);
  }

  void addClock(StringRef info) {
    int64_t mHz = kHz / 1000;
    StringRef source = "Every core is taken at the highest clock.";
    if (mHz == 0) {
      mHz = numberIn(fieldOf(info, "cpu MHz"));
      source = "The clock is that of /proc/cpuinfo; a core that boosts is "
               "faster.";
    }
    if (mHz == 0) {
      mHz = 2500;
      source = "Linux gives no clock; it is taken as 2.5 GHz.";
    }
    spec += formatv("clock: {0} MHz\n", mHz);
    assumed.push_back(source.str());
  }

  /// `firstBytes` is what a core reads from L1 in a cycle; 0 is the design's.
  void addCaches(int64_t firstBytes) {
    std::map<int64_t, std::string> levels;
    for (int index = 0; index < 8; ++index) {
      const auto figure = [&](StringRef name) {
        return readCpu(*cpus.begin(),
                       "cache/index" + Twine(index) + "/" + name);
      };
      const int64_t level = numberIn(figure("level"));
      const int64_t kiB = numberIn(figure("size"));
      if (level < 1 || level > 3 || kiB == 0 || figure("type") == "Instruction")
        continue;
      std::string &keys = levels[level];
      keys = formatv("size: {0} KiB, shared_by: {1}", kiB,
                     countCores(cpusIn(figure("shared_cpu_list"))));
      if (const int64_t line = numberIn(figure("coherency_line_size")))
        keys += formatv(", line: {0} B", line);
      if (const int64_t ways = numberIn(figure("ways_of_associativity")))
        keys += formatv(", ways: {0}", ways);
      if (level == 1 && firstBytes > 0) {
        keys += formatv(", bandwidth: {0} B/cycle", firstBytes);
        assumed.emplace_back("A core is taken to load 2 vectors a cycle.");
      }
    }
    for (const auto &[level, keys] : levels)
      spec += ("l" + Twine(level) + ": {" + keys + "}\n").str();
    if (levels.empty())
      assumed.emplace_back("Linux gives no sizes of caches.");
  }

  StringRef root;
  std::set<int64_t> cpus;
  std::map<int64_t, int64_t> coreOf;
  int64_t kHz = 0;
  std::string spec;
  std::vector<std::string> assumed;
};
} // namespace

llvm::Expected<std::string> describeHost(StringRef root, const HostCore &core,
                                         const SourceLoc &loc) {
  Describer describer(root);
  const int64_t memory =
      numberIn(fieldOf(describer.read("proc/meminfo"), "MemTotal"));
  if (memory == 0)
    return makeError(loc,
                     "'host' needs Linux's /proc and /sys, and '" + root +
                         "/proc/meminfo' gives no 'MemTotal'",
                     {{{}, "describe this CPU in a spec, and name that file"}});
  return describer.describe(core, memory);
}

} // namespace perf
