"""The one table of a point's parameters. It drives `Point`, sweep keys, file columns and exports."""

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..errors import GpupercError, whole_number
from .laws.interface import CRITICAL
from .laws.layouts import NodeSets
from .laws.message_table import PerMessage
from .limits import MAX_FUNCTIONS, MAX_INPUTS, MAX_NODES
from .statistics import COST_STATISTICS

Cell = int | float | str

# In a column of numbers, NaN stands for a value that is not given, and this for "critical".
_CRITICAL_CELL = -1.0


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Parameter:
    name: str
    """The field of `Point`, the keyword of `run`, the key of a sweep file, and the file's column."""
    default: Any
    clean: Callable[[Any], Any]
    """Checks one value that is not the default, and gives it in its one normal form."""
    cell: Callable[[Any], Cell] = _same
    """The value as a file or a CSV holds it. The default's cell sets the type of the column."""
    from_cell: Callable[[Any], Any] = _same
    is_swept: bool = False
    """Whether a sweep may give a list of values, each of which makes points of its own."""
    in_key: bool = False
    """Whether the value is added, by name, to the text that seeds the stream. A default never is."""
    format_version: int = 2
    """The first version of the file's format that can hold a value other than the default."""


def probability(p: object, name: str = "p") -> float:
    if isinstance(p, bool) or not isinstance(p, numbers.Real) or not 0 <= p <= 1:  # type: ignore[operator]
        raise GpupercError(f"{name} must be a number from 0 to 1, not {p!r}")
    return abs(float(p))  # -0.0 would seed another stream


def _whole(name: str, low: int, high: int) -> Callable[[Any], int]:
    return lambda value: whole_number(name, value, low, high)


def _costs(given: Any) -> tuple[str, ...]:
    costs = given.split(",") if isinstance(given, str) else tuple(given or ())
    for cost in costs:
        if cost not in COST_STATISTICS:
            raise GpupercError(f"unknown cost {cost!r}: use {', '.join(COST_STATISTICS)}")
    return tuple(cost for cost in COST_STATISTICS if cost in costs)


def _replicas(value: Any) -> int | float | str:
    if isinstance(value, str) and value == CRITICAL:
        return value
    # A mean over messages need not be whole. The law refuses a fraction where it is not a mean.
    if isinstance(value, float) and not value.is_integer() and 1 < value < MAX_NODES:
        return float(value)
    return whole_number("replicas", value, 1, MAX_NODES)


def _memory(value: Any) -> int | str:
    if isinstance(value, str) and value == CRITICAL:
        return value
    return whole_number("memory", value, 1, MAX_FUNCTIONS * MAX_INPUTS)


def _by_degree(value: Any) -> bool:
    if value not in (True, False):
        raise GpupercError(f"by-degree is true or false, not {value!r}")
    return bool(value)


def _schedule(values: Any) -> tuple[int, ...]:
    if not isinstance(values, list | tuple):
        raise GpupercError(f"a schedule is a list of whole numbers, not {values!r}")
    return tuple(whole_number("a schedule's entry", value, -(2**62), 2**62) for value in values)


def _number_cell(value: float | str | None) -> float:
    if value is None:
        return math.nan
    return _CRITICAL_CELL if value == CRITICAL else float(value)


def _number_from_cell(cell: float) -> float | str | None:
    if math.isnan(cell):
        return None
    return CRITICAL if cell == _CRITICAL_CELL else cell


def _text_cell(value: object) -> str:
    return "" if value is None else str(value)


def _text_from_cell(cell: str) -> str | None:
    return cell or None


_NUMBER: dict[str, Any] = {"cell": _number_cell, "from_cell": _number_from_cell}
_TEXT: dict[str, Any] = {"cell": _text_cell, "from_cell": _text_from_cell}

PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        # These two have places of their own in the key.
        Parameter("p", None, probability, **_NUMBER, is_swept=True, format_version=1),
        Parameter("sampler", "placement", _same, format_version=1),
        Parameter(
            "costs",
            (),
            _costs,
            cell=",".join,
            from_cell=lambda cell: cell.split(",") if cell else (),
            format_version=1,
        ),
        Parameter("fixed_nodes", 1, _whole("fixed-nodes", 1, MAX_NODES), is_swept=True, format_version=1),
        Parameter("replicas", None, _replicas, **_NUMBER, is_swept=True, in_key=True),
        Parameter("memory", None, _memory, **_NUMBER, is_swept=True, in_key=True),
        Parameter("by_degree", False, _by_degree, cell=int, in_key=True),
        Parameter("per_message", None, PerMessage.of, **_TEXT, in_key=True),
        Parameter("node_sets", None, NodeSets.of, **_TEXT, is_swept=True, in_key=True),
        Parameter("capacity", 1, _whole("capacity", 1, MAX_FUNCTIONS), is_swept=True, in_key=True),
        Parameter("failures", 0, _whole("failures", 0, MAX_NODES), is_swept=True, in_key=True),
        Parameter("rare", None, _same, **_TEXT, is_swept=True, in_key=True),
        Parameter("depth", None, lambda depth: probability(depth, "depth"), **_NUMBER, in_key=True),
        Parameter(
            "schedule",
            (),
            _schedule,
            cell=lambda values: ",".join(map(str, values)),
            from_cell=lambda cell: [int(value) for value in cell.split(",") if value],
            in_key=True,
        ),
    )
}
