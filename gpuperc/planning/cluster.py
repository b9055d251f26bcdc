"""Plans for a cluster of n nodes: the least replicas for a capacity, or the least capacity for a layout."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..analysis.intervals import ALPHA
from ..analysis.law_theory import functions_by_inputs
from ..analysis.placement_theory import isolated_with_replicas
from ..errors import GpupercError
from ..model.point import Point
from ..model.workload import Workload
from .layouts import Layout, measure, measuring_trials, seconds_per_trial
from .search import Needed
from .steps import LONGEST_SECONDS, Trials, two_digits
from .target import Target, local_share_of
from .whole_search import WholeSearch, first_true, trials_to_show

# How often the rarer outcome is due in a test. Fewer seldom tell one value from the next.
_RARER_OUTCOMES = 20


@dataclass(frozen=True)
class ClusterPlan:
    workload: Workload
    target: Target | None
    """None if both the layout and the capacity were given, so that there was nothing to find."""
    solved_for: str | None
    """Either replicas or capacity."""
    needed: Needed | None
    layout: Layout
    """What fresh trials gave at `needed.value`, or at `needed.low` if there is no estimate."""
    trials: int
    """The most trials of one step."""
    seed: int
    summary: str | None = None
    """What was read from the workload's file."""
    notes: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """What `gpuperc plan --json` prints."""
        point = self.layout.point
        target = self.target
        return {
            "workload": self.workload.name,
            "summary": self.summary,
            "K": point.K,
            "m": point.m,
            "target": None if target is None or target.chance is None else float(target.chance),
            "target_local_share": None if target is None else float(target.local_share),
            "solved_for": self.solved_for,
            "replicas": point.replicas,
            "by_degree": point.by_degree,
            "capacity": point.capacity,
            "failures": point.failures,
            **({self.solved_for: asdict(self.needed)} if self.solved_for and self.needed else {}),
            **self.layout.as_dict(),
            "trials": self.trials,
            "seed": self.seed,
            "notes": list(self.notes),
        }


def describe_layout(trials: Trials, point: Point, count: int | None) -> ClusterPlan:
    count = count or measuring_trials(point.workload, point.n)
    trials.warn_of_cost(point, count, steps=1)
    layout = measure(trials, point.law.describe(point), point, count)
    return ClusterPlan(point.workload, None, None, None, layout, count, trials.seed)


def least_replicas(trials: Trials, cluster: Point, target: Target, count: int | None) -> ClusterPlan:
    """`cluster` has every parameter but the replicas."""
    wanted = target.local_functions(cluster.K)
    if cluster.slots < wanted:
        raise GpupercError(
            f"the target cannot be met: {wanted:,} functions must run locally, and {cluster.survivors:,} "
            f"nodes of capacity {cluster.capacity:,} compute only {cluster.slots:,}: "
            f"give --capacity {-(-wanted // cluster.survivors):,} or more"
        )
    count = count or _default_trials(cluster, target)
    notes = []
    if count < trials_to_show(target):
        notes.append(f"{_too_few(count, target)}, so the interval's upper end is every node")
        trials.tell(f"{_too_few(count, target)}. They can give a lower bound.")

    def point_at(replicas: int) -> Point:
        return replace(cluster, replicas=replicas)

    # With a copy on every node any function runs anywhere, so n replicas are enough.
    search = WholeSearch(trials, target, "replicas", point_at, count)
    needed = search.least(_fewest_replicas(cluster, target), cluster.n)
    point = point_at(int(needed.value or needed.low))
    layout = measure(trials, point.law.describe(point), point, _fresh_trials(point, count))
    return ClusterPlan(
        point.workload, target, "replicas", needed, layout, count, trials.seed, notes=tuple(notes)
    )


def least_capacity(trials: Trials, cluster: Point, target: Target, count: int | None) -> ClusterPlan:
    """`cluster` has every parameter but the capacity."""
    count = count or _default_trials(cluster, target)
    if count < trials_to_show(target):
        raise GpupercError(f"the target cannot be settled: {_too_few(count, target)}")

    def point_at(capacity: int) -> Point:
        return replace(cluster, capacity=capacity)

    K = cluster.K
    name = cluster.law.describe(cluster)
    search = WholeSearch(trials, target, "capacity", point_at, count)
    unlimited = search.test(K)
    if unlimited.is_too_small:
        uncovered = trials.count(point_at(K), min(count, 100)).histograms["uncovered"]
        local_share = local_share_of(uncovered, K, ALPHA)
        raise GpupercError(
            f"the target cannot be met at any capacity: with {name}, too many functions have no node that "
            f"holds all their inputs, and the mean local share is at best {local_share}. "
            "Give more copies, or a lower --local-share"
        )
    if not unlimited.is_enough:
        raise GpupercError(
            f"the target cannot be settled: with {name} and no limit on capacity, the trials give "
            f"{unlimited.estimate}, too close to {target.level:.12g}. Give more copies, or more --trials"
        )
    # The functions that are not local need slots too.
    needed = search.least(least_room(cluster), K)
    layout = measure(trials, name, point_at(int(needed.value or needed.low)), _fresh_trials(cluster, count))
    return ClusterPlan(cluster.workload, target, "capacity", needed, layout, count, trials.seed)


def least_room(cluster: Point) -> int:
    """The least capacity at which the surviving nodes can compute all the functions."""
    return -(-cluster.K // cluster.survivors)


def _default_trials(cluster: Point, target: Target) -> int:
    """They follow from the sizes alone, so that every machine gives one answer."""
    usual = measuring_trials(cluster.workload, cluster.n)
    affordable = LONGEST_SECONDS / seconds_per_trial(cluster.workload, cluster.n)
    if target.chance is None or affordable < trials_to_show(target):
        return usual
    return max(usual, two_digits(min(round(_RARER_OUTCOMES / min(target.level, target.risk)), affordable)))


def _fresh_trials(cluster: Point, count: int) -> int:
    return min(count, measuring_trials(cluster.workload, cluster.n))


def _too_few(count: int, target: Target) -> str:
    if not target.risk:
        return "no number of trials can show that a shuffle is impossible"
    return (
        f"{count:,} trials cannot show that this target is met, "
        f"which takes --trials {two_digits(4 * trials_to_show(target))} or so"
    )


def _fewest_replicas(cluster: Point, target: Target) -> int:
    """An exact lower bound, from the chance that a function has no node with all its inputs."""
    if cluster.by_degree or (target.chance is not None and target.local_share < 1):
        return 1
    workload = cluster.workload
    if target.chance is None:
        shares = {inputs: count / workload.K for inputs, count in functions_by_inputs(workload).items()}
    else:
        shares = {workload.inputs: 1.0}  # one isolated function is already a shuffle

    def may_be_enough(replicas: int) -> bool:
        isolated = math.fsum(
            share * isolated_with_replicas(cluster.n, [replicas] * inputs, cluster.failures)
            for inputs, share in shares.items()
        )
        return isolated <= target.risk * (1 + 1e-9)

    return first_true(may_be_enough, 1, 1, cluster.n)
