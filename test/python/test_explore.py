"""Sweeps from Python, held against perf-opt and perf-explore."""

import contextlib
import io
import itertools
import json
import math
import os
import runpy
import signal
import subprocess
import sys
import unittest
import warnings
from importlib.util import find_spec
from unittest import mock

import perfopt
from sweeps import EXAMPLES, ONE_FAILS, SHAPES, SIZES, SWEEP, SweepCase, processes


class Explore(SweepCase):
    def test_equals_the_program(self):
        result = perfopt.explore(self.sweep(), store=self.folder / "a.db")
        self.assertEqual(result.data, json.loads(self.local_report(self.sweep())))
        self.assertTrue((self.folder / "a.db").exists())

    def test_a_dictionary_names_files_from_the_working_folder(self):
        self.enterContext(contextlib.chdir(self.model.parent))
        result = perfopt.explore(SWEEP, search="exhaustive")
        totals = [self.estimate(*each) for each in itertools.product(SIZES, SHAPES)]
        pairs = [(each.latency_s, each.area_mm2) for each in totals]
        best = [
            a
            for a in pairs
            if not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in pairs)
        ]
        self.assertEqual(
            [(p.total["latency_s"], p.total["area_mm2"]) for p in result.frontier], best
        )
        if find_spec("pandas"):
            column = result.frame()["total.energy_j"]
            self.assertEqual(list(column), [each.energy_j for each in totals])

    def test_an_error_is_located(self):
        sweep = SWEEP | {"arch": self.arch, "workloads": [self.model], "varry": 1}
        for call in (perfopt.explore, perfopt.DesignSpace):
            with self.assertRaises(perfopt.Error) as caught:
                call(sweep)
            self.assertEqual(caught.exception.file, "<sweep>")
            self.assertIn("varry", caught.exception.message)


class Points(SweepCase):
    def test_a_point_equals_an_estimate(self):
        total = self.estimate("32 KiB", [16, 16])
        with perfopt.DesignSpace(self.sweep()) as space:
            self.assertEqual(space.combinations, 6)
            point = space.evaluate({"pes.shape": (16, 16), "buffer.size": "32 KiB"})
            self.assertEqual(point.objectives, (total.latency_s, total.area_mm2))
            self.assertTrue(point.feasible)
            self.assertEqual(space.evaluate([1, 1]), point)
            (self.folder / "point.yaml").write_text(space.design([1, 1]))
        again = perfopt.estimate(self.model, arch=self.folder / "point.yaml")
        self.assertEqual(again.total, total)

    def test_a_point_may_break_a_requirement_or_fail(self):
        sweep = self.sweep(**ONE_FAILS, require=["latency_s <= 1e-12"])
        with perfopt.DesignSpace(sweep) as space:
            failed, slow = space.evaluate([0, 0]), space.evaluate([0, 1])
        self.assertEqual((failed.status, failed.objectives), ("failed", None))
        self.assertIn("buffer", failed.reason)
        self.assertEqual((slow.status, slow.feasible), ("evaluated", False))
        self.assertIn("latency_s", slow.unmet[0])

    def test_it_outlasts_bad_points_and_a_crash(self):
        with perfopt.DesignSpace(self.sweep()) as space:
            before = space.evaluate([0, 0])
            with self.assertRaisesRegex(perfopt.Error, "from 0 to 2, found -1"):
                space.evaluate([-1, 0])
            with self.assertRaisesRegex(ValueError, "'buffer.size' is one of"):
                space.evaluate({"buffer.size": "5 KiB", "pes.shape": [4, 4]})
            (child,) = [pid for pid, up in processes().items() if up == os.getpid()]
            os.kill(child, signal.SIGKILL)
            os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
            self.assertEqual(space.evaluate([0, 0]), before)
        self.assertNotIn(os.getpid(), processes().values())

    def test_the_worker_answers_every_line(self):
        requests = [
            "nonsense",
            '{"point": [0]}',
            '{"point": [0, 0], "front": [[1]]}',
            '{"point": [0, 0], "front": [[0, 0]]}',
            '{"point": [0, 0]}',
        ]
        text = subprocess.check_output(
            [perfopt.tool_path("perf-explore"), self.sweep(), "--worker"],
            input="\r\n".join(requests),
            text=True,
        )
        first, *bad, beaten, good = map(json.loads, text.splitlines())
        self.assertEqual((first["format"], first["version"]), (1, perfopt.__version__))
        self.assertEqual([list(each) for each in bad], [["error"]] * 3)
        self.assertEqual(beaten["result"]["status"], "skipped")
        self.assertEqual(good["score"][0], self.estimate("4 KiB", [4, 4]).latency_s)


@unittest.skipUnless(find_spec("gymnasium"), "needs gymnasium")
class Environment(SweepCase):
    def make(self, sweep, **options):
        import gymnasium

        name = "perfopt.gym:perfopt/Design-v0"
        return self.enterContext(gymnasium.make(name, sweep=sweep, **options))

    def test_passes_gymnasiums_check(self):
        from gymnasium.utils.env_checker import check_env

        with warnings.catch_warnings():
            warnings.simplefilter("error", UserWarning)
            check_env(self.make(self.sweep()).unwrapped)

    def test_the_reward(self):
        total = self.estimate("4 KiB", [4, 4])
        sweep = self.sweep(require=[f"area_mm2 <= {total.area_mm2 * 1.01}"])
        env = self.make(sweep, steps=2)
        env.reset(seed=0)
        _, reward, _, is_over, _ = env.step([0, 0])
        self.assertAlmostEqual(
            reward, -math.log10(total.latency_s * total.area_mm2) / 2
        )
        self.assertFalse(is_over)
        observation, reward, _, is_over, _ = env.step([2, 1])
        self.assertEqual((observation["feasible"], reward, is_over), (0, -20, True))


@unittest.skipUnless(find_spec("optuna"), "needs optuna")
class OptunaExample(SweepCase):
    def test_finds_the_frontier_of_a_small_space(self):
        script = str(EXAMPLES / "optuna_search.py")
        with (
            mock.patch.object(sys, "argv", [script, str(self.sweep()), "--trials=40"]),
            contextlib.redirect_stdout(io.StringIO()) as output,
        ):
            runpy.run_path(script, run_name="__main__")
        found = map(json.loads, output.getvalue().splitlines())
        exact = [point.total for point in perfopt.explore(self.sweep()).frontier]
        self.assertCountEqual(
            [(each["latency_s"], each["area_mm2"]) for each in found],
            [(each["latency_s"], each["area_mm2"]) for each in exact],
        )
