"""Signs that the first two columns of a table are not its edges. Each stops the reading."""

import itertools
import re
from typing import NoReturn

import numpy as np

from ..ids import Kind
from ..table import Rows
from .headers import name_key

_MEASURE = re.compile(r"(edge)?(weight|time|timestamp|date|year|count|value|score|distance|type)")
_ROW_NUMBER = re.compile(r"(edge|row|link)?(id|index|idx|no|number|key)?|unnamed0")


def check_shape(rows: Rows, names: list[str]) -> None:
    """Refuses rows in which the first two fields may not be the edge. `names` is their header, if any."""
    if rows.widths.max() <= 2:
        return
    ids = rows.table([0, 1])
    if len(names) > 2:
        measures = [bool(_MEASURE.fullmatch(name_key(name))) for name in names]
        if measures[0] or measures[1]:
            raise rows.error(
                0, "the header puts a weight or a time first: name the ids' columns with --columns"
            )
        if all(measures[2:]) and rows.widths.max() <= len(names):
            return
        if _ROW_NUMBER.fullmatch(name_key(names[0])) and rows.seen(ids[:, 0]).sum() == len(rows):
            _suggest_columns(rows, "the first column seems to number the rows", 1, 2)
    if len(rows) == rows.usual_width > 5 or (len(rows) > 2 and rows.seen(ids).sum() < 3 and _all_bits(rows)):
        raise rows.error(0, "this may be an adjacency matrix: pass --layout matrix, or else --layout edges")
    row, column, code = rows.cells()
    row, code = row[column >= 2], code[column >= 2]
    id_kinds = np.unique(rows.kinds[ids[:, 1]])
    like_ids = np.isin(rows.kinds[code], id_kinds)
    known = rows.seen(ids)[code]
    ragged = rows.widths.min() != rows.widths.max()
    described = rows.widths.max() <= len(names)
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
    lists = re.search(r":( |$)", rows[0][0]) or (not ragged and like_ids.all() and _lists_neighbours(rows))
    if not lists:
        _check_other_columns(rows, has_header=bool(names))
    more_names = known & (rows.kinds[code] == Kind.NAME)
    if lists or more_names.any():
        raise rows.error(
            row[more_names.argmax()],
            f"ids go on after the second column: pass --inputs {rows.usual_width} if a row is one function, "
            "--layout adjacency if it is a vertex and its neighbours, or --inputs 2 to read two columns",
        )


def _all_bits(rows: Rows) -> bool:
    return {rows.words[code] for code in np.unique(rows.table([0, 1, 2]))} <= {"0", "1"}


def _suggest_columns(rows: Rows, cause: str, first: int, second: int) -> NoReturn:
    raise rows.error(
        0,
        f"{cause}: pass --columns {rows.column_number(first)},{rows.column_number(second)} if those hold "
        "the ids, or --inputs 2 if the first two do",
    )


def _check_other_columns(rows: Rows, has_header: bool) -> None:
    """Refuses a table whose edges seem to be in other columns than the first two."""
    if rows.usual_width < 3:
        return
    table = rows.table(range(min(rows.usual_width, 6)))
    kinds = [set(np.unique(rows.kinds[column]).tolist()) for column in table.T]
    seen = [rows.seen(column) for column in table.T]
    if kinds[1] == kinds[2] and len(rows) > 1 and kinds[0] == {Kind.INTEGER} and seen[0].sum() == len(rows):
        numbers = np.array([rows.words[code] for code in table[:, 0]], float)
        # A path or a cycle with weights counts up in the same way.
        walks = (table[1:, 0] == table[:-1, 1]).all()
        if (np.diff(numbers) == 1).all() and (len(rows) > 2 or kinds[1] != kinds[0]) and not walks:
            _suggest_columns(rows, "the first column counts the rows", 1, 2)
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
            _suggest_columns(rows, "the first two columns share no id, and two others do", first, second)
    many = 1 if rows.separator == " " else max(1, len(rows) / 2)
    # In "Ann Lee - Bo Ray" the names go on after a third column that never changes.
    further = seen[2] | seen[3] if rows.separator == " " and kinds[3:4] == [{Kind.NAME}] else seen[2]
    if not has_header and Kind.NAME in kinds[0] and kinds[2] == {Kind.NAME} and further.sum() > many:
        raise rows.error(
            0,
            "the third column holds names too: put quotes around names with spaces, or pass --inputs 2 "
            "to read two columns, or --inputs all if a row is one function",
        )


def _lists_neighbours(rows: Rows) -> bool:
    """Whether rows of equal length could be the adjacency lists of a regular graph."""
    heads = rows.seen(rows.column(0))
    if heads.sum() < len(rows):
        return False
    table = rows.cells()[2].reshape(len(rows), -1)
    return bool(heads[table].all() and (np.diff(np.sort(table), axis=1) != 0).all())
