"""A pandas DataFrame as the table that it would be saved as, so that both are read by the same rules."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import GpupercError
from .table import FieldTable, table_of


def table_of_frame(frame: Any, index: bool, header: bool = True) -> FieldTable:
    if frame.empty or frame.columns.nlevels > 1:
        raise GpupercError("a DataFrame must have some rows, and one name for each column")
    if any(dtype == np.dtype(object) for dtype in frame.dtypes):
        frame = frame.map(_spelled_out)
    text = frame.to_csv(index=index, header=header, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    lines = text.split("\n")
    return table_of(Path("the DataFrame"), lines, not_comments=range(len(lines) + 1), separator=",")


def has_own_index(frame: Any) -> bool:
    """Whether the index says something, where pandas' own only counts the rows."""
    return any(frame.index.names) or frame.index.dtype.kind not in "iu"


def _spelled_out(cell: Any) -> Any:
    """A cell may list ids, and NumPy would print a long array with gaps."""
    return ",".join(map(str, cell)) if isinstance(cell, list | set | np.ndarray) else cell
