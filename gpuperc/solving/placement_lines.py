"""One row of a placement file as a node and its messages.

People mix separators in such a row (`node 1: A, C`), so the workload's own names decide where to cut.
"""

import re
from collections.abc import Container
from dataclasses import dataclass

from ..readers.ids import canonical

_MARK = re.compile(r"\s*(?::(?=[\s,;{\[(]|$)|=>?|->|→)")
_TIGHT_MARK = re.compile(r"[:,;|\t]")
_LIST_SEPARATOR = re.compile(r"[,;|\t\n]")
_REMARK = re.compile(r"(^|\s)(#|//)(\s|$)|\s#")
_WRAPPING = " {}[]()'\""
_NOTHING = {"", "-", "–", "—", "∅", "none", "nothing", "empty", "null", "nan", "na", "n/a", "set"}


@dataclass(frozen=True)
class Line:
    node: str
    messages: list[str]
    marked: bool
    """Whether a colon or the like ends the node's name."""
    says_nothing: bool
    """Whether the row spells out that the node holds nothing, as `-` or `{}` does."""


def parse_line(fields: list[str], spaced: bool, labels: Container[str]) -> Line:
    """`spaced` says that the fields were cut at spaces, which a name may also have."""
    fields = _without_remark(fields, labels)
    node, rest, marked = _cut_name(fields, spaced, labels)
    if spaced and any(_LIST_SEPARATOR.search(field) and field not in labels for field in rest):
        rest = [" ".join(rest)]
    messages = [name for field in rest for name in messages_in(field, labels)]
    return Line(node.strip().strip('"'), messages, marked, not messages and any(map(str.strip, rest)))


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


def _without_remark(fields: list[str], labels: Container[str]) -> list[str]:
    for index, field in enumerate(fields):
        if field not in labels and (remark := _REMARK.search(field)) and (index or remark.start()):
            # In `node #1:` the sign is part of the name.
            if index == 0 and field[remark.end() : remark.end() + 1].isdigit():
                continue
            return [*fields[:index], field[: remark.start()]]
    return fields


def _cut_name(fields: list[str], spaced: bool, labels: Container[str]) -> tuple[str, list[str], bool]:
    for index, field in enumerate(fields[:6] if spaced else fields[:1]):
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
