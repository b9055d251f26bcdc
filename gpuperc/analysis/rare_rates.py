"""The rate function: at a fixed n/K and np^d, a tail at y = xK falls as exp(−K · I(x)) when K grows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .intervals import Estimate
from .rare import RareTail
from .sizes import grouped, nearly_equal_groups, series_of

# Nearer the mean than this probability, a tail is not yet exponential in K.
LARGEST_PROBABILITY = 0.1
# The prefactor of a tail changes its form within a few levels of the end of Y's range.
LEVELS_FROM_THE_END = 3
_SAME_SETTING = 0.003


@dataclass(frozen=True)
class RateAtShare:
    share: float
    """x = y / K."""
    K: tuple[int, ...]
    """The sizes whose tails reach this share."""
    rates: tuple[Estimate, ...]
    """−ln P / K at each of them."""
    limit: Estimate | None
    """I(x), extrapolated from the two largest of them."""


@dataclass(frozen=True)
class RateFunction:
    series: str
    held: str
    side: str
    K: tuple[int, ...]
    shares: tuple[RateAtShare, ...]
    """Outwards, at the levels of the smallest size."""


def rare_rates(tails: Sequence[RareTail]) -> tuple[RateFunction, ...]:
    """A rate function for each side of each series whose sizes share their n/K and np^d."""
    found = []
    measured = [tail for tail in tails if tail.side != "failure" and _far_steps(tail)]
    for name, series in series_of(measured).items():
        for alike in _alike(series):
            first = alike[0]
            symbol = "np²" if first.size.inputs == 2 else "np^d"
            held = f"{symbol} = {first.size.covering_nodes(first.p):.3g}"
            shares = tuple(_at_share(alike, y / first.K) for y in _far_steps(first))
            found.append(RateFunction(name, held, first.side, tuple(tail.K for tail in alike), shares))
    return tuple(found)


def _alike(series: list[RareTail]) -> Iterator[list[RareTail]]:
    """Tails of one side and setting, one for each K, at two sizes or more."""
    for side in grouped(series, lambda tail: tail.side).values():
        for ratio in nearly_equal_groups(side, lambda tail: tail.n / tail.K, _SAME_SETTING):
            for group in nearly_equal_groups(ratio, lambda x: x.size.covering_nodes(x.p), _SAME_SETTING):
                by_K = {tail.K: tail for tail in group}
                if len(by_K) > 1:
                    yield [by_K[K] for K in sorted(by_K)]


def _far_steps(tail: RareTail) -> dict[int, Estimate]:
    return {
        step.y: step.probability
        for step in tail.steps
        if step.probability and step.probability.value < LARGEST_PROBABILITY
    }


def _at_share(tails: list[RareTail], share: float) -> RateAtShare:
    reached = [(tail, exponent) for tail in tails if (exponent := _exponent(tail, share))]
    return RateAtShare(
        share,
        K=tuple(tail.K for tail, _ in reached),
        rates=tuple(exponent.scaled(1 / tail.K) for tail, exponent in reached),
        limit=_limit(share, *reached[-2:]) if len(reached) > 1 else None,
    )


def _exponent(tail: RareTail, share: float) -> Estimate | None:
    """−ln P at y = share · K, read off a straight line between whole values of y."""
    steps = dict(sorted(_far_steps(tail).items()))
    y = round(share * tail.K, 9)
    if not min(steps) <= y <= max(steps):
        return None
    exponents = -np.log([(chance.value, chance.high, chance.low) for chance in steps.values()])
    return Estimate(*(float(np.interp(y, list(steps), column)) for column in exponents.T))


def _limit(
    share: float, smaller: tuple[RareTail, Estimate], larger: tuple[RareTail, Estimate]
) -> Estimate | None:
    """−ln P = K · I + ½ ln K + a constant + O(1/K), so two sizes give I."""
    small, small_exponent = smaller
    large, large_exponent = larger
    y = share * small.K
    if min(y - max(small.K - small.n, 0), small.K - y) < LEVELS_FROM_THE_END:
        return None
    rise = large_exponent.value - small_exponent.value - math.log(large.K / small.K) / 2
    down = math.hypot(large_exponent.value - large_exponent.low, small_exponent.high - small_exponent.value)
    up = math.hypot(large_exponent.high - large_exponent.value, small_exponent.value - small_exponent.low)
    # In a normal tail the omitted term is less than 1 / (−ln P). The interval is widened by that much.
    omitted = 1 / small_exponent.value
    return Estimate(rise, max(rise - down - omitted, 0), rise + up + omitted).scaled(1 / (large.K - small.K))
