"""How much of the true frontier an evolutionary search finds.

Usage: evolution.py PERF_EXPLORE. Every point is evaluated once, into a store
that the searches then reuse. The measure is the hypervolume of the logarithms
of the goals, up to the worst values among the points that meet the requirements.
"""

import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
GOALS = ["latency_s", "energy_j", "area_mm2"]
SEEDS = range(5)
VARY: dict[str, list[str] | list[int]] = {
    "buffer.size": [f"{2**n} KiB" for n in range(3, 12)],
    "buffer.bandwidth": [f"{2**n} B/cycle" for n in range(2, 9)],
    "pes.shape[0]": [2**n for n in range(1, 8)],
    "pes.shape[1]": [2**n for n in range(1, 8)],
}
SWEEP = {
    "format": 1,
    "arch": str(EXAMPLES / "my-npu.yaml"),
    "workloads": [str(EXAMPLES / "matmul.mlir")],
    "mapspace": "perfect",
    "vary": VARY,
    "require": ["area_mm2 <= 5"],
    "minimize": GOALS,
}
Score = tuple[float, ...]


def explore(folder: Path, *flags: str) -> list[Score | None]:
    """For each point of the report its score, or None if it was not evaluated."""
    files = ["sweep.yaml", "--store=sweep.db", "--report=sweep.json"]
    program = Path(sys.argv[1]).resolve()
    subprocess.run(
        [program, *files, *flags], cwd=folder, check=True, capture_output=True
    )
    return [
        tuple(math.log(point["total"][goal]) for goal in GOALS)
        if point["status"] == "evaluated"
        else None
        for point in json.loads((folder / "sweep.json").read_text())["points"]
    ]


def hypervolume(scores: list[Score | None], corner: Score) -> float:
    """Sums slabs along the third goal."""
    left = sorted(filter(None, scores), key=lambda score: score[2])
    tops = [score[2] for score in left[1:]] + [corner[2]]
    volume = 0.0
    stairs: list[Score] = []
    for score, top in zip(left, tops, strict=True):
        steps, stairs, ceiling = sorted([*stairs, score]), [], corner[1]
        for step in steps:
            if step[1] < ceiling:
                volume += (corner[0] - step[0]) * (ceiling - step[1]) * (top - score[2])
                ceiling = step[1]
                stairs.append(step)
    return volume


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sweep.yaml").write_text(json.dumps(SWEEP))
        every = explore(folder, "--search=exhaustive")
        every += [None] * (math.prod(map(len, VARY.values())) - len(every))
        corner = tuple(map(max, zip(*filter(None, every), strict=True)))
        whole = hypervolume(every, corner)
        print(f"{len(every)} points\nbudget  evolutionary  random")
        for budget in [100, 300]:
            flags = ["--search=evolutionary", f"--evaluations={budget}"]
            bred = [explore(folder, *flags, f"--seed={seed}") for seed in SEEDS]
            drawn = [random.Random(seed).sample(every, budget) for seed in SEEDS]
            ours, chance = (
                statistics.mean(hypervolume(run, corner) for run in runs) / whole
                for runs in (bred, drawn)
            )
            print(f"{budget:6}  {ours:12.1%}  {chance:6.1%}")
    return 0 if ours > chance else 1


if __name__ == "__main__":
    sys.exit(main())
