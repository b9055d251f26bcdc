"""`plan`: reads what is given, and works out which question that asks."""

import os
from dataclasses import replace
from typing import Any

from ..backends import open_backends
from ..engine.trials import MAX_THREADS
from ..errors import GpupercError
from ..machine import available_cores
from ..model.limits import MAX_FUNCTIONS, MAX_NODES, MAX_SEED
from ..model.parameters import probability
from ..model.point import Point
from ..readers import open_workload
from ..sweeps.one_law import law_keywords
from ..sweeps.values import integer, number
from .bernoulli import plan_bernoulli
from .bernoulli_plan import Plan
from .cluster import ClusterPlan, describe_layout, least_capacity, least_replicas, least_room
from .layouts import Comparison, measuring_trials
from .layouts import compare as compare_layouts
from .steps import MOST_TRIALS, Trials
from .tails import Unknown
from .target import Target

_USUAL_REPLICAS = 3


def plan(
    workload: Any,
    target: float | str | None = None,
    *,
    n: int | str | None = None,
    p: float | str | None = None,
    local_share: float | str | None = None,
    capacity: int | str | None = None,
    failures: int | str | None = None,
    replicas: float | str | None = None,
    by_degree: bool = False,
    node_sets: Any = None,
    memory: int | str | None = None,
    per_message: Any = None,
    compare: bool = False,
    K: int | str | None = None,
    trials: int | str | None = None,
    seed: int | str = 0,
    backend: str = "auto",
    threads: int | str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
    **workload_options: Any,
) -> Plan | ClusterPlan | Comparison:
    """What it takes to avoid a shuffle with chance `target`, 0.99 by default, or to reach a `local_share`.

    With only `n`, it finds the least p, and with only `p` the least n. With `n` and any of `capacity`,
    `failures`, `by_degree` and `local_share`, it finds the least replicas. With `n` and a law, such as
    `replicas` or `node_sets`, it finds the least capacity, or measures the `capacity` that is given.
    `compare` measures several layouts side by side.

    `workload` is a file, a built-in name with `K`, a NetworkX graph, an array or a Workload, and
    `workload_options` are those of `read_workload`. A target that cannot be met raises GpupercError with
    the reason. Progress goes to stderr unless `quiet`.

    >>> plan("cycle", 0.99, K=10, p=1).needed
    Needed(value=10, low=10, high=10)
    """
    law = {"replicas": replicas, "node_sets": node_sets, "memory": memory, "per_message": per_message}
    cluster_options = [local_share, capacity, failures, *law.values()]
    is_cluster = compare or by_degree or any(option is not None for option in cluster_options)
    if is_cluster and n is None:
        raise GpupercError(
            "a plan with replicas, capacity, failures or a local share needs -n, the node count"
        )
    if not is_cluster and (n is None) == (p is None):
        raise GpupercError("give either -n, to find the p that is needed, or -p, to find the node count")
    wanted = Target.of(target, local_share)
    seed = integer("seed", seed, 0, MAX_SEED)
    nodes = None if n is None else integer("n", n, 1, MAX_NODES)
    share = None if p is None else probability(float(number("p", p)))
    capacity = None if capacity is None else integer("capacity", capacity, 1, MAX_FUNCTIONS)
    failures = 0 if failures is None else integer("failures", failures, 0, MAX_NODES)
    count = None if trials is None else integer("trials", trials, 1, MOST_TRIALS)
    threads = available_cores() if threads is None else integer("threads", threads, 1, MAX_THREADS)
    K = None if K is None else integer("K", K, 1, MAX_FUNCTIONS)
    # The encoding may be meant for the file of a law, beside a workload that is no file.
    if (node_sets is None and per_message is None) or _is_file(workload):
        workload_options["encoding"] = encoding
    opened, summary = open_workload(workload, K, seed, **workload_options)
    if backend != "auto":
        open_backends(backend)  # an exact answer runs no trial that would refuse it
    fresh = Trials(opened, seed=seed, backend=backend, threads=threads, quiet=quiet)
    if summary:
        fresh.tell(summary)
    if not is_cluster:
        return replace(plan_bernoulli(fresh, Unknown(opened, nodes, share), wanted, count), summary=summary)

    assert nodes is not None
    law = law_keywords(opened, encoding, p=share, **law)
    is_measured = compare or (bool(law) and capacity is not None)
    if is_measured and (target is not None or local_share is not None):
        raise GpupercError(
            "--compare, or a layout with --capacity, leaves nothing to find, so it takes no target: "
            "leave out --target and --local-share, or what is to be found"
        )
    notes = []
    if capacity is None and (compare or not law):
        capacity = -(-opened.K // max(nodes - failures, 1))
        notes.append(
            f"the capacity is {capacity:,}, the least that has room for all functions; --capacity sets it"
        )
    cluster = Point(opened, nodes, seed=seed, replicas=1, capacity=capacity or 1, failures=failures)
    if capacity and cluster.slots < cluster.K:
        notes.append(
            f"the job does not fit in one round: {cluster.slots:,} slots for {cluster.K:,} functions. "
            f"--capacity {least_room(cluster):,} has room for all"
        )
    found: ClusterPlan | Comparison
    if compare:
        found = _comparison(fresh, cluster, law, count)
    elif not law:
        found = least_replicas(fresh, replace(cluster, by_degree=by_degree), wanted, count)
    else:
        point = replace(cluster, **{"replicas": None, "by_degree": by_degree, **law})
        found = (
            describe_layout(fresh, point, count)
            if is_measured
            else least_capacity(fresh, point, wanted, count)
        )
    return replace(found, summary=summary, notes=(*notes, *found.notes))


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isfile(source)


def _comparison(trials: Trials, cluster: Point, law: dict[str, Any], count: int | None) -> Comparison:
    if others := sorted(law.keys() - {"replicas", "node_sets"}):
        raise GpupercError(
            f"--compare takes --replicas and --node-sets, but not {others[0].replace('_', '-')}"
        )
    random = replace(cluster, replicas=law.get("replicas", min(_USUAL_REPLICAS, cluster.n)))
    extra = replace(cluster, replicas=None, node_sets=law["node_sets"]) if "node_sets" in law else None
    count = count or measuring_trials(cluster.workload, cluster.n)
    layouts, notes = compare_layouts(trials, random, extra, count)
    return Comparison(
        workload=cluster.workload,
        n=cluster.n,
        capacity=cluster.capacity,
        failures=cluster.failures,
        layouts=tuple(layouts),
        trials=count,
        seed=trials.seed,
        summary=None,
        notes=tuple(notes),
    )
