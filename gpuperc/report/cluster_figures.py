"""Figures of a cluster's local share and data loss. Each returns whether it had anything to draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..analysis.points import PointSummary
from ..analysis.summary import Analysis
from .cluster_curves import AXES, FAILURES, LOAD, Axis, cluster_points, curves_along, held_in_common
from .drawing import PAPER, THEORY, Entry, error_bars, label, log_scale, series_style

_MOST_CURVES = 6
_KEY: dict[str, Any] = {"color": "0.3", "linewidth": 1}


def local_share(axis: Axis, analysis: Analysis, ax: Axes) -> bool:
    """The best assignment and greedy's along one axis, with the closed form that applies to each curve."""
    curves = curves_along(cluster_points(analysis), axis)
    entries: list[Entry] = []
    keys: dict[str, Line2D] = {}
    for index, (name, points) in enumerate(list(curves.items())[:_MOST_CURVES]):
        style = series_style(index)
        colour = {"color": style["color"]}
        x = [axis.value(point) for point in points]
        best = error_bars(ax, x, [point.local_share for point in points], **style)
        entries.append((best, name or "best assignment"))
        error_bars(ax, x, [point.greedy_local_share for point in points], **colour, marker="x")
        keys["greedy"] = Line2D([], [], marker="x", markersize=4, linestyle="none", **_KEY)
        if all(point.cuckoo_threshold is not None for point in points):
            ax.plot(x, np.array([point.local_share_limit for point in points]), **THEORY | colour)
            keys["cuckoo limit"] = Line2D([], [], **THEORY | _KEY)
            threshold = points[0].cuckoo_threshold
            if axis is LOAD and threshold is not None and x[0] <= threshold <= x[-1]:
                ax.axvline(threshold, **PAPER | colour)
                keys["cuckoo threshold"] = Line2D([], [], **PAPER | _KEY)
        elif all(point.local_share_bound is not None for point in points):
            ax.plot(x, np.array([point.local_share_bound for point in points]), linewidth=0.8, **colour)
            keys["closed-form bound"] = Line2D([], [], **_KEY)
    if not curves:
        return False
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    entries += [(key, name) for name, key in keys.items()]
    _label(ax, axis, list(curves.values()), "local share", entries)
    return True


def data_loss(analysis: Analysis, ax: Axes) -> bool:
    """Against the failures where they vary, and else against whatever does."""
    points = [point for point in cluster_points(analysis) if point.outage]
    with_loss = {
        axis: {
            name: curve
            for name, curve in curves_along(points, axis).items()
            if any(point.outage and point.outage.count for point in curve)
        }
        for axis in (FAILURES, *AXES)
    }
    # The first axis that has a curve of three points, or else of two.
    axis = max(with_loss, key=lambda axis: min(max(map(len, with_loss[axis].values()), default=0), 3))
    curves = with_loss[axis]
    if not curves:
        return False
    shown = dict(list(curves.items())[:_MOST_CURVES])
    entries: list[Entry] = []
    for index, (name, curve) in enumerate(shown.items()):
        style = series_style(index)
        x = [axis.value(point) for point in curve]
        entries.append(
            (error_bars(ax, x, [x.outage for x in curve if x.outage], **style), name or "measured")
        )
        if all(point.outage_exact is not None for point in curve):
            ax.plot(x, np.array([point.outage_exact for point in curve]), linewidth=0.8, color=style["color"])
    if any(all(point.outage_exact is not None for point in curve) for curve in shown.values()):
        entries.append((Line2D([], [], **_KEY), "closed form"))
    _label(ax, axis, list(curves.values()), "P(data loss)", entries)
    return True


def _label(ax: Axes, axis: Axis, curves: Sequence[list[PointSummary]], y: str, entries: list[Entry]) -> None:
    points = [point for curve in curves for point in curve]
    x = [axis.value(point) for point in points]
    if 0 < 30 * min(x) < max(x):
        log_scale(ax, "x")
    elif all(isinstance(value, int) for value in x):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    dimensions = {point.size.dimensions for point in points}
    title = list(dimensions) if len(dimensions) == 1 else []
    if common := held_in_common(points, axis):
        title.append(common)
    if len(curves) > _MOST_CURVES:
        title.append(f"{_MOST_CURVES} of {len(curves)} curves")
    label(ax, axis.name(points), y, entries, title="; ".join(title))
