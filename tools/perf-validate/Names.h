// Finds what the cells of a row name: files, clusters and types.

#ifndef PERF_TOOLS_PERF_VALIDATE_NAMES_H
#define PERF_TOOLS_PERF_VALIDATE_NAMES_H

#include "arch-specs/Cluster.h"
#include "arch-specs/ElementType.h"
#include "tools/perf-validate/CsvKind.h"

namespace perf::validate {

/// The path of `name` in the folder of `table`. An absolute one stays as it is.
std::string pathBeside(llvm::StringRef table, llvm::StringRef name);

/// That path if a file is there, and otherwise `name`.
std::string besideTable(llvm::StringRef table, llvm::StringRef name);

/// Puts the place of `error` in its message, which is all that a row's reason
/// keeps.
llvm::Error withPlace(llvm::Error error);

/// The spec's file or the catalog's cluster that `system` names.
llvm::Expected<Cluster> loadSystem(const CsvInputs &row,
                                   llvm::ArrayRef<std::string> overrides = {});

/// Reads a type as PyTorch or a datasheet spells it. An empty cell leaves
/// `type` as it is, unless it is that of `dtype`.
llvm::Error readType(const CsvInputs &row, llvm::StringRef name,
                     ElementType &type);

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_NAMES_H
