"""The recorded figures, and the gate that holds new ones against them."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain, compress
from pathlib import Path

from .study import Figure, Figures, Study, run_trials, summarise
from .validator import AccuracyError

FORMAT = 1
# A mean error may move by this share of itself, and by this much more.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 0.02, 0.0005

# For each figure, its rows and its mean error over the gated trials.
Gate = dict[str, tuple[int, float]]


@dataclass(frozen=True)
class Results:
    figures: Figures
    gate: Gate


def gate_of(figures: Figures) -> Gate:
    return {name: (figure.rows, figure.mean) for name, figure in figures.items()}


def measure(study: Study, program: Path) -> Results:
    samples = run_trials(study, program)
    gated = compress(samples, (trial.gated for trial in study.trials))
    return Results(summarise(chain(*samples)), gate_of(summarise(chain(*gated))))


def measure_gate(study: Study, program: Path) -> Gate:
    gated = replace(study, trials=[trial for trial in study.trials if trial.gated])
    return gate_of(summarise(chain(*run_trials(gated, program))))


def faults(recorded: Gate, measured: Gate) -> Iterator[str]:
    """A figure that has improved is a fault too, since the page is then untrue."""
    for name in sorted(recorded | measured):
        rows_then, then = recorded.get(name, (0, 0))
        rows, now = measured.get(name, (0, 0))
        if rows != rows_then:
            yield f"'{name}' has {rows} rows, and had {rows_then}"
        elif not abs(now - then) <= then * RELATIVE_TOLERANCE + ABSOLUTE_TOLERANCE:
            verb = "improved" if now < then else "regressed"
            yield f"'{name}' has {verb} from {then:.2%} to {now:.2%}"


def load(path: Path) -> dict[str, Results]:
    """The results of each study, from JSON Lines that follow a line of the format."""
    head, *lines = map(json.loads, path.read_text().splitlines())
    if head != {"format": FORMAT}:
        raise AccuracyError(f"{path}:1: this is not a record of format {FORMAT}")
    record: dict[str, Results] = {}
    for line in lines:
        results = record.setdefault(line.pop("study"), Results({}, {}))
        name, gate = line.pop("figure"), line.pop("gate", None)
        results.figures[name] = Figure(**line)
        if gate:
            results.gate[name] = (gate[0], gate[1])
    return record


def text_of(record: dict[str, Results]) -> str:
    lines: list[object] = [{"format": FORMAT}]
    for study, results in sorted(record.items()):
        for name, figure in results.figures.items():
            line = {"study": study, "figure": name, **asdict(figure)}
            line["gate"] = results.gate.get(name)
            lines.append({k: v for k, v in line.items() if v not in (None, [])})
    return "".join(json.dumps(line) + "\n" for line in lines)
