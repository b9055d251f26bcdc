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
from ..analysis.scaling import alike_across_sizes
from ..analysis.sizes import grouped, of_the_papers_model, series_of
from ..analysis.summary import Analysis
from .cluster_curves import AMOUNT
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
# A p nearer than this to 0 or 1 would take up the whole logit axis.
_EDGE = 1e-9


def regimes(analysis: Analysis, ax: Axes) -> bool:
    """One size: the one with the most points of fixed assignment, or else one that sees an outage."""
    inner = [
        x for x in of_the_papers_model(analysis.points) if _EDGE < x.p < 1 - _EDGE and x.outage and x.K > 1
    ]
    points = _richest(inner, lambda point: len(point.fixed) + bool(point.outage and point.outage.count))
    if len(points) < 2:
        return False
    size = points[0].size
    p = [point.p for point in points]
    entries = [
        *_measured(ax, [(x.p, x.outage) for x in points], "outage", color=RED, marker="s", linestyle="-"),
        *_measured(
            ax,
            [(x.p, x.shuffle) for x in points],
            "shuffle",
            color=ORANGE,
            marker="^",
            linestyle="-",
        ),
        *_measured(ax, [(x.p, x.no_shuffle) for x in points], "no shuffle", color=BLUE, linestyle="-"),
    ]
    fixed = grouped(((x.p, costs) for x in points for costs in x.fixed), lambda pair: pair[1].fixed_nodes)
    for nodes, colour in zip(sorted(fixed), (GREEN, PURPLE, SKY), strict=False):
        rates = [(at, costs.no_shuffle) for at, costs in fixed[nodes]]
        entries += _measured(ax, rates, f"same, fixed C = {nodes}", color=colour, marker="D", linestyle="-")
    left, right = special.expit(special.logit([p[0], p[-1]]) + np.array([-0.2, 0.2]))
    edges = [math.log(size.workload.m) / size.n, size.paper_threshold, theory.paper_fixed_threshold(size.K)]
    edges = np.maximum.accumulate(np.clip([left, *edges], left, right)).tolist()
    names = ("1: impossible", "2: a shuffle", "3: fixed fails")
    for start, stop, colour, name in zip(edges, edges[1:], (RED, ORANGE, BLUE), names, strict=False):
        if start < stop:
            ax.axvspan(start, stop, color=colour, alpha=0.1, linewidth=0)
            entries.append((Patch(color=colour, alpha=0.2, linewidth=0), f"regime {name}"))
    ax.set(xscale="logit", xlim=(left, right), ylim=(-0.03, 1.03))
    ticks = [1e-6, 1e-4, 0.01, 0.1, 0.5, 0.9, 0.99, 0.9999]
    if sum(left < tick < right for tick in ticks) < 3:
        ticks = [float(f"{tick:.2g}") for tick in np.linspace(p[0], p[-1], 4)]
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
        label(ax, "$K$", "$1 - p$ at the median", entries)
    return bool(entries)


def broadcasts(analysis: Analysis, ax: Axes) -> bool:
    """One size: the one with the most points that have costs."""
    points = _richest(analysis.points, lambda x: any(f.intermediate for f in x.fixed) + bool(x.flexible))
    if not points:
        return False
    size = points[0].size
    entries: list[Entry] = []
    fixed = grouped(((x.p, costs) for x in points for costs in x.fixed), lambda pair: pair[1].fixed_nodes)
    for nodes, colour in zip(sorted(fixed), (GREEN, PURPLE, SKY), strict=False):
        means = [(p, costs.intermediate) for p, costs in fixed[nodes]]
        entries += _measured(ax, means, f"fixed, C = {nodes}", color=colour, marker="D")
    flexible = [
        (point.copies if point.amount is None else point.amount, point.flexible)
        for point in points
        if point.flexible
    ]
    unsettled = any(costs.unsettled for _, costs in flexible)
    for field, name, colour, marker in (
        ("intermediate", "intermediate", BLUE, "o"),
        ("raw_upper", "raw" + ", at most" * unsettled, ORANGE, "s"),
        *([("raw_lower", "raw, at least", ORANGE, "^")] * unsettled),
        ("coded_upper", "coded, at most", RED, "v"),
    ):
        means = [(p, getattr(costs, field).mean) for p, costs in flexible if getattr(costs, field)]
        entries += _measured(
            ax, means, name, color=colour, marker=marker, markersize=6 if marker == "o" else 3.5, **_HOLLOW
        )
    if not entries:
        return False
    p = np.linspace(0, 1, 50)
    values = sum(d * K for d, K in size.arities.items())
    if fixed:
        name = f"{size.inputs if len(size.arities) == 1 else 'd'}K(1 − p)"
        entries.append((ax.plot(p, theory.fixed_intermediate_mean(values, p, 1), **THEORY)[0], name))
    if fixed and list(size.arities) == [2]:
        printed = ax.plot(p, theory.paper_fixed_intermediate_mean(size.K, p), **PAPER)[0]
        entries.append((printed, "the paper's mean"))
    label(
        ax,
        AMOUNT.name(points) if size.setting.parameter else "copies of a message",
        "mean broadcasts",
        entries,
        str(size),
    )
    return True


def coding(analysis: Analysis, ax: Axes) -> bool:
    ratios = {
        x: x.flexible.coded_over_uncoded_upper for x in of_the_papers_model(analysis.points) if x.flexible
    }
    groups = []
    for name, series in series_of(point for point, ratio in ratios.items() if ratio).items():
        alike = [(f"{name}, {held}", group) for held, group in alike_across_sizes(series)]
        groups += alike or [(name, series)]
    entries: list[Entry] = []
    for index, (name, group) in enumerate(groups[:6]):
        joined = "-" if len({point.K for point in group}) == len(group) else "none"
        entries += _measured(
            ax, [(x.K, ratios[x]) for x in group], name, linestyle=joined, **series_style(index)
        )
    if entries:
        entries.append((ax.axhline(1, **THEORY), "no gain from coding"))
        ax.set_ylim(0, 1.1)
        log_scale(ax, "x")
        label(ax, "$K$", "coded/raw, at most", entries)
    return bool(entries)


def _richest(points: Sequence[PointSummary], worth: Callable[[PointSummary], int]) -> list[PointSummary]:
    sizes = [group for group in grouped(points, lambda point: point.size).values() if any(map(worth, group))]
    return max(sizes, key=lambda group: (sum(map(worth, group)), group[0].K), default=[])


def _measured(
    ax: Axes, pairs: Sequence[tuple[float, Estimate | None]], name: str, **style: Any
) -> list[Entry]:
    known = [(x, y) for x, y in pairs if y]
    return [(error_bars(ax, [x for x, _ in known], [y for _, y in known], **style), name)] if known else []
