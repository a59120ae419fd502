// What perf-validate needs to know about one kind of table.

#ifndef PERF_TOOLS_PERF_VALIDATE_ADAPTER_H
#define PERF_TOOLS_PERF_VALIDATE_ADAPTER_H

#include "cost-models/Interval.h"
#include "support/Error.h"

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace perf::validate {

/// One prediction beside its measurement, which is positive.
struct Comparison {
  std::string quantity;
  /// It counts in each of these, and in the total.
  std::vector<std::string> groups;
  double predicted = 0, measured = 0;
  /// Around `predicted`, if the model gives one.
  std::optional<Interval> interval;
};

inline constexpr size_t maxTableRows = 1'000'000;

struct Outcome {
  size_t rows = 0;
  /// The table again, with the model's values in its measured cells.
  std::string predictions;
  std::vector<Comparison> comparisons;
  /// Why each row that could not be predicted could not.
  std::vector<Note> failures;
  /// What may have been misread.
  std::vector<Note> warnings;
  /// The columns that play no part, as a list.
  std::string unread;
  /// Lines to print above the summary.
  std::vector<std::string> details;
  /// The text of the profile that was fitted, if one was.
  std::string profile;
};

/// A fit that leaves most of a device's rows off by more than this is refused.
inline constexpr double worstFactor = 2;

/// For the first row past `maxTableRows`.
llvm::Error tooManyRows(SourceLoc loc);

/// The cause of `error` and its notes, on one line.
std::string reasonOf(llvm::Error error);

// An adapter predicts every row of the table at `path`. It fails only if the
// table as a whole is malformed.

/// Costs the given mapping of each row.
llvm::Expected<Outcome> validateLoopNest(llvm::StringRef path);
/// The same for rows with densities and sparse hardware.
llvm::Expected<Outcome> validateSparse(llvm::StringRef path);
/// Searches for the best mapping of each row, on one thread.
llvm::Expected<Outcome> validateMapper(llvm::StringRef path);
/// Maps each row's layer onto its systolic array, for the least latency.
llvm::Expected<Outcome> validateSystolic(llvm::StringRef path);

struct Request;
/// Times each row's kernel under its stack's profile, which it may first fit.
llvm::Expected<Outcome> validateGpuKernels(const Request &request);
/// Runs each row's model on its GPU, as eager or compiled PyTorch would.
llvm::Expected<Outcome> validateGpuModels(const Request &request);
/// Times each row's collective on its cluster, whose network it may first fit.
llvm::Expected<Outcome> validateCollectives(const Request &request);
/// Times each row's model on its CPU under a profile, which it may first fit.
llvm::Expected<Outcome> validateEdge(const Request &request);
/// The same for each op of a PyTorch profiler trace.
llvm::Expected<Outcome> validateTrace(const Request &request);
/// Times each row's training step under its framework, which it may first fit.
llvm::Expected<Outcome> validateTraining(const Request &request);
/// Simulates each row's load under its engine, which it may first fit.
llvm::Expected<Outcome> validateServing(const Request &request);

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_ADAPTER_H
