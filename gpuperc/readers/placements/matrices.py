"""A placement as a matrix of ticks, with either the nodes or the messages as its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ..ids import Kind, counts_from, kind_of, some
from ..table import EMPTY, FieldTable, excerpt
from ..vocabulary import CAPACITY_COLUMN, MESSAGE_COLUMN, NODE_COLUMN, TOTAL, columns_named, matches, name_key
from .holdings import ListedHoldings, capacities_in

NODES_AS_ROWS = ["rows", "columns"]
ORIENTATIONS = (NODES_AS_ROWS, ["columns", "rows"])
WHICH_WAY = (
    "pass --placement-columns rows,columns if each row is a node, "
    "or --placement-columns columns,rows if each column is one"
)
MOST_ROWS_ABOVE = 10


class _Fit(IntEnum):
    """How many of the workload's messages an edge of the matrix names."""

    NONE = 0
    SOME = 1
    ALL = 2
    EXACT = 3
    """All of them, and nothing else."""


def holdings_of_array(matrix: NDArray[Any], labels: Sequence[str]) -> ListedHoldings:
    """From the matrix that `replay` gives."""
    is_numeric = matrix.dtype.kind in "biufO"
    if not is_numeric or matrix.ndim != 2 or len(matrix) != len(labels) or not np.isin(matrix, (0, 1)).all():
        raise GpupercError(
            f"a placement array has a row of true and false for each of the {len(labels):,} messages, and "
            f"this one has shape {matrix.shape} and type {matrix.dtype}; give lists of messages as a list"
        )
    return ListedHoldings("a matrix with a row for each message", _held(matrix.T == 1, None, labels))


@dataclass(frozen=True)
class _Ticks:
    """A table that may be a matrix. `values` has the cells of `columns`, in each row of `body`."""

    body: FieldTable
    names: list[str]
    """The header, or nothing."""
    side_column: int | None
    columns: list[int]
    values: NDArray[np.float64]

    @property
    def top(self) -> list[str] | None:
        return [self.names[column] for column in self.columns] if self.names else None

    @property
    def side(self) -> list[str] | None:
        return None if self.side_column is None else self.body.spell(self.body.column(self.side_column))

    @property
    def corner(self) -> str | None:
        return self.names[self.side_column] if self.names and self.side_column is not None else None


def read_matrix(
    table: FieldTable, labels: Sequence[str], header: int | None, orientation: list[str] | None
) -> ListedHoldings | None:
    """None if the table is no matrix, unless the user has given its `orientation`."""
    if header == 0 and not orientation:
        return None
    for start in range(min(len(table) - 1, MOST_ROWS_ABOVE)) if header is None else [max(0, header - 1)]:
        rows = table.below(start)
        has_top = _has_top(rows, len(labels)) if header is None else header > 0
        if ticks := _ticks_of(rows.below(int(has_top)), rows[0] if has_top else [], set(labels)):
            by_node = orientation == NODES_AS_ROWS if orientation else _nodes_are_rows(rows, ticks, labels)
            if by_node is not None:
                return _holdings(ticks, labels, by_node)
        # Only a title may stand above a matrix.
        is_full_row = table.separator != " " and rows.widths[0] >= max(2, rows.widths.max() - 1)
        if is_full_row or not set(labels).isdisjoint(rows[0][1:]):
            break
    if orientation:
        raise table.error(0, "a matrix has only 1 and 0, true and false, or x and blanks in its cells")
    return None


def _has_top(table: FieldTable, m: int) -> bool:
    first = table[0]
    if len(set(first)) < len(first):
        return False
    has_corner = not first[0] or matches(NODE_COLUMN, first[0]) or _heads_messages(first[0])
    is_counted = counts_from(0, first) and len(table) == m + 1
    return has_corner or is_counted or not np.isin(table.values(table.row_codes(0)[1:]), (0, 1)).all()


def _heads_messages(name: str) -> bool:
    return bool(MESSAGE_COLUMN.match(name_key(name))) and not name[-1].isdigit()


def _ticks_of(body: FieldTable, names: list[str], labels: set[str]) -> _Ticks | None:
    width = len(names) or int(body.widths.max())
    # Only a header, and separators other than spaces, show where a blank cell is.
    is_ragged = (body.widths != width).any() and (not names or body.separator == " ")
    if width < 2 or is_ragged or len(body) * width > max(10**7, 100 * body.widths.sum()):
        return None
    cells = body.block(range(width))
    values = body.values(cells)
    filled = (cells != EMPTY).sum(axis=0)
    others = ((values != 0) & (values != 1)).sum(axis=0)
    side_column = next(iter(columns_named(NODE_COLUMN, names)), None)
    if side_column is None and (others[0] or (names and (not names[0] or _heads_messages(names[0])))):
        side_column = 0
    is_cell = np.ones(width, bool)
    is_cell[[*columns_named(CAPACITY_COLUMN, names), *([] if side_column is None else [side_column])]] = False
    if names:
        # A column that is mostly something else is a remark, unless a message heads it.
        is_cell &= (2 * others <= filled) | np.array([name in labels for name in names])
    if is_cell.sum() < 2 or 2 * others[is_cell].sum() >= filled[is_cell].sum():
        return None
    if not names and others[is_cell].any():
        return None
    return _Ticks(body, names, side_column, np.flatnonzero(is_cell).tolist(), values[:, is_cell])


