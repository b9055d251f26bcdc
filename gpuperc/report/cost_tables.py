"""Tables of what a shuffle costs."""

from collections.abc import Iterator
from dataclasses import replace

from ..analysis.points import Broadcasts, FlexibleCosts
from ..analysis.sizes import place
from ..analysis.summary import Analysis
from ..terminal import counted
from .table import Bounded, Cell, Row, Table, amount_column, at_point, brief

_COUNTED = "Means over the counted trials: those in which every message is on some node."


def cost_overview(analysis: Analysis) -> Table:
    flexible = _flexible_table(analysis)
    if flexible.rows:
        return replace(flexible.without("coded/raw"), caption=_COUNTED)
    return replace(_fixed_table(analysis).without("dK(1 − p)", "paper"), caption=_COUNTED)


def cost_tables(analysis: Analysis) -> Iterator[Table]:
    yield _flexible_table(analysis)
    yield _fixed_table(analysis)


def _flexible_table(analysis: Analysis) -> Table:
    flexible = [(point, point.flexible) for point in analysis.points if point.flexible]
    return Table(
        "Broadcasts, flexible assignment",
        f"{_COUNTED} Coded schemes are upper bounds.",
        (
            amount_column(point for point, _ in flexible),
            "counted",
            "intermediate",
            "raw",
            "coded",
            "coded/raw",
        ),
        [at_point(point, *_flexible_cells(costs)) for point, costs in flexible],
        notes=[
            f"{place(point)}: the solver left {counted(costs.unsettled, 'trial')} unsettled, "
            "so raw is a range."
            for point, costs in flexible
            if costs.unsettled
        ],
    )


def _fixed_table(analysis: Analysis) -> Table:
    return Table(
        "Broadcasts, fixed assignment",
        f"{_COUNTED} Each function has C nodes of its own. With C = 1 the intermediate values have the mean "
        "dK(1 − p) where outage is rare, and the paper prints K(2 − 2p + p²).",
        ("p", "C", "counted", "raw", "intermediate", "dK(1 − p)", "paper"),
        [
            at_point(
                point,
                fixed.fixed_nodes,
                fixed.without_outage,
                Bounded(fixed.raw) if fixed.raw and fixed.raw_is_upper_bound else fixed.raw,
                fixed.intermediate,
                brief(fixed.true_mean),
                brief(fixed.paper_mean),
            )
            for point in analysis.points
            for fixed in point.fixed
        ],
    )


def _flexible_cells(costs: FlexibleCosts) -> Row:
    measured = [cost for cost in (costs.intermediate, costs.raw_upper, costs.coded_upper) if cost]
    trials = "/".join(dict.fromkeys(f"{cost.counted:,}" for cost in measured))
    raw = _mean(costs.raw_upper)
    if costs.unsettled and costs.raw_lower and costs.raw_upper and costs.raw_upper.mean:
        raw = Bounded(costs.raw_upper.mean, costs.raw_lower.mean)
    coded = costs.coded_upper.mean if costs.coded_upper else None
    ratio = costs.coded_over_uncoded_upper
    return trials, _mean(costs.intermediate), raw, coded and Bounded(coded), ratio and Bounded(ratio)


def _mean(broadcasts: Broadcasts | None) -> Cell:
    return broadcasts.mean if broadcasts else None
