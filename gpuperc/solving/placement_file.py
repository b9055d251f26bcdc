"""A placement file: each row a node and the messages that it holds. docs/costs.md lists the forms."""

import re
from collections import Counter
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ..errors import GpupercError
from ..model.workload import Workload
from ..readers.options import typed_number
from ..readers.table import EMPTY, Rows, excerpt, read_rows
from .placement import Placement, placement_of
from .placement_lines import Line, messages_in, parse_line

HEADER_DEPTH = 10
_NODE_COLUMN = re.compile(r"(node|worker|server|machine|host)s?([ _-]?(id|name|no\.?|number|#))?:?", re.I)
_MESSAGE_COLUMN = re.compile(r"mess|msg|hold|held|data|stor|item|file|content", re.I)
_TICKS = {"1": True, "x": True, "true": True, "yes": True, "0": False, "": False, "false": False, "no": False}
_TOTAL = re.compile(r"(grand )?totals?|sum|count", re.I)
_NAME_OR_MESSAGE = "may be a message or part of the node's name: end the name with a colon"
_SETTLE = "or give --placement-header N, the number of rows above the first node (0 for none)"


def read_placement(path: str | PathLike[str], workload: Workload, header: Any = None) -> Placement:
    """`header` is the number of rows above the first node. Without it, a row that is in doubt is refused."""
    rows, labels = read_rows(path), set(workload.labels)
    while len(rows) and not rows.column(0).any() and rows.widths.any():
        rows = rows.without_columns([0])
    rows = rows.select(rows.widths > 0)
    if len(rows) and rows[0][0].startswith(("{", "[[")):
        raise rows.error(0, "this looks like JSON: write a row for each node, such as `node1: A C E`")
    skipped = (
        _header_rows(rows, labels) if header is None else typed_number("placement-header", header, 0, 10**6)
    )
    if skipped >= len(rows):
        raise GpupercError(f"{path} lists no nodes")
    notes = [f"{rows.path.name}: took line {rows.lines[skipped - 1]:,} as the header"] if skipped else []
    names = rows[skipped - 1] if skipped else []
    rows = rows.select(slice(skipped, None))
    table = _node_and_message_fields(names, rows, labels)
    lines = [parse_line(fields, rows.separator == " ", labels) for fields in table]
    if not skipped:
        lines = _split_names_from_messages(rows, lines, labels)
    if header is None and any(name in labels for line in lines for name in line.messages):
        _refuse_doubtful_rows(rows, lines, labels, has_header=bool(skipped))
    _refuse_other_layouts(rows, lines, labels, has_node_column=_heads_nodes(names))
    return placement_of(_holdings(rows, lines), workload, notes)


def _header_rows(rows: Rows, labels: set[str]) -> int:
    """Up to and including the last row of column names, such as `node,messages`; else 0."""
    count = 0
    for row in range(min(len(rows), HEADER_DEPTH)):
        fields = rows[row] if len(rows[row]) > 1 else re.split(r"[\s,;|]+", rows[row][0])
        line = parse_line(fields, rows.separator == " ", labels)
        has_node_column = any(map(_NODE_COLUMN.fullmatch, [line.node, *fields]))
        if any(name in labels for name in line.messages):
            if _is_matrix(fields, rows.select(slice(row + 1, None)), labels):
                return row + 1
            if count:
                break
        elif (
            has_node_column
            and any(map(_MESSAGE_COLUMN.search, fields))
            and not _may_be_title(rows[row], rows)
        ):
            count = row + 1
    return count


def _may_be_title(names: list[str], rows: Rows) -> bool:
    """Cut at spaces, `Nodes and messages` looks like three columns, of which one would be dropped."""
    return rows.separator == " " and not all(
        _NODE_COLUMN.fullmatch(name) or _MESSAGE_COLUMN.search(name) for name in names
    )


def _node_column(names: list[str]) -> int | None:
    return next((index for index, name in enumerate(names) if _NODE_COLUMN.fullmatch(name)), None)


def _heads_nodes(names: list[str]) -> bool:
    """Whether a header has a column for the nodes. A matrix may leave its corner empty."""
    return names[:1] == [""] or _node_column(names) is not None


def _is_matrix(names: list[str], rows: Rows, labels: set[str]) -> bool:
    """Whether `names` head a column for each message, and most of those columns' filled cells are ticks."""
    if len(names) < 3 or not _heads_nodes(names):
        return False
    cells = np.array([rows.column(index) for index, name in enumerate(names) if name in labels], np.int32)
    is_tick = np.array([word.lower() in _TICKS for word in rows.words])
    return bool(2 * is_tick[cells[cells != EMPTY]].sum() > np.count_nonzero(cells != EMPTY))


