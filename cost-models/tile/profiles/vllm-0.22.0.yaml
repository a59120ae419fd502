format: 1
name: "vllm-0.22.0"
description: "vLLM layers in a CUDA graph"
software: "vLLM 0.22.0"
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
  "b200-sxm":
    family: "blackwell"
    year: 2024
    rows: 5090
    constants:
      attention_efficiency: 1
      attention_us: 3.49
      block_us: 0.495
      cache_write_efficiency: 2.48
      decode_8bit_work: 0.349
      decode_block_us: 1.34
      decode_bytes_per_cycle: 103
      dram_efficiency: 0.857
      energy_scale: 0.936
      l2_share: 0.0553
      launch_us: 1.77
      load_bytes_per_cycle: 64
      prefill_block_us: 3.41
      quantise_efficiency: 0.598
      quantise_fp4_us: 5.56
      softmax_cycles: 0.0608
      split_us: 3.13
      store_bytes_per_cycle: 83.1
    errors:
      gemm: {spread: 0.174, bits: [4, 16], least_s: 1.71e-06, most_s: 0.0175}
      attention: {spread: 0.177, bits: [16], least_s: 6.14e-06, most_s: 0.0323}
  "h200-sxm":
    family: "hopper"
    year: 2022
    rows: 3595
    constants:
      attention_efficiency: 1
      attention_us: 4.12
      block_us: 0.498
      cache_write_efficiency: 0.553
      decode_8bit_work: 1.33
      decode_block_us: 3.01
      decode_bytes_per_cycle: 37.7
      dram_efficiency: 0.843
      energy_scale: 1.35
      half_speed_pitch_kib: 1.03e+03
      l2_share: 0.0851
      launch_us: 2.25
      load_bytes_per_cycle: 52
      matrix_efficiency: 0.893
      prefill_block_us: 1.75
      softmax_cycles: 0.0645
      split_us: 2.19
      store_bytes_per_cycle: 30.1
    errors:
      gemm: {spread: 0.122, bits: [16], least_s: 2.25e-06, most_s: 0.0364}
      attention: {spread: 0.169, bits: [16], least_s: 7.09e-06, most_s: 0.0775}
