"""Printing. Users' text stays text: it is never read as markup, a terminal escape or a formula."""

import sys
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any, TextIO, cast

from rich.cells import cell_len
from rich.console import Console


class _OptionalStderr:
    """sys.stderr, except that a closed pipe or a full disk loses the text and does not stop the work."""

    def write(self, text: str) -> None:
        with suppress(OSError, ValueError, AttributeError):
            sys.stderr.write(text)
            sys.stderr.flush()

    def flush(self) -> None:
        """Every write is flushed already."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)


# Both follow sys.stdout and sys.stderr when those are replaced.
stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, file=cast(TextIO, _OptionalStderr()))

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


def table_lines(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> list[str]:
    """The header, a rule and the rows, with the first `left` columns aligned left. No cell is cut short."""
    # rich.Table would take seconds over some thousands of rows.
    cells = [[printable(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(cell_len, column)) for column in zip_longest(*cells, fillvalue="")]

    def line(row: list[str]) -> str:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)]
        padded = (cell + pads[i] if i < left else pads[i] + cell for i, cell in enumerate(row))
        return "  ".join(padded).rstrip()

    rule = ("-" if stdout.options.ascii_only else "─") * (sum(widths) + 2 * len(widths) - 2)
    return [line(cells[0]), rule, *map(line, cells[1:])]


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None, left: int = 1
) -> None:
    """Prints `table_lines` on stdout."""
    header, *body = table_lines(headers, rows, left)
    if title:
        say(title, "bold")
    say(header, "bold")
    stdout.out("\n".join(body))


def csv_text(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def memory_text(size: float) -> str:
    return f"{size / 2**30:,.1f} GiB" if size >= 2**30 else f"{max(size / 2**20, 0.1):,.1f} MiB"
