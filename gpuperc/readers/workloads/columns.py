"""Accounting for columns: which hold the ids, and why each of the others may be left out."""

import itertools
import re
from collections.abc import Hashable
from typing import NoReturn

import numpy as np

from ...model.limits import MAX_INPUTS
from ..ids import Kind, counts_from, look, numbered_form
from ..options import ReadOptions
from ..table import FieldTable
from ..vocabulary import ID_STEM, MEASURE, ROW_NUMBER, matches, named_ends, stem

# A table is judged by its first few columns. Only a matrix or a list of ids is wider, and those show at once.
_COLUMNS_JUDGED = 2 * MAX_INPUTS
# As many as there are percentages.
_MOST_SMALL_WEIGHTS = 101


def id_columns(table: FieldTable, names: list[str], options: ReadOptions) -> list[int]:
    """The columns of the ids. `names` is the header, if there is one."""
    if options.columns:
        return options.columns
    if len(names) == table.usual_width - 1 > 1 and _starts_with_row_names(table):
        names = ["", *names]
    if len(names) < table.usual_width:
        names = []
    named = named_ends(names) if options.inputs == 2 else []
    series = _series_of_ids(table, names)
    if named or (series and (not options.inputs_given or options.inputs in (None, len(series)))):
        return named or series
    # pandas and R leave the column of row names without a name.
    first = int(len(names) > 1 and not names[0] and bool(names[1]))
    if not options.shape_given and table.widths.max() > first + 2:
        _account_for_other_columns(table.without_columns([0] * first), names[first:])
    return list(range(first, first + (options.inputs or max(1, table.widths.max() - first))))


def _starts_with_row_names(table: FieldTable) -> bool:
    """R's `write.table` puts each row's name first, in quotes, and leaves it out of the header."""
    is_quoted = table.text[table.lines[0] - 1].startswith('"')
    return _first_column_counts(table) or (
        is_quoted
        and table.is_key(0)
        and _kinds(table, 1) == _kinds(table, 2)
        and not _share_names(table, 0, 1)
    )


def _series_of_ids(table: FieldTable, names: list[str]) -> list[int]:
    """Columns such as input1, input2, input3. One column before them may name each function."""
    stems = list(map(stem, names[:_COLUMNS_JUDGED]))
    for first in range(min(2, len(stems))):
        series = [column for column, shared in enumerate(stems) if shared == stems[first]]
        if len(series) > 1 and series[0] == first and ID_STEM.fullmatch(stems[first]):
            shares_ids = table.seen(table.block(series))[table.column(0)].any()
            names_rows = table.is_key(0) and (not shares_ids or _first_column_counts(table))
            return series if (first == 0 or names_rows) and table.widths.max() <= len(names) else []
    return []


def _account_for_other_columns(table: FieldTable, names: list[str]) -> None:
    """Asks, unless the file explains why the first two columns are the ids and the others are not."""
    width = int(table.widths.max())
    if any(matches(MEASURE, name) for name in names[:2]):
        raise table.error(0, "the header puts a weight or a time first: name the ids' columns with --columns")
    if _says_weights_follow(table, names):
        return
    bits = [table.words.index(bit) for bit in "01" if bit in table.words]
    if len(table) > 3 and np.isin(table.block([0, 1]), bits).mean() > 0.75:
        raise table.error(
            0,
            "nearly all ids are 0 or 1, as in a matrix: remove any totals and remarks, and put the rows' "
            "names first; or pass --inputs 2 if the first two columns hold the ids",
        )
    # Names such as V1, V2, V3 or a, b, c say nothing about what their columns hold.
    is_described = width <= len(names) and len(set(map(stem, names))) > 1
    if width > max(3, len(table) + 1) and not is_described and _kinds(table, 1) == _kinds(table, width - 1):
        _ask(table, 0, "the table is wider than it is long")
    is_headed_as_index = names and matches(ROW_NUMBER, names[0]) and table.is_key(0)
    if is_headed_as_index or _first_column_counts(table) or _first_column_names_rows(table):
        _ask(table, 0, "the first column may number the rows")
    if not _share_ids(table, 0, 1, least=0) and _linked_columns(table):
        _ask(table, 0, "the first two columns share no id, and two others do")
    if re.search(r":( |$)", table.words[table.column(0)[0]]):
        _ask(table, 0, "a colon may end a vertex's name")
    is_ragged = not is_described and _is_ragged(table)
    for column in range(2, min(width, _COLUMNS_JUDGED)):
        is_like_ids = np.isin(table.kinds[table.column(column)], list(_kinds(table, 1)))
        if not is_like_ids.any() or (column < len(names) and matches(MEASURE, names[column])):
            continue
        if is_ragged:
            odd = np.flatnonzero(table.widths != table.usual_width)[0]
            _ask(table, odd, f"it has {table.widths[odd]} fields where others have {table.usual_width}")
        rows = table.select(is_like_ids)
        if Kind.NAME in _kinds(rows, column):
            may_hold_ids = _names_may_be_ids(rows, column, is_described)
        else:
            may_hold_ids = column == 2 and _numbers_may_be_ids(rows)  # ids do not resume after a weight
        if may_hold_ids:
            _ask(rows, 0, f"column {table.column_number(column)} may hold ids too")


