"""A small point that runs the same machine code as a large one, for the CPU to check in its place."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import GpupercError
from ...model.laws import PerMessage
from ...model.point import Point
from ...model.workload import Workload
from .shapes import LaunchConfig, Limits, resident_blocks
from .source import build_for

MOST_FUNCTIONS = 256
MOST_SLOTS_PER_FUNCTION = 4
MOST_FAILURES = 2


def smaller_case(point: Point, config: LaunchConfig, limits: Limits) -> Point | None:
    """It keeps the point's law, its slots per function and its mean row length. None if that fails."""
    try:
        smaller = _shrunk(point)
    except GpupercError:
        return None
    fits = resident_blocks(smaller, limits, config) > 0
    return smaller if fits and build_for(smaller, config) == build_for(point, config) else None


def _shrunk(point: Point) -> Point:
    workload = _small_workload(point.workload)
    # Rounding must not change whether the functions outnumber the slots.
    rounded = math.floor if point.slots < point.K else math.ceil
    slots = max(1, rounded(workload.K * min(point.slots / point.K, MOST_SLOTS_PER_FUNCTION)))
    if point.capacity == 1:
        survivors = slots
        capacity = 1
    else:
        survivors = max(1, min(point.survivors, slots // 2))
        capacity = max(2, rounded(slots / survivors))
    failures = min(point.failures, MOST_FAILURES)
    n = survivors + failures
    return replace(
        point,
        workload=workload,
        n=n,
        capacity=capacity,
        failures=failures,
        fixed_nodes=max(1, min(point.fixed_nodes, n // workload.K)),
        **_law_values(point, workload.m, n),
    )


def _small_workload(workload: Workload) -> Workload:
    """It has the same shortest and longest functions, and shares messages if the original does."""
    K = min(workload.K, MOST_FUNCTIONS)
    is_shared = workload.largest_degree > 1
    if workload.fewest_inputs == workload.inputs and not is_shared:
        return Workload.built_in("disjoint", K, workload.inputs)
    if workload.fewest_inputs == workload.inputs == 2:
        return Workload.built_in("cycle", K)
    stride = 1 if is_shared else workload.inputs
    lengths = np.resize([workload.fewest_inputs, workload.inputs], K).tolist()
    return Workload.of([range(k * stride, k * stride + length) for k, length in enumerate(lengths)])


def _law_values(point: Point, m: int, n: int) -> dict[str, Any]:
    """The law's parameter, for m messages on n nodes."""
    if point.critical:
        return {}
    row_length = point.n * point.law.cover_probability(point)
    share = min(row_length / n, 0.5) ** (1 / point.workload.inputs)
    copies = max(1, round(share * n))
    if point.per_message is not None:
        mean = share if point.per_message.kind == "p" else copies
        # Every other message has one copy more, or a slightly higher p.
        step = share / 8 if point.per_message.kind == "p" else int(copies < n)
        return {"per_message": PerMessage(point.per_message.kind, mean + step * (np.arange(m) % 2))}
    values = {
        "p": share,
        "replicas": copies,
        "memory": max(1, round(share * m)),
        "node_sets": f"ring:{copies}",
    }
    return {name: value for name, value in values.items() if name == point.law.parameter}
