"""Formats that state or show their size: Matrix Market, METIS and dense adjacency matrices."""

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ..ids import Kind
from ..table import EMPTY, Rows
from .edge_lists import two_sided
from .functions import Listing


def read_matrix_market(rows: Rows, banner: str) -> Listing:
    """Each stored entry is an edge, whatever its value."""
    if "coordinate" not in banner.lower():
        raise GpupercError(f"{rows.path} is a dense Matrix Market file: save it in the coordinate format")
    sizes = _integers(rows, rows.row_codes(0)).tolist()
    if len(sizes) != 3 or min(sizes) < 0:
        raise rows.error(0, "a Matrix Market file must first give its rows, columns and entries")
    body = rows.select(slice(1, None))
    if len(body) != sizes[2]:
        raise rows.error(
            0, f"{sizes[2]:,} entries are declared, but {len(body):,} follow: the file is damaged"
        )
    table = body.table([0, 1])
    indices = _integers(rows, table)
    outside = ((indices < 1) | (indices > sizes[:2])).any(axis=1)
    if outside.any():
        raise body.error(outside.argmax(), f"this is not an entry of a {sizes[0]:,} × {sizes[1]:,} matrix")
    listing = Listing(f"{len(body):,} Matrix Market entries", table, rows.words)
    return listing if sizes[0] == sizes[1] else two_sided(listing)


def read_metis(rows: Rows, strict: bool) -> Listing | None:
    """The graph, if line i lists vertex i's neighbours, both ways round, as many as the first line says.

    Otherwise None, except that `strict` refuses a file that is named as METIS files are.
    """
    sizes = _integers(rows, rows.row_codes(0)[:5]).tolist()
    if not 2 <= len(sizes) <= 4 or min(sizes) < 0 or not 1 <= len(rows) - 1 <= sizes[0]:
        return None
    listing = _metis_lists(rows, sizes) if sizes[0] <= len(rows.text) else None
    if strict and not listing and rows.path.suffix in (".graph", ".metis") and np.ptp(rows.widths[1:]):
        raise rows.error(
            0,
            "the lists below do not make the METIS graph that this declares: mend the file, "
            "or pass --layout adjacency if each row starts with its own vertex",
        )
    return listing


def _metis_lists(rows: Rows, sizes: list[int]) -> Listing | None:
    vertices, edges, weights, vertex_weights = sizes + [0, 0, 0, 1][len(sizes) :]
    body = rows.select(slice(1, None))
    row, column, code = body.cells()
    column = column - (weights // 100 + weights // 10 % 10 * vertex_weights)
    is_neighbour = (column >= 0) & (column % (1 + weights % 10) == 0)
    if is_neighbour.sum() != 2 * edges:
        return None
    # An empty line is a vertex without neighbours, and a comment is no vertex.
    places = rows.lines - np.searchsorted(rows.comments, rows.lines)
    u, v = (places[1:] - places[0])[row[is_neighbour]], _integers(rows, code[is_neighbour])
    base = len(rows.text) + 1
    if (
        not edges
        or v.min() < 1
        or v.max() > vertices
        or (np.sort(u * base + v) != np.sort(v * base + u)).any()
    ):
        return None
    table = np.stack([u, v], axis=1)[u <= v].astype(np.int32)
    return Listing(f"{vertices:,} METIS adjacency lists", table, ["", *map(str, range(1, vertices + 1))])


def read_dense_matrix(rows: Rows, declared: bool) -> Listing | None:
    """The graph of an adjacency matrix, with or without names along its top and its side.

    Unless the user has `declared` one, a table that does not look like a matrix gives None.
    """
    width = int(rows.widths[-1])
    has_top = rows.row_codes(0)[0] == EMPTY or rows.kinds[rows.row_codes(0)[-1]] == Kind.NAME
    has_top = has_top or (len(rows) == width + 1 and rows[0] == list(map(str, range(width))))
    body = rows.select(slice(int(has_top), None))
    size = len(body)
    square = size > 0 and width - size in (0, 1) and (body.widths == width).all()
    cells = body.table(range(width - size, width)) if square else np.zeros((1, 1), np.int32)
    if not np.isin(rows.kinds[cells], (Kind.INTEGER, Kind.FRACTION)).all():
        if declared:
            raise rows.error(0, "an adjacency matrix must be square, and hold a number in every cell")
        return None
    codes, places = np.unique(cells, return_inverse=True)
    values = np.array([float(rows.words[code].replace(",", ".")) for code in codes])[places]
    top = rows[0][-size:] if has_top else None
    side = [rows.words[code] for code in body.column(0)] if width > size else None
    if not declared:
        binary = size > 2 and np.isin(values, (0, 1)).all()
        if not ((binary and (side is None or side == top)) or (size > 2 and side and side == top)):
            if size > 5 or (
                size > 2 and (binary or not values.diagonal().any() or (values == values.T).all())
            ):
                raise body.error(
                    0, "this may be an adjacency matrix: pass --layout matrix, or else --layout edges"
                )
            return None
    names = side or top or list(map(str, range(size)))
    if len(set(names) - {""}) < size or (side and top and side != top):
        raise rows.error(0, "an adjacency matrix must name the same distinct vertices along its top and side")
    table = (np.argwhere(values != 0) + 1).astype(np.int32)
    return Listing(f"a {size:,} × {size:,} adjacency matrix", table, ["", *names])


def _integers(rows: Rows, codes: NDArray[np.int32]) -> NDArray[np.int64]:
    """The number that each code stands for, or -1 where that is no index."""
    distinct = np.flatnonzero(rows.seen(codes) & (rows.kinds == Kind.INTEGER))
    values = np.full(len(rows.words), -1)
    values[distinct] = [int(rows.words[code]) if len(rows.words[code]) < 18 else -1 for code in distinct]
    return values[codes]
