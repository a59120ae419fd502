// What perf-opt does before its passes and after them. None of it needs IR.

#ifndef PERF_TOOLS_PERF_OPT_RUN_H
#define PERF_TOOLS_PERF_OPT_RUN_H

#include "passes/reports/Bottlenecks.h"
#include "tools/perf-opt/Flags.h"
#include "tools/perf-opt/Watch.h"

#include <tbb/global_control.h>

namespace perf {

class Run {
public:
  /// `stop` is as for `Watch`.
  Run(const Flags &flags, Host &host, const std::atomic<bool> *stop)
      : flags(flags), host(host), stop(stop) {}

  /// Checks the flags and loads the spec, so that a slip is reported before any
  /// work is done; then hands them to the host.
  llvm::Error prepare();

  /// The part of that which is about threads and outputs.
  llvm::Error prepareOutputs();

  /// Starts the clock of `--time-limit`.
  llvm::Error startWatch();
  /// These need that to have been done.
  DoublingWatch doublingWatch();
  void warnIfInterrupted() const;

  bool singleThreaded() const { return threadCount == 1; }

  /// Runs the studies and writes every output, or none. `ir` is the module and
  /// where it goes, if anywhere. Text for a person goes to standard output,
  /// unless the IR does; it starts with the summary if `withSummary`.
  llvm::Error finish(std::optional<OutputFile> ir, bool withSummary);

private:
  llvm::Error limitThreads();
  /// Makes the device of the cluster that `--arch` names the host's hardware.
  llvm::Error enterCluster();
  /// Doubles the resources of the cluster's device, and its links if `report`
  /// has collectives.
  DoublingStudy doubleCluster(const Report &report);
  /// Adds the files of `--report` to `files`. Returns the text of
  /// `--bottlenecks`.
  std::string addReports(const Report &report, std::vector<OutputFile> &files);
  /// Returns the text of the mappings and of the studies.
  llvm::Expected<std::string> study(Report &report) const;

  const Flags &flags;
  Host &host;
  const std::atomic<bool> *stop;
  unsigned threadCount = 0;
  std::optional<tbb::global_control> threadLimit;
  std::optional<Watch> watch;
  std::optional<Cluster> cluster;
};

/// Does what `--describe` asks.
llvm::Error describeArch(const Flags &flags);

/// The shipped specs, profiles, scenarios or workloads, one a line.
void listArchs(llvm::raw_ostream &os);
void listProfiles(llvm::raw_ostream &os);
void listScenarios(llvm::raw_ostream &os);
void listWorkloads(llvm::raw_ostream &os);

/// Does what `--scenario-schema` asks.
llvm::Error writeScenarioSchema(const Flags &flags);

} // namespace perf

#endif // PERF_TOOLS_PERF_OPT_RUN_H
