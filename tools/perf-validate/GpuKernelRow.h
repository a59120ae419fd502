// One row of a table of GPU kernels. docs/validate.md has the columns.

#ifndef PERF_TOOLS_PERF_VALIDATE_GPUKERNELROW_H
#define PERF_TOOLS_PERF_VALIDATE_GPUKERNELROW_H

#include "cost-models/calibration/Calibrate.h"
#include "tools/perf-validate/CsvKind.h"

namespace perf::validate {

/// Every column that `readLaunch` may read, but for `dtype`.
llvm::ArrayRef<llvm::StringRef> launchColumns();

/// The cells that are filled tell the kind of kernel.
llvm::Expected<tile::Launch> readLaunch(const CsvInputs &row);

/// The catalog's spec or the file that `device` names.
llvm::Expected<Gpu> readGpu(const CsvInputs &row);

/// Names a fitted profile after its file, and records when and how it was made.
void signProfile(tile::Profile &profile, const Request &request);

/// "gemm", "conv", "attention" or "vector".
llvm::StringRef kindOf(const tile::Launch &launch);

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_GPUKERNELROW_H
