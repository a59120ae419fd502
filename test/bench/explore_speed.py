"""Times the exact search of a sweep of chips beside evaluating every point."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
UNFUSED = {"mapspace": "perfect", "fusion": "none"}


def sizes(least: int, count: int, unit: str) -> list[str]:
    return [f"{least << step} {unit}" for step in range(count)]


def squares(least: int, count: int) -> list[list[int]]:
    return [[least << step] * 2 for step in range(count)]


MY_NPU = {
    "arch": str(ROOT / "examples" / "my-npu.yaml"),
    "vary": {
        "buffer.size": sizes(32, 10, "KiB"),
        "pes.shape": squares(8, 5),
        "registers.size": sizes(16, 5, "B"),
        "buffer.bandwidth": sizes(16, 4, "B/cycle"),
    },
}
SIMBA = {
    "arch": "simba",
    "vary": {
        "buffer.size": sizes(32, 5, "KiB"),
        "pes.shape": squares(1, 4),
        "weight_buffer.size": sizes(8, 4, "KiB"),
        "buffer.read_bandwidth": sizes(32, 3, "B/cycle"),
    },
}
SWEEPS: dict[str, dict[str, Any]] = {
    "my-npu": MY_NPU | UNFUSED,
    "simba": SIMBA | UNFUSED,
    "simba-fused": SIMBA | {"mapspace": "perfect"},
}
LANES = {
    "pes.shape": squares(1, 4),
    "weight_buffer.size": sizes(8, 4, "KiB"),
    "vector.lanes": [16 << step for step in range(6)],
}
GOALS = [["latency_s", "energy_j"], ["latency_s", "energy_j", "area_mm2"]]


@dataclass(frozen=True)
class Run:
    cpu_s: float
    wall_s: float
    peak_mb: float
    points: list[dict[str, Any]]


def explore(program: Path, sweep: dict[str, Any], search: str) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        file, report = Path(scratch, "sweep.yaml"), Path(scratch, "report.json")
        file.write_text(json.dumps({"format": 1, "workloads": ["resnet50"]} | sweep))
        flags = [f"--search={search}", "--threads=2", f"--report={report}"]
        start = time.perf_counter()
        process = subprocess.Popen([program, file, *flags], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"perf-explore failed on {sweep}")
        points = json.loads(report.read_text())["points"]
    return Run(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, points)


def frontier(points: list[dict[str, Any]], goals: list[str]) -> set[str]:
    """The points that no other dominates, by comparing every pair."""
    scores = {
        point["id"]: [point["total"][goal] for goal in goals]
        for point in points
        if point["status"] == "evaluated" and point["feasible"]
    }
    return {
        name
        for name, own in scores.items()
        if not any(
            other != own and all(a <= b for a, b in zip(other, own, strict=True))
            for other in scores.values()
        )
    }


def check(exact: Run, every: Run, goals: list[str]) -> int:
    """Returns the size of the frontier, once the two runs are seen to agree."""
    marked = {point["id"] for point in exact.points if point["pareto"]}
    if marked != frontier(every.points, goals):
        sys.exit("the exact search has another frontier")
    for point, truth in zip(exact.points, every.points, strict=True):
        if point["status"] == "skipped" and truth["status"] == "evaluated":
            bounds = point["bounds"]["total"]
            if any(bounds[goal] > truth["total"][goal] for goal in goals):
                sys.exit(f"a bound of {point['values']} is above its true figure")
    return len(marked)


def print_row(name: str, search: str, run: Run, every: Run, front: str) -> None:
    evaluated = sum(point["status"] == "evaluated" for point in run.points)
    cells = [
        f"`{name}`, {len(run.points):,} points",
        search,
        f"{evaluated:,}",
        front,
        f"{run.cpu_s:.1f} s",
        f"{run.wall_s:.1f} s",
        f"{run.peak_mb:.0f} MB",
        f"{every.cpu_s / run.cpu_s:.1f}x",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)


def time_reuse(program: Path) -> None:
    """Lanes reach the mapper through the chip's leakage alone, unless it is given."""
    for fusion, settings in [("fused", {}), ("unfused", UNFUSED)]:
        sweep = {"arch": "simba", "mapspace": "perfect"} | settings
        apart, shared = (
            explore(program, sweep | {"vary": vary}, "exhaustive")
            for vary in (LANES, LANES | {"leakage": ["1 mW"]})
        )
        print_row(f"lanes-{fusion}", "Every point", apart, apart, "")
        print_row(f"lanes-{fusion}", "Leakage given", shared, apart, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="perf-explore")
    parser.add_argument("--sweep", choices=[*SWEEPS, "lanes"], action="append")
    arguments = parser.parse_args()
    print("| Sweep | Search | Evaluated | Frontier | CPU | Wall | Memory | Gain |")
    print("|---" * 8 + "|")
    for name in arguments.sweep or [*SWEEPS, "lanes"]:
        if name == "lanes":
            time_reuse(arguments.program)
            continue
        every = explore(arguments.program, SWEEPS[name], "exhaustive")
        print_row(name, "Every point", every, every, "")
        for goals in GOALS:
            exact = explore(
                arguments.program, SWEEPS[name] | {"minimize": goals}, "exact"
            )
            search = "Exact, with area" if "area_mm2" in goals else "Exact"
            print_row(name, search, exact, every, str(check(exact, every, goals)))


if __name__ == "__main__":
    main()
