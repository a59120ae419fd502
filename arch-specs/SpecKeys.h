// Every key of an accelerator spec, as data.

#ifndef PERF_ARCH_SPECS_SPECKEYS_H
#define PERF_ARCH_SPECS_SPECKEYS_H

#include "support/QuantityText.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <vector>

namespace perf {

/// In square millimetres and in watts. The model may derive more.
inline constexpr double maxGivenArea = 1e6, maxGivenPower = 1e6;

/// The version of the spec format that this program reads.
inline constexpr int64_t specFormat = 1;

enum class EntryKind : uint8_t {
  Spec,
  Memory,
  Array,
  Compute,
  Vector,
  Precision,
  Mode,
  // What is done about zeros.
  Formats,
  Format,
  Rank,
  Leaders,
  Metadata,
  IdleEnergy,
  Packings,
  Packing,
  // A technology table, and its rows.
  Table,
  MacRow,
  MemoryRow,
  DramRow,
};

/// The values that a key takes.
struct ValueType {
  enum Form : uint8_t {
    Text,
    Texts,    ///< A list of texts.
    Name,     ///< Letters, digits, '_' and '-'.
    Integer,  ///< From `min` to `max`.
    Number,   ///< From `min` to `max`.
    Quantity, ///< In one of `measures` from `min` to `max`, or one of `words`.
    Choice,   ///< One of `words`.
    Choices,  ///< A list of distinct `words`.
    Flag,     ///< True or false.
    Subset,   ///< As `Choices`, or true for all of `words` and false for none.
    Shape,    ///< One or two integers from `min` to `max`.
    Element,  ///< An `ElementType`.
    Entry,    ///< A map of kind `nested`.
    Entries,  ///< A list of such maps.
    Block,    ///< Nested entries, which have a reader of their own.
  };
  Form form = Text;
  double min = 0, max = 0;
  std::vector<Measure> measures;
  std::vector<llvm::StringRef> words;
  /// A quantity's range, for an error.
  llvm::StringRef range;
  EntryKind nested = EntryKind::Spec;
};

struct SpecKey {
  llvm::StringRef name;
  ValueType type;
  llvm::StringRef doc;
  bool required = false;
};

struct EntrySchema {
  EntryKind kind;
  /// As the JSON Schema names it.
  llvm::StringRef id;
  /// As errors name it: "a memory".
  llvm::StringRef what;
  /// In an entry of the hierarchy, the first gives its kind and its name.
  std::vector<SpecKey> keys;
  /// The value of the first key may stand for the whole map.
  bool hasShortForm = false;

  /// For a key that it has.
  const SpecKey &at(llvm::StringRef name) const;
};

/// One for each `EntryKind`, in that order.
llvm::ArrayRef<EntrySchema> specSchemas();
const EntrySchema &schemaOf(EntryKind kind);

/// The kinds of entry that `hierarchy` lists.
inline constexpr EntryKind hierarchyKinds[] = {
    EntryKind::Memory, EntryKind::Array, EntryKind::Compute};

} // namespace perf

#endif // PERF_ARCH_SPECS_SPECKEYS_H
