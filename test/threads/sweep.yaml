# Points that share mappings, bounds and a store, for `make tsan`.
format: 1
arch: ../../examples/my-npu.yaml
workloads: [{file: ../lit/explore/Inputs/three-layers.mlir, dim: {batch: 8}}, alexnet]
vary:
  buffer.size: [16 KiB, 64 KiB, 256 KiB]
  pes.shape: [[4, 4], [8, 8], [16, 16]]
  clock: [500 MHz, 1 GHz]
minimize: [latency_s, energy_j]
