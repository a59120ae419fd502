format: 1
arch: npu.yaml
workloads: [names.mlir]
mapspace: padded
vary:
  # One byte cannot hold an element of each operand.
  buffer.size: [1 B, 16 KiB]
  buffer.holds: [[input, weight, output]]
minimize: [latency_s, area_mm2]
