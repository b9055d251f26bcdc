"""Accounting for columns: which hold the ids, and why each of the others may be left out."""

import itertools
import re
from typing import NoReturn

import numpy as np

from ...model.limits import MAX_INPUTS
from ..ids import Kind, counts_from
from ..options import ReadOptions
from ..table import FieldTable
from ..vocabulary import ID_STEM, MEASURE, ROW_NUMBER, matches, named_ends, stem
from .matrices import matrix_readings

# A table is judged by its first few columns. Only a matrix or a list of ids is wider, and those show at once.
_COLUMNS_JUDGED = 2 * MAX_INPUTS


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
    if named or (series and (not options.shape_given or options.inputs in (None, len(series)))):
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
    if matrix_readings(table):
        _ask(table, 0, "this may be a matrix")
    if width > max(4, len(table) + 1) and not names and _kinds(table, 1) == _kinds(table, width - 1):
        _ask(table, 0, "the table is wider than it is long")
    if _first_column_counts(table) or (names and matches(ROW_NUMBER, names[0]) and table.is_key(0)):
        _ask(table, 0, "the first column may number the rows")
    if not _share_ids(table, 0, 1, least=0) and _linked_columns(table):
        _ask(table, 0, "the first two columns share no id, and two others do")
    if re.search(r":( |$)", table[0][0]):
        _ask(table, 0, "a colon may end a vertex's name")
    # Names such as V1, V2, V3 or a, b, c say nothing about what their columns hold.
    is_described = width <= len(names) and len(set(map(stem, names))) > 1
    is_ragged = _is_ragged(table) and width > len(names)
    for column in range(2, min(width, _COLUMNS_JUDGED)):
        is_like_ids = np.isin(table.kinds[table.column(column)], list(_kinds(table, 1)))
        if is_ragged and is_like_ids.any():
            odd = np.flatnonzero(table.widths != table.usual_width)[0]
            _ask(table, odd, f"it has {table.widths[odd]} fields where others have {table.usual_width}")
        is_measure = column < len(names) and matches(MEASURE, names[column])
        if (
            is_like_ids.any()
            and not is_measure
            and _may_hold_ids(table.select(is_like_ids), column, is_described)
        ):
            _ask(table, is_like_ids.argmax(), f"column {table.column_number(column)} may hold ids too")


def _says_weights_follow(table: FieldTable, names: list[str]) -> bool:
    """By a header, by a header in a comment, or by KONECT's first line."""
    above = [table.text[line - 1] for line in table.comments[:100] if line < table.lines[0]]
    names = names or (re.findall(r"\w+", above[-1]) if above else [])
    return any(re.match(r"% (a?sym|bip) ", comment) for comment in above) or (
        table.widths.max() <= len(names) and all(matches(MEASURE, name) for name in names[2:])
    )


def _may_hold_ids(table: FieldTable, column: int, is_described: bool) -> bool:
    """Whether a column of the same kind as the ids could hold more of them, and not weights or labels."""
    ids = table.block([0, 1])
    cells = table.column(column)
    variety = table.seen(cells).sum()
    if (table.kinds[cells] == Kind.NAME).any():
        # Words that spaces have cut from a name are as varied as names are. Labels are few.
        few = 1 if table.separator == " " else max(1, len(table) / 2)
        is_cut_name = table.separator == " " and table.seen(table.column(column + 1)).sum() > few
        is_varied = not is_described and Kind.NAME in _kinds(table, 0) and (variety > few or is_cut_name)
        return bool(is_varied or table.seen(ids)[cells].any())
    # A function never names an id twice, while a weight equals one of its row's ids now and then.
    coincidences = (ids == cells[:, None]).sum()
    if 2 * coincidences * table.seen(ids).sum() >= len(table):
        return False
    if 5 * variety < 3 * min(table.seen(column).sum() for column in ids.T):
        return False
    sample = slice(None, None, len(table) // 10_000 + 1)
    numbers = table.values(ids[sample, 1:] if Kind.NAME in _kinds(table, 0) else ids[sample])
    margin = max(1, np.ptp(numbers) / 2)
    others = table.values(cells[sample])
    return bool(numbers.min() - margin <= others.min() and others.max() <= numbers.max() + margin)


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
    readings = matrix_readings(table) + _list_readings(table)
    if row == 0 and table.widths[0] != table.usual_width:
        readings.append("--header 1 if it is a title")
    has_names = table.separator == " " and Kind.NAME in _kinds(table, 1)
    spaces = "; if these are names with spaces, each needs quotes" if has_names else ""
    last = "--inputs 2 if the first two columns hold the ids"
    raise table.error(row, f"{cause}: pass {', '.join(readings)}, or {last}{spaces}")


def _list_readings(table: FieldTable) -> list[str]:
    width = int(table.widths.max())
    is_regular = table.widths.min() == width
    readings = ["--layout adjacency if a row is a vertex and its neighbours"]
    if is_regular and len(table) < min(width, MAX_INPUTS + 1):
        readings.insert(0, "--layout columns if a column is one function")
    if width <= MAX_INPUTS:
        readings.append(f"--inputs {width if is_regular else 'all'} if a row is one function")
    choices = [_linked_columns(table)]
    if is_regular and table.is_key(0) and width <= MAX_INPUTS + 1:
        choices = [(1, 2), tuple(range(1, width)), *choices]
    for columns in dict.fromkeys(filter(None, choices)):
        numbers = ",".join(str(table.column_number(column)) for column in columns)
        readings.append(f"--columns {numbers} if those hold the ids")
    return readings
