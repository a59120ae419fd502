"""Gives the tools input that is past a limit, in 2 GB of address space.

Usage: check.py [--no-cap] [GROUP...], with the tools on the PATH. It prints the CPU
time and the peak memory of each refusal.

A group lists `cases()`: (command, contents of the file x.*, pattern of the error).
With no pattern, the input is just within the limit and must be accepted. Contents that
are a number are that many zeros, which take no room on the disk.
"""

import contextlib
import importlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = ["specs", "tables", "workloads"]
# A small process between keeps this program's memory out of the peak.
MEASURED = """
import os, resource, sys
if sys.argv[1] == "cap":
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def save(command, contents):
    for name in re.findall(r"\bx\.[\w.]+", command)[:1]:
        with Path(name).open("wb") as file:
            if isinstance(contents, int):
                file.truncate(contents)
            else:
                file.write(contents.encode() if isinstance(contents, str) else contents)


def check(command, contents, pattern, cap):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        save(command, contents)
        result = subprocess.run(
            [sys.executable, "-S", "-c", MEASURED, cap, "sh", "-c", command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
    errors, _, usage = result.stderr.rstrip().rpartition("\n")
    found = re.search(pattern, errors, re.M) if pattern else True
    if result.returncode != bool(pattern) or not found:
        print(f"{command}: expected {pattern}; status {result.returncode}")
        print(errors[:1000])
        return False
    if pattern:
        seconds, peak = map(float, usage.split())
        print(f"{seconds:5.2f} s {peak / 1e6:5.0f} MB  {pattern}")
    return True


def main():
    cap = "none" if "--no-cap" in sys.argv else "cap"
    groups = [word for word in sys.argv[1:] if word != "--no-cap"] or GROUPS
    passed = [
        check(*case, cap)
        for group in groups
        for case in importlib.import_module(group).cases()
    ]
    sys.exit(not passed or not all(passed))


if __name__ == "__main__":
    main()
