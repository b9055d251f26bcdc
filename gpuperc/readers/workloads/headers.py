"""Accounting for a file's first rows: which are titles, column names or sizes, and which are data."""

from enum import Enum, auto
from typing import NoReturn

import numpy as np

from ...model.limits import MAX_INPUTS
from ..ids import Kind, counts_from, look, numbered_form
from ..options import ReadOptions
from ..table import EMPTY, FieldTable
from ..vocabulary import HEADING, ID_COLUMN, TITLE, matches, name_key, named_ends
from .size_lines import is_size_line

_MOST_ROWS_ABOVE = 30
_ROWS_COMPARED = 1000


class _Verdict(Enum):
    HEADER = auto()
    DATA = auto()
    LIKELY_DATA = auto()
    UNLIKE_THE_REST = auto()
    IN_DOUBT = auto()


def rows_above_data(table: FieldTable, options: ReadOptions) -> tuple[int, bool]:
    """How many leading rows are not data, and whether the next is only likely to be data.

    Raises where the file leaves that open.
    """
    if options.header is not None:
        return options.header, False
    judge = _RowJudge(table, options)
    needed = max(judge.columns) + 1 if options.inputs and options.layout != "adjacency" else 1
    above = 0
    verdicts: dict[int, _Verdict] = {}
    for row in range(min(len(table), _MOST_ROWS_ABOVE)):
        if table.widths[row] < needed:
            above += above == row  # too short to be a function, so a title
            continue
        verdicts[row] = judge.verdict(row)
        if verdicts[row] == _Verdict.HEADER:
            above = row + 1
        elif verdicts[row] == _Verdict.DATA:
            break
    has_header = above - 1 in verdicts
    if above == len(table):
        return (above if has_header else 0), False
    if not has_header and verdicts.get(above) != _Verdict.DATA:
        if verdicts.get(above) == _Verdict.UNLIKE_THE_REST:
            return above + 1, False
        if verdicts.get(above) == _Verdict.LIKELY_DATA and (options.shape_given or table.widths[0] == 2):
            return 0, True
        # Above numbers, every row before the first row of numbers is in doubt.
        is_numeric = judge.has_numeric_ids and verdicts.get(row) == _Verdict.DATA
        _ask(table, above, "this may be a header or data", skipped=row if is_numeric else above + 1)
    is_size = is_size_line(table.below(above), options)
    if is_size is None:
        _ask(table, above, "this may give the file's size, or be a function", skipped=above + 1)
    above += is_size
    # pandas heads unnamed columns with 0 and 1, which adds an edge unless the graph has that one.
    return above, above == 0 and table.separator == "," and table[0] == ["0", "1"]


def _ask(table: FieldTable, row: int, doubt: str, skipped: int) -> NoReturn:
    raise table.error(row, f"{doubt}: pass --header {skipped} to skip it, or --header {row} to read it")


def _all_id_columns(names: list[str], least: int = 1) -> bool:
    return len(names) >= least and all(matches(ID_COLUMN, name) for name in names)


