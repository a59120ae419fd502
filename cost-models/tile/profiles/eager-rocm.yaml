format: 1
name: "eager-rocm"
description: "Eager PyTorch on AMD GPUs, for whole models"
software: "PyTorch 2.4.1, ROCm"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-runs"
tf32: false
quantises_inputs: false
shared_heads: 1024
fusion: eager
replay: false
includes_dispatch: true
latency_errors: {rows: 23, scale: 0.99, on: ["mi100", "mi210"]}
constants:
  launch_us: 25
  op_energy: 2.35
  dram_energy_scale: 2.74
devices:
  "mi100":
    family: "cdna1"
    year: 2020
    rows: 840
    constants:
      block_us: 0.665
      dram_efficiency: 0.813
      energy_scale: 0.962
      exp_cycles: 21
      fp32_efficiency: 0.779
      fp32_half_reuse: 97.4
      half_speed_pitch_kib: 510
      l2_share: 0.225
      launch_us: 19.5
      norm_passes: 1.46
      norm_us: 8.04
      softmax_passes: 1.63
      store_bytes_per_cycle: 4.02
      strided_cycles: 0.732
      unaligned_efficiency: 1
    errors:
      gemm: {spread: 0.145, bits: [32], least_s: 3.33e-05, most_s: 0.159}
      vector: {spread: 0.0738, bits: [32], least_s: 1.59e-05, most_s: 0.00351}
  "mi210":
    family: "cdna2"
    year: 2021
    rows: 840
    constants:
      block_us: 0.768
      dram_efficiency: 0.782
      energy_scale: 0.988
      exp_cycles: 19.9
      fp32_efficiency: 0.699
      fp32_half_reuse: 58.4
      half_speed_pitch_kib: 473
      l2_share: 0.288
      launch_us: 17.3
      norm_passes: 1.67
      norm_us: 5.88
      softmax_passes: 2.04
      store_bytes_per_cycle: 12.4
      strided_cycles: 0.95
      unaligned_efficiency: 0.914
    errors:
      gemm: {spread: 0.152, bits: [32], least_s: 5.04e-05, most_s: 0.262}
      vector: {spread: 0.112, bits: [32], least_s: 1.37e-05, most_s: 0.0136}
