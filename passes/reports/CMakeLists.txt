# Nothing here includes MLIR.
perf_library(PerfReports PerfMapper PerfFormats)
add_subdirectory(html)
