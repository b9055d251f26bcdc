"""The user's word on how a workload file is to be read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import GpupercError, whole_number
from ..model.limits import MAX_INPUTS
from .text import MAX_LINES

READER_KEYS = ("header", "columns", "layout", "bipartite", "encoding", "comments")
"""The keywords that apply only to a workload file. `inputs` applies to a built-in workload too."""
LAYOUTS = ("edges", "adjacency", "matrix", "incidence", "columns")
MAX_COLUMN = 1000


@dataclass(frozen=True)
class ReadOptions:
    inputs: int | None
    """How many fields make a function. None is all of each row."""
    header: int | None
    columns: list[int] | None
    """Counted from 0."""
    layout: str | None
    bipartite: bool
    comments: str | None
    inputs_given: bool

    @property
    def shape_given(self) -> bool:
        """Whether the user has said which fields make a function."""
        return self.inputs_given or self.columns is not None or self.layout is not None

    @staticmethod
    def of(
        *,
        inputs: Any = None,
        header: Any = None,
        columns: Any = None,
        layout: Any = None,
        bipartite: Any = None,
        comments: Any = None,
    ) -> "ReadOptions":
        """Checks the flags, given as Python values or as they were typed."""
        _check_choice("layout", layout, LAYOUTS)
        _check_choice("comments", comments, ("skip", "read"))
        _check_choice("bipartite", bipartite, (True, False))
        if columns is not None:
            columns = _columns(columns)
        if inputs is None:
            count = len(columns) if columns else None if layout == "columns" else 2
        else:
            count = None if str(inputs) == "all" else typed_number("inputs", inputs, 1, MAX_INPUTS)
        if columns and count != len(columns):
            raise GpupercError(f"--columns names {len(columns)} columns, but --inputs is {inputs}")
        if layout in ("adjacency", "matrix", "incidence") and (count != 2 or columns):
            raise GpupercError(f"--layout {layout} gives pairs: leave out --inputs and --columns")
        if layout == "columns" and columns:
            raise GpupercError("--layout columns reads every column: leave out --columns")
        return ReadOptions(
            inputs=count,
            header=None if header is None else typed_number("header", header, 0, MAX_LINES),
            columns=columns,
            layout=layout,
            bipartite=bool(bipartite),
            comments=comments,
            inputs_given=inputs is not None,
        )


def typed_number(name: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*-?[0-9]{1,18}\s*", value):
        value = int(value)
    return whole_number(name, value, low, high)


def listed(given: Any) -> list[Any]:
    """The members of a flag that is typed with commas, or given as a Python list."""
    if isinstance(given, str):
        return [part.strip() for part in given.split(",")]
    return list(given) if isinstance(given, Iterable) else [given]


def _check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value is not None and not (isinstance(value, str | bool) and value in choices):
        raise GpupercError(f"unknown {name} {value!r}: use {' or '.join(map(str, choices))}")


def _columns(given: Any) -> list[int]:
    columns = [typed_number("a column", part, 1, MAX_COLUMN) - 1 for part in listed(given)]
    if not 1 <= len(set(columns)) == len(columns) <= MAX_INPUTS:
        raise GpupercError(f"columns must be 1 to {MAX_INPUTS} different numbers, not {given!r}")
    return columns
