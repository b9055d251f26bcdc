"""A size is one workload on n nodes, and a series is sizes that can be compared as K grows."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..model.point import Point, breaks_degree_bound, paper_threshold
from ..model.workload import BuiltInWorkload, Workload
from . import theory

T = TypeVar("T")


@dataclass(frozen=True)
class Size:
    workload: Workload
    n: int
    name: str = field(compare=False)
    """The family, and a number where that does not tell two workloads apart."""

    @property
    def K(self) -> int:
        return self.workload.K

    @property
    def inputs(self) -> int:
        return self.workload.inputs

    @property
    def family(self) -> str:
        return family_of(self.workload)

    @property
    def disjoint(self) -> bool:
        return self.workload.largest_degree == 1

    @cached_property
    def arities(self) -> dict[int, int]:
        """How many functions have each number of inputs."""
        if self.workload.fewest_inputs == self.inputs:
            return {self.inputs: self.K}
        return {d: count for d, count in enumerate(np.bincount(self.workload.arities).tolist()) if count}

    @property
    def has_limit(self) -> bool:
        """Whether the limits for disjoint functions apply. A user's graph belongs to no known sequence."""
        bounded = isinstance(self.workload, BuiltInWorkload) and not breaks_degree_bound(self.workload)
        return self.K > 1 and len(self.arities) == 1 and (self.disjoint or bounded)

    @cached_property
    def caveats(self) -> tuple[str, ...]:
        return tuple(Point(self.workload, self.n, 0.5).caveats)

    @property
    def paper_threshold(self) -> float:
        return paper_threshold(self.K, self.n, self.inputs)

    def covering_nodes(self, p: theory.Floats) -> theory.Floats:
        """np^d, the mean number of nodes that cover a function."""
        return self.n * p**self.inputs

    def mean_isolated(self, p: float) -> float:
        return float(sum(K * theory.isolated_probability(self.n, p, d) for d, K in self.arities.items()))

    def __str__(self) -> str:
        return f"{self.name}, K = {self.K:,}, n = {self.n:,}"


@dataclass(frozen=True)
class AtSize:
    """Something measured at one size."""

    size: Size

    @property
    def workload(self) -> str:
        return self.size.name

    @property
    def K(self) -> int:
        return self.size.K

    @property
    def n(self) -> int:
        return self.size.n


@dataclass(frozen=True)
class AtPoint(AtSize):
    """Something measured at one size and one p."""

    p: float


Measured = TypeVar("Measured", bound=AtSize)


def family_of(workload: Workload) -> str:
    if isinstance(workload, BuiltInWorkload) and workload.inputs != 2:
        return f"{workload.name} (d = {workload.inputs})"
    return workload.name


def clusters(items: Iterable[T], key: Callable[[T], float], tolerance: float) -> list[list[T]]:
    """Groups whose keys lie within a relative tolerance of the group's smallest."""
    groups: list[list[T]] = []
    for item in sorted(items, key=key):
        if not groups or key(item) > key(groups[-1][0]) * (1 + tolerance):
            groups.append([])
        groups[-1].append(item)
    return groups


def series_of(items: Iterable[Measured]) -> dict[str, list[Measured]]:
    """Items by workload and by n/K, under a name for each series, in order of size.

    Sizes whose n/K no other K shares form one series together, but K = n has another limit and stays apart.
    """
    families: dict[tuple[str, int, int], list[Measured]] = defaultdict(list)
    for item in items:
        families[item.size.family, item.size.inputs, int(np.sign(item.K - item.n))].append(item)
    found: dict[str, list[Measured]] = {}
    for (family, inputs, side), members in families.items():
        groups = clusters(members, lambda item: item.n / item.K, 0.03)
        alone = [group for group in groups if len({item.K for item in group}) == 1]
        if len({group[0].K for group in alone}) > 1 and len(alone) > 1:
            groups = [group for group in groups if group not in alone]
            groups.append([item for group in alone for item in group])
        for group in groups:
            group.sort(key=lambda item: (item.K, item.n))
            name = f"{family}, {_ratio_name(group, side)}"
            found[f"{name}, d = {inputs}" if name in found else name] = group
    return found


def _ratio_name(group: list[Measured], side: int) -> str:
    ratios = [item.n / item.K for item in group]
    if side == 0:
        return "n = K"
    if math.isclose(min(ratios), max(ratios), rel_tol=0.03):
        return f"n = {ratios[-1]:.5g}K"
    return f"n = {min(ratios):.3g}K to {max(ratios):.3g}K"
