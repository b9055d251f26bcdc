"""The events that become likely as replication grows, and what theory says of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from scipy import optimize

from ..counts.histogram import Histogram
from . import theory
from .pooling import PointCounts
from .sizes import Size

NO_SHUFFLE = "no shuffle"
GREEDY = "greedy success"
COVERAGE = "full coverage"
NO_OUTAGE = "no outage"
FIXED = "fixed assignment"

_STATISTIC = {NO_SHUFFLE: "uncovered", GREEDY: "greedy", COVERAGE: "isolated", NO_OUTAGE: "missing"}


@dataclass(frozen=True)
class Event:
    """That one statistic is 0 at one size."""

    name: str
    size: Size
    fixed_nodes: int | None = None

    def histogram(self, counts: PointCounts) -> Histogram | None:
        if self.fixed_nodes:
            return counts.fixed.get(self.fixed_nodes, {}).get("fixed_uncovered")
        return counts.histograms.get(_STATISTIC[self.name])

    @property
    def parameter(self) -> str:
        """What is varied to bring the event about."""
        assert self.size.setting.parameter is not None
        return self.size.setting.parameter

    @property
    def inputs(self) -> int:
        """The power of p that the event depends on."""
        return 1 if self.name == NO_OUTAGE else self.size.inputs

    @property
    def impossible(self) -> bool:
        return self.name in (NO_SHUFFLE, GREEDY) and self.size.slots < self.size.K

    @property
    def paper(self) -> float | None:
        size = self.size
        if not size.is_the_papers:
            return None
        if self.name == NO_OUTAGE:
            return math.log(size.workload.m) / size.n
        if self.fixed_nodes and size.inputs == 2:
            return theory.paper_fixed_threshold(size.K, self.fixed_nodes)
        return size.paper_threshold if self.name == NO_SHUFFLE else None

    def exact(self, level: float) -> float | None:
        """The p at which the event has this probability, where its law is known."""
        law = self._law()
        if law is None or self.impossible or not self.size.is_the_papers:
            return None
        return float(optimize.brentq(lambda p: law(p) - level, 0, 1, xtol=1e-18, rtol=1e-13))

    def limit(self, level: float) -> float | None:
        """Where the limit of large K puts that p."""
        size = self.size
        if not size.has_limit or self.impossible or self.name in (NO_OUTAGE, FIXED):
            return None
        if self.name == GREEDY:
            covering = math.log(size.K) / (1 - size.K / size.n) if size.n > size.K and level == 0.5 else 0
        else:
            # At K = n a node that covers nothing is as fatal as a function that no node covers.
            hazards = 2 * size.K if self.name == NO_SHUFFLE and size.n == size.K else size.K
            covering = math.log(hazards) - math.log(-math.log(level))
        return (covering / size.n) ** (1 / size.inputs) if 0 < covering < size.n else None

    def guess(self, level: float) -> float:
        """Where to look for that p: the exact value, or what functions that share nothing would need."""
        size = self.size
        if exact := self.exact(level):
            return exact
        if self.name == GREEDY:
            return optimize.brentq(lambda p: self._greedy_law(p) - level, 0, 1)
        # The holders of a message must be at least as many as the functions that need it.
        degree = size.workload.largest_degree if self.name == NO_SHUFFLE else 0
        holders = (degree + math.sqrt(degree) * (4 * level - 2)) / size.n
        covering = theory.fixed_threshold(size.K, size.n, size.inputs, level)
        return min(max(self.limit(level) or covering, holders), 1.0)

    def _greedy_law(self, p: float) -> float:
        return theory.greedy_success_probability(self.size.K, self.size.n, p, self.size.inputs)

    def _law(self) -> Callable[[float], float] | None:
        size = self.size

        def all_covered(p: float) -> float:
            nodes = self.fixed_nodes or size.n
            return math.prod(theory.coverage_probability(K, nodes, p, d) for d, K in size.arities.items())

        if self.name == NO_OUTAGE:
            return lambda p: 1 - theory.outage_probability(size.workload.m, size.n, p)
        if self.name == FIXED or size.K == 1 or (self.name == COVERAGE and size.disjoint):
            return all_covered
        if self.name == GREEDY and size.disjoint and len(size.arities) == 1:
            return self._greedy_law
        return None


def events_of(size: Size, grid: list[PointCounts]) -> list[Event]:
    """The events other than no shuffle that these counts measure."""
    events = [Event(name, size) for name in (GREEDY, COVERAGE, NO_OUTAGE)]
    events += [Event(FIXED, size, nodes) for nodes in sorted({C for counts in grid for C in counts.fixed})]
    return [event for event in events if any(event.histogram(counts) for counts in grid)]
