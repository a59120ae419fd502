// Any workload that perf-opt reads, as a graph.

#ifndef PERF_PASSES_ESTIMATE_LOADGRAPH_H
#define PERF_PASSES_ESTIMATE_LOADGRAPH_H

#include "arch-specs/Accelerator.h"
#include "formats/Import.h"

namespace perf {

/// Reads and lowers the shipped workload or the file `name`, and recasts it as
/// `--precision` would. It may be called from several threads at once.
llvm::Expected<Imported> loadGraph(const std::string &name,
                                   ImportOptions options,
                                   llvm::ArrayRef<std::string> precision);

struct Lowered : Imported {
  /// How it stores its sparse tensors, for `sparse::addEncoding`.
  std::vector<std::pair<Slot, SparseFormat>> formats;
  /// Of all that an estimate depends on. It is the same in any folder.
  std::string digest;
};

/// The same by the very steps of `perf-opt`, with `--density` too. With
/// `options.arch`, compound ops are taken apart and mappings are read.
llvm::Expected<Lowered> loadLowered(const std::string &name,
                                    ImportOptions options,
                                    llvm::ArrayRef<std::string> precision,
                                    llvm::ArrayRef<std::string> densities);

} // namespace perf

#endif // PERF_PASSES_ESTIMATE_LOADGRAPH_H
