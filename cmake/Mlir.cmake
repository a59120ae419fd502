# How targets use MLIR: its shared library, one precompiled header, TableGen.

perf_header_set(
  PerfMlirHeaders
  <llvm/ADT/TypeSwitch.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/Tensor/IR/Tensor.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>)

# Under the sanitizers, MLIR's templates take too long to optimise, and its
# assertions need a library that was built with them.
if(PERF_SANITIZE)
  set(PERF_MLIR_OPTIONS -O0 -DNDEBUG)
endif()
target_compile_options(PerfMlirHeaders PRIVATE ${PERF_MLIR_OPTIONS})

# perf_use_mlir(TARGET): for every target whose sources include MLIR.
function(perf_use_mlir target)
  perf_use_headers(${target} PerfMlirHeaders)
  target_compile_options(${target} PRIVATE ${PERF_MLIR_OPTIONS})
  target_link_libraries(${target} PUBLIC MLIR LLVM)
  # Generated code is not held to our warnings.
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
endfunction()

# perf_tablegen(TARGET INPUT OUTPUT flags...): generates OUTPUT, in this
# folder's twin in the build tree, before TARGET is compiled.
function(perf_tablegen target input output)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${output})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(
    OUTPUT ${path}
    COMMAND
      ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${includes}
      -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${input} -o ${path}
      -d ${path}.d --write-if-changed
    DEPENDS ${input}
    DEPFILE ${path}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${path})
endfunction()
