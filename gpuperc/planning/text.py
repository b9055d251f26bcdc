"""A plan on the terminal."""

import math
from collections.abc import Callable

from ..analysis.intervals import Estimate
from ..terminal import counted, print_table, say
from .bernoulli_plan import Plan
from .cluster import ClusterPlan
from .layouts import Comparison, Layout
from .search import Needed

_whole = "{:,}".format


def print_plan(found: Plan | ClusterPlan | Comparison) -> None:
    say(f"{found.workload.name}: K = {found.workload.K:,}, m = {found.workload.m:,}")
    if isinstance(found, Plan):
        _print_bernoulli(found)
    elif isinstance(found, ClusterPlan):
        _print_cluster(found)
    else:
        _print_comparison(found)
    for line in found.notes:
        say(f"note: {line}")


def _row(label: str, text: str, style: str | None = None) -> None:
    say(f"  {label:<20}{text}", style)


def _print_bernoulli(found: Plan) -> None:
    if found.p is None:
        unknown = "p"
        given = f"n = {found.n:,} nodes"
        answer = _interval(found.needed)
        paper = f"{found.paper:.4g}"
        fixed = _short_of_one(found.fixed)
    else:
        unknown = "n"
        given = f"p = {found.p:g}"
        answer = _interval(found.needed, _whole)
        paper = f"{found.paper:,.0f}"
        fixed = f"{found.fixed:,}"
    chance = f"1 − {found.risk:.6g}" if 0 < found.risk < 1e-9 else f"{100 * found.target:.12g}%"
    say(f"For a {chance} chance of no shuffle with {given}:")
    if not found.trials:
        method = "exact bounds" if found.needed.value is None else "exact"
    elif found.is_rare:
        method = f"95% interval, from rare-event estimates of {found.trials:,} trials each"
    else:
        method = f"95% interval, {found.trials:,} trials a step"
    _print_needed(unknown, answer, found.needed, method, is_estimated=bool(found.trials))
    _row("messages on a node", f"{_interval(found.messages_per_node)} on average")
    _row("copies per message", f"{_interval(found.copies_per_message)} on average")
    if found.confirmation:
        verdict = "consistent with the target" if found.confirmed else "short of the target"
        if found.confirmed and found.confirmation.high < found.target:
            verdict = "below the target, but within the noise of the answer"
        _row("fresh trials", f"share with no shuffle {found.confirmation}: {verdict}")
    _row("paper's threshold", f"{unknown} = {paper}, where np^{found.workload.inputs} = ln K")
    _row("fixed assignment", f"{unknown} = {fixed}, with C = {found.fixed_nodes:,} for each function")


def _print_needed(unknown: str, answer: str, needed: Needed, method: str, is_estimated: bool) -> None:
    if is_estimated and needed.low == needed.high:
        method = f"the only value in its {method}"
    equals = "" if needed.value is None else "= "
    _row("needed", f"{unknown} {equals}{answer} ({method})", "bold")


def _print_cluster(found: ClusterPlan) -> None:
    layout = found.layout
    point = layout.point
    cluster = _cluster(point.n, None if found.solved_for == "capacity" else point.capacity, point.failures)
    if found.solved_for != "replicas":
        cluster += f", with {layout.name}"
    if found.needed and found.solved_for:
        say(f"For {found.target} on {cluster}:")
        unknown = found.solved_for
        if unknown == "replicas" and point.by_degree:
            unknown = "mean replicas by degree"
        method = f"95% interval, up to {found.trials:,} trials a step"
        _print_needed(unknown, _interval(found.needed, _whole), found.needed, method, is_estimated=True)
        value = int(found.needed.value or found.needed.low)
        say(f"At {found.solved_for} = {value:,}, in {counted(layout.no_shuffle.trials, 'fresh trial')}:")
    else:
        say(f"On {cluster}, in {counted(found.trials, 'trial')}:")
    _row("local share", f"{_percent(layout.local_share)} on average")
    _row("greedy's", _percent(layout.greedy_local_share))
    _row("no shuffle", f"{_percent(layout.no_shuffle)} of jobs")
    _row("data loss", f"{_percent(layout.data_loss)} of jobs")
    _row("copies per message", f"{layout.copies_per_message:,.4g} on average")
    _row("messages on a node", f"{_storage(layout)} on average")


def _print_comparison(found: Comparison) -> None:
    say(f"On {_cluster(found.n, found.capacity, found.failures)}, in {counted(found.trials, 'trial')} each:")
    rows = [
        (
            layout.name,
            f"{layout.copies_per_message:,.4g}",
            _storage(layout),
            _percent(layout.local_share),
            _percent(layout.no_shuffle),
            _percent(layout.data_loss),
        )
        for layout in found.layouts
    ]
    print_table(["layout", "copies", "on a node", "local share", "no shuffle", "data loss"], rows)
    say("Copies of a message, and messages on a node, are means. Brackets are 95% intervals.")


def _cluster(n: int, capacity: int | None, failures: int) -> str:
    text = counted(n, "node")
    if capacity:
        text += f" of capacity {capacity:,}"
    return f"{text}, after {counted(failures, 'failure')}" if failures else text


def _storage(layout: Layout) -> str:
    messages = layout.messages_per_node
    return f"{messages:,.0f}" if messages >= 100 else f"{messages:.3g}"


def _percent(share: Estimate) -> str:
    """To the digits that the interval warrants. Its ends are rounded outward, so it never looks exact."""
    half_width = max(50 * (share.high - share.low), 1e-6)
    digits = max(1, -math.floor(math.log10(half_width)))
    low = math.floor(round(share.low * 10 ** (digits + 2), 6)) / 10**digits
    high = math.ceil(round(share.high * 10 ** (digits + 2), 6)) / 10**digits
    return f"{share.value:.{digits}%} [{low:.{digits}f}, {high:.{digits}f}]"


def _interval(needed: Needed, spelled: Callable[[float], str] | None = None) -> str:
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
