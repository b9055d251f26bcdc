"""The planning question: how much data on each node, or how many nodes, spares a workload the shuffle."""

import math
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from ..analysis.intervals import Rate
from ..backends import open_backends
from ..engine.trials import MAX_THREADS
from ..errors import GpupercError
from ..machine import available_cores
from ..model.limits import MAX_FUNCTIONS, MAX_NODES, MAX_SEED
from ..model.point import Point, breaks_degree_bound, paper_threshold, probability
from ..model.workload import Workload
from ..readers import open_workload
from ..sweeps.values import integer, number
from ..terminal import note
from .bounds import best_success, fixed_success, hub_success, least_n, least_p
from .search import Needed, needed_n, needed_p, usual_nodes
from .steps import MOST_TRIALS, Trials, default_trials, enough_trials


@dataclass(frozen=True)
class Plan:
    """What it takes to avoid a shuffle with probability `target`. Of `n` and `p`, one was given."""

    workload: Workload
    target: float
    n: int | None
    p: float | None
    needed: Needed
    """The least p at the given n, or the least n at the given p."""
    confirmation: Rate | None
    """How often fresh trials at `needed.value` avoided a shuffle. None if it is exact, or unknown."""
    fixed: float
    """What fixed assignment needs in place of `needed`, exactly."""
    trials: int
    """The trials of each step, or 0 if the answer is exact."""
    seed: int
    summary: str | None
    """What was read from the workload's file."""

    @property
    def messages_per_node(self) -> Needed:
        """The mean number of messages on a node, p m."""
        p = self.needed if self.p is None else Needed(self.p, self.p, self.p)
        m = self.workload.m
        return Needed(None if p.value is None else p.value * m, p.low * m, p.high * m)

    @property
    def paper(self) -> float:
        """The p, or the n, at which n p^d = ln K."""
        K, inputs = self.workload.K, self.workload.inputs
        return paper_threshold(K, self.n or 1, inputs) if self.p is None else math.log(K) / self.p**inputs

    @property
    def fixed_nodes(self) -> int:
        """How many nodes of its own each function has under fixed assignment."""
        return int(self.n or self.fixed) // self.workload.K

    @property
    def confirmed(self) -> bool | None:
        """Whether the fresh trials reach the target, within their own noise and that of the search."""
        if self.confirmation is None:
            return None
        # Both are one-sided 99.5% limits, so a sound answer fails this about once in ten thousand times.
        fresh = Rate.of(self.confirmation.count, self.trials, 0.01)
        return fresh.high >= Rate.of(math.floor(self.target * self.trials), self.trials, 0.01).low

    @property
    def notes(self) -> list[str]:
        """What limits this answer, and where it lies outside the paper's assumptions."""
        notes, workload = [], self.workload
        if self.trials and self.trials < (enough := enough_trials(self.target)):
            notes.append(
                "the trials are too few for this target, so the interval may run to an exact bound: "
                f"give --trials {enough} or more"
            )
        if self.confirmed is False:
            notes.append(
                "fresh trials fell short of the target: use the interval's upper end, or more trials"
            )
        value = self.needed.value or self.needed.low
        n, p = (self.n or 1, value) if self.p is None else (min(int(value), MAX_NODES), self.p)
        if breaks_degree_bound(workload):
            hub = (
                f"p ≥ {least_p(hub_success, workload, n, self.target):.4g}"
                if self.p is None
                else f"n ≥ {least_n(hub_success, workload, p, self.target):,}"
            )
            notes.append(
                f"the paper's degree bound fails: {workload.largest_degree:,} functions need one message, "
                f"which alone asks for {hub}"
            )
        if others := [caveat for caveat in Point(workload, n, p).caveats if "one message" not in caveat]:
            notes.append(f"outside the paper's assumptions: {'; '.join(others)}")
        return notes

    def as_dict(self) -> dict[str, Any]:
        """What `gpuperc plan --json` prints."""
        unknown, workload = "p" if self.p is None else "n", self.workload
        return {
            "workload": workload.name,
            "summary": self.summary,
            "K": workload.K,
            "m": workload.m,
            "largest_degree": workload.largest_degree,
            "degree_bound_holds": not breaks_degree_bound(workload),
            "target": self.target,
            "solved_for": unknown,
            **({"n": self.n, "p": self.p} | {unknown: asdict(self.needed)}),
            "messages_per_node": asdict(self.messages_per_node),
            "confirmation": self.confirmation and asdict(self.confirmation),
            "confirmed": self.confirmed,
            "paper": {unknown: self.paper},
            "fixed": {unknown: self.fixed, "nodes_per_function": self.fixed_nodes},
            "trials": self.trials,
            "seed": self.seed,
            "notes": self.notes,
        }


