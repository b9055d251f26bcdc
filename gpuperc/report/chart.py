"""Curves drawn in the terminal, by plotext."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..terminal import printable, stdout
from .layout import Line, paragraph

_X_TICKS = 6
_MOST_X_TICKS = 10


@dataclass(frozen=True)
class Curve:
    label: str
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Chart:
    title: str
    curves: Sequence[Curve]
    y_ticks: dict[float, str]
    """Their least and greatest are the ends of the axis."""
    whole_x: bool = False


def chart_text(chart: Chart, width: int, height: int) -> list[Line]:
    """`height` lines, of which the first is the title."""
    import plotext  # slow to import

    title = paragraph(chart.title, width, "bold")
    x = np.concatenate([curve.x for curve in chart.curves])
    logarithmic = 0 < 12 * x.min() < x.max()
    scale = np.log10 if logarithmic else np.asarray
    ticks = _x_ticks(np.unique(x), logarithmic, chart.whole_x)

    plotext.terminal.limit(False, False)
    figure = plotext.figure.clear()
    figure.plot_size(width, height - len(title))
    figure.axes(not stdout.options.ascii_only)
    figure.ruler("x").ticks(scale(ticks).tolist(), [f"{tick:,.7g}" for tick in ticks])
    figure.ruler("x").lim(*scale([min(ticks[0], x.min()), max(ticks[-1], x.max())]).tolist())
    figure.ruler("y").ticks(list(chart.y_ticks), list(chart.y_ticks.values()))
    figure.ruler("y").lim(min(chart.y_ticks), max(chart.y_ticks))
    marker = "*" if stdout.options.ascii_only else "braille"
    for curve in chart.curves:
        figure.draw(figure.signal(scale(curve.x).tolist(), list(curve.y), marker=marker).lines())
    for index, curve in enumerate(chart.curves):
        if curve.label:
            at_x, at_y = _label_position(
                scale(curve.x), np.array(curve.y), (index + 1) / (len(chart.curves) + 1)
            )
            side = "right" if at_x > np.average(scale([x.min(), x.max()]), weights=[1, 4]) else "left"
            figure.draw(figure.text(at_x, at_y, printable(curve.label), alignment=side))
    drawing = figure.build().string(colorless=True)
    return title + [(line.rstrip(), None) for line in drawing.splitlines()]


def _x_ticks(x: np.ndarray, logarithmic: bool, whole: bool) -> np.ndarray:
    """The points themselves where they are few, and else evenly spaced values of few digits."""
    ticks = (
        x
        if len(x) <= _MOST_X_TICKS
        else (np.geomspace if logarithmic else np.linspace)(x[0], x[-1], _X_TICKS)
    )
    if whole:
        return np.unique(ticks.round())
    digits = 2 if x[-1] > 2 * x[0] and len(x) > _MOST_X_TICKS else 4
    return np.unique([float(f"{tick:.{digits}g}") for tick in ticks])


def _label_position(x: np.ndarray, y: np.ndarray, share: float) -> tuple[float, float]:
    """So far along the curve's rise or fall, so that the labels of similar curves stay apart."""
    travelled = np.append(0, np.cumsum(np.abs(np.diff(y))))
    if not travelled[-1]:
        travelled = np.linspace(0, 1, len(x))
    target = share * travelled[-1]
    return float(np.interp(target, travelled, x)), float(np.interp(target, travelled, y))
