"""Figures of the uncovered functions. Each returns whether it had anything to draw."""

import numpy as np
from matplotlib.axes import Axes

from ..analysis import theory
from ..analysis.sizes import grouped, of_the_papers_model
from ..analysis.summary import Analysis
from .drawing import (
    THEORY,
    SizeStyles,
    error_bars,
    label,
    log_scale,
    series_style,
)

# Beyond this many covering nodes, the share of uncovered functions is too small to see.
_MOST_COVERING = 6


def uncovered(analysis: Analysis, ax: Axes) -> bool:
    points = of_the_papers_model(analysis.points)
    points = [x for x in points if x.size.covering_nodes(x.p) <= _MOST_COVERING] or points
    if not points:
        return False
    styles = SizeStyles(points)
    for size, group in grouped(points, lambda point: point.size).items():
        covering = [size.covering_nodes(point.p) for point in group]
        error_bars(
            ax, covering, [x.uncovered_share for x in group], fillstyle="none", **styles.marks(group[0])
        )
    entries = styles.entries
    c = np.linspace(0, 1.05 * max(1, *(point.size.covering_nodes(point.p) for point in points)), 150)
    ratios = sorted({float(f"{point.K / point.n:.2g}") for point in points if point.size.has_limit})
    for alpha, dashes in zip(ratios, ("--", ":", "-."), strict=False):
        limit = [theory.uncovered_share_limit(covering, alpha) for covering in c]
        entries.append(
            (ax.plot(c, limit, dashes, color="black", linewidth=1)[0], f"limit at K/n = {alpha:g}")
        )
    power = 2 if all(point.size.inputs == 2 for point in points) else "d"
    label(ax, f"$np^{power}$", "mean $Y/K$", entries)
    return True


def looseness(analysis: Analysis, ax: Axes) -> bool:
    lower = [found for found in analysis.looseness if found.side == "lower"]
    tightest = sorted(lower, key=lambda found: found.looseness[-1].value)[:5]
    entries = [
        (error_bars(ax, x.n, x.looseness, linestyle="-", **series_style(index)), f"{x.series}, {x.held}")
        for index, x in enumerate(tightest)
    ]
    if entries:
        entries.append((ax.axhline(1, color="black", linewidth=1), "Azuma would be tight"))
        entries.append((ax.axhline(4, **THEORY), "McDiarmid would be tight"))
        log_scale(ax, "x")
        log_scale(ax, "y")
        label(ax, "$n$", r"$n/\sigma^2$, lower tail", entries)
    return bool(entries)
