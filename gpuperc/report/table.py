"""Tables as data, so that the terminal and the page show the same numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..analysis.intervals import Estimate
from ..analysis.sizes import AtSize


@dataclass(frozen=True)
class Bounded:
    """A mean that is known only from above, or from both sides."""

    at_most: Estimate
    at_least: Estimate | None = None


Cell = str | int | float | Estimate | Bounded | None
Row = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Row]]
    """Each with the heading that it stands under."""
    terminal_rows: int = 0
    """How many rows the terminal shows unless asked for all."""
    notes: Sequence[str] = ()
    interest: Sequence[float] = ()
    """For each row, its claim to stay when the table is thinned. Without it, rows are thinned evenly."""


@dataclass(frozen=True)
class Parts:
    """A cell's text: the value, its interval, and the interval's short form."""

    value: str
    interval: str = ""
    plus_minus: str = ""


def parts_of(cell: Cell) -> Parts:
    if isinstance(cell, Bounded):
        most, least = cell.at_most, cell.at_least
        if least is None:
            parts = parts_of(most)
            return Parts(f"≤ {parts.value}", parts.interval, parts.plus_minus)
        return Parts(
            f"{least.rounded(least.value)}…{most.rounded(most.value)}",
            f"[{least.rounded(least.low)}, {most.rounded(most.high)}]",
            f"±{most.rounded(max(least.value - least.low, most.high - most.value))}",
        )
    if isinstance(cell, Estimate) and cell.low == cell.high:
        return Parts(cell.rounded(cell.value))
    if isinstance(cell, Estimate):
        # An interval that starts at its value, as with a count of zero, is a limit on one side.
        sign = "+" if cell.value == cell.low else "−" if cell.value == cell.high else "±"
        return Parts(
            cell.rounded(cell.value),
            f"[{cell.rounded(cell.low)}, {cell.rounded(cell.high)}]",
            f"{sign}{cell.rounded(max(cell.value - cell.low, cell.high - cell.value))}",
        )
    if isinstance(cell, float):
        return Parts(f"{cell:,.0f}" if abs(cell) >= 1e5 else f"{cell:,.6g}")
    return Parts("–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell)


def brief(number: float | None) -> str | None:
    """Three digits, for a bound or a ratio that stands beside a measurement."""
    return None if number is None else f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def series_heading(item: AtSize) -> str:
    """With a column for K, this says the rest of the size."""
    halves, rest = divmod(2 * item.n, item.K)
    if rest or halves > 200:
        return f"{item.workload}, n = {item.n:,}"
    return f"{item.workload}, n = " + ("K" if item.n == item.K else f"{halves / 2:g}K")


def gathered(rows: Iterable[tuple[str, Row]]) -> list[tuple[str, Row]]:
    """The rows with those of one heading together, in the order in which the headings first appear."""
    under: dict[str, list[Row]] = {}
    for heading, row in rows:
        under.setdefault(heading, []).append(row)
    return [(heading, row) for heading, group in under.items() for row in group]
