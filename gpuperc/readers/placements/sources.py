"""A placement from whatever a user may give for one."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...errors import GpupercError
from ...model.workload import Workload, is_frame
from ..frames import has_own_index, table_of_frame
from ..options import listed, typed_number
from ..table import FieldTable, read_rows
from ..text import MAX_LINES, path_of
from ..vocabulary import NODE_COLUMN, columns_named
from .holdings import Holdings, ListedHoldings, holdings_of
from .lists import read_lists
from .matrices import ORIENTATIONS, holdings_of_array, read_matrix


def read_placement(
    source: Any, workload: Workload, *, header: Any = None, columns: Any = None, encoding: str | None = None
) -> Holdings:
    """Reads a file, a DataFrame, a mapping from nodes to messages, a list of such lists, or a matrix.

    `header` is the number of a file's rows above the first node. `columns` is NODE,MESSAGE: the names or
    numbers of those columns, or `rows,columns` or `columns,rows` for a matrix.
    """
    labels = workload.labels
    if header is not None:
        header = typed_number("placement-header", header, 0, MAX_LINES)
    if columns is not None:
        columns = list(map(str, listed(columns)))
    is_file = isinstance(source, str | os.PathLike)
    name = path_of(source).name if is_file else "the placement"
    if is_file and not name.endswith(".npy"):
        table = read_rows(source, encoding, ids=set(labels))
        return holdings_of(_read_table(table, labels, header, columns), workload, name)
    if header is not None:
        raise GpupercError("placement_header applies only to a placement file of text")
    if is_frame(source):
        return holdings_of(_read_frame(source, labels, columns), workload, name)
    if columns is not None:
        raise GpupercError("placement_columns applies only to a placement file of text, or to a DataFrame")
    return holdings_of(_read_value(_load_array(source) if is_file else source, labels), workload, name)


def _read_table(
    table: FieldTable, labels: Sequence[str], header: int | None, columns: list[str] | None
) -> ListedHoldings:
    if len(table) <= (header or 0):
        raise GpupercError(f"{table.path} lists no nodes")
    if table[0][0].startswith(("{", "[[")):
        raise table.error(0, "this looks like JSON: write a row for each node, such as `node1: A C E`")
    may_be_matrix = columns is None or columns in ORIENTATIONS
    matrix = read_matrix(table, labels, header, columns) if may_be_matrix else None
    return matrix or read_lists(table, set(labels), header, columns)


def _read_frame(frame: Any, labels: Sequence[str], columns: list[str] | None) -> ListedHoldings:
    has_index = has_own_index(frame) or list(frame.index) != list(range(len(frame)))
    # pandas' own names for the columns are a range, which says nothing.
    has_names = not hasattr(frame.columns, "step")
    if not (has_index or has_names or columns) and _is_matrix(frame.to_numpy().tolist(), len(labels)):
        return holdings_of_array(frame.to_numpy(), labels)
    is_numbered = columns is not None and all(map(str.isdecimal, columns))
    index = (has_index and not is_numbered) or columns in ORIENTATIONS
    header = has_names or index
    table = table_of_frame(frame, index, header)
    holdings = _read_table(table, labels, int(header), columns)
    is_named = columns or index or not has_names or columns_named(NODE_COLUMN, table[0])
    if not (is_named or holdings.is_matrix or set(labels).isdisjoint(holdings.messages)):
        raise GpupercError(
            "the DataFrame's first column could hold the nodes or the messages: give placement_columns, "
            "the names of the columns of the nodes and of the messages"
        )
    return holdings


def _read_value(value: Any, labels: Sequence[str]) -> ListedHoldings:
    if not isinstance(value, Iterable) or isinstance(value, bytes):
        raise GpupercError(
            f"a placement is a file, a mapping, a list, an array or a DataFrame, not {value!r}"
        )
    if isinstance(value, np.ndarray):
        return holdings_of_array(value, labels)
    is_mapping = hasattr(value, "items")
    pairs = list(value.items() if is_mapping else enumerate(value))  # type: ignore[attr-defined]
    for node, messages in pairs:
        if not isinstance(messages, Iterable) or isinstance(messages, str | bytes):
            raise GpupercError(f"node {node} must hold a list of messages, not {messages!r}")
    rows = [list(messages) for _, messages in pairs]
    if not is_mapping and _is_matrix(rows, len(labels)):
        return holdings_of_array(np.array(rows), labels)
    if any(isinstance(cell, bool | np.bool_) for row in rows for cell in row) or _repeats_bits(rows):
        raise GpupercError(
            f"this looks like a matrix, which must be a list of {len(labels):,} equally long rows, one for "
            "each message; or else list the messages of each node"
        )
    held = {str(node): list(map(str, row)) for (node, _), row in zip(pairs, rows, strict=True)}
    if len(held) < len(pairs):
        raise GpupercError("two nodes have names that are spelled alike, such as 1 and '1'")
    return ListedHoldings("a list of messages for each node", held)


def _is_matrix(rows: list[list[Any]], m: int) -> bool:
    """Whether these are `replay`'s rows. Two cells of 0 and 1 may as well be a node's two messages."""
    if len(rows) != m or len(set(map(len, rows))) != 1 or not rows[0]:
        return False
    return all(isinstance(cell, bool | np.bool_) for row in rows for cell in row) or _repeats_bits(rows)


def _repeats_bits(rows: list[list[Any]]) -> bool:
    is_bits = all(
        isinstance(cell, int | float | np.number) and cell in (0, 1) for row in rows for cell in row
    )
    return is_bits and any(len(set(row)) < len(row) for row in rows)


def _load_array(source: Any) -> Any:
    try:
        return np.load(source, mmap_mode="r")
    except (OSError, ValueError, EOFError) as error:
        raise GpupercError(f"cannot read {source}: {getattr(error, 'strerror', None) or error}") from None
