"""Progress on stderr: a live bar on a terminal, and a plain line now and then otherwise."""

import time

from ..terminal import duration, note, stderr

_FIRST_LINE_SECONDS = 2.0
_LONGEST_SILENCE = 60.0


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

    def tell(self, *lines: str) -> None:
        for line in () if self._quiet else lines:
            note(line)

    def update(self, done: int, left: int, seconds_left: float, all_timed: bool) -> None:
        elapsed = self.elapsed
        ending = f"{duration(seconds_left)} left{'' if all_timed else ' at the points timed so far'}"
        if not all_timed and seconds_left < elapsed:
            ending = "estimating the time left"
        text = f"{done:,} of {done + left:,} trials, {rate_text(done, elapsed)}, {ending}"
        if not done:
            text = f"0 of {left:,} trials after {duration(elapsed)} (a first run compiles its code)"
        if self._bar:
            # Points differ in cost, so the bar measures time and not trials.
            total = elapsed + seconds_left if all_timed else None
            self._bar.update(self._row, description=text, completed=elapsed, total=total, refresh=True)
        elif elapsed >= self._next_line:
            self._next_line = elapsed + min(elapsed, _LONGEST_SILENCE)
            self.tell(text)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


def rate_text(trials: int, seconds: float) -> str:
    rate = trials / max(seconds, 1e-9)
    return f"{rate:,.0f} trials/s" if rate >= 100 else f"{rate:.3g} trials/s"
