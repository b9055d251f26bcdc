"""Whether a first row of numbers gives the file's size. It does if it counts what is below it."""

import numpy as np

from ...model.limits import MAX_INPUTS
from ..ids import Kind
from ..options import ReadOptions
from ..table import EMPTY, FieldTable


def is_size_line(table: FieldTable, options: ReadOptions) -> bool | None:
    """None if the first row may as well be a function."""
    if len(table) < 3 or table.widths[0] > 3 or (table.kinds[table.row_codes(0)] != Kind.INTEGER).any():
        return False
    sizes = list(map(int, table[0]))
    below = _Counts(table.below(1), options, stands_out=len(sizes) not in table.widths[1:])
    if options.layout == "adjacency":
        is_possible = len(sizes) == 2 and sizes[0] == below.rows and sizes[1] not in below.numbers
        return None if is_possible else False
    if len(sizes) == 1:
        return _counts_elements(sizes[0], below, options)
    if len(sizes) == 3 and sizes[0] != sizes[1]:
        is_like_hmetis = options.inputs != 2 and sizes[0] == below.rows and sizes[1] in below.vertex_counts
        return None if is_like_hmetis else False
    # Graphs count their vertices first, and hypergraphs their edges.
    first, second = sizes[-2:]
    verdicts = (
        _counts_graph(first, second, below, is_usual_order=True),
        _counts_graph(second, first, below, is_usual_order=options.inputs != 2),
    )
    # The first edge of a path that counts down matches both counts as well.
    starts_path = not below.stands_out and table[0][1] == table[1][0] and first - 1 == second == below.largest
    if any(verdicts):
        return None if starts_path else True
    return None if None in verdicts else False


class _Counts:
    """What a line of sizes above these rows could say. `stands_out` is whether none has its length."""

    def __init__(self, body: FieldTable, options: ReadOptions, stands_out: bool) -> None:
        self.body = body
        self.rows = len(body)
        self.stands_out = stands_out
        self.is_too_odd_for_a_function = stands_out and options.inputs is not None
        self.ids = body.block(options.columns or range(options.inputs or MAX_INPUTS))
        distinct = np.flatnonzero(body.seen(self.ids))
        self.distinct = len(distinct)
        self.numbers = set(map(int, body.spell(distinct[body.kinds[distinct] == Kind.INTEGER])))
        self.largest = max(self.numbers, default=0)
        # Vertices are numbered from 0 or from 1, and those without edges are not listed.
        self.vertex_counts = (self.distinct, self.largest, self.largest + 1)


def _counts_elements(size: int, below: _Counts, options: ReadOptions) -> bool | None:
    """For one number, which a mesh has above its elements."""
    counts_rows = size == below.rows and options.inputs is None
    if counts_rows and below.stands_out and (size not in below.numbers or np.ptp(below.body.widths) == 0):
        return True
    # A mesh never names an id twice in a row.
    has_loops = ((below.ids[:, :1] == below.ids[:, 1:]) & (below.ids[:, 1:] != EMPTY)).any()
    return (
        None
        if (counts_rows and not has_loops) or (below.stands_out and size in below.vertex_counts)
        else False
    )


def _counts_graph(vertices: int, edges: int, below: _Counts, is_usual_order: bool) -> bool | None:
    if vertices < below.distinct or (vertices in below.numbers and vertices > 2 * below.distinct):
        return False
    is_too_large_for_an_id = edges > below.largest + 1 and below.largest < 2 * below.distinct
    counts_edges = (below.rows == edges and (is_usual_order or is_too_large_for_an_id)) or (
        below.rows == 2 * edges and _lists_both_ways(below.body)
    )
    counts_vertices = vertices == below.distinct or (
        vertices in below.vertex_counts and edges not in below.numbers
    )
    if counts_edges and (counts_vertices or below.is_too_odd_for_a_function):
        return True
    return None if counts_edges or (counts_vertices and is_too_large_for_an_id) else False


def _lists_both_ways(table: FieldTable) -> bool:
    u, v = table.block([0, 1]).T.astype(np.int64)
    return np.array_equal(np.sort((u << 32) | v), np.sort((v << 32) | u))
