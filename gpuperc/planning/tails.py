"""The least p or n for a target too close to 1 for plain trials, from rare-event estimates of a shuffle."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.intervals import Estimate
from ..errors import GpupercError
from ..model.point import Point
from ..model.rare import default_trials, trial_seconds
from ..model.workload import Workload
from ..terminal import duration
from .bounds import least_n, least_p, likely_failure
from .search import Needed, clamped
from .steps import Trials

_USUAL_ESTIMATES = 4
_MOST_ESTIMATES = 8
_TRIES_FOR_AN_END = 3
# In natural logarithms of the chance of a shuffle.
_CLOSE_ENOUGH = 0.7
_LEAST_MARGIN = 0.1


@dataclass(frozen=True)
class Unknown:
    """The p or the n that a plan is to find. The other is given."""

    workload: Workload
    n: int | None
    p: float | None

    def n_and_p(self, value: float) -> tuple[int, float]:
        return (self.n, value) if self.n else (int(value), self.p or 0.0)

    def least(self, failure: Callable[[Workload, int, float], float], risk: float) -> float:
        """The least value at which the formula `failure` is at most `risk`."""

        def negated(workload: Workload, n: int, p: float) -> float:
            return -failure(workload, n, p)

        if self.n:
            return least_p(negated, self.workload, self.n, -risk)
        return least_n(negated, self.workload, self.p or 0.0, -risk)


class TailSearch:
    """An estimate takes seconds or minutes, so the search takes secant steps and does not bisect.

    It steps along the logarithm of `likely_failure`, in which that of the true chance is nearly a line.
    """

    def __init__(self, trials: Trials, unknown: Unknown, risk: float, low: float, high: float) -> None:
        self._trials = trials
        self._unknown = unknown
        self._risk = risk
        self._depth = risk * 1e-6
        self._low = low
        self._high = high
        self._estimates: dict[float, Estimate] = {}
        self.trials = 0
        """Of the last estimate."""
        self.problem: str | None = None
        """Why an estimate gave no number, if one did not."""

    def announce(self) -> None:
        """Say what the search will cost. Raises GpupercError where rare-event estimates do not apply."""
        n, p = self._unknown.n_and_p(self._value_at(math.log(self._risk)))
        point = Point(self._unknown.workload, n, p, seed=self._trials.seed, rare="failure", depth=self._depth)
        self._trials.tell(
            "This target is beyond plain trials, so rare-event estimates on the CPU will settle it."
        )
        if not self._trials.quiet:
            from .. import rare

            point = rare.scheduled(point)
            seconds = _USUAL_ESTIMATES * default_trials(point) * trial_seconds(point) / self._trials.threads
            self._trials.tell(f"They will take roughly {duration(seconds)}.")

    def least(self) -> Needed:
        """If an estimate fails, the interval is what the exact bounds and the other estimates show."""
        value = None
        try:
            position, margin = self._locate()
            value = self._value_at(position)
            self._show_ends(position, margin)
        except GpupercError as error:
            self.problem = str(error)
        return clamped(Needed(value, self._shown_low(), self._shown_high()), self._low, self._high)

    def _locate(self) -> tuple[float, float]:
        """The position at which the chance of a shuffle is the risk, and how far off its ends should be."""
        goal = math.log(self._risk)
        position = goal
        slope = 1.0
        previous = None
        for _ in range(_MOST_ESTIMATES):
            value = self._value_at(position)
            is_repeat = value in self._estimates
            estimate = self._estimate(value)
            position = self._position_of(value)
            height = math.log(estimate.value)
            if previous and abs(position - previous[0]) > _CLOSE_ENOUGH:
                slope = min(max((height - previous[1]) / (position - previous[0]), 0.05), 20)
            previous = (position, height)
            position += (goal - height) / slope
            if is_repeat or abs(goal - height) < _CLOSE_ENOUGH:
                break
        return position, max(2 * math.log(estimate.high / estimate.value), _LEAST_MARGIN) / slope

    def _show_ends(self, position: float, margin: float) -> None:
        for attempt in range(_TRIES_FOR_AN_END):
            above = self._value_at(position - margin * 2**attempt)
            if above >= self._shown_high():
                break
            self._estimate(above)
        for attempt in range(_TRIES_FOR_AN_END):
            below = self._value_at(position + margin * 2**attempt) - self._step
            if below + self._step <= self._shown_low():
                break
            self._estimate(below)

    @property
    def _step(self) -> int:
        """From a value that is too small to the least that may be enough."""
        return 0 if self._unknown.n else 1

    def _shown_low(self) -> float:
        too_small = [value for value, estimate in self._estimates.items() if estimate.low > self._risk]
        return max([self._low, *(value + self._step for value in too_small)])

    def _shown_high(self) -> float:
        enough = [value for value, estimate in self._estimates.items() if estimate.high <= self._risk]
        return min([self._high, *enough])

    def _value_at(self, position: float) -> float:
        value = self._unknown.least(likely_failure, math.exp(min(position, 700)))
        return min(max(value, self._low), self._high)

    def _position_of(self, value: float) -> float:
        return math.log(max(likely_failure(self._unknown.workload, *self._unknown.n_and_p(value)), 1e-300))

    def _estimate(self, value: float) -> Estimate:
        from .. import rare

        if value not in self._estimates:
            n, p = self._unknown.n_and_p(value)
            self._trials.tell(f"Estimating the chance of a shuffle at n = {n:,}, p = {p:.6g}.")
            found = rare.shuffle_probability(
                self._unknown.workload,
                n,
                p,
                seed=self._trials.seed,
                threads=self._trials.threads,
                depth=self._depth,
            )
            if found.value is None or found.low is None or found.high is None:
                raise GpupercError(found.problem or "the chance of a shuffle was too small to estimate")
            self.trials = found.trials
            self._estimates[value] = Estimate(found.value, found.low, found.high)
        return self._estimates[value]
