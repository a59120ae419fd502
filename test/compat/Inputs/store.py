"""Runs the frozen sweep on the frozen store, and on one of a later format."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from shapes import missing

ROWS = "SELECT key, point, status, result, sweep, program, finished FROM results"
LATENCIES = """SELECT result ->> '$.figures.total.latency_s' AS latency
  FROM results WHERE status = 'evaluated' ORDER BY latency"""


def thaw(path, *changes):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as store:
        store.executescript("".join([Path("store.sql").read_text("utf-8"), *changes]))


def query(path, sql):
    with closing(sqlite3.connect(path)) as store:
        return store.execute(sql).fetchall()


def sweep(path):
    command = ["perf-explore", "sweep.yaml", f"--store={path}"]
    return subprocess.run(command, capture_output=True, text=True)


def parsed(rows):
    return [[json.loads(row[1]), json.loads(row[3])] for row in rows]


def main():
    path = Path(sys.argv[1])
    thaw(path)
    frozen = set(query(path, ROWS))
    assert len(frozen) == 2
    done = sweep(path)
    assert done.returncode == 0, done.stderr

    # Another build wrote the frozen rows, so all four points run again beside them.
    rows = set(query(path, ROWS))
    assert frozen < rows and len(rows) == 6, rows
    assert not (lost := missing(parsed(frozen), parsed(rows - frozen))), lost
    assert query(path, "PRAGMA integrity_check") == [("ok",)]
    # The MACs take 128 / 4 or 128 / 2 cycles, and the epilogue 4.
    assert [round(row[0] * 1e9) for row in query(path, LATENCIES)] == [36] * 3 + [
        68
    ] * 3

    thaw(path, "PRAGMA user_version = 99;")
    before = path.read_bytes()
    done = sweep(path)
    assert done.returncode == 1 and "format 99" in done.stderr, done.stderr
    assert path.read_bytes() == before


if __name__ == "__main__":
    main()
