"""Accounting for comments: a line such as `#red,#blue` may be a row whose first id starts with #."""

import numpy as np

from ...errors import GpupercError
from ..ids import INTEGER, Kind
from ..options import ReadOptions
from ..table import FieldTable, quote, table_of
from ..vocabulary import GAP, named_ends


def with_hashtag_rows(table: FieldTable, options: ReadOptions) -> FieldTable:
    """The table, with the comments that the file or the user shows to be rows. Asks about any in doubt."""
    lines = table.hashtag_lines
    if options.comments == "read":
        return table_of(table.path, table.text, not_comments=lines)
    if options.comments == "skip" or not lines:
        return table
    words = set(table.words)
    doubtful = [line for line in lines if _may_be_a_row(table, line, words)]
    if not doubtful:
        return table
    # Below a header, it is settled if no other row follows, or if such an id also stands in a later column.
    later_ids = words.union(*(fields[1:] for fields in lines.values()))
    is_settled = len(table) == 1 or any(lines[line][0] in later_ids for line in doubtful)
    if is_settled and len(table) and table.lines[0] < doubtful[0] and (options.header or _has_header(table)):
        return table_of(table.path, table.text, not_comments=set(doubtful))
    if options.layout == "edges":
        return table
    raise GpupercError(
        f"{table.path}, {quote(table.text, doubtful[0])}: this may be a comment or a row: "
        "pass --comments read to read such lines, or --comments skip to skip them, "
        "as --layout edges also does"
    )


def _has_header(table: FieldTable) -> bool:
    """Whether the first row has only names that no other line has."""
    codes = table.row_codes(0)
    in_comments = {field for fields in table.hashtag_lines.values() for field in fields}
    are_new = (np.bincount(table.codes)[codes] == 1).all() and in_comments.isdisjoint(table[0])
    return bool(are_new and Kind.INTEGER not in table.kinds[codes])


def _may_be_a_row(table: FieldTable, line: int, words: set[str]) -> bool:
    first, *others = table.hashtag_lines[line]
    if not len(table):
        return True
    if first in words:
        return True
    if not min(2, table.usual_width) <= len(others) + 1 <= table.widths.max():
        return False
    # An id after the sign shows a row that was commented out, and column names show a header.
    if first[1:] in words or named_ends([first, *others]):
        return False
    has_numeric_ids = table.kinds[table.row_codes(len(table) - 1)[0]] == Kind.INTEGER
    if has_numeric_ids and INTEGER.fullmatch(first[1:]):
        return False
    if any(field.startswith(first[0]) for field in others) or (others and others[0] in words):
        return True
    # Among the rows of a CSV file, only a space after each comma would mark it as prose.
    is_prose = table.separator == " " or f"{table.separator} " in table.text[line - 1]
    return line > table.lines[0] and not is_prose and (not has_numeric_ids or bool(GAP.fullmatch(first)))
