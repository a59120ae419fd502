add_executable(perf-explore Flags.cpp Main.cpp ProgressLine.cpp)
target_link_libraries(perf-explore PRIVATE ${PERF_ALLOCATOR} PerfToolsCommon)
target_compile_definitions(perf-explore PRIVATE PERF_VERSION="${PROJECT_VERSION}")
perf_use_headers(perf-explore PerfPlainHeaders)
