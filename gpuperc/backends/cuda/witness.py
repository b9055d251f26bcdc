"""The CPU checks every launch. A trial is a pure function of its point and number, so it can do it again."""

import random
from dataclasses import dataclass
from time import perf_counter
from weakref import WeakKeyDictionary

from ...machine import host_memory
from ...model.names import point_name
from ...model.point import Point
from ..cpu.backend import CpuBackend
from . import mismatch
from .card import Card
from .errors import WrongResult
from .launch import LaunchResult, bin_count
from .mismatch import Mismatch
from .shapes import LaunchConfig
from .smaller_case import smaller_case
from .trial_text import replay_command

# Checks may take this share of the card's time. The rest of 2% is for fetching the rows that they need.
TIME_SHARE = 0.015
# Each point starts with this much in each configuration, or with enough for one trial up to the second limit.
OPENING_SECONDS = 0.01
LONGEST_OPENING_TRIAL_SECONDS = 2.0
# A trial this quick costs no more than a launch of the smaller case.
QUICK_TRIAL_SECONDS = 0.001
SMALLER_CASE_TRIALS = 4


@dataclass
class _Budget:
    """For the checks of one point in one launch configuration."""

    seconds: float
    """What they may still spend."""
    seconds_per_trial: float
    """On the CPU: an estimate, until a trial has been timed."""
    is_warm: bool = False
    smaller_case: Point | None = None


class Witness:
    """Checks one card's launches. After a mismatch the card is not trusted again."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._cpu = CpuBackend()
        self._budgets: WeakKeyDictionary[Point, dict[LaunchConfig, _Budget]] = WeakKeyDictionary()
        self._failure: str | None = None

    def memory(self, point: Point) -> int:
        """Bytes of the host's memory that a check may take."""
        return self._cpu.memory(point) if self._fits(point) else 0

    def check(self, point: Point, config: LaunchConfig, result: LaunchResult, card_seconds: float) -> int:
        """Raises WrongResult, or returns how many of the launch's own trials the CPU has computed again."""
        if self._failure:
            raise WrongResult(self._failure)
        budget = self._budget(point, config)
        budget.seconds += TIME_SHARE * card_seconds
        smaller = None
        if budget.seconds_per_trial > max(budget.seconds, QUICK_TRIAL_SECONDS) or not self._fits(point):
            smaller = budget.smaller_case = budget.smaller_case or self._warm_smaller_case(point, config)
        if smaller is None and not budget.is_warm:
            self._warm_up(point)
            budget.is_warm = True

        began = perf_counter()
        witnessed = 0
        if smaller is None:
            witnessed = self._check_own_trials(point, config, result, budget)
        else:
            self._check_smaller_case(smaller, config, result)
        self._refuse(point, config, mismatch.in_histograms(point, result))
        budget.seconds -= perf_counter() - began
        return witnessed

    def _check_own_trials(
        self, point: Point, config: LaunchConfig, result: LaunchResult, budget: _Budget
    ) -> int:
        # Half of the budget stays for the next launch, which may be the first to fill the card.
        affordable = int(budget.seconds / 2 / budget.seconds_per_trial)
        count = min(max(1, affordable), len(result.rows))
        first = random.Random(result.trials.start).randint(0, len(result.rows) - count)
        chosen = slice(first, first + count)
        trials = result.trials_with_rows[chosen]
        began = perf_counter()
        expected = self._cpu.columns(point, trials.start, trials.stop)
        budget.seconds_per_trial = max(perf_counter() - began, 1e-9) / count
        self._refuse(point, config, mismatch.in_rows(point, trials, result.rows[chosen], expected))
        return count

    def _check_smaller_case(self, smaller: Point, config: LaunchConfig, result: LaunchResult) -> None:
        """With the launch's own trial numbers, and through the histograms if the launch used them."""
        trials = result.trials[-SMALLER_CASE_TRIALS:]
        bins = None if result.histograms is None else bin_count(smaller)
        found = self._card.launch(smaller, config, trials, rows=len(trials), bins=bins)
        expected = self._cpu.columns(smaller, trials.start, trials.stop)
        self._refuse(smaller, config, mismatch.in_rows(smaller, trials, found.rows, expected))
        self._refuse(smaller, config, mismatch.in_histograms(smaller, found))

    def _refuse(self, point: Point, config: LaunchConfig, found: Mismatch | None) -> None:
        if found is None:
            return
        try:
            advice = f"To replay the trial on that machine: {replay_command(point, found.trial)}"
        except OSError as error:
            advice = f"The trial could not be saved for a replay ({error.strerror}); run gpuperc check."
        self._failure = (
            f"{self._card.name} gave a wrong result at {point_name(point)} ({config}): {found.text}. "
            f"Nothing of that batch is kept. {advice}"
        )
        raise WrongResult(self._failure)

    def _budget(self, point: Point, config: LaunchConfig) -> _Budget:
        budgets = self._budgets.setdefault(point, {})
        if config not in budgets:
            estimate = point.method.relative_cost(point) * 1e-9
            opening = estimate if estimate <= LONGEST_OPENING_TRIAL_SECONDS else 0.0
            budgets[config] = _Budget(seconds=max(OPENING_SECONDS, opening), seconds_per_trial=estimate)
        return budgets[config]

    def _warm_smaller_case(self, point: Point, config: LaunchConfig) -> Point | None:
        smaller = smaller_case(point, config, self._card.limits)
        if smaller is not None:
            self._warm_up(smaller)
        return smaller

    def _warm_up(self, point: Point) -> None:
        """Compiles the CPU's code and builds its tables, which would spoil the timing of a trial."""
        self._cpu.columns(point, 0, 0)

    def _fits(self, point: Point) -> bool:
        return self._cpu.memory(point) <= host_memory() // 2
