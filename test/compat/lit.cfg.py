"""The suite of ../lit, over this folder. docs/compatibility.md gives its rules."""

from pathlib import Path
from typing import Any

config: Any = globals()["config"]
here = Path(__file__).resolve().parent
globals()["lit_config"].load_config(config, str(here.parent / "lit" / "lit.cfg.py"))

config.name = "compat"
config.excludes = ["Inputs", "samples"]
config.test_source_root = str(here)
config.test_exec_root = str(Path(config.test_exec_root).with_name("compat"))
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.substitutions[:0] = [
    ("%check", "%python %S/../lit/estimate/Inputs/check.py %t.json"),
    ("%shapes", "%python %S/Inputs/shapes.py"),
]
