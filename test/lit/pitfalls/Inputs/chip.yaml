# A cycle takes 1 ns. No bandwidth is limited.
format: 1
clock: 1 GHz
leakage: 0 W
hierarchy:
  - {memory: dram, read_energy: 100 pJ/B, write_energy: 300 pJ/B}
  - {memory: buffer, size: 4 KiB, read_energy: 1 pJ/B, write_energy: 1 pJ/B}
  - {array: pes, shape: 6}
  - {compute: mac, type: i8, energy: 1 pJ}
