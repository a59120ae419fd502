"""Disturbs runs of a sweep, and holds their reports equal to a quiet run's."""

import contextlib
import json
import random
import resource
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

SWEEP, COUNT = sys.argv[1], int(sys.argv[2])


def start(name, *flags, **options):
    return subprocess.Popen(
        ["perf-explore", SWEEP, f"--report={name}.json", *flags],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def finish(run, name):
    messages = run.communicate()[1]
    assert run.returncode == 0, messages
    assert Path(f"{name}.json").read_bytes() == expected, name
    return messages


def query(store, sql):
    with contextlib.closing(sqlite3.connect(store, timeout=60)) as database:
        return database.execute(sql).fetchall()


def rows(store):
    if not Path(store).exists() or not query(store, "SELECT * FROM sqlite_master"):
        return set()
    return set(query(store, "SELECT * FROM results"))


def resume(name):
    """Every row that the store has is reused, and none is written again."""
    store = f"{name}.db"
    before = rows(store)
    assert before, name
    messages = finish(start(name, f"--store={store}"), name)
    assert f"note: {len(before)} of the results came from" in messages, messages
    assert before <= rows(store) and len(rows(store)) == COUNT
    assert query(store, "PRAGMA integrity_check") == [("ok",)]


quiet = start("quiet")
assert quiet.wait() == 0, quiet.stderr.read()
expected = Path("quiet.json").read_bytes()
points = json.loads(expected)["points"]
assert {"evaluated", "skipped"} <= {point["status"] for point in points}

dice = random.Random(1)
kills = 0
for goal in [0, *sorted(dice.sample(range(COUNT - 20), 5))]:
    kept = rows("killed.db")
    run = start("killed", "--store=killed.db", f"--threads={dice.choice([1, 2])}")
    while run.poll() is None and not (
        Path("killed.db").exists() and len(rows("killed.db")) >= goal
    ):
        time.sleep(0.01)
    time.sleep(dice.uniform(0, 0.005))
    run.kill()
    run.communicate()
    kills += run.returncode < 0
    assert kept <= rows("killed.db")
assert kills > 0
resume("killed")

twins = {name: start(name, "--store=shared.db") for name in ["first", "second"]}
for name, run in twins.items():
    finish(run, name)
resume("shared")

size = Path("shared.db").stat().st_size * 2 // 3
run = start(
    "full",
    "--store=full.db",
    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
)
messages = run.communicate()[1]
assert run.returncode == 1 and not Path("full.json").exists(), messages
assert "full.db: error: cannot write the store: it has reached the limit" in messages
resume("full")
