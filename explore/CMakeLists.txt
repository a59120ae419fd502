find_package(SQLite3 REQUIRED)

# Nothing here includes MLIR.
perf_library(PerfExplore PerfSystem SQLite::SQLite3 ${Z3_LIBRARY})
