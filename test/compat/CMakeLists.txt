add_executable(compat-program Program.cpp)
set_target_properties(compat-program PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/test)
target_link_libraries(compat-program PRIVATE PerfAnalysis)
perf_use_mlir(compat-program)

add_test(NAME compat COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/perf-lit
                             ${CMAKE_CURRENT_SOURCE_DIR})
