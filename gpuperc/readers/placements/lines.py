"""One row of a placement file as a node and its messages.

People mix separators in such a row (`node 1: A, C`), so the workload's own names decide where to cut.
"""

import re
from collections.abc import Container
from dataclasses import dataclass, replace

from ..ids import canonical
from ..table import FieldTable

_MARK = re.compile(r"\s*(?::(?=[\s,;{\[(]|$)|=>?|->|→)")
_TIGHT_MARK = re.compile(r"[:,;|\t]")
_LIST_SEPARATOR = re.compile(r"[,;|\t\n]")
_REMARK = re.compile(r"(^|\s)(#|//)(\s|$)|\s#")
_WRAPPING = " {}[]()'\""
_NOTHING = {"", "-", "–", "—", "∅", "none", "nothing", "empty", "null", "nan", "na", "n/a", "set"}
_NAME_OR_MESSAGE = "may be a message or part of the node's name: end the name with a colon"


@dataclass(frozen=True)
class Line:
    node: str
    messages: list[str]
    is_marked: bool
    """Whether a colon or the like ends the node's name."""
    says_nothing: bool
    """Whether the row spells out that the node holds nothing, as `-` or `{}` does."""


def parse_lines(table: FieldTable, labels: set[str], has_header: bool) -> list[Line]:
    """In `n1 A,C` the first field holds a message. In `node 1,A,C` it does not, as `node` would repeat."""
    lines = [parse_line(table[row], table.separator == " ", labels) for row in range(len(table))]
    if has_header:
        return lines
    cuts = [(line.node, "", "") if line.is_marked else line.node.partition(" ") for line in lines]
    names_repeat = len({name for name, _, _ in cuts}) < len(lines)
    for row, (name, _, rest) in enumerate(cuts):
        if names_repeat:
            if " " in rest and rest.split()[-1] in labels:
                raise table.error(row, f"{rest.split()[-1]} {_NAME_OR_MESSAGE}")
        elif not labels.isdisjoint(messages := messages_in(rest, labels)):
            if rest.isdigit() and name.isalpha():
                raise table.error(row, f"{rest} {_NAME_OR_MESSAGE}")
            lines[row] = replace(lines[row], node=name, messages=messages + lines[row].messages)
    return lines


def parse_line(fields: list[str], is_spaced: bool, labels: Container[str]) -> Line:
    """`is_spaced` says that the fields were cut at spaces, which a name may also have."""
    fields = without_remark(fields, labels)
    node, rest, is_marked = _cut_name(fields, is_spaced, labels)
    if is_spaced and any(_LIST_SEPARATOR.search(field) and field not in labels for field in rest):
        rest = [" ".join(rest)]
    messages = [name for field in rest for name in messages_in(field, labels)]
    return Line(node.strip().strip('"'), messages, is_marked, not messages and any(map(str.strip, rest)))


def messages_in(text: str, labels: Container[str]) -> list[str]:
    """A field is one message if the workload has it. Otherwise it may list several."""
    name = text.strip()
    if name not in labels:
        name = canonical(name.strip(_WRAPPING))
    if name in labels:
        return [name]
    pieces = _LIST_SEPARATOR.split(name) if _LIST_SEPARATOR.search(name) else _words(name, labels)
    if len(pieces) > 1:
        return [message for piece in pieces for message in messages_in(piece, labels)]
    return [] if name.lower() in _NOTHING else [name]


def _words(text: str, labels: Container[str]) -> list[str]:
    """Cut at spaces outside quotes, unless no part is a message: then it is one that nothing needs."""
    words = re.findall(r'"[^"]*"|\S+', text)
    return words if any(canonical(word.strip(_WRAPPING)) in labels for word in words) else [text]


def without_remark(fields: list[str], labels: Container[str]) -> list[str]:
    for index, field in enumerate(fields):
        if field not in labels and (remark := _REMARK.search(field)) and (index or remark.start()):
            # In `node #1:` the sign is part of the name.
            if index == 0 and field[remark.end() : remark.end() + 1].isdigit():
                continue
            return [*fields[:index], field[: remark.start()]]
    return fields


def _cut_name(fields: list[str], is_spaced: bool, labels: Container[str]) -> tuple[str, list[str], bool]:
    for index, field in enumerate(fields[:6] if is_spaced else fields[:1]):
        if index and field in labels:
            continue
        marks = [_MARK.search(field)] if _MARK.search(field) else _TIGHT_MARK.finditer(field)
        for mark in filter(None, marks):
            before, after = field[: mark.start()], field[mark.end() :]
            is_colon = mark.re is _MARK or mark[0] == ":"
            # Without a space after it, a mark may be part of a name such as host:80.
            is_followed = any(name in labels for name in messages_in(after, labels)) or not after
            if mark.re is _MARK or (is_followed and (is_colon or index == 0)):
                return " ".join([*fields[:index], before]), [after, *fields[index + 1 :]], is_colon
    return fields[0], fields[1:], False