def _ticked_fields(names: list[str], rows: Rows, labels: set[str]) -> list[list[str]]:
    """Each row of a matrix as its node and the messages that it ticks."""
    node = _node_column(names) or 0
    table = []
    for row in range(len(rows)):
        cells = rows[row]
        if len(cells) > len(names) and any(cells[len(names) :]):
            raise rows.error(row, f"the row has more cells than the {len(names):,} of the header")
        table.append([cells[node] if node < len(cells) else ""])
        for index, (name, cell) in enumerate(zip(names, cells, strict=False)):
            if index != node and name in labels and cell.lower() not in _TICKS:
                raise rows.error(row, f"{excerpt(cell)} under {excerpt(name)} must be 1 or 0")
            if index != node and _TICKS.get(cell.lower()):
                table[-1].append(name)
    return table


def _node_and_message_fields(names: list[str], rows: Rows, labels: set[str]) -> list[list[str]]:
    """The rows with the node first, and without the columns that the header shows to be something else."""
    if _is_matrix(names, rows, labels):
        return _ticked_fields(names, rows, labels)
    table, node = [rows[row] for row in range(len(rows))], _node_column(names)
    wanted = [index for index, name in enumerate(names) if _MESSAGE_COLUMN.search(name) and index != node]
    is_marked = any(re.search(r":(\s|$)" if node else ":", row[0]) for row in table)
    if node is None or not wanted or is_marked or _may_be_title(names, rows):
        return table
    others = {index for index, name in enumerate(names) if index not in wanted and (name or index < node)}
    return [
        [row[node] if node < len(row) else "", *(cell for at, cell in enumerate(row) if at not in others)]
        for row in table
    ]


def _split_names_from_messages(rows: Rows, lines: list[Line], labels: set[str]) -> list[Line]:
    """In `n1 A,C` the first field holds a message. In `node 1,A,C` it does not, as `node` would repeat."""
    cuts = [(line.node, "", "") if line.marked else line.node.partition(" ") for line in lines]
    if len({name for name, _, _ in cuts}) < len(lines):
        for row, (_, _, rest) in enumerate(cuts):
            if " " in rest and rest.split()[-1] in labels:
                raise rows.error(row, f"{rest.split()[-1]} {_NAME_OR_MESSAGE}")
        return lines
    split = []
    for row, (line, (name, _, rest)) in enumerate(zip(lines, cuts, strict=True)):
        messages = messages_in(rest, labels)
        if labels.isdisjoint(messages):
            split.append(line)
        elif rest.isdigit() and name.isalpha():
            raise rows.error(row, f"{rest} {_NAME_OR_MESSAGE}")
        else:
            split.append(replace(line, node=name, messages=messages + line.messages))
    return split


def _refuse_doubtful_rows(rows: Rows, lines: list[Line], labels: set[str], has_header: bool) -> None:
    """A title or a total read as a node would add a node, and could change the answer."""
    shapes = [re.sub(r"[0-9]+", "0", line.node) for line in lines]
    counts = Counter(shapes)
    is_patterned = 2 * max(counts.values()) > len(lines) > 2
    for row in (0, len(lines) - 1):
        line, is_top = lines[row], row == 0 and not has_header
        if counts[shapes[row]] > 1 or line.says_nothing:
            continue
        known = [name in labels for name in line.messages]
        if is_patterned and not line.marked:
            doubtful = not (known and all(known)) or (is_top and bool(_NODE_COLUMN.fullmatch(line.node)))
        else:
            doubtful = not any(known) and (is_top or (is_patterned and bool(known)))
        if doubtful or _TOTAL.fullmatch(line.node):
            raise rows.error(row, f"this may be a node or a remark: start a remark with #, {_SETTLE}")


def _refuse_other_layouts(rows: Rows, lines: list[Line], labels: set[str], has_node_column: bool) -> None:
    """Tables that could be read as lists of messages, but mean something else."""
    if all(name in ("0", "1") for line in lines for name in line.messages):
        for row, line in enumerate(lines):
            if len(set(line.messages)) < len(line.messages):
                raise rows.error(
                    row,
                    "this looks like a row of a matrix: give each node a row, and name the columns' "
                    "messages in a header such as `node,A,B,C`",
                )
    if not has_node_column and all(
        not (line.marked or line.node.isdigit()) and line.node in labels for line in lines
    ):
        raise rows.error(
            0,
            f"each row must start with a node's name, but {lines[0].node} is a message; "
            "end the name with a colon if it is also a node",
        )


def _holdings(rows: Rows, lines: list[Line]) -> dict[str, list[str]]:
    """A node may have several rows only where no row has more than one message."""
    is_long = all(len(line.messages) <= 1 for line in lines)
    holdings: dict[str, list[str]] = {}
    first_row: dict[str, int] = {}
    for row, line in enumerate(lines):
        if not line.node.strip("-–—"):
            raise rows.error(row, "the node has no name")
        if first_row.setdefault(line.node, row) != row and not is_long:
            raise rows.error(
                row,
                f"the node is also on line {rows.lines[first_row[line.node]]:,}: give each node one row, "
                "and end its name with a colon if it has a space",
            )
        holdings.setdefault(line.node, []).extend(line.messages)
    return holdings
