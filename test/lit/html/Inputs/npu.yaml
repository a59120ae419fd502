format: 1
name: "<u>npu</u>"
clock: 1 GHz
technology: 22 nm
hierarchy:
  - {memory: dram, kind: lpddr4, size: 8 GiB}
  - {memory: buffer, size: 16 KiB, bandwidth: 64 B/cycle}
  - {array: pes, shape: [8, 8]}
  - {memory: registers, size: 64 B, holds: [weight]}
  - {compute: mac, type: i8}
