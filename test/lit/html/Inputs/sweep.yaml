format: 1
description: "</title><script>alert(1)</script>"
arch: npu.yaml
workloads: [names.mlir]
vary:
  buffer.size: [4 KiB, 16 KiB, 64 KiB, 256 KiB]
  pes.shape: [[2, 2], [4, 4], [8, 8]]
  clock: [500 MHz, 1 GHz]
require: ["power_w <= 0.15"]
minimize: [latency_s, area_mm2]
