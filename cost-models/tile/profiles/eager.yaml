format: 1
name: "eager"
description: "Eager PyTorch on NVIDIA GPUs, for whole models"
software: "PyTorch 2.1 and later, CUDA 12"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-runs"
tf32: false
quantises_inputs: false
shared_heads: 1024
fusion: eager
replay: false
includes_dispatch: true
latency_errors: {rows: 484, scale: 0.62, on: ["a10", "a100-pcie-40gb", "a100-pcie-80gb", "h100-sxm", "p100-pcie-16gb", "p4", "t4", "v100-pcie-32gb"]}
energy_errors: {rows: 423, scale: 0.728, on: ["a10", "a100-pcie-40gb", "h100-sxm"]}
constants:
  launch_us: 25
  kernel_scale: 1.04
  op_energy: 2.35
  dram_energy_scale: 2.74
devices:
  "a100-pcie-40gb":
    family: "ampere"
    year: 2020
    rows: 840
    constants:
      block_us: 0.561
      dispatch_us: 20.5
      dram_efficiency: 0.892
      energy_scale: 1.02
      exp_cycles: 13.5
      fp32_efficiency: 0.9
      fp32_half_reuse: 378
      half_speed_pitch_kib: 713
      l2_share: 0.946
      launch_us: 28.1
      norm_passes: 1.17
      norm_us: 17.9
      softmax_passes: 1.2
      store_bytes_per_cycle: 33.3
      strided_cycles: 0.746
      unaligned_efficiency: 0.975
    errors:
      gemm: {spread: 0.0926, bits: [32], least_s: 3.19e-05, most_s: 0.418}
      vector: {spread: 0.0794, bits: [32], least_s: 2.6e-05, most_s: 0.0148}
  "a100-pcie-80gb":
    family: "ampere"
    year: 2020
    rows: 960
    constants:
      block_us: 0.584
      conv_efficiency: 0.959
      conv_output_passes: 0.456
      conv_us: 200
      dispatch_us: 20.5
      dram_efficiency: 0.862
      energy_scale: 0.993
      exp_cycles: 14
      fp32_efficiency: 0.968
      fp32_half_reuse: 977
      fused_winograd_efficiency: 0.699
      half_speed_pitch_kib: 649
      l2_share: 0.149
      launch_us: 26.4
      norm_passes: 1.28
      norm_us: 14.5
      softmax_passes: 1.15
      store_bytes_per_cycle: 30.7
      strided_cycles: 0.571
      unaligned_efficiency: 0.967
      winograd_efficiency: 0.755
    errors:
      gemm: {spread: 0.0681, bits: [32], least_s: 7.33e-05, most_s: 0.345}
      conv: {spread: 0.219, bits: [32], least_s: 8.91e-05, most_s: 0.0121}
      vector: {spread: 0.0449, bits: [32], least_s: 4.22e-05, most_s: 0.041}
  "h100-sxm":
    family: "hopper"
    year: 2022
    rows: 840
    constants:
      block_us: 0.601
      dispatch_us: 10.2
      dram_efficiency: 0.879
      energy_scale: 1.17
      exp_cycles: 17.3
      fp32_efficiency: 0.774
      fp32_half_reuse: 13.4
      half_speed_pitch_kib: 879
      launch_us: 22.3
      load_bytes_per_cycle: 39.4
      matrix_efficiency: 0.832
      norm_passes: 1.35
      norm_us: 6.02
      softmax_passes: 1.13
      split_us: 2.29
      store_bytes_per_cycle: 12.2
      strided_cycles: 0.683
      unaligned_efficiency: 0.954
    errors:
      gemm: {spread: 0.0601, bits: [16, 32], least_s: 2.7e-05, most_s: 0.111}
      vector: {spread: 0.0494, bits: [32], least_s: 3.55e-05, most_s: 0.00332}
  "p100-pcie-16gb":
    family: "pascal"
    year: 2016
    rows: 960
    constants:
      block_us: 0.589
      conv_efficiency: 1
      conv_output_passes: 0.795
      conv_us: 362
      dram_efficiency: 0.763
      exp_cycles: 26.6
      fp32_efficiency: 0.826
      fp32_half_reuse: 99.2
      fused_winograd_efficiency: 0.857
      half_speed_pitch_kib: 162
      launch_us: 38
      norm_passes: 1.54
      norm_us: 4.66
      softmax_passes: 1.86
      store_bytes_per_cycle: 13.6
      strided_cycles: 0.968
      unaligned_efficiency: 0.851
      winograd_efficiency: 0.979
    errors:
      gemm: {spread: 0.108, bits: [32], least_s: 5.34e-05, most_s: 1.83}
      conv: {spread: 0.219, bits: [32], least_s: 0.000181, most_s: 0.0157}
      vector: {spread: 0.0774, bits: [32], least_s: 3.18e-05, most_s: 0.0265}
  "p4":
    family: "pascal"
    year: 2016
    rows: 960
    constants:
      block_us: 0.551
      conv_efficiency: 1
      conv_output_passes: 0.302
      conv_us: 251
      dram_efficiency: 0.755
      energy_scale: 1.55
      exp_cycles: 19.4
      fp32_efficiency: 0.681
      fp32_half_reuse: 604
      fused_winograd_efficiency: 0.825
      half_speed_pitch_kib: 553
      launch_us: 22.7
      norm_passes: 1.44
      norm_us: 22.9
      softmax_passes: 1.3
      store_bytes_per_cycle: 20.9
      strided_cycles: 0.519
      unaligned_efficiency: 0.773
      winograd_efficiency: 1.08
    errors:
      gemm: {spread: 0.35, bits: [32], least_s: 4.09e-05, most_s: 2.87}
      conv: {spread: 0.254, bits: [32], least_s: 0.000156, most_s: 0.0367}
      vector: {spread: 0.0459, bits: [32], least_s: 2.55e-05, most_s: 0.0446}
  "t4":
    family: "turing"
    year: 2018
    rows: 960
    constants:
      block_us: 0.598
      conv_efficiency: 0.869
      conv_output_passes: 0.593
      conv_us: 255
      dram_efficiency: 0.748
      energy_scale: 1.19
      exp_cycles: 20.6
      fp32_efficiency: 0.7
      fp32_half_reuse: 91.4
      fused_winograd_efficiency: 0.756
      half_speed_pitch_kib: 436
      launch_us: 25.9
      norm_passes: 1.31
      norm_us: 12.1
      softmax_passes: 1
      store_bytes_per_cycle: 27.4
      unaligned_efficiency: 0.801
      winograd_efficiency: 0.872
    errors:
      gemm: {spread: 0.169, bits: [32], least_s: 3.53e-05, most_s: 2.19}
      conv: {spread: 0.191, bits: [32], least_s: 0.000124, most_s: 0.0304}
      vector: {spread: 0.07, bits: [32], least_s: 2.58e-05, most_s: 0.0547}
  "v100-pcie-32gb":
    family: "volta"
    year: 2017
    rows: 960
    constants:
      block_us: 0.562
      conv_efficiency: 1
      conv_output_passes: 0.209
      conv_us: 237
      dram_efficiency: 0.925
      energy_scale: 0.879
      exp_cycles: 13.5
      fp32_efficiency: 0.96
      fp32_half_reuse: 35.2
      fused_winograd_efficiency: 0.831
      half_speed_pitch_kib: 1.36e+03
      launch_us: 29.1
      norm_passes: 1.46
      norm_us: 10.4
      softmax_passes: 1.24
      store_bytes_per_cycle: 22
      strided_cycles: 0.657
      unaligned_efficiency: 1
      winograd_efficiency: 0.833
    errors:
      gemm: {spread: 0.0754, bits: [32], least_s: 3.98e-05, most_s: 0.589}
      conv: {spread: 0.156, bits: [32], least_s: 0.00011, most_s: 0.00969}
      vector: {spread: 0.0561, bits: [32], least_s: 3.21e-05, most_s: 0.0315}
  "a100-sxm4-80gb":
    family: "ampere"
    year: 2020
    rows: 120
    constants:
      block_us: 0.63
      dram_efficiency: 0.833
      energy_scale: 1.24
      half_speed_pitch_kib: 615
      launch_us: 25.7
      load_bytes_per_cycle: 33.8
      matrix_efficiency: 0.852
      matrix_half_reuse: 11
      split_us: 2.35
      store_bytes_per_cycle: 25.8
    errors:
      gemm: {spread: 0.0586, bits: [16], least_s: 3.2e-05, most_s: 0.103}
  "a40":
    family: "ampere"
    year: 2020
    rows: 120
    constants:
      block_us: 0.647
      dram_efficiency: 0.78
      energy_scale: 0.995
      half_speed_pitch_kib: 702
      launch_us: 26
      matrix_efficiency: 0.823
      matrix_half_reuse: 11.3
      store_bytes_per_cycle: 25
    errors:
      gemm: {spread: 0.0791, bits: [16], least_s: 3.2e-05, most_s: 0.0226}
  "a10":
    family: "ampere"
    year: 2020
    rows: 0
    constants:
      dispatch_us: 20.5
