"""Figures of the no-shuffle threshold. Each returns whether it had anything to draw."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..analysis import theory
from ..analysis.intervals import Estimate
from ..analysis.scaling import measured_series
from ..analysis.sizes import AtSize, Size, grouped, of_the_papers_model, series_of
from ..analysis.summary import Analysis
from ..analysis.thresholds import CRITICAL, Threshold
from .cluster_curves import AMOUNT
from .drawing import PAPER, RED, THEORY, Entry, SizeStyles, error_bars, label, log_scale, series_style

_COLLAPSE_RANGE = (-3, 7)
_LEAST_ON_A_LOG_AXIS = 1e-12


def success(analysis: Analysis, ax: Axes) -> bool:
    curves = [threshold for threshold in analysis.thresholds if threshold.median] or analysis.thresholds
    if not curves:
        return False
    # p, r and M cannot share an axis.
    curves = max(grouped(curves, lambda threshold: threshold.parameter).values(), key=len)
    styles = SizeStyles(curves)
    _draw_curves(ax, curves, styles, lambda size, amount: amount)
    entries = styles.entries
    papers = {(threshold.K, threshold.paper) for threshold in curves if threshold.paper}
    for K, p in sorted(papers):
        ax.axvline(p, **PAPER | {"color": styles.colour(K), "linewidth": 0.9, "zorder": 1})
    if papers:
        entries.append((Line2D([], [], **PAPER), "the paper's threshold"))
    positive = [point.amount for threshold in curves for point in threshold.curve if point.amount > 0]
    positive += [p for _, p in papers]
    if positive and max(positive) > 12 * min(positive):
        ax.set_xlim(max(min(positive), _LEAST_ON_A_LOG_AXIS) / 1.1, max(positive) * 1.1)
        log_scale(ax, "x")
    label(ax, AMOUNT.name(curves), "P(no shuffle)", entries)
    return True


def collapse(analysis: Analysis, ax: Axes) -> bool:
    def shifted(size: Size, p: float) -> float:
        return size.covering_nodes(p) - math.log(size.K * (1 + (size.n == size.K)))

    measured = [
        (t, shifted(t.size, t.median.value)) for t in of_the_papers_model(analysis.thresholds) if t.median
    ]
    if not measured:
        return False
    # A star's curve lies so far off that it would flatten all the others.
    near = [threshold for threshold, x in measured if x < _COLLAPSE_RANGE[1]]
    curves = near or [threshold for threshold, _ in measured]
    styles = SizeStyles(curves)
    _draw_curves(ax, curves, styles, shifted)
    x = np.linspace(*_COLLAPSE_RANGE, 200)
    (limit,) = ax.plot(x, theory.success_limit(x, 1, 2), "--", color=RED, linewidth=1.1, zorder=3)
    if near:
        ax.set_xlim(_COLLAPSE_RANGE)
    at_n = r" ($\ln 2K$ if $n = K$)" if any(threshold.n == threshold.K for threshold in curves) else ""
    label(
        ax,
        rf"${_covering(curves)} - \ln K${at_n}",
        "P(no shuffle)",
        [*styles.entries, (limit, "Gumbel limit")],
    )
    return True


def distance(analysis: Analysis, ax: Axes) -> bool:
    measured = series_of(t for t in analysis.thresholds if t.distance and t.size.has_limit)
    drawn = {name: series for name, series in measured.items() if len(series) > 1}
    entries: list[Entry] = []
    for index, (name, series) in enumerate(drawn.items()):
        style = series_style(index)
        for K, threshold in zip(_dodged((t.K for t in series), index, len(drawn)), series, strict=True):
            if threshold.distance and threshold.distance.low > 0:
                error_bars(ax, [K], [threshold.distance], **style)
            elif threshold.distance:
                ax.plot(K, threshold.distance.high, "v", color=style["color"], fillstyle="none")
        entries.append((Line2D([], [], linestyle="none", markersize=4, **style), name))
    if entries:
        limit = Line2D([], [], linestyle="none", marker="v", color="0.3", fillstyle="none")
        log_scale(ax, "x")
        log_scale(ax, "y")
        label(ax, "$K$", "gap to the limit", [*entries, (limit, "upper limit only")])
    return bool(entries)


def threshold(analysis: Analysis, ax: Axes) -> bool:
    measured = measured_series(analysis.thresholds)
    if not any(len(series) > 1 for series in measured.values()):
        return False
    entries: list[Entry] = []
    for index, (name, series) in enumerate(measured.items()):
        K = [t.K for t in series]
        style = series_style(index)
        ax.plot(K, [t.size.paper_threshold for t in series], **PAPER)
        entries.append(
            (error_bars(ax, K, [t.median for t in series if t.median], fillstyle="none", **style), name)
        )
    entries.append((Line2D([], [], **PAPER), "the paper's threshold"))
    log_scale(ax, "x")
    log_scale(ax, "y")
    label(ax, "$K$", "median $p$", entries)
    return True


def scaling(analysis: Analysis, ax: Axes) -> bool:
    fits = {found.series: found.fits[0].logarithmic for found in analysis.scaling}
    measured = {name: s for name, s in measured_series(analysis.thresholds).items() if name in fits}
    drawn = {name: s for name, s in measured.items() if s[-1].size.has_limit} or measured
    entries: list[Entry] = []
    for index, (name, series) in enumerate(drawn.items()):
        style = series_style(index)
        K = np.array([t.K for t in series])
        excess = [_excess(t) for t in series]
        entries.append((error_bars(ax, _dodged(K, index, len(drawn)), excess, **style), name))
        fitted = (fits[name].slope.value - 1) * np.log(K) + fits[name].intercept.value
        ax.plot(K, fitted, color=style["color"], linewidth=0.8, alpha=0.6)
    if not drawn:
        return False
    for doubled in {s[-1].n == s[-1].K for s in drawn.values() if s[-1].size.has_limit}:
        limit = ax.axhline(math.log((1 + doubled) / math.log(2)), **THEORY)
        limit.set_linestyle("-." if doubled else "--")
        entries.append((limit, "limit for n = K" if doubled else "limit"))
    entries.append((Line2D([], [], color="0.4", linewidth=0.8), "fit of a ln K + b"))
    log_scale(ax, "x")
    label(ax, "$K$", rf"${_covering([s[0] for s in drawn.values()])} - \ln K$, median", entries)
    return True


def sharing(analysis: Analysis, ax: Axes) -> bool:
    """A hub's shift would flatten the others, so it is drawn only where there is no other."""
    drawn = [x for x in analysis.sharing if x.shifts[-1].size.has_limit] or analysis.sharing
    if not drawn:
        return False
    entries: list[Entry] = []
    for index, series in enumerate(drawn):
        style = series_style(index)
        K = _dodged((shift.K for shift in series.shifts), index, len(drawn))
        entries.append((error_bars(ax, K, [shift.shift for shift in series.shifts], **style), series.series))
        if all(shift.predicted is not None for shift in series.shifts):
            predicted = np.array([shift.predicted for shift in series.shifts])
            ax.plot(K, predicted, **THEORY | {"color": style["color"]})
    if any(shift.predicted is not None for series in drawn for shift in series.shifts):
        entries.append((Line2D([], [], **THEORY), "first-order prediction"))
    ax.axhline(0, color="0.3", linewidth=0.6)
    # The wide bars of large sizes would hide the small shifts that are known well.
    ax.set_yscale("symlog", linthresh=0.01)
    ax.yaxis.set_major_formatter("{x:g}")
    log_scale(ax, "x")
    label(ax, "$K$", f"shift of ${_covering([x.shifts[0] for x in drawn])}$", entries)
    return True