def _nodes_are_rows(table: FieldTable, ticks: _Ticks, labels: Sequence[str]) -> bool | None:
    """Which edge names the messages. None if the table may as well be lists of messages."""
    top, side, corner = ticks.top, ticks.side, ticks.corner
    height, width = ticks.values.shape
    is_like_replay = height == len(labels) and (side is None or counts_from(0, side))
    if top is None:
        if side is not None or not is_like_replay:
            return None
        if height > 2 and height != width:
            return False
        raise table.error(0, f"this may be a matrix: {WHICH_WAY}, or --placement-header 0 if it is lists")
    top_fit = _fit(top, labels)
    side_fit = _fit(side or [], labels)
    if corner and matches(NODE_COLUMN, corner):
        return True if top_fit else None
    if corner and _heads_messages(corner):
        return False if side_fit else None
    if is_like_replay and not corner and (not top_fit or counts_from(0, top)):
        side_fit = _Fit.EXACT
    elif corner != "" and Kind.NAME not in map(kind_of, top) and (side is None or _may_be_lists(ticks)):
        return None
    if top_fit > side_fit:
        return True
    if side_fit > top_fit and (not top_fit or side is None or (top_fit, side_fit) == (_Fit.SOME, _Fit.EXACT)):
        return False
    if not top_fit:
        return None
    raise table.error(0, f"both the top and the side of this matrix could name the messages: {WHICH_WAY}")


def _may_be_lists(ticks: _Ticks) -> bool:
    """Whether each row could list the messages 0 and 1, which it would not name twice."""
    cells = ticks.body.block(ticks.columns)
    is_numeric = Kind.NAME not in ticks.body.kinds[cells]
    return is_numeric and all(len(set(row) - {EMPTY}) == np.count_nonzero(row) for row in cells.tolist())


def _holdings(ticks: _Ticks, labels: Sequence[str], nodes_are_rows: bool) -> ListedHoldings:
    body, names = ticks.body, ticks.names
    for row, place in np.argwhere((ticks.values != 0) & (ticks.values != 1)):
        column = ticks.columns[place]
        raise body.error(row, f"{excerpt(body[row][column])} under {excerpt(names[column])} must be 1 or 0")
    if names and body.widths.max() > len(names):
        raise body.error(
            body.widths.argmax(), f"the row has more cells than the {len(names):,} of the header"
        )
    nodes, messages = (ticks.side, ticks.top) if nodes_are_rows else (ticks.top, ticks.side)
    values = ticks.values if nodes_are_rows else ticks.values.T
    if nodes and len(set(nodes) - {""}) < len(nodes):
        raise body.error(0, "each node of a matrix needs a name of its own")
    if nodes and matches(TOTAL, nodes[-1]):
        raise body.error(
            len(body) - 1 if nodes_are_rows else 0, "remove the totals, which would pass for a node"
        )
    # `replay` numbers the messages in the order of the workload's labels.
    is_counted = messages is None or (not nodes_are_rows and not ticks.corner and counts_from(0, messages))
    if is_counted and values.shape[1] == len(labels) and set(messages or ()) != set(labels):
        messages = list(labels)
    if messages is None:
        raise body.error(0, f"this matrix must name its messages, or have all {len(labels):,} of them")
    held = _held(values == 1, nodes, messages)
    capacities = capacities_in(body, names, held) if nodes_are_rows else None
    form = f"a matrix with a row for each {'node' if nodes_are_rows else 'message'}"
    used = {ticks.side_column, *ticks.columns, *(columns_named(CAPACITY_COLUMN, names) if capacities else ())}
    if remarks := [name for column, name in enumerate(names) if column not in used]:
        form += f", without {some(remarks)}"
    return ListedHoldings(form, held, capacities, is_matrix=True)


def _fit(names: list[str], labels: Sequence[str]) -> _Fit:
    named = len(set(names) & set(labels))
    if named < len(labels):
        return _Fit.SOME if named else _Fit.NONE
    return _Fit.EXACT if named == len(names) else _Fit.ALL


def _held(ticks: NDArray[np.bool_], nodes: list[str] | None, messages: Sequence[str]) -> dict[str, list[str]]:
    """`ticks` has a row for each node. Nodes without names are numbered from 0."""
    names = np.array(messages, object)
    return {nodes[index] if nodes else str(index): names[row].tolist() for index, row in enumerate(ticks)}
