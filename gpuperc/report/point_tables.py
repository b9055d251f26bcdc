"""Tables with rows for each point: rates, tails and broadcasts."""

import math
from collections.abc import Iterator, Sequence

from ..analysis.concentration import Concentration, Tail, TailStep, deepest_first
from ..analysis.paper.claims import count, place
from ..analysis.points import Broadcasts, FlexibleCosts
from ..analysis.summary import Analysis
from .table import Bounded, Cell, Table, brief

_POINTS_WITH_WHOLE_TAILS = 20
_OUTLINE_STEPS = 6


def rate_table(analysis: Analysis) -> Table:
    return Table(
        "Points",
        "The limit of E Y / K is that of functions that share no message.",
        ("p", "trials", "P(no shuffle)", "P(outage)", "E Y / K", "limit"),
        [
            (
                str(x.size),
                (
                    x.p,
                    x.no_shuffle.trials,
                    x.no_shuffle,
                    x.outage,
                    x.uncovered_share,
                    brief(x.uncovered_share_limit),
                ),
            )
            for x in analysis.points
        ],
        # With no threshold to show, the rates are what can be said.
        terminal_rows=0 if all(threshold.median for threshold in analysis.thresholds) else 24,
    )


def concentration_tables(analysis: Analysis) -> Iterator[Table]:
    points = analysis.concentration
    deepest = deepest_first(points)
    yield Table(
        "Tails",
        "Y is the number of functions that cannot run without a shuffle. This is the chance that it lies a "
        "or more from its mean, beside Azuma's bound exp(−a²/2n) and McDiarmid's exp(−2a²/n), at the point "
        "whose trials reach deepest. The fit is a normal tail. A count of zero gives only an upper limit.",
        ("event", "a", "probability", "fit", "Azuma", "McDiarmid"),
        [
            (_sampled(point), (*_step_cells(step, sign), brief(step.fitted), *_bound_cells(step)))
            for point in deepest[:1]
            for sign, step in _by_value(_outline(point.lower), _outline(point.upper))
        ],
        terminal_rows=2 * _OUTLINE_STEPS,
    )
    tails = [(x, sign, _well_seen(tail)) for x in points for sign, tail in _sides(x) if tail.steps]
    yield Table(
        "Tails at each point",
        "The furthest value of Y on each side that ten trials reached, a from the mean, beside the bounds.",
        ("p", "event", "a", "probability", "Azuma", "McDiarmid"),
        [
            (str(point.size), (point.p, *_step_cells(step, sign), *_bound_cells(step)))
            for point, sign, step in tails
        ],
        terminal_rows=12,
        interest=[(step.probability.count > 0) - step.azuma for _, _, step in tails],
        notes=_contradictions(points),
    )
    yield Table(
        "Sub-Gaussian variance proxy",
        "The least σ² for which exp(−a²/2σ²) follows from the moments that the trials show. Azuma puts n "
        "for it, so n/σ² is how loose Azuma is. Reach is the largest deviation seen, in standard deviations.",
        ("p", "side", "Var Y", "σ²", "σ²/Var", "n/σ²", "reach"),
        [
            (
                str(point.size),
                (
                    point.p,
                    "lower" if sign == "≤" else "upper",
                    point.variance,
                    tail.proxy,
                    tail.proxy_over_variance,
                    tail.looseness,
                    f"{tail.reach / point.variance.value**0.5:.1f}",
                ),
            )
            for point in points
            for sign, tail in _sides(point)
            if point.variance
        ],
        terminal_rows=8,
        interest=[math.log(x.trials) + min(x.mean.value, 9) for x in points if x.variance for _ in _sides(x)],
    )
    yield Table(
        "How Azuma's looseness scales",
        "n/σ² as a power of n. An exponent of 0 means that the bound is loose by a constant factor.",
        ("at", "side", "n/σ², least n", "greatest n", "exponent", "χ²/dof"),
        [
            (
                f"{x.series}, from n = {x.n[0]:,} to {x.n[-1]:,}",
                (
                    x.held,
                    x.side,
                    x.looseness[0],
                    x.looseness[-1],
                    x.line.slope,
                    str(x.line.fit),
                ),
            )
            for x in analysis.looseness
        ],
        terminal_rows=8,
    )
    yield Table(
        "Lemma 2",
        "Y should exceed each floor, but for the allowed share of trials. r is 1 − p^d.",
        ("p", "bound", "floor", "E Y", "P(Y ≤ floor)", "allowed"),
        [
            (
                str(x.size),
                (x.p, floor.name, brief(floor.floor), x.mean, floor.probability, brief(floor.allowed)),
            )
            for x in points
            for floor in x.lemma_2
        ],
    )
    yield Table(
        "Whole tails",
        f"Up to {_POINTS_WITH_WHOLE_TAILS} points whose trials reach deepest; --json has all. The fit is the "
        "normal tail with variance σ². By function is McDiarmid's exp(−2a²/K).",
        ("event", "a", "probability", "Azuma", "McDiarmid", "by function", "fit"),
        [
            (
                _sampled(point),
                (
                    *_step_cells(step, sign),
                    *_bound_cells(step),
                    brief(step.mcdiarmid_by_function),
                    brief(step.fitted),
                ),
            )
            for point in deepest[:_POINTS_WITH_WHOLE_TAILS]
            for sign, step in _by_value(point.lower.steps, point.upper.steps)
        ],
    )


