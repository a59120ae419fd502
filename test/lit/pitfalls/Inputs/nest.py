"""Prints a module of one contraction.

    nest.py 'P=7, R=3' 'P+R; R; P' [LOOPS...]

The second argument has the subscripts of the input, the weight and the output.
LOOPS give a mapping on chip.yaml: those of dram, of buffer and of pes.
"""

import re
import sys

dims, subscripts, *loops = sys.argv[1:]
sizes = {name: int(size) for name, size in re.findall(r"(\w+)=(\d+)", dims)}


def type_of(tensor):
    ranks = [
        1 + sum(sizes[dim.strip()] - 1 for dim in rank.split("+"))
        for rank in tensor.split(",")
    ]
    return f"tensor<{'x'.join(map(str, ranks))}xi8>"


tensors = subscripts.split(";")
x, w, y = map(type_of, tensors)
mapping = ""
if loops:
    mapping = f"""mapping <weight = 1, "dram" [{loops[0]}] keep [input, weight, output],
      "buffer" [{loops[1]}] keep [input, weight, output], "pes" [{loops[2]}]>"""
print(f"""module attributes {{perf.format = #perf.format<1>}} {{
  func.func @main(%x: {x}) -> {y} {{
    %w = perf.parameter : {w}
    %y = perf.nest "layer" [{dims}] ops <macs = 1>
      ins(%x[{tensors[0]}], %w[{tensors[1]}]) outs([{tensors[2]}])
      {mapping} : ({x}, {w}) -> {y}
    return %y : {y}
  }}
}}""")
