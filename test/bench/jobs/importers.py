"""Chains of layers of five shapes, as exporters write them."""

import json
import runpy
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
ONNX = runpy.run_path(str(TESTS / "lit/onnx/Inputs/writer.py"))
width = runpy.run_path(str(TESTS / "bench/jobs/chains.py"))["width"]


def onnx(ops):
    node, weight = ONNX["node"], ONNX["weight"]
    nodes, weights = [], []
    for i in range(ops // 4):
        weights.append(weight(f"w{i}", [width(i), width(i + 1)]))
        weights.append(weight(f"b{i}", [width(i + 1)]))
        nodes += [
            node("MatMul", f"x{i} w{i}", f"p{i}"),
            node("Add", f"p{i} b{i}", f"s{i}"),
            node("Relu", f"s{i}", f"r{i}"),
            node("Add", f"s{i} r{i}", f"x{i + 1}"),
        ]
    inputs = [ONNX["value"]("x0", [32, width(0)])]
    return ONNX["model"](inputs, nodes, f"x{ops // 4}", weights)


def function(ops, layer):
    """A function whose weights are arguments. `layer` gives four ops."""
    layers = ops // 4
    types = [f"tensor<32x{width(i)}xf32>" for i in range(layers + 1)]
    arguments, lines = [f"%x0: {types[0]}"], []
    for i in range(layers):
        weights = f"tensor<{width(i)}x{width(i + 1)}xf32>"
        arguments.append(f"%w{i}: {weights}")
        lines += layer(i, types[i], weights, types[i + 1])
    head = f"func.func @main({', '.join(arguments)}) -> {types[-1]} {{"
    return "\n".join([head, *lines, f"return %x{layers} : {types[-1]}", "}"])


def stablehlo(i, old, weights, new):
    return [
        f"%p{i} = stablehlo.dot_general %x{i}, %w{i}, contracting_dims = [1] x [0]"
        f" : ({old}, {weights}) -> {new}",
        f"%t{i} = stablehlo.tanh %p{i} : {new}",
        f"%m{i} = stablehlo.multiply %p{i}, %t{i} : {new}",
        f"%x{i + 1} = stablehlo.add %p{i}, %m{i} : {new}",
    ]


def old_tosa(i, old, weights, new):
    return [
        f"%p{i} = tosa.matmul %x{i}, %w{i} : ({old}, {weights}) -> {new}",
        f"%t{i} = tosa.tanh %p{i} : ({new}) -> {new}",
        f"%m{i} = tosa.mul %p{i}, %t{i} {{shift = 0 : i8}} : ({new}, {new}) -> {new}",
        f"%x{i + 1} = tosa.add %p{i}, %m{i} : ({new}, {new}) -> {new}",
    ]


def tosa(ops):
    """TOSA's matmul takes a batch."""
    return function(ops, old_tosa).replace("tensor<", "tensor<1x")


def config(layers):
    tiny = json.loads((TESTS / "lit/models/Inputs/tiny.json").read_text())
    kinds = ["sliding_attention", "full_attention"] * (layers // 2)
    return json.dumps(tiny | {"num_hidden_layers": layers, "layer_types": kinds})


def maestro(layers):
    lines = [
        f"Layer l{i} {{ Type: CONV Dimensions {{ K: {width(i + 1)}, C: {width(i)}, "
        "R: 1, S: 1, Y: 4, X: 8 } }"
        for i in range(layers)
    ]
    return "\n".join(["Network chain {", *lines, "}"])


def job(name, contents):
    def prepare(size):
        data = contents(size)
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)
        return ["perf-opt", name, "--arch=simba", "--threads=1", "--report=out.json"]

    return prepare


JOBS = [
    ("ONNX nodes", 5_000, job("model.onnx", onnx)),
    ("StableHLO ops", 5_000, job("jax.mlir", lambda n: function(n, stablehlo))),
    ("TOSA ops, in an older syntax", 5_000, job("tosa.mlir", tosa)),
    ("Layers of a config, of two kinds", 6_000, job("config.json", config)),
    ("MAESTRO layers", 2_000, job("layers.m", maestro)),
]
