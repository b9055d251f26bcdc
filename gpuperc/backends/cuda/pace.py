"""Keeps launches short, by sizing each from the time that the last ones took."""

import math

# A display's watchdog ends a kernel after a few seconds, and nothing can interrupt one.
LAUNCH_SECONDS = 0.6
# A few quick trials say little about the slow ones among many more.
MOST_GROWTH = 16
# Where one trial alone is too slow, others may join it while they add no more than this share.
SLACK = 0.25


class Pace:
    """How many trials of one point a launch may take, in one launch configuration."""

    def __init__(self, side_by_side: int, *, is_multi_block: bool) -> None:
        """`side_by_side` trials can each have a multiprocessor to themselves."""
        self._side_by_side = side_by_side
        self._is_multi_block = is_multi_block
        self._quickest_seconds = math.inf
        self._seconds_per_extra_trial: float | None = None
        self.trials = self._fewest_trials()
        self.is_bound_by_time = False
        """False while `trials` is still growing towards what the time allows."""

    def record(self, trials: int, seconds: float) -> None:
        seconds = max(seconds, 1e-9)
        self._quickest_seconds = min(self._quickest_seconds, seconds)
        if 1 < trials <= self._side_by_side:
            self._seconds_per_extra_trial = (seconds - self._quickest_seconds) / (trials - 1)
        if trials < self.trials / MOST_GROWTH or (trials < self.trials and seconds < LAUNCH_SECONDS / 4):
            # A short launch was mostly overhead, so it is no reason to shrink the next.
            self.trials = max(self.trials, self._fitting(trials, seconds))
        else:
            self.trials = self._fitting(trials, seconds)
            self.is_bound_by_time = MOST_GROWTH * seconds > LAUNCH_SECONDS

    def _fitting(self, trials: int, seconds: float) -> int:
        # A card that was not full does better than this proportion, so it errs on the short side.
        fitting = min(int(trials * LAUNCH_SECONDS / seconds), MOST_GROWTH * trials)
        if fitting > self._side_by_side:
            # A last round of trials that is partly filled takes as long as a full one.
            return fitting - fitting % self._side_by_side
        return max(fitting, self._fewest_trials(trials))

    def _fewest_trials(self, last_trials: int = 0) -> int:
        """As many trials as take little longer than one."""
        if not self._is_multi_block:
            return self._side_by_side
        # Here a trial's greedy takes the whole card, and only its search runs beside the others'.
        if self._seconds_per_extra_trial is None:
            return min(last_trials + 1, self._side_by_side)
        spare_seconds = max(LAUNCH_SECONDS - self._quickest_seconds, SLACK * self._quickest_seconds)
        extra_trials = int(spare_seconds / max(self._seconds_per_extra_trial, 1e-9))
        return min(1 + extra_trials, 4 * last_trials, self._side_by_side)
