"""Workers on this machine: one for each GPU, and one for the CPU's threads."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import zip_longest

from ...engine.batch import Batch, BatchResult, WorkerLost
from ...errors import GpupercError
from ...machine import host_memory
from ...model.point import Point
from . import Worker
from .devices import Device, open_devices
from .processes import PROCESS_BYTES, SolverProcess

CPU_BATCH_SECONDS = 0.25
GPU_BATCH_SECONDS = 0.5
# A process takes a second or two to start, which a short run would not repay.
SOLVING_BEFORE_A_PROCESS = 3.0


class LocalPool:
    def __init__(
        self, points: Sequence[Point], backend: str, gpus: Sequence[int] | str | None, threads: int
    ) -> None:
        devices, self.fallback = open_devices(points, backend, gpus, threads)
        self._points = points
        self._messages = [
            *filter(None, [self.fallback]),
            *(f"On {device.description}." for device in devices),
        ]
        self._threads_of = {threads.worker: threads for threads in map(_DeviceThreads, devices)}

    def workers(self) -> list[Worker]:
        return list(self._threads_of)

    def retire(self, worker: Worker, error: Exception) -> None:
        if worker in self._threads_of:
            self._threads_of.pop(worker).close()
            if not all(any(other.can_take(point) for other in self.workers()) for point in self._points):
                raise error
            self._messages.append(f"{error}. The other GPUs take its trials.")

    def take_messages(self) -> list[str]:
        messages = self._messages
        self._messages = []
        return messages

    def close(self) -> None:
        for threads in self._threads_of.values():
            threads.close()


class _DeviceThreads:
    """Daemon threads. ThreadPoolExecutor's would hold up Python's exit until a long trial ends."""

    def __init__(self, device: Device) -> None:
        seconds = GPU_BATCH_SECONDS if device.backend.name == "cuda" else CPU_BATCH_SECONDS
        self.worker = Worker(device.kind, device.threads, seconds, self._submit)
        self.worker.largest_batch = dict.fromkeys(device.too_large, 0)
        self._device = device
        self._batches: queue.SimpleQueue[tuple[Batch, Future[BatchResult]] | None] = queue.SimpleQueue()
        self._closed = False
        # One thread always solves in this process. The others get a child each, while half the memory lasts.
        room = (host_memory() - device.memory) // (2 * PROCESS_BYTES)
        self._processes = [SolverProcess() for _ in range(min(device.threads - 1, room))]
        for started, process in zip_longest(range(device.threads), self._processes):
            try:
                threading.Thread(target=self._work, args=[process], name="gpuperc", daemon=True).start()
            except RuntimeError:
                self.close()
                raise GpupercError(
                    f"the system started only {started} of {device.threads} threads: lower --threads"
                ) from None

    def close(self) -> None:
        self._closed = True
        for _ in range(self.worker.threads):
            self._batches.put(None)
        for process in self._processes:
            process.interrupt()
        self._device.backend.close()

    def _submit(self, batch: Batch) -> Future[BatchResult]:
        future: Future[BatchResult] = Future()
        self._batches.put((batch, future))
        return future

    def _work(self, process: SolverProcess | None) -> None:
        seconds_solving = 0.0
        while (queued := self._batches.get()) is not None:
            batch, future = queued
            try:
                if self._closed:
                    raise WorkerLost
                if process and batch.point.solver_costs and seconds_solving >= SOLVING_BEFORE_A_PROCESS:
                    result = process.run(batch)
                else:
                    result = self._device.run(batch)
            except Exception as error:
                future.set_exception(error)
            else:
                # The cap leaves out the wait for a compiler.
                seconds_solving += min(result.seconds, 1.0) if batch.point.solver_costs else 0
                future.set_result(result)
        if process:
            process.close()
        self._device.backend.close()  # a batch that outlasted `close` has taken memory on the card again
