"""gpuperc bench"""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import GpupercError
from ..terminal import note, print_table, say

if TYPE_CHECKING:
    from ..bench.measure import Row
    from ..bench.timing import Spread

_GROUPS = (
    "Any of cycle, direct, swept, cluster, hard, critical, fixed, social, costs, threads and run. "
    "large, rare and rare-large take minutes each, and run only when named."
)


def bench(
    backend: Annotated[
        str, typer.Option(metavar="auto|cuda|cpu", help="auto measures both, if it can.")
    ] = "auto",
    only: Annotated[str | None, typer.Option(metavar="GROUP,...", help=_GROUPS)] = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="Roughly how long each rate is timed.")] = 0.5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
) -> None:
    """Measure this machine's speed beside NumPy and SciPy.

    It takes about three minutes for each backend.
    """
    from ..backends import open_backends
    from ..bench.measure import RARE_GROUPS, chosen_groups, measure, philox_rate
    from ..bench.rare import HEADERS, measure_rare, targets
    from ..machine import available_cores

    if not 0 < seconds <= 3600:
        raise GpupercError(f"seconds must be above 0 and at most 3,600, not {seconds}")
    groups = chosen_groups(only)
    backends, reason = open_backends(backend)
    if reason:
        note(reason)
    elif backend == "auto":
        backends += open_backends("cpu")[0]
    rows = []
    for opened in backends:
        for row in measure(opened, groups, seconds):
            note(f"{row.backend}, {row.group}, {row.label}: {row.rate.value:.3g} trials a second", "dim")
            rows.append(row)
    tails = [row for group in groups if group in RARE_GROUPS for row in measure_rare(targets(group))]
    devices = {one.name: one.device for one in backends}
    philox = philox_rate(backends[0], seconds)
    if as_json:
        summary = {"devices": devices, "cores": available_cores(), "philox": philox and asdict(philox)}
        print(
            json.dumps(
                summary | {"rows": [asdict(row) for row in rows], "rare": [asdict(row) for row in tails]}
            )
        )
        return
    for name, device in devices.items():
        lines = [line for row in rows if row.backend == name for line in _lines(row)]
        title = f"{name}: {device}" + (f", one thread of {available_cores()}" if name == "cpu" else "")
        if lines:
            print_table(["case", "trials/s", "baseline", "trials/s", "ratio (range)"], lines, title)
    if tails:
        print_table(HEADERS, [row.cells for row in tails], "Rare tails, on one thread of the CPU")
    if philox:
        say(f"Philox4x32-10 alone: {_ranged(philox)} calls a second")
    say("Each rate is the median of five rounds. docs/performance.md describes the cases.")


def _lines(row: "Row") -> list[list[str]]:
    ours = [f"{row.group}: {row.label}", _figure(row.rate.value)]
    others = [[other.name, _figure(other.rate.value), _ranged(other.ratio)] for other in row.baselines]
    return [(["", ""] if index else ours) + other for index, other in enumerate(others or [["", "", ""]])]


def _ranged(spread: "Spread") -> str:
    return f"{_figure(spread.value)} ({_figure(spread.low)}–{_figure(spread.high)})"


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"
