"""A small point that runs the same machine code as a large one, for the CPU to check in its place."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from ...errors import GpupercError
from ...model.laws import PerMessage
from ...model.point import Point
from ...model.workload import Workload
from .shapes import LaunchConfig, Limits, resident_blocks
from .source import build_for

# The numbers of functions to try. The second serves builds that are chosen only for many nodes.
SIZES = (256, 2048)
FEWEST_SLOTS_PER_FUNCTION = 0.75
MOST_SLOTS_PER_FUNCTION = 4
MOST_FAILURES = 2


def smaller_case(point: Point, config: LaunchConfig, limits: Limits) -> Point | None:
    """It keeps the point's law and, where it can, its slots per function and its mean row length."""
    build = build_for(point, config)
    row_length = point.n * point.law.cover_probability(point)
    # A build may suit only sparse placements, or only dense ones.
    for K, length in product(SIZES, (row_length, 0, math.inf)):
        with suppress(GpupercError):
            smaller = _shrunk(point, min(K, point.K), length)
            if resident_blocks(smaller, limits, config) and build_for(smaller, config) == build:
                return smaller
    return None


def _shrunk(point: Point, K: int, row_length: float) -> Point:
    workload = _small_workload(point.workload, K)
    slots_per_function = min(max(point.slots / point.K, FEWEST_SLOTS_PER_FUNCTION), MOST_SLOTS_PER_FUNCTION)
    # Rounding must not change whether the functions outnumber the slots.
    rounded = math.floor if point.slots < point.K else math.ceil
    slots = max(1, min(point.slots, rounded(K * slots_per_function)))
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
        fixed_nodes=max(1, min(point.fixed_nodes, n // K)),
        **_law_values(point, workload.m, n, row_length),
    )


def _small_workload(workload: Workload, K: int) -> Workload:
    """It has the same shortest and longest functions, and shares messages if the original does."""
    is_shared = workload.largest_degree > 1
    if workload.fewest_inputs == workload.inputs and not is_shared:
        return Workload.built_in("disjoint", K, workload.inputs)
    if workload.fewest_inputs == workload.inputs == 2:
        return Workload.built_in("cycle", K)
    stride = 1 if is_shared else workload.inputs
    lengths = np.resize([workload.fewest_inputs, workload.inputs], K).tolist()
    return Workload.of([range(k * stride, k * stride + length) for k, length in enumerate(lengths)])


def _law_values(point: Point, m: int, n: int, row_length: float) -> dict[str, Any]:
    """The law's parameter, for m messages on n nodes."""
    if point.critical:
        return {}
    share = min(row_length / n, 0.5) ** (1 / point.workload.inputs)
    copies = max(1, round(share * n))
    if point.per_message is not None:
        # Every other message has a slightly lower p, or one copy fewer.
        is_odd = np.arange(m) % 2
        table = share * (1 - is_odd / 8) if point.per_message.kind == "p" else copies - is_odd
        return {"per_message": PerMessage(point.per_message.kind, table)}
    values = {
        "p": share,
        "replicas": copies,
        "memory": max(1, round(share * m)),
        "node_sets": f"ring:{copies}",
    }
    return {name: value for name, value in values.items() if name == point.law.parameter}
