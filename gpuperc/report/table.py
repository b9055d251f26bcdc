"""Tables as data, so that the terminal, the page and the docs show the same numbers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ..analysis.intervals import Estimate
from ..analysis.sizes import AtPoint, AtSize, grouped


@dataclass(frozen=True)
class Bounded:
    """A mean that is known only from above, or from both sides."""

    at_most: Estimate
    at_least: Estimate | None = None


@dataclass(frozen=True)
class Percent:
    """A share, shown as a percentage."""

    share: Estimate


Cell = str | int | float | Estimate | Bounded | Percent | None
Row = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Row]]
    """Each with the heading that it stands under."""
    notes: Sequence[str] = ()

    def without(self, *names: str) -> "Table":
        kept = [index for index, name in enumerate(self.columns) if name not in names]
        rows = [(heading, [row[index] for index in kept]) for heading, row in self.rows]
        return replace(self, columns=[self.columns[index] for index in kept], rows=rows)

    def without_empty_columns(self) -> "Table":
        columns = enumerate(self.columns)
        return self.without(*(name for i, name in columns if all(row[i] is None for _, row in self.rows)))


@dataclass(frozen=True)
class Parts:
    """A cell's text: the value, and the two ends of its interval if it has one."""

    value: str
    low: str = ""
    high: str = ""

    @property
    def interval(self) -> str:
        return f"[{self.low}, {self.high}]" if self.low else ""

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".rstrip()


def parts_of(cell: Cell) -> Parts:
    if isinstance(cell, Bounded):
        most = parts_of(cell.at_most)
        if cell.at_least is None:
            return replace(most, value=f"≤ {most.value}")
        least = parts_of(cell.at_least)
        return Parts(f"{least.value} to {most.value}", least.low, most.high)
    if isinstance(cell, Percent):
        percent = cell.share.scaled(100)
        value, low, high = (
            f"{number:z.0f}" if number in (0, 100) else percent.rounded(number)
            for number in (percent.value, percent.low, percent.high)
        )
        return Parts(f"{value}%", low, high)
    if isinstance(cell, Estimate) and cell.low == -math.inf:
        return Parts("not bounded" if cell.high == math.inf else f"{cell.rounded(cell.high)} or less")
    if isinstance(cell, Estimate) and cell.high == math.inf:
        return Parts(f"{cell.rounded(cell.low)} or more")
    if isinstance(cell, Estimate):
        return Parts(cell.rounded(cell.value), cell.rounded(cell.low), cell.rounded(cell.high))
    if isinstance(cell, float):
        return Parts(f"{cell:,.0f}" if abs(cell) >= 1e5 else f"{cell:,.6g}")
    if isinstance(cell, int):
        return Parts(f"{cell:,}")
    return Parts("–" if cell is None else cell)


def brief(number: float | None) -> str | None:
    """Three digits, for a bound or a ratio that stands beside a measurement."""
    if number is None:
        return None
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def series_heading(item: AtSize) -> str:
    """With a column for K, this says the rest of the size."""
    halves, rest = divmod(2 * item.n, item.K)
    if item.n == item.K:
        nodes = "K"
    elif rest or halves > 200:
        nodes = f"{item.n:,}"
    else:
        nodes = f"{halves / 2:g}K"
    return ", ".join([item.workload, f"n = {nodes}", *item.size.setting.words])


def amount_column(items: Iterable[AtSize]) -> str:
    """The header of a column that holds each item's p, replicas or memory."""
    settings = (item.size.setting for item in items)
    return " or ".join(dict.fromkeys(setting.symbol for setting in settings if setting.parameter)) or "p"


def at_point(point: AtPoint, *cells: Cell) -> tuple[str, Row]:
    """A row that starts with the point's amount, under its size."""
    return str(point.size), (point.amount, *cells)


def gathered(rows: Iterable[tuple[str, Row]]) -> list[tuple[str, Row]]:
    """The rows with those of one heading together, in the order in which the headings first appear."""
    return [row for group in grouped(rows, lambda row: row[0]).values() for row in group]
