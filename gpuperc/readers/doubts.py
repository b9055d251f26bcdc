"""Signs that a table is not the edge list that it would be read as. Each stops the reading."""

import itertools
import re

import numpy as np
from numpy.typing import NDArray

from .headers import named_ends
from .ids import Kind
from .rows import Rows, excerpt

_NOT_IDS = {"NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None", "#N/A", "\\N", "Total", "TOTAL"}
_SUSPECT_NAMES = {
    r"[-<>=:~?]+": "is punctuation: name the columns of the ids, as in --columns 1,3",
    r"[\[(]?[0-9]+([,; ]+[0-9.]+)+\]?|\[[0-9]*\]|[0-9]+:": (
        "is more than a number: for a vertex and its neighbours pass --layout adjacency"
    ),
    r"""[\[("][^\])"]*|[^\[("]*[\])]""": "has half a pair of brackets or quotes: remove them",
    r"(?s:.*(\n|\s#\s).*)": "holds a line break or a remark: check its quotes, and give remarks their own lines",
}
_SUSPECT = re.compile("|".join(_SUSPECT_NAMES))
_AS_IT_IS = "or pass --layout edges if it is an id"


def check_shape(rows: Rows, header_width: int) -> None:
    """Refuses rows in which the first two fields may not be the whole edge."""
    if rows.widths.max() <= 2:
        return
    ids = rows.table([0, 1])
    row, column, code = rows.cells()
    row, code = row[column >= 2], code[column >= 2]
    id_kinds = np.unique(rows.kinds[ids[:, 1]])
    like_ids = np.isin(rows.kinds[code], id_kinds)
    known = rows.seen(ids)[code]
    ragged = rows.widths.min() != rows.widths.max()
    described = rows.widths.max() <= header_width
    if ragged and (like_ids & known if described else like_ids).any():
        odd = np.flatnonzero(rows.widths != rows.usual_width)[0]
        hint = "--header 1 if it is a title, " if odd == 0 else ""
        spaces = (
            "; a name with spaces needs quotes" if rows.separator == " " and Kind.NAME in id_kinds else ""
        )
        raise rows.error(
            odd,
            f"it has {rows.widths[odd]} fields where others have {rows.usual_width}: pass {hint}--layout "
            "adjacency if a row is a vertex and its neighbours, --inputs all if it is one function, "
            f"or --inputs 2 to read two columns{spaces}",
        )
    _check_other_columns(rows, header_width)
    more_names = known & (rows.kinds[code] == Kind.NAME)
    if more_names.any() or (not ragged and like_ids.all() and _lists_neighbours(rows)):
        raise rows.error(
            row[more_names.argmax()],
            f"ids go on after the second column: pass --inputs {rows.usual_width} if a row is one function, "
            "--layout adjacency if it is a vertex and its neighbours, or --inputs 2 to read two columns",
        )


def _check_other_columns(rows: Rows, header_width: int) -> None:
    """Refuses a table whose edges seem to be in other columns than the first two."""
    table = rows.table(range(min(rows.usual_width, 6)))
    if table.shape[1] < 3:
        return
    kinds = [set(np.unique(rows.kinds[column]).tolist()) for column in table.T]
    seen = [rows.seen(column) for column in table.T]

    def refuse(cause: str, first: int, second: int) -> None:
        raise rows.error(
            0,
            f"{cause}: pass --columns {first + 1},{second + 1} if those hold the ids, "
            "or --inputs 2 if the first two do",
        )

    if kinds[1] == kinds[2] and len(rows) > 1 and kinds[0] == {Kind.INTEGER} and seen[0].sum() == len(rows):
        numbers = np.array([rows.words[code] for code in table[:, 0]], float)
        # A path or a cycle with weights counts up in the same way.
        walks = (table[1:, 0] == table[:-1, 1]).all()
        if (np.diff(numbers) == 1).all() and (len(rows) > 2 or kinds[1] != kinds[0]) and not walks:
            refuse("the first column counts the rows", 1, 2)
    if (seen[0] & seen[1]).any():
        return
    for first, second in itertools.combinations(range(table.shape[1]), 2):
        shared = seen[first] & seen[second]
        if second > 1 and (
            (rows.kinds[shared] == Kind.NAME).any()
            or (
                shared.sum() >= max(2, (seen[first] | seen[second]).sum() / 4)
                and (table[:, first] != table[:, second]).mean() > 0.9
                and kinds[first] == kinds[second] == {Kind.INTEGER}
            )
        ):
            refuse(f"columns {first + 1} and {second + 1} share ids, and the first two do not", first, second)
    if not header_width and kinds[1] == kinds[2] == {Kind.NAME} and seen[2].sum() > max(1, len(rows) / 2):
        refuse("the third column holds names too (a name with spaces needs quotes)", 1, 2)


def _lists_neighbours(rows: Rows) -> bool:
    """Whether rows of equal length could be the adjacency lists of a regular graph."""
    heads = rows.seen(rows.column(0))
    if heads.sum() < len(rows):
        return False
    table = rows.table(range(rows.usual_width))
    return bool(heads[table].all() and (np.diff(np.sort(table), axis=1) != 0).all())


def check_ids(rows: Rows, table: NDArray[np.int32], row_of: NDArray[np.int64]) -> None:
    """Refuses fields that are unlikely to be ids. Row k of `table` came from row `row_of[k]`."""
    ids = np.flatnonzero(rows.seen(table))
    kinds = rows.kinds[ids]

    def refuse(code: int, cause: str) -> None:
        row = row_of[(table == code).any(axis=1).argmax()]
        raise rows.error(row, f"{excerpt(rows.words[code])} {cause}, {_AS_IT_IS}")

    for code in ids[np.isin(kinds, (Kind.FRACTION, Kind.ATTRIBUTES))][:1]:
        refuse(code, "is a weight, a list or a rounded number: write ids in full, name their --columns")
    names = {rows.words[code]: code for code in ids[kinds == Kind.NAME].tolist()}
    for name, code in names.items():
        if name in _NOT_IDS:
            refuse(code, "marks a missing value or a total: remove the row")
        if name[0] in "#%" and rows.comments:
            refuse(code, f"starts as the comment on line {rows.comments[0]:,} does: put such ids in quotes")
        if not name.isalnum() and _SUSPECT.fullmatch(name):
            refuse(code, next(why for pattern, why in _SUSPECT_NAMES.items() if re.fullmatch(pattern, name)))
    if not names:
        return
    lists = [code for name, code in names.items() if not name.isalnum() and _lists_names(name, names)]
    if 5 * len(lists) >= len(names):
        refuse(lists[0], "is a list of other ids: pass --layout adjacency")
    for column in table.T:
        is_name = rows.kinds[column] == Kind.NAME
        strangers = np.unique(column[is_name])
        if 0 < 2 * is_name.sum() < len(column) and len(strangers) <= 2 + len(ids) // 100:
            refuse(column[is_name][0], "stands among numbers: remove the row, skip it with --header")
    for k in np.flatnonzero((np.bincount(table.ravel())[table] == 1).all(axis=1))[:1000]:
        if k and named_ends([rows.words[code] for code in table[k]]) and len(rows.words[table[k, 0]]) > 1:
            refuse(table[k, 0], "reads as a header: remove the row, skip it with --header")


def _lists_names(name: str, names: dict[str, int]) -> bool:
    parts = [part for part in re.split(r"""[\s,;:'"\[\]]+""", name) if part]
    return parts != [name] and bool(parts) and all(part in names for part in parts)
