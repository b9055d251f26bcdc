"""Results to and from the layout that docs/format.md describes. Every version must keep opening."""

import io
import json
from functools import lru_cache

import h5py
import numpy as np

from .. import __version__
from ..counts import ranges
from ..counts.histogram import Histogram
from ..counts.results import PointResult, Results
from ..model.statistics import STATISTICS, Counted
from ..model.stream import STREAM_VERSION, critical_bin_edges
from ..model.workload import BuiltInWorkload, ListedWorkload, Workload
from .points import read_points, write_points
from .tables import Columns, read_by_point, read_rows, text, write_by_point, write_table

FORMAT_NAME = "gpuperc"
# The newest that this release reads. A file is stamped with the oldest that can express it.
FORMAT_VERSION = 2

# HDF5 1.10 is the first to put a checksum on all of its own structures.
_HDF5_VERSIONS = ("v110", "v110")


def encode(results: Results) -> bytes:
    """The whole file. It is built in memory because HDF5 does not survive a failed write."""
    workloads = tuple(dict.fromkeys(entry.point.workload for entry in results.points))
    image = io.BytesIO(_workload_image(workloads, tuple(map(id, workloads))))
    with h5py.File(image, "r+", libver=_HDF5_VERSIONS) as file:
        file.attrs["format"] = np.bytes_(FORMAT_NAME)
        file.attrs["format_version"] = max(
            (entry.point.format_version for entry in results.points), default=1
        )
        file.attrs["stream_version"] = STREAM_VERSION
        file.attrs["written_by"] = np.bytes_(f"gpuperc {__version__}")
        file.attrs["seed"] = np.bytes_(str(results.seed))
        write_points(file, results.points, workloads)
        write_table(file.create_group("devices"), {"name": text(results.devices)})
        write_table(file.create_group("commands"), {"command": text(results.commands)})
        spans = [(i, *span) for i, entry in enumerate(results.points) for span in entry.ranges]
        columns = np.array(spans, np.int64).reshape(-1, 3).T
        write_table(file.create_group("ranges"), dict(zip(("point", "start", "stop"), columns, strict=True)))
        for path, parts in _statistic_tables(results.points).items():
            write_by_point(file.create_group(path), parts)
    return image.getvalue()


def decode(file: h5py.File) -> Results:
    """Raises one of Python's own errors where the file is not consistent."""
    seed = int(file.attrs["seed"])
    entries = read_points(file, _read_workloads(file), seed)
    for entry, spans in zip(
        entries, read_by_point(file["ranges"], len(entries), "start", "stop"), strict=True
    ):
        entry.ranges = tuple(zip(spans["start"].tolist(), spans["stop"].tolist(), strict=True))
    for name in dict.fromkeys(name for entry in entries for name in entry.point.statistics):
        _read_statistic(file, name, entries)
    for index, (entry, (trials,)) in enumerate(zip(entries, read_rows(file, "trials"), strict=True)):
        if not _adds_up(entry, trials):
            raise ValueError(f"the counts of point {index} do not add up to its trials")
    devices = [name for (name,) in read_rows(file["devices"], "name")]
    return Results(seed, entries, devices, [line for (line,) in read_rows(file["commands"], "command")])


@lru_cache(maxsize=1)
def _workload_image(workloads: tuple[Workload, ...], _objects: tuple[int, ...]) -> bytes:
    """A file of the workloads alone, which a run compresses once. Equal workloads may differ in labels."""
    image = io.BytesIO()
    with h5py.File(image, "w", libver=_HDF5_VERSIONS) as file:
        columns = {
            "name": text([workload.name for workload in workloads]),
            "listed": np.array([not isinstance(workload, BuiltInWorkload) for workload in workloads], "i1"),
            "K": np.array([workload.K for workload in workloads], np.int64),
            "inputs": np.array([workload.inputs for workload in workloads], np.int64),
            "seed": text([str(getattr(workload, "seed", 0)) for workload in workloads]),
        }
        write_table(file.create_group("workloads"), columns)
        for index in np.flatnonzero(columns["listed"]):
            workload = workloads[index]
            labels = np.frombuffer(json.dumps(list(workload.labels)).encode(), np.uint8)
            write_table(file.create_group(f"functions/{index}"), {"message": workload.functions.ravel()})
            write_table(file.create_group(f"labels/{index}"), {"json": labels})
    return image.getvalue()


def _statistic_tables(entries: list[PointResult]) -> dict[str, dict[int, Columns]]:
    tables: dict[str, dict[int, Columns]] = {}
    for index, entry in enumerate(entries):
        for name in entry.point.statistics:
            histogram = entry.histograms.get(name, Histogram())
            columns: Columns = {"value": histogram.values, "count": histogram.counts}
            if name == "critical":
                columns["low"], columns["high"] = critical_bin_edges(entry.point, histogram.values)
            tables.setdefault(f"histograms/{name}", {})[index] = columns
            if name in entry.kept:
                kept = {"trial": entry.kept["trial"], "value": entry.kept[name]}
                tables.setdefault(f"kept/{name}", {})[index] = kept
    return tables


def _read_workloads(file: h5py.File) -> list[Workload]:
    workloads: list[Workload] = []
    for index, row in enumerate(read_rows(file["workloads"], "name", "listed", "K", "inputs", "seed")):
        name, listed, K, inputs, seed = row
        if not listed:
            workloads.append(Workload.built_in(name, K, inputs, int(seed)))
            continue
        table = file[f"functions/{index}/message"][:].reshape(K, inputs)
        labels = json.loads(file[f"labels/{index}/json"][:].tobytes())
        if table.min() < 0 or table.max() >= len(labels):
            raise ValueError(f"workload {index} names a message that it does not have")
        workloads.append(ListedWorkload(name, table, labels))
    return workloads


def _read_statistic(file: h5py.File, name: str, entries: list[PointResult]) -> None:
    counted = read_by_point(file[f"histograms/{name}"], len(entries), "value", "count")
    for entry, bins in zip(entries, counted, strict=True):
        if name in entry.point.statistics:
            entry.histograms[name] = Histogram(bins["value"], bins["count"])
    if f"kept/{name}" in file:
        kept = read_by_point(file[f"kept/{name}"], len(entries), "trial", "value")
        for entry, rows in zip(entries, kept, strict=True):
            if len(rows["trial"]):
                entry.kept |= {"trial": rows["trial"], name: rows["value"]}


def _adds_up(entry: PointResult, trials: int) -> bool:
    if entry.ranges != ranges.union(entry.ranges) or entry.trials != trials:
        return False
    for name, histogram in entry.histograms.items():
        if (histogram.counts <= 0).any() or (np.diff(histogram.values, prepend=-1) <= 0).any():
            return False
        counted = STATISTICS[name].counted
        if counted is Counted.EVERY_TRIAL and histogram.total != trials:
            return False
        if counted is not Counted.EVERY_RUNG and histogram.total > trials:
            return False
    return True
