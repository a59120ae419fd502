# Nine variants of one chip. docs/sweeps.md lists every key.
format: 1
arch: my-npu.yaml
workloads: [matmul.mlir]
vary:
  buffer.size: [128 KiB, 512 KiB, 2 MiB]
  pes.shape: [[8, 8], [16, 16], [32, 32]]
require: ["area_mm2 <= 20"]
minimize: [latency_s, energy_j]
