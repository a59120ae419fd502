format: 1
name: "deepbench"
description: "cuBLAS and cuDNN in a long loop, as DeepBench times them"
software: "cuDNN 7.6, CUDA 10.1"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-kernels"
tf32: false
quantises_inputs: false
shared_heads: 1024
fusion: eager
replay: false
includes_dispatch: false
constants:
  op_energy: 2.35
  dram_energy_scale: 2.74
devices:
  "t4":
    family: "turing"
    year: 2018
    rows: 864
    constants:
      block_us: 0.486
      conv_efficiency: 0.963
      conv_output_passes: 0.62
      conv_us: 14.7
      dram_efficiency: 0.84
      energy_scale: 0.777
      fp32_efficiency: 0.523
      fp32_half_reuse: 10.8
      fused_winograd_efficiency: 0.427
      half_speed_pitch_kib: 1e+04
      l2_share: 0.196
      launch_us: 6.13
      matrix_efficiency: 0.769
      matrix_half_reuse: 304
      split_us: 3.16
      store_bytes_per_cycle: 45.7
      unaligned_efficiency: 1
      winograd_efficiency: 0.901
    errors:
      gemm: {spread: 0.128, bits: [16, 32], least_s: 9e-06, most_s: 0.66}
      conv: {spread: 0.414, bits: [16, 32], least_s: 1.7e-05, most_s: 0.0156}
  "v100-sxm2":
    family: "volta"
    year: 2017
    rows: 864
    constants:
      block_us: 0.452
      conv_efficiency: 0.822
      conv_output_passes: 0.251
      conv_us: 3.7
      dram_efficiency: 0.825
      energy_scale: 1.25
      fp32_efficiency: 0.912
      fp32_half_reuse: 11.4
      fused_winograd_efficiency: 0.857
      half_speed_pitch_kib: 2.36e+04
      l2_share: 0.206
      launch_us: 5.97
      load_bytes_per_cycle: 45.1
      matrix_efficiency: 0.93
      matrix_half_reuse: 292
      split_us: 3.68
      store_bytes_per_cycle: 66.4
      unaligned_efficiency: 0.947
      winograd_efficiency: 0.794
    errors:
      gemm: {spread: 0.119, bits: [16, 32], least_s: 8e-06, most_s: 0.175}
      conv: {spread: 0.361, bits: [16, 32], least_s: 1.2e-05, most_s: 0.00544}
