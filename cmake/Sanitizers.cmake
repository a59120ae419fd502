# Builds under the sanitizers. LLVM and MLIR stay as Debian built them.

set(PERF_ASAN -fsanitize=address,undefined -fno-sanitize-recover=all)

# perf_rebuilt(NAME SOURCES globs... EXCEPT regex OPTIONS flags...): objects of
# some of the libraries' sources, built again with other flags on demand. The
# linker prefers them to those in the libraries.
function(perf_rebuilt name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCEPT "SOURCES;OPTIONS")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_SOURCES})
  list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
  add_library(${name} OBJECT ${sources})
  perf_header_set(
    ${name}Headers <set> <llvm/ADT/SmallString.h> <llvm/ADT/StringSwitch.h>
    <llvm/Support/FileSystem.h> <llvm/Support/JSON.h> <llvm/Support/Path.h>)
  perf_use_headers(${name} ${name}Headers)
  foreach(target ${name} ${name}Headers)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON
                                               EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  endforeach()
endfunction()

option(PERF_SANITIZE "Build everything under ASan and UBSan" OFF)
if(NOT PERF_SANITIZE)
  return()
endif()

add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_compile_options(${PERF_ASAN} -gline-tables-only -fno-omit-frame-pointer)
# One runtime serves the programs, libPerfOpt and the plugin.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER}
          -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE PERF_ASAN_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET PERF_ASAN_RUNTIME PARENT_PATH runtimes)
add_link_options(${PERF_ASAN} -shared-libsan LINKER:-rpath,${runtimes})

# Tells libFuzzer of the branches and comparisons in the code that reads input.
# The models' loops are left alone, since counting would slow the tests.
function(perf_guide_fuzzers)
  # -fsanitize=fuzzer-no-link means this, but needs precompiled headers of its own.
  set(flag -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,stack-depth)
  foreach(target PerfSupport PerfArch PerfFormats PerfScenario PerfDialect
                 PerfWorkloads PerfExplore PerfValidate)
    target_compile_options(${target} PRIVATE ${flag})
  endforeach()
  get_target_property(sources PerfCostModels SOURCES)
  list(FILTER sources INCLUDE REGEX
       "/(Profile|ProfileText|Framework|Engine|RunOptions|graph/Builder)\\.cpp$")
  set_property(SOURCE ${sources} TARGET_DIRECTORY PerfCostModels APPEND
               PROPERTY COMPILE_OPTIONS ${flag})
endfunction()
cmake_language(DEFER CALL perf_guide_fuzzers)
