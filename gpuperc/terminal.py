"""Printing. Users' text stays text: it is never read as markup, a terminal escape or a formula."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Both follow sys.stdout and sys.stderr when those are replaced.
stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)

_UNPRINTABLE = ("Cc", "Cf", "Cs", "Zl", "Zp")


def printable(text: object) -> str:
    """One line, with control characters spelled out as escapes."""
    return "".join(
        ascii(character)[1:-1] if unicodedata.category(character) in _UNPRINTABLE else character
        for character in str(text)
    )


def say(line: object = "", style: str | None = None) -> None:
    """One unbroken line of results, on stdout."""
    stdout.print(printable(line), style=style, soft_wrap=True)


def note(line: object, style: str | None = None) -> None:
    """One unbroken line about the work, on stderr."""
    stderr.print(printable(line), style=style, soft_wrap=True)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, left: int = 1
) -> None:
    """A table on stdout, its first `left` columns aligned left. It never cuts a cell short to fit."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="left" if index < left else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if title:
        say(title, "bold")
    table.width = stdout.measure(table, options=stdout.options.update_width(sys.maxsize)).maximum
    stdout.print(table, crop=False)


def csv_text(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"
