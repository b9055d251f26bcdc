"""A size is one workload on n nodes in one setting. A series is sizes that can be compared as K grows."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..model.assumptions import Departure, breaks_degree_bound, departures, paper_threshold
from ..model.point import Point
from ..model.workload import BuiltInWorkload, Workload
from . import theory
from .law_theory import functions_by_inputs
from .settings import Setting

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)

Amount = Any
"""A value of p, replicas or memory. It is None at a point whose law has no such parameter."""

# Sizes whose n/K differ by less than this share belong to one series.
_SAME_RATIO = 0.03


@dataclass(frozen=True)
class Size:
    workload: Workload
    n: int
    setting: Setting
    name: str = field(compare=False)
    """The workload's family, and a number where that does not tell two workloads apart."""
    example: Point = field(compare=False, repr=False)
    """Any one point of this size."""

    @staticmethod
    def of(point: Point, name: str | None = None) -> "Size":
        return Size(point.workload, point.n, Setting.of(point), name or family_of(point.workload), point)

    def holds(self, point: Point) -> bool:
        return self == Size.of(point)

    @property
    def K(self) -> int:
        return self.workload.K

    @property
    def inputs(self) -> int:
        return self.workload.inputs

    @property
    def capacity(self) -> int:
        return self.example.capacity

    @property
    def failures(self) -> int:
        return self.example.failures

    @property
    def slots(self) -> int:
        return self.example.slots

    @property
    def family(self) -> str:
        return family_of(self.workload)

    @property
    def disjoint(self) -> bool:
        return self.workload.largest_degree == 1

    @property
    def is_the_papers(self) -> bool:
        """If not, none of the paper's formulas, limits or claims applies."""
        return self.setting.is_the_papers

    @cached_property
    def arities(self) -> dict[int, int]:
        """How many functions have each number of inputs."""
        return functions_by_inputs(self.workload)

    @property
    def has_limit(self) -> bool:
        """Whether the limits for disjoint functions apply. A user's graph belongs to no known sequence."""
        bounded = isinstance(self.workload, BuiltInWorkload) and not breaks_degree_bound(self.workload)
        return self.is_the_papers and self.K > 1 and len(self.arities) == 1 and (self.disjoint or bounded)

    @cached_property
    def departures(self) -> list[Departure]:
        return departures(self.example)

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(self.example.caveats)

    @property
    def paper_threshold(self) -> float:
        return paper_threshold(self.K, self.n, self.inputs)

    def covering_nodes(self, p: theory.Floats) -> theory.Floats:
        """np^d, the mean number of nodes that cover a function."""
        return self.n * p**self.inputs

    def mean_isolated(self, p: float) -> float:
        """E Z in the paper's model."""
        return float(sum(K * theory.isolated_probability(self.n, p, d) for d, K in self.arities.items()))

    @property
    def dimensions(self) -> str:
        return f"{self.name}, K = {self.K:,}, n = {self.n:,}"

    def __str__(self) -> str:
        return ", ".join([self.dimensions, *self.setting.words])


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

    @property
    def capacity(self) -> int:
        return self.size.capacity

    @property
    def failures(self) -> int:
        return self.size.failures


@dataclass(frozen=True)
class AtPoint(AtSize):
    """Something measured at one size and one amount of replication."""

    p: Amount
    replicas: Amount = field(default=None, kw_only=True)
    memory: Amount = field(default=None, kw_only=True)

    @property
    def amount(self) -> Amount:
        """Whichever of `p`, `replicas` and `memory` the point has."""
        parameter = self.size.setting.parameter
        return None if parameter is None else getattr(self, parameter)

    @property
    def model(self) -> str:
        """The amount and the setting, in words."""
        setting = self.size.setting
        amount = [] if self.amount is None else [setting.amount_text(self.amount)]
        return ", ".join([*amount, *setting.details])


Measured = TypeVar("Measured", bound=AtSize)


def place(item: AtSize) -> str:
    """Where something was measured, in words."""
    return f"{item.size.dimensions}, {item.model}" if isinstance(item, AtPoint) else str(item.size)


def of_the_papers_model(items: Iterable[Measured]) -> list[Measured]:
    return [item for item in items if item.size.is_the_papers]


def family_of(workload: Workload) -> str:
    if isinstance(workload, BuiltInWorkload) and workload.inputs != 2:
        return f"{workload.name} (d = {workload.inputs})"
    return workload.name


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    """The items under each key, in the order in which the keys first appear."""
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def nearly_equal_groups(items: Iterable[T], key: Callable[[T], float], tolerance: float) -> list[list[T]]:
    """Groups whose keys lie within a relative tolerance of the group's smallest."""
    groups: list[list[T]] = []
    for item in sorted(items, key=key):
        if not groups or key(item) > key(groups[-1][0]) * (1 + tolerance):
            groups.append([])
        groups[-1].append(item)
    return groups


def series_of(items: Iterable[Measured]) -> dict[str, list[Measured]]:
    """Items by workload, setting and n/K, under a name for each series, in order of size.

    Sizes whose n/K no other K shares form one series together, but K = n has another limit and stays apart.
    """

    def kind(item: Measured) -> tuple[str, Setting, int, int]:
        return item.size.family, item.size.setting, item.size.inputs, int(np.sign(item.K - item.n))

    found: dict[str, list[Measured]] = {}
    for (family, setting, inputs, _), members in grouped(items, kind).items():
        groups = nearly_equal_groups(members, lambda item: item.n / item.K, _SAME_RATIO)
        alone = [group for group in groups if len({item.K for item in group}) == 1]
        if len({group[0].K for group in alone}) > 1:
            groups = [group for group in groups if group not in alone]
            groups.append([item for group in alone for item in group])
        for group in groups:
            group.sort(key=lambda item: (item.K, item.n))
            name = ", ".join([family, _ratio_name(group), *setting.words])
            while name in found:
                name += f", d = {inputs}"
            found[name] = group
    return found


def _ratio_name(group: list[Measured]) -> str:
    ratios = [item.n / item.K for item in group]
    if set(ratios) == {1}:
        return "n = K"
    if math.isclose(min(ratios), max(ratios), rel_tol=_SAME_RATIO):
        return f"n = {ratios[-1]:.5g}K" if ratios[-1] > 1 else f"K = {1 / ratios[-1]:.5g}n"
    return f"n = {min(ratios):.3g}K to {max(ratios):.3g}K"
