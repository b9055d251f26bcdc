"""Child processes for the solvers of costs, which hold the GIL too much for threads to fill many cores.

multiprocessing would run the caller's script again, and its children would outlive a `kill -9`.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress

from ...backends import open_backends
from ...engine.batch import Batch, BatchResult, WorkerLost, run_batch

PROCESS_BYTES = 300 * 2**20
"""What Python, numba and SciPy take in each child."""


class SolverProcess:
    """Runs one thread's batches. The child starts with the first of them, and again if it has died."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, batch: Batch) -> BatchResult:
        child = self._child = self._child or _start()
        assert child.stdin and child.stdout
        try:
            child.stdin.write(pickle.dumps(batch))
            child.stdin.flush()
            reply: BatchResult | Exception = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise WorkerLost from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def interrupt(self) -> None:
        """May be called from any thread."""
        if child := self._child:
            child.kill()

    def close(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(OSError), child:
                child.kill()


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": _search_path(), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # Ctrl-C is for the parent
    )


def _search_path() -> str:
    """The parent's search path, so that the child runs the same gpuperc."""
    return os.pathsep.join(map(os.path.abspath, sys.path))


def serve() -> None:
    """The child's whole life."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # HiGHS sometimes prints
    batches: queue.SimpleQueue[Batch] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                batches.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the parent has gone, perhaps in the middle of a long trial

    threading.Thread(target=listen, daemon=True).start()
    cpu = open_backends("cpu")[0][0]
    while True:
        reply: BatchResult | Exception
        try:
            reply = run_batch(cpu, batches.get())
        except Exception as error:
            reply = error
        try:
            replies.write(pickle.dumps(reply))
            replies.flush()
        except BrokenPipeError:
            os._exit(0)
