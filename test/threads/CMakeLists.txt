# The search's tests and perf-explore, with the code that shares data between
# threads under TSan. `make tsan` runs them.

perf_rebuilt(
  PerfThreaded
  SOURCES mapper/*.cpp explore/chips/*.cpp explore/search/*.cpp
          cost-models/Registry.cpp support/Files.cpp
  EXCEPT /constraints/
  OPTIONS -O1 -gline-tables-only -fsanitize=thread -Wno-psabi -Wno-pass-failed
          $<$<BOOL:${PERF_USE_AVX2}>:-mavx2>)

foreach(program search-tests perf-explore)
  # The first copy of an inline function is the one that is linked.
  add_executable(
    ${program}-tsan EXCLUDE_FROM_ALL $<TARGET_OBJECTS:PerfThreaded>
    $<FILTER:$<TARGET_OBJECTS:${program}>,EXCLUDE,MemoTest>)
  target_link_libraries(${program}-tsan PRIVATE PerfExplore)
  target_link_options(${program}-tsan PRIVATE -fsanitize=thread)
  set_target_properties(${program}-tsan PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                   ${PROJECT_BINARY_DIR}/test)
endforeach()
# This test runs a parallel loop itself, and TSan must see that end.
target_sources(search-tests-tsan PRIVATE ../unit/search/MemoTest.cpp)
target_compile_options(search-tests-tsan PRIVATE -fsanitize=thread -Wno-psabi)
set_target_properties(search-tests-tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(search-tests-tsan PRIVATE GTest::gmock_main)
target_sources(perf-explore-tsan PRIVATE $<TARGET_OBJECTS:PerfToolsCommon>)
