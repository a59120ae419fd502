// The flags that perf-opt adds to those of mlir-opt.

#ifndef PERF_TOOLS_PERF_OPT_FLAGS_H
#define PERF_TOOLS_PERF_OPT_FLAGS_H

#include "passes/estimate/Host.h"

#include "llvm/Support/CommandLine.h"

namespace perf {

/// Make one, after `freeFlagNames` and before the command line is parsed.
class Flags {
  using Text = llvm::cl::opt<std::string>;
  using List = llvm::cl::list<std::string>;

public:
  Flags();

  /// Takes from LLVM the names that it has registered and these flags need.
  static void freeFlagNames();
  /// Leaves every other flag to `--help-hidden`.
  void hideOthers();

  /// Fails if a value is empty, belongs to no flag, or contradicts `--layer`.
  llvm::Error checkValues() const;
  /// Fails if a flag is given that no pass in this run has read.
  llvm::Error checkUsed(const Host &host) const;
  /// Fails if a workload or a flag is given that `--describe` would ignore.
  llvm::Error checkForDescribe() const;
  /// Fails if a flag is given that is about mappings, which `processor` lacks.
  llvm::Error checkForProcessor(const Processor &processor) const;
  /// Warns if a flag asks for something of mappings that `report` was given.
  void warnOfGiven(const Report &report) const;
  /// The last value of a flag wins, which may not be what was meant.
  void warnOfRepeats() const;
  std::vector<std::string> inputs() const;
  /// Whether `path` is a file of the workload or of the hardware.
  bool reads(llvm::StringRef path) const;
  Settings settings() const;
  /// Whether `--bottlenecks` or a page asks what doubling would gain.
  bool asksForDoubling() const;

private:
  llvm::cl::OptionCategory estimate{"Estimating"};
  llvm::cl::OptionCategory search{"Finding mappings"};
  llvm::cl::OptionCategory studies{"Further studies"};

public:
  Text input;
  /// Further files of the workload.
  List strays;
  Text output;
  Text arch, layer, entry, printMapping, emitTimeloop;
  List overrides, kinds, reports;
  llvm::cl::opt<bool> listArchs, listWorkloads, describe, specSchema;
  List dims, precision, densities;
  Text phase, profile, fusion, trace;
  List run;
  llvm::cl::opt<bool> listProfiles;
  Text scenario;
  llvm::cl::opt<bool> listScenarios, scenarioSchema, capacity;
  llvm::cl::opt<bool> strict, asWritten;
  Text objective, mapspace, dataflow, maxLatency, maxEnergy;
  Text workLimit, timeLimit, threads;
  Text frontier, trafficCurve;
  llvm::cl::opt<bool> compareDataflows, bottlenecks;
  Text emitChakra, astraSystem, commGroups;
};

/// Whether the report at `path` is to be HTML.
bool isPage(llvm::StringRef path);

/// Fails on `--batch` and its like, for which LLVM would suggest `--arch`.
llvm::Error refuseSizeFlags(llvm::ArrayRef<const char *> words);

} // namespace perf

#endif // PERF_TOOLS_PERF_OPT_FLAGS_H
