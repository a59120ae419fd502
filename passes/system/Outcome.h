// What a block of a scenario gives, in every form that is reported.

#ifndef PERF_PASSES_SYSTEM_OUTCOME_H
#define PERF_PASSES_SYSTEM_OUTCOME_H

#include "cost-models/Timeline.h"
#include "formats/chakra/Trace.h"
#include "passes/reports/JsonValues.h"
#include "workloads/scenario/Scenario.h"

namespace perf::systems {

/// A headline number, by which runs are compared.
struct Figure {
  enum Unit : uint8_t { Time, Size, Energy, Share, Number };
  /// Its name in reports, and for a person.
  std::string key, label;
  double value = 0;
  Unit unit = Number;
};

/// The smallest change that makes a run fit its memory.
struct Remedy {
  /// As `--set` takes them. Empty if none was found.
  std::vector<std::string> assignments;
  /// If none was found, what was tried.
  std::string searched;
};

struct Outcome {
  /// One line on what ran, and the text that follows it.
  std::string heading, summary;
  /// The keys of the JSON report: `total`, `ops`, the block's own, and others.
  llvm::json::Object report;
  std::vector<std::string> assumptions;
  /// Runs of one block have the same keys in the same order, as far as they go.
  std::vector<Figure> figures;
  /// Work done in a second, in any one unit, by so many devices.
  double throughput = 0;
  int64_t devices = 1;
  /// Of the fullest device.
  Bytes peakMemory, shortfall;
  /// Set if there is a `shortfall`.
  std::optional<Remedy> remedy;
  /// If it is empty, the CSV report has a row of `figures` for each run.
  std::string csv;
  std::vector<Span> trace;
  /// Stand in for those two where they are large, and made only if asked for.
  std::function<std::string()> makeCsv;
  std::function<std::vector<Span>()> makeTrace;
  /// Makes the work of every rank. Only a training step has it.
  std::function<llvm::Expected<chakra::Workload>()> ranks;
  /// Makes the spread of each latency over the requests, for a page.
  std::function<llvm::json::Array()> makeDistributions;

  /// The figure under `key`; not a number if there is none.
  double valueOf(llvm::StringRef key) const;
};

/// Runs a checked scenario, without its variants. Unless `detailed`, the ops,
/// the trace and the assumptions may be left out.
using Runner = llvm::Expected<Outcome> (*)(const scenario::Scenario &,
                                           bool detailed);

llvm::Expected<Outcome> runTraining(const scenario::Scenario &scenario,
                                    bool detailed);
llvm::Expected<Outcome> runServing(const scenario::Scenario &scenario,
                                   bool detailed);
llvm::Expected<Outcome> runInference(const scenario::Scenario &scenario,
                                     bool detailed);

/// Runs the block that `scenario` has.
llvm::Expected<Outcome> runBlock(const scenario::Scenario &scenario,
                                 bool detailed);

using perf::jsonBytes, perf::jsonNumber, perf::jsonText, perf::jsonTexts;

/// "1.25 s", "41.2%". A long time is in hours or days.
std::string figureText(double value, Figure::Unit unit);

} // namespace perf::systems

#endif // PERF_PASSES_SYSTEM_OUTCOME_H
