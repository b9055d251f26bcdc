"""Signs that a field in a column of ids is no id. Each stops the reading."""

import re
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ..ids import Kind
from ..table import Rows, excerpt, quote
from .headers import named_ends

_SUSPECT_NAMES = {
    r"NA|N/A|n/a|NaN|nan|null|NULL|None|#N/A|\\N|Total|TOTAL": "marks a gap or a total: remove the row",
    r"[-<>=:~?]+": "is punctuation: name the columns of the ids, as in --columns 1,3",
    r"[\[(]?[0-9]+([,; ]+[0-9.]+)+\]?|\[[0-9]*\]|[0-9]+:( [0-9 ]+)?": (
        "is more than one plain number: for a vertex and its neighbours pass --layout adjacency"
    ),
    r"""[\[("][^\])"]*|[^\[("]*[\])]""": "has half a pair of brackets or quotes: remove them",
    r"(?s:.*(\n|\s#\D).*)": "holds a line break or a remark: check its quotes, or move the remark",
}
_SUSPECT = re.compile("|".join(_SUSPECT_NAMES))


def check_ids(rows: Rows, table: NDArray[np.int32]) -> None:
    """Refuses unlikely ids in `table`, which has the ids of each of the rows."""
    seen = rows.seen(table)

    def refuse(code: int | np.integer, cause: str) -> NoReturn:
        row = (table == code).any(axis=1).argmax()
        raise rows.error(row, f"{excerpt(rows.words[code])} {cause}, or pass --layout edges if it is an id")

    for code in np.flatnonzero(seen & np.isin(rows.kinds, (Kind.FRACTION, Kind.ATTRIBUTES))):
        refuse(code, "is no whole number: pass --columns if it is a weight, or --layout adjacency if a list")
    names = {rows.words[code]: code for code in np.flatnonzero(seen & (rows.kinds == Kind.NAME)).tolist()}
    if not names:
        return
    for name in filter(_SUSPECT.fullmatch, names):
        refuse(names[name], next(why for form, why in _SUSPECT_NAMES.items() if re.fullmatch(form, name)))
    lists = [code for name, code in names.items() if not name.isalnum() and _lists_names(name, names)]
    if 5 * len(lists) >= len(names):
        refuse(lists[0], "is a list of other ids: pass --layout adjacency")
    if len(rows) > 1 and all(re.match(r"\S+: ", rows.words[code]) for code in table[:, 0]):
        refuse(table[0, 0], "may be a vertex and its first neighbour: pass --layout adjacency")
    alone = (np.bincount(table.ravel())[table] == 1).all(axis=1)
    for column in table.T:
        is_name, is_number = rows.kinds[column] == Kind.NAME, rows.kinds[column] == Kind.INTEGER
        if 0 < is_name.sum() < is_number.sum() and len(np.unique(column[is_name])) <= 2 + seen.sum() // 100:
            refuse(column[is_name][0], "stands among numbers: remove the row, or skip it with --header")
        if alone[-1] and is_number[-1] and is_number.sum() == 1 < is_name.sum():
            refuse(column[-1], "ends a column of names, as a total would: remove the row")
    for row in np.flatnonzero(alone[1:])[:1000] + 1:
        ids = [rows.words[code] for code in table[row]]
        if len(ids[0]) > 1 and named_ends(ids):
            refuse(table[row, 0], "reads as a header: remove the row, or skip it with --header")


def _lists_names(name: str, names: dict[str, int]) -> bool:
    parts = [part for part in re.split(r"""[\s,;:'"\[\]]+""", name) if part]
    return parts != [name] and bool(parts) and all(part in names for part in parts)


def check_comments(rows: Rows, table: NDArray[np.int32]) -> None:
    """Refuses a comment that may be an edge whose first id, a hashtag say, starts like a comment."""
    ids: set[str] = set()
    for line in rows.comments:
        text = rows.text[line - 1]
        fields = [field.strip() for field in text.split(None if rows.separator == " " else rows.separator)]
        if len(fields) == rows.usual_width > 1 and re.match(r"[#%][^\W\d]", fields[0]):
            ids = ids or {rows.words[code] for code in np.flatnonzero(rows.seen(table))}
            if fields[0] in ids or (fields[1] in ids and fields[0][1:] not in ids):
                raise GpupercError(
                    f"{rows.path}, {quote(rows.text, line)}: this may be an edge or a comment: put its first "
                    "id in quotes, or pass --layout edges to skip it as a comment"
                )
