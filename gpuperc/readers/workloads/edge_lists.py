"""Tables in which a row is one function, or a vertex and its neighbours."""

import re
from dataclasses import replace

import numpy as np

from ...errors import GpupercError
from ...model.limits import MAX_INPUTS
from ..ids import Kind, kind_of
from ..options import Options
from ..separators import SEPARATORS
from ..table import EMPTY, Rows, quote
from .ambiguity import check_shape
from .functions import Listing, counted
from .headers import named_ends, rows_above_data
from .odd_ids import check_comments, check_ids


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
            f"column {rows.column_number(columns[table[row].argmin()])} has no id: mend or remove the row, "
            "or pass --layout adjacency if a row is a vertex and its neighbours, or --inputs all if it is "
            "one function",
        )
    if options.layout is None:
        check_ids(rows, table)
        check_comments(rows, table)
    if rows.widths.max() > len(columns):
        numbers = ", ".join(str(rows.column_number(column)) for column in columns)
        notes.append(f"used only column{'s' * (len(columns) > 1)} {numbers}")
    notes += _unmet_count(rows)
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
    above, first_in_doubt = rows_above_data(rows, options)
    if above >= len(rows):
        raise GpupercError(f"{rows.path} has no rows below its header: pass --header 0 if it has no header")
    body, notes = rows.select(slice(above, None)), []
    names = rows[above - 1] if above else []
    if above:
        notes.append(
            f"skipped {f'{above} rows, down to ' * (above > 1)}{quote(rows.text, rows.lines[above - 1])}"
        )
    if first_in_doubt:
        notes.append(f"took {quote(rows.text, rows.lines[0])} for data: pass --header 1 if it is a header")
    if names and names[0] and Kind.NAME not in map(kind_of, names):
        names = []  # a line of sizes
    if len(names) > 1:
        again = (body.table(range(len(names))) == rows.row_codes(above - 1)).all(axis=1)
        if again.any() and not again.all():
            body = body.select(~again)
            notes.append(f"skipped {counted(again.sum(), 'repetition')} of that header")
    if rows.comments:
        notes.append(f"skipped {counted(len(rows.comments), 'comment line')}")
    return body, names, notes


def _unmet_count(rows: Rows) -> list[str]:
    """SNAP's comments count the edges, which shows a download that broke off."""
    for line in rows.comments[:10]:
        stated = re.search(r"Nodes: [0-9]+ Edges: ([0-9]{1,18})", rows.text[line - 1])
        if stated and len(rows) < int(stated[1]):
            return [f"line {line} promises {int(stated[1]):,} edges, so the file may be cut short"]
    return []


def _id_columns(rows: Rows, names: list[str], options: Options) -> list[int]:
    first = int(len(names) > 1 and not names[0] and bool(names[1]))  # an index column has no name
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
        check_shape(rows.without_columns([0] * first), names[first:])
    return list(range(first, first + options.inputs))


def two_sided(listing: Listing) -> Listing:
    """The same edges in a bipartite graph, where row 1 and column 1 are different vertices."""
    words = ["", *(f"{side}{word}" for word in listing.words[1:] for side in "rc")]
    table = 2 * listing.table - np.array([1, 0], np.int32)
    notes = (*listing.notes, "kept the two sides of this bipartite graph apart, as r1… and c1…")
    return replace(listing, table=table, words=words, notes=notes)
