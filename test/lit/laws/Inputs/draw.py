"""Seeded layers, models and chips. Every unit cost of a chip is stated."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod

SIZES = [2, 3, 4, 5, 6, 7, 8, 12, 13, 16, 24, 37]
HEADER = "module attributes {perf.format = #perf.format<1>} {\n"


@dataclass(frozen=True)
class Layer:
    """A subscript is a tuple of (coefficient, dimension)."""

    name: str
    dims: dict
    tensors: tuple  # The subscripts of both factors, and then of the result.

    def type_of(self, index):
        ranks = [
            1 + sum(by * (self.dims[dim] - 1) for by, dim in subscript)
            for subscript in self.tensors[index]
        ]
        return f"tensor<{'x'.join(map(str, ranks))}xi8>"

    def subscripts(self, index):
        return ", ".join(
            " + ".join(dim if by == 1 else f"{by} * {dim}" for by, dim in subscript)
            for subscript in self.tensors[index]
        )

    def loops(self):
        return ", ".join(f"{dim} = {size}" for dim, size in self.dims.items())

    def macs(self):
        return prod(self.dims.values())

    def text(self, source, result):
        x, w, y = map(self.type_of, range(3))
        return (
            f"{result}_w = perf.parameter : {w}\n"
            f'{result} = perf.nest "{self.name}" [{self.loops()}] ops <macs = 1> '
            f"ins({source}[{self.subscripts(0)}], {result}_w[{self.subscripts(1)}]) "
            f"outs([{self.subscripts(2)}]) : ({x}, {w}) -> {y}\n"
        )

    def renamed(self, rng):
        """Its dimensions take each other's names, and it takes a new one."""
        names = dict(zip(self.dims, shuffled(rng, "NGKCPQRSMij"), strict=False))
        return Layer(
            f"z{rng.randrange(10**9)}",
            {names[dim]: size for dim, size in self.dims.items()},
            tuple(
                tuple(tuple((by, names[dim]) for by, dim in each) for each in tensor)
                for tensor in self.tensors
            ),
        )

    def with_loops_reordered(self, rng):
        return replace(self, dims=dict(shuffled(rng, self.dims.items())))

    def with_ranks_reordered(self, rng):
        return replace(self, tensors=tuple(shuffled(rng, t) for t in self.tensors))


def shuffled(rng, items):
    return tuple(rng.sample(list(items), len(items)))


def ranks(dims):
    return tuple(((1, dim),) for dim in dims)


def matmul(name, m, k, c):
    return Layer(
        name, {"M": m, "K": k, "C": c}, (ranks("MC"), ranks("CK"), ranks("MK"))
    )


def layer(rng, name):
    """A matmul, a batch of them, or a plain or depthwise convolution."""
    kind = rng.choice(["MC CK MK", "GMC GCK GMK", "C KCR KP", "C KCRS KPQ", "G GR GP"])
    x, w, y = kind.split()
    sizes = SIZES[:5] if "Q" in kind else SIZES
    dims = {
        dim: rng.choice([2, 3] if dim in "RS" else sizes)
        for dim in dict.fromkeys(y + w + x)
    }
    windows = tuple(
        ((rng.choice([1, 1, 2]), at), (rng.choice([1, 1, 1, 2]), tap))
        for at, tap in ["PR", "QS"]
        if tap in dims
    )
    return Layer(name, dims, (ranks(x) + windows, ranks(w), ranks(y)))


def function(arguments, body, results):
    """Each argument and result is a (value, type)."""
    values, types = (", ".join(each) for each in zip(*results, strict=True))
    signature = ", ".join(f"{value}: {type_}" for value, type_ in arguments)
    return (
        f"{HEADER}func.func @main({signature}) -> ({types}) {{\n"
        f"{body}return {values} : {types}\n}}\n}}\n"
    )


def side_by_side(layers):
    return function(
        [(f"%x{i}", each.type_of(0)) for i, each in enumerate(layers)],
        "".join(each.text(f"%x{i}", f"%y{i}") for i, each in enumerate(layers)),
        [(f"%y{i}", each.type_of(2)) for i, each in enumerate(layers)],
    )


def chain(rng):
    """Matmuls that feed each other, each with whether a ReLU follows it."""
    rows = rng.choice([8, 16, 32])
    widths = [rng.choice([4, 8, 12, 16, 32]) for _ in range(rng.randint(3, 5))]
    return [
        (matmul(f"fc{i}", rows, k, c), rng.random() < 0.6)
        for i, (c, k) in enumerate(pairwise(widths))
    ]


def in_series(links):
    body, last = "", "%x"
    for i, (each, has_relu) in enumerate(links):
        body += each.text(last, f"%y{i}")
        last, type_, at = f"%y{i}", each.type_of(2), each.subscripts(2)
        if has_relu:
            kept = {d: n for d, n in each.dims.items() if d in at.split(", ")}
            body += (
                f'%z{i} = perf.nest "{each.name}_relu" '
                f"[{replace(each, dims=kept).loops()}] ops <simple = 1> "
                f"ins({last}[{at}]) outs([{at}]) : ({type_}) -> {type_}\n"
            )
            last = f"%z{i}"
    return function([("%x", links[0][0].type_of(0))], body, [(last, type_)])


def chip(rng):
    """The figures that `spec` needs. Sizes are in bytes."""
    return {
        "dram.bandwidth": rng.choice([1, 2, 4, 8]),
        "buffer.bandwidth": rng.choice([4, 8, 16, 64]),
        "buffer.size": rng.choice([64, 128, 256, 512, 1024]),
        "registers.size": rng.choice([12, 16, 32]),
        "pes.rows": rng.choice([2, 3, 4]),
        "pes.columns": rng.choice([1, 2, 4]),
        "vector.lanes": rng.choice([2, 4]),
        "holds": rng.choice([None, ["weight"], ["output"], ["input", "weight"]]),
        "buffering": rng.choice(["ideal", "ideal", "double", "single", "either"]),
        "energies": [rng.choice([20, 100]), rng.choice([2, 6]), rng.choice([0.25, 1])],
        "leakage": rng.choice([0, 1, 10]),
    }


def spec(figures, names=("dram", "buffer", "pes", "registers", "mac")):
    dram, buffer, registers = (
        {"read_energy": f"{each} pJ/B", "write_energy": f"{1.5 * each} pJ/B"}
        for each in figures["energies"]
    )
    dram["bandwidth"] = f"{figures['dram.bandwidth']} B/cycle"
    buffer["bandwidth"] = f"{figures['buffer.bandwidth']} B/cycle"
    buffer["size"] = f"{figures['buffer.size']} B"
    buffer["buffering"] = figures["buffering"]
    registers["size"] = f"{figures['registers.size']} B"
    if figures["holds"]:
        registers["holds"] = figures["holds"]
    return {
        "format": 1,
        "leakage": f"{figures['leakage']} mW",
        "hierarchy": [
            {"memory": names[0], **dram},
            {"memory": names[1], **buffer},
            {"array": names[2], "shape": [figures["pes.rows"], figures["pes.columns"]]},
            {"memory": names[3], **registers},
            {"compute": names[4], "type": "i8", "energy": "1 pJ"},
        ],
        "vector": {"lanes": figures["vector.lanes"], "energy": "0.5 pJ"},
    }
