"""Turns Python values into perf-opt's flags, and the files that they name."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ._driver import rename

FilePath: TypeAlias = str | os.PathLike[str]
Spec: TypeAlias = FilePath | Mapping[str, Any]
"""A shipped name, a file, or a file's contents as a dictionary."""
Scalar: TypeAlias = FilePath | int | float
Option: TypeAlias = Scalar | Sequence[Scalar] | Mapping[str, Any] | None

# These flags name a YAML file, which a dictionary stands in for.
_DOCUMENT_FLAGS = ("arch", "profile", "scenario")


def _plain(value: object) -> object:
    """NumPy's values, paths and other mappings, as JSON can hold them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"perf-opt cannot take a {type(value).__name__}: {value!r}")


def as_text(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


class Command:
    """The arguments of one run. The files that it makes go in `folder`."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder)
        self.arguments: list[str] = []
        self.names: dict[str, str] = {}
        """For each file made, what messages and reports should call it."""

    def scratch(self, name: str, suffix: str) -> Path:
        path = self.folder / f"{len(self.names)}{suffix}"
        self.names[str(path)] = f"<{name}>"
        return path

    def document(self, name: str, contents: Mapping[str, Any], suffix: str) -> Path:
        # JSON is YAML. One entry a line lets an error's line be found again.
        path = self.scratch(name, suffix)
        text = json.dumps(contents, default=_plain, ensure_ascii=False, indent=1)
        path.write_text(text, encoding="utf-8")
        return path

    def read_report(self, path: Path) -> Any:
        names = {_in_json(old): _in_json(new) for old, new in self.names.items()}
        return json.loads(rename(path.read_text("utf-8"), names))

    def add_input(self, path: FilePath) -> None:
        text = os.fspath(path)
        # A leading "-" would make it a flag, and "@" a file of flags.
        self.arguments.append(f"./{text}" if text.startswith(("-", "@")) else text)

    def add_options(self, options: Mapping[str, Option]) -> None:
        for name, value in options.items():
            self.arguments.extend(self._flags(name.replace("_", "-"), value))

    def _flags(self, name: str, value: Option) -> Iterator[str]:
        if value is None or value is False:
            return
        if value is True:
            yield f"--{name}"
        elif isinstance(value, Mapping) and name in _DOCUMENT_FLAGS:
            yield f"--{name}={self.document(name, {'format': 1, **value}, '.yaml')}"
        elif isinstance(value, Mapping):
            yield from (
                f"--{name}={key}={as_text(each)}" for key, each in value.items()
            )
        elif isinstance(value, list | tuple):
            yield from (f"--{name}={as_text(each)}" for each in value)
        else:
            yield f"--{name}={as_text(value)}"
