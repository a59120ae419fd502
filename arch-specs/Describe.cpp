#include "arch-specs/Describe.h"

#include "arch-specs/DescribeSparsity.h"
#include "arch-specs/Resident.h"
#include "arch-specs/SpecKeys.h"
#include "arch-specs/ValueText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/YAMLParser.h"

#include <algorithm>
#include <utility>

using llvm::ArrayRef;
using llvm::StringRef;

namespace perf {

std::string yamlScalar(StringRef text) {
  static constexpr StringRef reserved[] = {"null", "true", "false", "yes",
                                           "no",   "on",   "off"};
  const bool plain =
      !text.empty() && llvm::isAlpha(text.front()) &&
      !llvm::is_contained(reserved, text.lower()) &&
      llvm::all_of(text, [](char letter) {
        return llvm::isAlnum(letter) || letter == '_' || letter == '-';
      });
  return plain ? text.str()
               : "\"" + llvm::yaml::escape(text, /*EscapePrintable=*/false) +
                     "\"";
}

/// Keeps users' text from ending a comment.
static std::string oneLine(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

static std::string sizeText(int64_t bits) {
  return exactText({double(bits), Measure::Size});
}

static std::string slotList(SlotMask slots) {
  std::vector<StringRef> names;
  for (const Slot slot : allSlots)
    if (contains(slots, slot))
      names.push_back(slotName(slot));
  return "[" + llvm::join(names, ", ") + "]";
}

namespace {

class Describer {
public:
  explicit Describer(const Accelerator &arch) : arch(arch) {}
  std::string run();

private:
  /// Starts a map, whose first line has `lead` before it.
  void open(StringRef name, StringRef lead, std::string keyPrefix = "") {
    component = name;
    margin = lead;
    prefix = std::move(keyPrefix);
  }
  void put(StringRef key, const std::string &value);
  void put(StringRef key, double value, Measure measure);
  void putRate(StringRef key, std::optional<double> rate);
  void putLeakage();
  void putAll(ArrayRef<DescribedKey> keys);
  void putMemory(unsigned stage);
  void putArray(const Array &array);
  void putMode(const Compute &mode);
  void putCompute();
  void putVector();
  void putPeaks();
  void putAreas();
  const Provenance *sourceOf(StringRef key) const;
  void putLine(const std::string &line, const Provenance *source);

  const Accelerator &arch;
  std::string text, component, margin, prefix;
};

} // namespace

const Provenance *Describer::sourceOf(StringRef key) const {
  for (const Provenance &each : arch.derived)
    if (each.component == component && each.key == prefix + key.str())
      return &each;
  return nullptr;
}

void Describer::putLine(const std::string &line, const Provenance *source) {
  text += source && !source->source.empty()
              ? llvm::formatv("{0,-35}  # {1}{2}\n", margin + line,
                              source->extrapolated ? "EXTRAPOLATED: " : "",
                              oneLine(source->source))
                    .str()
              : margin + line + "\n";
  margin.assign(margin.size(), ' ');
}

void Describer::put(StringRef key, const std::string &value) {
  putLine(key.str() + ": " + value, sourceOf(key));
}

/// A figure that a spec may not give is a comment, and is derived again.
void Describer::put(StringRef key, double value, Measure measure) {
  const bool isTooLarge = (measure == Measure::Area && value > maxGivenArea) ||
                          (measure == Measure::Power && value > maxGivenPower);
  putLine((isTooLarge ? "# " : "") + key.str() + ": " +
              exactText({value, measure}),
          sourceOf(key));
}

void Describer::putRate(StringRef key, std::optional<double> rate) {
  if (!rate)
    return;
  const std::string perCycle = exactText({*rate, Measure::SizePerCycle});
  const Reading perSecond{
      shortened({*rate * arch.clock.value, Measure::SizePerSecond}),
      Measure::SizePerSecond};
  const bool suits = perSecond.value / arch.clock.value == *rate &&
                     (StringRef(perCycle).contains('.') ||
                      StringRef(perCycle).contains("bit"));
  put(key, suits ? exactText(perSecond) : perCycle);
}

/// The whole chip's figure is the key, and so a component's is a comment.
void Describer::putLeakage() {
  if (const Provenance *source = sourceOf("leakage"))
    putLine("# leakage: " + source->value, source);
}

void Describer::putAll(ArrayRef<DescribedKey> keys) {
  for (const auto &[depth, key, value, path] : keys)
    putLine(std::string(size_t(2) * depth, ' ') + key +
                (value.empty() ? ":" : ": " + value),
            sourceOf(path));
}

void Describer::putMemory(unsigned stage) {
  const Memory &memory = *arch.memory(stage);
  open(memory.name, "  - ");
  put("memory", yamlScalar(memory.name));
  put("size",
      memory.capacityBits ? sizeText(*memory.capacityBits) : "unlimited");
  if (stage == residentStage(arch))
    put("resident", "true");
  else if (memory.dedicated)
    put("holds", slotList(memory.holds));
  if (memory.wordBits)
    put("word", sizeText(*memory.wordBits));
  if (memory.blockBits > 1)
    put("block", sizeText(memory.blockBits));
  if (!memory.sharedRate && (!memory.readRate || !memory.writeRate))
    put("bandwidth", "unlimited");
  putRate("bandwidth", memory.sharedRate);
  putRate("read_bandwidth", memory.readRate);
  putRate("write_bandwidth", memory.writeRate);
  if (memory.buffering != Buffering::Ideal)
    put("buffering", schemaOf(EntryKind::Memory)
                         .at("buffering")
                         .type.words[unsigned(memory.buffering)]
                         .str());
  put("read_energy", memory.readEnergyPerBit.value, Measure::EnergyPerSize);
  put("write_energy", memory.writeEnergyPerBit.value, Measure::EnergyPerSize);
  put("area", memory.area.value, Measure::Area);
  putLeakage();
  putAll(describeStorage(arch, stage));
}

void Describer::putArray(const Array &array) {
  const Network &network = array.network;
  open(array.name, "  - ");
  put("array", yamlScalar(array.name));
  put("shape", llvm::formatv("[{0}, {1}]", array.shape[0], array.shape[1]));
  put("multicast", slotList(network.shares & ~maskOf(OutputSlot)));
  put("reduction", contains(network.shares, OutputSlot) ? "true" : "false");
  put("forwarding", slotList(network.forwards));
  put("hop_energy", network.hopEnergyPerBit.value, Measure::EnergyPerSize);
  if (array.systolic) {
    put("systolic", slotName(array.systolic->stationary).str() + "-stationary");
    put("fold_cycles", std::to_string(array.systolic->foldCycles));
  }
}

void Describer::putMode(const Compute &mode) {
  put("type", mode.type.str());
  put("accumulate", mode.accumulate.str());
  std::vector<std::string> types;
  for (const Slot slot : allSlots)
    if (mode.precision[slot])
      types.push_back(slotName(slot).str() + ": " +
                      mode.storedType(slot).str());
  if (!types.empty())
    put("precision", "{" + llvm::join(types, ", ") + "}");
  put("cycles", std::to_string(mode.cyclesPerMac));
  put("rate", std::to_string(mode.rate));
  put("energy", mode.energy.value, Measure::Energy);
}

void Describer::putCompute() {
  open(arch.compute.name, "  - ");
  put("compute", yamlScalar(arch.compute.name));
  putMode(arch.compute);
  put("area", arch.compute.area.value, Measure::Area);
  putLeakage();
  putAll(describeZeros(arch));
  if (!arch.otherModes.empty())
    putLine("modes:", nullptr);
  for (const auto [index, mode] : llvm::enumerate(arch.otherModes)) {
    open(arch.compute.name, "      - ", "modes." + std::to_string(index) + ".");
    putMode(mode);
  }
}

void Describer::putVector() {
  const VectorUnit &unit = arch.vector;
  text += unit.assumed ? "vector:  # The spec has none.\n" : "vector:\n";
  open(unit.name, "  ");
  put("name", yamlScalar(unit.name));
  put("beside", yamlScalar(arch.stageName(unit.stage)));
  put("lanes", std::to_string(unit.lanes));
  put("exp_cycles", exactNumber(unit.expCycles));
  put("divide_cycles", exactNumber(unit.divideCycles));
  put("energy", unit.energy.value, Measure::Energy);
  put("area", unit.area.value, Measure::Area);
  putLeakage();
}

/// "2.5 Tops" for 2.5e12 and "ops".
static std::string withPrefix(double count, StringRef unit) {
  const std::string number = formatCount(count);
  return number + (llvm::isDigit(number.back()) ? " " : "") + unit.str();
}

void Describer::putPeaks() {
  text += "# Peak rates, over all instances\n";
  const auto row = [&](const std::string &name, const std::string &rate) {
    text += llvm::formatv("#   {0,-24} {1}\n", name, rate);
  };
  const double clock = arch.clock.value;
  for (const Compute &mode :
       llvm::concat<const Compute>(ArrayRef(arch.compute), arch.otherModes)) {
    const double macs =
        double(arch.instances(arch.stages.size())) * clock / mode.cyclesEach();
    row(mode.name + ", " + mode.storedType(InputSlot).str() + " x " +
            mode.storedType(WeightSlot).str(),
        withPrefix(macs, "MAC/s") + " = " + withPrefix(2 * macs, "op/s"));
  }
  row(arch.vector.name,
      withPrefix(double(arch.vector.lanes) * clock *
                     double(arch.instances(arch.vector.stage)),
                 "op/s"));
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    const Memory *memory = arch.memory(stage);
    if (!memory)
      continue;
    const double scale = double(arch.instances(stage)) * clock / 8;
    for (const auto &[side, rate] : {std::pair{"", memory->sharedRate},
                                     {", reads", memory->readRate},
                                     {", writes", memory->writeRate}})
      if (rate)
        row(memory->name + side, withPrefix(*rate * scale, "B/s"));
  }
}

void Describer::putAreas() {
  const SquareMm total = arch.area();
  text += "# Area: " + formatQuantity(total) + "\n";
  const auto row = [&](const std::string &name, int64_t count, SquareMm each) {
    const SquareMm all = each * double(count);
    if (all > SquareMm())
      text += llvm::formatv("#   {0,-24} {1,-13} {2,3:F0}%  {3} x {4}\n", name,
                            formatQuantity(all), 100 * (all / total), count,
                            formatQuantity(each));
  };
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage)
    if (const Memory *memory = arch.memory(stage))
      row(memory->name, arch.instances(stage), memory->area);
  row(arch.compute.name, arch.instances(arch.stages.size()), arch.compute.area);
  row(arch.vector.name, arch.instances(arch.vector.stage), arch.vector.area);
}

std::string Describer::run() {
  put("format", std::to_string(specFormat));
  put("name", yamlScalar(arch.name));
  put("clock", arch.clock.value, Measure::Frequency);
  if (const Provenance *node = sourceOf("technology"))
    put(node->key, node->value);
  put("leakage", arch.leakage.value, Measure::Power);
  text += "hierarchy:\n";
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    if (const Array *array = arch.array(stage))
      putArray(*array);
    else
      putMemory(stage);
  }
  putCompute();
  putVector();
  text += describeConstraints(arch) + "\n";
  putPeaks();
  putAreas();
  return text;
}

std::string describeAccelerator(const Accelerator &arch) {
  return Describer(arch).run();
}

} // namespace perf
