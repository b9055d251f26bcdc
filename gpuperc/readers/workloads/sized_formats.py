"""Formats whose first line gives their size: Matrix Market, METIS, hMETIS and DIMACS."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ...model.limits import MAX_INPUTS
from ...terminal import counted
from ..ids import Kind
from ..table import Codes, FieldTable, table_of
from .functions import ListedFunctions, two_sided


def read_matrix_market(table: FieldTable, banner: str) -> ListedFunctions:
    """Each stored entry is an edge, whatever its value."""
    if "coordinate" not in banner.lower():
        raise GpupercError(f"{table.path} is a dense Matrix Market file: save it in the coordinate format")
    sizes = _sizes(table)
    if len(sizes) != 3:
        raise table.error(0, "a Matrix Market file must first give its rows, columns and entries")
    height, width, entries = sizes
    body = table.below(1)
    _check_count(table, entries, len(body), "entries")
    ids = body.block([0, 1])
    indices = _integers(table, ids)
    outside = ((indices < 1) | (indices > [height, width])).any(axis=1)
    if outside.any():
        raise body.error(outside.argmax(), f"this is not an entry of a {height:,} × {width:,} matrix")
    edges = ListedFunctions(f"{len(body):,} Matrix Market entries", ids, table.words)
    return edges if height == width else two_sided(edges)


def read_metis_graph(table: FieldTable) -> ListedFunctions | None:
    """The graph, if line i lists vertex i's neighbours, both ways round, as many as the first line says."""
    sizes = _sizes(table)
    if not 2 <= len(sizes) <= 4 or not 1 <= len(table) - 1 <= sizes[0] <= len(table.text):
        return None
    # The digits of `flags` say whether there are vertex sizes, vertex weights and edge weights.
    vertices, edges, flags, vertex_weights = sizes + [0, 0, 0, 1][len(sizes) :]
    rows, columns, codes = table.below(1).cells()
    columns = columns - (flags // 100 + (flags // 10 % 10) * vertex_weights)
    is_neighbour = (columns >= 0) & (columns % (1 + flags % 10) == 0)
    if not edges or is_neighbour.sum() != 2 * edges:
        return None
    # An empty line is a vertex without neighbours, and a comment is no vertex.
    places = table.lines - np.searchsorted(table.comments, table.lines)
    u = (places[1:] - places[0])[rows[is_neighbour]]
    v = _integers(table, codes[is_neighbour])
    if v.min() < 1 or v.max() > vertices or (np.sort((u << 32) | v) != np.sort((v << 32) | u)).any():
        return None
    ids = np.stack([u, v], axis=1)[u <= v].astype(np.int32)
    return ListedFunctions(
        f"{vertices:,} METIS adjacency lists", ids, ["", *map(str, range(1, vertices + 1))]
    )


def read_metis_mesh(table: FieldTable) -> ListedFunctions:
    """The number of elements and of each one's weights; then a line for each, its weights first."""
    sizes = _sizes(table)
    if not 1 <= len(sizes) <= 2:
        raise table.error(0, "a METIS mesh must first give its number of elements")
    _check_count(table, sizes[0], len(table) - 1, "elements")
    return _hyperedges(table.below(1), sum(sizes[1:]), np.inf, "METIS mesh element")


def read_hmetis(table: FieldTable) -> ListedFunctions:
    """The numbers of hyperedges and of vertices, and which have weights; then a line for each hyperedge."""
    sizes = _sizes(table)
    if len(sizes) < 2 or sizes[2:] not in ([], [0], [1], [10], [11]):
        raise table.error(0, "an hMETIS file must first give its numbers of hyperedges and of vertices")
    edges, vertices = sizes[:2]
    has_vertex_weights, has_edge_weights = divmod(sum(sizes[2:]), 10)
    _check_count(table, edges + has_vertex_weights * vertices, len(table) - 1, "lines")
    return _hyperedges(table.select(slice(1, edges + 1)), has_edge_weights, vertices, "hMETIS hyperedge")


def read_dimacs(path: Path, text: list[str]) -> ListedFunctions:
    """`p KIND VERTICES EDGES`, then `e U V` or `a U V ...` for each edge. `c` and `n` lines hold none."""
    table = table_of(path, ["" if re.match(r"\s*[cn](\s|$)", line) else line for line in text], separator=" ")
    if table.widths[0] < 4 or table[0][0].lower() != "p":
        raise table.error(0, "only comments may stand above the `p` line of a DIMACS file")
    vertices, edges = _integers(table, table.row_codes(0)[2:4]).tolist()
    body = table.below(1)
    ids = body.block([1, 2])
    indices = _integers(table, ids)
    is_edge = np.isin(body.column(0), [code for code, word in enumerate(table.words) if word in ("e", "a")])
    is_valid = is_edge & ((indices >= 0) & (indices <= vertices)).all(axis=1)
    if not is_valid.all():
        raise body.error(is_valid.argmin(), f"this is not an edge of a DIMACS graph of {vertices:,} vertices")
    # Published files differ on whether an edge counts, and is listed, once or twice.
    if len(body) not in (2 * edges, edges / 2):
        _check_count(table, edges, len(body), "edges")
    return ListedFunctions(counted(len(body), "DIMACS edge"), ids, table.words)


def _hyperedges(body: FieldTable, weights: int, vertices: float, noun: str) -> ListedFunctions:
    if not len(body):
        raise GpupercError(f"{body.path} lists no edges")
    inputs = body.widths - weights
    is_valid = (inputs >= 1) & (inputs <= MAX_INPUTS)
    if not is_valid.all():
        row = is_valid.argmin()
        raise body.error(
            row, f"a function has 1 to {MAX_INPUTS} inputs, and this has {max(0, inputs[row]):,}"
        )
    ids = body.block(range(weights, body.widths.max()))
    indices = _integers(body, ids)
    is_valid = ((indices >= 1) & (indices <= vertices)).sum(axis=1) == inputs
    if not is_valid.all():
        raise body.error(is_valid.argmin(), "this names a vertex that the format, which counts from 1, lacks")
    return ListedFunctions(counted(len(body), noun), ids, body.words)


def _check_count(table: FieldTable, declared: int, found: int, things: str) -> None:
    if declared != found:
        raise table.error(0, f"{declared:,} {things} are declared, but {found:,} follow: the file is damaged")


def _sizes(table: FieldTable) -> list[int]:
    """The numbers on the first line, or none if it holds anything else."""
    sizes = _integers(table, table.row_codes(0)[:5]).tolist()
    return sizes if min(sizes) >= 0 else []


def _integers(table: FieldTable, codes: Codes) -> NDArray[np.int64]:
    """The number that each code stands for, or -1 where that is no index."""
    distinct = np.flatnonzero(table.seen(codes) & (table.kinds == Kind.INTEGER))
    values = np.full(len(table.words), -1)
    values[distinct] = [int(word) if len(word) < 18 else -1 for word in table.spell(distinct)]
    return values[codes]
