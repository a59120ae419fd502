// The bytes of a workload's file, before its format is known.

#ifndef PERF_FORMATS_WORKLOADFILE_H
#define PERF_FORMATS_WORKLOADFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace perf {

/// Reads MLIR bytecode and ONNX as they are, and text as UTF-8 however it was
/// saved. "-" is standard input. Fails, with advice, on a folder, on a file
/// that no reader takes, and past the limits on size.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
loadWorkloadFile(const std::string &path);

} // namespace perf

#endif // PERF_FORMATS_WORKLOADFILE_H
