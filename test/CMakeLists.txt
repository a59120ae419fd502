find_package(GTest REQUIRED)
include(GoogleTest)

perf_header_set(PerfTestHeaders <gmock/gmock.h> <gtest/gtest.h> <random>)
target_compile_options(PerfTestHeaders PRIVATE -O0)
target_link_libraries(PerfTestHeaders PRIVATE GTest::gmock_main)

add_subdirectory(lit)
add_subdirectory(unit)
add_subdirectory(bench)
add_subdirectory(fuzz)
if(NOT PERF_SANITIZE)
  add_subdirectory(threads)
endif()
