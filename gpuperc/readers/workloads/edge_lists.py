"""Tables in which a row or a column is one function, or a row is a vertex and its neighbours."""

import re

import numpy as np

from ...errors import GpupercError
from ...model.limits import MAX_INPUTS
from ...terminal import counted
from ..ids import Kind, counts_from, kind_of
from ..options import ReadOptions
from ..separators import SEPARATORS
from ..table import EMPTY, FieldTable, quote
from .columns import id_columns
from .functions import ListedFunctions
from .headers import rows_above_data
from .odd_ids import check_ids


def read_edge_list(table: FieldTable, options: ReadOptions) -> ListedFunctions:
    """Each row is one function."""
    table, names, notes = _split_header(table, options)
    columns = id_columns(table, names, options)
    if len(columns) > MAX_INPUTS:
        raise table.error(
            (table.widths > columns[MAX_INPUTS]).argmax(),
            f"a function has at most {MAX_INPUTS} inputs; for adjacency lists pass --layout adjacency",
        )
    ids = table.block(columns)
    # Only a header that names more columns than were asked for lets a function leave some of them empty.
    if len(columns) == options.inputs and not ids.all():
        row = (ids == EMPTY).any(axis=1).argmax()
        raise table.error(
            row,
            f"column {table.column_number(columns[ids[row].argmin()])} has no id: mend or remove the row, "
            "or pass --layout adjacency if a row is a vertex and its neighbours, or --inputs all if it is "
            "one function",
        )
    if options.layout is None:
        check_ids(table, ids)
    if table.widths.max() > len(columns):
        numbers = ", ".join(str(table.column_number(column)) for column in columns)
        notes.append(f"used only column{'s' * (len(columns) > 1)} {numbers}")
    notes += _unmet_count(table)
    form = f"{counted(len(table), 'row')} separated by {SEPARATORS[table.separator]}"
    may_be_join = len(columns) == 2 and len(set(names)) > 1
    return ListedFunctions(form, ids, table.words, tuple(notes), may_be_join)


def read_columns(table: FieldTable, options: ReadOptions) -> ListedFunctions:
    """Each column is one function, as in the 2 × K edge index of PyTorch Geometric."""
    above = options.header
    if above is None:
        above = int((table.widths > 1).argmax())
        # pandas heads the columns with 0, 1, 2 and so on.
        numbers = [field for field in table[above] if field]
        above += table.separator != " " and len(table) > above + 2 and counts_from(0, numbers)
    body = table.below(min(above, len(table) - 1))
    if not (options.inputs or 1) <= len(body) <= MAX_INPUTS or np.ptp(body.widths):
        raise body.error(0, "--layout columns needs a row for each input, all of one length")
    ids = body.block(range(body.widths[0])).T
    has_row_names = (above and not table[above - 1][0]) or (
        (table.kinds[ids[0]] == Kind.NAME).all() and Kind.NAME not in table.kinds[ids[1:]]
    )
    ids = ids[int(has_row_names) :, : options.inputs]
    notes = [f"skipped {counted(above, 'row')} at the top"] * bool(above)
    notes += ["took the first column for the rows' names"] * bool(has_row_names)
    return ListedFunctions(counted(len(ids), "column"), ids, table.words, tuple(notes))


def read_adjacency_lists(table: FieldTable, options: ReadOptions) -> ListedFunctions:
    """Each row is a vertex and its neighbours."""
    table, names, notes = _split_header(table, options)
    if len(names) > 2 and not names[0]:
        table = table.without_columns([0])
    if not table.column(0).all():
        raise table.error(table.column(0).argmin(), "the first field must name a vertex")
    code_of: dict[str, int] = {"": EMPTY}
    rows, columns, codes = table.cells()
    # One field may hold many neighbours, as in "1: 2 3", "1<tab>2,3" and "1,[2, 3]".
    vertices = set(table.spell(table.column(0)))
    ids_in = {
        code: [code_of.setdefault(part, len(code_of)) for part in _listed_ids(table.words[code], vertices)]
        for code in np.unique(codes).tolist()
    }
    pairs = []
    vertex = EMPTY
    for row, column, code in zip(rows.tolist(), columns.tolist(), codes.tolist(), strict=True):
        ids = ids_in[code]
        if column == 0:
            vertex, *ids = ids or [EMPTY]
        kind = table.kinds[code]
        if vertex == EMPTY or kind == Kind.ATTRIBUTES or (kind == Kind.FRACTION and "." in table.words[code]):
            raise table.error(row, "adjacency lists must hold ids alone, without weights")
        pairs += [(vertex, neighbour) for neighbour in ids]
    edges = np.array(pairs, np.int32).reshape(-1, 2)
    return ListedFunctions(counted(len(table), "adjacency list"), edges, list(code_of), tuple(notes))


def _listed_ids(field: str, vertices: set[str]) -> list[str]:
    if field.isalnum() or (field in vertices and not re.search(r":( |$)", field)):
        return [field]
    parts = [part.strip(" []'\"") for part in re.split(r"[,;]|:(?: |$)|->", field)]
    words = " ".join(parts).split()
    is_spaced = all(word in vertices or kind_of(word) == Kind.INTEGER for word in words)
    return words if is_spaced else [part for part in parts if part]


def _split_header(table: FieldTable, options: ReadOptions) -> tuple[FieldTable, list[str], list[str]]:
    """The rows of data, the names of their columns, and notes on what was skipped."""
    above, first_in_doubt = rows_above_data(table, options)
    if above >= len(table):
        raise GpupercError(f"{table.path} has no rows below its header: pass --header 0 if it has no header")
    body = table.below(above)
    names = table[above - 1] if above else []
    notes = []
    if above:
        last = quote(table.text, table.lines[above - 1])
        notes.append(f"skipped {above} rows, down to {last}" if above > 1 else f"skipped {last}")
    if first_in_doubt:
        notes.append(f"took {quote(table.text, table.lines[0])} for data: pass --header 1 if it is a header")
    if names and names[0] and Kind.NAME not in map(kind_of, names):
        names = []  # a line of sizes
    if len(names) > 1:
        again = (body.block(range(len(names))) == table.row_codes(above - 1)).all(axis=1)
        if again.any() and not again.all():
            body = body.select(~again)
            notes.append(f"skipped {counted(again.sum(), 'repetition')} of that header")
    if table.comments:
        notes.append(f"skipped {counted(len(table.comments), 'comment line')}")
    return body, names, notes


def _unmet_count(table: FieldTable) -> list[str]:
    """SNAP's comments count the edges, which shows a download that broke off."""
    for line in table.comments[:10]:
        stated = re.search(r"Nodes: [0-9]+ Edges: ([0-9]{1,18})", table.text[line - 1])
        if stated and len(table) < int(stated[1]):
            return [f"line {line} promises {int(stated[1]):,} edges, so the file may be cut short"]
    return []
