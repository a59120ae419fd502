"""Runs a sweep with perf-explore."""

import os
import subprocess
import sys
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from ._command import Command, Option, Spec
from ._driver import rename
from ._errors import Error, EstimateWarning
from ._report import Output, Record, as_frame
from ._tools import tool_environment, tool_path

if TYPE_CHECKING:
    import distributed
    import pandas

WAITING = "note: waiting for workers"


@dataclass(frozen=True, kw_only=True)
class Point(Record):
    """A point of a sweep. Only one that was evaluated has a `total`."""

    id: str
    values: Mapping[str, Any]
    status: str
    pareto: bool
    total: Mapping[str, Any] | None = None


@dataclass(frozen=True, repr=False)
class Exploration(Output):
    """A sweep's results. `data` is the whole JSON report, and `[key]` reads it."""

    def __repr__(self) -> str:
        return f"<Exploration of {len(self.data['points'])} points>"

    @property
    def points(self) -> list[Point]:
        return [Point.from_json(each) for each in self.data["points"]]

    @property
    def frontier(self) -> list[Point]:
        return [point for point in self.points if point.pareto]

    def frame(self) -> "pandas.DataFrame":
        """A row for each point, with columns such as "total.latency_s"."""
        return as_frame(self.data["points"])


def _anchored(value: Any) -> Any:
    """`value`, with the files that it names from the working folder made absolute."""
    if isinstance(value, Mapping):
        return {
            key: each if key in ("name", "description") else _anchored(each)
            for key, each in value.items()
        }
    if isinstance(value, list | tuple | range):
        return [_anchored(each) for each in value]
    # Unlike Path's, this test takes text of any length.
    if isinstance(value, os.PathLike) or (
        isinstance(value, str) and os.path.isfile(value)  # noqa: PTH113
    ):
        return str(Path(value).absolute())
    return value


def add_sweep(command: Command, sweep: Spec) -> None:
    if not isinstance(sweep, Mapping):
        command.add_input(sweep)
        return
    contents = {"format": 1, **_anchored(sweep)}
    for key in ("arch", "profile"):
        if isinstance(contents.get(key), Mapping):
            spec = {"format": 1, **contents[key]}
            contents[key] = command.document(key, spec, ".yaml").name
    command.add_input(command.document("sweep", contents, ".yaml"))


def _address(scheduler: "str | distributed.Client | None") -> str | None:
    if scheduler is None or isinstance(scheduler, str):
        address = scheduler
    elif scheduler.scheduler is None:
        raise ValueError("this Dask client is closed")
    else:
        address = scheduler.scheduler.address
    if address and address.startswith("inproc:"):
        raise ValueError(
            "other processes cannot reach this cluster; make it with protocol='tcp'"
        )
    return address


def _run(command: Command) -> str:
    """What perf-explore prints."""
    output = command.folder / "summary.txt"
    lines = []
    with (
        output.open("wb") as file,
        subprocess.Popen(
            [tool_path("perf-explore"), *command.arguments],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=subprocess.PIPE,
            env=tool_environment(),
        ) as process,
    ):
        try:
            for line in map(os.fsdecode, process.stderr or ()):
                if line.startswith(WAITING):
                    print(line, end="", file=sys.stderr, flush=True)
                else:
                    lines.append(rename(line, command.names))
        except BaseException:
            # The store has every point that finished.
            process.kill()
            process.wait()
            raise
    if process.returncode != 0:
        ending = f"error: perf-explore ended with status {process.returncode}"
        raise Error("".join(lines) + ("" if process.returncode == 1 else ending))
    if any("warning: " in line for line in lines):
        warnings.warn("".join(lines).rstrip(), EstimateWarning, stacklevel=3)
    return rename(os.fsdecode(output.read_bytes()), command.names)


def explore(
    sweep: Spec,
    /,
    *,
    scheduler: "str | distributed.Client | None" = None,
    **options: Option,
) -> Exploration:
    """Runs a sweep: a file, or a file's contents as a dictionary.

    `scheduler` is a Dask cluster's address or client; without one, this machine does
    the work. Each option is a flag of perf-explore: `store="sweep.db"`,
    `report="pareto.html"`. Raises `Error` where perf-explore would fail.
    """
    with TemporaryDirectory(prefix="perfopt-") as folder:
        command = Command(folder)
        add_sweep(command, sweep)
        command.add_options({"scheduler": _address(scheduler), **options})
        path = command.folder / "report.json"
        command.arguments.append(f"--report={path}")
        summary = _run(command)
        if not path.exists():
            raise ValueError("these options make no report")
        return Exploration(command.read_report(path), summary)
