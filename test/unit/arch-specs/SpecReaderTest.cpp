#include "arch-specs/SpecReader.h"

#include "arch-specs/Catalog.h"
#include "arch-specs/Describe.h"
#include "arch-specs/SpecKeys.h"
#include "support/Files.h"
#include "test/unit/support/Failure.h"

#include "llvm/ADT/StringExtras.h"

#include <gmock/gmock.h>

#include <sstream>

namespace perf {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using Overrides = std::vector<std::string>;

constexpr llvm::StringRef npu = R"(format: 1
name: my-npu
clock: 1 GHz
technology: 22 nm
hierarchy:
  - {memory: dram, kind: lpddr4, size: 8 GiB}
  - {memory: buffer, size: 512 KiB, bandwidth: 64 B/cycle}
  - {array: pes, shape: [16, 16]}
  - {memory: registers, size: 64 B, holds: [weight]}
  - {compute: mac, type: i8}
)";

Accelerator read(const Overrides &overrides = {}, llvm::StringRef text = npu) {
  return valueOf(parseAccelerator(text, "npu.yaml", overrides));
}

std::string edited(llvm::StringRef from, llvm::StringRef to) {
  return npu.str().replace(npu.find(from), from.size(), to);
}

/// Everything that a cost model reads, to the last bit.
std::string figures(const Accelerator &arch) {
  std::ostringstream text;
  text << std::hexfloat;
  const auto put = [&](const auto &...each) { ((text << each << ' '), ...); };
  put(arch.name, arch.clock.value, arch.leakage.value, arch.constraints.size());
  for (unsigned stage = 0; stage < arch.stages.size(); ++stage) {
    put(arch.stageName(stage));
    if (const Memory *m = arch.memory(stage))
      put(m->capacityBits.value_or(0), m->wordBits.value_or(0), m->blockBits,
          m->readRate.value_or(0), m->writeRate.value_or(0),
          m->sharedRate.value_or(0), m->readEnergyPerBit.value,
          m->writeEnergyPerBit.value, int(m->holds), m->dedicated,
          int(m->buffering), m->area.value);
    if (const Array *a = arch.array(stage))
      put(a->shape[0], a->shape[1], int(a->network.shares),
          int(a->network.forwards), a->network.hopEnergyPerBit.value,
          a->systolic.has_value(),
          int(a->systolic.value_or(Systolic()).stationary),
          a->systolic.value_or(Systolic()).foldCycles);
  }
  std::vector<Compute> modes = arch.otherModes;
  modes.push_back(arch.compute);
  for (const Compute &mac : modes) {
    put(mac.name, mac.type.str(), mac.accumulate.str(), mac.energy.value,
        mac.cyclesPerMac, mac.rate, mac.area.value);
    for (const Slot slot : allSlots)
      put(mac.precision[slot].has_value(), mac.storedType(slot).str());
  }
  const VectorUnit &unit = arch.vector;
  put(unit.name, unit.stage, unit.lanes, unit.expCycles, unit.divideCycles,
      unit.energy.value, unit.area.value);
  return text.str();
}

TEST(SpecReader, ReadsTheTenLineSpec) {
  const Accelerator arch = read();
  ASSERT_EQ(arch.stages.size(), 4U);
  EXPECT_EQ(arch.memory(0)->capacityBits, int64_t(1) << 36);
  EXPECT_DOUBLE_EQ(*arch.memory(0)->sharedRate, 25.6 * 8);
  EXPECT_DOUBLE_EQ(arch.memory(0)->readEnergyPerBit.value, 8e-12);
  EXPECT_EQ(arch.memory(0)->area, SquareMm(0));
  EXPECT_EQ(arch.memory(1)->sharedRate, 512);
  EXPECT_FALSE(arch.memory(1)->dedicated);
  EXPECT_EQ(arch.memory(1)->loc.str(), "npu.yaml:7:5");
  EXPECT_EQ(arch.memory(3)->holds, maskOf(WeightSlot));
  EXPECT_TRUE(arch.memory(3)->dedicated);
  EXPECT_EQ(arch.instances(4), 256);
  EXPECT_EQ(arch.compute.accumulate.str(), "i32");
  EXPECT_TRUE(arch.vector.assumed);
  EXPECT_EQ(arch.vector.stage, 1U);
  EXPECT_EQ(arch.vector.lanes, 16);
}

