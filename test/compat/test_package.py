"""A user's program on the package. Add to it, but change nothing that is here."""

import contextlib
import json
import subprocess
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

import perfopt

NAMES = """DesignSpace Diagnostic Error EstimateWarning Evaluation Exploration Goal Op
    Option Point Report Spec Total Unmodelled Workload __version__ archs estimate
    explore plugin_path profiles run scenario scenarios tool_path workloads"""


class Package(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(Path(__file__).resolve().parent / "samples"))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_names(self):
        self.assertEqual([n for n in NAMES.split() if not hasattr(perfopt, n)], [])
        self.assertIn("eyeriss", perfopt.archs())
        self.assertIn("resnet50", perfopt.workloads())
        self.assertIn("eager", perfopt.profiles())
        self.assertIn("I5.1", perfopt.scenarios())

    def test_estimate(self):
        saved = self.folder / "run.json"
        report = perfopt.estimate(
            "model.mlir",
            arch="accelerator.yaml",
            set={"clock": "2 GHz"},
            mapspace="perfect",
            as_written=True,
            report=[saved],
        )
        total, op = report.total, report.ops[0]
        self.assertEqual(
            (total.macs, total.peak_memory_bytes, total.fits), (128, 80, True)
        )
        self.assertAlmostEqual(total.latency_s * 1e9, 18)
        self.assertAlmostEqual(total.power_w, total.energy_j / total.latency_s)
        self.assertGreater(total.area_mm2, 0)
        self.assertEqual(
            (op.name, op.location, op.count, op.macs, op.bound_by),
            ("matmul1", "model.mlir:5:8", 1, 128, "compute"),
        )
        self.assertAlmostEqual(op.latency_s * 1e9, 16)
        self.assertLess(op.energy_j, total.energy_j)
        self.assertEqual(op["search"]["status"], "optimal")
        self.assertEqual(report.unmodelled, [])
        self.assertEqual(report.assumptions, report["assumptions"])
        self.assertEqual(report.data, json.loads(saved.read_text("utf-8")))
        self.assertIn("18 ns", str(report))
        if find_spec("pandas"):
            self.assertEqual(list(report.frame()["macs"]), [128, 0])
            self.assertIn("ops.name", report.frame("ops.breakdown"))

    def test_a_spec_as_a_dictionary_and_its_error(self):
        spec = {"hierarchy": [{"memory": "m"}, {"compute": "mac", "type": "i8"}]}
        self.assertEqual(perfopt.estimate("model.mlir", arch=spec).total.macs, 128)
        with self.assertRaises(perfopt.Error) as caught:
            perfopt.estimate("model.mlir", arch={"clock": "1 GB", **spec})
        error = caught.exception
        self.assertEqual((error.file, error.line, error.column), ("<arch>", 3, 11))
        self.assertEqual(error.diagnostics[0].message, error.message)
        self.assertIsInstance(error.notes, list)

    def test_scenario(self):
        train = perfopt.scenario("train.yaml", set={"train.global_batch": 16})["train"]
        self.assertAlmostEqual(train["tokens_per_s"] * train["step_s"], 16 * 32)

    def test_explore(self):
        result = perfopt.explore("sweep.yaml", store=self.folder / "sweep.db")
        self.assertEqual([point.id for point in result.points], ["0", "1", "2", "3"])
        point = min(result.frontier, key=lambda each: each.total["latency_s"])
        self.assertEqual((point.status, point.pareto), ("evaluated", True))
        self.assertEqual(point.values["pes.shape"], [2, 2])
        self.assertEqual(result.data["format"], 1)

    def test_design_space(self):
        with perfopt.DesignSpace("sweep.yaml") as space:
            self.assertEqual(list(space.axes), ["pes.shape", "dram.bandwidth"])
            self.assertEqual(space.combinations, 4)
            self.assertEqual(
                space.goals[0], perfopt.Goal(figure="latency_s", maximize=False)
            )
            point = space.evaluate({"pes.shape": [2, 2], "dram.bandwidth": "4 B/cycle"})
            self.assertEqual(
                (point.feasible, point.unmet, point.reason), (True, [], "")
            )
            self.assertAlmostEqual(point.objectives[0] * 1e9, 36)
            self.assertEqual(point.figures["total"]["macs"], 128)
            self.assertIn("hierarchy", space.design([1, 0]))

    def test_tools(self):
        self.assertIn(
            "name: frozen", perfopt.run(arch="accelerator.yaml", describe=True)
        )
        self.assertIn("perf.nest", perfopt.run("model.mlir", "--perf-lower"))
        command = [perfopt.tool_path("perf-validate"), "--version"]
        subprocess.run(command, check=True, capture_output=True)
        self.assertTrue(perfopt.plugin_path().is_file())