def _dodged(K: Iterable[int], index: int, series: int) -> list[float]:
    """Moved a few percent apart, so that the error bars of one K do not hide each other."""
    return [size * 1.05 ** (index - (series - 1) / 2) for size in K]


def _excess(threshold: Threshold) -> Estimate:
    assert threshold.median
    return threshold.median.map(lambda p: threshold.size.covering_nodes(p) - math.log(threshold.K))


def _covering(items: Sequence[AtSize]) -> str:
    return "np^2" if all(item.size.inputs == 2 for item in items) else "np^d"


def _draw_curves(
    ax: Axes, curves: Sequence[Threshold], styles: SizeStyles, x_of: Callable[[Size, float], float]
) -> None:
    # The noisiest curves go behind the others.
    for threshold in sorted(curves, key=lambda threshold: threshold.trials):
        x = [x_of(threshold.size, point.amount) for point in threshold.curve]
        y = [point.probability for point in threshold.curve]
        line = styles.line(threshold)
        if threshold.method == CRITICAL:
            ax.fill_between(
                x,
                [e.low for e in y],
                [e.high for e in y],
                color=line["color"],
                alpha=0.25 / len(curves) ** 0.5,
                lw=0,
            )
            ax.plot(x, [estimate.value for estimate in y], **line)
        else:
            error_bars(ax, x, y, **line | styles.marks(threshold) | {"linewidth": 0.7, "markersize": 3})
    ax.set_ylim(-0.03, 1.03)
