"""What to run next where the counts do not bound a threshold."""

import math

from .crossings import Grid
from .events import NO_SHUFFLE, Event
from .order_statistics import CriticalSample, fewest_trials
from .sizes import grouped


def critical_advice(event: Event, sample: CriticalSample, missed: list[float]) -> tuple[str, ...]:
    """`missed` has the levels whose quantiles are not bounded."""
    messages = [
        f"it takes {trials} trials to bound the {_named(levels)}"
        for trials, levels in grouped(missed, fewest_trials).items()
    ]
    if 0.5 in missed:
        messages.append(
            f"so far the critical values lie {_between(event, sample.edges[0], sample.edges[-1])}"
        )
    return tuple(messages)


def grid_advice(event: Event, grid: Grid, missed: list[float]) -> tuple[str, ...]:
    if event.impossible:
        room = "n" if event.size.is_the_papers else f"the {event.size.slots:,} slots"
        return (f"K exceeds {room}, so no {event.size.setting.symbol} avoids a shuffle",)
    if 0.5 in missed:
        return (_how_to_find_the_median(event, grid),)
    messages = []
    if too_noisy := [level for level in missed if _lacks_trials(grid, level)]:
        messages.append(f"the trials are too few to bound the {_named(too_noisy)}: raise --trials")
    if outside := [level for level in missed if level not in too_noisy]:
        lower = [level for level in outside if level < 0.5]
        upper = [level for level in outside if level > 0.5]
        places = [_between(event, *grid.bracket(level)) for level in lower[-1:] + upper[:1]]
        messages.append(f"the grid misses the {_named(outside)}: add points {' and '.join(places)}")
    return tuple(messages)


def _lacks_trials(grid: Grid, level: float) -> bool:
    """The measured rates pass the level, but not beyond doubt."""
    return grid.crosses(level) and None in grid.bracket(level)


def _how_to_find_the_median(event: Event, grid: Grid) -> str:
    low, high = grid.bracket(0.5)
    other_way = " or --critical" if event.name == NO_SHUFFLE and not event.size.example.by_degree else ""
    if _lacks_trials(grid, 0.5) or (low is None and high is None):
        return f"the trials are too few to bound the median: use more --trials{other_way}"
    missed = f"the grid misses the median, which lies {_between(event, low, high)}"
    if not event.size.is_the_papers:
        return f"{missed}: try points there{other_way}"
    return f"{missed}: try -p {_better_grid(event, low or 0, high or 1)}{other_way}"


def _better_grid(event: Event, low: float, high: float) -> str:
    start = max(event.guess(0.003), low)
    stop = min(event.guess(0.997), high)
    if not low < event.guess(0.5) < high:
        start = low or high / 1.5
        stop = min(high, 1.5 * start)
    digits = 2 + max(0, math.ceil(math.log10(stop / max(stop - start, 1e-12))))
    return f"{start:.{digits}g}:{stop:.{digits}g}:13"


def _between(event: Event, low: float | None, high: float | None) -> str:
    symbol = event.size.setting.symbol
    if low is not None and high is not None:
        return f"between {symbol} = {low:.6g} and {high:.6g}"
    if low is not None:
        return f"above {symbol} = {low:.6g}"
    if high is None:
        return "further out"
    return f"{'at or ' * event.size.setting.has_whole_values}below {symbol} = {high:.6g}"


def _named(levels: list[float]) -> str:
    *others, last = (f"{level:.0%}" for level in levels)
    return f"{', '.join(others)} and {last} points" if others else f"{last} point"
