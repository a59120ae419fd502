"""A study is a list of trials. Their samples add up to its figures."""

import heapq
import os
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .tables import Row
from .validator import Validator

WORST_CASES = 3


class Sample(NamedTuple):
    """It counts in the figure `figure`, and in `figure / group` for each group."""

    figure: str
    groups: Sequence[str]
    # predicted / measured - 1. Of a claim, 1 if it is false and 0 if it is true.
    error: float
    # What to call it among the worst cases. With no name it is never listed.
    case: str = ""


def error_of(measured: Row, predicted: Row, column: str) -> float:
    """A row that is not predicted is 100% off."""
    return float(predicted[column] or 0) / float(measured[column]) - 1


def claims(figure: str, truths: Iterable[bool]) -> Iterator[Sample]:
    return (Sample(figure, (), float(not truth)) for truth in truths)


@dataclass(frozen=True)
class Trial:
    """One fold, or one pass of the shipped profiles. CI repeats the `gated` ones."""

    run: Callable[[Validator], Iterable[Sample]]
    gated: bool = True


@dataclass(frozen=True)
class Study:
    trials: list[Trial]
    # The files that perf-validate looks for beside a table.
    beside: Sequence[Path] = ()


@dataclass(frozen=True)
class Figure:
    """The mean and the median are of the errors' sizes. The peak has its sign."""

    rows: int
    mean: float
    median: float
    peak: float
    worst: list[str] = field(default_factory=list)


Figures = dict[str, Figure]


def summarise(samples: Iterable[Sample]) -> Figures:
    """A group's figure lists no worst cases."""
    members = defaultdict(list)
    for sample in samples:
        members[sample.figure].append(sample)
        for group in sample.groups:
            members[f"{sample.figure} / {group}"].append(sample)
    figures = {}
    for name, own in sorted(members.items()):
        sizes = [abs(sample.error) for sample in own]
        worst = heapq.nlargest(WORST_CASES, own, key=lambda sample: abs(sample.error))
        listed = [each for each in worst if each.case and each.figure == name]
        figures[name] = Figure(
            len(own),
            round(statistics.fmean(sizes), 6),
            round(statistics.median(sizes), 6),
            round(worst[0].error, 6) + 0.0,  # Not -0.0.
            [f"{each.error:+,.0%}: {each.case}" for each in listed],
        )
    return figures


@contextmanager
def validator(program: Path, beside: Sequence[Path] = ()) -> Iterator[Validator]:
    with tempfile.TemporaryDirectory() as folder:
        for path in beside:
            Path(folder, path.name).symlink_to(path.resolve())
        yield Validator(program, Path(folder))


def run_trials(study: Study, program: Path) -> list[list[Sample]]:
    """The samples of each trial, in the study's order on any number of cores."""

    def run(trial: Trial) -> list[Sample]:
        with validator(program, study.beside) as tool:
            return list(trial.run(tool))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(run, study.trials))
