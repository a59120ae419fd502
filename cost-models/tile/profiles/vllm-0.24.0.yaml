format: 1
name: "vllm-0.24.0"
description: "vLLM layers in a CUDA graph; also called vllm"
software: "vLLM 0.24.0"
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
  "h100-sxm":
    family: "hopper"
    year: 2022
    rows: 5090
    constants:
      attention_efficiency: 1
      attention_us: 6.96
      block_us: 0.559
      cache_write_efficiency: 0.37
      decode_8bit_work: 1.61
      decode_block_us: 3.07
      decode_bytes_per_cycle: 42.2
      dram_efficiency: 0.859
      energy_scale: 1.13
      l2_share: 0.118
      launch_us: 2.44
      load_bytes_per_cycle: 52.8
      matrix_efficiency: 1
      narrow_efficiency: 0.717
      prefill_block_us: 1.14
      quantise_efficiency: 0.294
      quantise_us: 4.17
      softmax_cycles: 0.0656
      split_us: 2.35
      store_bytes_per_cycle: 23.7
    errors:
      gemm: {spread: 0.195, bits: [8, 16], least_s: 2.49e-06, most_s: 0.0438}
      attention: {spread: 0.143, bits: [16], least_s: 1e-05, most_s: 0.0956}
  "l40s":
    family: "ada"
    year: 2022
    rows: 5090
    constants:
      attention_efficiency: 0.66
      attention_us: 4.55
      block_us: 0.482
      cache_write_efficiency: 1.44
      decode_block_us: 4
      decode_bytes_per_cycle: 26.9
      dram_efficiency: 0.79
      energy_scale: 1.01
      half_speed_pitch_kib: 935
      l2_share: 0.403
      launch_us: 1.85
      load_bytes_per_cycle: 42.8
      matrix_efficiency: 0.712
      matrix_half_reuse: 19.6
      narrow_efficiency: 0.799
      prefill_block_us: 0.419
      quantise_efficiency: 0.82
      quantise_us: 5.29
      softmax_cycles: 0.184
      split_us: 2.58
    errors:
      gemm: {spread: 0.299, bits: [8, 16], least_s: 1.87e-06, most_s: 0.116}
      attention: {spread: 0.262, bits: [16], least_s: 7.51e-06, most_s: 0.3}
