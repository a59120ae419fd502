format: 1
name: "trtllm-1.3.0rc20"
description: "TensorRT-LLM layers in a CUDA graph; also called tensorrt-llm"
software: "TensorRT-LLM 1.3.0rc20"
date: "2026-12-25"
command: "python3 -m scripts.accuracy refit gpu-kernels"
tf32: false
quantises_inputs: true
shared_heads: 32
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
    rows: 6585
    constants:
      attention_efficiency: 0.824
      attention_us: 7.72
      block_us: 0.407
      cache_write_efficiency: 0.564
      decode_8bit_work: 0.801
      decode_block_us: 1.53
      decode_bytes_per_cycle: 72.8
      dram_efficiency: 0.863
      energy_scale: 0.851
      l2_share: 0.0656
      launch_us: 1.88
      load_bytes_per_cycle: 68.8
      prefill_block_us: 6.75
      quantise_efficiency: 0.354
      quantise_fp4_us: 7.27
      quantise_us: 12.1
      softmax_cycles: 0.0505
      split_us: 2.6
      store_bytes_per_cycle: 65.3
    errors:
      gemm: {spread: 0.178, bits: [4, 8, 16], least_s: 1.73e-06, most_s: 0.0198}
      attention: {spread: 0.156, bits: [16], least_s: 8.81e-06, most_s: 0.0597}
  "h100-sxm":
    family: "hopper"
    year: 2022
    rows: 5090
    constants:
      attention_efficiency: 0.715
      attention_us: 5.66
      block_us: 0.492
      cache_write_efficiency: 0.707
      decode_8bit_work: 0.712
      decode_block_us: 0.707
      decode_bytes_per_cycle: 18.8
      dram_efficiency: 0.834
      energy_scale: 1.22
      l2_share: 0.127
      launch_us: 2.57
      load_bytes_per_cycle: 55.6
      matrix_efficiency: 0.973
      narrow_efficiency: 0.91
      prefill_block_us: 7.09
      quantise_efficiency: 0.409
      quantise_us: 9.78
      softmax_cycles: 0.048
      split_us: 2.19
      store_bytes_per_cycle: 35.6
    errors:
      gemm: {spread: 0.0879, bits: [8, 16], least_s: 2.61e-06, most_s: 0.0371}
      attention: {spread: 0.226, bits: [16], least_s: 5.56e-06, most_s: 0.0653}
  "h200-sxm":
    family: "hopper"
    year: 2022
    rows: 5090
    constants:
      attention_efficiency: 0.709
      attention_us: 5.82
      block_us: 0.535
      cache_write_efficiency: 0.58
      decode_8bit_work: 0.702
      decode_block_us: 0.752
      decode_bytes_per_cycle: 18.7
      dram_efficiency: 0.822
      energy_scale: 1.25
      l2_share: 0.132
      launch_us: 2.51
      load_bytes_per_cycle: 56.7
      matrix_efficiency: 0.991
      narrow_efficiency: 0.914
      prefill_block_us: 6.97
      quantise_efficiency: 0.321
      quantise_us: 9.6
      softmax_cycles: 0.0521
      split_us: 2.07
      store_bytes_per_cycle: 30
    errors:
      gemm: {spread: 0.0935, bits: [8, 16], least_s: 2.52e-06, most_s: 0.0399}
      attention: {spread: 0.244, bits: [16], least_s: 5.53e-06, most_s: 0.0672}
  "l40s":
    family: "ada"
    year: 2022
    rows: 5090
    constants:
      attention_efficiency: 0.428
      attention_us: 4.51
      block_us: 0.408
      cache_write_efficiency: 1.07
      decode_8bit_work: 4.13
      decode_block_us: 0.461
      decode_bytes_per_cycle: 14.3
      dram_efficiency: 0.766
      energy_scale: 1.01
      l2_share: 1.43
      launch_us: 2.13
      load_bytes_per_cycle: 44.7
      matrix_efficiency: 0.65
      matrix_half_reuse: 24.2
      narrow_efficiency: 0.88
      prefill_block_us: 0.285
      quantise_efficiency: 2.07
      quantise_us: 9.99
      softmax_cycles: 0.0552
      store_bytes_per_cycle: 29.7
    errors:
      gemm: {spread: 0.187, bits: [8, 16], least_s: 1.84e-06, most_s: 0.148}
      attention: {spread: 0.278, bits: [16], least_s: 7e-06, most_s: 0.235}