class _RowJudge:
    """Tells a header from data by comparing a row with those below it."""

    def __init__(self, table: FieldTable, options: ReadOptions) -> None:
        self.table = table
        width = options.inputs or max(2, min(table.usual_width, MAX_INPUTS))
        self.columns = options.columns or list(range(width))
        self.ids = table.block(self.columns)
        self.uses = np.bincount(self.ids.ravel(), minlength=len(table.words))
        later = table.select(slice(min(len(table) // 2, _MOST_ROWS_ABOVE), _ROWS_COMPARED))
        kinds = table.kinds[later.block(range(min(int(later.widths.max()), 100)))]
        numbers = np.isin(kinds, (Kind.INTEGER, Kind.FRACTION)).sum(axis=0)
        self.numeric_columns = set(np.flatnonzero(numbers > (kinds == Kind.NAME).sum(axis=0)).tolist())
        self.has_numeric_ids = set(self.columns) <= self.numeric_columns

    def verdict(self, row: int) -> _Verdict:
        table = self.table
        cells = table[row]
        ids = self.ids[row][self.ids[row] != EMPTY]
        names = table.spell(ids)
        is_name = table.kinds[table.row_codes(row)] == Kind.NAME
        above_numbers = [is_name[column] for column in self.numeric_columns if column < len(cells)]
        is_known = bool(named_ends(cells)) or _all_id_columns(names) or _all_id_columns(cells[1:], least=2)
        recurs = self._recurs(row, is_known)

        lacks_corner = not cells[0] and (is_name.any() or counts_from(0, cells[1:]))
        if lacks_corner and len(cells) >= table.usual_width > 2 and table.column(0)[row + 1 :].all():
            return _Verdict.HEADER  # pandas and R leave the column of row names without a name
        if above_numbers and all(above_numbers) and (named_ends(cells) or not recurs):
            return _Verdict.HEADER
        if self.has_numeric_ids:
            if is_name[: max(self.columns) + 1].all() and not recurs:
                return _Verdict.HEADER
            is_pandas = table.separator == "," and cells[:2] == ["0", "1"] and "2" not in table.words
            has_lone_name = ((table.kinds[ids] == Kind.NAME) & (self.uses[ids] == 1)).any()
            is_odd = has_lone_name or (is_pandas and len(table) > 1 and not recurs)
            return _Verdict.IN_DOUBT if is_odd else _Verdict.DATA
        is_patterned = self._follows_pattern(row, names)
        if is_known and not (above_numbers or recurs or is_patterned):
            return _Verdict.HEADER
        has_weights = above_numbers and not any(above_numbers) and len(cells) == table.usual_width
        if has_weights or table.kinds[table.row_codes(row)[-1]] == Kind.ATTRIBUTES or len(table) == 1:
            return _Verdict.DATA
        is_title = any(matches(TITLE, name) for name in table.spell(ids[self.uses[ids] == 1]))
        if (recurs and is_patterned) if is_known or is_title else (recurs or is_patterned):
            return _Verdict.DATA
        return self._by_looks(row, names)

    def _recurs(self, row: int, is_known: bool) -> bool:
        """Whether an id of this row stands in another row. Files that were joined repeat their header."""
        ids, in_row = np.unique(self.ids[row][self.ids[row] != EMPTY], return_counts=True)
        may_be_header = is_known or Kind.NAME not in self.table.kinds[self.ids[-1]]
        copies = (self.ids == self.ids[row]).all(axis=1).sum() if may_be_header else 1
        return bool((self.uses[ids] > copies * in_row).any())

    def _follows_pattern(self, row: int, names: list[str]) -> bool:
        """Whether this row's ids follow the one pattern of the ids below, as in n1, n2, n17 or a, b, c."""

        def pattern(word: str) -> str:
            if len(word) == 1 and word.isalpha():
                return "a" if word.islower() else "A"
            return numbered_form(word)

        others = self.ids[row + 1 : row + 100] if row + 1 < len(self.ids) else self.ids[:row]
        patterns = set(map(pattern, self.table.spell(others[others != EMPTY])))
        return len(patterns) <= 2 and patterns.issuperset(map(pattern, names))

    def _by_looks(self, row: int, names: list[str]) -> _Verdict:
        """For a row whose ids say nothing either way."""
        below = self.ids[row + 1 : _ROWS_COMPARED]
        looks = set(map(look, self.table.spell(below[below != EMPTY])))
        # A few rows, or rows of many looks, are no standard to be unlike.
        if len(below) >= max(3, len(looks)) and looks.isdisjoint(map(look, names)):
            return _Verdict.UNLIKE_THE_REST
        # Column names often share a stem, as caller and callee do, and a title has an empty line below it.
        if (
            row > 0
            or any(matches(HEADING, name) for name in names)
            or (len(names) > 1 and len({name_key(name)[:4] for name in names}) == 1)
            or self.table.lines[1] - self.table.lines[0] > 1
        ):
            return _Verdict.IN_DOUBT
        is_isolated = ((self.uses[below] == 1) | (below == EMPTY)).all(axis=1)
        blends_in = looks.issuperset(map(look, names)) and is_isolated.mean() >= 0.25
        return _Verdict.LIKELY_DATA if blends_in else _Verdict.IN_DOUBT
