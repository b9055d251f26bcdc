"""What runs on a Dask worker."""

from dataclasses import dataclass
from functools import cached_property

from ...counts.ranges import Ranges
from ...engine.batch import Batch, Counted, run_batch
from ...errors import GpupercError
from ...model import stream
from ...model.point import Point
from .local import Role, Station, open_stations


@dataclass
class Parcel:
    """It stays in the worker's memory for the run, so workloads travel and backends open only once."""

    points: list[Point]
    backend: str
    threads: int
    stream_version: int

    @cached_property
    def stations(self) -> list[Station]:
        return open_stations(self.points, self.backend, None, self.threads)[0]

    def __reduce__(self) -> tuple[type, tuple[list[Point], str, int, int]]:
        # Dask may move or spill it, and an open backend cannot travel.
        return Parcel, (self.points, self.backend, self.threads, self.stream_version)


def describe(parcel: Parcel) -> list[tuple[Role, int, str]]:
    return [(station.role, station.threads, station.description) for station in parcel.stations]


def work(parcel: Parcel, station: int, point: Point | int, trials: Ranges, keep: bool) -> Counted:
    """A point of the parcel is given by its place there."""
    # Another process may have taken over a checked worker's address.
    if parcel.stream_version != stream.STREAM_VERSION:
        raise GpupercError(f"a Dask worker changed to stream version {stream.STREAM_VERSION} during the run")
    point = parcel.points[point] if isinstance(point, int) else point
    return run_batch(parcel.stations[station].backend, Batch(point, trials, keep))
