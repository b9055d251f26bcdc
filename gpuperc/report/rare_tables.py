"""Tables of the far tails, of their rate function and of every level."""

from collections.abc import Iterator, Sequence

from ..analysis.rare import RareStep, RareTail
from ..analysis.rare_rates import RateFunction
from ..analysis.sizes import place
from .rare import event_text
from .table import Row, Table, at_point

_ORDERS = (
    "A bound's column says by how many orders of magnitude it exceeds the probability. "
    "The effective trials are how many equally weighted trials would be as precise."
)


def rare_tables(tails: Sequence[RareTail], rates: Sequence[RateFunction]) -> Iterator[Table]:
    """The first table is the summary: a row for each tail."""
    if not tails:
        return
    yield _deepest(tails).without_empty_columns()
    if rates:
        yield _rates(rates)
    if any(len(tail.steps) > 1 for tail in tails):
        yield _levels(tails).without_empty_columns()


def _deepest(tails: Sequence[RareTail]) -> Table:
    return Table(
        "Far tails",
        f"The deepest estimate of each tail of Y, the number of uncovered functions. {_ORDERS} "
        "The proxy is the least σ² for which exp(−a²/2σ²) bounds the tail, where Azuma takes n.",
        ("p", "event", "probability", "effective", "Azuma", "Lemma 1", "proxy"),
        [at_point(tail, *_cells(tail, tail.deepest or tail.steps[0]), tail.proxy) for tail in tails],
        notes=[f"{place(tail)}, {tail.side}: {message}" for tail in tails for message in tail.messages],
    )


def _levels(tails: Sequence[RareTail]) -> Table:
    return Table(
        "Far tails, level by level",
        f"The levels of a tail come from the same chains, so their errors go together. {_ORDERS}",
        ("event", "probability", "effective", "Azuma", "Lemma 1", "McDiarmid"),
        [
            (place(tail), (*_cells(tail, step), step.mcdiarmid_orders))
            for tail in tails
            for step in tail.steps
            if step.probability
        ],
    )


def _cells(tail: RareTail, step: RareStep) -> Row:
    missing = "withheld" if tail.upper_limit is None else f"below {tail.upper_limit:.1e}"
    return (
        event_text(tail.side, step.y),
        step.probability or missing,
        round(step.effective_trials),
        step.azuma_orders,
        step.lemma_1_orders,
    )


def _rates(functions: Sequence[RateFunction]) -> Table:
    rows: list[tuple[str, Row]] = []
    for function in functions:
        heading = f"{function.series}, {function.held}, {function.side} tail"
        for at in function.shares:
            if len(at.K) > 1:
                rows.append((heading, (at.share, at.K[-2], at.rates[-2], at.K[-1], at.rates[-1], at.limit)))
    return Table(
        "Rate function",
        "−ln P / K for the tail at y, at the two largest sizes that reach this y/K, and its limit in K. "
        "The limit is an extrapolation, which takes −ln P to be K · limit + ½ ln K + a constant.",
        ("y/K", "K₁", "rate at K₁", "K₂", "rate at K₂", "limit"),
        rows,
    )
