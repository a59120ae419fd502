perf_library(PerfToolsCommon PerfOpt)
