"""One placement, solved."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import GpupercError
from ..model.limits import MAX_FUNCTIONS, MAX_SEED
from ..model.workload import Workload
from ..readers import open_workload
from ..readers.ids import some
from ..sweeps.values import integer
from .placement import Placement
from .schemes import Scheme, SchemeBuilder
from .sources import drawn_placement, given_placement
from .transfers import Transfer, transfers_of


@dataclass(frozen=True)
class Solution:
    functions: tuple[tuple[str, ...], ...]
    nodes: tuple[str, ...]
    matching: tuple[str | None, ...]
    """With nothing sent: the node of each function, for as many functions as can have one."""
    missing: tuple[str, ...]
    """The needed messages that no surviving node holds."""
    obstacle: str | None
    """Why no scheme exists, if none does. The three schemes are then None."""
    intermediate: Scheme | None
    """Each broadcast is one message's intermediate value for one function."""
    raw: Scheme | None
    """Like `coded`, it is solved only where every surviving node has capacity 1."""
    coded: Scheme | None
    notes: tuple[str, ...]
    """What was read, and what was ignored."""
    capacities: tuple[int, ...] = ()
    """How many functions each of `nodes` can compute, unless it is one of `failed`."""
    failed: tuple[str, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    """The point-to-point deliveries that `assignment` needs. Another assignment may need fewer."""
    holdings: tuple[tuple[str, ...], ...] = field(default=(), repr=False)
    """The messages on each of `nodes`, before any failure."""

    @property
    def uncovered(self) -> int:
        """Y, the functions that cannot run without a shuffle."""
        return self.matching.count(None)

    @property
    def local_share(self) -> float:
        """1 − Y/K, the share of the functions that can run with nothing sent."""
        return 1 - self.uncovered / len(self.functions)

    @property
    def assignment(self) -> tuple[str | None, ...]:
        """Each function's node in the `intermediate` scheme, or in `matching` if there is no scheme."""
        return self.intermediate.assignment if self.intermediate else self.matching


def solve(
    workload: Any,
    placement: Any = None,
    *,
    placement_header: Any = None,
    placement_columns: Any = None,
    capacity: int | str | None = None,
    failed: Any = None,
    n: int | str | None = None,
    p: float | str | None = None,
    replicas: float | str | None = None,
    memory: int | str | None = None,
    by_degree: bool = False,
    per_message: Any = None,
    node_sets: Any = None,
    seed: int | str = 0,
    encoding: str | None = None,
    **workload_options: Any,
) -> Solution:
    """Which node computes each function on one placement, and what must be sent for that.

    `workload` is a file, a graph, a list of functions or a Workload; `workload_options` are those of
    `read_workload`, or `K` for a built-in name. `placement` is a file, a DataFrame, a mapping from nodes to
    their messages, a list of such lists, or a boolean array of shape (m, n) such as `replay` gives. Without
    one, a placement on `n` nodes is drawn from `seed` and a law, which is given as it is to `Point`.
    A node computes up to `capacity` functions, and the nodes named in `failed` are lost.

    >>> answer = solve([[0, 1], [2, 3]], {"a": [1, 2], "b": [0, 3], "c": [0, 2], "d": []})
    >>> answer.uncovered, answer.raw.length, answer.coded.broadcasts
    (2, 2, (Broadcast(sender='c', messages=('0', '2')),))
    """
    seed = integer("seed", seed, 0, MAX_SEED)
    capacity = None if capacity is None else integer("capacity", capacity, 1, MAX_FUNCTIONS)
    law = _given(
        p=p,
        replicas=replicas,
        memory=memory,
        by_degree=by_degree,
        per_message=per_message,
        node_sets=node_sets,
    )
    if placement is not None and (law or n is not None):
        raise GpupercError("give either a placement, or -n and a law from which to draw one, not both")
    if "failures" in workload_options:
        raise GpupercError(
            "solve works on one placement, so it takes the lost nodes by name: give failed=[...]"
        )
    if placement is None and _given(header=placement_header, columns=placement_columns):
        raise GpupercError("--placement-header and --placement-columns apply only to a placement file")
    if isinstance(workload, str | os.PathLike) and os.path.exists(workload):
        workload_options["encoding"] = encoding
    opened, summary = open_workload(workload, seed=seed, **workload_options)
    if placement is None:
        placed = drawn_placement(opened, n, seed, law, encoding)
    else:
        placed = given_placement(
            placement, opened, header=placement_header, columns=placement_columns, encoding=encoding
        )
    notes = [*([summary] if summary else []), *placed.notes]
    if capacity and placed.capacities:
        notes.append(f"--capacity {capacity:,} takes the place of the placement's own capacities")
    if capacity or not placed.capacities:
        placed = replace(placed, capacities=(capacity or 1,) * len(placed.nodes))
    failed_nodes = [] if failed is None else placed.numbers_of(failed)
    return _solved(opened, replace(placed, notes=tuple(notes)), failed_nodes)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None and value is not False}


def _solved(workload: Workload, placement: Placement, failed: list[int]) -> Solution:
    surviving = placement.without(failed)
    assert placement.capacities and surviving.capacities
    # Only now, so that bad input is refused before numba loads.
    from ..costs.solver import CostSolver

    labels = workload.labels
    rows = zip(workload.functions.tolist(), workload.arities.tolist(), strict=True)
    functions = [row[:arity] for row, arity in rows]
    solver = CostSolver(workload, len(surviving.nodes), surviving.bits[None], surviving.capacities)
    missing = tuple(labels[message] for message in np.flatnonzero(~surviving.bits.any(axis=1)).tolist())
    solution = Solution(
        functions=tuple(tuple(labels[message] for message in function) for function in functions),
        nodes=placement.nodes,
        matching=tuple(
            surviving.nodes[node] if node >= 0 else None for node in solver.matchings()[0].tolist()
        ),
        missing=missing,
        obstacle=_obstacle(workload.K, surviving.capacities, missing, bool(failed)),
        intermediate=None,
        raw=None,
        coded=None,
        notes=placement.notes,
        capacities=placement.capacities,
        failed=tuple(placement.nodes[node] for node in failed),
        holdings=tuple(
            tuple(labels[message] for message in placement.messages_on(node))
            for node in range(len(placement.nodes))
        ),
    )
    if solution.obstacle:
        return solution
    builder = SchemeBuilder(functions, labels, surviving)
    node_of = solver.cheapest.nodes[0].tolist()
    solution = replace(
        solution,
        intermediate=builder.intermediate(node_of),
        transfers=transfers_of(builder.needs(node_of), surviving, labels),
    )
    if not solver.one_function_per_node:
        return solution
    uncoded = solver.uncoded()
    coded = solver.coded()
    coded_lower = int(coded.length[0]) if solver.is_tiny else min(int(coded.length[0]), 1)
    return replace(
        solution,
        raw=builder.scheme(uncoded.nodes[0].tolist(), uncoded.combinations(0), int(solver.raw().lower[0])),
        coded=builder.scheme(coded.nodes[0].tolist(), coded.combinations(0), coded_lower),
    )


def _obstacle(K: int, capacities: Sequence[int], missing: Sequence[str], has_failures: bool) -> str | None:
    node = "surviving node" if has_failures else "node"
    reasons = [f"no {node} holds {some(missing)} (an outage)"] if missing else []
    slots = sum(capacities)
    if slots < K and set(capacities) == {1}:
        reasons.append(f"each of the {K:,} functions needs a node of its own, out of only {slots:,}")
    elif slots < K:
        reasons.append(f"the nodes can compute only {slots:,} of the {K:,} functions")
    return ", and ".join(reasons) or None
