"""Serving runs of tier A, with a model left out of the fit."""

from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

from .study import Sample, Study, Trial, claims, error_of, validator
from .tables import ROOT, Row, folds, grouped, read_csv
from .validator import Validator

KIND = "serving"
TABLE = "system/serving.csv"
SHIPPED = ROOT / "cost-models/serving/engines/shipped.yaml"
BESIDE = ["system/models.csv", "system/hf_configs", "system/request_logs"]
QUANTITIES = {
    "ttft_ms": "TTFT",
    "tpot_ms": "TPOT",
    "e2e_ms": "end to end",
    "output_tokens_per_s": "throughput",
}
CASE = "{model} on {gpus} x `{system}` under {engine} (`{id}`)"
# A second table, which is never fitted, and the first one's names for its models.
SECOND = "gpu/models-serving.csv"
NAMES = {
    "llama31_8b": "Llama-3-8B",
    "llama31_70b": "Llama-3-70B",
    "qwen3_32b": "Qwen3-32B",
}
# It has rows of every quantity, in both tables, and two of the three logs.
GATED_MODEL = "Llama-3-8B"


def restate(row: Row, columns: Row) -> Row:
    """A row of the second table, in the columns of the first."""
    return {name: row.get(name, "") for name in columns} | {
        "source": SECOND,
        "model": NAMES[row["model"]],
        "system": row["device"].replace("-", "_"),
        "weights": row["gemm_dtype"].removesuffix("_block").replace("unstated", ""),
        "tp": row["tensor_parallel"],
        "load": "closed_loop",
    }


def unfitted_profile() -> str:
    """An engine with too few rows in a fold must not keep its shipped constants."""
    lines = SHIPPED.read_text().splitlines(keepends=True)
    fitted = ("      ", "    constants:")
    return "".join(line for line in lines if not line.startswith(fitted))


def score(
    split: str, rows: list[Row], profile: str | None, tool: Validator
) -> Iterator[Sample]:
    for row, predicted in tool.predict(KIND, rows, profile).pairs:
        first = row["source"] != SECOND
        if first:
            yield from claims(f"{split} predicted", [not predicted.get("error")])
        for column in filter(row.get, QUANTITIES):
            figure = f"{split if first else 'second'} {QUANTITIES[column]}"
            groups = [Path(row["request_log"]).stem, "logs"] * bool(row["request_log"])
            error = error_of(row, predicted, column)
            yield Sample(figure, groups, error, CASE.format_map(row) * first)


def leave_out(
    fitted: list[Row], unseen: list[Row], tool: Validator
) -> Iterator[Sample]:
    return score("model", unseen, tool.fit(KIND, fitted, unfitted_profile()), tool)


def llm_serving_sim(reference: Path, _: Validator) -> Iterator[Sample]:
    for row in read_csv(reference / "system/peer_baselines.csv"):
        if row["source"] == "lss-runs":
            errors = [float(value) / 100 for value in row["value"].split("/")]
            for name, error in zip(("TTFT", "TPOT", "end to end"), errors, strict=True):
                yield Sample(f"LLMServingSim {name}", [row["data"]], error)


def study(reference: Path) -> Study:
    rows = grouped(read_csv(reference / TABLE), "tier")["A"]
    second = [restate(row, rows[0]) for row in read_csv(reference / SECOND)]
    more = grouped(second, "model")
    trials = [
        Trial(partial(leave_out, fitted, own + more.get(name, [])), name == GATED_MODEL)
        for name, fitted, own in folds(rows, itemgetter("model"))
    ]
    trials.append(Trial(partial(score, "shipped", rows, None)))
    trials.append(Trial(partial(llm_serving_sim, reference), gated=False))
    return Study(trials, [reference / name for name in BESIDE])


def refit(reference: Path, program: Path) -> None:
    rows = grouped(read_csv(reference / TABLE), "tier")["A"]
    with validator(program, [reference / name for name in BESIDE]) as tool:
        SHIPPED.write_text(tool.fit(KIND, rows, SHIPPED.read_text()))
