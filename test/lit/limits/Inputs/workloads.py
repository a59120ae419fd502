"""Workloads that are past a limit, or just within one."""

import json
import runpy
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


def affine(expression):
    return exponential(attribute=f"affine_map<(d) -> ({expression})>")


def mlir():
    deep = "limit of 256 levels of nested brackets; flatten the program"
    yield "module {\n" * 50_000 + "}\n" * 50_000, f"^x.mlir:257:8: error: .*{deep}"
    yield exponential(attribute="[" * 50_000 + "]" * 50_000), deep
    yield exponential(attribute="tuple<" * 50_000 + "i8" + ">" * 50_000), deep
    yield exponential(attribute="[" * 255 + "]" * 255), None
    long = r"^x.mlir:2:\d+: error: .*limit of 1000 operators in an expression"
    yield affine("- " * 50_000 + "d"), long
    yield affine("d" + " + d" * 50_000), long
    yield affine("d" + " + d" * 1000), None
    yield exponential(f"tensor<{'1x' * 65}f32>"), "^x.mlir:1:21: .*limit of 64 ranks"
    yield exponential(f"tensor<{'1x' * 64}f32>"), None
    yield "%a=" * 4_000_001, "limit of 4000000 named values"
    yield aliases("#", "0", 50_000, "[{0}]"), "^x.mlir:4098:11: .*limit of 4096 levels"
    yield aliases("#", "0", 4096, "[{0}]"), None
    yield aliases("!", "i8", 60, "tuple<{0}, {0}>"), "limit of 10000000 tokens"
    yield calls(201), "^x.mlir:1:1: error: the calls of 'f0' are nested over 200 deep"
    yield calls(200), None
    yield 65 << 30, "^x.mlir: error: this file is over the limit of 64 GiB"


def onnx():
    yield onnx_doubling(40), "the model passes 1,000,000 nodes"
    yield onnx_records(3_000_001), "the graph passes the limit of 3000000 nodes"
    relu = [node("Relu", "x", "y")]
    yield model([value("x", [1] * 5000)], relu, "y"), r"1, \.\.\.\] .* over 32 ranks"
    yield onnx_branches(64), None
    yield onnx_branches(65), "nest more than 64 deep"
    yield onnx_branches(1000), "nests more than 64 deep"


def configs():
    yield json.dumps(TINY | {"num_hidden_layers": 10**9}), "to 65536 for 'num_hidden"
    yield json.dumps(TINY | {"labels": [0] * 10**6}), "limit of 200000 values"
    yield '{"a":' * 50_000, "^x.json:1:161: .*the limit of 32 levels"


def cases():
    lower = "perf-opt --threads=1 --perf-lower "
    for name, group in [("x.mlir", mlir), ("x.onnx", onnx), ("x.json", configs)]:
        for contents, pattern in group():
            yield lower + name, contents, pattern
    yield lower + "/dev/zero", "", "^/dev/zero: error: .*over the limit of 1 MiB"
    yield "yes | " + lower + "-", "", "^<stdin>: .*limit of 512 MiB for a pipe"
    yield lower + "x.m", "Network a {" + " " * 17_000_000, "at most 16 MiB"
    yield lower + "x.yaml", "problem:\n" + "#" * 2_000_000, "limit of 1 MiB"
    yield lower + "x.csv", "Layer,M,N,K\n" + "a,1,1,1\n" * 100_001, "100000 layers"
