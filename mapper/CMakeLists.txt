perf_header_set(PerfMapperHeaders)
perf_library(PerfMapper HEADERS PerfMapperHeaders PerfCostModels TBB::tbb ${Z3_LIBRARY})

# The search's cost vectors are eight floats wide. Its results are the same
# with and without AVX2.
include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }"
                      PERF_HOST_HAS_AVX2)
option(PERF_USE_AVX2 "Build the search for processors with AVX2"
       ${PERF_HOST_HAS_AVX2})
foreach(target PerfMapperHeaders PerfMapper)
  target_compile_options(${target} PRIVATE -Wno-psabi
                                           $<$<BOOL:${PERF_USE_AVX2}>:-mavx2>)
endforeach()
# It asks for a vectorised loop, which a sanitizer or -O1 prevents.
set_property(SOURCE search/Lattice.cpp PROPERTY COMPILE_OPTIONS -Wno-pass-failed)
