// Holds the model against a table of measurements.

#ifndef PERF_TOOLS_PERF_VALIDATE_VALIDATE_H
#define PERF_TOOLS_PERF_VALIDATE_VALIDATE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <string>

namespace perf::validate {

struct Request {
  std::string kind, table;
  /// Where to write the predicted table; "" for nowhere.
  std::string predictions;
  /// The profile to use, and where to write one that is fitted to the table.
  std::string profile, calibrate;
  /// For a trace: the GPU that ran it, and another to predict it on.
  std::string arch, target;
};

/// One line for each kind of table, for the help text.
std::string describeKinds();

/// Prints the error by group to `out`, and to `warnings` each row that cannot
/// be predicted. It fails if no row can be. After any other failure it has
/// written and printed nothing.
llvm::Error run(const Request &request, llvm::raw_ostream &out,
                llvm::raw_ostream &warnings);

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_VALIDATE_H