def cost_tables(analysis: Analysis) -> Iterator[Table]:
    yield Table(
        "Broadcasts, fixed assignment",
        "Means over the trials without outage, which are counted. With C = 1 the intermediate values have "
        "the mean dK(1 − p) where outage is rare, and the paper prints K(2 − 2p + p²).",
        ("p", "C", "counted", "raw", "intermediate", "dK(1 − p)", "paper"),
        [
            (
                str(point.size),
                (
                    point.p,
                    fixed.fixed_nodes,
                    fixed.without_outage,
                    Bounded(fixed.raw) if fixed.raw and fixed.raw_is_upper_bound else fixed.raw,
                    fixed.intermediate,
                    brief(fixed.true_mean),
                    brief(fixed.paper_mean),
                ),
            )
            for point in analysis.points
            for fixed in point.fixed
        ],
        terminal_rows=12,
    )
    flexible = [(point, point.flexible) for point in analysis.points if point.flexible]
    yield Table(
        "Broadcasts, flexible assignment",
        "Means over the trials without outage, which are counted. Coded schemes are upper bounds.",
        ("p", "counted", "intermediate", "raw", "coded", "coded/raw"),
        [(str(point.size), (point.p, *_flexible_cells(costs))) for point, costs in flexible],
        terminal_rows=16,
        notes=[
            f"{place(point)}: the solver left {count(costs.unsettled, 'trial')} unsettled, so raw is a range."
            for point, costs in flexible
            if costs.unsettled
        ],
    )


def _sides(point: Concentration) -> tuple[tuple[str, Tail], ...]:
    return ("≤", point.lower), ("≥", point.upper)


def _well_seen(tail: Tail) -> TailStep:
    return next((step for step in reversed(tail.steps) if step.probability.count >= 10), tail.steps[0])


def _outline(tail: Tail) -> list[TailStep]:
    """A few evenly spaced steps, which end with the furthest."""
    stride = math.ceil(len(tail.steps) / _OUTLINE_STEPS) or 1
    return list(tail.steps[::-stride][::-1])


def _by_value(lower: Sequence[TailStep], upper: Sequence[TailStep]) -> list[tuple[str, TailStep]]:
    return [("≤", step) for step in reversed(lower)] + [("≥", step) for step in upper]


def _sampled(point: Concentration) -> str:
    return f"{place(point)}: {count(point.trials, 'trial')}, E Y = {point.mean}"


def _step_cells(step: TailStep, sign: str) -> tuple[Cell, ...]:
    return f"Y {sign} {step.value:,}", f"{step.deviation:,.1f}", step.probability


def _bound_cells(step: TailStep) -> tuple[Cell, ...]:
    return brief(step.azuma), brief(step.mcdiarmid)


def _contradictions(points: tuple[Concentration, ...]) -> list[str]:
    broken = [
        f"{place(point)}: contradicted beyond noise: {', '.join(names)}."
        for point in points
        if (
            names := dict.fromkeys(
                [
                    *point.lower.contradicted,
                    *point.upper.contradicted,
                    *(f"Lemma 2's {floor.name}" for floor in point.lemma_2 if floor.contradicted),
                ]
            )
        )
    ]
    return broken or ["No tail bound, and neither of Lemma 2's, is contradicted beyond noise at any point."]


def _flexible_cells(costs: FlexibleCosts) -> tuple[Cell, ...]:
    def mean(broadcasts: Broadcasts | None) -> Cell:
        return broadcasts.mean if broadcasts else None

    measured = [cost for cost in (costs.intermediate, costs.raw_upper, costs.coded_upper) if cost]
    counted = "/".join(dict.fromkeys(f"{cost.counted:,}" for cost in measured))
    raw = mean(costs.raw_upper)
    if costs.unsettled and costs.raw_lower and costs.raw_upper and costs.raw_upper.mean:
        raw = Bounded(costs.raw_upper.mean, costs.raw_lower.mean)
    coded, ratio = costs.coded_upper and costs.coded_upper.mean, costs.coded_over_uncoded_upper
    return counted, mean(costs.intermediate), raw, Bounded(coded) if coded else None, ratio and Bounded(ratio)
