"""Rows of tables, and the ways to divide them."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Row = dict[str, str]


def read_csv(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_csv(path: Path, rows: list[Row]) -> None:
    """The columns are those of any row."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, sorted(set().union(*rows)))
        writer.writeheader()
        writer.writerows(rows)


def grouped(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(sorted(groups.items()))


def folds(
    rows: list[Row], key: Callable[[Row], str]
) -> Iterator[tuple[str, list[Row], list[Row]]]:
    """Each value of `key`, the rows that lack it, and the rows that have it."""
    keys = [key(row) for row in rows]
    for left in sorted(set(keys)):
        fitted = [row for row, own in zip(rows, keys, strict=True) if own != left]
        unseen = [row for row, own in zip(rows, keys, strict=True) if own == left]
        yield left, fitted, unseen
