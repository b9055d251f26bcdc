"""Lanes: the places that batches go. The scheduler cannot tell a local lane from a Dask worker's."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Protocol

from ...backends import Backend, open_backends
from ...engine import trials as engine
from ...engine.batch import Batch, Counted, run_batch
from ...errors import GpupercError
from ...machine import host_memory
from ...model.point import Point
from ...terminal import counted, memory_text
from .processes import PROCESS_BYTES, SolverProcess

CPU_BATCH_SECONDS = 0.25
GPU_BATCH_SECONDS = 0.5
# A process takes a second or two to start, which a short run would not repay.
SOLVING_BEFORE_A_PROCESS = 3.0


@dataclass(frozen=True)
class Role:
    """Lanes with equal roles take the same points, and each of their threads is equally fast."""

    device: str
    samples: bool = True
    """Whether it takes the points that only kernels work on."""
    solves: bool = True
    """Whether it takes the points with costs that the CPU solves."""

    def takes(self, point: Point) -> bool:
        return self.solves if point.solver_costs else self.samples


@dataclass(eq=False)
class Lane:
    role: Role
    threads: int
    batch_seconds: float
    submit: Callable[[Batch], Future[Counted]]
    load: int = 0
    """The work in flight, in the scheduler's slots."""
    largest_batch: dict[Point, int] = field(default_factory=dict)
    """For the points at which the device ran short of memory."""


class Pool(Protocol):
    def lanes(self) -> list[Lane]:
        """Those that exist now. Raises GpupercError when there can be no more."""

    def news(self) -> list[str]:
        """What the user should hear about the devices, each line once."""

    def close(self) -> None:
        """Does not wait for batches in flight."""


@dataclass
class Station:
    """A backend of one machine, and the share of the work that it gets."""

    backend: Backend
    role: Role
    threads: int
    memory: int
    """The least bytes that its largest point needs."""
    too_large: list[Point] = field(default_factory=list)
    """Points that must go to another of the machine's GPUs."""

    @property
    def description(self) -> str:
        on_cpu = self.backend.name == "cpu"
        threads = f", {counted(self.threads, 'thread')}" if on_cpu else ""
        memory = f"{'workspace' if on_cpu else 'host memory'} {memory_text(self.memory)}"
        purpose = "" if self.role.samples else ", for the points with solver costs"
        return f"{self.role.device}{threads}{purpose} ({memory})"


def open_stations(
    points: Sequence[Point], choice: str, devices: Sequence[int] | str | None, threads: int
) -> tuple[list[Station], str | None]:
    """This machine's backends, checked to have room for each point; and why `auto` fell back, if it did."""
    backends, fallback = open_backends(choice, devices)
    on_gpus = backends[0].name == "cuda"
    for_gpus = [point for point in points if on_gpus and not point.solver_costs]
    for_cpu = [point for point in points if not on_gpus or point.solver_costs]
    stations = _gpu_stations(backends, for_gpus) if for_gpus else []
    if for_cpu:
        cpu = open_backends("cpu")[0][0] if on_gpus else backends[0]
        largest = max(for_cpu, key=lambda point: memory_of(cpu, point))
        # Solvers have limits of their own.
        for point in [*(point for point in for_cpu if point.solver_costs), largest]:
            engine.check_memory(cpu, point)
        while threads > 1 and not _fits(cpu, largest, threads):
            threads -= max(1, threads // 8)
        memory = threads * memory_of(cpu, largest)
        stations.append(Station(cpu, Role(f"cpu: {cpu.device}", samples=not on_gpus), threads, memory))
    return stations, fallback


def memory_of(backend: Backend, point: Point) -> int:
    """Bytes for one call."""
    if not point.solver_costs:
        return backend.memory(point)
    from ... import costs

    return backend.memory(point) + costs.memory(point)


class LocalPool:
    """This machine's GPUs, or its cores."""

    def __init__(self, stations: list[Station], fallback: str | None) -> None:
        self._news = [*filter(None, [fallback]), *(f"On {station.description}." for station in stations)]
        self._crews = [_Crew(station) for station in stations]
        self._lanes = [crew.lane for crew in self._crews]

    def lanes(self) -> list[Lane]:
        return self._lanes

    def news(self) -> list[str]:
        news, self._news = self._news, []
        return news

    def close(self) -> None:
        for crew in self._crews:
            crew.dismiss()


class _Crew:
    """Daemon threads. ThreadPoolExecutor's would hold up Python's exit until a long trial ends."""

    def __init__(self, station: Station) -> None:
        seconds = GPU_BATCH_SECONDS if station.backend.name == "cuda" else CPU_BATCH_SECONDS
        self.lane = Lane(station.role, station.threads, seconds, self._submit)
        self.lane.largest_batch = dict.fromkeys(station.too_large, 0)
        self._backend = station.backend
        self._jobs: queue.SimpleQueue[tuple[Batch, Future[Counted]] | None] = queue.SimpleQueue()
        self._dismissed = False
        # One thread always works in this process, and so do those that half of the memory cannot move out.
        room = (host_memory() - station.memory) // (2 * PROCESS_BYTES)
        self._processes = [SolverProcess() for _ in range(min(station.threads - 1, room))]
        for started, process in zip_longest(range(station.threads), self._processes):
            try:
                threading.Thread(target=self._work, args=[process], name="gpuperc", daemon=True).start()
            except RuntimeError:
                self.dismiss()
                raise GpupercError(
                    f"the system started only {started} of {station.threads} threads: lower --threads"
                ) from None

    def dismiss(self) -> None:
        self._dismissed = True
        for _ in range(self.lane.threads):
            self._jobs.put(None)
        for process in self._processes:
            process.interrupt()

    def _submit(self, batch: Batch) -> Future[Counted]:
        future: Future[Counted] = Future()
        self._jobs.put((batch, future))
        return future

    def _work(self, process: SolverProcess | None) -> None:
        solving = 0.0
        while (job := self._jobs.get()) and not self._dismissed:
            batch, future = job
            try:
                if process and batch.point.solver_costs and solving >= SOLVING_BEFORE_A_PROCESS:
                    counts = process.run(batch)
                else:
                    counts = run_batch(self._backend, batch)
            except Exception as error:
                future.set_exception(error)
            else:
                # The cap leaves out the wait for a compiler.
                solving += min(counts.seconds, 1.0) if batch.point.solver_costs else 0
                future.set_result(counts)
        if process:
            process.close()


def _gpu_stations(gpus: list[Backend], points: list[Point]) -> list[Station]:
    stations = []
    for gpu in gpus:
        too_large = [point for point in points if not _fits(gpu, point)]
        role = Role(f"cuda: {gpu.device}", solves=False)
        stations.append(Station(gpu, role, 1, max(map(gpu.memory, points)), too_large))
    for point in stations[0].too_large:
        if all(point in station.too_large for station in stations):
            engine.check_memory(gpus[0], point)
    return stations


def _fits(backend: Backend, point: Point, calls: int = 1) -> bool:
    try:
        engine.check_memory(backend, point, calls)
    except GpupercError:
        return False
    return True
