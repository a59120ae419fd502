"""Whole models on CPUs, with models or a device left out of the fit."""

import statistics
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

from .study import Sample, Study, Trial, claims, error_of
from .tables import ROOT, Row, folds, grouped, read_csv
from .validator import Validator

KIND = "edge"
PROFILES = ROOT / "cost-models/cpu/profiles"
LAYERS = "edge-layers.csv"
DETAILS = ["unit", "threads", "precision"]


def is_float_on_cpu(row: Row) -> bool:
    return row.get("unit") == "cpu" and row.get("precision") == "float"


def score(
    figure: str, rows: list[Row], profile: str | None, tool: Validator
) -> Iterator[Sample]:
    prediction = tool.predict(KIND, rows, profile)
    yield from claims(f"{figure} held", prediction.held())
    for row, predicted in prediction.pairs:
        groups = [Path(row["device" if figure == "device" else "model"]).name]
        groups += ["float on CPUs"] * (figure == "model" and is_float_on_cpu(row))
        details = [f"{key} {row[key]}" for key in DETAILS if row.get(key)]
        case = ", ".join([f"`{row['model']}` on `{row['device']}`", *details])
        yield Sample(figure, groups, error_of(row, predicted, "min_ms"), case)


def leave_out(
    figure: str, profile: str, fitted: list[Row], unseen: list[Row], tool: Validator
) -> Iterator[Sample]:
    stated = (PROFILES / f"{profile}.yaml").read_text().partition("\nfits:")[0] + "\n"
    return score(figure, unseen, tool.fit(KIND, fitted, stated), tool)


def scale_by_macs(rows: list[Row], layers: list[Row], _: Validator) -> Iterator[Sample]:
    """A model's MACs, times the median time a MAC of the others in its run."""
    macs = {
        model: sum(int(layer["macs"] or 0) for layer in own)
        for model, own in grouped(layers, "model").items()
    }
    for on_device in grouped(filter(is_float_on_cpu, rows), "device").values():
        for run in grouped(on_device, "run").values():
            rates = [float(row["min_ms"]) / macs[row["model"]] for row in run]
            for index, rate in enumerate(rates):
                others = statistics.median(rates[:index] + rates[index + 1 :])
                yield Sample("MACs", [], others / rate - 1)


def sum_of_ops(rows: list[Row], _: Validator) -> Iterator[Sample]:
    for row in rows:
        error = float(row["sum_ms"]) / float(row["min_ms"]) - 1
        yield Sample("sum of ops", [Path(row["model"]).name], error)


def each_left_out(rows: list[Row], column: str, profile: str) -> list[Trial]:
    return [
        Trial(partial(leave_out, column, profile, fitted, unseen), index < 2)
        for index, (_, fitted, unseen) in enumerate(folds(rows, itemgetter(column)))
    ]


def study(reference: Path) -> Study:
    rows, layers = read_csv(reference / "edge/edge.csv"), reference / "edge" / LAYERS
    trials = [
        Trial(partial(scale_by_macs, rows, read_csv(layers)), gated=False),
        Trial(partial(score, "shipped", rows, None)),
        *each_left_out(rows, "model", "ncnn"),
        *each_left_out(rows, "device", "ncnn"),
    ]
    # The models are dealt into hands of three in alphabetical order.
    models = list(grouped(rows, "model"))
    hands = len(models) // 3
    for hand, others, own in folds(
        rows, lambda row: str(models.index(row["model"]) % hands)
    ):
        run = partial(leave_out, "three", "ncnn", own, others)
        trials.append(Trial(run, hand == "0"))
    return Study(trials, [layers])


def own_study(table: Path, profile: str) -> Study:
    """Leaves out each model of a table such as measure_cpu_models.py writes."""
    rows = read_csv(table)
    trials = each_left_out(rows, "model", profile)
    if "sum_ms" in rows[0]:
        trials.append(Trial(partial(sum_of_ops, rows)))
    named = {LAYERS} | {row[key] for row in rows for key in ("device", "model")}
    files = table.resolve().parent.iterdir()
    return Study(trials, [file for file in files if file.name in named])
