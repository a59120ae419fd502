format: 1
name: "sglang-0.5.10"
description: "SGLang layers in a CUDA graph"
software: "SGLang 0.5.10"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-kernels"
tf32: false
quantises_inputs: true
shared_heads: 1024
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
    rows: 3295
    constants:
      attention_efficiency: 0.757
      attention_us: 7.38
      block_us: 0.537
      cache_write_efficiency: 0.925
      decode_block_us: 0.885
      decode_bytes_per_cycle: 8.08
      dram_efficiency: 0.734
      energy_scale: 0.972
      half_speed_pitch_kib: 1.22e+03
      l2_share: 0.0723
      launch_us: 3.79
      load_bytes_per_cycle: 33.6
      matrix_efficiency: 0.855
      matrix_half_reuse: 19.1
      prefill_block_us: 0.215
      softmax_cycles: 0.0517
      split_us: 2
      store_bytes_per_cycle: 14.2
    errors:
      gemm: {spread: 0.105, bits: [16], least_s: 2.76e-06, most_s: 0.109}
      attention: {spread: 0.165, bits: [16], least_s: 1.37e-05, most_s: 0.252}
