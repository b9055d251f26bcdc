"""What runs on a Dask worker."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...counts.ranges import Ranges
from ...engine.batch import Batch, BatchResult
from ...errors import GpupercError
from ...model import statistics, stream
from ...model.point import Point
from . import WorkerKind
from .devices import Device, open_devices


def versions() -> tuple[int, int]:
    """Those of the random streams and of the solvers. Workers that differ in either give other counts."""
    return stream.STREAM_VERSION, statistics.SOLVER_VERSION


@dataclass
class WorkerSetup:
    """It stays in the worker's memory for the run, so workloads travel and backends open only once."""

    points: list[Point]
    backend: str
    threads: int
    versions: tuple[int, int]

    @cached_property
    def devices(self) -> list[Device]:
        return open_devices(self.points, self.backend, None, self.threads)[0]

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        # Dask may move or spill it, and an open backend cannot travel.
        return WorkerSetup, (self.points, self.backend, self.threads, self.versions)


def describe(setup: WorkerSetup) -> list[tuple[WorkerKind, int, str]]:
    return [(device.kind, device.threads, device.description) for device in setup.devices]


def work(setup: WorkerSetup, device: int, point: Point | int, trials: Ranges, keep: bool) -> BatchResult:
    """A point of the setup is given by its index there."""
    # Another process may have taken over a checked worker's address.
    if setup.versions != versions():
        raise GpupercError("a Dask worker changed to another version of gpuperc during the run")
    point = setup.points[point] if isinstance(point, int) else point
    return setup.devices[device].run(Batch(point, trials, keep))
