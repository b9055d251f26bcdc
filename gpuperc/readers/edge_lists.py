"""Tables in which a row is one function, or a vertex and its neighbours."""

import re
from dataclasses import replace

import numpy as np

from ..errors import GpupercError
from ..limits import MAX_INPUTS
from .doubts import check_ids, check_shape
from .headers import named_ends, names_a_measure, rows_above_data
from .ids import Kind, kind_of
from .listing import Listing, counted
from .options import Options
from .rows import EMPTY, Rows
from .separators import SEPARATORS


def read_edge_list(rows: Rows, options: Options) -> Listing:
    """Each row is one function."""
    rows, names, notes = _split_header(rows, options)
    # A header of another width, such as R's above its row names, does not line up with the columns.
    names = names if len(names) >= rows.usual_width else []
    columns = options.columns or _id_columns(rows, names, options)
    table = rows.table(columns)
    if options.inputs and not table.all():
        row = (table == EMPTY).any(axis=1).argmax()
        raise rows.error(
            row,
            f"column {columns[(table[row] == EMPTY).argmax()] + 1} has no id: mend or remove the row, or pass "
            "--layout adjacency if a row is a vertex and its neighbours, or --inputs all if it is one function",
        )
    if options.layout is None:
        check_ids(rows, table, np.arange(len(rows)))
    if rows.widths.max() > len(columns):
        notes.append(f"used only column{'s' * (len(columns) > 1)} {', '.join(str(c + 1) for c in columns)}")
    form = f"{counted(len(rows), 'row')} separated by {SEPARATORS[rows.separator]}"
    return Listing(form, table, rows.words, tuple(notes))


def read_adjacency_lists(rows: Rows, options: Options) -> Listing:
    """Each row is a vertex and its neighbours."""
    rows, _, notes = _split_header(rows, options)
    if not rows.column(0).all():
        raise rows.error(rows.column(0).argmin(), "the first field must name a vertex")
    code_of: dict[str, int] = {"": EMPTY}
    row, column, code = rows.cells()
    # One field may hold many neighbours, as in "1: 2 3", "1<tab>2,3" and "1,[2, 3]".
    names = {rows.words[head] for head in rows.column(0)}
    parts = {
        word: [code_of.setdefault(part, len(code_of)) for part in _listed_ids(rows.words[word], names)]
        for word in np.unique(code).tolist()
    }
    pairs, vertex = [], EMPTY
    for at, place, word in zip(row.tolist(), column.tolist(), code.tolist(), strict=True):
        ids = parts[word]
        if place == 0:
            vertex, *ids = ids or [EMPTY]
        if (
            vertex == EMPTY
            or rows.kinds[word] == Kind.ATTRIBUTES
            or ("." in rows.words[word] and rows.kinds[word] == Kind.FRACTION)
        ):
            raise rows.error(at, "adjacency lists must hold ids alone, without weights")
        pairs += [(vertex, neighbour) for neighbour in ids]
    table = np.array(pairs, np.int32).reshape(-1, 2)
    return Listing(counted(len(rows), "adjacency list"), table, list(code_of), tuple(notes))


def _listed_ids(field: str, names: set[str]) -> list[str]:
    if field.isalnum() or (field in names and not re.search(r":( |$)", field)):
        return [field]
    parts = [part.strip(" []'\"") for part in re.split(r"[,;]|:(?: |$)|->", field)]
    words = " ".join(parts).split()
    spaced = all(word in names or kind_of(word) == Kind.INTEGER for word in words)
    return words if spaced else [part for part in parts if part]


def _split_header(rows: Rows, options: Options) -> tuple[Rows, list[str], list[str]]:
    """The rows of data, the names of their columns, and notes on what was skipped."""
    above = rows_above_data(rows, options)
    if above >= len(rows):
        raise GpupercError(f"{rows.path} has no rows below its header")
    body, notes = rows.select(slice(above, None)), []
    names = rows[above - 1] if above and Kind.NAME in rows.kinds[rows.row_codes(above - 1)] else []
    if above:
        notes.append(f"skipped {f'{above} rows, down to ' * (above > 1)}{rows.quote(above - 1)}")
        names = rows[above - 1] if rows[above - 1][0] == "" else names
    if len(names) > 1:
        again = (body.table(range(len(names))) == rows.row_codes(above - 1)).all(axis=1)
        if again.any() and not again.all():
            body = body.select(~again)
            notes.append(f"skipped {counted(again.sum(), 'repetition')} of that header")
    if rows.comments:
        notes.append(f"skipped {counted(len(rows.comments), 'comment line')}")
    return body, names, notes


def _id_columns(rows: Rows, names: list[str], options: Options) -> list[int]:
    first = int(names[:1] == [""])  # an index column has no name
    if options.inputs is None:
        if rows.widths.max() - first > MAX_INPUTS:
            raise rows.error(
                (rows.widths - first > MAX_INPUTS).argmax(),
                f"a function has at most {MAX_INPUTS} inputs; for adjacency lists pass --layout adjacency",
            )
        return list(range(first, max(first + 1, rows.widths.max())))
    if options.inputs == 2 and (ends := named_ends(names)):
        return ends
    if not options.shape_given:
        if len(names) > 2 and any(map(names_a_measure, names[first : first + 2])):
            raise rows.error(
                0, "the header puts a weight or a time among the ids: name theirs with --columns"
            )
        check_shape(rows.without_columns(first), len(names) - first)
    return list(range(first, first + options.inputs))


def two_sided(listing: Listing) -> Listing:
    """The same edges in a bipartite graph, where row 1 and column 1 are different vertices."""
    words = ["", *(f"{side}{word}" for word in listing.words[1:] for side in "rc")]
    table = 2 * listing.table - np.array([1, 0], np.int32)
    notes = (*listing.notes, "kept the two sides of this bipartite graph apart, as r1… and c1…")
    return replace(listing, table=table, words=words, notes=notes)
