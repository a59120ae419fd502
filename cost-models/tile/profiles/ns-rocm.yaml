format: 1
name: "ns-rocm"
description: "Eager PyTorch on AMD GPUs, one call at a time"
software: "PyTorch 2.4.1, ROCm"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-kernels"
tf32: false
quantises_inputs: false
shared_heads: 1024
fusion: eager
replay: false
includes_dispatch: true
constants:
  launch_us: 25
  op_energy: 2.35
  dram_energy_scale: 2.74
devices:
  "mi100":
    family: "cdna1"
    year: 2020
    rows: 4517
    constants:
      block_us: 0.789
      dram_efficiency: 0.888
      energy_scale: 0.864
      exp_cycles: 74.2
      fp32_efficiency: 0.707
      fp32_half_reuse: 164
      half_speed_pitch_kib: 249
      l2_share: 0.188
      launch_us: 18.2
      norm_passes: 1.56
      norm_us: 8.53
      softmax_passes: 2.39
      store_bytes_per_cycle: 4.17
      unaligned_efficiency: 1
    errors:
      gemm: {spread: 0.287, bits: [32], least_s: 3.33e-05, most_s: 2.51}
      vector: {spread: 0.102, bits: [32], least_s: 1.48e-05, most_s: 0.000798}
  "mi210":
    family: "cdna2"
    year: 2021
    rows: 4517
    constants:
      block_us: 1.52
      dram_efficiency: 0.912
      energy_scale: 0.953
      exp_cycles: 80.4
      fp32_efficiency: 0.65
      fp32_half_reuse: 56.6
      half_speed_pitch_kib: 306
      l2_share: 0.316
      launch_us: 15.9
      norm_passes: 1.92
      norm_us: 6.75
      softmax_passes: 3.25
      store_bytes_per_cycle: 25.6
      unaligned_efficiency: 1
    errors:
      gemm: {spread: 0.229, bits: [32], least_s: 2.87e-05, most_s: 2.37}
      vector: {spread: 0.131, bits: [32], least_s: 1.25e-05, most_s: 0.000878}
