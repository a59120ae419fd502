"""A sweep as it travels to a Dask worker, and what the worker does with it."""

import json
import os
import re
import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import get_worker

from ._errors import Error
from ._native import __version__
from ._worker import CrashError, Worker

# A program that is killed once may have been unlucky; thrice, and it is the point.
_TRIES = 3


@dataclass(frozen=True, eq=False)
class Job:
    version: str
    build: str
    """Two builds of one version may differ in their figures."""
    folder: str
    """The working folder, from which relative paths start."""
    arguments: list[str]
    """For perf-explore. The first is the sweep's file."""
    files: dict[str, bytes] = field(repr=False)
    """Every input, under the path by which it was read."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


def _holds(path: Path, contents: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == contents
    except OSError:
        return False


def _reroot(text: bytes, paths: Sequence[str], root: str) -> bytes:
    """Puts `root` before each whole mention of one of the absolute `paths`."""
    if not paths:
        return text
    mentions = b"|".join(re.escape(os.fsencode(path)) for path in paths)
    pattern = rb"(?<![\w./-])(?:" + mentions + rb")(?![\w./-])"
    return re.sub(pattern, lambda found: os.fsencode(root) + found[0], text)


class _Site:
    """A job on one Dask worker: its inputs, and a program for each busy thread."""

    def __init__(self, job: Job) -> None:
        self.build = job.build
        self.root = ""
        self.folder = job.folder
        self.arguments = job.arguments
        self.is_stopped = False
        self.idle: list[Worker] = []
        self.started: weakref.WeakSet[Worker] = weakref.WeakSet()
        if not os.access(job.folder, os.X_OK) or not all(
            _holds(Path(job.folder, path), data) for path, data in job.files.items()
        ):
            self._copy_inputs(job)

    def _copy_inputs(self, job: Job) -> None:
        """Each goes to its own path below `root`, so that relative paths still hold."""
        # Dask clears this folder even if the worker is killed.
        scratch = tempfile.mkdtemp(prefix="perfopt-", dir=get_worker().local_directory)
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self.root = str(Path(scratch).resolve())
        self.folder = self.root + job.folder
        Path(self.folder).mkdir(parents=True, exist_ok=True)
        absolute = [path for path in job.files if path.startswith("/")]
        for path, data in job.files.items():
            copy = Path(self.root + str(Path(job.folder, path)))
            if not copy.resolve().is_relative_to(self.root):
                raise Error(f"'{path}' climbs above '/'; name it by a shorter path")
            copy.parent.mkdir(parents=True, exist_ok=True)
            # Any other file counts by its digest, and so must stay as it is.
            is_sweep = path == job.arguments[0]
            copy.write_bytes(_reroot(data, absolute, self.root) if is_sweep else data)
        self.arguments = [
            os.fsdecode(_reroot(os.fsencode(argument), absolute, self.root))
            for argument in job.arguments
        ]

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        with _lock:
            worker = self.idle.pop() if self.idle else None
        worker = worker or Worker([*self.arguments, "--threads=1"], self.folder)
        if worker.description["build"] != self.build:
            raise Error(
                "error: it has another build of perf-explore\n"
                "note: build one wheel, and install it on every machine"
            )
        with _lock:
            self.started.add(worker)
            if self.is_stopped:
                worker.kill()
        answer = worker.ask(request)
        self.idle.append(worker)
        return answer

    def restore_paths(self, text: str) -> str:
        return text.replace(self.root, "") if self.root else text


_lock = threading.Lock()
# Dask drops a job when its client has gone, however that came about. The programs and
# the copies go with it.
_sites: weakref.WeakKeyDictionary[Job, _Site] = weakref.WeakKeyDictionary()


def hold(job: Job) -> Job:
    """As a task, it lets the scheduler send `job` again if its workers are lost."""
    return job


def evaluate(point: list[int], job: Job, front: Any) -> dict[str, Any]:
    """The answer of `perf-explore --worker`, or else an `error` and a `note`."""
    name = f"the worker {get_worker().address}"
    if job.version != __version__:
        return {
            "error": f"{name} has perfopt {__version__}, not {job.version}",
            "note": "build one wheel, and install it on every machine",
        }
    site = None
    try:
        with _lock:
            site = _sites[job] = _sites.get(job) or _Site(job)
        for _ in range(_TRIES):
            try:
                answer = site.ask({"point": point, "front": front})
            except CrashError as crash:
                how = str(crash)
                if site.is_stopped:
                    break
                continue
            text = json.dumps(answer, ensure_ascii=False)
            return dict(json.loads(site.restore_paths(text)))
    except (Error, OSError) as error:
        text = site.restore_paths(str(error)) if site else str(error)
        return {"error": f"{name} cannot run the sweep:\n{text}"}
    return {
        "error": f"on {name}, {how}, {_TRIES} times at one point",
        "note": "give the workers more memory, and run this again",
    }


def stop(token: str) -> None:
    """Ends a job's programs, even in the middle of a point."""
    with _lock:
        for job, site in _sites.items():
            if job.token == token:
                site.is_stopped = True
                for worker in site.started:
                    worker.kill()
