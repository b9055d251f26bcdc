"""The user's word on how a file is to be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import GpupercError, whole_number
from ..model.limits import MAX_INPUTS
from .text import MAX_LINES

READER_KEYS = ("header", "columns", "layout", "bipartite", "encoding", "comments")
"""The keywords that apply only to a workload file. `inputs` applies to a built-in workload too."""
LAYOUTS = ("edges", "adjacency", "matrix")
MAX_COLUMN = 1000


@dataclass(frozen=True)
class Options:
    inputs: int | None
    """How many fields make a function. None is all of each row."""
    header: int | None
    columns: list[int] | None
    """Counted from 0."""
    layout: str | None
    shape_given: bool
    """Whether the user has said which fields make a function."""

    @staticmethod
    def of(inputs: Any, header: Any, columns: Any, layout: Any) -> "Options":
        """Checks the flags, given as Python values or as they were typed."""
        if layout is not None and layout not in LAYOUTS:
            raise GpupercError(f"unknown layout {layout!r}: use edges, adjacency or matrix")
        count = None if inputs in (None, "all") else typed_number("inputs", inputs, 1, MAX_INPUTS)
        if columns is not None:
            columns = _columns(columns)
            if inputs is not None and count != len(columns):
                raise GpupercError(f"--columns names {len(columns)} columns, but --inputs is {inputs}")
            count = len(columns)
        elif inputs is None:
            count = 2
        if layout in ("adjacency", "matrix") and (count != 2 or columns):
            raise GpupercError(f"--layout {layout} gives pairs: leave out --inputs and --columns")
        if header is not None:
            header = typed_number("header", header, 0, MAX_LINES)
        return Options(count, header, columns, layout, (inputs, columns, layout) != (None, None, None))


def typed_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,18}\s*", value):
        value = int(value)
    return whole_number(name, value, low, high)


def _columns(given: Any) -> list[int]:
    parts = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    columns = [typed_number("a column", part, 1, MAX_COLUMN) - 1 for part in parts]
    if not 1 <= len(set(columns)) == len(columns) <= MAX_INPUTS:
        raise GpupercError(f"columns must be 1 to {MAX_INPUTS} different numbers, not {given!r}")
    return columns
