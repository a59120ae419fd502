"""Holds each row of --bottlenecks equal to a run with that row's --set flags.

The arguments are the fewest rows that must have an estimate, and the command.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def attempt(command: list[str]) -> tuple[Any, str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        run = subprocess.run(
            [*command, f"--report={path}"], capture_output=True, text=True, check=False
        )
        return json.loads(path.read_text()) if run.returncode == 0 else None, run.stderr


def figure(report: Any, key: str) -> Any:
    block = next(report[k] for k in ("train", "serve", "infer", "total") if k in report)
    if key in block:
        return block[key]
    latency, statistic, _ = key.split("_")
    return block[f"{latency}_s"][statistic]


def main() -> None:
    command = sys.argv[2:]
    report, errors = attempt([*command, "--bottlenecks"])
    assert report, errors
    columns = report["bottlenecks"]["doubling"]["columns"]
    for column in columns:
        assert column["before"] == figure(report, column["key"]), column
    gains = []
    for row in report["bottlenecks"]["doubling"]["rows"]:
        again, errors = attempt(command + [f"--set={each}" for each in row["set"]])
        if "error" in row:
            assert again is None, row
            assert row["error"] in errors, (row, errors)
            continue
        assert again, errors
        assert row["after"] == {c["key"]: figure(again, c["key"]) for c in columns}, row
        assert row["fits"] == again["total"]["fits"], row
        gains.append(row["gain"])
    assert len(gains) >= int(sys.argv[1]), gains
    assert gains == sorted(gains, reverse=True), gains


if __name__ == "__main__":
    main()