def plan(
    workload: Any,
    target: float | str = 0.99,
    *,
    n: int | str | None = None,
    p: float | str | None = None,
    K: int | str | None = None,
    trials: int | str | None = None,
    seed: int | str = 0,
    backend: str = "auto",
    threads: int | str | None = None,
    inputs: int | str | None = None,
    header: int | str | None = None,
    columns: Any = None,
    layout: str | None = None,
    quiet: bool = False,
) -> Plan:
    """The least p for `n` nodes, or the least n for a given `p`, that avoids a shuffle with chance `target`.

    `workload` is a file, a built-in name with `K`, a NetworkX graph, an array or a Workload. A target
    that cannot be met raises GpupercError with the reason. Progress goes to stderr unless `quiet`.

    >>> plan("cycle", 0.99, K=10, p=1).needed
    Needed(value=10, low=10, high=10)
    """
    if (n is None) == (p is None):
        raise GpupercError("give either -n, to find the p that is needed, or -p, to find the node count")
    level, seed = _target(target), integer("seed", seed, 0, MAX_SEED)
    nodes = None if n is None else integer("n", n, 1, MAX_NODES)
    share = None if p is None else probability(float(number("p", p)))
    count = None if trials is None else integer("trials", trials, 1, MOST_TRIALS)
    threads = available_cores() if threads is None else integer("threads", threads, 1, MAX_THREADS)
    K = None if K is None else integer("K", K, 1, MAX_FUNCTIONS)
    opened, summary = open_workload(workload, K, seed, inputs, header=header, columns=columns, layout=layout)
    low, fixed = _exact_bounds(opened, level, nodes, share)
    if backend != "auto":
        open_backends(backend)  # an exact answer runs no trial that would refuse it
    if summary and not quiet:
        note(summary)
    if math.isclose(low, fixed, rel_tol=1e-12):
        return Plan(opened, level, nodes, share, Needed(fixed, fixed, fixed), None, fixed, 0, seed, summary)

    fresh = Trials(opened, seed, backend, threads, quiet)
    if share is None:
        assert nodes is not None
        count = count or default_trials(opened, nodes, level)
        search = partial(needed_p, fresh, nodes, level, count, low, fixed)
    else:
        likely = max(int(low), usual_nodes(opened.K, opened.inputs, share, level))
        count = count or default_trials(opened, likely, level)
        search = partial(needed_n, fresh, share, level, count, int(low), int(fixed))

    def attempt() -> Plan:
        needed, confirmation = search(), None
        if needed.value is not None:
            confirmation = fresh.success(
                "Confirming", nodes or int(needed.value), share or needed.value, count
            )
        return Plan(opened, level, nodes, share, needed, confirmation, fixed, count, seed, summary)

    # An answer that fresh trials refute came from an unlucky sample, so the search runs once more.
    found = attempt()
    return attempt() if found.confirmed is False else found


def _target(given: float | str) -> float:
    percent = isinstance(given, str) and given.endswith("%")
    target = float(number("target", str(given)[:-1]) / 100 if percent else number("target", given))
    if not 1e-9 <= target <= 1:
        raise GpupercError(f"target must be a probability from 1e-9 to 1, such as 0.99 or 99%, not {given}")
    return target


def _exact_bounds(workload: Workload, target: float, n: int | None, p: float | None) -> tuple[float, float]:
    """What is needed at the least, and what fixed assignment needs. Raises if nothing can be enough."""
    if n is not None:
        if n < workload.K:
            raise GpupercError(
                f"the target cannot be met: each of the K = {workload.K:,} functions needs a node "
                f"of its own, and n is {n:,}"
            )
        return least_p(best_success, workload, n, target), least_p(fixed_success, workload, n, target)
    if not p:
        raise GpupercError("the target cannot be met: at p = 0 no node holds a message")
    if target == 1 > p:
        raise GpupercError("the target cannot be met: below p = 1, no number of nodes makes success certain")
    fewest = least_n(best_success, workload, p, target)
    if fewest > MAX_NODES:
        raise GpupercError(f"the target cannot be met at p = {p:g} within the limit of {MAX_NODES:,} nodes")
    return fewest, least_n(fixed_success, workload, p, target)
