format: 1
name: "ns-cuda"
description: "Eager PyTorch on NVIDIA GPUs, one call at a time"
software: "PyTorch 2.1.0, CUDA 12.1"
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
  "a100-pcie-40gb":
    family: "ampere"
    year: 2020
    rows: 6583
    constants:
      block_us: 0.633
      dram_efficiency: 0.938
      energy_scale: 1.06
      exp_cycles: 15.8
      fp32_efficiency: 0.873
      fp32_half_reuse: 124
      half_speed_pitch_kib: 569
      l2_share: 0.701
      launch_us: 27.7
      norm_passes: 1.49
      norm_us: 18.5
      softmax_passes: 1.43
      split_us: 4.47
      store_bytes_per_cycle: 66.1
      unaligned_efficiency: 1
    errors:
      gemm: {spread: 0.143, bits: [32], least_s: 3.13e-05, most_s: 2.17}
      vector: {spread: 0.111, bits: [32], least_s: 2.54e-05, most_s: 0.0284}
  "a100-pcie-80gb":
    family: "ampere"
    year: 2020
    rows: 3891
    constants:
      block_us: 0.524
      conv_efficiency: 0.873
      conv_output_passes: 0.44
      conv_us: 198
      dram_efficiency: 0.884
      exp_cycles: 15.3
      fp32_efficiency: 0.95
      fp32_half_reuse: 485
      fused_winograd_efficiency: 0.664
      half_speed_pitch_kib: 657
      launch_us: 21.8
      norm_passes: 1.34
      softmax_passes: 1.24
      store_bytes_per_cycle: 45.4
      unaligned_efficiency: 0.977
      winograd_efficiency: 0.73
    errors:
      gemm: {spread: 0.09, bits: [32], least_s: 3.43e-05, most_s: 1.91}
      conv: {spread: 0.233, bits: [32], least_s: 7.93e-05, most_s: 0.0121}
      vector: {spread: 0.0441, bits: [32], least_s: 5.17e-05, most_s: 0.0467}
  "h100-sxm":
    family: "hopper"
    year: 2022
    rows: 2067
    constants:
      block_us: 0.593
      dram_efficiency: 0.973
      fp32_efficiency: 0.778
      fp32_half_reuse: 12.4
      half_speed_pitch_kib: 1.39e+03
      launch_us: 24.4
      split_us: 3.55
      store_bytes_per_cycle: 15.1
      unaligned_efficiency: 0.946
    errors:
      gemm: {spread: 0.0891, bits: [32], least_s: 2.41e-05, most_s: 0.539}
  "p100-pcie-16gb":
    family: "pascal"
    year: 2016
    rows: 7487
    constants:
      block_us: 0.599
      conv_efficiency: 1
      conv_output_passes: 0.63
      conv_us: 452
      dram_efficiency: 0.799
      exp_cycles: 20.6
      fp32_efficiency: 0.864
      fp32_half_reuse: 9.2
      fused_winograd_efficiency: 0.859
      half_speed_pitch_kib: 125
      l2_share: 0.168
      launch_us: 42.6
      norm_passes: 1.78
      norm_us: 2.17
      softmax_passes: 1.91
      store_bytes_per_cycle: 59.4
      unaligned_efficiency: 0.784
      winograd_efficiency: 0.835
    errors:
      gemm: {spread: 0.186, bits: [32], least_s: 3.63e-05, most_s: 12.3}
      conv: {spread: 0.251, bits: [32], least_s: 0.000129, most_s: 0.0316}
      vector: {spread: 0.143, bits: [32], least_s: 2.97e-05, most_s: 0.0459}
  "p4":
    family: "pascal"
    year: 2016
    rows: 6397
    constants:
      block_us: 0.871
      conv_efficiency: 1
      conv_output_passes: 0.277
      conv_us: 402
      dram_efficiency: 0.776
      energy_scale: 0.779
      exp_cycles: 20
      fp32_efficiency: 0.829
      fp32_half_reuse: 68.2
      fused_winograd_efficiency: 0.755
      half_speed_pitch_kib: 286
      l2_share: 0.14
      launch_us: 23.6
      norm_passes: 1.57
      norm_us: 22.5
      softmax_passes: 1.3
      store_bytes_per_cycle: 43.2
      unaligned_efficiency: 0.578
      winograd_efficiency: 0.865
    errors:
      gemm: {spread: 0.313, bits: [32], least_s: 2.91e-05, most_s: 4.29}
      conv: {spread: 0.234, bits: [32], least_s: 9.58e-05, most_s: 0.0937}
      vector: {spread: 0.0951, bits: [32], least_s: 2.53e-05, most_s: 0.0881}
  "t4":
    family: "turing"
    year: 2018
    rows: 7522
    constants:
      block_us: 0.568
      conv_efficiency: 0.854
      conv_output_passes: 0.646
      conv_us: 365
      dram_efficiency: 0.773
      energy_scale: 1.19
      exp_cycles: 18.3
      fp32_efficiency: 0.548
      fp32_half_reuse: 30.3
      fused_winograd_efficiency: 0.867
      half_speed_pitch_kib: 945
      l2_share: 0.108
      launch_us: 25.1
      norm_passes: 1.5
      norm_us: 18.5
      softmax_passes: 1.26
      store_bytes_per_cycle: 22.6
      unaligned_efficiency: 0.916
      winograd_efficiency: 1.24
    errors:
      gemm: {spread: 0.208, bits: [32], least_s: 3.16e-05, most_s: 8.88}
      conv: {spread: 0.203, bits: [32], least_s: 0.000108, most_s: 0.0624}
      vector: {spread: 0.119, bits: [32], least_s: 2.52e-05, most_s: 0.0988}
  "v100-pcie-32gb":
    family: "volta"
    year: 2017
    rows: 6559
    constants:
      block_us: 0.488
      conv_efficiency: 1
      conv_output_passes: 0.256
      conv_us: 238
      dram_efficiency: 0.975
      energy_scale: 1.11
      exp_cycles: 14.9
      fp32_efficiency: 1
      fp32_half_reuse: 36.7
      fused_winograd_efficiency: 0.883
      half_speed_pitch_kib: 783
      l2_share: 0.136
      launch_us: 31.6
      norm_passes: 1.51
      norm_us: 14.7
      softmax_passes: 1.45
      split_us: 13.5
      store_bytes_per_cycle: 28
      unaligned_efficiency: 0.979
      winograd_efficiency: 0.776
    errors:
      gemm: {spread: 0.11, bits: [32], least_s: 3.94e-05, most_s: 2.7}
      conv: {spread: 0.196, bits: [32], least_s: 9.42e-05, most_s: 0.0191}
      vector: {spread: 0.126, bits: [32], least_s: 3.15e-05, most_s: 0.0469}
