"""Fails unless new output has every key and column of a frozen one, with its type.

    shapes.py FROZEN NEW [FROZEN NEW ...]

Figures may change, since the models improve. The version may not.
"""

import csv
import json
import sys
from pathlib import Path

EXACT = {"format", "macs"}


def kind_of(key, value):
    if isinstance(value, bool) or not isinstance(value, int | float):
        return type(value).__name__
    if key == "format":
        return f"version {value}"
    return "integer" if key in EXACT and isinstance(value, int) else "number"


def shape_of(value, path=""):
    """The set of (path, kind). A null says only that its key is there."""
    shape = {(path, "present")}
    if value is not None:
        shape.add((path, kind_of(path.rpartition(".")[2], value)))
    if isinstance(value, dict):
        shape.update(*(shape_of(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        shape.update(*(shape_of(each, f"{path}[]") for each in value))
    return shape


def cell(text):
    try:
        return json.loads(text) if text else None
    except ValueError:
        return text


def read(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    if path.suffix == ".csv":
        rows = csv.DictReader(lines)
        return [{key: cell(text) for key, text in row.items()} for row in rows]
    if path.suffix == ".jsonl":
        return {f"line {i}": json.loads(line) for i, line in enumerate(lines, 1)}
    return json.loads("\n".join(lines))


def missing(frozen, new):
    return [
        f"{path} ({kind})" for path, kind in sorted(shape_of(frozen) - shape_of(new))
    ]


def main():
    faults = []
    for paths in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        frozen, new = (read(Path(each)) for each in paths)
        faults += [f"{paths[1]} lacks {each}" for each in missing(frozen, new)]
        if paths[0].endswith(".csv"):
            kept = [column for column in new[0] if column in frozen[0]]
            if kept != list(frozen[0]):
                faults.append(f"{paths[1]} has its columns in another order")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