TEST(SpecReader, ListsWhatItAssumes) {
  const std::string all = llvm::join(read().assumptions, "\n");
  for (const char *part :
       {"bandwidth 25.6 GB/s", "'buffer' is priced as SRAM at 22 nm",
        "'registers' is priced as a register file",
        "unlimited, for 'registers'.", "sums are taken to be i32",
        "no vector unit", "leakage"})
    EXPECT_THAT(all, HasSubstr(part));
  EXPECT_THAT(read({"registers.bandwidth=unlimited"}).assumptions,
              Not(Contains(HasSubstr("unlimited"))));
  EXPECT_THAT(read({"dram.read_bandwidth=1GB/s"}).assumptions,
              Contains(HasSubstr("writes to 'dram'")));
  EXPECT_THAT(read({"technology=3nm"}).assumptions,
              Contains(HasSubstr("those for 7 nm are used")));
  EXPECT_THAT(read({"mac.type=i4"}).assumptions,
              Contains(HasSubstr("extrapolated")));
}

TEST(SpecReader, ResolvesTheSmallestSpec) {
  const Accelerator arch = read(
      {}, "{format: 1, hierarchy: [{memory: m}, {compute: c, type: f16}]}");
  EXPECT_EQ(arch.name, "npu");
  EXPECT_FALSE(arch.memory(0)->capacityBits || arch.memory(0)->sharedRate);
  EXPECT_EQ(arch.compute.accumulate.str(), "f32");
  EXPECT_EQ(arch.vector.stage, 0U);
  EXPECT_EQ(arch.vector.lanes, 1);
  EXPECT_THAT(arch.assumptions,
              Contains(HasSubstr("clock 1 GHz, technology 22 nm")));
}

TEST(SpecReader, AppliesOverridesBeforeItDerivesAnything) {
  EXPECT_EQ(figures(read({"buffer.size=1MiB"})),
            figures(read({}, edited("512 KiB", "1 MiB"))));
  const Accelerator arch =
      read({"clock=2GHz", "pes.shape=[8,4]", "buffer.read_energy=2pJ/B",
            "buffer.write_energy=4pJ/B", "buffer.buffering=single",
            "vector.name=simd", "simd.exp_cycles=2.5"});
  EXPECT_DOUBLE_EQ(*arch.memory(0)->sharedRate, 12.8 * 8);
  EXPECT_DOUBLE_EQ(arch.memory(1)->readEnergyPerBit.value, 0.25e-12);
  EXPECT_DOUBLE_EQ(arch.memory(1)->writeEnergyPerBit.value, 0.5e-12);
  EXPECT_EQ(arch.memory(1)->buffering, Buffering::Single);
  EXPECT_EQ(arch.vector.lanes, 8);
  EXPECT_EQ(arch.vector.expCycles, 2.5);
  EXPECT_FALSE(arch.vector.assumed);
}

TEST(SpecReader, IgnoresCaseAndLineEnds) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : npu.upper())
    saved += letter == '\n' ? std::string(" \r\n") : std::string(1, letter);
  EXPECT_EQ(llvm::StringRef(figures(read({}, saved))).lower(), figures(read()));
}

TEST(Describe, LoadsToTheSameFigures) {
  std::vector<Accelerator> chips = {
      read(),
      read({"clock=733.1MHz", "buffer.word=12bit", "buffer.block=36bit",
            "buffer.size=1001bit", "buffer.buffering=either",
            "buffer.read_ports=3", "registers.write_bandwidth=7GB/s",
            "buffer.read_energy=0.123456789012345678pJ/B",
            "dram.size=unlimited", "buffer.leakage=3uW"}),
      read({"pes.systolic=input-stationary", "pes.fold_cycles=7",
            "pes.multicast=weight", "pes.reduction=false",
            "pes.forwarding=input", "pes.hop_energy=wire"}),
      read({"registers.resident=true", "vector.beside=dram",
            "vector.exp_cycles=0.3"}),
      read({"mac.rate=3", "mac.cycles=2", "mac.precision.output=i16",
            "mac.modes.bf16.precision.weight=i4", "mac.modes.i4.rate=6",
            "mac.compute=\"null\""})};
  for (const CatalogEntry &entry : catalog())
    chips.push_back(valueOf(loadAccelerator(entry.name)));
  for (const Accelerator &chip : chips) {
    const std::string text = describeAccelerator(chip);
    const Accelerator again = read({}, text);
    EXPECT_EQ(figures(again), figures(chip)) << text;
    EXPECT_EQ(describeConstraints(again), describeConstraints(chip));
  }
}

