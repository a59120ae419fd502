"""Collectives, with size sweeps left out of the fit.

A sweep is one collective on one set of ranks of one system under one library.
"""

import math
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path

from .study import Sample, Study, Trial, error_of
from .tables import Row, folds, read_csv
from .validator import Validator

KIND = "collectives"
FOLDS = 10
SWEEP = itemgetter("system", "library", "collective", "ranks", "ranks_per_node")
CASE = "{collective} of {size:,} bytes on {ranks} ranks of `{system}` under {library}"
# The steps that ASTRA-sim takes on 8 ranks, and how many of them reduce.
ASTRA_STEPS = {
    "all_reduce": (14, 7),
    "all_gather": (7, 0),
    "reduce_scatter": (7, 7),
    "all_to_all": (28, 0),
}


def on_hgx_h100(row: Row) -> bool:
    """The machine of ASTRA-sim's example."""
    system, library, _, ranks, per_node = SWEEP(row)
    return (system, ranks, per_node) == ("h100_sxm", "8", "8") and "NCCL" in library


def astra_sim_us(collective: str, size: int) -> float:
    """Its HGX-H100 example, in the closed form of the reference's system/README.md."""
    steps, reductions = ASTRA_STEPS[collective]
    message = size / (4 * 8)
    sending = message / 429.4967
    step = 2 * math.floor(936.25 + sending) + 10
    chunk = steps * step + 10 + reductions * 3 * math.floor(message / 3350)
    return (2 * chunk + math.floor(sending)) / 1000


def score(
    figure: str, rows: list[Row], profile: str | None, tool: Validator
) -> Iterator[Sample]:
    for row, predicted in tool.predict(KIND, rows, profile).pairs:
        error = error_of(row, predicted, "time_us")
        if row["tier"] != "A":
            yield Sample(f"{figure} of tier B", [], error)
            continue
        groups = ["one node" if row["ranks"] == row["ranks_per_node"] else "many nodes"]
        groups += ["HGX-H100"] * on_hgx_h100(row)
        yield Sample(figure, groups, error, CASE.format(size=int(row["bytes"]), **row))


def leave_out(
    fitted: list[Row], unseen: list[Row], tool: Validator
) -> Iterator[Sample]:
    return score("sweeps", unseen, tool.fit(KIND, fitted, ""), tool)


def astra_sim(rows: list[Row], _: Validator) -> Iterator[Sample]:
    for row in filter(on_hgx_h100, rows):
        time = astra_sim_us(row["collective"], int(row["bytes"]))
        yield Sample("ASTRA-sim", [row["collective"]], time / float(row["time_us"]) - 1)


def study(reference: Path) -> Study:
    rows = read_csv(reference / "system/collectives.csv")
    sweeps = sorted(set(map(SWEEP, rows)))
    dealt = {sweep: str(index % FOLDS) for index, sweep in enumerate(sweeps)}
    trials = [
        Trial(partial(astra_sim, rows), gated=False),
        Trial(partial(score, "shipped", rows, None)),
    ]
    for _, fitted, unseen in folds(rows, lambda row: dealt[SWEEP(row)]):
        trials.append(Trial(partial(leave_out, fitted, unseen)))
    return Study(trials)
