"""What is known exactly about each placement law. A law that is not in the table gets no closed form."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ..model.laws.bernoulli import Bernoulli
from ..model.laws.memory import Memory
from ..model.laws.node_sets import NodeSetLaw
from ..model.laws.replicas import Replicas
from ..model.laws.unequal_p import UnequalP
from ..model.point import Point
from ..model.workload import Workload
from . import placement_theory, theory

# Past so many kinds of function, or so many node sets, a closed form would take seconds and is left out.
_MOST_KINDS = 4_000


def _unknown(point: Point) -> None:
    return None


@dataclass(frozen=True)
class LawTheory:
    isolated_share: Callable[[Point], float | None] = _unknown
    """E Z / K: the mean share of functions that no surviving node covers."""
    outage: Callable[[Point], float | None] = _unknown
    """The chance that some message is held by no surviving node."""
    uniform_replicas: Callable[[Point], int | None] = _unknown
    """r, if every message is on that many nodes and they are chosen uniformly."""
    has_independent_nodes: bool = False
    has_independent_messages: bool = False


def theory_of(point: Point) -> LawTheory:
    return _THEORIES.get(type(point.law), LawTheory())


def cuckoo_replicas(point: Point) -> int | None:
    """r, if the point is cuckoo hashing: each function needs one message of its own, and no node fails."""
    if point.workload.inputs > 1 or point.workload.largest_degree > 1 or point.failures:
        return None
    return theory_of(point).uniform_replicas(point)


def functions_by_inputs(workload: Workload) -> dict[int, int]:
    """How many functions have each number of inputs."""
    if workload.fewest_inputs == workload.inputs:
        return {workload.inputs: workload.K}
    return {inputs: count for inputs, count in enumerate(np.bincount(workload.arities).tolist()) if count}


def _mean_over_functions(point: Point, isolated: Callable[[int], float]) -> float:
    """Where the chance depends only on a function's number of inputs."""
    counts = functions_by_inputs(point.workload)
    return float(sum(count * isolated(inputs) for inputs, count in counts.items()) / point.K)


def _of_each_input(point: Point, values: NDArray[np.number], padding: float) -> NDArray[np.number]:
    """A row for each function, with its inputs' values, and `padding` where it has fewer inputs."""
    workload = point.workload
    is_input = np.arange(workload.inputs) < workload.arities[:, None]
    return np.where(is_input, values[workload.functions], padding)


def _bernoulli_isolated(point: Point) -> float:
    p = point.law.copies(point) / point.n
    return _mean_over_functions(point, lambda inputs: theory.isolated_probability(point.survivors, p, inputs))


def _bernoulli_outage(point: Point) -> float:
    return float(theory.outage_probability(point.m, point.survivors, point.law.copies(point) / point.n))


def _unequal_p_isolated(point: Point) -> float:
    covers = _of_each_input(point, UnequalP().probabilities(point), padding=1).prod(axis=1)
    return float(theory.isolated_probability(point.survivors, covers, inputs=1).mean())


def _unequal_p_outage(point: Point) -> float:
    lost = theory.isolated_probability(point.survivors, UnequalP().probabilities(point), inputs=1)
    return float(0 - np.expm1(special.xlog1py(1, -lost).sum()))


def _uniform_replicas(point: Point) -> int | None:
    return point.law.threshold(point) or None


def _replicas_isolated(point: Point) -> float | None:
    def isolated(replicas: list[int]) -> float:
        return placement_theory.isolated_with_replicas(point.n, replicas, point.failures)

    if (uniform := _uniform_replicas(point)) is not None:
        return _mean_over_functions(point, lambda inputs: isolated([uniform] * inputs))
    rows = _of_each_input(point, point.law.tables(point)["replicas"].astype(np.int64), padding=point.n)
    kinds, counts = np.unique(np.sort(rows, axis=1), axis=0, return_counts=True)
    if len(kinds) > _MOST_KINDS:
        return None
    return float(np.average([isolated(kind) for kind in kinds.tolist()], weights=counts))


def _replicas_outage(point: Point) -> float:
    if (uniform := _uniform_replicas(point)) is not None:
        messages_with = {uniform: point.m}
    else:
        replicas, counts = np.unique(point.law.tables(point)["replicas"], return_counts=True)
        messages_with = dict(zip(replicas.tolist(), counts.tolist(), strict=True))
    return placement_theory.outage_with_replicas(point.n, messages_with, point.failures)


def _memory_isolated(point: Point) -> float:
    memory = point.law.threshold(point)
    return _mean_over_functions(
        point, lambda inputs: placement_theory.isolated_with_memory(point.survivors, point.m, memory, inputs)
    )


def _memory_outage(point: Point) -> float:
    return placement_theory.outage_with_memory(point.survivors, point.m, point.law.threshold(point))


def _node_sets_isolated(point: Point) -> float | None:
    """A function is isolated if every node that its inputs' sets have in common has failed."""
    starts, nodes = point.node_sets.arrays(point.n)
    if point.workload.inputs > 2 or len(starts) > _MOST_KINDS:
        return None
    members = sparse.csr_array((np.ones(len(nodes), np.int32), nodes, starts), (len(starts) - 1, point.n))

    def isolated(inputs: int) -> float:
        common = np.diff(starts) if inputs == 1 else (members @ members.T).toarray()
        sizes, counts = np.unique(common, return_counts=True)
        failed = [
            placement_theory.isolated_with_replicas(point.n, [size], point.failures)
            for size in sizes.tolist()
        ]
        return float(np.average(failed, weights=counts))

    return _mean_over_functions(point, isolated)


def _node_sets_outage(point: Point) -> float | None:
    starts, _ = point.node_sets.arrays(point.n)
    return 0.0 if point.failures < np.diff(starts).min() else None


_THEORIES: dict[type, LawTheory] = {
    Bernoulli: LawTheory(
        _bernoulli_isolated, _bernoulli_outage, has_independent_nodes=True, has_independent_messages=True
    ),
    UnequalP: LawTheory(
        _unequal_p_isolated, _unequal_p_outage, has_independent_nodes=True, has_independent_messages=True
    ),
    Replicas: LawTheory(
        _replicas_isolated, _replicas_outage, _uniform_replicas, has_independent_messages=True
    ),
    Memory: LawTheory(_memory_isolated, _memory_outage, has_independent_nodes=True),
    NodeSetLaw: LawTheory(_node_sets_isolated, _node_sets_outage),
}