TEST(SpecKeys, AreAllInTheManual) {
  const std::string page =
      valueOf(readTextFile(PERF_SOURCE_DIR "/docs/specs.md")) +
      valueOf(readTextFile(PERF_SOURCE_DIR "/docs/sparse.md")) +
      valueOf(readTextFile(PERF_SOURCE_DIR "/docs/technology.md"));
  for (const EntrySchema &schema : specSchemas())
    for (const SpecKey &key : schema.keys)
      EXPECT_NE(page.find("`" + key.name.str() + "`"), std::string::npos)
          << key.name.str();
}

TEST(SpecErrors, PointAtTheFault) {
  const std::array<std::string, 3> cases[] = {
      {"format: 1", "format: 2\nnew: 1",
       "1:9: error: unknown format version 2"},
      {"format: 1", "", "start it with 'format: 1'"},
      {npu.str(), "", "1:1: error: expected an accelerator spec"},
      {"bandwidth", "bandwith",
       "7:37: error: unknown key 'bandwith' in a memory; did you mean "
       "'bandwidth'?"},
      {"type: i8", "type: i8, size: 1 B",
       "10:30: error: 'size' is not a key of the compute unit; it belongs in a "
       "memory"},
      {"512 KiB", "512 GHz", "7:28: error: '512 GHz' is a frequency"},
      {", size: 512 KiB", "", "7:5: error: 'buffer' needs a 'size'"},
      {", type: i8", "", "10:5: error: the compute unit needs 'type'"},
      {"memory: buffer", "memroy: buffer",
       "7:6: error: unknown kind of entry 'memroy'; did you mean 'memory'?"},
      {"memory: buffer", "name: buffer", "needs 'memory', 'array' or"},
      {"array: pes", "vector: pes", "'vector' belongs in the top level"},
      {"array: pes", "memory: m, array: pes", "is already a memory"},
      {"registers", "Buffer",
       "9:14: error: the name 'Buffer' is taken; choose another\n"
       "npu.yaml:7:14: note: it is first used here"},
      {"hierarchy:", "hierarchy:\n  - {array: a, shape: 2}",
       "6:5: error: the hierarchy must start with its outermost memory"},
      {"  - {compute: mac, type: i8}", "", "must end with its compute unit"},
      {"array: pes, shape: [16, 16]", "compute: c, type: i8",
       "8:5: error: a spec has one compute unit"}};
  for (const auto &[from, to, message] : cases)
    EXPECT_THAT(failure(parseAccelerator(edited(from, to), "npu.yaml")),
                HasSubstr(message));
}

