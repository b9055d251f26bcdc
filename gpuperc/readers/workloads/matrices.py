"""Dense matrices: the adjacency matrix of a graph, and the incidence table of a bipartite one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..ids import Kind, counts_from
from ..options import ReadOptions
from ..table import EMPTY, FieldTable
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
        pairs = zip(map(name_key, self.top), map(name_key, self.side), strict=True)
        return all(top in (side, f"v{side}", f"x{side}") for top, side in pairs)


def read_matrix(table: FieldTable, options: ReadOptions) -> ListedFunctions | None:
    """Each cell that is not 0 is an edge. Unless the user names a matrix, one that is in doubt gives None."""
    is_declared = options.layout in ("matrix", "incidence")
    table = table.below(min(options.header or 0, len(table) - 1))
    matrix = _matrix_below_titles(table) if is_declared or _may_be_matrix(table) else None
    # A number alone above the table may count the rows of something else.
    is_counted = table.widths[0] == 1 and table.kinds[table.row_codes(0)[0]] != Kind.NAME
    if not is_declared and (is_counted or not (matrix and _is_surely_adjacency(matrix))):
        if matrix:
            _ask_if_like_a_matrix(table, matrix)
        return None
    has_two_sides = options.layout == "incidence" or options.bipartite
    if not matrix or not (matrix.is_square or has_two_sides):
        hint = ", or pass --layout incidence if its rows and columns are different things" * bool(matrix)
        shape = (
            "an incidence table must be regular" if has_two_sides else "an adjacency matrix must be square"
        )
        raise table.error(
            0, f"{shape}, with a number or a tick in each cell; blanks need names on top and side{hint}"
        )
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


def _ask_if_like_a_matrix(table: FieldTable, matrix: _Matrix) -> None:
    values = matrix.values
    varied_columns = np.count_nonzero(np.ptp(values, axis=0))
    is_binary = _all_bits(values) and values.shape[1] > 1 and varied_columns > (0 if matrix.top else 1)
    readings = ["--layout incidence if each 1 joins its row to its column"] if is_binary else []
    is_like_a_graph = is_binary or matrix.is_symmetric or not values.diagonal().any() or len(values) > 5
    if matrix.is_square and len(values) > 2 and is_like_a_graph:
        readings.insert(0, "--layout matrix if it is an adjacency matrix")
    if readings:
        raise table.error(
            0,
            f"this may be a matrix: pass {', '.join(readings)}, --layout adjacency if a row is a vertex "
            "and its neighbours, --inputs all if it is one function, "
            "or --layout edges if it starts with an edge",
        )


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
    width = table.widths.max()
    has_few_values = table.seen(table.block([1, 2])).sum() < 10 + _MOST_TITLE_ROWS
    return bool(width > 2 and (len(table) <= width + _MOST_TITLE_ROWS or has_few_values))


def _matrix_below_titles(table: FieldTable) -> _Matrix | None:
    for above in range(min(len(table), _MOST_TITLE_ROWS)):
        if table.widths[above] > 1 and (matrix := _matrix_of(table.below(above))):
            return matrix
        is_text = table.kinds[table.row_codes(above)[0]] == Kind.NAME
        if table.widths[above] > 1 and not (is_text and table.widths[above] != table.usual_width):
            break
    return None


def _matrix_of(table: FieldTable) -> _Matrix | None:
    """The cells' values and the names along the top and the side, if that accounts for every cell."""
    first = table[0]
    # R's write.table leaves out the corner.
    lacks_corner = first == table.spell(table.column(0)[1 : len(first) + 2])
    width = max(int(table.widths.max()), len(first) + lacks_corner)
    # Spaces cannot show where a blank cell is, and a table that is nearly all blanks is a list.
    is_ragged = table.separator == " " and (table.widths[1:] != width).any()
    if is_ragged or len(table) < 2 or len(table) * width > max(10**7, 100 * table.widths.sum()):
        return None
    cells = table.block(range(width))
    values = table.values(cells)
    if np.isnan(values[1:, 1:]).any() or named_ends(first):
        return None
    has_top = lacks_corner or _has_top(table, values)
    if len(first) < width - has_top and (has_top or table.separator == " "):
        return None
    body = table.below(int(has_top))
    values = values[int(has_top) :]
    # Numbers name the rows if the table is then square, or for two of three lesser reasons.
    reasons = has_top + _all_bits(values[:, 1:]) + (width != len(body))
    is_numbered = body.is_key(0) and not _all_bits(values[:, 0]) and (width == len(body) + 1 or reasons >= 2)
    has_corner = has_top and (not first[0] or len(first) < width or first[1:] == body.spell(body.column(0)))
    has_side = bool(has_corner or is_numbered or np.isnan(values[:, 0]).any())
    values = values[:, int(has_side) :]
    top = first[-values.shape[1] :] if has_top else None
    matrix = _Matrix(values, top, body.spell(body.column(0)) if has_side else None)
    # A row or a column of blanks alone has been dropped, and only names show where it was.
    if not (has_top and has_side) and (cells[int(has_top) :] == EMPTY).any():
        has_blank_row = any(set(line) == {table.separator} for line in table.text)
        return matrix if matrix.is_symmetric and not has_blank_row else None
    return matrix


def _has_top(table: FieldTable, values: NDArray[np.float64]) -> bool:
    """Whether the first row names the columns. Numbers do so only where they cannot be cells."""
    first = table[0]
    if np.isnan(values[0, 1:]).any():
        return True
    if len(set(first[1:]) - {""}) < len(first) - 1:
        return False
    stands_out = _all_bits(values[1:, 1:]) and not _all_bits(values[0, 1:])
    if np.isnan(values[0, 0]):
        return stands_out or first[1:] == table.spell(table.column(0)[1:])
    is_counted = counts_from(0, first) or counts_from(1, first)
    if len(table) == len(first) + 1 > 3 and len(first) == values.shape[1]:
        return is_counted or stands_out or bool((values[1:] == values[1:].T).all())
    return not first[0] or (is_counted and stands_out)
