cmake_minimum_required(VERSION 3.25)
project(PerfOpt VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Headers.cmake)
include(cmake/Targets.cmake)
include(cmake/Mlir.cmake)

option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(PERF_PYTHON "Build the Python module; this needs nanobind" OFF)

# A folder may use only those before it.
foreach(folder support arch-specs cost-models mapper formats dialects workloads
               passes explore)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
include(cmake/Library.cmake)

add_subdirectory(tools)
if(PERF_PYTHON)
  add_subdirectory(python)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
  add_subdirectory(scripts)
endif()
include(cmake/Install.cmake)
