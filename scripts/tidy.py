"""Runs clang-tidy on all cores, and skips files that have passed as they are.

A pass is remembered under a hash of clang-tidy's version and settings, the compile
command, and every file that the compiler read. The build must be up to date: it
supplies that list of files, and the precompiled header that clang-tidy also uses.
"""

import argparse
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
PLUGIN = "lib/TidyScope.so"
ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Unit:
    """One source file, as the build compiles it."""

    source: Path
    command: str
    inputs: list[Path]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@functools.cache
def resolved(build: Path, name: str) -> Path:
    return (build / name).resolve()


def read_inputs(build: Path) -> dict[Path, list[Path]]:
    """The files that the compiler read, by source file, from Ninja's records."""
    inputs: dict[Path, list[Path]] = {}
    for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"):
        header, _, names = record.partition("\n")
        if header.endswith("(VALID)"):
            paths = [resolved(build, name.strip()) for name in names.splitlines()]
            for source in (path for path in paths if path.suffix == ".cpp"):
                inputs.setdefault(source, []).extend(paths)
    return inputs


def read_units(build: Path) -> dict[Path, Unit]:
    inputs = read_inputs(build)
    units = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = resolved(build, entry["file"])
        if source in inputs:
            units[source] = Unit(source, entry["command"], inputs[source])
    return units


@functools.cache
def fingerprint(path: Path) -> str:
    # A precompiled header's bytes vary; the headers in it are listed as inputs.
    if path.suffix == ".pch" or not path.exists():
        return ""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cache_key(unit: Unit, version: str) -> str:
    """Equal for equal checkouts, wherever they lie."""
    settings = [folder / ".clang-tidy" for folder in unit.source.parents]
    files = {*unit.inputs, *(path for path in settings if path.exists())}
    lines = [version, unit.command, *(f"{path} {fingerprint(path)}" for path in files)]
    portable = sorted(line.replace(str(ROOT), "") for line in lines)
    return hashlib.sha256("\n".join(portable).encode()).hexdigest()


def check(source: Path, build: Path, stamp: Path) -> bool:
    result = subprocess.run(
        [CLANG_TIDY, "--quiet", f"--load={build / PLUGIN}", "-p", build, source],
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode != 0:
        print(f"clang-tidy: {source} failed\n{result.stdout}", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("sources", type=Path, nargs="+", help="the files to check")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    build = args.build.resolve()
    sources = [source.resolve() for source in args.sources]

    units = read_units(build)
    if unbuilt := [str(source) for source in sources if source not in units]:
        print("error: the build has not compiled", *unbuilt, file=sys.stderr)
        return 1

    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = cache_home / "perf-opt" / "clang-tidy"
    cache.mkdir(parents=True, exist_ok=True)
    version = output_of(CLANG_TIDY, "--version")
    version += fingerprint(ROOT / "scripts" / "TidyScope.cpp")
    stamps = {source: cache / cache_key(units[source], version) for source in sources}
    stale = [source for source in sources if not stamps[source].exists()]
    print(f"clang-tidy: {len(stale)} of {len(sources)} files to check", flush=True)

    # The heaviest start first, so that no core waits at the end.
    stale.sort(key=lambda source: -len(units[source].inputs))
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda file: check(file, build, stamps[file]), stale))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
