"""Tables of thresholds and of how they scale."""

from collections.abc import Iterator, Sequence

from ..analysis.paper.claims import count
from ..analysis.pooling import grouped
from ..analysis.summary import Analysis
from ..analysis.thresholds import Quantile, Threshold
from .table import Cell, Table, gathered, series_heading

_FIT = "χ²/dof is that of the Gumbel shape over a grid, and ! marks a fit rejected at 1%."
_WHERE = "the notes to “Every quantile” (--all) say where to look."


def threshold_tables(analysis: Analysis) -> Iterator[Table]:
    thresholds = analysis.thresholds
    others = [threshold for threshold in analysis.other_thresholds if threshold.median]
    missed = len(analysis.other_thresholds) - len(others)
    yield Table(
        "No-shuffle threshold",
        f"The p at which half of all trials need no shuffle. p_th is the paper's (ln K / n)^(1/d). {_FIT}",
        ("K", "median p", "theory", "p/p_th", "χ²/dof"),
        gathered(
            (series_heading(t), (t.K, t.median, _theory(t.at(0.5)), _scaled(t), _fit(t))) for t in thresholds
        ),
        terminal_rows=40,
        notes=_messages(thresholds),
    )
    yield Table(
        "The window",
        "The p at which no shuffle has each probability. The width runs from 10% to 90%.",
        ("K", "1%", "10%", "90%", "99%", "width"),
        gathered(
            (series_heading(t), (t.K, *(q.p for q in t.quantiles if q.level != 0.5), t.width))
            for t in thresholds
            if any(quantile.p for quantile in t.quantiles if quantile.level != 0.5)
        ),
        terminal_rows=30,
    )
    yield Table(
        "Other thresholds",
        "Medians from the grid. The paper puts that of outage at ln m / n, and that of fixed assignment at "
        "1 − (ln K / K)^(1/C).",
        ("K", "event", "median p", "theory", "paper"),
        gathered(
            (series_heading(t), (t.K, _event(t), t.median, _theory(t.at(0.5)), t.paper)) for t in others
        ),
        terminal_rows=24,
        notes=[f"The grid misses {count(missed, 'more median')}: {_WHERE}"] if missed else [],
    )
    yield Table(
        "Every quantile",
        f"Each event at each size. {_FIT}",
        ("probability", "p", "exact", "limit"),
        [
            (f"{t.size}: {_event(t)}, {count(t.trials, 'trial')}, {_fit(t) or 'no fit'}", row)
            for t in (*thresholds, *others)
            for row in _quantile_rows(t)
        ],
        notes=_messages(analysis.other_thresholds),
    )


def scaling_tables(analysis: Analysis) -> Iterator[Table]:
    yield Table(
        "Scaling",
        "The median as np^d = a ln K + b, where a tends to 1, and as a power of ln K / n "
        "whose exponent tends to 1/d. "
        "Each row leaves out one more small size: estimates that move are drifting, whatever their χ². "
        "Where a fit is rejected (!), the scatter sets its interval.",
        ("from K", "a", "b", "χ²/dof", "exponent", "χ²/dof"),
        [
            (
                scaling.series,
                (
                    fit.smallest_K,
                    fit.logarithmic.slope,
                    fit.logarithmic.intercept,
                    str(fit.logarithmic.fit),
                    fit.power_law.slope if fit.power_law else None,
                    str(fit.power_law.fit) if fit.power_law else None,
                ),
            )
            for scaling in analysis.scaling
            for fit in scaling.fits
        ],
        terminal_rows=24,
    )
    yield Table(
        "Collapse",
        "The largest gap between P(no shuffle) and exp(−exp(ln K − np^d)), which is squared where n = K.",
        ("K", "distance"),
        gathered((series_heading(t), (t.K, t.distance)) for t in analysis.thresholds if t.distance),
        terminal_rows=30,
    )


def _event(threshold: Threshold) -> str:
    return f"fixed, C = {threshold.fixed_nodes}" if threshold.fixed_nodes else threshold.event


def _fit(threshold: Threshold) -> str | None:
    return "critical" if threshold.method == "critical" else str(threshold.fit) if threshold.fit else None


def _theory(quantile: Quantile) -> str | None:
    if quantile.exact is not None:
        return f"exact {quantile.exact:.6g}"
    return None if quantile.limit is None else f"limit {quantile.limit:.5g}"


def _scaled(threshold: Threshold) -> Cell:
    return threshold.median.scaled(1 / threshold.paper) if threshold.median and threshold.paper else None


def _quantile_rows(threshold: Threshold) -> Iterator[tuple[Cell, ...]]:
    for quantile in threshold.quantiles:
        yield f"{quantile.level:.0%}", quantile.p, quantile.exact, quantile.limit
    yield "width", threshold.width, None, None


def _messages(thresholds: Sequence[Threshold]) -> list[str]:
    """Sizes that have the same thing to say say it once."""
    said = grouped(((t, message) for t in thresholds for message in t.messages), lambda pair: pair[1])
    return [
        f"{pairs[0][0].size}, {_event(pairs[0][0])}"
        + (f", and {len(pairs) - 1:,} more" if len(pairs) > 1 else "")
        + f": {message}."
        for message, pairs in said.items()
    ]
