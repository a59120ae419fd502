// The models that the rows of an edge table name.

#ifndef PERF_TOOLS_PERF_VALIDATE_EDGEMODELS_H
#define PERF_TOOLS_PERF_VALIDATE_EDGEMODELS_H

#include "cost-models/Graph.h"
#include "tools/perf-validate/CsvKind.h"

#include <map>

namespace perf::validate {

/// Builds each model once.
class EdgeModels {
public:
  /// Reads the edge-layers.csv beside `table`, if there is one.
  static llvm::Expected<EdgeModels> forTable(llvm::StringRef table);

  /// The row's `model`, with its `dims` and at its `precision`. That is a name
  /// in the table of layers, or else a file or a shipped workload.
  llvm::Expected<Graph> of(const CsvInputs &row);

private:
  llvm::Expected<Graph> build(llvm::StringRef name, llvm::StringRef dims) const;

  std::string table;
  std::unique_ptr<CsvTable> layers;
  llvm::StringMap<unsigned> columns;
  std::map<std::string, std::vector<CsvRow>> rowsOf;
  std::map<std::pair<std::string, std::string>, Graph> built;
};

} // namespace perf::validate

#endif // PERF_TOOLS_PERF_VALIDATE_EDGEMODELS_H
