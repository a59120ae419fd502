format: 1
description: One or two rows of MAC units, at two rates of DRAM
arch: accelerator.yaml
workloads: [{file: model.mlir, weight: 1, require: [latency_s <= 1 ms]}]
set: {vector.lanes: 4}
vary:
  pes.shape: [[1, 2], [2, 2]]
  dram.bandwidth: {from: 4 B/cycle, to: 8 B/cycle, times: 2}
require: ["area_mm2 <= 20", "pes.shape[0] * pes.shape[1] >= 2"]
minimize: [latency_s, area_mm2]
mapspace: perfect
search: exhaustive
