format: 1
macs: [{type: i8, energy: 0.5 pJ, area: 100 um2}]
sram: [{size: 1 KiB, read_energy: 7 pJ/B, write_energy: 9 pJ/B, area: 0.01 mm2}]
dram: [{kind: lpddr4, energy: 40 pJ/B, bandwidth: 10 GB/s}]
wire_energy: 3 pJ/B
