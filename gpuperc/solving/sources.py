"""Where the placement comes from: the user gives it, or it is drawn from a law."""

from dataclasses import replace
from typing import Any

from ..costs.limits import check_shape
from ..engine.replay import placement_bits
from ..errors import GpupercError
from ..model.limits import MAX_NODES
from ..model.point import Point
from ..model.workload import Workload
from ..readers import read_placement
from ..sweeps.one_law import law_keywords
from ..sweeps.values import integer
from .placement import Placement


def given_placement(source: Any, workload: Workload, **reader_options: Any) -> Placement:
    holdings = read_placement(source, workload, **reader_options)
    capacities = holdings.capacities and tuple(holdings.capacities[node] for node in holdings.messages)
    return replace(
        Placement.of(holdings.messages, workload), capacities=capacities or None, notes=holdings.notes
    )


def drawn_placement(
    workload: Workload, n: Any, seed: int, law: dict[str, Any], encoding: str | None
) -> Placement:
    """Trial 0 of the law alone, so that one seed gives one placement whatever the capacity and failures."""
    if n is None or not law:
        raise GpupercError(
            "give --placement FILE, or draw a placement with -n and one of --replicas, --node-sets, "
            "--memory, --per-message and -p"
        )
    point = Point(
        workload, integer("n", n, 1, MAX_NODES), seed=seed, **law_keywords(workload, encoding, **law)
    )
    check_shape(workload, point.n)
    drawn = f"drew a placement on {point.n:,} nodes: {point.law.describe(point)}, seed {seed}"
    return Placement(tuple(map(str, range(point.n))), placement_bits(point, 0), notes=(drawn,))
