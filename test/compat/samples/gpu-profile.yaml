format: 1
name: "frozen"
description: "The host takes 125 us to issue an op"
software: "none"
date: "2026-12-30"
command: "written by hand"
tf32: false
quantises_inputs: false
shared_heads: 1024
fusion: eager
replay: false
includes_dispatch: true
latency_errors: {rows: 10, scale: 0.5, on: ["frozen-gpu"]}
constants: {kernel_scale: 1, library_dispatch: 1}
devices:
  "frozen-gpu":
    family: "ampere"
    year: 2020
    rows: 10
    constants: {launch_us: 3, dispatch_us: 125, dram_efficiency: 0.9}
    errors:
      gemm: {spread: 0.1, bits: [16], least_s: 1e-05, most_s: 0.1}
