"""What `perf-explore --scheduler` runs as its child, to reach Dask.

Standard input is a socket that carries JSON lines both ways; the other end is
explore/remote/Cluster.cpp. The first line names the scheduler, and gets an empty
answer. Each later one is a batch, and gets an answer for each point.
"""

import contextlib
import json
import logging
import os
import queue
import socket
import sys
import threading
import warnings
from typing import Any

from ._native import __version__
from ._worker import FORMAT


class _Channel:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=sys.stdin.fileno())
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.closed = threading.Event()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            for line in self._socket.makefile("rb"):
                self._requests.put(json.loads(line))
        self.closed.set()
        self._requests.put(None)
        # The main thread may be waiting on a cluster that does not answer.
        threading.Timer(5, os._exit, [1]).start()

    def receive(self) -> Any:
        """None once the other end has gone."""
        return self._requests.get()

    def send(self, message: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def fail(self, error: str, note: str | None = None) -> None:
        self.send({"error": error, "note": note})


def _from_hex(texts: list[str]) -> list[str]:
    return [os.fsdecode(bytes.fromhex(text)) for text in texts]


def _serve(channel: _Channel) -> None:
    if not (first := channel.receive()):
        return
    if (first["format"], first["version"]) != (FORMAT, __version__):
        channel.fail(
            f"this is perf-explore {first['version']}, but {sys.executable} has "
            f"perfopt {__version__}",
            "run the perf-explore that the package installs",
        )
        return
    try:
        from ._cluster import Cluster, ClusterError
    except ModuleNotFoundError as error:
        channel.fail(
            f"--scheduler needs Dask, and {sys.executable} has no '{error.name}'",
            f"run: {sys.executable} -m pip install 'dask[distributed]'",
        )
        return
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")

    with contextlib.ExitStack() as stack:
        try:
            cluster = Cluster(
                first["scheduler"], first["build"], _from_hex(first["arguments"])
            )
            stack.callback(cluster.close)
            channel.send({})
            while batch := channel.receive():
                cluster.send_inputs(_from_hex(batch["files"]))
                for answer in cluster.evaluate(
                    batch["points"], batch.get("front"), channel.closed.is_set
                ):
                    channel.send(answer)
        except ClusterError as error:
            channel.fail(*error.args)
        except Exception as error:
            channel.fail(f"the run on the Dask cluster failed: {error}")


if __name__ == "__main__":
    _serve(_Channel())
    # Dask's threads would hold up an ordinary exit.
    os._exit(0)
