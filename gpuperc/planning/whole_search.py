"""The least whole number, of replicas or of slots, that meets a target, with its 95% interval.

More replicas or more capacity never make a job less local. So one value that trials show to be too small,
and one that they show to be enough, bound the answer with no model of the curve between them.
"""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass

from ..analysis.intervals import ALPHA, Estimate
from ..counts.histogram import Histogram
from ..model.point import Point
from .search import Needed
from .steps import Trials
from .target import Target

_FEWEST_TO_GUESS = 8
_FEWEST_TO_STOP_EARLY = 32
# A test looks at its result after these shares of its trials, and stops if that is already clear.
_EARLY_LOOKS = (1 / 64, 1 / 16, 1 / 4, 1 / 2)
_ALPHA_SHARE_OF_AN_EARLY_LOOK = 0.1


def first_true(predicate: Callable[[int], bool], guess: int, low: int, high: int) -> int:
    """The least number from `low` to `high` at which `predicate` holds, as it is known to do at `high`.

    It steps away from `guess` by 1, 2, 4 and so on before it bisects, so a good guess costs two calls.
    """
    step = 1
    while low <= guess <= high and low < high:
        if guess == high or predicate(guess):
            high = guess
            guess -= step
        else:
            low = guess + 1
            guess += step
        step *= 2
    return low + bisect.bisect_left(range(low, high), True, key=predicate)


def trials_to_show(target: Target) -> float:
    """With fewer, not even trials that all succeed can show that a value is enough."""
    if target.chance is None:
        return 2
    alpha = _alpha_of_test(0) * (1 - len(_EARLY_LOOKS) * _ALPHA_SHARE_OF_AN_EARLY_LOOK)
    return math.log(alpha / 2) / math.log1p(-target.risk) if target.risk else math.inf


def _alpha_of_test(earlier_tests: int) -> float:
    """The chance that a test's interval may miss. However many tests there are, these add up to 5%."""
    return ALPHA * 3 / ((earlier_tests + 3) * (earlier_tests + 4))


@dataclass(frozen=True)
class Finding:
    """What the test of one value found. It may show neither that it is enough nor that it is too small."""

    estimate: Estimate
    seems_enough: bool
    is_enough: bool
    is_too_small: bool


class WholeSearch:
    """`point_at` gives the point for each value of the unknown, which progress lines call `name`."""

    def __init__(
        self, trials: Trials, target: Target, name: str, point_at: Callable[[int], Point], count: int
    ) -> None:
        self._trials = trials
        self._target = target
        self._name = name
        self._point_at = point_at
        self._count = count
        self._findings: dict[int, Finding] = {}

    def least(self, low: int, high: int) -> Needed:
        """The answer is known to lie from `low` to `high`."""
        if low == high:
            return Needed(high, high, high)
        # Small samples only choose where the tests start, so the interval does not rest on them.
        guess = self._guess(low, low, high, self._count // 256)
        self._trials.warn_of_cost(self._point_at(guess), self._count, steps=3)
        guess = self._guess(guess, low, high, self._count // 16)
        estimate = first_true(lambda value: self.test(value).seems_enough, guess, low, high)
        too_small = self._nearest(lambda finding: finding.is_too_small, estimate - 1, low - 1)
        if self._count < trials_to_show(self._target):
            return Needed(None, too_small + 1, high)
        return Needed(
            estimate, too_small + 1, self._nearest(lambda finding: finding.is_enough, estimate, high)
        )

    def test(self, value: int) -> Finding:
        if value not in self._findings:
            self._trials.tell(f"Testing {self._name} = {value:,}, with up to {self._count:,} trials.")
            self._findings[value] = self._run_test(self._point_at(value), _alpha_of_test(len(self._findings)))
        return self._findings[value]

    def _run_test(self, point: Point, alpha: float) -> Finding:
        uncovered = Histogram()
        early_alpha = alpha * _ALPHA_SHARE_OF_AN_EARLY_LOOK
        for share in _EARLY_LOOKS:
            size = int(share * self._count)
            if size < _FEWEST_TO_STOP_EARLY:
                continue
            uncovered += self._uncovered(point, size - uncovered.total)
            alpha -= early_alpha
            finding = self._judge(uncovered, early_alpha)
            if finding.is_enough or finding.is_too_small:
                return finding
        return self._judge(uncovered + self._uncovered(point, self._count - uncovered.total), alpha)

    def _guess(self, guess: int, low: int, high: int, size: int) -> int:
        size = min(max(size, _FEWEST_TO_GUESS), self._count)

        def seems_enough(value: int) -> bool:
            return self._judge(self._uncovered(self._point_at(value), size), ALPHA).seems_enough

        return first_true(seems_enough, guess, low, high)

    def _nearest(self, is_shown: Callable[[Finding], bool], start: int, known: int) -> int:
        """A value near `start` whose test shows what is asked, on the way to one `known` without trials."""
        outward = 1 if known > start else -1
        for value, finding in self._findings.items():
            if is_shown(finding) and min(start, known) <= value <= max(start, known):
                known = value
        distance = 0
        while distance < (known - start) * outward:
            value = start + outward * distance
            if is_shown(self.test(value)):
                return value
            distance = max(1, 2 * distance)
        return known

    def _uncovered(self, point: Point, count: int) -> Histogram:
        return self._trials.count(point, count).histograms["uncovered"]

    def _judge(self, uncovered: Histogram, alpha: float) -> Finding:
        estimate = self._target.measure(uncovered, self._trials.workload.K, alpha)
        level = self._target.level
        return Finding(
            estimate=self._target.measure(uncovered, self._trials.workload.K, ALPHA),
            seems_enough=estimate.value >= level,
            is_enough=estimate.low >= level,
            is_too_small=estimate.high < level,
        )
