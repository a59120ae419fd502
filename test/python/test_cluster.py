"""Sweeps on a Dask cluster on this machine, held against local runs."""

import json
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from importlib.util import find_spec
from pathlib import Path

import perfopt
from sweeps import ONE_FAILS, SweepCase, processes

MANY = {
    "buffer.size": [f"{size} KiB" for size in range(4, 44, 4)],
    "pes.shape": [[4, 4], [8, 8], [16, 16], [32, 32]],
}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)
    return value


class ClusterCase(SweepCase):
    def start(self, address, *arguments, python=sys.executable):
        self.report = self.folder / "cluster.json"
        flags = [f"--scheduler={address}", f"--report={self.report}"]
        run = subprocess.Popen(
            [perfopt.tool_path("perf-explore"), *arguments, *flags],
            cwd=self.inputs,
            env={**os.environ, "PERF_PYTHON": python},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        self.enterContext(run)
        self.addCleanup(run.kill)
        return run

    def finish(self, run, status):
        errors = run.communicate(timeout=120)[1]
        self.assertEqual(run.returncode, status, errors)
        self.assertNotIn("Traceback", errors)
        return errors


@unittest.skipUnless(find_spec("distributed"), "needs dask")
class NoCluster(ClusterCase):
    def test_a_scheduler_that_refuses(self):
        # The port is held, so nothing else can answer on it.
        held = self.enterContext(socket.socket())
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        errors = self.finish(self.start(address, self.sweep()), 1)
        self.assertIn(f"error: cannot reach a Dask scheduler at '{address}'", errors)
        errors = self.finish(self.start(address, self.sweep(), python="/bin/false"), 1)
        self.assertIn("pip install '.[dask]'", errors)


@unittest.skipUnless(find_spec("distributed"), "needs dask")
class OnACluster(ClusterCase):
    @classmethod
    def setUpClass(cls):
        import distributed

        cls.scratch = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.cluster = cls.enterClassContext(
            distributed.LocalCluster(
                n_workers=0,
                processes=False,
                threads_per_worker=1,
                protocol="tcp",
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                local_directory=cls.scratch,
                silence_logs=logging.CRITICAL,
            )
        )
        cls.address = cls.cluster.scheduler_address
        cls.client = cls.enterClassContext(distributed.Client(cls.cluster))

    def setUp(self):
        super().setUp()
        self.addCleanup(self.remove_workers)

    def remove_workers(self):
        self.cluster.scale(0)
        wait_for(lambda: not self.client.nthreads())

    def start_worker_process(self):
        flags = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        flags += [
            "--dashboard-address=127.0.0.1:0",
            f"--local-directory={self.scratch}",
        ]
        worker = subprocess.Popen(
            [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *flags],
            stderr=subprocess.DEVNULL,
        )
        self.enterContext(worker)
        self.addCleanup(worker.kill)
        return worker

    def start_and_wait(self, *arguments):
        run = self.start(self.address, *arguments)
        self.assertTrue(any("waiting for workers" in line for line in run.stderr))
        return run

    def test_a_killed_worker_loses_nothing(self):
        workers = [self.start_worker_process() for _ in range(2)]
        record = self.folder / "killed"

        def kill_after_one_point(doomed):
            """One worker dies with its answer in hand; the other loses its child."""
            from perfopt._worker import Worker

            ask = Worker.ask

            def ask_and_kill(child, request):
                Worker.ask = ask
                answer = ask(child, request)
                with record.open("a") as file:
                    print(child._process.pid, file=file)
                is_doomed = os.getpid() == doomed
                os.kill(doomed if is_doomed else child._process.pid, signal.SIGKILL)
                return answer

            Worker.ask = ask_and_kill

        self.client.wait_for_workers(2, timeout=120)
        self.client.run(kill_after_one_point, workers[0].pid)
        sweep = self.sweep(vary=MANY)
        self.finish(self.start(self.address, sweep, f"--store={self.folder}/a.db"), 0)
        self.assertEqual(self.report.read_text(), self.local_report(sweep))
        self.assertEqual([each.poll() for each in workers], [-signal.SIGKILL, None])
        children = {*map(int, record.read_text().split())}
        self.assertEqual(len(children), 2)
        wait_for(lambda: not children & processes().keys())
        wait_for(lambda: workers[1].pid not in processes().values())

    def test_workers_that_cannot_see_the_inputs(self):
        sweep = self.sweep(arch=str(self.arch), **ONE_FAILS).relative_to(self.inputs)
        arguments = [sweep, "--set=clock=2GHz"]
        expected = self.local_report(*arguments)
        run = self.start_and_wait(*arguments)
        shutil.rmtree(self.model.parent)
        self.arch.write_text(self.arch.read_text().replace("22 nm", "45 nm"))
        self.cluster.scale(1)
        self.finish(run, 0)
        self.assertEqual(self.report.read_text(), expected)
        wait_for(lambda: not any(Path(self.scratch).glob("*/*/perfopt-*")))

    def test_other_inputs_are_an_error(self):
        derived = self.inputs / "derived.yaml"
        derived.write_text(f"format: 1\nextends: {self.arch}\n")
        run = self.start_and_wait(self.sweep(arch="../derived.yaml"))
        self.arch.write_text(self.arch.read_text().replace("22 nm", "45 nm"))
        self.cluster.scale(1)
        self.assertIn("a worker read other inputs", self.finish(run, 1))
        self.assertFalse(self.report.exists())

    def test_ctrl_c_cancels_the_tasks(self):
        run = self.start_and_wait(self.sweep())
        wait_for(lambda: self.cluster.scheduler.tasks)
        os.killpg(run.pid, signal.SIGINT)
        self.assertIn("interrupted", self.finish(run, 0))
        wait_for(lambda: not self.cluster.scheduler.tasks)

    def test_a_client_from_python(self):
        self.cluster.scale(1)
        self.client.wait_for_workers(1, timeout=120)
        result = perfopt.explore(self.sweep(), scheduler=self.client)
        self.assertEqual(result.data, json.loads(self.local_report(self.sweep())))
        self.assertTrue(
            self.cluster.workers[max(self.cluster.workers)].state.executed_count
        )
