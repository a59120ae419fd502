# Compiler settings and third-party packages.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Debian keeps libMLIR where the loader does not look.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Fused multiply-adds would make results depend on the build machine.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    -ffp-contract=off)
# In libstdc++ 12, std::stable_sort calls a deprecated function.
add_compile_options(-Wno-deprecated-declarations)
# A store of results tells builds apart by their ID.
add_link_options(-fuse-ld=lld LINKER:--build-id)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${CCACHE})
endif()

find_program(LLVM_CONFIG llvm-config-22)
if(NOT LLVM_CONFIG)
  message(FATAL_ERROR "LLVM 22 is missing. scripts/install-packages.sh installs "
                      "all that the build needs.")
endif()
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_PREFIX}/lib/cmake/mlir)
find_package(TBB REQUIRED)
# The sanitizers must see every allocation.
if(NOT PERF_SANITIZE)
  set(PERF_ALLOCATOR TBB::tbbmalloc_proxy)
endif()
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_library(CERES_LIBRARY ceres REQUIRED)
find_library(GLOG_LIBRARY glog REQUIRED)
find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
find_library(PROTOBUF_LIBRARY protobuf REQUIRED)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
