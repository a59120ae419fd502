# Only Driver.cpp includes MLIR.
add_library(PerfDriverMlir OBJECT Driver.cpp)
target_compile_definitions(PerfDriverMlir
                           PRIVATE PERF_VERSION="${PROJECT_VERSION}")
target_link_libraries(PerfDriverMlir PUBLIC PerfOpt)
perf_use_mlir(PerfDriverMlir)

file(GLOB plain CONFIGURE_DEPENDS *.cpp)
list(FILTER plain EXCLUDE REGEX "/(Main|Driver)\\.cpp$")
add_library(PerfDriver STATIC ${plain} $<TARGET_OBJECTS:PerfDriverMlir>)
target_link_libraries(PerfDriver PUBLIC PerfToolsCommon)
perf_use_headers(PerfDriver PerfPlainHeaders)

add_executable(perf-opt Main.cpp)
# A large module makes millions of small blocks, on which TBB's allocator saves
# a third of the run.
target_link_libraries(perf-opt PRIVATE ${PERF_ALLOCATOR} PerfDriver)
perf_use_headers(perf-opt PerfPlainHeaders)
