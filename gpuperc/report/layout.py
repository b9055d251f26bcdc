"""Paragraphs and tables as lines of a given width."""

import itertools
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..analysis.sizes import grouped
from ..terminal import printable, table_lines
from .table import Parts, Table, parts_of

Line = tuple[str, str | None]
"""Text and its style."""

BLANK: Line = ("", None)

# The ways to write a cell, from the widest to the narrowest. Each gives the cell's lines.
_FORMS: tuple[Callable[[Parts], tuple[str, ...]], ...] = (
    lambda parts: (str(parts),),
    lambda parts: (parts.value, parts.interval) if parts.interval else (parts.value,),
    lambda parts: (parts.value, f"[{parts.low},", f"{parts.high}]") if parts.interval else (parts.value,),
)


def paragraph(text: str, width: int, style: str | None = None, indent: str = "") -> list[Line]:
    """Later lines hang under the end of `indent`. An interval or an equation is never split."""
    tied = printable(text).replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}").split("[")
    for index in range(1, len(tied)):
        inside, bracket, after = tied[index].partition("]")
        tied[index] = inside.replace(", ", ",\N{NO-BREAK SPACE}") + bracket + after
    lines = textwrap.wrap(
        "[".join(tied),
        width,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_on_hyphens=False,
    )
    return [(line.replace("\N{NO-BREAK SPACE}", " "), style) for line in lines]


def bullet(text: str, width: int, style: str | None = None) -> list[Line]:
    return paragraph(text, width, style, indent="* ")


def table_text(table: Table, width: int) -> list[Line]:
    lines = [(table.title, "bold"), *paragraph(table.caption, width, "dim"), *_body(table, width)]
    for note in table.notes:
        lines += bullet(note, width)
    return lines


def shortened_table_text(table: Table, width: int, height: int) -> list[Line]:
    """As many rows as fit in `height` lines, and at least one. The notes are left out."""
    for count in range(max(min(len(table.rows), height), 1), 0, -1):
        rows = _chosen_rows(table, count)
        title = (
            table.title
            if len(rows) == len(table.rows)
            else f"{table.title} ({len(rows)} of {len(table.rows):,} rows)"
        )
        lines = table_text(replace(table, title=title, rows=rows, notes=()), width)
        if len(lines) <= height:
            break
    return lines


def _chosen_rows(table: Table, count: int) -> list:
    """The first headings, each with evenly spaced rows that include its last."""
    if count >= len(table.rows):
        return list(table.rows)
    groups = list(grouped(table.rows, lambda row: row[0]).values())
    rows_each = min(max(count // len(groups), 3), count)
    chosen: list = []
    for group in groups:
        positions = np.linspace(len(group) - 1, 0, min(rows_each, len(group), count - len(chosen)))
        chosen += [group[position] for position in sorted(positions.round().astype(int))]
    return chosen


def _body(table: Table, width: int) -> Iterator[Line]:
    """In the widest form that fits. No number is ever cut."""
    parts = [[parts_of(cell) for cell in row] for _, row in table.rows]
    for form in _FORMS:
        stacks = [_stacked([form(cell) for cell in row]) for row in parts]
        header, rule, *lines = table_lines(table.columns, itertools.chain.from_iterable(stacks), left=0)
        if len(rule) <= width:
            break
    yield header, "bold"
    yield rule, None
    remaining = iter(lines)
    previous = None
    for (heading, _), stack in zip(table.rows, stacks, strict=True):
        if heading != previous:
            yield from paragraph(heading, width, "cyan")
        previous = heading
        yield from ((line, None) for line in itertools.islice(remaining, len(stack)))


def _stacked(cells: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """One row whose cells have several lines, as several rows."""
    return list(itertools.zip_longest(*cells, fillvalue=""))
