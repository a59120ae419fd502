#!/usr/bin/env python3
"""The time to search every layout of GPT-3 175B on 1,024 GPUs.

Usage: layout_speed.py PERF_EXPLORE PERF_OPT. It also gives the CPU time over that of
running perf-opt on each layout, which it takes from the best one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SWEEP = Path(__file__).resolve().parents[2] / "examples" / "layouts.yaml"


def measure(*command):
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    wall = time.monotonic() - start
    return usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024


def main():
    explore, opt = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        report, design = Path(folder, "points.json"), Path(folder, "best.yaml")
        cpu, wall, size = measure(explore, SWEEP, f"--report={report}")
        points = json.loads(report.read_text())["points"]
        best = next(point["id"] for point in points if point["pareto"])
        measure(explore, SWEEP, f"--point={best}", "-o", design)
        each = measure(opt, f"--scenario={design}")[0]
    print(f"{len(points):,} layouts: {cpu:.1f} s of CPU, {wall:.1f} s, {size:.0f} MB")
    print(f"{each * len(points) / cpu:.0f}x faster than perf-opt on each")


if __name__ == "__main__":
    main()
