format: 1
name: "vidur"
description: "Kernel times from the profiler, as Vidur records them"
software: "Vidur 7d47513"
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
  "a100-sxm4-80gb":
    family: "ampere"
    year: 2020
    rows: 2248
    constants:
      block_us: 2.4
      dram_efficiency: 0.914
      energy_scale: 1.29
      exp_cycles: 43.4
      half_speed_pitch_kib: 620
      l2_share: 0.373
      launch_us: 2.35
      load_bytes_per_cycle: 29.3
      matrix_efficiency: 0.873
      matrix_half_reuse: 10.1
      norm_passes: 2.68
      norm_us: 3.66
      split_us: 2.36
      store_bytes_per_cycle: 30.3
    errors:
      gemm: {spread: 0.0716, bits: [16], least_s: 7e-06, most_s: 0.136}
      vector: {spread: 0.0896, bits: [16], least_s: 2e-06, most_s: 0.00561}
  "a40":
    family: "ampere"
    year: 2020
    rows: 2248
    constants:
      block_us: 0.663
      dram_efficiency: 0.81
      energy_scale: 1
      half_speed_pitch_kib: 666
      l2_share: 0.86
      launch_us: 1.75
      matrix_efficiency: 0.832
      matrix_half_reuse: 11.4
      norm_passes: 1.37
      norm_us: 3.05
      store_bytes_per_cycle: 17.8
    errors:
      gemm: {spread: 0.0957, bits: [16], least_s: 1e-05, most_s: 0.0275}
      vector: {spread: 0.0943, bits: [16], least_s: 1e-06, most_s: 0.00119}
  "h100-sxm":
    family: "hopper"
    year: 2022
    rows: 2248
    constants:
      block_us: 2.59
      dram_efficiency: 1
      energy_scale: 1.24
      exp_cycles: 85.1
      half_speed_pitch_kib: 316
      l2_share: 0.324
      launch_us: 1.96
      load_bytes_per_cycle: 43.7
      matrix_efficiency: 0.844
      norm_passes: 2.62
      norm_us: 2.57
      split_us: 3.26
      store_bytes_per_cycle: 46.7
    errors:
      gemm: {spread: 0.111, bits: [16], least_s: 5e-06, most_s: 0.00476}
      vector: {spread: 0.134, bits: [16], least_s: 1e-06, most_s: 0.000332}
