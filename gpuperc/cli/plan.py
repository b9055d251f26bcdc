"""`gpuperc plan`."""

import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from ..terminal import say
from .workload_options import Columns, Header, Inputs, Layout

if TYPE_CHECKING:
    from ..planning.question import Plan
    from ..planning.search import Needed


def plan(
    workload: Annotated[
        str, typer.Argument(help="An edge list, or disjoint, path, cycle, star or regular:D.")
    ],
    target: Annotated[str, typer.Option(metavar="CHANCE", help="The wanted chance of no shuffle.")] = "0.99",
    n: Annotated[str | None, typer.Option("-n", metavar="N", help="Nodes: find the p they need.")] = None,
    p: Annotated[str | None, typer.Option("-p", metavar="P", help="A node's share: find the nodes.")] = None,
    K: Annotated[
        str | None, typer.Option("-K", metavar="K", help="Functions of a built-in workload.")
    ] = None,
    trials: Annotated[
        str | None, typer.Option(metavar="N", help="Trials of each step. By default, set by the sizes.")
    ] = None,
    seed: Annotated[str, typer.Option(metavar="N", help="The seed of all the trials.")] = "0",
    backend: Annotated[str, typer.Option(metavar="auto|cuda|cpu", help="Where trials run.")] = "auto",
    threads: Annotated[str | None, typer.Option(metavar="N", help="CPU threads. By default, all.")] = None,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the p, or the number of nodes, that spares a workload the shuffle."""
    from .. import planning

    found = planning.plan(
        workload,
        target,
        n=n,
        p=p,
        K=K,
        trials=trials,
        seed=seed,
        backend=backend,
        threads=threads,
        inputs=inputs,
        header=header,
        columns=columns,
        layout=layout,
        quiet=quiet,
    )
    if as_json:
        print(json.dumps(found.as_dict(), indent=2))
    else:
        _print(found)


def _print(found: "Plan") -> None:
    workload, needed = found.workload, found.needed
    say(f"{workload.name}: K = {workload.K:,}, m = {workload.m:,}")
    if found.p is None:
        unknown, given = "p", f"n = {found.n:,} nodes"
        answer, paper, fixed = _interval(needed), f"{found.paper:.4g}", _short_of_one(found.fixed)
        held = _interval(found.messages_per_node)
    else:
        unknown, given = "n", f"p = {found.p:g}"
        answer, paper, fixed = _interval(needed, "{:,}".format), f"{found.paper:,.0f}", f"{found.fixed:,}"
        held = f"{found.p * workload.m:,.6g}"
    say(f"For a {100 * found.target:.12g}% chance of no shuffle with {given}:")
    how = f"95% interval, {found.trials:,} trials a step" if found.trials else "exact"
    if found.trials and needed.low == needed.high:
        how = f"the only value in its {how}"
    say(f"  needed              {unknown} {'= ' * (needed.value is not None)}{answer} ({how})", "bold")
    say(f"  messages on a node  {held} on average")
    if found.confirmation:
        verdict = "consistent with the target" if found.confirmed else "short of the target"
        if found.confirmed and found.confirmation.high < found.target:
            verdict = "below the target, but within the noise of the answer"
        say(f"  fresh trials        share with no shuffle {found.confirmation}: {verdict}")
    say(f"  paper's threshold   {unknown} = {paper}, where np^{workload.inputs} = ln K")
    say(f"  fixed assignment    {unknown} = {fixed}, with C = {found.fixed_nodes:,} for each function")
    for line in found.notes:
        say(f"note: {line}")


def _interval(needed: "Needed", spelled: Callable[[float], str] | None = None) -> str:
    from ..analysis.intervals import Estimate

    if needed.low == needed.high:
        return spelled(needed.low) if spelled else f"{needed.low:,.6g}"
    # One end may be a far exact bound, so the nearer end sets the digits.
    value = needed.value or needed.low
    reach = min((gap for gap in (value - needed.low, needed.high - value) if gap > 0), default=0)
    spelled = (
        spelled or Estimate(value, value - min(reach, value / 20), value + min(reach, value / 20)).rounded
    )
    if needed.value is None:
        return f"between {spelled(needed.low)} and {spelled(needed.high)}"
    return f"{spelled(value)} [{spelled(needed.low)}, {spelled(needed.high)}]"


def _short_of_one(p: float) -> str:
    """Enough digits that a p just below 1 does not read as 1."""
    return f"{p:.{max(4, 2 - math.floor(math.log10(1 - p))) if p < 1 else 1}g}"
