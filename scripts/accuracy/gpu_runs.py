"""Whole runs on a GPU, with a model or a device left out of the fit.

A profile's kernels are fitted to operators that were timed one by one, and then at most
five constants to whole runs.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .eager_kernels import CALL_US, STACKS, EagerKernels
from .gpu_kernels import PROFILES, ship
from .study import Sample, Study, Trial, claims, error_of, validator
from .tables import Row, folds, grouped, read_csv
from .validator import Validator

KIND = "gpu-models"
# Each table, under the name of its source.
TABLES = {"NeuSight": "models.csv", "EnergAIzer": "models-energy.csv"}
BESIDE = ["gpu/model-configs.csv", "gpu/energy-workload-ops.csv"]
QUANTITIES = {"measured_ms": "times", "energy_j": "energies"}
# These predict only some of the rows.
OTHER_PEERS = ["roofline", "habitat", "li_et_al"]
# Each has rows of every kind, in both tables.
GATED = ["bert_large", "h100-sxm"]


def read_runs(reference: Path) -> list[Row]:
    return [
        row | {"source": source}
        for source, name in TABLES.items()
        for row in read_csv(reference / "gpu" / name)
    ]


def on_one_gpu(row: Row) -> bool:
    return row.get("parallelism", "none") == "none"


def runs_of(profile: str, rows: list[Row]) -> list[Row]:
    rocm = profile == "eager-rocm"
    return [r for r in rows if on_one_gpu(r) and r["device"].startswith("mi") == rocm]


def model_of(row: Row) -> str:
    """The two tables have one model with its head and without."""
    return row["model"].removesuffix("_body")


def device_of(row: Row) -> str:
    return row["device"]


def is_sound(row: Row) -> bool:
    """Each of EnergAIzer's loops ran for 30 s. A few rows add up to far less."""
    return float(row.get("iterations", "inf")) * float(row["measured_ms"]) > 10_000


def groups_of(row: Row) -> list[str]:
    if not on_one_gpu(row):
        return [row["parallelism"]]
    if row["source"] != "NeuSight":
        return []
    kind = "fused" if row["fused"] == "1" else row["mode"]
    return [kind, "on " + row["device"], *["with others"] * bool(row["habitat_ms"])]


def case_of(row: Row) -> str:
    name = row["run"].partition("/")[2] if "run" in row else row["workload"]
    clock = f" at {row['clock_set_mhz']} MHz" if "clock_set_mhz" in row else ""
    return f"`{name}` on `{row['device']}`{clock}"


def fit(
    kernels: EagerKernels, name: str, runs: list[Row], unseen: str, tool: Validator
) -> str:
    stated = (PROFILES / f"{name}.yaml").read_text()
    stated = re.split(r"(?m)^(?:latency_errors|constants):", stated)[0]
    stated += f"constants:\n  launch_us: {CALL_US}\n"
    start = tool.fit("gpu-kernels", kernels.draw(name, runs, unseen), stated, name)
    return tool.fit(KIND, runs, start, name)


def score(
    split: str, rows: list[Row], profile: str | None, tool: Validator
) -> Iterator[Sample]:
    for source, own in grouped(rows, "source").items():
        prediction = tool.predict(KIND, own, profile)
        for column in filter(own[0].get, QUANTITIES):
            figure = f"{split} {source} {QUANTITIES[column]}"
            yield from claims(f"{figure} held", prediction.held(QUANTITIES[column]))
            for row, predicted in prediction.pairs:
                error = error_of(row, predicted, column)
                if is_sound(row):
                    yield Sample(figure, groups_of(row), error, case_of(row))
                if source == "EnergAIzer":
                    yield Sample(f"{figure} of all rows", [], error)


def leave_out(
    split: str,
    kernels: EagerKernels,
    name: str,
    fold: tuple[str, list[Row], list[Row]],
    tool: Validator,
) -> Iterator[Sample]:
    left, fitted, unseen = fold
    return score(split, unseen, fit(kernels, name, fitted, left, tool), tool)


def peers(rows: list[Row], _: Validator) -> Iterator[Sample]:
    for row in grouped(rows, "source")["NeuSight"]:
        measured = float(row["measured_ms"])
        figure = "neusight" if on_one_gpu(row) else "neusight on four"
        yield Sample(figure, groups_of(row), float(row["neusight_ms"]) / measured - 1)
        for peer in OTHER_PEERS if row["habitat_ms"] else ():
            yield Sample(peer, [], float(row[f"{peer}_ms"]) / measured - 1)


def study(reference: Path) -> Study:
    rows, kernels = read_runs(reference), EagerKernels(reference)
    single = [row for row in rows if on_one_gpu(row)]
    four = [row for row in rows if not on_one_gpu(row)]
    trials = [
        Trial(partial(peers, rows), gated=False),
        Trial(partial(score, "shipped", single, None)),
        Trial(partial(score, "four", four, None)),
    ]
    for split, key in (("model", model_of), ("device", device_of)):
        for name in STACKS:
            for fold in folds(runs_of(name, rows), key):
                run = partial(leave_out, split, kernels, name, fold)
                trials.append(Trial(run, fold[0] in GATED))
    return Study(trials, [reference / name for name in BESIDE])


def share_energy() -> None:
    """Energy belongs to the board, so every profile states what `eager` has fitted."""
    lines = r"(?m)^  (?:op_energy|dram_energy_scale): .*\n"
    fitted = "".join(re.findall(lines, (PROFILES / "eager.yaml").read_text()))
    for path in PROFILES.glob("*.yaml"):
        stated, devices, fits = path.read_text().partition("\ndevices:\n")
        stated = re.sub(lines, "", stated.rstrip() + "\n")
        stated += "constants:\n" * ("\nconstants:" not in stated) + fitted
        if path.stem != "eager":
            path.write_text(stated + devices.lstrip() + fits)


def refit(reference: Path, program: Path) -> None:
    rows, kernels = read_runs(reference), EagerKernels(reference)
    with validator(program, [reference / name for name in BESIDE]) as tool:
        for name in STACKS:
            ship(name, fit(kernels, name, runs_of(name, rows), "", tool), "gpu-runs")
    share_energy()
