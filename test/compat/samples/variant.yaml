format: 1
extends: accelerator.yaml
tables: [technology.yaml]
hierarchy:
  - {memory: dram, formats: {weight: csr}}
  - {memory: buffer, unset: [read_energy], read_ports: 2, block: 4 B, formats: {weight: bitmask}}
  - {array: pes, hop_energy: wire, forwarding: [input]}
  - {memory: registers, after: pes, size: 16 B, word: 8 bit, gate: {weight: [input]}}
  - {compute: mac, zeros: gate, modes: [{type: f16, cycles: 2, precision: {weight: i4}}]}
constraints:
  dataflow: weight-stationary
  buffer: {keep: [input]}
  pes: {x: [K], y: [C]}
  require: [layer.K < 2 or pes.utilization >= 0.5]
