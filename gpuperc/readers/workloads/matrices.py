"""Dense matrices: the adjacency matrix of a graph, and the incidence table of a bipartite one."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..ids import Kind, counts_from
from ..options import ReadOptions
from ..table import FieldTable
from ..vocabulary import name_key, named_ends
from .functions import ListedFunctions, two_sided

_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class _Matrix:
    values: NDArray[np.float64]
    top: list[str] | None
    side: list[str] | None

    @property
    def is_square(self) -> bool:
        return self.values.shape[0] == self.values.shape[1]

    @property
    def is_symmetric(self) -> bool:
        return self.is_square and bool((self.values == self.values.T).all())

    @property
    def names_agree(self) -> bool:
        """Whether the top and the side could name the same vertices. R heads vertex 1 with V1 or X1."""
        if not (self.top and self.side) or set(self.top) == set(self.side):
            return True
        return all(
            re.sub(r"^\D+(?=\d)", "", name_key(top)) == name_key(side) or name_key(top) == name_key(side)
            for top, side in zip(self.top, self.side, strict=True)
        )


def read_matrix(table: FieldTable, options: ReadOptions) -> ListedFunctions | None:
    """Each cell that is not 0 is an edge. Unless the user names a matrix, one that is in doubt gives None."""
    is_declared = options.layout in ("matrix", "incidence")
    table = table.below(min(options.header or 0, len(table) - 1))
    matrix = _matrix_below_titles(table, is_declared)
    if not is_declared and not (matrix and _is_surely_adjacency(matrix)):
        return None
    has_two_sides = options.layout == "incidence" or options.bipartite
    if not matrix or not (matrix.is_square or has_two_sides):
        hint = ", or pass --layout incidence if its rows and columns are different things" * bool(matrix)
        shape = (
            "an incidence table must be regular" if has_two_sides else "an adjacency matrix must be square"
        )
        raise table.error(0, f"{shape}, with a number, a tick or a blank in each cell{hint}")
    height, width = matrix.values.shape
    top = matrix.top or list(map(str, range(width)))
    side = matrix.side or list(map(str, range(height)))
    if not has_two_sides:
        if not (matrix.names_agree or matrix.is_symmetric or counts_from(0, top) or counts_from(0, side)):
            raise table.error(
                0,
                "an adjacency matrix must name the same vertices along its top and side: pass --layout "
                "incidence if its rows and columns are different things",
            )
        if set(top) != set(side):
            top = side = top if matrix.top and not matrix.side else side
    if len(set(top) - {""}) < width or len(set(side) - {""}) < height:
        raise table.error(0, "each row and each column of a matrix needs a name of its own")
    code_of = {name: code for code, name in enumerate(dict.fromkeys(["", *side, *top]))}
    rows, columns = np.nonzero(matrix.values)
    side_codes, top_codes = (np.array([code_of[name] for name in names], np.int32) for names in (side, top))
    form = f"a {height:,} × {width:,} {'incidence table' if has_two_sides else 'adjacency matrix'}"
    edges = ListedFunctions(form, np.stack([side_codes[rows], top_codes[columns]], axis=1), list(code_of))
    return two_sided(edges) if has_two_sides else edges


def matrix_readings(table: FieldTable) -> list[str]:
    """The flags that read these rows as a matrix, if they look like one."""
    readings = []
    matrix = _matrix_of(table) if _may_be_matrix(table) else None
    if matrix:
        values = matrix.values
        is_binary = _all_bits(values) and np.ptp(values, axis=0).astype(bool).sum() > 1
        is_graph = matrix.is_square and (
            matrix.is_symmetric or not values.diagonal().any() or len(values) > 5
        )
        if matrix.is_square and len(values) > 2 and (is_binary or is_graph):
            readings.append("--layout matrix if it is an adjacency matrix")
        if is_binary:
            readings.append("--layout incidence if each 1 joins its row to its column")
    return readings


def _is_surely_adjacency(matrix: _Matrix) -> bool:
    if not matrix.is_square or len(matrix.values) < 3:
        return False
    if matrix.top and matrix.side:
        is_plain = matrix.is_symmetric or _all_bits(matrix.values)
        return (
            set(matrix.top) == set(matrix.side)
            or (matrix.names_agree and is_plain)
            or (matrix.is_symmetric and not matrix.values.diagonal().any())
        )
    return _all_bits(matrix.values) and not matrix.side


def _all_bits(values: NDArray[np.float64]) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _may_be_matrix(table: FieldTable) -> bool:
    """A quick test that spares a long edge list the full one: it is near square, or has few values."""
    return len(table) <= table.widths.max() + _MOST_TITLE_ROWS or table.seen(table.column(1)).sum() < 10


def _matrix_below_titles(table: FieldTable, is_declared: bool) -> _Matrix | None:
    for above in range(min(len(table), _MOST_TITLE_ROWS) if is_declared or _may_be_matrix(table) else 0):
        if table.widths[above] > 1 and (matrix := _matrix_of(table.below(above))):
            return matrix
        is_title = (
            table.kinds[table.row_codes(above)[0]] == Kind.NAME and table.widths[above] != table.usual_width
        )
        if not (is_title or (is_declared and table.widths[above] == 1)):
            break
    return None


def _matrix_of(table: FieldTable) -> _Matrix | None:
    """The cells' values and the names along the top and the side, if that accounts for every cell."""
    width = int(table.widths.max())
    # Spaces cannot show where a blank cell is, and a table that is nearly all blanks is a list.
    is_ragged = table.separator == " " and (table.widths[1:] != width).any()
    if is_ragged or width < 2 or len(table) < 2 or len(table) * width > max(10**7, 100 * table.widths.sum()):
        return None
    values = table.values(table.block(range(width)))
    first = table[0]
    if np.isnan(values[1:, 1:]).any() or named_ends(first):
        return None
    has_top = _has_top(table, values)
    if len(first) < width - has_top and (has_top or table.separator == " "):
        return None
    body = table.below(int(has_top))
    values = values[int(has_top) :]
    # Numbers name the rows if the table is then square, or cannot be square, or they alone are not 0 or 1.
    is_numbered = body.is_key(0) and not _all_bits(values[:, 0])
    stands_out = _all_bits(values[:, 1:])
    has_side = bool(
        np.isnan(values[:, 0]).any()
        or (has_top and (not first[0] or len(first) < width))
        or (is_numbered and (width == len(body) + 1 or has_top + stands_out + (width != len(body)) >= 2))
    )
    values = values[:, int(has_side) :]
    top = first[-values.shape[1] :] if has_top else None
    return _Matrix(values, top, body.spell(body.column(0)) if has_side else None)


def _has_top(table: FieldTable, values: NDArray[np.float64]) -> bool:
    first = table[0]
    if np.isnan(values[0, 1:]).any():
        return True
    if len(set(first[1:]) - {""}) < len(first) - 1:
        return False
    stands_out = _all_bits(values[1:, 1:]) and not _all_bits(values[0, 1:])
    if np.isnan(values[0, 0]):
        return stands_out or first[1:] == table.spell(table.column(0)[1:])
    is_counted = counts_from(0, first) or counts_from(1, first)
    return not first[0] or (is_counted and (stands_out or len(table) == len(first) + 1))
