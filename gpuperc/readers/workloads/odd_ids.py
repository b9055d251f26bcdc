"""Signs that a field in a column of ids is no id. Each stops the reading."""

import re
from typing import NoReturn

import numpy as np

from ..ids import Kind
from ..table import EMPTY, Codes, FieldTable, excerpt
from ..vocabulary import GAP, named_ends

_SUSPECT_NAMES = {
    r"Total|TOTAL": "marks a total: remove the row",
    r"[-<>=:~?]+": "is punctuation: name the columns of the ids, as in --columns 1,3",
    r"""[\[("][^\])"]*|[^\[("]*[\])]""": "has half a pair of brackets or quotes: remove them",
    r"(?s:.*(\n|\s#\D).*)": "holds a line break or a remark: check its quotes, or move the remark",
}
_SUSPECT = re.compile("|".join(_SUSPECT_NAMES))
_NUMBERS = re.compile(r"[\[(]?[0-9]+([,; ]+[0-9.]+)+\]?|\[[0-9]*\]|[0-9]+:( [0-9 ]+)?")


def check_ids(table: FieldTable, ids: Codes) -> None:
    """Refuses unlikely ids. `ids` has those of each of the table's rows."""
    seen = table.seen(ids)

    def refuse(code: int | np.integer, cause: str, row: int | np.integer | None = None) -> NoReturn:
        row = (ids == code).any(axis=1).argmax() if row is None else row
        raise table.error(row, f"{excerpt(table.words[code])} {cause}, or pass --layout edges if it is an id")

    for code in np.flatnonzero(seen & np.isin(table.kinds, (Kind.FRACTION, Kind.ATTRIBUTES))):
        refuse(code, "is no whole number: pass --columns if it is a weight, or --layout adjacency if a list")
    names = {table.words[code]: code for code in np.flatnonzero(seen & (table.kinds == Kind.NAME)).tolist()}
    if not names:
        return
    for name in filter(_SUSPECT.fullmatch, names):
        refuse(names[name], next(why for form, why in _SUSPECT_NAMES.items() if re.fullmatch(form, name)))
    for name in filter(GAP.fullmatch, names):
        # R quotes the name "NA", and leaves the gap NA bare.
        for row in np.flatnonzero((ids == names[name]).any(axis=1)):
            if f'"{name}"' not in table.text[table.lines[row] - 1]:
                refuse(names[name], "marks a gap: remove the row", row)
    compound = [name for name in names if not name.isalnum()]
    lists_of_names = [name for name in compound if _lists_names(name, names)]
    lists_of_numbers = list(filter(_NUMBERS.fullmatch, compound))
    if 5 * len(lists_of_names) >= len(names) or 2 * len(lists_of_numbers) >= len(names):
        refuse(names[(lists_of_names + lists_of_numbers)[0]], "is a list of ids: pass --layout adjacency")
    if len(table) > 1 and all(re.match(r"\S+: ", table.words[code]) for code in ids[:, 0]):
        refuse(ids[0, 0], "may be a vertex and its first neighbour: pass --layout adjacency")
    is_isolated = (np.bincount(ids.ravel())[ids] == 1).all(axis=1)
    for column in ids.T:
        is_name = table.kinds[column] == Kind.NAME
        is_number = table.kinds[column] == Kind.INTEGER
        if 0 < is_name.sum() < is_number.sum() and len(np.unique(column[is_name])) <= 2 + seen.sum() // 100:
            refuse(column[is_name][0], "stands among numbers: remove the row")
        if is_isolated[-1] and is_number[-1] and is_number.sum() == 1 < is_name.sum():
            refuse(column[-1], "ends a column of names, as a total would: remove the row")
    for row in np.flatnonzero(is_isolated[1:])[:1000] + 1:
        if ids[row, 0] != EMPTY and len(table.words[ids[row, 0]]) > 1 and named_ends(table.spell(ids[row])):
            refuse(ids[row, 0], "reads as a header: remove the row")


def _lists_names(name: str, names: dict[str, int]) -> bool:
    parts = [part for part in re.split(r"""[\s,;:'"\[\]]+""", name) if part]
    return parts != [name] and bool(parts) and all(part in names for part in parts)
