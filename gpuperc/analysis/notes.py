"""What a reader must know about the counts before trusting the numbers."""

from collections.abc import Iterator, Sequence

from ..counts import ranges
from ..counts.overlap import distinct
from ..counts.results import PointResult
from ..counts.stopping import gaps
from ..model.assumptions import Departure
from ..terminal import counted
from .sizes import Size, grouped


def notes_of(entries: Sequence[PointResult], sizes: Sequence[Size]) -> Iterator[str]:
    streams = list(grouped(entries, lambda entry: entry.point.identity).values())
    empty = sum(not any(entry.trials for entry in stream) for stream in streams)
    if not sizes:
        yield "No trials have been counted yet."
    elif empty:
        yield f"No trials yet at {counted(empty, 'point')}."
    yield from _incomplete(streams)
    if len({entry.solver_version for entry in entries if entry.trials and entry.point.solver_costs}) > 1:
        yield "The files come from different solvers. Where a point has both, its costs are the newest's."
    yield from _departures(sizes)


def _departures(sizes: Sequence[Size]) -> Iterator[str]:
    """Sizes that leave the paper's assumptions in the same way share a note."""
    pairs = ((departure, size) for size in sizes for departure in size.departures)
    by_departure = grouped(pairs, lambda pair: pair[0])
    other_model = by_departure.pop(Departure.OTHER_MODEL, None)
    for departure, alike in by_departure.items():
        _, first = alike[0]
        lead = "Outside the paper's assumptions at" if first.is_the_papers else "At"
        more = f", and likewise at {counted(len(alike) - 1, 'more size')}" if len(alike) > 1 else ""
        yield f"{lead} {first}: {departure.text(first.workload)}{more}."
    if other_model:
        yield "The paper's claims do not apply to other laws, capacities or failures."


def _incomplete(streams: Sequence[list[PointResult]]) -> Iterator[str]:
    """Each stream is the entries that draw the same trials."""
    unfinished = stopped_early = left_out = 0
    for stream in streams:
        used = sum(entry.trials for entry in distinct(stream))
        left_out += ranges.size(ranges.union(*(entry.ranges for entry in stream))) - used
        lacking = [entry for entry in stream if 0 < used < entry.wanted_trials]
        if any(entry.precision is None or gaps(entry) for entry in lacking):
            unfinished += 1
        elif lacking:
            stopped_early += 1
    if unfinished:
        yield f"The run is unfinished at {counted(unfinished, 'point')}, so its intervals will still narrow."
    if stopped_early:
        yield (
            f"--precision stopped {counted(stopped_early, 'point')} early. "
            "The intervals treat their trial counts as fixed."
        )
    if left_out:
        yield (
            f"Left out {counted(left_out, 'trial')} whose counts cannot be told from others "
            "that two files share. No trial is counted twice."
        )
