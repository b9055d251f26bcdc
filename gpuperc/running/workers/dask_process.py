"""The client's view of one Dask worker process: the handshake, and the tasks that are pinned to it."""

import pydoc
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any

import distributed

from ...engine.batch import Batch, BatchResult, WorkerLost
from ...model.point import Point
from . import Worker
from . import dask_remote as remote

SHORTEST_BATCH_SECONDS = 1.0
_VERSION_NAMES = {
    "stream": "gpuperc.model.stream.STREAM_VERSION",
    "solver": "gpuperc.model.statistics.SOLVER_VERSION",
}


class DaskWorker:
    def __init__(self, client: Any, address: str, tell: Callable[[str], None]) -> None:
        self.address = address
        self.workers: list[Worker] = []
        """One for its GPU and one for its CPU, as the points need them, once the handshake is done."""
        self.refusal: str | None = None
        self.gone = False
        self._client = client
        self._tell = tell
        self._pending: dict[Future[Any], Any] = {}

    def handshake(self, setup: remote.WorkerSetup) -> None:
        """Checks the worker, and sends it the points once."""
        try:
            if mismatch := self._version_mismatch():
                self.refuse(mismatch)
                return
            sent = self._client.scatter(setup, workers=[self.address], hash=False, direct=False)
            devices = self._call(remote.describe, sent).result()
        except (WorkerLost, OSError):
            self.gone = True
        except Exception as error:
            self.refuse(f"cannot take part: {error}")
        else:
            index_of = {point: index for index, point in enumerate(setup.points)}
            workers = []
            for device, (kind, threads, description) in enumerate(devices):
                self._tell(f"Worker {self.address} joins with {description}.")
                submit = partial(self._submit, sent, device, index_of)
                workers.append(Worker(kind, threads, SHORTEST_BATCH_SECONDS, submit))
            self.workers = workers

    def refuse(self, reason: str) -> None:
        self.workers = []
        self.refusal = reason
        self._tell(f"Worker {self.address} is refused: it {reason}.")

    def leave(self) -> None:
        self.gone = True
        self.workers = []
        for future in list(self._pending):
            if self._pending.pop(future, None) is not None:
                future.set_exception(WorkerLost())

    def _version_mismatch(self) -> str | None:
        for (kind, name), needed in zip(_VERSION_NAMES.items(), remote.versions(), strict=True):
            # This task uses only Python's own library, so it runs whatever is installed there.
            found = self._call(pydoc.locate, name).result()
            if found is None:
                return "has no gpuperc, or an older one"
            if found != needed:
                return f"has {kind} version {found}, and this run needs {kind} version {needed}"
        return None

    def _submit(
        self, setup: Any, device: int, index_of: dict[Point, int], batch: Batch
    ) -> Future[BatchResult]:
        point = index_of.get(batch.point, batch.point)
        return self._call(remote.work, setup, device, point, batch.ranges, batch.keep)

    def _call(self, function: Any, *arguments: Any) -> Future[Any]:
        """A future that also ends if the worker leaves. Dask's own would wait for ever, and never retry."""
        future: Future[Any] = Future()
        try:
            task = self._client.submit(function, *arguments, workers=[self.address], pure=False)
        except (CancelledError, OSError, distributed.client.ClosedClientError):
            self.gone = True
            task = future
        self._pending[future] = task
        if self.gone:
            self.leave()
        else:
            task.add_done_callback(partial(self._finish, future))
        return future

    def _finish(self, future: Future[Any], task: Any) -> None:
        if future not in self._pending:
            return
        try:
            settle = partial(future.set_result, task.result())
        except (CancelledError, OSError, distributed.KilledWorker):
            self.leave()
            return
        except Exception as error:
            settle = partial(future.set_exception, error)
        if self._pending.pop(future, None) is not None:
            settle()
