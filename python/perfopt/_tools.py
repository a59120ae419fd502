"""The command-line tools and the plugin that the package carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

_PACKAGE = Path(__file__).resolve().parent


def tool_path(name: str) -> Path:
    """The program `name`, such as "perf-validate"."""
    tools = {path.name: path for path in (_PACKAGE / "bin").iterdir()}
    if name not in tools:
        raise ValueError(f"no tool is called '{name}'; try {', '.join(sorted(tools))}")
    return tools[name]


def plugin_path() -> Path:
    """The plugin, for `mlir-opt --load-dialect-plugin`."""
    return _PACKAGE / "lib" / "PerfPlugin.so"


def tool_environment() -> dict[str, str]:
    """It names this interpreter, through which perf-explore reaches Dask."""
    return {**os.environ, "PERF_PYTHON": sys.executable}


def main() -> NoReturn:
    """Becomes the tool that this console script is named after."""
    path = tool_path(Path(sys.argv[0]).name)
    # Python ignores these, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(path, [path.name, *sys.argv[1:]], tool_environment())
