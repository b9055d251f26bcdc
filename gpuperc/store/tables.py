"""Tables in HDF5: a group of equally long, checksummed columns that share a named dimension."""

from collections.abc import Mapping, Sequence
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

# netCDF's mark for a dimension with no coordinates, which xarray reads.
_BARE_DIMENSION = "This is a netCDF dimension but not a netCDF variable.{:10d}"
_CHUNK_ROWS = 1 << 16


def text(strings: Sequence[str]) -> NDArray[np.bytes_]:
    """Fixed-length UTF-8. HDF5 keeps variable-length strings in a heap that has no checksum."""
    encoded = np.array([string.encode(errors="backslashreplace") for string in strings], "S")
    return encoded.astype(h5py.string_dtype(length=encoded.itemsize))


def write_table(group: h5py.Group, columns: Mapping[str, NDArray[Any]], dimension: str = "row") -> None:
    rows = len(next(iter(columns.values())))
    scale = group.create_dataset(dimension, (rows,), "f4")
    scale.make_scale(_BARE_DIMENSION.format(rows))
    packing = {"compression": 1, "shuffle": True, "fletcher32": True, "chunks": (min(rows, _CHUNK_ROWS),)}
    for name, column in columns.items():
        group.create_dataset(name, data=column, **(packing if rows else {})).dims[0].attach_scale(scale)


def read_table(group: h5py.Group, *names: str) -> Columns:
    columns = {name: group[name][:] for name in names}
    if len({column.shape for column in columns.values()}) > 1:
        raise ValueError(f"the columns of {group.name} differ in length")
    return {
        name: np.char.decode(column, "utf-8") if column.dtype.kind == "S" else column
        for name, column in columns.items()
    }


def read_rows(group: h5py.Group, *names: str) -> list[tuple[Any, ...]]:
    """The rows, as Python's own numbers and strings."""
    return list(zip(*(column.tolist() for column in read_table(group, *names).values()), strict=True))


def write_by_point(group: h5py.Group, parts: Mapping[int, Columns]) -> None:
    """Stacks each point's rows into one table, so that a commit's cost does not grow by groups."""
    lengths = [len(next(iter(part.values()))) for part in parts.values()]
    names = next(iter(parts.values()))
    stacked = {name: np.concatenate([part[name] for part in parts.values()]) for name in names}
    write_table(group, {"point": np.repeat(np.array(list(parts), np.int32), lengths), **stacked})


def read_by_point(group: h5py.Group, points: int, *names: str) -> list[Columns]:
    columns = read_table(group, "point", *names)
    owners = columns.pop("point")
    if (np.diff(owners, prepend=0, append=max(points - 1, 0)) < 0).any():
        raise ValueError(f"{group.name} is not in the order of the points")
    cuts = np.searchsorted(owners, np.arange(points + 1))
    return [{name: columns[name][cuts[i] : cuts[i + 1]] for name in names} for i in range(points)]
