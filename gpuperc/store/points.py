"""The file's table of points. A column that a file lacks means that column's default."""

import math
from itertools import pairwise
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ..counts.results import PointResult
from ..model.laws import NodeSets, PerMessage
from ..model.parameters import PARAMETERS
from ..model.point import Point
from ..model.workload import Workload
from .tables import Columns, read_rows, read_table, text, write_table

# What a file without these columns means. They never raise the format's version: a reader may ignore them.
_RECORD_DEFAULTS = {"witnessed": 0, "wanted_kept": 0, "solver_version": 1}


def write_points(file: h5py.File, entries: list[PointResult], workloads: tuple[Workload, ...]) -> None:
    points = [entry.point for entry in entries]
    row_of = {workload: row for row, workload in enumerate(workloads)}
    integers = {
        "workload": [row_of[point.workload] for point in points],
        "K": [point.K for point in points],
        "m": [point.m for point in points],
        "n": [point.n for point in points],
        "trials": [entry.trials for entry in entries],
        "wanted_trials": [entry.wanted_trials for entry in entries],
    }
    for name in ("witnessed", "wanted_kept"):
        if any(getattr(entry, name) for entry in entries):
            integers[name] = [getattr(entry, name) for entry in entries]
    if any(point.solver_costs for point in points):
        integers["solver_version"] = [entry.solver_version for entry in entries]
    columns: Columns = {name: np.array(column, np.int64) for name, column in integers.items()}
    columns["precision"] = np.array([entry.precision for entry in entries], np.float64)  # None becomes NaN
    for name, parameter in PARAMETERS.items():
        values = [getattr(point, name) for point in points]
        if parameter.format_version == 1 or any(value != parameter.default for value in values):
            columns[name] = _column(
                [parameter.cell(value) for value in values], parameter.cell(parameter.default)
            )
    write_table(file, columns, "point")
    _write_law_tables(file, points)


def read_points(file: h5py.File, workloads: list[Workload], seed: int) -> list[PointResult]:
    optional = [name for name in (*PARAMETERS, *_RECORD_DEFAULTS) if name in file]
    required = [name for name, parameter in PARAMETERS.items() if parameter.format_version == 1]
    names = list(dict.fromkeys(["workload", "n", "wanted_trials", "precision", *required, *optional]))
    law_tables = _read_law_tables(file)
    entries = []
    for cells in read_rows(file, *names):
        row: dict[str, Any] = _RECORD_DEFAULTS | dict(zip(names, cells, strict=True))
        parameters: dict[str, Any] = {
            name: law_tables.get((name, row[name])) or parameter.from_cell(row[name])
            for name, parameter in PARAMETERS.items()
            if name in row
        }
        entry = PointResult(
            Point(workloads[row["workload"]], row["n"], seed=seed, **parameters),
            histograms={},
            wanted_trials=row["wanted_trials"],
            precision=None if math.isnan(row["precision"]) else row["precision"],
            **{name: row[name] for name in _RECORD_DEFAULTS},
        )
        entries.append(entry)
    return entries


def _column(cells: list[Any], like: object) -> NDArray[Any]:
    return (
        text(cells)
        if isinstance(like, str)
        else np.array(cells, np.int64 if isinstance(like, int) else np.float64)
    )


def _write_law_tables(file: h5py.File, points: list[Point]) -> None:
    """A user's per-message values and node sets, so that the file can be resumed without their files."""
    tables = dict.fromkeys(point.per_message for point in points if point.per_message is not None)
    for index, table in enumerate(tables):
        write_table(_named_group(file, f"per_message_tables/{index}", table), {table.kind: table.values})
    listed = {point.node_sets: point.n for point in points if point.node_sets and point.node_sets.is_listed}
    for index, (sets, n) in enumerate(listed.items()):
        starts, nodes = sets.arrays(n)
        owners = np.repeat(np.arange(len(starts) - 1, dtype=np.uint32), np.diff(starts))
        write_table(_named_group(file, f"node_set_tables/{index}", sets), {"set": owners, "node": nodes})


def _named_group(file: h5py.File, path: str, table: PerMessage | NodeSets) -> h5py.Group:
    group = file.create_group(path)
    write_table(group.create_group("source"), {"name": text([table.name]), "identity": text([str(table)])})
    return group


def _read_law_tables(file: h5py.File) -> dict[tuple[str, Any], PerMessage | NodeSets]:
    """By the column and the cell that stand for each."""
    tables: dict[tuple[str, Any], PerMessage | NodeSets] = {}
    for group in file.get("per_message_tables", {}).values():
        kind = "p" if "p" in group else "replicas"
        table = PerMessage(kind, group[kind][:], read_rows(group["source"], "name")[0][0])
        tables["per_message", str(table)] = table
    for group in file.get("node_set_tables", {}).values():
        columns = read_table(group, "set", "node")
        starts = np.searchsorted(columns["set"], np.arange(int(columns["set"][-1]) + 2))
        members = [columns["node"][start:stop].tolist() for start, stop in pairwise(starts)]
        sets = NodeSets(members, read_rows(group["source"], "name")[0][0])
        tables["node_sets", str(sets)] = sets
    return tables
