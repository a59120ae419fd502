// One file that names a workload, hardware, and what is done with them. See
// docs/scenarios.md.

#ifndef PERF_WORKLOADS_SCENARIO_SCENARIO_H
#define PERF_WORKLOADS_SCENARIO_SCENARIO_H

#include "arch-specs/Catalog.h"
#include "workloads/scenario/Keys.h"

namespace perf::scenario {

inline constexpr int scenarioFormat = 1;
inline constexpr size_t mostVariants = 64;
inline constexpr double mostDevices = 1e7;

/// The keys of a scenario, whose blocks are `train` and the like.
llvm::ArrayRef<Key> scenarioKeys();
llvm::ArrayRef<CatalogEntry> scenarioCatalog();

/// Whether the KEY=VALUE `assignment` is to a key of a block.
bool setsBlock(llvm::StringRef assignment);

/// The keys of the maps that lead to the dotted `key`, as `Scenario::set` finds
/// them. Those of a spec keep their dots.
llvm::SmallVector<llvm::StringRef> pathOf(llvm::StringRef key);

class Scenario {
public:
  /// A shipped name or a file. An empty name gives a scenario with no keys.
  static llvm::Expected<Scenario> load(llvm::StringRef nameOrFile);
  /// One that is written in another file, where it needs no `format`.
  static llvm::Expected<Scenario> read(YamlNode root, llvm::StringRef name);

  /// Applies KEY=VALUE, whose key is a path with dots. One that is not the
  /// scenario's goes to the hardware's spec, and the value `null` removes a
  /// key. Errors will be placed at `loc`.
  llvm::Error set(llvm::StringRef assignment, const SourceLoc &loc);
  llvm::Error set(llvm::StringRef key, YamlNode value);
  /// As `set` with no check, for a key of a group that is there, and a scalar
  /// that has passed one.
  void setChecked(llvm::StringRef group, llvm::StringRef key, YamlNode value) {
    root.find(group)->set(key, std::move(value));
  }
  /// Fails unless every value suits its key, and nothing needed is missing.
  llvm::Error check();

  // These need a scenario that has been checked.

  Values values() const { return Values(&root); }
  Values workload() const { return values().group("workload"); }
  Values hardware() const { return values().group("hardware"); }
  /// The name of its block.
  llvm::StringRef block() const;
  std::vector<std::string> variantNames() const;
  /// This with the overrides of a variant, checked.
  llvm::Expected<Scenario> variant(llvm::StringRef variantName) const;
  /// This with `assignments` applied, checked.
  llvm::Expected<Scenario> with(llvm::ArrayRef<std::string> assignments) const;

  /// As given to `load`, but a shipped one in its own spelling.
  std::string name;

private:
  YamlNode root{YamlNode::Map};
};

} // namespace perf::scenario

#endif // PERF_WORKLOADS_SCENARIO_SCENARIO_H
