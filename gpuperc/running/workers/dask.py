"""Lanes on Dask workers. They get points and send back counts, so they need no shared disk."""

import logging
import pydoc
import queue
import threading
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ...engine.batch import Batch, Counted, WorkerLost
from ...errors import GpupercError
from ...model.point import Point
from ...model.stream import STREAM_VERSION
from ...model.workload import ListedWorkload, Workload
from . import dask_remote as remote
from .local import Lane, Role

try:
    import distributed
except ImportError:
    raise GpupercError(
        "a Dask scheduler needs the distributed package: install gpuperc's `dask` extra"
    ) from None

CONNECT_SECONDS = 5
_ROLL_CALL_SECONDS = 0.3
_BATCH_SECONDS = 1.0
# A task costs the scheduler some milliseconds, so batches lengthen on a cluster of very many threads.
_BATCH_SECONDS_A_THREAD = 0.01


class ClusterPool:
    """Tasks are pinned to workers that have been checked. A thread watches for those that come and go."""

    def __init__(self, scheduler: Any, points: list[Point], backend: str) -> None:
        self._owns_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._owns_client else scheduler
        if not isinstance(self._client, distributed.Client):
            raise GpupercError(f"scheduler must be an address or a distributed.Client, not {scheduler!r}")
        self._points, self._backend = points, backend
        self._workers: dict[str, _Worker] = {}
        self._news: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._failure: str | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="gpuperc", daemon=True).start()

    def lanes(self) -> list[Lane]:
        workers = list(self._workers.values())
        if self._failure:
            raise GpupercError(self._failure)
        if workers and all(worker.refusal for worker in workers):
            raise GpupercError(f"every Dask worker was refused: {workers[0].address} {workers[0].refusal}")
        lanes = [lane for worker in workers for lane in worker.lanes]
        seconds = max(_BATCH_SECONDS, _BATCH_SECONDS_A_THREAD * sum(lane.threads for lane in lanes))
        for lane in lanes:
            lane.batch_seconds = seconds
        return lanes

    def news(self) -> list[str]:
        return [self._news.get() for _ in range(self._news.qsize())]

    def close(self) -> None:
        self._closed.set()
        for worker in list(self._workers.values()):
            worker.leave()
        if self._owns_client:
            with suppress(Exception):  # the counts are safe, whatever has become of the scheduler
                self._client.close(timeout=1)

    def _watch(self) -> None:
        waiting = False
        while not self._closed.is_set():
            try:
                present = self._client.nthreads()
            except Exception as error:
                self._failure = f"lost the Dask scheduler ({error}); the same command resumes the run"
                return
            self._call_roll(present)
            if not present and not waiting:
                self._news.put("Waiting for Dask workers.")
            waiting = not present
            self._closed.wait(_ROLL_CALL_SECONDS)

    def _call_roll(self, present: dict[str, int]) -> None:
        for address, worker in list(self._workers.items()):
            if address not in present or worker.gone:
                self._workers.pop(address).leave()
                if address not in present:
                    self._news.put(f"Worker {address} left; its unfinished trials go to the others.")
        for address in present.keys() - self._workers.keys():
            worker = self._workers[address] = _Worker(self._client, address)
            arguments = (self._points, self._backend, present[address], self._news)
            threading.Thread(target=worker.greet, args=arguments, name="gpuperc", daemon=True).start()


class _Worker:
    def __init__(self, client: Any, address: str) -> None:
        self.address = address
        self.lanes: list[Lane] = []
        self.refusal: str | None = None
        self.gone = False
        self._client = client
        self._pending: dict[Future[Any], Any] = {}

    def greet(self, points: list[Point], backend: str, threads: int, news: queue.SimpleQueue[str]) -> None:
        """Checks the worker, and sends it the points once. Its lanes appear when it is ready."""
        try:
            # This task uses only Python's own library, so it runs whatever is installed there.
            version = self._call(pydoc.locate, "gpuperc.model.stream.STREAM_VERSION").result()
            if version != STREAM_VERSION:
                found = "has no gpuperc" if version is None else f"has stream version {version}"
                raise GpupercError(f"{found}, and this run needs stream version {STREAM_VERSION}")
            parcel = remote.Parcel(_without_labels(points), backend, threads, STREAM_VERSION)
            sent = self._client.scatter(parcel, workers=[self.address], hash=False, direct=False)
            stations = self._call(remote.describe, sent).result()
        except (WorkerLost, OSError):
            self.gone = True
        except Exception as error:
            self.refusal = str(error) if str(error).startswith("has ") else f"cannot take part: {error}"
            news.put(f"Worker {self.address} is refused: it {self.refusal}.")
        else:
            places = {point: place for place, point in enumerate(points)}
            for number, (role, count, description) in enumerate(stations):
                news.put(f"Worker {self.address} joins with {description}.")
                self._add_lane(role, count, partial(self._submit, sent, number, places))

    def leave(self) -> None:
        self.gone, self.lanes = True, []
        for future in list(self._pending):
            if self._pending.pop(future, None) is not None:
                future.set_exception(WorkerLost())

    def _add_lane(self, role: Role, threads: int, submit: Any) -> None:
        self.lanes = [*self.lanes, Lane(role, threads, _BATCH_SECONDS, submit)]

    def _submit(self, sent: Any, station: int, places: dict[Point, int], batch: Batch) -> Future[Counted]:
        return self._call(
            remote.work, sent, station, places.get(batch.point, batch.point), batch.ranges, batch.keep
        )

    def _call(self, function: Any, *arguments: Any) -> Future[Any]:
        """A plain future, which also ends if the worker leaves: Dask would wait for it for ever."""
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
            outcome = partial(future.set_result, task.result())
        except (CancelledError, OSError, distributed.KilledWorker):
            self.leave()
            return
        except Exception as error:
            outcome = partial(future.set_exception, error)
        if self._pending.pop(future, None) is not None:
            outcome()


def _connect(address: str) -> Any:
    for logger in ("distributed", "distributed.client"):  # each has a level of its own
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    client: Future[Any] = Future()

    def connect() -> None:
        try:
            client.set_result(distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except Exception as error:
            client.set_exception(error)

    # Dask's own timeout does not cover a port that accepts the connection and then says nothing.
    threading.Thread(target=connect, name="gpuperc", daemon=True).start()
    try:
        return client.result(CONNECT_SECONDS + 1)
    except Exception as error:
        cause = str(error) or "it does not answer"
        raise GpupercError(f"cannot reach a Dask scheduler at {address}: {cause}") from None


def _without_labels(points: list[Point]) -> list[Point]:
    bare: dict[Workload, Workload] = {
        workload: ListedWorkload(workload.name, workload.functions, range(workload.m))
        for workload in {point.workload for point in points}
        if isinstance(workload, ListedWorkload)
    }
    return [replace(point, workload=bare.get(point.workload, point.workload)) for point in points]
