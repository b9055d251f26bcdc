"""One given placement, solved."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import GpupercError
from ..model.workload import Workload
from ..readers import open_workload
from .placement import placement_of, some
from .placement_file import read_placement
from .schemes import Namer, Scheme

if TYPE_CHECKING:
    from ..costs.solver import CostSolver


@dataclass(frozen=True)
class Solution:
    functions: tuple[tuple[str, ...], ...]
    nodes: tuple[str, ...]
    matching: tuple[str | None, ...]
    """With nothing sent: the node of each function, for as many functions as can have one."""
    missing: tuple[str, ...]
    """The needed messages that no node holds."""
    obstacle: str | None
    """Why no scheme exists, if none does. The three schemes are then None."""
    intermediate: Scheme | None
    """Each broadcast is one message's intermediate value for one function."""
    raw: Scheme | None
    coded: Scheme | None
    notes: tuple[str, ...]
    """What was read, and what was ignored."""

    @property
    def uncovered(self) -> int:
        """Y, the functions that cannot run without a shuffle."""
        return self.matching.count(None)


def solve(
    workload: Any, placement: Any, *, placement_header: Any = None, **workload_options: Any
) -> Solution:
    """Who computes what on one placement, and the broadcasts that this needs.

    `workload` is a file, a graph, a list of functions or a Workload; `workload_options` are those of
    `read_workload`, or `K` for a built-in name. `placement` is a file, a mapping from nodes to their
    messages, a list of such lists, or a boolean array of shape (m, n) such as `replay` gives.

    >>> answer = solve([[0, 1], [2, 3]], {"a": [1, 2], "b": [0, 3], "c": [0, 2], "d": []})
    >>> answer.uncovered, answer.raw.length, answer.coded.broadcasts
    (2, 2, (Broadcast(sender='c', messages=('0', '2')),))
    """
    workload, summary = open_workload(workload, **workload_options)
    if isinstance(placement, str | os.PathLike):
        placement = read_placement(placement, workload, placement_header)
    elif placement_header is None:
        placement = placement_of(placement, workload)
    else:
        raise GpupercError("placement_header applies only to a placement file")
    # Only now, so that bad input is refused before numba loads.
    from ..costs.solver import CostSolver

    labels, nodes = workload.labels, placement.nodes
    functions = [
        row[:arity] for row, arity in zip(workload.functions.tolist(), workload.arities, strict=True)
    ]
    shuffles = CostSolver(workload, len(nodes), placement.bits[None])
    missing = tuple(labels[message] for message in np.flatnonzero(~placement.bits.any(axis=1)))
    obstacle = _obstacle(workload, len(nodes), missing)
    intermediate = raw = coded = None
    if not obstacle:
        intermediate, raw, coded = _schemes(shuffles, Namer(functions, labels, placement))
    return Solution(
        functions=tuple(tuple(labels[message] for message in function) for function in functions),
        nodes=nodes,
        matching=tuple(nodes[node] if node >= 0 else None for node in shuffles.matchings()[0]),
        missing=missing,
        obstacle=obstacle,
        intermediate=intermediate,
        raw=raw,
        coded=coded,
        notes=((summary,) if summary else ()) + placement.notes,
    )


def _obstacle(workload: Workload, n: int, missing: Sequence[str]) -> str | None:
    reasons = [f"no node holds {some(missing)} (an outage)"] if missing else []
    if n < workload.K:
        reasons.append(f"each of the {workload.K:,} functions needs a node of its own, out of only {n:,}")
    return ", and ".join(reasons) or None


def _schemes(shuffles: "CostSolver", namer: Namer) -> tuple[Scheme, Scheme, Scheme]:
    uncoded, coded = shuffles.uncoded(), shuffles.coded()
    length = int(coded.length[0])
    return (
        namer.intermediate(shuffles.cheapest.nodes[0].tolist()),
        namer.scheme(uncoded.nodes[0].tolist(), uncoded.combinations(0), int(shuffles.raw().lower[0])),
        namer.scheme(
            coded.nodes[0].tolist(), coded.combinations(0), length if shuffles.is_tiny else min(length, 1)
        ),
    )
