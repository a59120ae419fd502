#include "arch-specs/SpecKeys.h"

#include "arch-specs/Slot.h"
#include "arch-specs/Technology.h"

#include "llvm/ADT/STLExtras.h"

using llvm::StringRef;

namespace perf {

static constexpr bool required = true;

static ValueType quantity(Measure measure, double min, double max,
                          StringRef range) {
  return {ValueType::Quantity, min, max, {measure}, {}, range};
}

static ValueType orUnlimited(ValueType type) {
  type.words = {"unlimited"};
  return type;
}

static ValueType choice(std::vector<StringRef> words) {
  return {.form = ValueType::Choice, .words = std::move(words)};
}

static ValueType areaType() {
  return quantity(Measure::Area, 0, maxGivenArea, "at most 1000000 mm2");
}

static ValueType energyType() {
  return quantity(Measure::Energy, 0, 1, "at most 1 J");
}

static ValueType perSizeType() {
  return quantity(Measure::EnergyPerSize, 0, 1, "at most 1 J/bit");
}

static ValueType powerType() {
  return quantity(Measure::Power, 0, maxGivenPower, "at most 1 MW");
}

static ValueType sizeType() {
  return quantity(Measure::Size, 1, 0x1p53, "from 1 bit to 1 PiB");
}

static ValueType rateType(Measure measure) {
  return quantity(measure, 1e-3, 1e18, "above 0 and at most 100 PB/s");
}

static ValueType memoryKinds(std::vector<StringRef> onChip) {
  for (const DramKind &dram : dramKinds())
    onChip.push_back(dram.name);
  return choice(std::move(onChip));
}

static ValueType listOf(EntryKind kind) {
  return {.form = ValueType::Entries, .nested = kind};
}

static ValueType entryOf(EntryKind kind) {
  return {.form = ValueType::Entry, .nested = kind};
}

static SpecKey leakageKey() {
  return {"leakage", powerType(), "The static power of one instance"};
}

static std::vector<SpecKey> withUnset(std::vector<SpecKey> keys) {
  keys.push_back({"unset",
                  {ValueType::Texts},
                  "Inherited keys to put back to their defaults"});
  return keys;
}

/// Adds the keys that change an inherited item of `hierarchy`.
static std::vector<SpecKey> withEdits(std::vector<SpecKey> keys) {
  keys.push_back(
      {"after", {ValueType::Name}, "The entry that a new one follows"});
  keys.push_back(
      {"remove", {ValueType::Flag}, "Whether to drop this inherited entry"});
  return withUnset(std::move(keys));
}

static std::vector<SpecKey> topKeys() {
  return {
      {"format",
       {ValueType::Integer, specFormat, specFormat},
       "The version of the format",
       required},
      {"extends",
       {ValueType::Text},
       "The catalog spec or the file that this one changes"},
      {"name", {ValueType::Text}, "The name in reports"},
      {"description", {ValueType::Text}, "One line for a list of specs"},
      {"clock", quantity(Measure::Frequency, 1, 1e12, "from 1 Hz to 1000 GHz"),
       "The clock that all cycles count"},
      {"technology", quantity(Measure::Length, 1, 1000, "from 1 nm to 1000 nm"),
       "The process node, for every energy and area that is not given"},
      {"tables",
       {ValueType::Texts},
       "Technology tables and Accelergy files that override the model"},
      {"leakage", powerType(), "The static power of the whole chip"},
      {"hierarchy",
       {ValueType::Block},
       "Memories and arrays, outermost first, and then the compute unit",
       required},
      {"vector", entryOf(EntryKind::Vector),
       "The unit that runs everything but contractions"},
      {"constraints", {ValueType::Block}, "Limits on mappings"}};
}

static std::vector<SpecKey> memoryKeys() {
  const ValueType kind = memoryKinds({"sram", "register_file"});
  ValueType rate = orUnlimited(rateType(Measure::SizePerCycle));
  rate.measures.push_back(Measure::SizePerSecond);
  const ValueType ports = {ValueType::Integer, 1, 1 << 20};
  const ValueType energy = perSizeType();
  return {
      {"memory", {ValueType::Name}, "Its name", required},
      {"kind", kind, "What it is made of"},
      {"size", orUnlimited(sizeType()), "The capacity of one instance"},
      {"holds",
       {.form = ValueType::Choices,
        .words = {slotName(InputSlot), slotName(WeightSlot),
                  slotName(OutputSlot)}},
       "The tensors that it is dedicated to"},
      {"resident",
       {ValueType::Flag},
       "Whether the weights live here, shared out among its instances"},
      {"bandwidth", rate, "The limit on reads and writes together"},
      {"read_bandwidth", rate, "The limit on reads"},
      {"write_bandwidth", rate, "The limit on writes"},
      {"ports", ports, "The blocks that it reads or writes in a cycle"},
      {"read_ports", ports, "The blocks that it reads in a cycle"},
      {"write_ports", ports, "The blocks that it writes in a cycle"},
      {"read_energy", energy, "The energy of reading"},
      {"write_energy", energy, "The energy of writing"},
      {"area", areaType(), "The area of one instance"},
      leakageKey(),
      {"word", quantity(Measure::Size, 1, 1024, "from 1 bit to 1024 bit"),
       "The room that every element takes, whatever its type"},
      {"block", quantity(Measure::Size, 1, 0x1p23, "from 1 bit to 1 MiB"),
       "The width of a port; traffic is rounded up to whole blocks for energy"},
      // In the order of `Buffering`.
      {"buffering", choice({"ideal", "double", "single", "either"}),
       "Whether transfers with its parent overlap compute"},
      {"formats", entryOf(EntryKind::Formats),
       "The sparse formats that it keeps operands in"},
      {"skip", entryOf(EntryKind::Leaders),
       "The accesses that take no time or energy while a leader is zero"},
      {"gate", entryOf(EntryKind::Leaders),
       "The accesses that take time but no energy while a leader is zero"},
      {"confidence",
       {ValueType::Number, 0, 1},
       "The chance that a compressed tile fits the room that is set aside"},
      {"metadata", entryOf(EntryKind::Metadata),
       "Where the formats' metadata is kept, and at what cost"},
      {"gated", entryOf(EntryKind::IdleEnergy), "What a gated access costs"},
      {"skipped", entryOf(EntryKind::IdleEnergy),
       "What a skipped access costs"}};
}

static std::vector<SpecKey> arrayKeys() {
  const ValueType operands = {
      .form = ValueType::Subset,
      .words = {slotName(InputSlot), slotName(WeightSlot)}};
  ValueType hop = perSizeType();
  hop.words = {"wire", "die-to-die"};
  return {
      {"array", {ValueType::Name}, "Its name", required},
      {"shape",
       {ValueType::Shape, 1, 1 << 20},
       "The copies of all that follows, along one or two axes",
       required},
      {"multicast", operands,
       "The operands that one read sends to many members"},
      {"reduction", {ValueType::Flag}, "Whether it adds up its members' sums"},
      {"forwarding", operands,
       "The operands that a member takes from a neighbour"},
      {"hop_energy", hop, "The energy of moving to the next member"},
      // In the order of `Slot`.
      {"systolic",
       choice({"input-stationary", "weight-stationary", "output-stationary"}),
       "The tensor that stays while the others ripple through"},
      {"fold_cycles",
       {ValueType::Integer, 0, 1 << 30},
       "The cycles that a systolic array takes to fill and drain"}};
}

static std::vector<SpecKey> modeKeys() {
  return {{"type", {ValueType::Element}, "The type of its operands", required},
          {"accumulate", {ValueType::Element}, "The type of partial sums"},
          {"precision", entryOf(EntryKind::Precision),
           "The types that tensors are stored in"},
          {"cycles", {ValueType::Integer, 1, 1024}, "The cycles of one MAC"},
          {"rate",
           {ValueType::Integer, 1, 1024},
           "The MACs that one unit does in that time"},
          {"energy", energyType(), "The energy of one MAC"}};
}

static std::vector<SpecKey> computeKeys() {
  std::vector<SpecKey> keys = {
      {"compute", {ValueType::Name}, "Its name", required}};
  llvm::append_range(keys, modeKeys());
  keys.push_back(
      {"modes", listOf(EntryKind::Mode), "The other types that it works on"});
  keys.push_back({"area", areaType(), "The area of one instance"});
  keys.push_back(leakageKey());
  // In the order of `SparseCompute::Zeros`.
  keys.push_back({"zeros", choice({"multiply", "gate", "skip"}),
                  "What it does with a zero operand"});
  keys.push_back({"gated_energy", energyType(), "The energy of a gated MAC"});
  keys.push_back(
      {"skipped_energy", energyType(), "The energy of a skipped MAC"});
  keys.push_back({"packing", entryOf(EntryKind::Packings),
                  "How each operand's nonzeros are dealt to the units"});
  keys.push_back(
      {"imbalance",
       {ValueType::Flag},
       "Whether units wait as 'packing' says; if not, load is even"});
  return keys;
}

static std::vector<SpecKey> operandKeys(EntryKind kind) {
  return {{"input", entryOf(kind), "That of the inputs"},
          {"weight", entryOf(kind), "That of the weights"}};
}

static std::vector<SpecKey> rankKeys() {
  const ValueType bits = {ValueType::Integer, 0, 1024};
  // In the order of `RankFormat::Kind`.
  return {{"format",
           choice({"uncompressed", "offset-pairs", "bitmask", "coordinate",
                   "run-length"}),
           "How it tells where the nonzeros are", required},
          {"bits", bits, "Of one mask entry, coordinate or run"},
          {"pointer_bits", bits, "Of one pointer to the next rank"}};
}

static std::vector<SpecKey> formatKeys() {
  std::vector<SpecKey> keys = rankKeys();
  keys[0].type.words = {"bitmask", "coordinate", "run-length",
                        "csr",     "csc",        "coo"};
  keys[0].required = false;
  keys.push_back({"ranks", listOf(EntryKind::Rank),
                  "In place of 'format': one for each rank, outermost first"});
  // In the order of `SparseFormat::Order`.
  keys.push_back({"order",
                  choice({"sum-innermost", "sum-outermost", "by-loop"}),
                  "What the ranks are"});
  return keys;
}

static std::vector<SpecKey> leaderKeys() {
  const ValueType leaders = {
      .form = ValueType::Choices,
      .words = {slotName(InputSlot), slotName(WeightSlot)}};
  return {{"input", leaders, "The operands whose zeros spare the inputs"},
          {"weight", leaders, "The operands whose zeros spare the weights"},
          {"output", leaders, "The operands whose zeros spare the sums"}};
}

static std::vector<SpecKey> metadataKeys() {
  return {
      {"size", orUnlimited(sizeType()), "The capacity of a store of its own"},
      {"read_energy", perSizeType(), "The energy of reading"},
      {"write_energy", perSizeType(), "The energy of writing"}};
}

/// Only fills write metadata, and no memory gates or skips its own fills.
static std::vector<SpecKey> idleEnergyKeys() {
  return {
      {"read_energy", perSizeType(), "In place of reading data"},
      {"write_energy", perSizeType(), "In place of writing data"},
      {"metadata_read_energy", perSizeType(), "In place of reading metadata"}};
}

static std::vector<SpecKey> packingKeys() {
  const ValueType count = {ValueType::Integer, 1, 4096};
  return {{"window", count, "The elements whose nonzeros are packed together",
           required},
          {"lanes", count, "The nonzeros of a window that one step takes"},
          {"group",
           {ValueType::Integer, 1, 1 << 20},
           "The windows that wait for the slowest among them"}};
}

static std::vector<SpecKey> vectorKeys() {
  const ValueType cycles = {ValueType::Number, 0.001, 1000};
  return {{"name", {ValueType::Name}, "Its name"},
          {"beside", {ValueType::Name}, "The memory that it works from"},
          {"lanes",
           {ValueType::Integer, 1, 1 << 20},
           "The lanes beside each instance of that memory"},
          {"exp_cycles", cycles, "One lane's cycles for an exponential"},
          {"divide_cycles", cycles, "One lane's cycles for a division"},
          {"energy", energyType(), "The energy of one lane for one cycle"},
          {"area", areaType(), "The area of one instance, with all its lanes"},
          leakageKey()};
}

static std::vector<SpecKey> precisionKeys() {
  return {{"input", {ValueType::Element}, "The type of inputs"},
          {"weight", {ValueType::Element}, "The type of weights"},
          {"output", {ValueType::Element}, "The type of finished outputs"}};
}

static std::vector<SpecKey> tableKeys() {
  return {
      topKeys().front(),
      {"macs", listOf(EntryKind::MacRow), "MAC units, by type"},
      {"sram", listOf(EntryKind::MemoryRow), "SRAMs, by size"},
      {"register_file", listOf(EntryKind::MemoryRow),
       "Register files, by size"},
      {"dram", listOf(EntryKind::DramRow), "DRAM, by kind"},
      {"wire_energy", perSizeType(), "The energy of crossing one millimetre"},
      {"die_to_die_energy", perSizeType(),
       "The energy of reaching the next die"}};
}

static std::vector<SpecKey> macRowKeys() {
  return {{"type", {ValueType::Element}, "The type of its operands", required},
          {"accumulate",
           {ValueType::Element},
           "The only type of sums that the row is for"},
          {"energy", energyType(), "The energy of one MAC", required},
          {"area", areaType(), "The area of one unit", required},
          leakageKey()};
}

static std::vector<SpecKey> memoryRowKeys() {
  return {{"size", sizeType(), "The capacity", required},
          {"read_energy", perSizeType(), "The energy of reading", required},
          {"write_energy", perSizeType(), "The energy of writing", required},
          {"area", areaType(), "The area", required},
          leakageKey()};
}

static std::vector<SpecKey> dramRowKeys() {
  return {
      {"kind", memoryKinds({}), "The kind that the row is for", required},
      {"energy", perSizeType(), "The energy of reading or writing", required},
      {"bandwidth", rateType(Measure::SizePerSecond),
       "The limit on reads and writes together"}};
}

llvm::ArrayRef<EntrySchema> specSchemas() {
  using enum EntryKind;
  static const EntrySchema schemas[] = {
      {Spec, "spec", "the top level of a spec", withUnset(topKeys())},
      {Memory, "memory", "a memory", withEdits(memoryKeys())},
      {Array, "array", "an array", withEdits(arrayKeys())},
      {Compute, "compute", "the compute unit", withEdits(computeKeys())},
      {Vector, "vector", "the vector unit", withUnset(vectorKeys())},
      {Precision, "precision", "'precision'", withUnset(precisionKeys())},
      {Mode, "mode", "a mode", withUnset(modeKeys())},
      {Formats, "formats", "'formats'", withUnset(operandKeys(Format))},
      {Format, "format", "a format", withUnset(formatKeys()),
       /*hasShortForm=*/true},
      {Rank, "rank", "a rank", withUnset(rankKeys()), /*hasShortForm=*/true},
      {Leaders, "leaders", "'skip' or 'gate'", withUnset(leaderKeys())},
      {Metadata, "metadata", "'metadata'", withUnset(metadataKeys())},
      {IdleEnergy, "idle_energy", "'gated' or 'skipped'",
       withUnset(idleEnergyKeys())},
      {Packings, "packings", "'packing'", withUnset(operandKeys(Packing))},
      {Packing, "packing", "an operand's packing", withUnset(packingKeys())},
      {Table, "table", "the top level of a table", tableKeys()},
      {MacRow, "mac_row", "a row of 'macs'", macRowKeys()},
      {MemoryRow, "memory_row", "a row of 'sram' or 'register_file'",
       memoryRowKeys()},
      {DramRow, "dram_row", "a row of 'dram'", dramRowKeys()}};
  return schemas;
}

const SpecKey &EntrySchema::at(StringRef name) const {
  return *llvm::find_if(keys,
                        [&](const SpecKey &key) { return key.name == name; });
}

const EntrySchema &schemaOf(EntryKind kind) {
  return specSchemas()[unsigned(kind)];
}

} // namespace perf
