"""Chains of layers of five shapes, by their count of ops."""

from collections.abc import Iterator
from pathlib import Path

WIDTHS = (64, 96, 128, 192, 256)


def width(layer: int) -> int:
    return WIDTHS[layer % len(WIDTHS)]


def linalg(ops: int, with_vector_work: bool) -> Iterator[str]:
    """A chain of matmuls, each perhaps with a bias, a ReLU and an add."""
    layers = ops // 4 if with_vector_work else ops
    types = [f"tensor<32x{width(i)}xf32>" for i in range(layers + 1)]
    yield "#all = affine_map<(m, n) -> (m, n)>"
    yield "#row = affine_map<(m, n) -> (n)>"
    yield f"func.func @main(%x0: {types[0]}) -> {types[-1]} {{"
    for n in WIDTHS:
        yield f"%zero{n} = arith.constant dense<0.0> : tensor<32x{n}xf32>"
    for i in range(layers):
        n, old, new = width(i + 1), types[i], types[i + 1]
        weights, zero = f"tensor<{width(i)}x{n}xf32>", f"%zero{n}"
        product = f"%p{i}" if with_vector_work else f"%x{i + 1}"
        yield f"%w{i} = arith.constant dense<0.5> : {weights}"
        yield (
            f"{product} = linalg.matmul ins(%x{i}, %w{i} : {old}, {weights}) "
            f"outs({zero} : {new}) -> {new}"
        )
        if not with_vector_work:
            continue
        yield f"%b{i} = arith.constant dense<0.5> : tensor<{n}xf32>"
        yield (
            f"%s{i} = linalg.generic {{indexing_maps = [#all, #row, #all], "
            'iterator_types = ["parallel", "parallel"]} '
            f"ins(%p{i}, %b{i} : {new}, tensor<{n}xf32>) outs({zero} : {new}) {{\n"
            "^bb0(%a: f32, %b: f32, %out: f32):\n"
            f"%sum = arith.addf %a, %b : f32\nlinalg.yield %sum : f32\n}} -> {new}"
        )
        for result, op, other in (
            (f"r{i}", "max", zero),
            (f"x{i + 1}", "add", f"%r{i}"),
        ):
            yield (
                f"%{result} = linalg.{op} ins(%s{i}, {other} : {new}, {new}) "
                f"outs({zero} : {new}) -> {new}"
            )
    yield f"return %x{layers} : {types[-1]}\n}}"


def topology(ops: int) -> Iterator[str]:
    yield "Layer,M,N,K,"
    for i in range(ops):
        yield f"layer{i},32,{width(i + 1)},{width(i)},"


def job(name, lines):
    def prepare(ops):
        with Path(name).open("w") as file:
            file.writelines(line + "\n" for line in lines(ops))
        flags = ["--arch=simba", "--fusion=none", "--threads=1", "--report=out.json"]
        return ["perf-opt", name, *flags]

    return prepare


JOBS = [
    (
        "Linalg ops: matmul, bias, ReLU, add",
        10_000,
        job("mlp.mlir", lambda n: linalg(n, True)),
    ),
    (
        "Linalg ops: all matmuls",
        10_000,
        job("matmuls.mlir", lambda n: linalg(n, False)),
    ),
    ("SCALE-Sim layers", 10_000, job("layers.csv", topology)),
]
