# Chen, Krishna, Emer and Sze, "Eyeriss", JSSC 52(1), 2017, sections IV and V,
# gives the clock, node, array, types, sizes, bus widths and dataflow. The DRAM's
# kind and width are from `eyeriss_like` in
# Accelergy-Project/timeloop-accelergy-exercises, and its size is a choice.
#
# The chip runs one dataflow, row-stationary; `--dataflow=free` lifts that. A
# zero input gates the read of its weight, and the MAC. The chip's run-length
# code for activations in DRAM is left out; docs/sparse.md adds it.
format: 1
name: eyeriss
description: "Eyeriss (MIT, 2016): 168 16-bit PEs at 200 MHz in 65 nm"
clock: 200 MHz
technology: 65 nm
# The one fitted figure: all the power that accesses and MACs do not explain,
# such as the clock's and the control's. docs/catalog.md gives the method.
leakage: 198 mW
hierarchy:
  - {memory: dram, kind: lpddr4, size: 1 GiB, bandwidth: 8 B/cycle}
  # Its other 8 KiB only queue filters, for a bus as wide as the DRAM's.
  - memory: buffer
    size: 100 KiB
    holds: [input, output]
    read_bandwidth: 10 B/cycle  # 16 bits of inputs, and 64 of sums
    write_bandwidth: 16 B/cycle  # 64 bits from DRAM, and 64 of sums
  - {array: pes, shape: [14, 12], hop_energy: wire}
  - {memory: input_spad, kind: register_file, size: 24 B, holds: [input]}
  # Filters load between passes, while inputs and sums stream through FIFOs.
  - memory: weight_spad
    kind: sram
    size: 448 B
    holds: [weight]
    buffering: single
    gate: {weight: [input]}
  - {memory: psum_spad, kind: register_file, size: 48 B, holds: [output]}
  - {compute: mac, type: i16, accumulate: i16}
constraints:
  dataflow: row-stationary
  buffer: {keep: [input, output]}
  require:
    # PEs that keep whole filter rows are stacked as high as the filter.
    - weight_spad.tile.R < layer.R or pes.loop.S == layer.S or layer.S > 12 or layer.R == 1
