// A question about many designs, as its file states it. See docs/sweeps.md.

#ifndef PERF_EXPLORE_SWEEP_H
#define PERF_EXPLORE_SWEEP_H

#include "passes/reports/Settings.h"
#include "support/Yaml.h"

namespace perf::explore {

inline constexpr int sweepFormat = 1;

/// One key of `vary`.
struct Axis {
  /// As `--set` takes it.
  std::string key;
  SourceLoc loc;
  /// In the order written, with ranges spelt out. Never empty, and distinct.
  std::vector<YamlNode> values;
};

/// A figure is named by its key in the JSON report, as in "latency_s" or
/// "serve.ttft_s.p99".
struct Requirement {
  enum Relation : uint8_t { AtMost, Below, AtLeast, Above, Equal };
  /// As written.
  std::string text;
  SourceLoc loc;
  std::string figure;
  Relation relation = AtMost;
  /// In the unit that the figure's name ends in.
  double limit = 0;

  bool holds(double value) const;
};

struct Goal {
  std::string figure;
  SourceLoc loc;
  bool maximize = false;
};

/// A condition on the varied keys alone, such as "train.tp * train.pp <= 64".
struct Condition {
  std::string text;
  SourceLoc loc;
  /// The text, bound to the axes' values. Null while it reads an axis of `all`.
  struct Tree;
  std::shared_ptr<const Tree> tree;
};

struct SweptWorkload {
  /// Distinct within a sweep.
  std::string name;
  /// A shipped name, or a path from the working folder.
  std::string file;
  SourceLoc loc;
  /// As the flags of these names take them.
  std::vector<std::string> dims, precision, kinds, densities;
  std::string phase, entry;
  /// What one run counts for in the totals.
  double weight = 1;
  /// Runs a second.
  std::optional<double> rate;
  /// On its own figures.
  std::vector<Requirement> requirements;
};

enum class Strategy : uint8_t {
  /// Every point is evaluated or proved to be off the frontier.
  Exact,
  /// Every point is evaluated.
  Exhaustive,
  Evolutionary,
};

struct Sweep {
  std::string file, description;
  /// Of a sweep of chips, `arch` with how it is mapped. A path is from the
  /// working folder. Of both kinds, `overrides`, which come before `axes`.
  Settings settings;
  SourceLoc archLoc;
  std::vector<SweptWorkload> workloads;
  /// Of a sweep of deployments: a name, a path from the working folder, or a
  /// scenario written in place.
  std::optional<YamlNode> scenario;

  std::vector<Axis> axes;
  std::vector<Condition> conditions;
  /// On the totals.
  std::vector<Requirement> requirements;
  /// At least one, but `evaluateDeployments` gives a scenario's defaults.
  std::vector<Goal> goals;

  Strategy strategy = Strategy::Exact;
  /// Of an evolutionary search: its seed, and the most points that it tries.
  uint64_t seed = 0;
  size_t evaluations = 0;
};

/// Checks all that can be checked without opening another file.
llvm::Expected<Sweep> readSweep(const YamlNode &root, llvm::StringRef file);

/// `value` on one line, as YAML that reads back the same.
std::string valueText(const YamlNode &value);

/// A shipped name as it is; a file from the folder of the one that names it.
std::string pathOf(const YamlNode &name);

/// Whether its one value is `all`, which `evaluateDeployments` spells out.
bool standsForAll(const Axis &axis);

/// Reads `text` as a condition on the axes and the overrides, and adds it.
llvm::Error addCondition(Sweep &sweep, llvm::StringRef text,
                         const SourceLoc &loc);

/// Reads every condition again, as is needed once the axes have changed.
llvm::Error bindConditions(Sweep &sweep);

} // namespace perf::explore

#endif // PERF_EXPLORE_SWEEP_H
