"""What a neural network costs on an accelerator, a GPU or a CPU.

report = perfopt.estimate("resnet50", arch="eyeriss")
report.total.latency_s, report.frame()
"""

try:
    from ._native import __version__
except ImportError as error:
    raise ImportError(
        f"perfopt cannot load its native part ({error}). It uses the system's "
        "libraries, which on Debian 12 come from: apt-get install libmlir-22 libtbb12 "
        "libtbbmalloc2 libyaml-cpp0.7 libonnx1 libceres3 libz3-4 libsqlite3-0"
    ) from error

from ._api import archs, estimate, profiles, run, scenario, scenarios, workloads
from ._command import Option, Spec
from ._errors import Diagnostic, Error, EstimateWarning
from ._explore import Exploration, Point, explore
from ._report import Op, Report, Total, Unmodelled
from ._space import DesignSpace, Evaluation, Goal
from ._tools import plugin_path, tool_path
from ._workloads import Workload

__all__ = [
    "DesignSpace",
    "Diagnostic",
    "Error",
    "EstimateWarning",
    "Evaluation",
    "Exploration",
    "Goal",
    "Op",
    "Option",
    "Point",
    "Report",
    "Spec",
    "Total",
    "Unmodelled",
    "Workload",
    "__version__",
    "archs",
    "estimate",
    "explore",
    "plugin_path",
    "profiles",
    "run",
    "scenario",
    "scenarios",
    "tool_path",
    "workloads",
]
