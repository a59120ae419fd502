format: 1
name: frozen-cpu
core: cortex-a76
cores: 2
clock: 2 GHz
l2: {size: 256 KiB, line: 64 B, shared_by: 1, bandwidth: 16 B/cycle}
l3: 2 MiB
little: {core: cortex-a55, cores: 2, clock: 1 GHz}
memory: 4 GiB
bandwidth: 12 GB/s
