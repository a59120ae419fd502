"""What every law's driver shares: its flags, its runs of perf-opt, and its verdict."""

import argparse
import json
import random
import subprocess
import sys
from math import prod
from pathlib import Path

TOLERANCE = 2e-5  # One part in 10^5 for each of two searches.
OBJECTIVES = ["edp", "energy", "latency"]
MAPSPACES = ["perfect", "default", "bypass,uneven", "padded,double-buffering"]


def objective_of(figures, objective):
    energy, latency = figures["energy_j"], figures["latency_s"]
    return {"edp": energy * latency, "energy": energy, "latency": latency}[objective]


def overpricing(op, objective):
    """By how much the search may have overpriced the mapping that `op` has."""
    power = 2 if objective == "edp" else 1
    loops = [loop for level in op["mapping"]["levels"] for loop in level["loops"]]
    points = prod(loop["bound"] for loop in loops) * op.get("fusion", {}).get(
        "tiles", 1
    )
    waste = points / prod(op["dims"].values())
    taps = op["dims"].get("R", 1) * op["dims"].get("S", 1)
    return {"padding": waste**power, "a window": taps**power}


class Trial:
    """Files stay in the folder, so that a failure's command can be run again."""

    def __init__(self, folder):
        self.folder = folder
        self.runs = self.checks = 0
        self.faults = []
        self.exceptions = {}  # The losses that each documented cause accounts for.

    def write(self, suffix, text):
        path = self.folder / f"{self.runs}{suffix}"
        path.write_text(text, encoding="utf-8")
        return str(path)

    def run(self, *arguments):
        self.runs += 1
        command = ["perf-opt", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"failed: {' '.join(command)}\n{done.stderr}")
        return " ".join(command)

    def report(self, *arguments):
        path = self.folder / f"{self.runs}.json"
        command = self.run(*arguments, f"--report={path}", "--threads=1")
        return json.loads(path.read_text(encoding="utf-8")) | {
            "command": command,
            "arguments": arguments,
        }

    def estimate(self, model, spec, *flags):
        arch = self.write(".yaml", json.dumps(spec))
        return self.report(self.write(".mlir", model), f"--arch={arch}", *flags)

    def expect(self, holds, fault, *reports):
        self.checks += 1
        if not holds:
            self.faults.append("\n  ".join([fault, *(r["command"] for r in reports)]))

    def expect_no_worse(self, loss, allowances, what, *reports):
        """`loss` is a ratio, and so is what each cause in `allowances` explains."""
        allowed = (1 + TOLERANCE) * prod(allowances.values())
        self.expect(loss <= allowed, f"{what} is worse by {loss - 1:.3%}", *reports)
        if 1 + TOLERANCE < loss <= allowed:
            cause = max(allowances, key=allowances.get)
            self.exceptions.setdefault(cause, []).append(loss - 1)


def main(*laws):
    """Runs the named law, as `law(trial, rng, seed)`, for each seed."""
    by_name = {law.__name__: law for law in laws}
    parser = argparse.ArgumentParser()
    parser.add_argument("law", choices=by_name)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="more for a longer run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    flags = parser.parse_args()
    flags.folder.mkdir(parents=True, exist_ok=True)
    trial = Trial(flags.folder)
    for seed in range(flags.first, flags.first + flags.seeds):
        by_name[flags.law](trial, random.Random(seed), seed)
    print(f"{trial.runs} runs, {trial.checks} checks, {len(trial.faults)} broken")
    for cause, losses in sorted(trial.exceptions.items()):
        print(f"{len(losses)} worse through {cause}, by at most {max(losses):.2%}")
    sys.exit(
        "\n".join(trial.faults) or (None if trial.checks else "nothing was checked")
    )
