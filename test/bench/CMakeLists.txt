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

# perf_script_benchmark(NAME SCRIPT arguments...)
function(perf_script_benchmark name script)
  add_test(NAME ${name} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/${script}
                                ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS bench)
endfunction()

perf_benchmark(loop-nest-bench LoopNestBench.cpp PerfCostModels)
perf_benchmark(gpu-bench GpuBench.cpp PerfFormats)
perf_benchmark(cpu-bench CpuBench.cpp PerfCostModels)
perf_benchmark(simulate-bench SimulateBench.cpp PerfCostModels)
perf_benchmark(network-bench NetworkBench.cpp PerfCostModels)
perf_benchmark(model-bench ModelBench.cpp PerfFormats)
perf_benchmark(training-bench TrainingBench.cpp PerfFormats)
perf_benchmark(analysis-bench AnalysisBench.cpp PerfAnalysis)
perf_use_mlir(analysis-bench)

perf_script_benchmark(mapping-speed mapping_speed.py $<TARGET_FILE:perf-opt>)
perf_script_benchmark(fusion-speed fusion.py $<TARGET_FILE:perf-opt>)
perf_script_benchmark(growth growth.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
perf_script_benchmark(gpu-run-speed gpu_run_speed.py $<TARGET_FILE:perf-opt>)
perf_script_benchmark(
  cost-pass cost_pass.py
  $<TARGET_FILE:perf-opt>
  ${LLVM_TOOLS_BINARY_DIR}/mlir-opt
  $<TARGET_FILE:PerfPlugin>
  ${PROJECT_SOURCE_DIR}/../shared/reference/workloads/linalg/resnet50_v1_nhwc.mlir)
perf_script_benchmark(serving-speed serving_speed.py $<TARGET_FILE:perf-opt>)
perf_script_benchmark(
  explore-speed explore_speed.py
  $<TARGET_FILE:perf-explore>)
perf_script_benchmark(
  layout-speed layout_speed.py
  $<TARGET_FILE:perf-explore>
  $<TARGET_FILE:perf-opt>)
perf_script_benchmark(evolution evolution.py $<TARGET_FILE:perf-explore>)
