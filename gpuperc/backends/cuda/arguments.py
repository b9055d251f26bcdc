"""The one argument of every kernel: `KernelArguments` in kernels/arguments.cuh."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.philox import KEY_STEPS, LOW_WORD
from ...model.point import Point
from ...model.stream import stream_of
from .rows import row_source
from .shapes import cached_row_words

ROUNDS = 10
ADDRESS = np.uint64
# The row source's tables and numbers follow these.
_COMMON_FIELDS: list[Any] = [
    ("first_trial", np.uint64),
    ("trials", np.uint64),
    ("first_row", np.uint64),
    ("threshold", np.uint64),
    ("max_threshold", np.uint64),
    ("workspace_bytes", np.uint64),
    ("workspaces", ADDRESS),
    ("next_trial", ADDRESS),
    ("unmatched", ADDRESS),
    ("columns", ADDRESS),
    ("counts", ADDRESS),
    ("round_keys", np.uint32, 2 * ROUNDS),
    ("K", np.uint32),
    ("n", np.uint32),
    ("m", np.uint32),
    ("max_matched", np.uint32),
    ("capacity", np.uint32),
    ("fixed_nodes", np.uint32),
    ("cached_row_words", np.uint32),
    ("trials_per_turn", np.uint32),
    ("blocks_per_trial", np.uint32),
    ("copies", np.uint32),
    ("bins", np.uint32),
]


def kernel_arguments(point: Point) -> NDArray[np.void]:
    """A record with the fields that the point alone decides. CuPy passes an array of one record by value."""
    source = row_source(point)
    stream = stream_of(point)
    numbers = source.numbers(point)
    fields = [
        *_COMMON_FIELDS,
        *((name, ADDRESS) for name in source.table_types),
        *((name, np.uint32) for name in numbers),
    ]
    arguments = np.zeros((), np.dtype(fields, align=True))
    arguments["threshold"] = stream.threshold
    arguments["max_threshold"] = stream.max_threshold
    arguments["round_keys"] = (np.array(stream.key) + np.outer(range(ROUNDS), KEY_STEPS)).ravel() & LOW_WORD
    arguments["K"] = point.K
    arguments["n"] = source.nodes(point)
    arguments["m"] = point.m
    arguments["max_matched"] = min(point.K, point.slots)
    arguments["capacity"] = min(point.K, point.capacity)
    arguments["fixed_nodes"] = point.fixed_nodes
    arguments["cached_row_words"] = cached_row_words(point)
    for name, number in numbers.items():
        arguments[name] = number
    return arguments


def source_fields(point: Point) -> str:
    """The C++ declarations of the fields that `kernel_arguments` adds for the row source."""
    source = row_source(point)
    tables = [f"const u{np.iinfo(kind).bits}* {name};" for name, kind in source.table_types.items()]
    return " ".join([*tables, *(f"u32 {name};" for name in source.numbers(point))])


def tables_of(point: Point) -> dict[str, NDArray[Any]]:
    """The arrays that the fields of these names point to."""
    return row_source(point).tables(point)


def table_types(point: Point) -> Mapping[str, type[np.unsignedinteger]]:
    """The type with which the kernels read each table."""
    return row_source(point).table_types


def tables_key(point: Point) -> Hashable:
    """Equal for points whose tables are equal."""
    source = row_source(point)
    return source, source.tables_key(point)


def table_bytes(point: Point) -> int:
    """The tables' size on the card, found without building them."""
    return row_source(point).table_bytes(point)
