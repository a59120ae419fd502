format: 1
name: "llmcompass"
description: "A call and a synchronise, as LLMCompass times them"
software: "LLMCompass 2e015fd"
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
  "a100-sxm4-80gb":
    family: "ampere"
    year: 2020
    rows: 82
    constants:
      block_us: 0.538
      dram_efficiency: 0.973
      energy_scale: 0.988
      exp_cycles: 13.8
      half_speed_pitch_kib: 635
      l2_share: 0.604
      launch_us: 29.6
      matrix_efficiency: 1
      matrix_half_reuse: 11.4
      norm_passes: 1.12
      norm_us: 20.9
      softmax_passes: 1.58
      store_bytes_per_cycle: 32.6
    errors:
      gemm: {spread: 0.0448, bits: [16], least_s: 2.96e-05, most_s: 0.0611}
      vector: {spread: 0.319, bits: [16], least_s: 1.31e-05, most_s: 0.00138}
  "mi210":
    family: "cdna2"
    year: 2021
    rows: 84
    constants:
      block_us: 0.983
      dram_efficiency: 0.386
      energy_scale: 0.999
      exp_cycles: 17.3
      half_speed_pitch_kib: 651
      l2_share: 0.0569
      launch_us: 22.7
      matrix_efficiency: 0.676
      matrix_half_reuse: 13.8
      norm_passes: 1.49
      norm_us: 17.6
      softmax_passes: 1.84
      store_bytes_per_cycle: 25.2
    errors:
      gemm: {spread: 0.0992, bits: [16], least_s: 3.33e-05, most_s: 0.146}
      vector: {spread: 0.116, bits: [16], least_s: 2.07e-05, most_s: 0.00348}
