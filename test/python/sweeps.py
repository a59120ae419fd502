"""A small sweep, for the tests of exploring."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import perfopt

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SIZES = ["4 KiB", "32 KiB", "512 KiB"]
SHAPES = [[4, 4], [16, 16]]
ONE_FAILS = {
    "mapspace": "perfect",
    "vary": {
        "buffer.holds": [["input", "weight", "output"]],
        "buffer.size": ["2 B", "32 KiB"],
    },
}
SWEEP = {
    "arch": "../my-npu.yaml",
    "workloads": ["matmul.mlir"],
    "vary": {"buffer.size": SIZES, "pes.shape": SHAPES},
    "minimize": ["latency_s", "area_mm2"],
}


class SweepCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.inputs = self.folder / "inputs"
        (self.inputs / "a sweep").mkdir(parents=True)
        self.arch = Path(shutil.copy(EXAMPLES / "my-npu.yaml", self.inputs))
        self.model = Path(
            shutil.copy(EXAMPLES / "matmul.mlir", self.inputs / "a sweep")
        )

    def sweep(self, **changes):
        path = self.inputs / "a sweep" / "sweep.yaml"
        path.write_text(json.dumps({"format": 1, **SWEEP, **changes}, indent=1))
        return path

    def estimate(self, size, shape):
        """What perf-opt makes of one point."""
        changes = {"buffer.size": size, "pes.shape": shape}
        return perfopt.estimate(self.model, arch=self.arch, set=changes).total

    def local_report(self, *arguments):
        path = self.folder / "local.json"
        subprocess.run(
            [perfopt.tool_path("perf-explore"), *arguments, f"--report={path}"],
            cwd=self.inputs,
            capture_output=True,
            check=True,
        )
        return path.read_text()


def processes():
    """Each running `perf-explore --worker`, with its parent."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            words = (folder / "cmdline").read_bytes().split(b"\0")
            parent = (folder / "stat").read_text().rpartition(")")[2].split()[1]
        except OSError:
            continue
        if b"--worker" in words and words[0].endswith(b"perf-explore"):
            found[int(folder.name)] = int(parent)
    return found
