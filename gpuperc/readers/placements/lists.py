"""A placement whose rows each give a node and some messages: as a free list, or in columns."""

import re
from collections import Counter

from ...errors import GpupercError
from ...terminal import counted
from ..ids import numbered_form, some
from ..table import FieldTable
from ..vocabulary import (
    NODE_COLUMN,
    TOTAL,
    columns_named,
    matches,
)
from .header import NAME_COLUMNS, Columns, given_columns, named_columns, rows_above
from .holdings import ListedHoldings, capacities_in
from .lines import Line, messages_in, parse_lines, without_remark
from .matrices import WHICH_WAY


def read_lists(
    table: FieldTable, labels: set[str], header: int | None, given: list[str] | None
) -> ListedHoldings:
    above = rows_above(table, labels, given) if header is None else header
    if above >= len(table):
        raise GpupercError(f"{table.path} lists no nodes")
    names = table[above - 1] if above else []
    body = table.below(above)
    if len(names) > 1:
        # Files that were joined repeat their header.
        body = body.select((body.block(range(len(names))) != table.row_codes(above - 1)).any(axis=1))
    if not len(body):
        raise GpupercError(f"{table.path} lists no nodes")
    columns = given_columns(given, names, body) if given else named_columns(names, body, labels)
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


def _lines_in_columns(body: FieldTable, names: list[str], columns: Columns, labels: set[str]) -> list[Line]:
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
            f"a colon if it is also a node, or {NAME_COLUMNS}",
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
