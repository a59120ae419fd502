"""The JSON report, as objects and as frames."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, kw_only=True)
class Record:
    """An object of the report. The keys with no attribute are read as `record[key]`."""

    data: Mapping[str, Any] = field(repr=False)

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        names = [each.name for each in dataclasses.fields(cls) if each.name != "data"]
        return cls(data=data, **{name: data[name] for name in names if name in data})


@dataclass(frozen=True, kw_only=True)
class Total(Record):
    """One run of the workload. Only an accelerator has an area."""

    macs: int
    latency_s: float
    energy_j: float
    power_w: float
    peak_memory_bytes: int
    fits: bool
    area_mm2: float | None = None


@dataclass(frozen=True, kw_only=True)
class Op(Record):
    """A costed op. It runs `count` times, and its figures are for one of them."""

    name: str
    location: str
    count: int
    macs: int
    latency_s: float
    energy_j: float
    bound_by: str


@dataclass(frozen=True, kw_only=True)
class Unmodelled(Record):
    """An op that the totals leave out."""

    name: str
    location: str
    count: int
    reason: str


@dataclass(frozen=True, repr=False)
class Output:
    """What a run of a tool gives: its JSON report, and its text."""

    data: Mapping[str, Any]
    summary: str
    """What the tool prints, which is also `str(self)`."""

    def __getitem__(self, key: str) -> Any:
        return self.data[key]

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True, repr=False)
class Report(Output):
    """An estimate. `data` is the whole JSON report, and `report[key]` reads it."""

    def __repr__(self) -> str:
        return f"<Report of {self.data.get('workload')} on {self.data.get('arch')}>"

    @property
    def total(self) -> Total:
        return Total.from_json(self.data["total"])

    @property
    def ops(self) -> list[Op]:
        return [Op.from_json(each) for each in self.data["ops"]]

    @property
    def unmodelled(self) -> list[Unmodelled]:
        return [Unmodelled.from_json(each) for each in self.data["unmodelled"]]

    @property
    def assumptions(self) -> list[str]:
        return list(self.data["assumptions"])

    def frame(self, table: str = "ops") -> "pandas.DataFrame":
        """A list in the report, such as "total.components", with a row for each entry.

        Nested keys become columns such as "search.status". A list within a list, such
        as "ops.breakdown", gains the column "ops.name" for the entry it came from.
        """
        return as_frame(_rows(self.data, table.split("."), []))


def as_frame(rows: list[dict[str, Any]]) -> "pandas.DataFrame":
    try:
        import pandas
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("frames need pandas: pip install pandas") from error
    return pandas.json_normalize(rows)


def _rows(node: Any, path: list[str], above: list[str]) -> list[dict[str, Any]]:
    if not path:
        entries = node if isinstance(node, list) else [node]
        return [
            each if isinstance(each, dict) else {above[-1]: each} for each in entries
        ]
    entries = node if isinstance(node, list) else [node]
    keys = {key for each in entries if isinstance(each, Mapping) for key in each}
    if entries and path[0] not in keys:
        raise KeyError(
            f"the report has no '{'.'.join([*above, path[0]])}'; "
            f"at that level it has: {', '.join(sorted(keys)) or 'nothing'}"
        )
    rows = []
    for entry in entries:
        labels = [
            key for key in ("name", "layer") if entry is not node and key in entry
        ]
        origin = {".".join([*above, key]): entry[key] for key in labels}
        below = _rows(entry.get(path[0], []), path[1:], [*above, path[0]])
        rows += [origin | row for row in below]
    return rows
