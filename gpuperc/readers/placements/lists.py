"""A placement whose rows each give a node and some messages: as a free list, or in columns."""

import re
from collections import Counter
from dataclasses import dataclass

from ...errors import GpupercError
from ...terminal import counted
from ..ids import Kind, counts_from, kind_of, look, numbered_form, some
from ..options import MAX_COLUMN, typed_number
from ..table import FieldTable
from ..vocabulary import (
    CAPACITY_COLUMN,
    MESSAGE_COLUMN,
    NODE_COLUMN,
    TOTAL,
    columns_named,
    matches,
    name_key,
    stem,
)
from .holdings import ListedHoldings, capacities_in
from .lines import Line, messages_in, parse_line, parse_lines, without_remark
from .matrices import MOST_ROWS_ABOVE, WHICH_WAY

_NAME_COLUMNS = "name the columns of the nodes and the messages with --placement-columns NODE,MESSAGE"


@dataclass(frozen=True)
class _Columns:
    node: int
    messages: list[int]


def read_lists(
    table: FieldTable, labels: set[str], header: int | None, given: list[str] | None
) -> ListedHoldings:
    above = _rows_above(table, labels, given) if header is None else header
    if above >= len(table):
        raise GpupercError(f"{table.path} lists no nodes")
    names = table[above - 1] if above else []
    body = table.below(above)
    if len(names) > 1:
        # Files that were joined repeat their header.
        body = body.select((body.block(range(len(names))) != table.row_codes(above - 1)).any(axis=1))
    if not len(body):
        raise GpupercError(f"{table.path} lists no nodes")
    columns = _given_columns(given, names, body) if given else _named_columns(names, body, labels)
    if columns:
        lines = _lines_in_columns(body, names, columns, labels)
        titles = [
            f"{names[at]!r:.40}" if at < len(names) else str(at + 1)
            for at in [columns.node, *columns.messages]
        ]
        form = f"nodes in column {titles[0]} and messages in {some(titles[1:])}"
    else:
        lines = parse_lines(body, labels, has_header=bool(above))
        form = f"{counted(len(body), 'row')} that each start with the node"
    if header is None and any(name in labels for line in lines for name in line.messages):
        _refuse_titles_and_totals(body, lines, labels, above)
    if not columns:
        _refuse_other_layouts(body, lines, labels, has_node_column=bool(columns_named(NODE_COLUMN, names)))
    if above:
        form += f"; took line {table.lines[above - 1]:,} as the header"
    capacities = capacities_in(body, names, (line.node for line in lines)) if columns else None
    lists_nodes = bool(columns and columns.node > columns.messages[0] and not capacities)
    return ListedHoldings(form, _by_node(body, lines, lists_nodes), capacities)


def _rows_above(table: FieldTable, labels: set[str], given: list[str] | None) -> int:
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
        elif _is_header(table.below(row), fields, line) or (
            given and row == 0 and _is_unlike_the_rest(table)
        ):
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
    if table.separator != " " or (
        len(names) == table.widths.max() == 2 and not any(n.endswith("s") for n in names)
    ):
        return False
    return not all(
        matches(NODE_COLUMN, name) or matches(CAPACITY_COLUMN, name) or MESSAGE_COLUMN.search(name_key(name))
        for name in names
    )


def _given_columns(given: list[str], names: list[str], body: FieldTable) -> _Columns:
    """From --placement-columns, which counts every column of the file from 1."""
    columns = []
    for column in given:
        if column.isdecimal():
            columns.append(typed_number("a placement column", column, 1, MAX_COLUMN) - 1 - len(body.left_out))
        elif column in names:
            columns.append(names.index(column))
        else:
            raise GpupercError(f"{body.path} has no column headed {column!r:.40}: {_NAME_COLUMNS}")
    if not 2 <= len(set(columns)) == len(columns) or min(columns) < 0 or max(columns) >= body.widths.max():
        raise GpupercError(f"--placement-columns needs two different columns that {body.path} has")
    return _Columns(columns[0], columns[1:])


def _named_columns(names: list[str], body: FieldTable, labels: set[str]) -> _Columns | None:
    """What the header says. None if it says no more than that each row starts with its node."""
    words = names[0].split() if len(names) == 1 else []
    if (
        len(words) == 2
        and columns_named(NODE_COLUMN, words) == [1]
        and MESSAGE_COLUMN.search(name_key(words[0]))
    ):
        raise body.error(0, "separate the cells as the header's are, and put quotes around a list of nodes")
    if len(names) < 2 or _may_be_title(names, body):
        return None
    node_columns = columns_named(NODE_COLUMN, names)
    node = (node_columns or [0])[0]
    others = [
        at for at, name in enumerate(names) if at != node and name and not matches(CAPACITY_COLUMN, name)
    ]
    # In `storage_gb` or `message_count`, a further word says that the column is about something else.
    messages = [at for at in others if _is_message_column(names[at])]
    is_open = not messages or len({stem(names[at]) for at in messages}) > 1
    if is_open and len(others) > 1:
        held = {at: _labels_in(body, at, labels) for at in messages or others}
        messages = [at for at, found in held.items() if found]
        # A number may be a message's id by chance, and a name may not.
        is_open = any(kind_of(name) != Kind.NAME for found in held.values() for name in found)
        if is_open and len({stem(names[at]) for at in messages}) > 1:
            choices = some([names[at] for at in messages])
            raise body.error(0, f"the columns {choices} could each hold the messages: {_NAME_COLUMNS}")
    messages = messages or others
    is_indexed = not names[0] and not node_columns and counts_from(0, body.spell(body.column(0)))
    if not messages or (is_indexed and len(others) > len(messages)):
        raise body.error(0, f"the header leaves open where the nodes and the messages are: {_NAME_COLUMNS}")
    is_free = body.separator == " " or any(re.search(r":(\s|$)", cell) for cell in body.spell(body.column(0)))
    if (is_free or not node_columns) and node == 0 and len(messages) == len(names) - 1:
        return None
    return _Columns(node, messages)


