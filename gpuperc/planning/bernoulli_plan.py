"""The answer of a plan in the paper's model, where each node holds each message with probability p."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from ..analysis.intervals import Rate
from ..model.assumptions import Departure, breaks_degree_bound, departures, paper_threshold
from ..model.limits import MAX_NODES
from ..model.point import Point
from ..model.workload import Workload
from .bounds import hub_failure
from .search import Needed
from .steps import enough_trials
from .tails import Unknown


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
    """How often fresh trials at `needed.value` avoided a shuffle. None if no such trials ran."""
    fixed: float
    """What fixed assignment needs in place of `needed`, exactly."""
    trials: int
    """The trials of each step, or 0 if the answer is exact."""
    seed: int
    summary: str | None
    """What was read from the workload's file."""
    risk: float
    """1 − `target`, with the digits that a float so close to 1 loses."""
    is_rare: bool = False
    """Whether the answer comes from rare-event estimates, because plain trials cannot reach the target."""
    problem: str | None = None
    """Why such an estimate gave no number, if one did not."""

    @property
    def messages_per_node(self) -> Needed:
        """The mean number of messages on a node, p m."""
        p = self.needed if self.p is None else Needed(self.p, self.p, self.p)
        m = self.workload.m
        return Needed(None if p.value is None else p.value * m, p.low * m, p.high * m)

    @property
    def copies_per_message(self) -> Needed:
        """The mean number of nodes that hold a message, n p."""
        given = self.n if self.p is None else self.p
        assert given is not None
        value = None if self.needed.value is None else self.needed.value * given
        return Needed(value, self.needed.low * given, self.needed.high * given)

    @property
    def paper(self) -> float:
        """The p, or the n, at which n p^d = ln K."""
        K = self.workload.K
        inputs = self.workload.inputs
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
        notes = []
        workload = self.workload
        if self.problem:
            notes.append(
                f"a rare-event estimate failed, so the interval may run to an exact bound: {self.problem}"
            )
        enough = enough_trials(min(self.target, math.nextafter(1, 0)))
        if 0 < self.trials < enough and not self.is_rare:
            notes.append(
                "the trials are too few for this target, so the interval may run to an exact bound: "
                f"give --trials {enough} or more"
            )
        if self.confirmed is False:
            notes.append(
                "fresh trials fell short of the target: use the interval's upper end, or more trials"
            )
        unknown = Unknown(workload, self.n, self.p)
        n, p = unknown.n_and_p(self.needed.value or self.needed.low)
        outside = departures(Point(workload, min(n, MAX_NODES), p))
        if Departure.UNBOUNDED_DEGREE in outside:
            outside.remove(Departure.UNBOUNDED_DEGREE)
            least = unknown.least(hub_failure, self.risk) if self.risk or self.p else 1
            hub = f"p ≥ {least:.4g}" if self.p is None else f"n ≥ {least:,}"
            notes.append(
                f"the paper's degree bound fails: {workload.largest_degree:,} functions need one message, "
                f"which alone asks for {hub}"
            )
        if outside:
            texts = "; ".join(departure.text(workload) for departure in outside)
            notes.append(f"outside the paper's assumptions: {texts}")
        return notes

    def as_dict(self) -> dict[str, Any]:
        """What `gpuperc plan --json` prints."""
        unknown = "p" if self.p is None else "n"
        workload = self.workload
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
            "copies_per_message": asdict(self.copies_per_message),
            "confirmation": self.confirmation and asdict(self.confirmation),
            "confirmed": self.confirmed,
            "paper": {unknown: self.paper},
            "fixed": {unknown: self.fixed, "nodes_per_function": self.fixed_nodes},
            "trials": self.trials,
            "rare": self.is_rare,
            "seed": self.seed,
            "notes": self.notes,
        }
