"""Progress on stderr: a live bar on a terminal, and a plain line now and then otherwise."""

import time
from dataclasses import dataclass

from ..machine import compiling
from ..terminal import duration, note, stderr

_FIRST_LINE_SECONDS = 2.0
_LONGEST_SILENCE = 60.0


@dataclass
class Status:
    trials_run: int
    trials_left: int = 0
    seconds_left: float = 0.0
    """It leaves out the points that have not been timed yet."""
    all_timed: bool = True


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._began = time.monotonic()
        self._next_line = _FIRST_LINE_SECONDS
        self._bar = None
        if stderr.is_interactive and not quiet:
            from rich import progress

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.TextColumn("{task.description}", markup=False),
                console=stderr,
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._row = self._bar.add_task("", total=None)
            self._bar.start()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def update(self, status: Status) -> None:
        elapsed = self.elapsed
        text = _status_text(status, elapsed)
        if self._bar:
            # Points differ in cost, so the bar measures time and not trials.
            total = elapsed + status.seconds_left if status.all_timed else None
            self._bar.update(self._row, description=text, completed=elapsed, total=total, refresh=True)
        elif elapsed >= self._next_line and not self._quiet:
            self._next_line = elapsed + min(elapsed, _LONGEST_SILENCE)
            note(text)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


def rate_text(trials: int, seconds: float) -> str:
    rate = trials / max(seconds, 1e-9)
    return f"{rate:,.0f} trials/s" if rate >= 100 else f"{rate:.3g} trials/s"


def _status_text(status: Status, elapsed: float) -> str:
    done = f"{status.trials_run:,} of {status.trials_run + status.trials_left:,} trials"
    if compiling.is_set():
        return f"{done} after {duration(elapsed)}, compiling"
    if not status.trials_run:
        return f"{done} after {duration(elapsed)}"
    if status.all_timed:
        left = f"{duration(status.seconds_left)} left"
    elif status.seconds_left >= elapsed:
        left = f"{duration(status.seconds_left)} left at the points timed so far"
    else:
        left = "estimating the time left"
    return f"{done}, {rate_text(status.trials_run, elapsed)}, {left}"
