#!/usr/bin/env python3
"""Shows that time and memory grow no faster than the job.

Usage: growth.py BIN [WORD...]. It runs each job of jobs/*.py whose title has one
of the words, at its usual size and at ten times that, and prints the table of
docs/limits.md. It fails if the time or the memory grows over fifteen times.

A module lists its `JOBS` as (title, usual size, prepare). `prepare(size)` writes
its files in the current folder, and returns a tool's name and its arguments.
"""

import contextlib
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

WORST_RATIO = 15


def prepared_apart(prepare, size):
    """A tool's peak memory is at least that of the process that starts it."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=lambda: theirs.send(prepare(size)))
    process.start()
    process.join()
    if process.exitcode != 0:
        sys.exit("a job's files could not be written")
    return ours.recv()


def measure(tools, prepare, size):
    """The CPU seconds and the peak megabytes of one run."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        tool, *arguments = prepared_apart(prepare, size)
        command = [tools / tool, *arguments]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"this failed: {tool} {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(tools, *words):
    print("| Job | Size | At that size | At ten times | Ratio of time, of memory |")
    print("|---|---|---|---|---|")
    tools = Path(tools).resolve()
    worst = 0
    for module in sorted(Path(__file__).resolve().with_name("jobs").glob("*.py")):
        for title, size, prepare in runpy.run_path(str(module))["JOBS"]:
            if words and not any(word in title for word in words):
                continue
            runs = [measure(tools, prepare, each) for each in (size, 10 * size)]
            ratios = [large / small for small, large in zip(*runs, strict=True)]
            cells = [f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak in runs]
            cells.append(", ".join(f"{ratio:.1f}x" for ratio in ratios))
            print("| " + " | ".join([title, f"{size:,}", *cells]) + " |", flush=True)
            worst = max(worst, *ratios)
    if worst > WORST_RATIO:
        sys.exit("the growth is not linear")


if __name__ == "__main__":
    main(*sys.argv[1:])
