"""Sentences and tables as HTML. Users' text stays text."""

import html
from collections.abc import Iterator, Sequence

from ..terminal import printable
from .table import Cell, Table, parts_of


def escaped(text: object) -> str:
    return html.escape(printable(text))


def list_html(sentences: Sequence[str]) -> str:
    if not sentences:
        return ""
    return "<ul>" + "".join(f"<li>{escaped(sentence)}</li>" for sentence in sentences) + "</ul>"


def header_html(columns: Sequence[str]) -> str:
    return "<thead><tr>" + "".join(f"<th>{escaped(column)}</th>" for column in columns) + "</tr></thead>"


def table_html(table: Table) -> Iterator[str]:
    """The header and the rows, without the title, the caption or the notes."""
    yield f"<table>{header_html(table.columns)}<tbody>"
    previous = None
    for heading, row in table.rows:
        if heading != previous:
            yield f'<tr><th colspan="{len(table.columns)}" style="text-align: left">'
            yield f"{escaped(heading)}</th></tr>"
        previous = heading
        yield "<tr>" + "".join(map(_cell, row)) + "</tr>"
    yield "</tbody></table>"


def _cell(cell: Cell) -> str:
    parts = parts_of(cell)
    interval = f' <span class="interval">{parts.interval}</span>' if parts.interval else ""
    return f"<td><span>{escaped(parts.value)}</span>{interval}</td>"
