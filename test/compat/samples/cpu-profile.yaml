format: 1
name: "frozen"
description: "Each op takes 1 ms to dispatch"
software: "none"
date: "2026-12-30"
command: "written by hand"
half_precision: true
winograd: true
fuses_adds: false
constants: {compute_efficiency: 0.6, memory_efficiency: 0.5}
fits:
  - device: "frozen-cpu"
    cores: big
    core: "cortex-a76"
    rows: 10
    constants: {dispatch_us: 1000}
    measured:
      spread: 0.2
      threads: [1, 2]
      ms: [1, 100]
      float: true
      int8: true
      shares: {gemm: 0.9, vector: 0.1}
