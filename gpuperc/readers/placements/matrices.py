"""A placement as a matrix of ticks, with either the nodes or the messages as its rows."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ..ids import Kind, counts_from, kind_of, some
from ..table import FieldTable, excerpt
from ..vocabulary import CAPACITY_COLUMN, MESSAGE_COLUMN, NODE_COLUMN, columns_named, name_key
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


def read_matrix(
    table: FieldTable, labels: Sequence[str], header: int | None, orientation: list[str] | None
) -> ListedHoldings | None:
    """None if the table is no matrix, unless the user has given its `orientation`."""
    if header == 0 and not orientation:
        return None
    starts = range(min(len(table), MOST_ROWS_ABOVE)) if header is None else [max(0, header - 1)]
    for start in starts:
        rows = table.below(start)
        has_top = _has_top(rows, len(labels)) if header is None else header > 0
        if len(rows) > has_top and (holdings := _read_ticks(rows, has_top, labels, orientation)):
            return holdings
        # Only a title may stand above a matrix.
        if table.widths[start] >= table.widths[start:].max() - 1 and table.separator != " ":
            break
        if table.widths[start] > 1 and not set(labels).isdisjoint(table[start][1:]):
            break
    if orientation:
        raise table.error(0, "a matrix has only 1 and 0, true and false, or x and blanks in its cells")
    return None


def _has_top(table: FieldTable, m: int) -> bool:
    first = table[0]
    if len(set(first)) < len(first):
        return False
    has_corner = not first[0] or bool(columns_named(NODE_COLUMN, first[:1])) or _heads_messages(first[0])
    is_counted = counts_from(0, first) and len(table) == m + 1
    return has_corner or is_counted or not np.isin(table.values(table.row_codes(0)[1:]), (0, 1)).all()


def _heads_messages(name: str) -> bool:
    return bool(MESSAGE_COLUMN.match(name_key(name))) and not name[-1].isdigit()


def _read_ticks(
    table: FieldTable, has_top: bool, labels: Sequence[str], orientation: list[str] | None
) -> ListedHoldings | None:
    body = table.below(int(has_top))
    names = table[0] if has_top else []
    width = len(names) or int(body.widths.max())
    if len(body) * width > max(10**7, 100 * body.widths.sum()) or (not has_top and body.widths.min() < width):
        return None
    cells = body.block(range(width))
    values = body.values(cells)
    is_tick = (values == 0) | (values == 1)
    node_columns = columns_named(NODE_COLUMN, names)
    has_side = (
        node_columns or not is_tick[:, 0].all() or (names and (not names[0] or _heads_messages(names[0])))
    )
    side_column = (node_columns or [0])[0] if has_side else None
    others = [column for column in range(width) if column != side_column]
    others = [column for column in others if column not in columns_named(CAPACITY_COLUMN, names)]
    is_filled = cells != 0
    # Under a header, a column that is mostly something else is a remark.
    ticked = [at for at in others if 2 * (is_tick[:, at] & is_filled[:, at]).sum() >= is_filled[:, at].sum()]
    ticked = [at for at in others if at in ticked or (names and names[at] in labels)]
    is_mostly_ticks = 2 * (is_tick & is_filled)[:, ticked].sum() > is_filled[:, ticked].sum()
    if (
        len(ticked) < (1 if orientation else 2)
        or not is_mostly_ticks
        or not (has_top or is_tick[:, others].all())
    ):
        return None
    top = [names[column] for column in ticked] if has_top else None
    side = None if side_column is None else body.spell(cells[:, side_column])
    if orientation:
        nodes_are_rows: bool | None = orientation == NODES_AS_ROWS
    else:
        corner = None if side_column is None or not has_top else names[side_column]
        nodes_are_rows = _nodes_are_rows(table, corner, top, side, labels, (len(body), len(ticked)))
    if nodes_are_rows is None:
        return None
    for row, column in np.argwhere(~is_tick[:, ticked]):
        cell = excerpt(body.words[cells[row, ticked[column]]])
        raise body.error(row, f"{cell} under {excerpt(names[ticked[column]])} must be 1 or 0")
    if body.widths.max() > width:
        raise body.error(body.widths.argmax(), f"the row has more cells than the {width:,} of the header")
    ticks = values[:, ticked] == 1
    nodes, messages, ticks = (side, top, ticks) if nodes_are_rows else (top, side, ticks.T)
    if nodes and len(set(nodes) - {""}) < len(nodes):
        raise table.error(0, "each node of a matrix needs a name of its own")
    # `replay` numbers the messages in the order of the workload's labels.
    is_counted = messages is None or (not nodes_are_rows and counts_from(0, messages))
    if is_counted and ticks.shape[1] == len(labels) and set(messages or ()) != set(labels):
        messages = list(labels)
    if messages is None:
        raise table.error(0, f"this matrix must name its messages, or have all {len(labels):,} of them")
    held = _held(ticks, nodes, messages)
    form = f"a matrix with a row for each {'node' if nodes_are_rows else 'message'}"
    if remarks := [names[column] for column in others if column not in ticked]:
        form += f", without the column{'s' * (len(remarks) > 1)} {some(remarks)}"
    return ListedHoldings(
        form, held, capacities_in(body, names, held) if nodes_are_rows else None, is_matrix=True
    )


def _nodes_are_rows(
    table: FieldTable,
    corner: str | None,
    top: list[str] | None,
    side: list[str] | None,
    labels: Sequence[str],
    shape: tuple[int, int],
) -> bool | None:
    """Which edge names the messages. None if the table may as well be lists of messages."""
    height, width = shape
    is_counted = height == len(labels) and (side is None or counts_from(0, side))
    if top is None:
        if side is not None or not is_counted:
            return None
        if height > 2 and height != width:
            return False
        raise table.error(0, f"this may be a matrix: {WHICH_WAY}, or --placement-header 0 if it is lists")
    top_fit = _fit(top, labels)
    side_fit = _fit(side or [], labels)
    if corner and columns_named(NODE_COLUMN, [corner]):
        return True if top_fit else None
    if is_counted and (not top_fit or counts_from(0, top)) and not corner:
        side_fit = _Fit.EXACT
    if corner and _heads_messages(corner):
        return False if side_fit else None
    # Without an empty corner, numbers along the top may be the first node's messages.
    is_list = corner != "" and Kind.NAME not in map(kind_of, top) and not (is_counted and side is None)
    if is_list or not (top_fit or side_fit):
        return None
    if top_fit > side_fit:
        return True
    if side_fit > top_fit and (not top_fit or side is None or (top_fit, side_fit) == (_Fit.SOME, _Fit.EXACT)):
        return False
    raise table.error(0, f"both the top and the side of this matrix could name the messages: {WHICH_WAY}")


def _fit(names: list[str], labels: Sequence[str]) -> _Fit:
    named = len(set(names) & set(labels))
    if named < len(labels):
        return _Fit.SOME if named else _Fit.NONE
    return _Fit.EXACT if named == len(names) else _Fit.ALL


def _held(ticks: NDArray[np.bool_], nodes: list[str] | None, messages: Sequence[str]) -> dict[str, list[str]]:
    """`ticks` has a row for each node. Nodes without names are numbered from 0."""
    names = np.array(messages, object)
    return {nodes[index] if nodes else str(index): names[row].tolist() for index, row in enumerate(ticks)}
