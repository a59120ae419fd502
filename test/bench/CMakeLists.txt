find_package(benchmark REQUIRED)

# Under CTest a benchmark runs briefly, and only has to finish.
function(perf_benchmark name source library)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/test)
  target_link_libraries(${name} PRIVATE ${library} benchmark::benchmark)
  add_test(NAME ${name} COMMAND ${name} --benchmark_min_time=0.05)
  set_tests_properties(${name} PROPERTIES LABELS bench)
endfunction()

perf_benchmark(loop-nest-bench LoopNestBench.cpp PerfCostModels)
perf_benchmark(cpu-bench CpuBench.cpp PerfCostModels)
perf_benchmark(simulate-bench SimulateBench.cpp PerfCostModels)
perf_benchmark(network-bench NetworkBench.cpp PerfCostModels)
perf_benchmark(model-bench ModelBench.cpp PerfFormats)
perf_benchmark(training-bench TrainingBench.cpp PerfFormats)
perf_benchmark(analysis-bench AnalysisBench.cpp PerfAnalysis)
perf_use_mlir(analysis-bench)

add_test(NAME mapping-speed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/mapping_speed.py
                 $<TARGET_FILE:perf-opt>)
set_tests_properties(mapping-speed PROPERTIES LABELS bench)

add_test(NAME fusion-speed COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/fusion.py
                                   $<TARGET_FILE:perf-opt>)
set_tests_properties(fusion-speed PROPERTIES LABELS bench)

add_test(NAME growth COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/growth.py
                             ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(growth PROPERTIES LABELS bench)

add_test(NAME gpu-run-speed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/gpu_run_speed.py
                 $<TARGET_FILE:perf-opt>)
set_tests_properties(gpu-run-speed PROPERTIES LABELS bench)

add_executable(gpu-bench GpuBench.cpp)
set_target_properties(gpu-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/test)
target_link_libraries(gpu-bench PRIVATE PerfFormats benchmark::benchmark)
add_test(NAME gpu-bench COMMAND gpu-bench --benchmark_min_time=0.05)
set_tests_properties(gpu-bench PROPERTIES LABELS bench)

add_test(
  NAME cost-pass
  COMMAND
    python3 ${CMAKE_CURRENT_SOURCE_DIR}/cost_pass.py $<TARGET_FILE:perf-opt>
    ${LLVM_TOOLS_BINARY_DIR}/mlir-opt $<TARGET_FILE:PerfPlugin>
    ${PROJECT_SOURCE_DIR}/../shared/reference/workloads/linalg/resnet50_v1_nhwc.mlir
)
set_tests_properties(cost-pass PROPERTIES LABELS bench)

add_test(NAME serving-speed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/serving_speed.py
                 $<TARGET_FILE:perf-opt>)
set_tests_properties(serving-speed PROPERTIES LABELS bench)

add_test(NAME explore-speed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/explore_speed.py
                 $<TARGET_FILE:perf-explore>)
set_tests_properties(explore-speed PROPERTIES LABELS bench)

add_test(NAME layout-speed
         COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/layout_speed.py
                 $<TARGET_FILE:perf-explore> $<TARGET_FILE:perf-opt>)
set_tests_properties(layout-speed PROPERTIES LABELS bench)

add_test(NAME evolution COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/evolution.py
                                $<TARGET_FILE:perf-explore>)
set_tests_properties(evolution PROPERTIES LABELS bench)
