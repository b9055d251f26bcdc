"""Tables of thresholds."""

from collections.abc import Iterator, Sequence

from ..analysis.sizes import grouped
from ..analysis.summary import Analysis
from ..analysis.thresholds import GRID, Quantile, Threshold
from ..terminal import counted
from .table import Row, Table, amount_column, gathered, series_heading


def median_table(analysis: Analysis) -> Table:
    thresholds = analysis.thresholds
    from_grid = any(threshold.method == GRID and threshold.median for threshold in thresholds)
    narrower = "A grid's interval runs between its points: --critical gives a narrower one." * from_grid
    return Table(
        "Where half of all placements need no shuffle",
        narrower,
        ("K", "trials", f"median {amount_column(thresholds)}", "over the paper's"),
        gathered((series_heading(t), (t.K, t.trials, t.median, t.over_paper)) for t in thresholds),
        notes=_messages(thresholds),
    )


def threshold_tables(analysis: Analysis) -> Iterator[Table]:
    thresholds = analysis.thresholds
    others = [threshold for threshold in analysis.other_thresholds if threshold.median]
    yield median_table(analysis)
    yield Table(
        "Other thresholds",
        "Where other events have probability ½. The paper puts that of outage at ln m / n, and that of fixed "
        "assignment at 1 − (ln K / K)^(1/C).",
        ("K", "event", f"median {amount_column(others)}", "theory", "paper"),
        gathered(
            (series_heading(t), (t.K, _event(t), t.median, _theory(t.at(0.5)), t.paper)) for t in others
        ),
    )
    yield Table(
        "Every quantile",
        "Where each event has each probability. The width runs from 10% to 90%. A grid is also tested "
        "against the Gumbel shape, with χ² over its degrees of freedom; the intervals do not depend on that.",
        ("probability", amount_column(thresholds), "exact", "limit"),
        [
            (f"{threshold.size}: {_event(threshold)}, from {_source(threshold)}", row)
            for threshold in (*thresholds, *others)
            for row in _quantile_rows(threshold)
        ],
        notes=_messages(analysis.other_thresholds),
    )


def _event(threshold: Threshold) -> str:
    return f"fixed, C = {threshold.fixed_nodes}" if threshold.fixed_nodes else threshold.event


def _source(threshold: Threshold) -> str:
    if threshold.method != GRID:
        return counted(threshold.trials, "critical trial")
    shape = f" (Gumbel shape: {threshold.fit})" if threshold.fit else ""
    return f"{counted(threshold.trials, 'trial')} at {counted(len(threshold.curve), 'point')}{shape}"


def _theory(quantile: Quantile) -> str | None:
    if quantile.exact is not None:
        return f"exact {quantile.exact:.6g}"
    return None if quantile.limit is None else f"limit {quantile.limit:.5g}"


def _quantile_rows(threshold: Threshold) -> Iterator[Row]:
    for quantile in threshold.quantiles:
        yield f"{quantile.level:.0%}", quantile.estimate, quantile.exact, quantile.limit
    yield "width", threshold.width, None, None


def _messages(thresholds: Sequence[Threshold]) -> list[str]:
    """Sizes that have the same thing to say say it once."""
    said = ((threshold, message) for threshold in thresholds for message in threshold.messages)
    notes = []
    for message, pairs in grouped(said, lambda pair: pair[1]).items():
        first, _ = pairs[0]
        more = f", and {len(pairs) - 1:,} more" if len(pairs) > 1 else ""
        notes.append(f"{first.size}, {_event(first)}{more}: {message}.")
    return notes
