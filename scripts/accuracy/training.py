"""Training steps of tier A, with a model left out of its framework's fit."""

import re
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

from .study import Sample, Study, Trial, claims, error_of, validator
from .tables import ROOT, Row, folds, grouped, read_csv
from .validator import Validator

KIND = "training"
TABLE = "system/training.csv"
SHIPPED = ROOT / "cost-models/parallel/frameworks/shipped.yaml"
BESIDE = ["system/models.csv", "system/hf_configs"]
QUANTITIES = {"step_s": "step", "peak_memory_gib": "memory"}
CASE = "{model} on {gpus} x `{system}` under {framework} (`{id}`)"


def unfitted_profile() -> str:
    # A ceiling has no default, so it starts from a round figure.
    text = re.sub(r"attention_tflops: .*", "attention_tflops: 250", SHIPPED.read_text())
    for fitted in (
        r"    (rows|spread):",
        r"      (?!attention_tflops)",
        r"    constants:(?!\n      )",
    ):
        text = re.sub(f"^{fitted}.*\n", "", text, flags=re.MULTILINE)
    return text


def leave_out(
    fitted: list[Row], unseen: list[Row], tool: Validator
) -> Iterator[Sample]:
    profile = tool.fit(KIND, fitted, unfitted_profile())
    for row, predicted in tool.predict(KIND, unseen, profile).pairs:
        yield from claims(row["outcome"], [predicted["outcome"] == row["outcome"]])
        for column in filter(row.get, QUANTITIES):
            error = error_of(row, predicted, column)
            case = CASE.format_map(row)
            yield Sample(QUANTITIES[column], [row["source"]], error, case)


def shipped(rows: list[Row], tool: Validator) -> Iterator[Sample]:
    prediction = tool.predict(KIND, rows, None)
    yield from claims("shipped held", prediction.held())
    for row, predicted in prediction.pairs:
        for column in filter(row.get, QUANTITIES):
            error = error_of(row, predicted, column)
            yield Sample(f"shipped {QUANTITIES[column]}", [row["tier"]], error)


def calculon(reference: Path, rows: list[Row], _: Validator) -> Iterator[Sample]:
    measured = {row["id"]: float(row["step_s"]) for row in rows if row["step_s"]}
    for row in read_csv(reference / "system/peer_calculon.csv"):
        if row["id"] in measured:
            error = float(row["predicted_step_s"]) / measured[row["id"]] - 1
            yield Sample("Calculon", [row["source"]], error)


def study(reference: Path) -> Study:
    rows = read_csv(reference / TABLE)
    sound = grouped(rows, "tier")["A"]
    trials = [
        Trial(partial(calculon, reference, sound), gated=False),
        Trial(partial(shipped, rows)),
    ]
    for own in grouped(sound, "source").values():
        for index, (_, fitted, unseen) in enumerate(folds(own, itemgetter("model"))):
            # Few runs ran out of memory, so all of them are gated.
            gated = index == 0 or "oom" in grouped(unseen, "outcome")
            trials.append(Trial(partial(leave_out, fitted, unseen), gated))
    return Study(trials, [reference / name for name in BESIDE])


def refit(reference: Path, program: Path) -> None:
    rows = grouped(read_csv(reference / TABLE), "tier")["A"]
    with validator(program, [reference / name for name in BESIDE]) as tool:
        SHIPPED.write_text(tool.fit(KIND, rows, unfitted_profile()))
