"""Fills page.md.in with recorded figures.

There, `{study[figure]}` is a mean error, and `{study[figure]:view}` is one of VIEWS.
Whatever says who is closer is worked out here, so that it cannot go out of date.
"""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from .gpu_kernels import SHAPES
from .record import ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE, Results
from .study import Figure, Figures

TEMPLATE = Path(__file__).with_name("page.md.in")
VIEWS: dict[str, Callable[[Figure], str]] = {
    "": lambda figure: f"{figure.mean:.1%}",
    "fine": lambda figure: f"{figure.mean:.2%}",
    "median": lambda figure: f"{figure.median:.1%}",
    "peak": lambda figure: f"{figure.peak:+.1%}",
    "rows": lambda figure: f"{figure.rows:,}",
    "worst": lambda figure: "\n".join(f"- {case}" for case in figure.worst),
    # Of claims: how many are true, or false.
    "share": lambda figure: f"{1 - figure.mean:.0%}",
    "true": lambda figure: f"{figure.rows * (1 - figure.mean):,.0f} of {figure.rows:,}",
    "false": lambda figure: f"{figure.rows * figure.mean:,.0f}",
}


@dataclass(frozen=True)
class Shown:
    figure: Figure

    def __format__(self, view: str) -> str:
        return VIEWS[view](self.figure)


def groups_of(figures: Figures, name: str) -> Figures:
    prefix = name + " / "
    return {
        k.removeprefix(prefix): v for k, v in figures.items() if k.startswith(prefix)
    }


def peer_is_closer(figures: Figures, ours: str, peer: str, prefix: str = "") -> str:
    """Names the groups of both figures in which the peer's error is the smaller."""
    own, theirs = groups_of(figures, ours), groups_of(figures, peer)
    shared = [name for name in theirs if name in own and name.startswith(prefix)]
    lost = [
        f"`{name.removeprefix(prefix)}` "
        f"({Shown(theirs[name])}, against our {Shown(own[name])})"
        for name in shared
        if theirs[name].mean < own[name].mean
    ]
    noun = "GPUs" if prefix else "groups"
    return f"{len(lost)} of {len(shared)} {noun}" + ": " * bool(lost) + ", ".join(lost)


def worst_group(figures: Figures, name: str) -> str:
    group, figure = max(groups_of(figures, name).items(), key=lambda pair: pair[1].mean)
    return f"`{group}`, {figure.mean:.0%}"


def kernels_by_device(figures: Figures) -> str:
    def line(title: str, means: Iterable[float | None]) -> str:
        cells = ("" if mean is None else f"{mean:.1%}" for mean in means)
        return "| " + " | ".join([title, *cells]) + " |"

    table = {}
    for device in groups_of(figures, "device"):
        if device not in SHAPES:
            names = [f"shapes / {kind} on {device}" for kind in SHAPES]
            names += [f"device / {device}", f"ten rows / {device}"]
            table[device] = [figures[n].mean if n in figures else None for n in names]
    overall = [
        statistics.fmean(mean for mean in column if mean is not None)
        for column in zip(*table.values(), strict=True)
    ]
    lines = [line(f"`{device}`", means) for device, means in table.items()]
    return "\n".join([*lines, line("Mean over devices", overall)])


def render(record: dict[str, Results]) -> str:
    studies = {
        study: {name: Shown(figure) for name, figure in results.figures.items()}
        for study, results in record.items()
    }
    kernels, runs, edge = (
        record[study].figures for study in ("gpu-kernels", "gpu-runs", "edge")
    )
    return TEMPLATE.read_text().format(
        **studies,
        kernels_by_device=kernels_by_device(kernels),
        wave_is_closer=peer_is_closer(kernels, "gemms", "wave6"),
        neusight_is_closer=peer_is_closer(
            runs, "model NeuSight times", "neusight", "on "
        ),
        neusight_is_closer_than_blind=peer_is_closer(
            runs, "device NeuSight times", "neusight", "on "
        ),
        worst_edge={
            name: worst_group(edge, name) for name in ("model", "three", "device")
        },
        tolerance=f"{RELATIVE_TOLERANCE:.0%} of itself plus "
        f"{ABSOLUTE_TOLERANCE * 100:g} of a percentage point",
    )
