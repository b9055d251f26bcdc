"""Points that estimate a far tail of Y, where plain trials would see nothing. See docs/rare.md.

A trial of such a point gives an unbiased estimate for each level y of its tail. The point's one histogram
counts them all: a value holds a rung, which names the level, and the estimate rounded to a bin.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import GpupercError
from .workload import Workload

if TYPE_CHECKING:
    from .point import Point

SIDES = ("lower", "upper", "failure")
DEFAULT_DEPTH = 1e-30
# Single trials lie many orders below their mean, and must stay within a double's range.
SMALLEST_DEPTH = 1e-100
LARGEST_DEPTH = 0.1
# Above this, a 32-bit threshold is too coarse for 1 − p.
LARGEST_P = 0.9999
LARGEST_SIZE = 100_000
MOST_CELLS = 50_000_000
# Steps are numbered in one 32-bit word of the counter.
MOST_STEPS = 2**31

WHOLE_WAY = 2**16
RUNG_SHIFT = 32
# A bin is a double's exponent and the top four bits of its fraction.
DROPPED_BITS = 48

FEWEST_DEFAULT_TRIALS = 200
MOST_DEFAULT_TRIALS = 1000
_DEFAULT_NANOSECONDS = 60 * 10**9


@dataclass(frozen=True)
class Walk:
    """The schedule of a tail: the wall passes each of `levels` in so many steps."""

    levels: range
    steps_per_level: int

    @property
    def schedule(self) -> tuple[int, ...]:
        return self.levels[0], self.levels[-1], self.steps_per_level


@dataclass(frozen=True)
class Climb:
    """The schedule of `failure`: −ln(1 − p) rises in `sweeps` to `share` / WHOLE_WAY of the point's."""

    sweeps: int
    share: int

    @property
    def levels(self) -> range:
        return range(1, 2)

    @property
    def schedule(self) -> tuple[int, ...]:
        return self.sweeps, self.share


def plan_of(point: "Point") -> Walk | Climb:
    """What a point's schedule means."""
    if point.rare == "failure":
        return Climb(*point.schedule)
    first, last, steps_per_level = point.schedule
    direction = 1 if point.rare == "upper" else -1
    return Walk(range(first, last + direction, direction), steps_per_level)


def stops_short(point: "Point") -> bool:
    """Whether the chains stop at a smaller p, so that their estimate is only an upper limit."""
    plan = plan_of(point)
    return isinstance(plan, Climb) and plan.share < WHOLE_WAY


def range_of_y(point: "Point") -> tuple[int, int]:
    return max(point.K - point.n, 0), point.K


def is_reduced(workload: Workload) -> bool:
    """Functions of d inputs that share none are each drawn as one message, held with probability p^d."""
    return workload.largest_degree == 1 and workload.fewest_inputs == workload.inputs


def chain_messages(workload: Workload) -> int:
    return workload.K if is_reduced(workload) else workload.m


def code_estimates(estimates: NDArray[np.float64], words: NDArray[np.uint64]) -> NDArray[np.int64]:
    """The histogram's values for a row of estimates from each trial.

    A random 32-bit word rounds each estimate up or down to a bin, with the chances that keep its mean.
    """
    bins = (estimates.view(np.int64) + (words.astype(np.int64) << (DROPPED_BITS - 32))) >> DROPPED_BITS
    return (np.arange(1, estimates.shape[1] + 1) << RUNG_SHIFT) | bins


def estimates_of(values: NDArray[np.int64]) -> NDArray[np.float64]:
    """The estimates that values of the histogram stand for, whatever their rungs above 0."""
    return ((values & ((1 << RUNG_SHIFT) - 1)) << DROPPED_BITS).view(np.float64)


def trial_seconds(point: "Point") -> float:
    """Roughly how long a trial of a scheduled point takes on one core."""
    return _trial_nanoseconds(point) / 1e9


