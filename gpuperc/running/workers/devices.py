"""One machine's backends, and how a run stays within that machine's memory."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ...backends import Backend, open_backends
from ...engine import trials as engine
from ...engine.batch import Batch, BatchResult, run_batch
from ...errors import GpupercError
from ...machine import threads_that_fit
from ...model.point import Point
from ...model.workload import Workload
from ...terminal import counted, memory_text
from . import WorkerKind

IDLE_TABLE_BYTES = 128 * 2**20
"""The tables of workloads that no batch is using are kept up to this size, and else built again."""


class Device:
    """A backend, and the share of the work that it gets. Any thread may call `run`."""

    def __init__(self, backend: Backend, kind: WorkerKind, threads: int, memory: int) -> None:
        self.backend = backend
        self.kind = kind
        self.threads = threads
        self.memory = memory
        """About how many bytes of the host's memory its points need."""
        self.too_large: list[Point] = []
        """Points that must go to another of the machine's GPUs."""
        self._tables = _Tables()
        self._calls_allowed = threads
        self._calls = 0
        self._call_ended = threading.Condition()

    @property
    def description(self) -> str:
        on_cpu = self.backend.name == "cpu"
        threads = f", {counted(self.threads, 'thread')}" if on_cpu else ""
        memory = f"{'workspace' if on_cpu else 'host memory'} {memory_text(self.memory)}"
        purpose = (
            "" if self.kind.runs_kernels else ", for the rare tails and solver costs, which have no GPU code"
        )
        return f"{self.kind.device}{threads}{purpose} ({memory})"

    def run(self, batch: Batch) -> BatchResult:
        """Where memory runs out, it tries again with fewer batches at once, down to one."""
        while True:
            with self._call() as calls_allowed, self._tables.in_use(batch.point):
                try:
                    return run_batch(self.backend, batch)
                except MemoryError:
                    if calls_allowed == 1:
                        raise
                    self._calls_allowed = max(1, min(self._calls_allowed, self._calls) - 1)

    @contextmanager
    def _call(self) -> Iterator[int]:
        with self._call_ended:
            self._call_ended.wait_for(lambda: self._calls < self._calls_allowed)
            self._calls += 1
            calls_allowed = self._calls_allowed
        try:
            yield calls_allowed
        finally:
            with self._call_ended:
                self._calls -= 1
                self._call_ended.notify()


class _Tables:
    """Frees the tables of the workloads that have been idle longest, so that a sweep never holds them all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # By id, because equal workloads that are two objects have tables of their own.
        self._users: Counter[int] = Counter()
        self._idle: dict[int, tuple[Workload, int]] = {}
        self._idle_bytes = 0

    @contextmanager
    def in_use(self, point: Point) -> Iterator[None]:
        key = id(point.workload)
        with self._lock:
            self._users[key] += 1
            self._idle_bytes -= self._idle.pop(key, (None, 0))[1]
            # Freeing waits until now, so that one large workload keeps its tables from batch to batch.
            while self._idle_bytes > IDLE_TABLE_BYTES:
                oldest, size = self._idle.pop(next(iter(self._idle)))
                self._idle_bytes -= size
                oldest.forget()
        try:
            yield
        finally:
            with self._lock:
                self._users -= Counter([key])
                if key not in self._users:
                    size = point.method.table_bytes(point)
                    self._idle[key] = point.workload, size
                    self._idle_bytes += size


def open_devices(
    points: Sequence[Point], choice: str, gpus: Sequence[int] | str | None, threads: int
) -> tuple[list[Device], str | None]:
    """This machine's backends, checked to have room for each point; and why `auto` fell back, if it did."""
    backends, fallback = open_backends(choice, gpus)
    on_gpus = backends[0].name == "cuda"
    for_gpus = [point for point in points if on_gpus and not engine.runs_on_the_cpu(point)]
    for_cpu = [point for point in points if not on_gpus or engine.runs_on_the_cpu(point)]
    devices = _gpu_devices(backends, for_gpus) if for_gpus else []
    if for_cpu:
        cpu = open_backends("cpu")[0][0] if on_gpus else backends[0]
        largest = max(for_cpu, key=lambda point: engine.memory_per_call(cpu, point))
        # Solvers have limits of their own.
        for point in [*filter(engine.runs_on_the_cpu, for_cpu), largest]:
            engine.check_memory(cpu, point)
        threads = threads_that_fit(threads, engine.memory_per_call(cpu, largest))
        memory = threads * engine.memory_per_call(cpu, largest) + _idle_table_bytes(for_cpu)
        devices.append(
            Device(cpu, WorkerKind(f"cpu: {cpu.device}", runs_kernels=not on_gpus), threads, memory)
        )
    return devices, fallback


def _idle_table_bytes(points: list[Point]) -> int:
    sizes = {point.workload: point.method.table_bytes(point) for point in points}.values()
    return min(sum(sizes) - max(sizes), IDLE_TABLE_BYTES)


def _gpu_devices(gpus: list[Backend], points: list[Point]) -> list[Device]:
    devices = []
    for gpu in gpus:
        memory = max(map(gpu.memory, points)) + _idle_table_bytes(points)
        device = Device(gpu, WorkerKind(f"cuda: {gpu.device}", runs_solvers=False), threads=1, memory=memory)
        device.too_large = [point for point in points if not _fits(gpu, point)]
        devices.append(device)
    for point in devices[0].too_large:
        if all(point in device.too_large for device in devices):
            engine.check_memory(gpus[0], point)
    return devices


def _fits(gpu: Backend, point: Point) -> bool:
    try:
        engine.check_memory(gpu, point)
    except GpupercError:
        return False
    return True
