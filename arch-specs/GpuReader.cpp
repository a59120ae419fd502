#include "arch-specs/GpuReader.h"

#include "arch-specs/SpecLayers.h"
#include "arch-specs/SpecSource.h"
#include "arch-specs/ValueText.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <charconv>

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using llvm::Twine;

namespace perf {

namespace {

struct Family {
  StringRef name;
  int year;
  double nodeNm;
  /// Of one SM.
  int64_t lanes, registerKiB, sharedKiB, threads;
  double dramPicojoulesPerBit;
};

} // namespace

// From NVIDIA's architecture papers and CUDA's table of compute capabilities,
// and AMD's CDNA papers. DRAM: O'Connor et al. (MICRO 2017) for HBM2, Accelergy
// for HBM3, and Micron for GDDR6.
static constexpr Family families[] = {
    {"pascal", 2016, 16, 128, 256, 96, 2048, 3.97},
    {"volta", 2017, 12, 64, 256, 96, 2048, 3.97},
    {"turing", 2018, 12, 64, 256, 64, 1024, 7.5},
    {"ampere", 2020, 8, 128, 256, 100, 1536, 7.5},
    {"hopper", 2022, 4, 128, 256, 228, 2048, 4.05},
    {"ada", 2022, 5, 128, 256, 100, 1536, 7.5},
    {"blackwell", 2024, 4, 128, 256, 228, 2048, 4.05},
    {"cdna1", 2020, 7, 64, 512, 64, 2560, 3.97},
    {"cdna2", 2021, 6, 64, 512, 64, 2048, 3.97}};

static constexpr StringRef keys[] = {
    "format",    "extends",   "name",      "description",   "assumed",
    "family",    "year",      "node",      "sms",           "clock",
    "fp32",      "matrix",    "registers", "shared_memory", "threads",
    "memory",    "bandwidth", "l2",        "dram_energy",   "power_limit",
    "idle_power"};

ArrayRef<CatalogEntry> gpuCatalog() {
  static const CatalogEntry entries[] = {
#include "arch-specs/GpuEntries.inc"
  };
  return entries;
}

bool isGpuSpec(StringRef nameOrFile) {
  return isOrExtends(nameOrFile, describesGpu);
}

static Expected<YamlNode> readOverrides(ArrayRef<std::string> overrides) {
  YamlNode layer{YamlNode::Map};
  for (const StringRef assignment : overrides) {
    YamlNode value;
    if (Error error = readOverride(assignment, "GPU").moveInto(value))
      return error;
    const SourceLoc &loc = value.loc;
    const StringRef key = value.key;
    const auto [block, type] = key.split('.');
    if (!sameKey(block, "matrix")) {
      layer.set(key, value);
      continue;
    }
    if (type.empty())
      return makeError(loc, "name a type, as in 'matrix.f16=500TFLOPS'");
    if (!layer.find("matrix"))
      layer.set("matrix", {YamlNode::Map, loc});
    layer.find("matrix")->set(type, value);
  }
  if (Error error = layer.checkKeys(keys, "a GPU spec"))
    return error;
  return layer;
}

/// Reads "989 TFLOPS", "1.9 PFLOP/s" or "624 TOPS", as operations a second.
static Expected<double> readRate(const YamlNode &node) {
  const StringRef text = node.text;
  double number = 0;
  const char *rest = std::from_chars(text.begin(), text.end(), number).ptr;
  const std::string unit =
      text.substr(rest - text.begin()).trim().ltrim("\u2009\u202F").lower();
  const std::pair<StringRef, double> prefixes[] = {
      {"g", 1e9}, {"t", 1e12}, {"p", 1e15}};
  for (const auto &[prefix, scale] : prefixes)
    for (const StringRef suffix : {"flops", "flop/s", "ops", "op/s"})
      if (unit == (prefix + suffix).str() && number * scale >= 1e9 &&
          number * scale <= 1e20)
        return number * scale;
  return node.mismatch("a rate from 1 GFLOPS to 100000 PFLOPS, such as '989 "
                       "TFLOPS' or '624 TOPS',");
}

static Expected<double> readClock(const YamlNode &node) {
  return readFigure(node, Measure::Frequency, 1e7, 1e11);
}
static Expected<int64_t> readSms(const YamlNode &node) {
  return node.asInteger(1, 1'000'000);
}

/// Sets the family and the year, and gives the family that lends its figures.
static Expected<const Family &> readFamily(const Layers &spec, Gpu &gpu) {
  const YamlNode &name = *spec.find("family");
  if (Error error = name.asString().takeError())
    return error;
  gpu.family = StringRef(name.text).lower();
  const YamlNode *year = spec.find("year");
  if (year)
    if (Error error = year->asInteger(2000, 2100).moveInto(gpu.year))
      return error;
  std::vector<StringRef> names;
  for (const Family &family : families) {
    names.push_back(family.name);
    if (family.name != gpu.family)
      continue;
    gpu.year = year ? gpu.year : family.year;
    return family;
  }
  if (!year)
    return makeError(name.loc,
                     "unknown family '" + name.text + "'; " +
                         suggest(name.text, names),
                     {{{}, "for a new family, give its 'year' too"}});
  const Family &nearest =
      *std::ranges::min_element(families, {}, [&](const Family &each) {
        return std::abs(each.year - gpu.year);
      });
  gpu.assumptions.push_back("The family '" + gpu.family +
                            "' is not known, so defaults are those of " +
                            nearest.name.str() + ", the nearest by year.");
  return nearest;
}

static Error readFigures(const Layers &spec, const Family &family, Gpu &gpu) {
  constexpr double kib = 8 * 1024;
  // Those with no default are required.
  const FigureKey figures[] = {
      {"memory", Measure::Size, &gpu.memory.value, 8, 0x1p23, 0x1p53, 0},
      {"l2", Measure::Size, &gpu.l2.value, 8, kib, 0x1p43, 0},
      {"bandwidth", Measure::SizePerSecond, &gpu.bytesPerSecond, 8, 8e8, 8e16,
       0},
      {"power_limit", Measure::Power, &gpu.powerLimit.value, 1, 1, 1e6, 0},
      {"node", Measure::Length, &gpu.nodeNm, 1, 0.5, 100, family.nodeNm},
      {"registers", Measure::Size, &gpu.registers.value, 8, 64 * kib, 0x1p33,
       double(family.registerKiB) * kib},
      {"shared_memory", Measure::Size, &gpu.sharedMemory.value, 8, 32 * kib,
       0x1p33, double(family.sharedKiB) * kib},
      {"dram_energy", Measure::EnergyPerSize, &gpu.dramEnergyPerByte.value,
       0.125, 1e-14, 1e-9, family.dramPicojoulesPerBit * 1e-12}};
  std::vector<std::string> defaults;
  for (const FigureKey &figure : figures) {
    if (Error error = figure.read(spec.find(figure.key)))
      return error;
    if (!spec.find(figure.key))
      defaults.push_back(figure.key.str() + " " + figure.defaultText());
  }
  gpu.threads = family.threads;
  if (const YamlNode *node = spec.find("threads")) {
    if (Error error = node->asInteger(256, 65536).moveInto(gpu.threads))
      return error;
  } else {
    defaults.push_back("threads " + std::to_string(gpu.threads));
  }
  if (!defaults.empty())
    gpu.assumptions.push_back("As in the " + family.name.str() +
                              " family: " + llvm::join(defaults, ", ") + ".");

  if (const YamlNode *node = spec.find("idle_power"))
    return readFigure(*node, Measure::Power, 0, 0.95 * gpu.powerLimit.value)
        .moveInto(gpu.idlePower.value);
  gpu.idlePower = gpu.powerLimit / 5;
  gpu.assumptions.push_back("Idle power is a fifth of the limit: " +
                            formatQuantity(gpu.idlePower) + ".");
  return Error::success();
}

/// Applies one layer's `matrix`, with its rates times `scale`.
static Error readMatrix(const YamlNode &matrix, double scale, Gpu &gpu) {
  Expected<ArrayRef<YamlNode>> entries = matrix.asMap();
  if (!entries)
    return entries.takeError();
  Gpu own;
  for (const YamlNode &entry : *entries) {
    std::optional<ElementType> type = ElementType::parse(entry.key);
    if (!type)
      return makeError(entry.keyLoc,
                       "unknown type '" + entry.key + "'; " +
                           suggest(entry.key, {"f32", "tf32", "f16", "bf16",
                                               "f8", "i8", "f4"}));
    if (type->kind == ElementType::BFloat)
      type->kind = ElementType::Float;
    if (own.matrixRate(*type))
      return makeError(entry.keyLoc, "'" + entry.key +
                                         "' repeats the rate of " +
                                         type->str() + "; give it once");
    own.matrixRates.push_back({*type});
    llvm::erase_if(gpu.matrixRates,
                   [&](const MatrixRate &old) { return old.type == *type; });
    if (sameKey(entry.text, "none"))
      continue;
    Expected<double> rate = readRate(entry);
    if (!rate)
      return rate.takeError();
    gpu.matrixRates.push_back({*type, *rate * scale});
  }
  return Error::success();
}

/// A rate holds for the SMs and the clock that were in force where it is
/// stated, and follows later changes to them.
static Error readRates(const Layers &spec, const Family &family, Gpu &gpu) {
  bool scaled = false;
  for (const auto [index, layer] : llvm::enumerate(spec.layers)) {
    int64_t sms = gpu.sms;
    double clock = gpu.clock.value;
    if (const YamlNode *node = spec.find("sms", index))
      if (Error error = readSms(*node).moveInto(sms))
        return error;
    if (const YamlNode *node = spec.find("clock", index))
      if (Error error = readClock(*node).moveInto(clock))
        return error;
    const double scale =
        double(gpu.sms) * gpu.clock.value / (double(sms) * clock);
    const YamlNode *fp32 = layer.find("fp32"), *matrix = layer.find("matrix");
    scaled |= scale != 1 && (fp32 || matrix);
    if (fp32) {
      if (Error error = readRate(*fp32).moveInto(gpu.vectorOpsPerSecond))
        return error;
      gpu.vectorOpsPerSecond *= scale;
    }
    if (matrix)
      if (Error error = readMatrix(*matrix, scale, gpu))
        return error;
  }
  if (scaled)
    gpu.assumptions.emplace_back(
        "Inherited rates are scaled to the changed SMs and clock.");
  if (spec.find("fp32"))
    return Error::success();
  gpu.vectorOpsPerSecond = 2 * double(gpu.sms * family.lanes) * gpu.clock.value;
  gpu.assumptions.push_back("The fp32 rate is that of " +
                            std::to_string(family.lanes) + " lanes an SM.");
  return Error::success();
}

static Expected<Gpu> resolveGpu(const Layers &spec) {
  const YamlNode &own = spec.own();
  for (const StringRef key :
       {"family", "sms", "clock", "memory", "bandwidth", "l2", "power_limit"})
    if (!spec.find(key))
      return own.error("a GPU spec needs '" + key + "'");
  Gpu gpu;
  gpu.loc = own.loc;
  if (Error error = spec.readTitle(gpu.name, gpu.assumptions))
    return error;
  if (Error error = readSms(*spec.find("sms")).moveInto(gpu.sms))
    return error;
  if (Error error = readClock(*spec.find("clock")).moveInto(gpu.clock.value))
    return error;
  Expected<const Family &> family = readFamily(spec, gpu);
  if (!family)
    return family.takeError();
  if (Error error = readFigures(spec, *family, gpu))
    return error;
  if (Error error = readRates(spec, *family, gpu))
    return error;
  return gpu;
}

Expected<Gpu> loadGpu(StringRef nameOrFile, ArrayRef<std::string> overrides) {
  Expected<std::vector<YamlNode>> layers =
      loadLayers(nameOrFile, "GPU", gpuFormat, [](YamlNode &spec) {
        return spec.checkKeys(keys, "a GPU spec");
      });
  if (!layers)
    return layers.takeError();
  if (Error error = readOverrides(overrides).moveInto(layers->emplace_back()))
    return error;
  return resolveGpu(Layers(*layers));
}

std::string describeGpu(const Gpu &gpu) {
  std::string text;
  llvm::raw_string_ostream os(text);
  const auto figure = [&](StringRef key, double value, Measure measure) {
    os << key << ": " << exactText({value, measure}) << "\n";
  };
  const auto rate = [&](const Twine &key, double opsPerSecond, StringRef unit) {
    os << key << ": " << exactNumber(opsPerSecond / 1e12) << unit << "\n";
  };
  os << "format: " << gpuFormat << "\nname: " << quotedText(gpu.name)
     << "\nfamily: " << quotedText(gpu.family) << "\nyear: " << gpu.year
     << "\n";
  figure("node", gpu.nodeNm, Measure::Length);
  os << "sms: " << gpu.sms << "\n";
  figure("clock", gpu.clock.value, Measure::Frequency);
  rate("fp32", gpu.vectorOpsPerSecond, " TFLOPS");
  os << (gpu.matrixRates.empty() ? "" : "matrix:\n");
  for (const MatrixRate &each : gpu.matrixRates)
    rate("  " + each.type.str(), each.opsPerSecond,
         each.type.kind == ElementType::Integer ? " TOPS" : " TFLOPS");
  figure("registers", gpu.registers.value * 8, Measure::Size);
  figure("shared_memory", gpu.sharedMemory.value * 8, Measure::Size);
  os << "threads: " << gpu.threads << "\n";
  figure("memory", gpu.memory.value * 8, Measure::Size);
  figure("bandwidth", gpu.bytesPerSecond * 8, Measure::SizePerSecond);
  figure("l2", gpu.l2.value * 8, Measure::Size);
  figure("dram_energy", gpu.dramEnergyPerByte.value / 8,
         Measure::EnergyPerSize);
  os << "power_limit: " << exactNumber(gpu.powerLimit.value)
     << " W\nidle_power: " << exactNumber(gpu.idlePower.value) << " W\n";
  os << describeAssumed(gpu.assumptions);
  return text;
}

} // namespace perf
