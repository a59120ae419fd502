"""A sweep's points one at a time, for a search of the user's own."""

import math
import operator
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

from ._command import Command, Option, Spec, as_text
from ._driver import rename
from ._errors import Error
from ._explore import add_sweep
from ._worker import Worker

Choice: TypeAlias = Mapping[str, Any] | Sequence[int]
"""Each varied key's value, or else each value's place in `DesignSpace.axes`."""


@dataclass(frozen=True)
class Goal:
    figure: str
    maximize: bool


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    values: dict[str, str]
    status: str
    """One of "evaluated", "excluded" and "failed"."""
    reason: str
    """Why it was excluded or failed."""
    figures: Mapping[str, Any]
    """Keys of a JSON report, such as `total`."""
    objectives: tuple[float, ...] | None
    """The figure of each goal, if it was evaluated."""
    unmet: list[str]
    """The requirements that it breaks."""

    @property
    def feasible(self) -> bool:
        return self.objectives is not None and not self.unmet


def _bare(text: str) -> str:
    return re.sub(r"""[\s"']""", "", text)


class DesignSpace:
    """The points of a sweep: a file, or a file's contents as a dictionary.

    Options are flags of perf-explore, such as `set` and `threads`. One process
    evaluates all points, and so reuses its mappings; threads take turns at it.
    """

    def __init__(self, sweep: Spec, /, **options: Option) -> None:
        scratch = tempfile.mkdtemp(prefix="perfopt-")
        self._command = Command(scratch)
        self._folder = Path.cwd()
        self._turn = threading.Lock()
        self._is_closed = False
        self._clean_up = weakref.finalize(
            self, shutil.rmtree, scratch, ignore_errors=True
        )
        with self._named_errors():
            add_sweep(self._command, sweep)
            self._command.add_options(options)
            self._worker = Worker(self._command.arguments, self._folder)
        self._description = self._worker.description
        self.axes: dict[str, list[str]] = {
            axis["key"]: axis["values"] for axis in self._description["axes"]
        }
        """Each varied key's values, as `--set` takes them."""
        self.goals = [Goal(**goal) for goal in self._description["goals"]]

    @property
    def combinations(self) -> int:
        """Those that break a condition count too."""
        return math.prod(map(len, self.axes.values()))

    def evaluate(self, point: Choice) -> Evaluation:
        """A point that cannot be mapped, or breaks a condition, is no error."""
        places = self._places(point)
        answer = self._ask({"point": places})
        result, score = answer["result"], answer["score"]
        return Evaluation(
            values={
                key: values[place]
                for (key, values), place in zip(self.axes.items(), places, strict=True)
            },
            status=result["status"],
            reason=rename(result.get("reason", ""), self._command.names),
            figures=result.get("figures", {}),
            objectives=score
            and tuple(
                float(-number if goal.maximize else number)
                for goal, number in zip(self.goals, score, strict=True)
            ),
            unmet=answer["unmet"],
        )

    def design(self, point: Choice) -> str:
        """The text of a spec or a scenario that perf-opt reads."""
        return str(self._ask({"point": self._places(point), "design": True})["design"])

    def close(self) -> None:
        self._is_closed = True
        self._worker.close()
        self._clean_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _places(self, point: Choice) -> list[int]:
        if not isinstance(point, Mapping):
            return [operator.index(place) for place in point]
        if point.keys() != self.axes.keys():
            raise ValueError(f"expected the keys {[*self.axes]}, found {[*point]}")
        places = []
        for key, values in self.axes.items():
            text, bare = as_text(point[key]), [*map(_bare, values)]
            if _bare(text) not in bare:
                raise ValueError(f"'{key}' is one of {values}, found {point[key]!r}")
            places.append(
                values.index(text) if text in values else bare.index(_bare(text))
            )
        return places

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise Error(rename(str(error), self._command.names)) from None

    def _ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        with self._turn, self._named_errors():
            if self._is_closed:
                raise ValueError("this design space is closed")
            if not self._worker.is_running():
                self._worker = Worker(self._command.arguments, self._folder)
            if self._worker.description != self._description:
                raise Error("error: the sweep's files have changed; open it again")
            return self._worker.ask(request)
