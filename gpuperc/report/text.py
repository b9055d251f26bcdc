"""An analysis as lines for a terminal."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..analysis.paper.claims import Claim, count
from ..analysis.summary import Analysis
from ..terminal import printable
from .point_tables import concentration_tables, cost_tables, rate_table
from .table import Parts, Row, Table, parts_of
from .threshold_tables import scaling_tables, threshold_tables

Line = tuple[str, str | None]
"""Text and its style."""

MOST_NOTES = 6
_STYLE = {"consistent": "green", "loose": "yellow", "contradicted": "red"}

# The ways to write a cell, from the fullest to the narrowest. Each gives the cell's lines.
_FORMS: tuple[Callable[[Parts], tuple[str, ...]], ...] = (
    lambda parts: (f"{parts.value} {parts.interval}".rstrip(),),
    lambda parts: (f"{parts.value} {parts.plus_minus}".rstrip(),),
    lambda parts: (parts.value, parts.plus_minus),
)


def lines_of(analysis: Analysis, width: int = 80, everything: bool = False) -> Iterator[Line]:
    """Long tables are thinned, and some left out, unless `everything` is asked for."""
    yield from _paragraph(headline(analysis), width)
    yield from _notes(analysis.notes, width, everything)
    tables = [
        *threshold_tables(analysis),
        *scaling_tables(analysis),
        rate_table(analysis),
        *concentration_tables(analysis),
        *cost_tables(analysis),
    ]
    for table in tables:
        if table.rows and (everything or table.terminal_rows):
            yield from _table(table, width, everything)
    if analysis.trials:
        yield from _scorecard(analysis.scorecard, width, everything)


def headline(analysis: Analysis) -> str:
    return (
        f"{count(analysis.trials, 'trial')} at {count(len(analysis.thresholds), 'size')}. "
        "Brackets and ± give 95% intervals."
    )


def _paragraph(
    text: str, width: int, style: str | None = None, first: str = "", rest: str = ""
) -> Iterator[Line]:
    for line in textwrap.wrap(
        printable(text), width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    ):
        yield line, style


def _notes(notes: Sequence[str], width: int, everything: bool) -> Iterator[Line]:
    shown = notes if everything else notes[:MOST_NOTES]
    for note in shown:
        yield from _paragraph(note, width, first="* ", rest="  ")
    if len(shown) < len(notes):
        yield f"* --all shows {count(len(notes) - len(shown), 'more note')}.", "dim"


def _table(table: Table, width: int, everything: bool) -> Iterator[Line]:
    rows = table.rows
    if not everything and len(rows) > table.terminal_rows:
        evenly = np.linspace(0, len(rows) - 1, table.terminal_rows).round().astype(int)
        best = np.sort(np.argsort(np.negative(table.interest), kind="stable")[: table.terminal_rows])
        rows = [rows[i] for i in (best if table.interest else evenly)]
    header, *body = _aligned([table.columns, *(row for _, row in rows)], width)
    yield "", None
    yield table.title, "bold"
    yield from _paragraph(table.caption, width, "dim")
    yield header[0], "bold"
    previous = None
    for (heading, _), lines in zip(rows, body, strict=True):
        if heading != previous:
            yield from _paragraph(heading, width, "cyan")
        previous = heading
        yield from ((line, None) for line in lines)
    if len(rows) < len(table.rows):
        yield (
            f"That is {len(rows)} of {len(table.rows):,} rows: --all, --json and --report have the rest.",
            "dim",
        )
    yield from _notes(table.notes, width, everything)


def _aligned(rows: list[Row], width: int) -> list[list[str]]:
    """Each row's lines, in the fullest form that fits. No number is ever cut."""
    parts = [[parts_of(cell) for cell in row] for row in rows]
    for form in _FORMS:
        cells = [[form(cell) for cell in row] for row in parts]
        widths = [max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)]
        if sum(widths) + 2 * len(widths) <= width:
            break
    gap = 2 if sum(widths) + 2 * len(widths) <= width else 1
    return [
        [
            "".join(text.rjust(room + gap) for text, room in zip(line, widths, strict=True)).rstrip()
            for line in zip(*row, strict=True)
            if any(line)
        ]
        for row in cells
    ]


def _scorecard(claims: Sequence[Claim], width: int, everything: bool) -> Iterator[Line]:
    yield "", None
    yield "The paper's claims", "bold"
    indent = " " * 2
    brief = [claim for claim in claims if claim.measured is None and not everything]
    for claim in claims:
        if claim not in brief:
            yield from _paragraph(f"{claim.name}: {claim.verdict}", width, _STYLE.get(claim.verdict))
            yield from _paragraph(claim.prediction, width, None, f"{indent}paper     ", indent + " " * 10)
            yield from _paragraph(claim.finding, width, None, f"{indent}measured  ", indent + " " * 10)
    if brief:
        yield from _paragraph(f"Not tested by this file: {'; '.join(claim.name for claim in brief)}.", width)