def _says_weights_follow(table: FieldTable, names: list[str]) -> bool:
    """By a header, by a header in a comment, or by KONECT's first line."""
    above = [table.text[line - 1] for line in table.comments[:100] if line < table.lines[0]]
    names = names or (re.findall(r"\w+", above[-1]) if above else [])
    return any(re.match(r"% (a?sym|bip) ", comment) for comment in above) or (
        table.widths.max() <= len(names) and all(matches(MEASURE, name) for name in names[2:])
    )


def _names_may_be_ids(table: FieldTable, column: int, is_described: bool) -> bool:
    """Labels are few, or look unlike the ids, and are never ids themselves."""
    ids = table.block([0, 1])
    if table.seen(ids)[table.column(column)].any():
        return True
    if is_described or Kind.NAME not in _kinds(table, 0):
        return False
    if table.separator == " " and not _share_ids(table, 0, 1, least=0):
        return _variety(table, column) > 1  # the first two columns may be the two words of one name
    is_alike = _looks(table, column) <= _looks(table, 0) | _looks(table, 1)
    return (
        is_alike and _is_as_varied_as_ids(table, column) and _variety(table, column) > min(2, len(table) / 2)
    )


def _numbers_may_be_ids(table: FieldTable) -> bool:
    """Whether the third column is as varied as the ids, lies in their range, and is no weight by chance."""
    ids = table.block([0, 1])
    cells = table.column(2)
    id_count = table.seen(ids).sum()
    # A function seldom names an id twice, while a small weight equals one of its row's ids now and then.
    meets_by_chance = 2 * (ids == cells[:, None]).sum() * id_count >= len(table)
    if (meets_by_chance and _variety(table, 2) <= _MOST_SMALL_WEIGHTS) or not _is_as_varied_as_ids(table, 2):
        return False
    sample = slice(None, None, len(table) // 10_000 + 1)
    numbers = table.values(ids[sample])
    numbers = numbers[~np.isnan(numbers)]
    others = table.values(cells[sample])
    if not len(numbers) or 10 * others.max() < numbers.max() or others.min() < 0 <= numbers.min():
        return False
    # Sparse ids have no range to speak of, but no weight meets one by chance.
    if numbers.max() > 10 * id_count and table.seen(ids)[cells].any():
        return True
    margin = max(2, np.ptp(numbers) / 2)
    return bool(numbers.min() - margin <= others.min() and others.max() <= numbers.max() + margin)


def _variety(table: FieldTable, column: int) -> int:
    return int(table.seen(table.column(column)).sum())


def _is_as_varied_as_ids(table: FieldTable, column: int) -> bool:
    return _variety(table, column) >= 0.6 * min(_variety(table, 0), _variety(table, 1))


def _kinds(table: FieldTable, column: int) -> set[int]:
    return set(np.flatnonzero(np.bincount(table.kinds[table.column(column)])).tolist()) - {Kind.EMPTY}


def _is_ragged(table: FieldTable) -> bool:
    """Whether rows differ in length. A row that ends in empty cells is as long as the others."""
    short = table.lines[table.widths < table.widths.max()].tolist()
    return not all(table.text[line - 1].rstrip(' "').endswith(table.separator) for line in short)


def _first_column_counts(table: FieldTable) -> bool:
    if _kinds(table, 0) != {Kind.INTEGER} or _kinds(table, 1) != _kinds(table, 2) or not table.is_key(0):
        return False
    # A path or a cycle with weights counts up in the same way.
    is_path = (table.column(0)[1:] == table.column(1)[:-1]).all()
    is_long = len(table) > 2 or _kinds(table, 1) != {Kind.INTEGER}
    return is_long and not is_path and counts_from(int(table[0][0]), table.spell(table.column(0)))


def _first_column_names_rows(table: FieldTable) -> bool:
    """As f1, f2 and f3 do, before two columns that look alike."""
    if _kinds(table, 0) != {Kind.NAME} or not table.is_key(0) or _share_ids(table, 0, 1, least=0):
        return False
    is_series = len(set(map(numbered_form, table.spell(table.column(0)[:1000])))) == 1 < len(table)
    return is_series and _kinds(table, 1) == {Kind.NAME} and _looks(table, 1) == _looks(table, 2)


def _looks(table: FieldTable, column: int) -> set[Hashable]:
    return {look(field) for field in table.spell(table.column(column)[:1000]) if field}


def _share_names(table: FieldTable, first: int, second: int) -> bool:
    shared = table.seen(table.column(first)) & table.seen(table.column(second))
    return bool((table.kinds[shared] == Kind.NAME).any())


def _share_ids(table: FieldTable, first: int, second: int, least: float) -> bool:
    """Whether two columns have more than the share `least` of their fields in common."""
    left = table.seen(table.column(first))
    right = table.seen(table.column(second))
    return bool((left & right).sum() > max(least > 0, least * (left | right).sum()))


def _linked_columns(table: FieldTable) -> tuple[int, int] | None:
    """Two columns, other than the first two, that draw on the same ids as an edge's two ends do."""
    for first, second in itertools.combinations(range(min(table.usual_width, 6)), 2):
        if second > 1 and (
            _share_names(table, first, second)
            or (
                _kinds(table, first) == _kinds(table, second) == {Kind.INTEGER}
                and _share_ids(table, first, second, least=0.24)
                and (table.is_key(0) or (table.column(first) != table.column(second)).mean() > 0.9)
            )
        ):
            return first, second
    return None


def _ask(table: FieldTable, row: int | np.integer, cause: str) -> NoReturn:
    """Refuses the table, with a flag for each reading that its shape allows."""
    readings = _readings(table)
    if row == 0 and table.widths[0] != table.usual_width:
        readings.append("--header 1 if it is a title")
    has_names = table.separator == " " and Kind.NAME in _kinds(table, 1)
    spaces = "; if these are names with spaces, each needs quotes" if has_names else ""
    last = "--inputs 2 if the first two columns hold the ids"
    raise table.error(row, f"{cause}: pass {', '.join(readings)}, or {last}{spaces}")


def _readings(table: FieldTable) -> list[str]:
    width = int(table.widths.max())
    is_regular = table.widths.min() == width
    readings = ["--layout adjacency if a row is a vertex and its neighbours"]
    if is_regular and len(table) < min(width, MAX_INPUTS + 1):
        readings.insert(0, "--layout columns if a column is one function")
    if width <= MAX_INPUTS:
        readings.append(f"--inputs {width if is_regular else 'all'} if a row is one function")
    if table.is_key(0) and is_regular and not any(Kind.NAME in _kinds(table, at) for at in (1, width - 1)):
        readings.append("--layout incidence if each cell but 0 joins its row to its column")
    choices: list[tuple[int, ...] | None] = [_linked_columns(table)]
    if is_regular and table.is_key(0) and width <= MAX_INPUTS + 1:
        choices = [(1, 2), tuple(range(1, width)), *choices]
    for columns in dict.fromkeys(filter(None, choices)):
        numbers = ",".join(str(table.column_number(column)) for column in columns)
        readings.append(f"--columns {numbers} if those hold the ids")
    return readings
