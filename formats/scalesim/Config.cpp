#include "formats/scalesim/Config.h"

#include "arch-specs/SpecReader.h"
#include "support/Suggest.h"
#include "support/YamlText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;
using llvm::Twine;

namespace perf::scalesim {

static constexpr PerSlot<StringRef> operands = {"ifmap", "filter", "ofmap"};
/// The SRAMs' sizes come first, by slot.
static constexpr StringRef usedKeys[] = {
    "IfmapSramSzkB", "FilterSramSzkB",     "OfmapSramSzkB",
    "ArrayHeight",   "ArrayWidth",         "Dataflow",
    "run_name",      "InterfaceBandwidth", "Bandwidth"};
static constexpr size_t maxSettings = 1000;

bool isConfig(const SourceFile &file) {
  if (StringRef(file.path).ends_with_insensitive(".cfg"))
    return true;
  return llvm::any_of(llvm::split(file.contents, '\n'), [](StringRef line) {
    return line.ltrim().starts_with_insensitive("[architecture_presets]");
  });
}

/// Takes off a value's quotes, or a comment after it.
static StringRef bareValue(StringRef value) {
  if (value.starts_with("\"") || value.starts_with("'"))
    if (const size_t end = value.find(value[0], 1); end != StringRef::npos)
      return value.slice(1, end);
  for (const StringRef mark : {" #", " ;", "\t#", "\t;"})
    value = value.split(mark).first;
  return value.rtrim();
}

/// The settings of all sections, as one map. No key has two meanings.
static Expected<YamlNode> parseSettings(StringRef text, StringRef file) {
  YamlNode settings{.kind = YamlNode::Map, .loc = {file.str(), 1, 1}};
  unsigned number = 0;
  for (const StringRef whole : llvm::split(text, '\n')) {
    ++number;
    const auto locOf = [&](StringRef part) {
      return SourceLoc{file.str(), number,
                       unsigned(part.data() - whole.data() + 1)};
    };
    const StringRef line = whole.trim();
    if (line.empty() || line[0] == '#' || line[0] == ';' ||
        (line[0] == '[' && bareValue(line).ends_with("]")))
      continue;
    const size_t mark = line.find_first_of(":=");
    if (mark == 0 || mark == StringRef::npos)
      return makeError(locOf(line), "expected '[section]' or 'key: value' in "
                                    "a SCALE-Sim configuration");
    const StringRef written = line.take_front(mark).rtrim();
    const StringRef value = bareValue(line.drop_front(mark + 1).ltrim());
    // The first version has no unit in the keys of sizes.
    std::string key = written.str();
    if (written.ends_with_insensitive("SramSz"))
      key += "kB";
    if (const YamlNode *earlier = settings.find(key))
      return makeError(locOf(line),
                       "'" + written + "' is given twice; remove one",
                       {{earlier->keyLoc, "it is first given here"}});
    if (settings.children.size() == maxSettings)
      return makeError(locOf(line), "this passes the limit of " +
                                        Twine(maxSettings) + " settings");
    settings.children.push_back(
        {.kind = value.empty() ? YamlNode::Null : YamlNode::Scalar,
         .loc = locOf(value),
         .text = value.str(),
         .key = std::move(key),
         .keyLoc = locOf(line)});
  }
  return settings;
}

static Expected<const YamlNode &> require(const YamlNode &settings,
                                          StringRef key) {
  return settings.require(key, "a SCALE-Sim configuration");
}

static Error readInteger(const YamlNode &settings, StringRef key, int64_t max,
                         int64_t &value) {
  Expected<const YamlNode &> node = require(settings, key);
  return node ? node->asInteger(1, max).moveInto(value) : node.takeError();
}

static Error readBandwidth(const YamlNode &settings, Config &config) {
  const YamlNode *given = settings.find("InterfaceBandwidth");
  Expected<unsigned> mode = given ? given->asChoice({"CALC", "USER"}) : 0U;
  if (!mode)
    return mode.takeError();
  if (*mode == 0)
    return Error::success();
  Expected<const YamlNode &> list =
      settings.require("Bandwidth", "'InterfaceBandwidth: USER'");
  if (!list)
    return list.takeError();
  YamlNode first = *list;
  first.text = StringRef(list->text).split(',').first;
  if (first.text != list->text)
    config.unused.emplace_back("Bandwidth after its first figure");
  return first.asNumber(0.001, 1e9).moveInto(config.bandwidth);
}

static Expected<Config> readConfig(const SourceFile &file) {
  // A no-break space takes two bytes, so columns stay as they are.
  const std::string text =
      llvm::join(llvm::split(file.contents, "\u00A0"), "  ");
  Expected<YamlNode> settings = parseSettings(text, file.path);
  if (!settings)
    return settings.takeError();

  Config config;
  for (const YamlNode &setting : settings->children) {
    const std::optional<StringRef> near = closestMatch(setting.key, usedKeys);
    if (near && !settings->find(*near))
      return makeError(setting.keyLoc, "unknown key '" + setting.key + "'; " +
                                           suggest(setting.key, usedKeys));
    if (!near || !sameKey(*near, setting.key))
      config.unused.push_back(setting.key);
  }
  if (const YamlNode *name = settings->find("run_name"))
    config.name = name->text;
  if (Error error = readInteger(*settings, "ArrayHeight", maxSide, config.rows))
    return error;
  if (Error error =
          readInteger(*settings, "ArrayWidth", maxSide, config.columns))
    return error;
  config.loc = settings->find("ArrayHeight")->keyLoc;
  for (const Slot slot : allSlots) {
    if (Error error = readInteger(*settings, usedKeys[slot], 1 << 30,
                                  config.sramKiB[slot]))
      return error;
    config.sramLocs[slot] = settings->find(usedKeys[slot])->keyLoc;
  }
  Expected<const YamlNode &> given = require(*settings, "Dataflow");
  Expected<unsigned> flow =
      given ? given->asChoice(dataflowNames) : given.takeError();
  if (!flow)
    return flow.takeError();
  config.stationary = Slot(*flow);
  if (Error error = readBandwidth(*settings, config))
    return error;
  return config;
}

/// A piece of a spec, whose errors point at `loc`.
static YamlNode piece(const std::string &text, const SourceLoc &loc) {
  return llvm::cantFail(parseYamlAt(text, loc));
}

static YamlNode specOf(const Config &config) {
  YamlNode spec = piece("format: 1\n"
                        "hierarchy: []\n"
                        "constraints:\n"
                        "  ifmap_sram: {keep: [input]}\n"
                        "  filter_sram: {keep: [weight]}\n"
                        "  ofmap_sram: {keep: [output]}\n",
                        config.loc);
  if (!config.name.empty())
    spec.set("name", {YamlNode::Scalar, config.loc, config.name});
  const auto add = [&](const std::string &keys, const SourceLoc &loc) {
    spec.find("hierarchy")
        ->children.push_back(
            piece("{" + keys + "}", loc.line ? loc : config.loc));
  };
  const std::string dram = "kind: lpddr4, size: unlimited, word: 1 B, ";
  if (config.bandwidth)
    for (const Slot slot : allSlots)
      add(dram + formatv("memory: {0}_dram, holds: [{1}], bandwidth: {2:f6} "
                         "B/cycle",
                         operands[slot], slotName(slot), *config.bandwidth)
                     .str(),
          config.loc);
  else
    add(dram + "memory: dram, bandwidth: unlimited", config.loc);
  for (const Slot slot : allSlots)
    add(formatv("memory: {0}_sram, holds: [{1}], size: {2} KiB, kind: sram, "
                "word: 1 B, buffering: double, bandwidth: unlimited",
                operands[slot], slotName(slot), config.sramKiB[slot]),
        config.sramLocs[slot]);
  add(formatv("array: pes, shape: [{0}, {1}], systolic: {2}-stationary",
              config.rows, config.columns, slotName(config.stationary)),
      config.loc);
  add("compute: mac, type: i8", config.loc);
  return spec;
}

Expected<Accelerator> toAccelerator(const Config &config,
                                    ArrayRef<std::string> overrides) {
  Expected<Accelerator> arch = resolveAccelerator(specOf(config), overrides);
  if (!arch)
    return arch;
  std::vector<std::string> notes = {
      "SCALE-Sim's words are one byte, and its SRAMs are double-buffered. It "
      "gives no energy, so its DRAM is priced as lpddr4."};
  if (!config.bandwidth)
    notes.emplace_back("Without 'InterfaceBandwidth: USER', SCALE-Sim never "
                       "waits for DRAM, and any 'Bandwidth' is not used.");
  if (config.sramKiB[config.stationary] < config.leastKiB())
    notes.push_back(
        formatv("In the file, half of '{0}' is less than one fold, so part of "
                "the array stays idle; SCALE-Sim would use all of it.",
                usedKeys[config.stationary]));
  if (!config.unused.empty())
    notes.push_back(
        "These SCALE-Sim settings have no equivalent, and are not used: " +
        llvm::join(config.unused, ", ") + ".");
  arch->assumptions.insert(arch->assumptions.begin(), notes.begin(),
                           notes.end());
  return arch;
}

Expected<Accelerator> readHardware(const SourceFile &file,
                                   ArrayRef<std::string> overrides) {
  Expected<Config> config = readConfig(file);
  return config ? toAccelerator(*config, overrides) : config.takeError();
}

unsigned sramStage(const Accelerator &arch, Slot slot) {
  unsigned stage = arch.home(slot) + 1;
  while (!contains(arch.memory(stage)->holds, slot))
    ++stage;
  return stage;
}

} // namespace perf::scalesim
