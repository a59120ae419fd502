"""Turns batches of points into tasks on a Dask cluster."""

import contextlib
import itertools
import queue
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import distributed

from . import _job
from ._explore import WAITING
from ._native import __version__

_CONNECT_SECONDS = 5
_MOST_TASKS = 8192


class ClusterError(Exception):
    """Its arguments are the cause, and perhaps the fix."""


def _read_inputs(paths: Sequence[str]) -> dict[str, bytes]:
    files = {}
    # These describe this machine, and are no file of the user's.
    for path in (each for each in paths if not each.startswith(("/proc/", "/sys/"))):
        if path.startswith(("/dev/std", "/dev/fd/")) or not Path(path).is_file():
            raise ClusterError(
                f"'{path}' cannot be sent to workers", "save it as a file"
            )
        files[path] = Path(path).read_bytes()
    return files


class Cluster:
    def __init__(self, address: str, build: str, arguments: list[str]) -> None:
        self._build = build
        self._address = address
        self._arguments = arguments
        self._paths: Sequence[str] | None = None
        self._token = ""
        self._job: Any = None
        self._is_waiting = False
        connect: Any = distributed.Client
        try:
            self._client = connect(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except Exception as error:
            raise ClusterError(
                f"cannot reach a Dask scheduler at '{address}': {error}",
                "give the address that 'dask scheduler' prints, as in tcp://HOST:8786",
            ) from error

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._client.run(_job.stop, self._token, on_error="ignore")
        self._client.close(timeout=2)

    def send_inputs(self, paths: Sequence[str]) -> None:
        if paths == self._paths:
            return
        job = _job.Job(
            __version__,
            self._build,
            str(Path.cwd()),
            self._arguments,
            _read_inputs(paths),
        )
        self._paths, self._token = paths, job.token
        self._job = self._client.submit(_job.hold, job, key=f"sweep-{job.token}")

    def evaluate(
        self, points: Sequence[list[int]], front: Any, is_cancelled: Callable[[], bool]
    ) -> Iterator[dict[str, Any]]:
        """Each point's answer, with its `place`, as it finishes."""
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        places: dict[Any, int] = {}
        unsent = iter(range(len(points)))

        def submit(block: list[int]) -> None:
            futures = self._client.map(
                _job.evaluate,
                [points[place] for place in block],
                job=self._job,
                front=front,
                pure=False,
            )
            for place, future in zip(block, futures, strict=True):
                places[future] = place
                future.add_done_callback(finished.put)

        while not is_cancelled():
            if len(places) <= _MOST_TASKS // 2 and (
                block := list(itertools.islice(unsent, _MOST_TASKS // 2))
            ):
                submit(block)
            if not places:
                return
            try:
                ready = [finished.get(timeout=0.5)]
            except queue.Empty:
                self._check_workers()
                continue
            ready += [finished.get() for _ in range(finished.qsize())]
            for future, answer in zip(ready, self._gather(ready), strict=True):
                yield answer | {"place": places.pop(future)}

    def _gather(self, futures: list[Any]) -> list[dict[str, Any]]:
        try:
            return list(self._client.gather(futures))
        except distributed.KilledWorker as error:
            raise ClusterError(
                "one worker after another died at the same point",
                "give the workers more memory, and run this again",
            ) from error
        except Exception as error:
            self._check_scheduler()
            raise ClusterError(
                f"the cluster cannot run a task: {error}",
                f"install perfopt {__version__} on the scheduler and on every worker",
            ) from error

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise ClusterError(
                f"the Dask scheduler at '{self._address}' has gone",
                "start it, and run this again",
            )

    def _check_workers(self) -> None:
        self._check_scheduler()
        was_waiting, self._is_waiting = self._is_waiting, not self._client.nthreads()
        if self._is_waiting and not was_waiting:
            print(f"{WAITING} to join {self._address}", file=sys.stderr, flush=True)
