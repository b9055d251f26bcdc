"""Figures of the regimes and of what a shuffle costs. Each returns whether it had anything to draw."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator
from scipy import special

from ..analysis import theory
from ..analysis.intervals import Estimate
from ..analysis.points import PointSummary
from ..analysis.pooling import grouped
from ..analysis.scaling import alike_across_sizes
from ..analysis.sizes import series_of
from ..analysis.summary import Analysis
from .drawing import (
    BLUE,
    GREEN,
    ORANGE,
    PAPER,
    PURPLE,
    RED,
    SKY,
    THEORY,
    Entry,
    error_bars,
    label,
    log_scale,
    series_style,
)

_HOLLOW = {"linestyle": "-", "fillstyle": "none"}


def regimes(analysis: Analysis, ax: Axes) -> bool:
    """One size: the one with the most points of fixed assignment, or else one that sees an outage."""
    inner = [point for point in analysis.points if 0 < point.p < 1 and point.outage and point.K > 1]
    points = _richest(inner, lambda point: len(point.fixed) + bool(point.outage and point.outage.count))
    if len(points) < 2:
        return False
    size, p = points[0].size, [point.p for point in points]
    entries = [
        *_measured(ax, [(x.p, x.outage) for x in points], "outage", color=RED, marker="s", linestyle="-"),
        *_measured(
            ax,
            [(x.p, x.shuffle) for x in points],
            "shuffle, flexible",
            color=ORANGE,
            marker="^",
            linestyle="-",
        ),
        *_measured(
            ax, [(x.p, x.no_shuffle) for x in points], "no shuffle, flexible", color=BLUE, linestyle="-"
        ),
    ]
    fixed = grouped(((x.p, costs) for x in points for costs in x.fixed), lambda pair: pair[1].fixed_nodes)
    for nodes, colour in zip(sorted(fixed), (GREEN, PURPLE, SKY), strict=False):
        rates = [(at, costs.no_shuffle) for at, costs in fixed[nodes]]
        entries += _measured(
            ax, rates, f"no shuffle, fixed, C = {nodes}", color=colour, marker="D", linestyle="-"
        )
    left, right = special.expit(special.logit([p[0], p[-1]]) + np.array([-0.2, 0.2]))
    edges = [math.log(size.workload.m) / size.n, size.paper_threshold, theory.paper_fixed_threshold(size.K)]
    edges = np.maximum.accumulate(np.clip([left, *edges], left, right)).tolist()
    names = ("1: p < ln m / n, impossible", "2: p < p_th, a shuffle", "3: only fixed shuffles")
    for start, stop, colour, name in zip(edges, edges[1:], (RED, ORANGE, BLUE), names, strict=False):
        if start < stop:
            ax.axvspan(start, stop, color=colour, alpha=0.1, linewidth=0)
            entries.append((Patch(color=colour, alpha=0.2, linewidth=0), f"regime {name}"))
    ax.set(xscale="logit", xlim=(left, right), ylim=(-0.03, 1.03))
    ticks = [1e-5, 1e-4, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 0.9999, 0.99999]
    if sum(left < tick < right for tick in ticks) < 4:
        ticks = [float(f"{tick:.2g}") for tick in np.linspace(p[0], p[-1], 6)]
    ax.xaxis.set(major_locator=FixedLocator(ticks), minor_locator=NullLocator())
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    label(ax, "$p$ (logit scale)", "probability", entries, str(size))
    return True


def fixed_threshold(analysis: Analysis, ax: Axes) -> bool:
    measured = [t for t in analysis.other_thresholds if t.fixed_nodes and t.median and t.median.high < 1]
    entries: list[Entry] = []
    for index, ((nodes, inputs), group) in enumerate(
        grouped(measured, lambda t: (t.fixed_nodes or 1, t.size.inputs)).items()
    ):
        style = series_style(index)
        lacking = [(t.K, t.median.map(lambda p: 1 - p)) for t in group if t.median]
        entries += _measured(
            ax, lacking, f"measured, C = {nodes}" + f", d = {inputs}" * (inputs != 2), **style
        )
        K = np.unique(
            np.geomspace(max(min(t.K for t in group) / 2, 2), 2 * max(t.K for t in group), 40).astype(int)
        )
        ax.plot(
            K, [1 - theory.fixed_threshold(k, nodes, inputs) for k in K], **THEORY | {"color": style["color"]}
        )
        if inputs == 2:
            ax.plot(
                K,
                [1 - theory.paper_fixed_threshold(k, nodes) for k in K],
                **PAPER | {"color": style["color"]},
            )
    if entries:
        entries += [
            (Line2D([], [], **THEORY), "exact median"),
            (Line2D([], [], **PAPER), "the paper's threshold"),
        ]
        log_scale(ax, "x")
        log_scale(ax, "y")
        label(ax, "$K$", "$1 - p$ at fixed assignment's threshold", entries)
    return bool(entries)


def broadcasts(analysis: Analysis, ax: Axes) -> bool:
    """One size: the one with the most points that have costs."""
    points = _richest(analysis.points, lambda x: any(f.intermediate for f in x.fixed) + bool(x.flexible))
    if not points:
        return False
    size, entries = points[0].size, []
    fixed = grouped(((x.p, costs) for x in points for costs in x.fixed), lambda pair: pair[1].fixed_nodes)
    for nodes, colour in zip(sorted(fixed), (GREEN, PURPLE, SKY), strict=False):
        means = [(p, costs.intermediate) for p, costs in fixed[nodes]]
        entries += _measured(ax, means, f"fixed, C = {nodes}: intermediate", color=colour, marker="D")
    flexible = [(point.p, point.flexible) for point in points if point.flexible]
    unsettled = any(costs.unsettled for _, costs in flexible)
    for field, name, colour, marker in (
        ("intermediate", "flexible: intermediate", BLUE, "o"),
        ("raw_upper", "flexible: raw" + ", upper bound" * unsettled, ORANGE, "s"),
        *([("raw_lower", "flexible: raw, lower bound", ORANGE, "^")] * unsettled),
        ("coded_upper", "flexible: coded, upper bound", RED, "v"),
    ):
        means = [(p, getattr(costs, field).mean) for p, costs in flexible if getattr(costs, field)]
        entries += _measured(
            ax, means, name, color=colour, marker=marker, markersize=7 if marker == "o" else 4, **_HOLLOW
        )
    if not entries:
        return False
    p, values = np.linspace(0, 1, 50), sum(d * K for d, K in size.arities.items())
    if fixed:
        name = f"{size.inputs if len(size.arities) == 1 else 'd'}K(1 − p)"
        entries.append((ax.plot(p, theory.fixed_intermediate_mean(values, p, 1), **THEORY)[0], name))
    if fixed and list(size.arities) == [2]:
        printed = ax.plot(p, theory.paper_fixed_intermediate_mean(size.K, p), **PAPER)[0]
        entries.append((printed, "the paper's K(2 − 2p + p²)"))
    label(ax, "$p$", "mean broadcasts, without outage", entries, str(size))
    return True


def coding(analysis: Analysis, ax: Axes) -> bool:
    ratios = {x: x.flexible.coded_over_uncoded_upper for x in analysis.points if x.flexible}
    groups = []
    for name, series in series_of(point for point, ratio in ratios.items() if ratio).items():
        alike = [(f"{name}, {held}", group) for held, group in alike_across_sizes(series)]
        groups += alike or [(name, series)]
    entries: list[Entry] = []
    for index, (name, group) in enumerate(groups[:9]):
        joined = "-" if len({point.K for point in group}) == len(group) else "none"
        entries += _measured(
            ax, [(x.K, ratios[x]) for x in group], name, linestyle=joined, **series_style(index)
        )
    if entries:
        entries.append((ax.axhline(1, **THEORY), "no gain from coding"))
        ax.set_ylim(0, 1.1)
        log_scale(ax, "x")
        label(ax, "$K$", "coded over uncoded broadcasts (upper bound)", entries)
    return bool(entries)


def _richest(points: Sequence[PointSummary], worth: Callable[[PointSummary], int]) -> list[PointSummary]:
    sizes = [group for group in grouped(points, lambda point: point.size).values() if any(map(worth, group))]
    return max(sizes, key=lambda group: (sum(map(worth, group)), group[0].K), default=[])


def _measured(
    ax: Axes, pairs: Sequence[tuple[float, Estimate | None]], name: str, **style: Any
) -> list[Entry]:
    known = [(x, y) for x, y in pairs if y]
    return [(error_bars(ax, [x for x, _ in known], [y for _, y in known], **style), name)] if known else []
