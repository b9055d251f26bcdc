"""The lines with which a run opens and closes."""

from collections.abc import Iterable

from ..counts.results import Results
from ..counts.stopping import gaps, half_width
from ..engine.trials import runs_on_the_cpu
from ..model.names import caveat_lines
from ..model.point import Point
from ..model.samplers import FASTEST, fastest_sampler
from ..sweeps.spec import RunSpec
from ..terminal import counted
from .pending import PendingPoint

_SPEEDUP_WORTH_A_HINT = 3


def opening_lines(spec: RunSpec, unfinished: list[PendingPoint]) -> list[str]:
    shard = ", shard {}/{}".format(*spec.shard) if spec.shard[1] > 1 else ""
    had = sum(pending.entry.trials for pending in unfinished)
    resumed = f", adding to {counted(had, 'trial')}" if had else ""
    return [
        *spec.summaries,
        f"{counted(len(unfinished), 'point')} to run with seed {spec.seed}{shard}{resumed}.",
        *caveat_lines(pending.point for pending in unfinished),
        *sampler_hint((pending.point, pending.remaining) for pending in unfinished),
    ]


def idle_line(spec: RunSpec, had_a_file: bool) -> str:
    if had_a_file and any(request.precision for request in spec.requests):
        return f"Nothing to do: {spec.output} has all the trials that its precision and its cap call for."
    if had_a_file:
        return f"Nothing to do: {spec.output} has all of this run's trials."
    return "Nothing to do: no trial falls to shard {}/{}.".format(*spec.shard)


def sampler_hint(points_and_trials: Iterable[tuple[Point, int]]) -> list[str]:
    """One line, if other samplers would make the whole run three times faster."""
    cost_now = 0.0
    cost_at_best = 0.0
    better = set()
    for point, trials in points_and_trials:
        # The solvers and the rare chains take the same time under any sampler.
        fastest = point.method if runs_on_the_cpu(point) else fastest_sampler(point)
        cost_now += trials * point.method.relative_cost(point)
        cost_at_best += trials * fastest.relative_cost(point)
        better.add(fastest)
    if cost_now < _SPEEDUP_WORTH_A_HINT * cost_at_best:
        return []
    name = next(iter(better)).name if len(better) == 1 else FASTEST
    loss = "" if all(sampler.gives_placement for sampler in better) else ", though it may not give `missing`"
    return [
        f"--sampler {name} would draw the same law about {cost_now / cost_at_best:,.0f} times faster{loss}."
    ]


def cap_lines(spec: RunSpec, results: Results) -> list[str]:
    """One line, if `--trials` stopped some points before their precision did."""
    precision_of = {request.point: request.precision for request in spec.requests}
    widths = [
        width
        for entry in results.points
        if (precision := precision_of.get(entry.point)) is not None and entry.trials and not gaps(entry)
        if (width := half_width(entry)) > precision
    ]
    if not widths:
        return []
    return [
        f"The cap on trials stopped {counted(len(widths), 'point')} short of the precision, "
        f"at up to ±{max(widths):.2g}: raise --trials."
    ]
