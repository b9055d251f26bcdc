"""What the figures share: colours, error bars, and labels that keep users' names as text."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..analysis.intervals import Estimate
from ..analysis.sizes import AtSize, series_of
from ..terminal import printable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE = "#0072b2"
RED = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
THEORY: dict[str, Any] = {"color": "black", "linewidth": 1, "linestyle": "--"}
PAPER: dict[str, Any] = {"color": "0.4", "linewidth": 1.2, "linestyle": ":"}

_COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, "0.35")
_MARKERS = "osD^vP<>X"
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1)), (0, (4, 1, 1, 1, 1, 1)))
_BARS: dict[str, Any] = {
    "linestyle": "none",
    "marker": "o",
    "markersize": 3.5,
    "elinewidth": 0.8,
    "linewidth": 1,
}
_MOST_LABELS = 6
# Axes narrower than this many inches are taken to stand in one column of a journal.
_NARROW = 4
_MOST_LEGEND_COLUMNS = 4
_LEGEND: dict[str, Any] = {
    "loc": "lower center",
    "bbox_to_anchor": (0.5, 1),
    "frameon": False,
    "borderpad": 0,
    "borderaxespad": 0.4,
    "handlelength": 1.8,
    "handletextpad": 0.4,
    "columnspacing": 0.9,
    "labelspacing": 0.25,
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Entry = tuple[Artist, str]


def series_style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


class SizeStyles:
    """A colour for each K, and a marker and dashes for each series, so that the legend stays short."""

    def __init__(self, items: Sequence[AtSize]) -> None:
        self._sizes = sorted({item.K for item in items})
        self._series = series_of(items)
        self._index = {item.size: i for i, members in enumerate(self._series.values()) for item in members}
        self._with_lines: set[int] = set()
        self._with_markers: set[int] = set()

    def line(self, item: AtSize) -> dict[str, Any]:
        index = self._index[item.size]
        self._with_lines.add(index)
        return {"color": self.colour(item.K), "linestyle": _DASHES[index % len(_DASHES)], "linewidth": 1.1}

    def marks(self, item: AtSize) -> dict[str, Any]:
        index = self._index[item.size]
        self._with_markers.add(index)
        return {"color": self.colour(item.K), "marker": _MARKERS[index % len(_MARKERS)]}

    @property
    def entries(self) -> list[Entry]:
        step = math.ceil(len(self._sizes) / _MOST_LABELS)
        entries: list[Entry] = [
            (Line2D([], [], color=self.colour(K), linewidth=3), f"K = {K:,}")
            for K in self._sizes[::-step][::-1]
        ]
        for index, name in enumerate(list(self._series)[:_MOST_LABELS]):
            dashes: Any = _DASHES[index % len(_DASHES)] if index in self._with_lines else "none"
            marker = _MARKERS[index % len(_MARKERS)] if index in self._with_markers else "none"
            entries.append((Line2D([], [], color="0.3", linestyle=dashes, marker=marker, markersize=4), name))
        return entries

    def colour(self, K: int) -> Any:
        return matplotlib.colormaps["viridis"](0.85 * self._sizes.index(K) / max(len(self._sizes) - 1, 1))


def error_bars(ax: Axes, x: Sequence[float], y: Sequence[Estimate], **style: Any) -> Artist:
    value, low, high = np.array([(estimate.value, estimate.low, estimate.high) for estimate in y]).T
    return ax.errorbar(x, value, np.maximum([value - low, high - value], 0), **_BARS | style).lines[0]


def log_scale(ax: Axes, which: str) -> None:
    """Ticks in plain numbers, and enough of them where the range is short. Call it after drawing."""
    axis = getattr(ax, f"{which}axis")
    getattr(ax, f"set_{which}scale")("log")
    low, high = axis.get_view_interval()
    decades = math.log10(high) - math.log10(low)
    axis.set_minor_locator(NullLocator())
    if decades > 2.7:
        # Mathtext, the default, takes most of the time that a figure needs.
        axis.set_major_formatter(lambda value, _: _power_of_ten(value))
        return
    if decades > 0.8:
        axis.set_major_locator(LogLocator(subs=(1, 3) if decades > 1.5 else (1, 2, 5)))
    else:
        axis.set_major_locator(MaxNLocator(4))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))


def label(ax: Axes, x: str, y: str, entries: Sequence[Entry], title: str = "") -> None:
    """Names the axes, and puts the legend above them, where it hides nothing.

    `x` and `y` are ours and may hold mathematics. The legend and its title may hold users' names.
    """
    ax.set(xlabel=x, ylabel=y)
    ax.grid(True, color="0.92")
    ax.set_axisbelow(True)
    # A layout engine widens the axes by about a tenth once it has run.
    room = 1.05 * ax.get_window_extent().width
    font_size = 7 if room < _NARROW * ax.figure.dpi else 9
    for columns in range(min(len(entries), _MOST_LEGEND_COLUMNS), 0, -1):
        # Matplotlib drops a label that begins with an underscore, so the texts go in afterwards.
        legend = ax.legend(
            [artist for artist, _ in entries],
            ["-"] * len(entries),
            ncols=columns,
            fontsize=font_size,
            title_fontsize=font_size,
            **_LEGEND,
        )
        for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
            text.set(text=_shortened(name, 36), parse_math=False, usetex=False)
        legend.set_title(_shortened(title, 46))
        legend.get_title().set(parse_math=False, usetex=False)
        with ignoring_missing_glyphs():
            if legend.get_window_extent().width <= room:
                break


@contextmanager
def ignoring_missing_glyphs() -> Iterator[None]:
    """A workload's name may be in a script that the font lacks."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _power_of_ten(value: float) -> str:
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS) if 0 < value < math.inf else ""


def _shortened(name: str, width: int) -> str:
    return textwrap.fill(printable(name), width, max_lines=2, placeholder="…")
