// Turns a hardware file into a spec.

#include "arch-specs/SpecReader.h"
#include "formats/Pasted.h"
#include "formats/maestro/Maestro.h"
#include "formats/maestro/Tokens.h"
#include "support/YamlText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::Expected;
using llvm::StringRef;

namespace perf::maestro {

enum Key : uint8_t { Pes, L1, L2, Noc, OffChip, Hops, KeyCount };

/// In the order of `Key`, and then the older names of the first four.
static constexpr StringRef keyNames[] = {
    "num_pes",         "l1_size_cstr", "l2_size_cstr", "noc_bw_cstr",
    "offchip_bw_cstr", "NoC_NumHops",  "NumPEs",       "L1Size",
    "L2Size",          "NoC_BW"};

/// MAESTRO counts elements, and calls them bytes.
static constexpr StringRef frame = R"(
format: 1
hierarchy:
  - {memory: dram, word: 8 bit}
  - {memory: l2, word: 8 bit, size: 4 MiB}
  - {array: pes}
  - {memory: l1, word: 8 bit, size: 4 KiB}
  - {compute: mac, type: i8}
)";

static void apply(YamlNode &spec, Key key, int64_t value,
                  const SourceLoc &loc) {
  const auto set = [&](unsigned stage, StringRef name, StringRef unit) {
    YamlNode &entry = spec.find("hierarchy")->children[stage];
    entry.set(name,
              {YamlNode::Scalar, loc, std::to_string(value) + unit.str()});
    if (key != Noc)
      entry.loc = loc;
  };
  if (key == OffChip)
    set(0, "bandwidth", " B/cycle");
  if (key == L2 || key == L1)
    set(key == L2 ? 1 : 3, "size", " B");
  if (key == Noc)
    for (const StringRef port : {"read_bandwidth", "write_bandwidth"})
      set(1, port, " B/cycle");
  if (key == Pes)
    set(2, "shape", "");
}

bool isHardware(const SourceFile &file) {
  Tokens tokens(file.path, file.contents.take_front(sniffBytes));
  for (; !tokens.atEnd(); tokens.take()) {
    if (tokens.startsLine() && llvm::any_of(keyNames, [&](StringRef key) {
          return tokens.accept(key);
        }))
      return true;
    // A spec may have anything in its description.
    if (tokens.startsLine() && tokens.peek().equals_insensitive("format"))
      return false;
  }
  return false;
}

Expected<Accelerator> readHardware(const SourceFile &file,
                                   llvm::ArrayRef<std::string> overrides) {
  YamlNode spec = llvm::cantFail(parseYamlAt(frame, {file.path}));
  std::array<std::optional<SourceLoc>, KeyCount> given;
  const std::string text = asTyped(file.contents);
  for (Tokens tokens(file.path, text); !tokens.atEnd();) {
    const SourceLoc loc = tokens.loc();
    Expected<unsigned> name = tokens.choice(keyNames, "key");
    if (!name)
      return name.takeError();
    const Key key = Key(*name % KeyCount);
    if (given[key])
      return makeError(loc,
                       "'" + keyNames[*name] + "' is given twice; keep one",
                       {{*given[key], "it is first given here"}});
    given[key] = loc;
    Expected<int64_t> value = tokens.number();
    if (!value)
      return value.takeError();
    apply(spec, key, *value, loc);
  }
  if (!given[Pes])
    return makeError({file.path},
                     "MAESTRO hardware needs its PEs, as in 'num_pes: 256'");

  Expected<Accelerator> arch = resolveAccelerator(std::move(spec), overrides);
  if (!arch)
    return arch;
  std::vector<std::string> &assumptions = arch->assumptions;
  assumptions.emplace_back(
      "MAESTRO hardware has no types; unless --set says otherwise, MACs are i8 "
      "and every element takes one byte.");
  for (const Key key : {L1, L2})
    if (!given[key])
      assumptions.push_back(llvm::formatv(
          "'{0}' is not given; unless --set gives a size, it is taken as {1}.",
          keyNames[key], key == L1 ? "4 KiB" : "4 MiB"));
  if (given[Hops])
    assumptions.emplace_back("'NoC_NumHops' is not used: a network has a "
                             "bandwidth here, and no latency.");
  return arch;
}

} // namespace perf::maestro