def default_trials(point: "Point") -> int:
    """Whole hundreds: more where they are cheap, and never too few for an interval."""
    affordable = 100 * (_DEFAULT_NANOSECONDS // (100 * _trial_nanoseconds(point)))
    return min(max(affordable, FEWEST_DEFAULT_TRIALS), MOST_DEFAULT_TRIALS)


def _trial_nanoseconds(point: "Point") -> int:
    assert point.p is not None
    messages = chain_messages(point.workload)
    # Products, unlike powers, are the same on every machine.
    cover_probability = math.prod([point.p] * point.workload.inputs)
    held = messages * (cover_probability if is_reduced(point.workload) else point.p)
    step = 50 + 30 * point.K * cover_probability
    step += 3 * messages + 2 * point.K if point.rare == "failure" else 15 * held
    return math.ceil(step * _steps(point))


def _steps(point: "Point") -> int:
    plan = plan_of(point)
    if isinstance(plan, Climb):
        return plan.sweeps * point.n
    return point.n + (1 + len(plan.levels)) * plan.steps_per_level


def too_rare_for_a_tail(point: "Point") -> GpupercError:
    """The refusal of `lower` or `upper` where Y is almost always 0."""
    message = (
        f"at K = {point.K:,}, n = {point.n:,}, p = {point.p:g}, E Y is tiny, so the chains of "
        f"--rare {point.rare} would hardly ever move: use --rare failure, which estimates P(Y > 0)"
    )
    if point.rare == "upper" and point.workload.largest_degree > 1:
        message += (
            ". P(Y ≥ 2) cannot be estimated reliably there: where functions share messages, "
            "it comes from clusters of uncovered functions that the chains seldom find"
        )
    return GpupercError(message)


def check_rare(point: "Point") -> None:
    if point.rare is None:
        if point.depth is not None or point.schedule:
            raise GpupercError("depth says how far a rare tail is followed: give --rare too")
        return
    if point.rare not in SIDES:
        raise GpupercError(f"unknown rare tail {point.rare!r}: use lower, upper or failure")
    _check_model(point)
    _check_size(point)
    if point.schedule and not _is_valid_schedule(point):
        raise GpupercError(
            f"{point.schedule} is not a schedule of --rare {point.rare}: leave it to the pilot"
        )


def _check_model(point: "Point") -> None:
    if not point.is_the_papers_model:
        raise GpupercError(
            "rare tails redraw one node at a time, which needs the paper's model: "
            "one p for all messages, capacity 1 and no failures"
        )
    if point.p is None:
        raise GpupercError("a rare tail is estimated at a given p: give -p")
    if point.costs:
        raise GpupercError("a rare tail estimates Y alone: measure costs at another point")
    if not 0 < point.p <= LARGEST_P:
        raise GpupercError(f"a rare tail needs a p above 0 and at most {LARGEST_P}, not {point.p:g}")
    if point.depth is None or not SMALLEST_DEPTH <= point.depth <= LARGEST_DEPTH:
        raise GpupercError(
            f"depth is a probability from {SMALLEST_DEPTH:g} to {LARGEST_DEPTH:g}, not {point.depth!r}"
        )
    if point.rare == "failure" and point.n < point.K:
        raise GpupercError(f"K = {point.K:,} exceeds n = {point.n:,}, so P(Y > 0) is 1 at every p")


def _check_size(point: "Point") -> None:
    assert point.p is not None
    if max(point.K, point.n) > LARGEST_SIZE:
        raise GpupercError(
            f"a rare trial redraws every node hundreds of times, so K and n may be at most {LARGEST_SIZE:,}, "
            f"not {point.K:,} and {point.n:,}"
        )
    # `failure` looks at every message and function of a node, and a tail only at what the node holds.
    cells = point.n * max(point.K, chain_messages(point.workload))
    if point.rare != "failure":
        cells = math.ceil(cells * point.p)
    if cells > MOST_CELLS:
        raise GpupercError(
            f"--rare {point.rare} at K = {point.K:,}, n = {point.n:,} would draw {cells:,} cells in each "
            f"sweep of each trial, and its limit is {MOST_CELLS:,}"
        )


def _is_valid_schedule(point: "Point") -> bool:
    if len(point.schedule) != (2 if point.rare == "failure" else 3):
        return False
    plan = plan_of(point)
    if isinstance(plan, Climb):
        return plan.sweeps > 0 and 0 < plan.share <= WHOLE_WAY and _steps(point) <= MOST_STEPS
    least, most = range_of_y(point)
    inside = all(least <= y <= most for y in point.schedule[:2])
    return inside and bool(plan.levels) and plan.steps_per_level > 0 and _steps(point) <= MOST_STEPS
