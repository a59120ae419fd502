format: 1
name: "trtllm-1.0.0"
description: "TensorRT-LLM layers in a CUDA graph"
software: "TensorRT-LLM 1.0.0"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-kernels"
tf32: false
quantises_inputs: true
shared_heads: 32
fusion: engine
replay: true
includes_dispatch: false
constants:
  op_energy: 2.35
  dram_energy_scale: 2.74
devices:
  "a100-sxm4-80gb":
    family: "ampere"
    year: 2020
    rows: 3288
    constants:
      attention_efficiency: 0.521
      attention_us: 7.45
      block_us: 0.541
      cache_write_efficiency: 0.47
      decode_block_us: 1.03
      decode_bytes_per_cycle: 19.2
      dram_efficiency: 0.797
      energy_scale: 0.917
      half_speed_pitch_kib: 1.07e+03
      l2_share: 0.0853
      launch_us: 3.51
      load_bytes_per_cycle: 35.3
      matrix_efficiency: 0.894
      matrix_half_reuse: 14.9
      prefill_block_us: 1.73
      softmax_cycles: 0.0572
      split_us: 1.86
      store_bytes_per_cycle: 17.2
    errors:
      gemm: {spread: 0.111, bits: [16], least_s: 2.63e-06, most_s: 0.0433}
      attention: {spread: 0.223, bits: [16], least_s: 1.06e-05, most_s: 0.238}