def _is_message_column(name: str) -> bool:
    words = re.findall("[a-z]+", re.sub(r"(?i)[ _-]?(ids?|names?)\b", "", name).lower())
    # `storage` alone is more often a size.
    return words not in ([], ["storage"]) and all(
        MESSAGE_COLUMN.match(word) or len(word) == 1 for word in words
    )


def _labels_in(body: FieldTable, column: int, labels: set[str]) -> set[str]:
    cells = set(body.spell(body.column(column)))
    return labels.intersection(name for cell in cells for name in messages_in(cell, labels))


def _lines_in_columns(body: FieldTable, names: list[str], columns: _Columns, labels: set[str]) -> list[Line]:
    """Cells without a name in the header continue the column before them."""
    lines = []
    for row in range(len(body)):
        fields = without_remark(body[row], labels)
        cells: dict[int, list[str]] = {at: [] for at in [columns.node, *columns.messages]}
        owner = 0
        for at, field in enumerate(fields):
            owner = at if not names or at in cells or (at < len(names) and names[at]) else owner
            if field and owner != at and owner not in cells:
                raise body.error(
                    row, "a cell has no name in the header: put quotes around a list of messages"
                )
            cells.get(owner, []).append(field)
        held = [name for at in columns.messages for cell in cells[at] for name in messages_in(cell, labels)]
        node = ",".join(filter(None, cells[columns.node])).strip().removesuffix(":")
        says_nothing = not held and any(cell for at in columns.messages for cell in cells[at])
        lines.append(Line(node, held, is_marked=False, says_nothing=says_nothing))
    return lines


def _refuse_titles_and_totals(body: FieldTable, lines: list[Line], labels: set[str], above: int) -> None:
    """A title or a total read as a node would add a node, and could change the answer."""
    forms = [numbered_form(line.node) for line in lines]
    counts = Counter(forms)
    is_patterned = 2 * max(counts.values()) > len(lines) > 2
    for row in (0, len(lines) - 1):
        line = lines[row]
        is_top = row == 0 and not above
        if counts[forms[row]] > 1 or line.says_nothing:
            continue
        known = [name in labels for name in line.messages]
        if is_patterned and not line.is_marked:
            is_doubtful = not (known and all(known)) or (is_top and matches(NODE_COLUMN, line.node))
        else:
            is_doubtful = not any(known) and (is_top or (is_patterned and bool(known)))
        if is_doubtful or matches(TOTAL, line.node):
            readings = [f"--placement-header {above} if it is a node"]
            if is_top:
                readings.append("--placement-header 1 if it is not and each row below starts with its node")
                readings.append("--placement-columns NODE,MESSAGE with two of its names if it heads columns")
            advice = ", or ".join(readings)
            raise body.error(row, f"this may be a node or a remark: start a remark with #, or pass {advice}")


def _refuse_other_layouts(
    body: FieldTable, lines: list[Line], labels: set[str], has_node_column: bool
) -> None:
    """Tables that could be read as lists of messages, but mean something else."""
    if all(name in ("0", "1") for line in lines for name in line.messages):
        for row, line in enumerate(lines):
            if len(set(line.messages)) < len(line.messages):
                raise body.error(row, f"this looks like a row of a matrix: {WHICH_WAY}")
    if not has_node_column and all(
        not (line.is_marked or line.node.isdigit()) and line.node in labels for line in lines
    ):
        raise body.error(
            0,
            f"each row must start with a node's name, but {lines[0].node} is a message: end the name with "
            f"a colon if it is also a node, or {_NAME_COLUMNS}",
        )


def _by_node(body: FieldTable, lines: list[Line], lists_nodes: bool) -> dict[str, list[str]]:
    """`lists_nodes` says that a row may give a message and all the nodes that hold it."""
    may_recur = lists_nodes or all(len(line.messages) <= 1 for line in lines)
    held: dict[str, list[str]] = {}
    first_row: dict[str, int] = {}
    for row, line in enumerate(lines):
        for node in _nodes_in(line.node) if lists_nodes else [line.node]:
            if not node.strip("-–—"):
                raise body.error(row, "the node has no name")
            if first_row.setdefault(node, row) != row and not may_recur:
                raise body.error(
                    row,
                    f"the node is also on line {body.lines[first_row[node]]:,}: give each node one row, "
                    "and end its name with a colon if it has a space",
                )
            held.setdefault(node, []).extend(line.messages)
    return held


def _nodes_in(cell: str) -> list[str]:
    """`h1 h2` is two nodes, and `host 1` is one."""
    cell = cell.strip("[]{}")
    is_spaced = len(set(map(numbered_form, cell.split()))) == 1
    return [node.strip(" '") for node in re.split(r"[,;|\s]+" if is_spaced else "[,;|]", cell)]
