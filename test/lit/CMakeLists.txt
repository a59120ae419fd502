# `build/bin/perf-lit PATH...` runs some of the tests, and CTest runs them all.
file(
  GENERATE
  OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perf-lit
  CONTENT
    "#!/bin/sh
exec '${LLVM_TOOLS_BINARY_DIR}/lit' --verbose --show-unsupported \\
  '-Dbuild=${PROJECT_BINARY_DIR}' '-Dllvm_tools=${LLVM_TOOLS_BINARY_DIR}' \\
  '-Dasan=${PERF_ASAN_RUNTIME}' \"$@\"
"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                   GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
add_test(NAME lit COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perf-lit
                          ${CMAKE_CURRENT_SOURCE_DIR})

# The example project's program, so that it is tested and linted with the rest.
add_executable(toy-opt ${PROJECT_SOURCE_DIR}/examples/extension/ToyOpt.cpp)
set_target_properties(toy-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                         ${PROJECT_BINARY_DIR}/test)
target_link_libraries(toy-opt PRIVATE PerfAnalysis)
perf_use_mlir(toy-opt)
