"""Accounting for a placement's header: which rows it takes, and what it says of each column."""

import re
from dataclasses import dataclass

from ...errors import GpupercError
from ..ids import Kind, counts_from, kind_of, look, some
from ..options import MAX_COLUMN, typed_number
from ..table import FieldTable
from ..vocabulary import (
    CAPACITY_COLUMN,
    MESSAGE_COLUMN,
    NODE_COLUMN,
    columns_named,
    matches,
    name_key,
    stem,
)
from .lines import Line, messages_in, parse_line
from .matrices import MOST_ROWS_ABOVE

NAME_COLUMNS = "name the columns of the nodes and the messages with --placement-columns NODE,MESSAGE"


@dataclass(frozen=True)
class Columns:
    node: int
    messages: list[int]


def rows_above(table: FieldTable, labels: set[str], given: list[str] | None) -> int:
    """Up to and including the last row of column names, such as `node,messages`; else 0."""
    above = 0
    for row in range(min(len(table), MOST_ROWS_ABOVE)):
        fields = table[row] if table.widths[row] > 1 else re.split(r"[\s,;|]+", table[row][0])
        if given and not all(map(str.isdecimal, given)) and set(given) <= set(fields):
            return row + 1
        line = parse_line(fields, table.separator == " ", labels)
        if not labels.isdisjoint(line.messages):
            if above:
                break
        elif _is_header(table.below(row), fields, line) or (given and not row and _is_unlike_the_rest(table)):
            above = row + 1
    return above


def _is_header(table: FieldTable, fields: list[str], line: Line) -> bool:
    if not columns_named(NODE_COLUMN, [line.node, *fields]) or _may_be_title(table[0], table):
        return False
    heads_messages = any(MESSAGE_COLUMN.search(name_key(field)) for field in fields)
    return heads_messages or (table.widths[0] > 1 and not line.is_marked and not line.says_nothing)


def _is_unlike_the_rest(table: FieldTable) -> bool:
    """Whether the first row has only new names, of which one looks like nothing in its column."""
    below = table.select(slice(1, 1000))
    columns = [(name, below.spell(below.column(at))) for at, name in enumerate(table[0][:MAX_COLUMN]) if name]
    are_new = all(kind_of(name) == Kind.NAME and name not in cells for name, cells in columns)
    return are_new and any(look(name) not in set(map(look, cells)) for name, cells in columns)


def _may_be_title(names: list[str], table: FieldTable) -> bool:
    """Cut at spaces, `Nodes and messages` looks like three columns, of which one would be dropped."""
    # Two names drop no column, but a plural may be a title's, as in `Cluster nodes`.
    is_pair = len(names) == table.widths.max() == 2 and not any(name.endswith("s") for name in names)
    if table.separator != " " or is_pair:
        return False
    return not all(
        matches(NODE_COLUMN, name) or matches(CAPACITY_COLUMN, name) or MESSAGE_COLUMN.search(name_key(name))
        for name in names
    )


def given_columns(given: list[str], names: list[str], body: FieldTable) -> Columns:
    """From --placement-columns, which counts every column of the file from 1."""
    columns = []
    for column in given:
        if column.isdecimal():
            columns.append(typed_number("a placement column", column, 1, MAX_COLUMN) - 1 - len(body.left_out))
        elif column in names:
            columns.append(names.index(column))
        else:
            raise GpupercError(f"{body.path} has no column headed {column!r:.40}: {NAME_COLUMNS}")
    if not 2 <= len(set(columns)) == len(columns) or min(columns) < 0 or max(columns) >= body.widths.max():
        raise GpupercError(f"--placement-columns needs two different columns that {body.path} has")
    return Columns(columns[0], columns[1:])


def named_columns(names: list[str], body: FieldTable, labels: set[str]) -> Columns | None:
    """What the header says. None if it says no more than that each row starts with its node."""
    if len(names) == 1 and _puts_messages_first(names[0].split()):
        raise body.error(0, "separate the cells as the header's are, and put quotes around a list of nodes")
    if len(names) < 2 or _may_be_title(names, body):
        return None
    node_columns = columns_named(NODE_COLUMN, names)
    node = (node_columns or [0])[0]
    explained = {node, *columns_named(CAPACITY_COLUMN, names)}
    others = [column for column, name in enumerate(names) if name and column not in explained]
    messages = _message_columns(names, others, body, labels)
    # pandas' index may stand for the nodes only if no other column could.
    is_indexed = not names[0] and not node_columns and counts_from(0, body.spell(body.column(0)))
    if not messages or (is_indexed and len(others) > len(messages)):
        raise body.error(0, f"the header leaves open where the nodes and the messages are: {NAME_COLUMNS}")
    is_free = body.separator == " " or any(re.search(r":(\s|$)", cell) for cell in body.spell(body.column(0)))
    if (is_free or not node_columns) and node == 0 and len(messages) == len(names) - 1:
        return None
    return Columns(node, messages)


def _puts_messages_first(words: list[str]) -> bool:
    return len(words) == 2 and _is_message_column(words[0]) and matches(NODE_COLUMN, words[1])


def _message_columns(names: list[str], others: list[int], body: FieldTable, labels: set[str]) -> list[int]:
    """Those of the `others` that the header names as such, or else those that hold the workload's ids."""
    named = [column for column in others if _is_message_column(names[column])]
    candidates = named or others
    if len({stem(names[column]) for column in candidates}) <= 1:
        return candidates
    held = {column: found for column in candidates if (found := _labels_in(body, column, labels))}
    # A number may be a message's id by chance, and a name may not.
    has_numbers = any(kind_of(label) != Kind.NAME for found in held.values() for label in found)
    if has_numbers and len({stem(names[column]) for column in held}) > 1:
        choices = some([names[column] for column in held])
        raise body.error(0, f"the columns {choices} could each hold the messages: {NAME_COLUMNS}")
    return list(held) or candidates


def _is_message_column(name: str) -> bool:
    """In `storage_gb` or `message_count`, a further word says that the column is about something else."""
    words = re.findall("[a-z]+", re.sub(r"(?i)[ _-]?(ids?|names?)\b", "", name).lower())
    # `storage` alone is more often a size.
    return words not in ([], ["storage"]) and all(
        MESSAGE_COLUMN.match(word) or len(word) == 1 for word in words
    )


def _labels_in(body: FieldTable, column: int, labels: set[str]) -> set[str]:
    cells = set(body.spell(body.column(column)))
    return labels.intersection(name for cell in cells for name in messages_in(cell, labels))
