"""Runs perf-validate."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .tables import Row, read_csv, write_csv


class AccuracyError(Exception):
    """A fault to tell the user, with no traceback."""


@dataclass(frozen=True)
class Prediction:
    # Each row as it was measured, and as it is predicted.
    pairs: list[tuple[Row, Row]]
    summary: str

    def held(self, noun: str = "measurements") -> list[bool]:
        """For each interval that was given, in no order, whether it held."""
        found = re.search(rf"intervals hold .*?(\d+) of (\d+) {noun}", self.summary)
        held, given = map(int, found.groups()) if found else (0, 0)
        return [True] * held + [False] * (given - held)


@dataclass(frozen=True)
class Validator:
    """perf-validate, with a folder of its own. A profile is passed as its text."""

    program: Path
    scratch: Path

    def run(self, kind: str, table: Path, *flags: str) -> str:
        command = [str(self.program), kind, str(table), *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise AccuracyError(f"perf-validate {kind} failed:\n{done.stderr}")
        return done.stdout

    def fit(self, kind: str, rows: list[Row], start: str, name: str = "fit") -> str:
        """An empty `start` is no profile at all."""
        result = self.scratch / f"{name}.yaml"
        self._run_rows(kind, rows, start, f"--calibrate={result}")
        return result.read_text()

    def predict(self, kind: str, rows: list[Row], profile: str | None) -> Prediction:
        """With no `profile`, the shipped ones apply."""
        result = self.scratch / "predicted.csv"
        summary = self._run_rows(kind, rows, profile, f"--predictions={result}")
        return Prediction(list(zip(rows, read_csv(result), strict=True)), summary)

    def _run_rows(
        self, kind: str, rows: list[Row], profile: str | None, flag: str
    ) -> str:
        table, start = self.scratch / "rows.csv", self.scratch / "start.yaml"
        write_csv(table, rows)
        if profile is None:
            return self.run(kind, table, flag)
        start.write_text(profile)
        return self.run(kind, table, f"--profile={start if profile else 'none'}", flag)
