"""Workers on a Dask cluster. They get points and send back counts, so they need no shared disk."""

import logging
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from ...errors import GpupercError
from ...model.point import Point
from ...model.workload import ListedWorkload, Workload
from . import Worker
from . import dask_remote as remote

try:
    import distributed

    from .dask_process import SHORTEST_BATCH_SECONDS, DaskWorker
except ImportError:
    raise GpupercError(
        "a Dask scheduler needs the distributed package: install gpuperc's `dask` extra"
    ) from None

CONNECT_SECONDS = 5
_SYNC_SECONDS = 0.3
# A task costs the scheduler some milliseconds, so batches lengthen on a cluster of very many threads.
_BATCH_SECONDS_PER_THREAD = 0.01


class ClusterPool:
    """Tasks are pinned to workers that have been checked. A thread watches for those that come and go."""

    def __init__(self, scheduler: Any, points: list[Point], backend: str) -> None:
        self._on_close = ExitStack()
        if isinstance(scheduler, str):
            scheduler = self._on_close.enter_context(_own_client(scheduler))
        if not isinstance(scheduler, distributed.Client):
            raise GpupercError(f"scheduler must be an address or a distributed.Client, not {scheduler!r}")
        self._client: Any = scheduler
        self._points = _without_labels(points)
        self._backend = backend
        self._processes: dict[str, DaskWorker] = {}
        self._messages: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._failure: str | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="gpuperc", daemon=True).start()

    def workers(self) -> list[Worker]:
        processes = list(self._processes.values())
        if self._failure:
            raise GpupercError(self._failure)
        if processes and all(process.refusal for process in processes):
            raise GpupercError(
                f"every Dask worker was refused: {processes[0].address} {processes[0].refusal}"
            )
        workers = [worker for process in processes for worker in process.workers]
        threads = sum(worker.threads for worker in workers)
        for worker in workers:
            worker.batch_seconds = max(SHORTEST_BATCH_SECONDS, _BATCH_SECONDS_PER_THREAD * threads)
        return workers

    def retire(self, worker: Worker, error: Exception) -> None:
        for process in list(self._processes.values()):
            if worker in process.workers:
                process.refuse(f"cannot go on: {error}")

    def take_messages(self) -> list[str]:
        return [self._messages.get() for _ in range(self._messages.qsize())]

    def close(self) -> None:
        self._closed.set()
        for process in list(self._processes.values()):
            process.leave()
        self._on_close.close()

    def _watch(self) -> None:
        waiting = False
        while not self._closed.is_set():
            try:
                threads_at = self._client.nthreads()
            except Exception as error:
                self._failure = f"lost the Dask scheduler ({error}); the same command resumes the run"
                return
            self._sync_workers(threads_at)
            if not threads_at and not waiting:
                self._messages.put("Waiting for Dask workers.")
            waiting = not threads_at
            self._closed.wait(_SYNC_SECONDS)

    def _sync_workers(self, threads_at: dict[str, int]) -> None:
        for address, process in list(self._processes.items()):
            if address not in threads_at:
                self._processes.pop(address).leave()
                self._messages.put(f"Worker {address} left; its unfinished trials go to the others.")
            elif process.gone and not process.refusal:
                self._processes.pop(address).leave()  # it gets a new handshake
        for address in threads_at.keys() - self._processes.keys():
            process = DaskWorker(self._client, address, self._messages.put)
            self._processes[address] = process
            setup = remote.WorkerSetup(self._points, self._backend, threads_at[address], remote.versions())
            threading.Thread(target=process.handshake, args=[setup], name="gpuperc", daemon=True).start()


@contextmanager
def _own_client(address: str) -> Iterator[Any]:
    """A client for one run. Dask's log is silent meanwhile, as the run reports failures itself."""
    with ExitStack() as restore:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        client = _connect(address)
        yield client
        with suppress(Exception):  # the counts are safe, whatever has become of the scheduler
            client.close(timeout=1)


def _connect(address: str) -> Any:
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
    """The same points, with less to send."""
    bare: dict[Workload, Workload] = {
        workload: ListedWorkload(workload.name, workload.functions, range(workload.m))
        for workload in {point.workload for point in points}
        if isinstance(workload, ListedWorkload)
    }
    return [
        replace(point, workload=bare[point.workload]) if point.workload in bare else point for point in points
    ]
