# The figures of the worked example in docs/fusion.md.
format: 1
name: frozen
description: Four MAC units under one buffer
clock: 1 GHz
technology: 22 nm
leakage: 1 mW
hierarchy:
  - {memory: dram, kind: lpddr4, size: 1 KiB, bandwidth: 4 B/cycle,
     read_energy: 100 pJ/B, write_energy: 200 pJ/B}
  - {memory: buffer, kind: sram, size: 1 KiB, holds: [input, weight, output],
     buffering: ideal, read_energy: 1 pJ/B, write_energy: 2 pJ/B}
  - {array: pes, shape: [2, 2], multicast: true, reduction: true}
  - {compute: mac, type: i8, accumulate: i32, energy: 1 pJ}
vector: {beside: buffer, lanes: 4, energy: 0.5 pJ}
