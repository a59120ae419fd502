"""Runs each .mlir and .test file below this folder as a shell script.

A test that says `REQUIRES: reference` reads the published data at %reference,
and is listed as unsupported where that folder is absent.
"""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore

# lit defines these two before it runs this file.
config: Any = globals()["config"]
params: dict[str, str] = globals()["lit_config"].params

tests = Path(__file__).resolve().parent
root = tests.parent.parent
build = Path(params["build"])
reference = root.parent / "shared" / "reference"

config.name = "perf-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test" / "lit")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), params["llvm_tools"], os.environ["PATH"]]
)
for name, path in [
    ("%reference", reference),
    ("%root", root),
    ("%build", build),
    ("%python", sys.executable),
]:
    config.substitutions.append((name, shlex.quote(str(path))))
if reference.is_dir():
    config.available_features.add("reference")
if shutil.which("chromium"):
    config.available_features.add("chromium")

# A program that loads a sanitized plugin must first have loaded ASan.
preload = ""
if params.get("asan"):
    config.available_features.add("asan")
    preload = f"env LD_PRELOAD={shlex.quote(params['asan'])} "
    hosts = build / "test" / "sanitized-hosts"
    hosts.mkdir(exist_ok=True)
    for name in ("mlir-opt", "mlir-opt-22"):
        real = shlex.quote(f"{params['llvm_tools']}/mlir-opt")
        (hosts / name).write_text(f'#!/bin/sh\nexec {preload}{real} "$@"\n')
        (hosts / name).chmod(0o755)
    config.environment["PATH"] = f"{hosts}{os.pathsep}{config.environment['PATH']}"
config.substitutions.append(("%sanitized_host ", preload))
