"""The pilot: a few seeded trials that choose a rare point's first level, last level and effort.

The choice is part of the point's key, so every machine must make the same one. All decisions therefore rest
on integers, decimals and IEEE sums and products. The pilot has a stream of its own, and its trials are never
counted, so it cannot bias an estimate.
"""

import decimal
import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import numpy as np

from ..errors import GpupercError
from ..machine import check_host_memory
from ..model.philox import key_of
from ..model.point import Point
from ..model.rare import WHOLE_WAY, Climb, Walk, is_reduced, range_of_y, too_rare_for_a_tail
from ..model.stream import STREAM_VERSION
from .chains import Estimates, climb_trials, memory, walk_trials
from .draws import EXACT, Key, rate_of

PLAIN_TRIALS = 400
# A chain must not wait too long for Y to move: this many of the plain trials must differ from the commonest.
FEWEST_OFF_THE_MODE = 3
TRIALS = 40

# The spread is the standard deviation of a trial's ln(estimate). Its square falls as 1 / effort.
WANTED_VARIANCE = Fraction(6, 10)
# An effort is trusted without a pilot of its own if it is at most this many times the last pilot's.
LARGEST_UNTRIED_RISE = 3
LARGEST_RISE = 6

# A wall that is to go z deviations out needs at least about this many sweeps of all nodes, times z².
FEWEST_SWEEPS_PER_SQUARE = 4
FEWEST_CLIMB_SWEEPS = 32
MOST_SWEEPS = 20_000
MOST_CLIMB_SWEEPS = 4096
MOST_STEPS = 2**26

# The pilot's own estimates are rough, so a tail is followed this far beyond the depth.
DEPTH_MARGIN = 10
# A climb that would end this far beyond the depth stops there, short of p.
CLIMB_MARGIN = 10**10


@lru_cache(maxsize=1024)
def _schedule_of(point: Point) -> tuple[int, ...]:
    check_host_memory(memory(point), f"K = {point.K:,} on n = {point.n:,}")
    key = key_of(f"gpuperc pilot {STREAM_VERSION}|{point.identity}")
    return (_choose_climb if point.rare == "failure" else _choose_walk)(point, key).schedule


def scheduled(point: Point) -> Point:
    """The point with the schedule that its pilot chooses. One that needs none is returned as it is."""
    if point.rare is None or point.schedule:
        return point
    return replace(point, schedule=_schedule_of(point))


