# docs/explore-chips.md explains rates.
format: 1
description: A camera and a language model on one chip, under 2 W
arch: my-npu.yaml
fusion: none
mapspace: perfect
workloads:
  - {name: camera, file: mobilenet-v2, rate: 30 frames/s}
  - {name: llm, file: gpt2-xl, phase: decode, dim: {past: 512}, rate: 20 tokens/s}
vary:
  dram.bandwidth: [25.6 GB/s, 51.2 GB/s]
  buffer.size: [128 KiB, 512 KiB]
  pes.shape: [[16, 16], [32, 32]]
  mac.precision.weight: [i4, i8]
require: ["power_w <= 2", "area_mm2 <= 20"]
minimize: [power_w, area_mm2]