TEST(SpecErrors, NameTheValueAndItsFix) {
  const std::pair<Overrides, const char *> cases[] = {
      {{"clock=0Hz"}, "--set clock=0Hz: error: '0Hz' is out of range"},
      {{"clock"}, "expected KEY=VALUE"},
      {{"buffer..size=1B"}, "expected KEY=VALUE"},
      {{"bufer.size=1B"}, "nothing named 'bufer'; did you mean 'buffer'?"},
      {{"buffer.size.x=1"}, "'size' has no keys"},
      {{"size=1B"}, "it belongs in a memory"},
      {{"hierarchy=[]"}, "must start with its outermost memory"},
      {{"hierarchy={a: b}"}, "a list with a '-' before each entry"},
      {{"pes.shape=[8,"}, "invalid YAML"},
      {{"pes.shape=16x16"}, "one or two sides, such as [16, 16]"},
      {{"pes.shape=[2,2,2]"}, "put one array inside another"},
      {{"pes.shape=[0,2]"}, "a whole number from 1 to 1048576"},
      {{"pes.array=a.b"}, "a name of letters"},
      {{"pes.array=vector"}, "'vector' is a block of the spec"},
      {{"dram.kind=lpdr4"}, "did you mean 'lpddr4'?"},
      {{"dram.type=lpddr4"}, "did you mean 'kind'?"},
      {{"dram.energy=1pJ/B"}, "give 'read_energy' and 'write_energy'"},
      {{"dram.buffering=double"}, "no parent to buffer"},
      {{"dram.holds=input", "buffer.holds=input"}, "no memory holds 'output'"},
      {{"buffer.bandwidth=0B/cycle"}, "must be above 0"},
      {{"buffer.size=unlimited"}, "cannot be priced"},
      {{"buffer.holds=[]"}, "list at least one of"},
      {{"buffer.holds=[weights]"}, "did you mean 'weight'?"},
      {{"buffer.holds=[input,input]"}, "listed twice"},
      {{"buffer.word=1.5bit"}, "a whole number of bits"},
      {{"registers.block=1KiB"}, "larger than all of 'registers'"},
      {{"mac.type=float"}, "a type such as 'i8'"},
      {{"mac.accumulate=i4"}, "'i4' cannot hold sums of 'i8'; 'i32' would"},
      {{"mac.type=f16", "mac.accumulate=i32"}, "cannot hold sums of 'f16'"},
      {{"vector.beside=pes"}, "no memory is named 'pes'"}};
  for (const auto &[overrides, message] : cases)
    EXPECT_THAT(failure(parseAccelerator(npu, "npu.yaml", overrides)),
                HasSubstr(message));
}

TEST(SpecErrors, StateTheLimits) {
  const auto with = [](int count, const char *kind, const char *keys) {
    std::string entries;
    for (int index = 0; index < count; ++index)
      entries += std::string("  - {") + kind + ": e" + std::to_string(index) +
                 ", " + keys + "}\n";
    return failure(
        parseAccelerator(edited("  - {array", entries + "  - {array"), "f"));
  };
  EXPECT_EQ(with(7, "memory", "size: 1 KiB"), "");
  EXPECT_THAT(with(8, "memory", "size: 1 KiB"), HasSubstr("of 10 memories"));
  EXPECT_EQ(with(12, "array", "shape: 2"), "");
  EXPECT_THAT(with(13, "array", "shape: 2"), HasSubstr("of 16 memories and"));
  EXPECT_THAT(with(2, "array", "shape: [1048576, 1048576]"),
              HasSubstr("limit of 2^40"));
}

TEST(Catalog, EveryEntryLoadsUnderItsName) {
  ASSERT_FALSE(catalog().empty());
  for (const CatalogEntry &entry : catalog()) {
    EXPECT_EQ(valueOf(loadAccelerator(entry.name.upper())).name, entry.name);
    EXPECT_NE(entry.description(), "");
  }
}

TEST(Catalog, HasThePublishedPeaks) {
  const auto peakOps = [](const char *name, const Overrides &overrides = {}) {
    const Accelerator arch = valueOf(loadAccelerator(name, overrides));
    return 2 * double(arch.instances(arch.stages.size())) * arch.clock.value;
  };
  EXPECT_EQ(peakOps("eyeriss"), 2 * 168 * 200e6);
  EXPECT_NEAR(peakOps("simba", {"clock=2GHz"}), 4e12, 0.1e12);
  EXPECT_NEAR(peakOps("tpu-v4i"), 138e12, 0.5e12);
}

TEST(Catalog, GivesWayToFilesAndSuggestsNames) {
  EXPECT_EQ(figures(valueOf(
                loadAccelerator(PERF_SOURCE_DIR "/examples/my-npu.yaml"))),
            figures(read()));
  EXPECT_THAT(failure(loadAccelerator("eyeris")),
              HasSubstr("did you mean 'eyeriss'?"));
  EXPECT_THAT(failure(loadAccelerator("unheard-of")),
              HasSubstr("the catalog has"));
  EXPECT_THAT(failure(loadAccelerator("no/such.yaml")),
              HasSubstr("no/such.yaml: error: cannot read"));
}

} // namespace
} // namespace perf
