"""The rows that the kernels of the eager profiles are fitted to."""

import math
import random
from collections import defaultdict
from pathlib import Path

from .gpu_kernels import read_kernels
from .tables import Row, grouped, read_csv

# Each profile, and the stack of its rows in the tables of kernels.
STACKS = {"eager": "ns-cuda", "eager-rocm": "ns-rocm"}
# What timing one call alone adds, in the tables of kernels.
CALL_US = 25
# How many rows of each kind a device's fit takes from each source.
FROM_MODELS, FROM_TABLES = 300, 120
UNARY = {"truediv": "div_scalar", "mul": "mul_scalar", "add": "add_scalar"}
SAME = ["softmax", "layernorm", "relu", "gelu", "tanh"]


def as_kernel(op: Row) -> dict[str, str | int] | None:
    """The cells of a table of kernels, if it has a way to say this operator."""
    inputs = [list(map(int, text.split("x"))) for text in op["input_shapes"].split()]
    *outer, last = map(int, op["output_shape"].split("x"))
    rows, name = math.prod(outer), op["op"]
    if name in ("linear", "addmm"):
        k = inputs[0][-1] if name == "linear" else inputs[1][-1]
        return {"op": "linear", "m": rows, "n": last, "k": k, "layout": "nt"}
    if name in ("matmul", "bmm"):
        sizes: dict[str, str | int] = {"m": outer[-1], "n": last, "k": inputs[0][-1]}
        return {"op": "bmm", "batch": rows // outer[-1], "layout": "nn", **sizes}
    if name == "contiguous":
        name = "permute"
    elif name in UNARY and len(inputs) == 1:
        name = UNARY[name]
    elif name == "add" and math.prod(inputs[1]) * 100 < rows * last:
        name = "add_broadcast"
    elif name not in SAME and not (name in UNARY and inputs[0] == inputs[1]):
        return None
    return {"op": name, "rows": rows, "cols": last}


class EagerKernels:
    """Operators that were timed inside models, and the tables of kernels."""

    def __init__(self, reference: Path) -> None:
        self.ops = grouped(read_csv(reference / "gpu/model-ops.csv"), "run")
        self.kernels = grouped(read_kernels(reference), "stack")

    def timed_ops(self, run: Row) -> list[tuple[Row, float]]:
        """Each operator as a kernel, and its share of the run."""
        # The source flags three runs whose operators were timed far too slow.
        total = float(run.get("sum_kernel_ops_ms") or "inf")
        if total > 1.4 * float(run["measured_ms"]):
            return []
        timed = []
        for op in self.ops[run["run"]]:
            cells = as_kernel(op) if op["launches_kernel"] == "1" else None
            if not cells:
                continue
            # The host's part is about three floors in a GEMM, and half that elsewhere.
            host = float(run["timer_floor_us"]) * (3 if "k" in cells else 1.5)
            time = float(op["forward_us"]) - host
            if time > host:
                row = {key: str(value) for key, value in cells.items()} | {
                    "device": run["device"],
                    "dtype": run["dtype"],
                    "kind": "gemm" if "k" in cells else "vector",
                    "latency_us": str(time + CALL_US),
                }
                timed.append((row, time * int(op["repeat"]) / total))
        return timed

    def draw(self, profile: str, runs: list[Row], unseen: str) -> list[Row]:
        """Draws from the operators of `runs` and the tables, but not of `unseen`."""
        timed = defaultdict(list)
        for run in runs:
            for row, share in self.timed_ops(run):
                timed[row["device"], row["kind"]].append((row, share))
        rows = []
        for pairs in timed.values():
            each, shares = zip(*pairs, strict=True)
            rows += random.Random(0).choices(each, shares, k=FROM_MODELS)
        # Vidur timed PyTorch's 16-bit GEMMs from the profiler, with no dispatch.
        narrow = [
            row | {"latency_us": str(float(row["latency_us"]) + CALL_US - 3)}
            for row in self.kernels["vidur"]
            if row["kind"] == "gemm" and profile == "eager"
        ]
        for table in (self.kernels[STACKS[profile]], narrow):
            for device, own in grouped(table, "device").items():
                for same in grouped(own, "kind").values() if device != unseen else ():
                    rows += random.Random(0).sample(same, FROM_TABLES)
        return [row | {"stack": profile} for row in rows]
