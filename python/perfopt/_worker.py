"""A running `perf-explore --worker`. See docs/explore-clusters.md for its lines."""

import contextlib
import json
import os
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from typing import IO, Any

from ._command import FilePath
from ._errors import Error
from ._tools import tool_path

FORMAT = 1


class CrashError(RuntimeError):
    """The program ended with no message of its own, as when it is killed."""


def _end(process: "subprocess.Popen[bytes]", errors: IO[bytes]) -> None:
    process.kill()
    process.wait()
    for stream in (process.stdin, process.stdout, errors):
        if stream:
            with contextlib.suppress(OSError):
                stream.close()


class Worker:
    """For one thread at a time. The program ends with this object, or this process."""

    def __init__(self, arguments: Sequence[str], folder: FilePath) -> None:
        """Loads the sweep, in `folder`. Raises `Error` if it is wrong."""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [tool_path("perf-explore"), *arguments, "--worker"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # Ctrl-C is for Python to act on.
            process_group=0,
        )
        self._end = weakref.finalize(self, _end, self._process, self._errors)
        self.description = self._exchange(b"")

    def ask(self, request: Mapping[str, Any]) -> dict[str, Any]:
        answer = self._exchange(json.dumps(request).encode() + b"\n")
        if "error" in answer:
            raise Error(answer["error"])
        return answer

    def is_running(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """From any thread. A request that is under way raises `CrashError`."""
        self._process.kill()

    def close(self) -> None:
        self._end()

    def _exchange(self, request: bytes) -> dict[str, Any]:
        process = self._process
        assert process.stdin and process.stdout
        try:
            with contextlib.suppress(BrokenPipeError):
                process.stdin.write(request)
                process.stdin.flush()
            line = process.stdout.readline()
            if not line.endswith(b"\n"):
                raise self._failure()
            return dict(json.loads(line))
        except BaseException:
            # A late answer must not be taken for that of the next request.
            self.close()
            raise

    def _failure(self) -> Exception:
        status = self._process.wait()
        self._errors.seek(0)
        text = os.fsdecode(self._errors.read())
        if status == 1 and text:
            return Error(text)
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        return CrashError(f"perf-explore ended {how}")
