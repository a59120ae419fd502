# docs/testing.md describes the fuzzers.

add_library(PerfFuzzReaders OBJECT Bundle.cpp Readers.cpp)
add_library(PerfFuzzWorkload OBJECT Workload.cpp)
add_library(PerfFuzzEngine OBJECT Fuzzer.cpp Mutate.cpp)
add_executable(perf-replay Replay.cpp)
foreach(target PerfFuzzReaders PerfFuzzEngine perf-replay)
  perf_use_headers(${target} PerfTestHeaders)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
perf_use_mlir(PerfFuzzWorkload)
add_dependencies(PerfFuzzWorkload PerfDialect)
target_link_libraries(perf-replay PRIVATE PerfFuzzReaders PerfFuzzWorkload
                                          PerfValidate)
set_target_properties(perf-replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                             ${PROJECT_BINARY_DIR}/test)

# It has no libPerfOpt, so that each reader is there only once.
add_executable(perf-fuzz EXCLUDE_FROM_ALL $<TARGET_OBJECTS:PerfValidate>)
target_link_libraries(
  perf-fuzz PRIVATE PerfFuzzEngine PerfFuzzReaders PerfFuzzWorkload
                    PerfCalibration PerfExplore)
target_link_options(perf-fuzz PRIVATE -fsanitize=fuzzer,address,undefined
                    -static-libsan)
set_target_properties(perf-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/test)

# An ordinary build has a quick one, with only the parsers under the sanitizers.
if(NOT PERF_SANITIZE)
  perf_rebuilt(
    PerfFuzzParsers
    SOURCES support/*.cpp arch-specs/*.cpp cost-models/Profile*.cpp formats/*.cpp
            workloads/scenario/*.cpp explore/sweep/*.cpp
    EXCEPT "/(Describe[A-Za-z]*|Schema|Writer|Export|Perfetto|LoadChip|Networks|Gcn|Eager)\\.cpp$"
    OPTIONS -O0 -UNDEBUG -D_GLIBCXX_ASSERTIONS ${PERF_ASAN}
            -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_link_libraries(perf-fuzz PRIVATE PerfFuzzParsers)
endif()
