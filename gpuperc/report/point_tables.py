"""Tables with rows for each point: its rates, and the tails of Y."""

from collections.abc import Iterator, Sequence

from ..analysis.concentration import Concentration, Tail, TailStep, deepest_first
from ..analysis.sizes import place
from ..analysis.summary import Analysis
from ..terminal import counted
from .table import Row, Table, amount_column, at_point, brief

_POINTS_WITH_WHOLE_TAILS = 20
_WELL_SEEN = 10
_BOUNDS = (
    "Y is the number of functions that need a shuffle, and a is its distance from its mean. Azuma's bound is "
    "exp(−a²/2N) and McDiarmid's exp(−2a²/N), where N is n in the paper's model, and otherwise c² for each "
    "surviving node."
)


def rate_table(analysis: Analysis) -> Table:
    return Table(
        "Points",
        "Y functions need a shuffle. In an outage, some message is on no node.",
        (amount_column(analysis.points), "trials", "P(no shuffle)", "P(outage)", "mean Y/K", "limit"),
        [
            at_point(
                point,
                point.no_shuffle.trials,
                point.no_shuffle,
                point.outage,
                point.uncovered_share,
                brief(point.uncovered_share_limit),
            )
            for point in analysis.points
        ],
    )


def concentration_tables(analysis: Analysis) -> Iterator[Table]:
    points = analysis.concentration
    yield _furthest_steps(points)
    yield _proxies(points)
    yield Table(
        "How Azuma's looseness scales",
        "n/σ² as a power of n. An exponent of 0 means that the bound is loose by a constant factor.",
        ("held fixed", "side", "first n", "last n", "exponent", "fit, χ²/dof"),
        [
            (
                f"{x.series}, from n = {x.n[0]:,} to {x.n[-1]:,}",
                (x.held, x.side, x.looseness[0], x.looseness[-1], x.line.slope, str(x.line.fit)),
            )
            for x in analysis.looseness
        ],
    )
    yield Table(
        "Lemma 2",
        "Y should exceed each floor, but for the allowed share of trials. Here r is 1 − p^d.",
        ("p", "bound", "floor", "mean Y", "P(Y ≤ floor)", "allowed"),
        [
            at_point(
                point, floor.name, brief(floor.floor), point.mean, floor.probability, brief(floor.allowed)
            )
            for point in points
            for floor in point.lemma_2
        ],
    )
    yield _whole_tails(deepest_first(points)[:_POINTS_WITH_WHOLE_TAILS])


def _furthest_steps(points: Sequence[Concentration]) -> Table:
    return Table(
        "Tails at each point",
        f"The furthest value on each side that {_WELL_SEEN} trials reached. {_BOUNDS}",
        (amount_column(points), "event", "a", "probability", "Azuma", "McDiarmid"),
        [
            at_point(point, *_step_cells(_well_seen(tail), sign))
            for point in points
            for sign, tail in (("≤", point.lower), ("≥", point.upper))
            if tail.steps
        ],
        notes=_contradictions(points),
    )


def _proxies(points: Sequence[Concentration]) -> Table:
    return Table(
        "Sub-Gaussian variance proxy",
        "The proxy σ² is the least for which the trials support the tail bound exp(−a²/2σ²). Azuma's bound "
        "puts N for it, so N/σ² is how loose that is. The reach is the largest a seen, "
        "in standard deviations.",
        (amount_column(points), "side", "Var Y", "σ²", "σ²/Var", "N/σ²", "reach"),
        [
            at_point(
                point,
                side,
                point.variance,
                tail.proxy,
                tail.proxy_over_variance,
                tail.looseness,
                f"{tail.reach / point.variance.value**0.5:.1f}",
            )
            for point in points
            for side, tail in (("lower", point.lower), ("upper", point.upper))
            if point.variance
        ],
    )


def _whole_tails(points: Sequence[Concentration]) -> Table:
    return Table(
        "Whole tails",
        f"Up to {_POINTS_WITH_WHOLE_TAILS} points whose trials reach deepest; --csv tails has all. "
        "By function is McDiarmid's exp(−2a²/K), and the fit is the normal tail with variance σ².",
        ("event", "a", "probability", "Azuma", "McDiarmid", "by function", "fit"),
        [
            (
                f"{place(point)}: {counted(point.trials, 'trial')}, mean Y = {point.mean}",
                (*_step_cells(step, sign), brief(step.mcdiarmid_by_function), brief(step.fitted)),
            )
            for point in points
            for sign, steps in (("≤", point.lower.steps[::-1]), ("≥", point.upper.steps))
            for step in steps
        ],
    )


def _well_seen(tail: Tail) -> TailStep:
    return next(
        (step for step in reversed(tail.steps) if step.probability.count >= _WELL_SEEN), tail.steps[0]
    )


def _step_cells(step: TailStep, sign: str) -> Row:
    event = f"Y {sign} {step.value:,}"
    return event, f"{step.deviation:,.1f}", step.probability, brief(step.azuma), brief(step.mcdiarmid)


def _contradictions(points: Sequence[Concentration]) -> list[str]:
    notes = []
    for point in points:
        floors = (f"Lemma 2's {floor.name}" for floor in point.lemma_2 if floor.contradicted)
        if names := dict.fromkeys([*point.lower.contradicted, *point.upper.contradicted, *floors]):
            notes.append(f"{place(point)}: contradicted beyond noise: {', '.join(names)}.")
    return notes or ["No bound is contradicted beyond noise at any point."]
