"""Writes a workload that is past a limit, or just within one, to standard output.

Usage: oversized.py CASE N
"""

import json
import runpy
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
ONNX = runpy.run_path(str(TESTS / "onnx/Inputs/writer.py"))
node, value, model = ONNX["node"], ONNX["value"], ONNX["model"]
TINY = json.loads((TESTS / "models/Inputs/tiny.json").read_text())


def exponential(tensor="tensor<8xf32>", name="main", attribute="0"):
    return (
        f"func.func @{name}(%x: {tensor}) -> {tensor}\n"
        f"attributes {{a = {attribute}}} {{\n"
        f"%y = linalg.exp ins(%x: {tensor}) outs(%x: {tensor}) -> {tensor}\n"
        f"return %y : {tensor}\n}}\n"
    )


def aliases(sigil, first, count, inner):
    """Each is `inner` of the one before it."""
    names = [f"{sigil}a{i}" for i in range(count + 1)]
    values = [first, *map(inner.format, names[:-1])]
    lines = "".join(f"{a} = {b}\n" for a, b in zip(names, values, strict=True))
    return lines + exponential(attribute=names[-1])


def calls(depth):
    tensor = "tensor<8xf32>"
    return "".join(
        f"func.func @f{i}(%x: {tensor}) -> {tensor} {{\n"
        f"%y = call @f{i + 1}(%x) : ({tensor}) -> {tensor}\n"
        f"return %y : {tensor}\n}}\n"
        for i in range(depth)
    ) + exponential(name=f"f{depth}")


def onnx_doubling(depth):
    def function(i):
        ops = [f"local.f{i + 1}" if i < depth else "Relu"] * 2
        nodes = [node(ops[0], "a", "b"), node(ops[1], "b", "c")]
        return ONNX["function"](f"f{i}", "a", nodes, "c")

    functions = [function(i) for i in range(depth + 1)]
    nodes = [node("local.f0", "x", "y")]
    return model([value("x", [8])], nodes, "y", functions=functions)


def onnx_branches(depth):
    """Its graphs nest `depth` deep, with the main one."""
    nodes = [node("Relu", "x", "y")]
    other = ONNX["graph"]([], nodes, "y")
    for _ in range(depth - 1):
        taken = ONNX["graph"]([], nodes, "y")
        nodes = [node("If", "c", "y", then_branch=taken, else_branch=other)]
    condition = ONNX["constant"]("c", True, ONNX["BOOL"])
    return model([value("x", [8])], nodes, "y", [condition])


def onnx_records(count):
    field = ONNX["field"]
    return field(1, 2) + field(7, field(1, b"") * count)


CASES = {
    "regions": lambda n: "module {\n" * n + "}\n" * n,
    "arrays": lambda n: exponential(attribute="[" * n + "]" * n),
    "types": lambda n: exponential(attribute="tuple<" * n + "i8" + ">" * n),
    "signs": lambda n: exponential(attribute=f"affine_map<(d) -> ({'- ' * n}d)>"),
    "sums": lambda n: exponential(attribute=f"affine_map<(d) -> (d{' + d' * n})>"),
    "ranks": lambda n: exponential(f"tensor<{'1x' * n}f32>"),
    "values": lambda n: "%a=" * n,
    "alias-chain": lambda n: aliases("#", "0", n, "[{0}]"),
    "alias-doubling": lambda n: aliases("!", "i8", n, "tuple<{0}, {0}>"),
    "calls": calls,
    "onnx-doubling": onnx_doubling,
    "onnx-branches": onnx_branches,
    "onnx-records": onnx_records,
    "onnx-ranks": lambda n: model([value("x", [1] * n)], [node("Relu", "x", "y")], "y"),
    "config-layers": lambda n: json.dumps(TINY | {"num_hidden_layers": n}),
    "config-values": lambda n: json.dumps(TINY | {"labels": [0] * n}),
    "config-depth": lambda n: '{"a":' * n,
    "maestro": lambda n: "Network a {" + " " * n + "}",
    "timeloop": lambda n: "problem:\n" + "#" * n,
}

if __name__ == "__main__":
    data = CASES[sys.argv[1]](int(sys.argv[2]))
    sys.stdout.buffer.write(data.encode() if isinstance(data, str) else data)
