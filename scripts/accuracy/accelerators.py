"""The loop-nest model and the mapper against other tools. Nothing is fitted."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .study import Sample, Study, Trial, claims
from .tables import read_csv
from .validator import Validator

Case = dict[str, Any]
# For each kind, the tags of the cases where the model departs on purpose.
DEPARTURES = {
    "loop-nest": ["imperfect", "approx-window"],
    "sparse": ["leader-ignored", "gating-shortens-compute"],
}
COUNTS = [
    "compute_cycles",
    "sram_ifmap_reads",
    "sram_filter_reads",
    "sram_ofmap_writes",
]


def read_cases(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def predict(kind: str, table: Path, tool: Validator) -> Iterator[tuple[Case, Case]]:
    result = tool.scratch / "predicted.jsonl"
    tool.run(kind, table, f"--predictions={result}")
    return zip(read_cases(table), read_cases(result), strict=True)


def mappings(kind: str, table: Path, tool: Validator) -> Iterator[Sample]:
    for case, predicted in predict(kind, table, tool):
        tags = [tag for tag in DEPARTURES[kind] if tag in case["tags"]]
        ours, name = predicted.get("expected") or {}, f"`{case['id']}`"
        for key in ("energy_pj", "cycles"):
            error = ours.get(key, 0) / case["expected"][key] - 1
            yield Sample(f"{kind} {key}", tags[:1] or ["alike"], error, name)


def searches(folder: Path, tool: Validator) -> Iterator[Sample]:
    best = {case["id"]: case["edp"] for case in read_cases(folder / "best-known.jsonl")}
    for case, predicted in predict("mapper", folder / "mapper.jsonl", tool):
        optimum = best[case["id"]]
        ours = (predicted.get("found") or {}).get("edp", 0)
        yield Sample("mapper", [], ours / optimum - 1)
        yield Sample("Timeloop's mapper", [], case["best"][-1]["edp"] / optimum - 1)


def systolic(table: Path, tool: Validator) -> Iterator[Sample]:
    for row, predicted in tool.predict("systolic", read_csv(table), None).pairs:
        for column in COUNTS:
            ours, theirs = float(predicted[column] or 0), float(row[column])
            yield Sample(column, [], ours / theirs - 1)
            # SCALE-Sim gives the number of the last cycle, counted from 0.
            same = ours == theirs + (column == "compute_cycles")
            yield from claims(f"{column} equal", [same])


def study(reference: Path) -> Study:
    timeloop = reference / "timeloop"
    return Study(
        [
            Trial(partial(mappings, "loop-nest", timeloop / "dense.jsonl")),
            Trial(partial(mappings, "sparse", timeloop / "sparse.jsonl")),
            Trial(partial(searches, timeloop)),
            Trial(partial(systolic, reference / "scalesim/cases.csv")),
        ]
    )