def _choose_walk(point: Point, key: Key) -> Walk:
    assert point.depth is not None
    possible, length = _levels_to_try(point, key)
    sweeps = FEWEST_SWEEPS_PER_SQUARE * _deviations_out(point.depth) ** 2
    steps_per_level = math.ceil(sweeps * point.n / length)
    most_steps = min(MOST_SWEEPS * max(point.n, 100), MOST_STEPS)
    first = PLAIN_TRIALS
    while True:
        walk = Walk(possible[:length], steps_per_level)
        found = walk_trials(point, key, walk, range(first, first + TRIALS))[1]
        first += TRIALS
        deep_enough = [0 < _mean(column) <= point.depth / DEPTH_MARGIN for column in found.T]
        needed = deep_enough.index(True) + 1 if any(deep_enough) else length
        rise = _rise_in_effort(found[:, max(needed - 3, 0) : needed])
        largest_effort = max(most_steps // needed, steps_per_level)
        can_rise = steps_per_level < largest_effort
        if rise > LARGEST_UNTRIED_RISE and can_rise:
            steps_per_level = min(math.ceil(steps_per_level * rise), largest_effort)
            # Too little effort makes the estimates too low, so the depth may lie further out than it seemed.
            length = min(length, needed + needed // 4 + 1)
        elif rise <= LARGEST_UNTRIED_RISE and not any(deep_enough) and length < len(possible):
            length = min(length + length // 2 + 1, len(possible))
        else:
            return Walk(
                possible[:needed], min(math.ceil(steps_per_level * max(rise, Fraction(1))), largest_effort)
            )


def _levels_to_try(point: Point, key: Key) -> tuple[range, int]:
    """The levels from one deviation short of E Y to the end, and how many of them a normal law would need."""
    assert point.depth is not None
    uncovered = walk_trials(point, key, Walk(range(0), 1), range(PLAIN_TRIALS))[0]
    _check_that_y_varies(point, uncovered.tolist())
    mean = Fraction(int(uncovered.sum()), PLAIN_TRIALS)
    deviation = Fraction(math.sqrt(Fraction(int(uncovered @ uncovered), PLAIN_TRIALS) - mean**2))
    least, most = range_of_y(point)
    # P(Y ≥ least) and P(Y ≤ most) are 1, and need no estimate.
    if point.rare == "upper":
        possible = range(max(math.floor(mean - deviation), least + 1), most + 1)
    else:
        possible = range(min(math.ceil(mean + deviation), most - 1), least - 1, -1)
    return possible, min(math.ceil((_deviations_out(point.depth) + 2) * deviation) + 4, len(possible))


def _deviations_out(depth: float) -> int:
    """How far out a normal tail has fallen to the depth."""
    with decimal.localcontext(EXACT):
        return math.ceil((-2 * Decimal(depth).ln()).sqrt())


def _check_that_y_varies(point: Point, uncovered: list[int]) -> None:
    commonest = max(sorted(set(uncovered)), key=uncovered.count)
    if len(uncovered) - uncovered.count(commonest) >= FEWEST_OFF_THE_MODE:
        return
    if commonest == 0:
        raise too_rare_for_a_tail(point)
    advice = "raise p" if commonest == point.K else "lower p"
    raise GpupercError(
        f"at K = {point.K:,}, n = {point.n:,}, p = {point.p:g}, Y is nearly always {commonest:,}, "
        f"so a chain would wait too long for it to move: {advice}"
    )


def _choose_climb(point: Point, key: Key) -> Climb:
    assert point.depth is not None
    share = _share_to_try(point)
    sweeps = FEWEST_CLIMB_SWEEPS
    most_sweeps = min(MOST_CLIMB_SWEEPS, max(MOST_STEPS * 64 // (point.n * point.m), sweeps))
    first = 0
    while True:
        found = climb_trials(point, key, Climb(sweeps, share), range(first, first + TRIALS))
        first += TRIALS
        rise = _rise_in_effort(found)
        next_sweeps = min(math.ceil(sweeps * max(rise, Fraction(1))), most_sweeps)
        if share < WHOLE_WAY and _mean(found[:, 0]) > point.depth / DEPTH_MARGIN**3:
            share = min(share + share // 4 + 1, WHOLE_WAY)
        elif rise > LARGEST_UNTRIED_RISE and sweeps < most_sweeps:
            sweeps = next_sweeps
        else:
            return Climb(next_sweeps, share)


def _share_to_try(point: Point) -> int:
    """The share of the climb at which functions are so seldom isolated that it can stop."""
    assert point.depth is not None
    with decimal.localcontext(EXACT):
        rate = (point.K * CLIMB_MARGIN / Decimal(point.depth)).ln() / point.n
        if not is_reduced(point.workload):
            p = (1 - (-rate).exp()) ** (Decimal(1) / point.workload.inputs)
            rate = -(1 - p).ln()
        return WHOLE_WAY if rate >= rate_of(point) else math.ceil(WHOLE_WAY * rate / rate_of(point))


def _mean(estimates: Estimates) -> float:
    """`fsum` rounds once, so it does not depend on the order in which a machine would add."""
    return math.fsum(estimates.tolist()) / len(estimates)


def _rise_in_effort(found: Estimates) -> Fraction:
    """The factor by which the effort must rise for these levels to have the wanted spread.

    Only the upper half of the trials is looked at, since the large estimates make the error.
    """
    # The bits of a positive double, read as an integer, are 2^52 times its binary logarithm, within 0.09.
    logarithms = np.sort(found, axis=0).view(np.int64) >> 44
    medians = logarithms[TRIALS // 2 - 1]
    if not medians.all():
        return Fraction(LARGEST_RISE)
    excess = logarithms[TRIALS // 2 :] - medians
    nats_per_unit = Fraction(693, 1000 * 2**8)
    variance = Fraction(int(np.sum(excess**2)), excess.size) * nats_per_unit**2
    return min(variance / WANTED_VARIANCE, Fraction(LARGEST_RISE))
