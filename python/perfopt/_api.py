"""The calls that the package offers."""

import os
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any

from ._command import Command, FilePath, Option, Spec
from ._driver import run_driver
from ._report import Report
from ._workloads import Workload, add_workload


def estimate(
    workload: Workload | None = None,
    /,
    *args: Any,
    arch: Spec | None = None,
    kwargs: Mapping[str, Any] | None = None,
    **options: Option,
) -> Report:
    """What `workload` costs on `arch`.

    The workload is a file, a shipped name, a Hugging Face config as a dictionary, an
    ONNX model, or a PyTorch module or JAX function with example `args` and `kwargs`.

    Each option is a flag of perf-opt: `time_limit="10s"`, `dim={"batch": 8}`,
    `strict=True`. Raises `Error` where perf-opt would fail.
    """
    if workload is not None and arch is None and not options:
        raise TypeError("estimate() needs hardware, as in arch='eyeriss'")
    with TemporaryDirectory(prefix="perfopt-") as folder:
        command = Command(folder)
        command.add_options({"arch": arch, **options})
        if workload is not None:
            add_workload(command, workload, args, kwargs or {})
        path = command.folder / "report.json"
        summary = run_driver([*command.arguments, f"--report={path}"], command.names)
        if not path.exists():
            raise ValueError("these options make no report; give them to run()")
        return Report(command.read_report(path), summary)


def scenario(name: Spec, /, **options: Option) -> Report:
    """Runs a shipped scenario, a file, or a file's contents as a dictionary.

    Options are as for `estimate`: `set={"train.tp": 4}`. The block's figures are in
    `report["train"]`.
    """
    flags: dict[str, Any] = {"scenario": name, **options}
    return estimate(**flags)


def run(*arguments: FilePath, **options: Option) -> str:
    """What perf-opt prints, given `arguments` as they are and `options` as flags.

    Raises `Error` where it would fail.
    """
    with TemporaryDirectory(prefix="perfopt-") as folder:
        command = Command(folder)
        command.add_options(options)
        given = [os.fspath(each) for each in arguments]
        return run_driver([*given, *command.arguments], command.names)


def _listing(flag: str) -> dict[str, str]:
    lines = (line.partition(" ") for line in run(flag).splitlines())
    return {name: description.strip() for name, _, description in lines}


def archs() -> dict[str, str]:
    """The catalog's specs, each with its description."""
    return _listing("--list-archs")


def scenarios() -> dict[str, str]:
    """The shipped scenarios, each with its description."""
    return _listing("--list-scenarios")


def workloads() -> dict[str, str]:
    """The shipped workloads, each with its description."""
    return _listing("--list-workloads")


def profiles() -> dict[str, str]:
    """The shipped software stacks, each with its description."""
    return _listing("--list-profiles")
