"""The rates and means of one point, and what its shuffles cost."""

from dataclasses import dataclass

from ..counts.histogram import Histogram
from . import placement_theory, theory
from .intervals import Estimate, Rate, mean_of, ratio
from .law_theory import cuckoo_replicas, theory_of
from .pooling import PointCounts
from .sizes import AtPoint, Size


@dataclass(frozen=True)
class FixedCosts:
    """Fixed assignment. Broadcasts are means over the `without_outage` trials."""

    fixed_nodes: int
    no_shuffle: Rate
    uncovered: Estimate
    without_outage: int
    intermediate: Estimate | None
    raw: Estimate | None
    raw_is_upper_bound: bool
    true_mean: float | None
    """With one node a function: dK(1 − p), outages included."""
    true_mean_without_outage: float | None
    paper_mean: float | None


@dataclass(frozen=True)
class Broadcasts:
    """A mean over the trials without outage, of which there were `counted` among `trials`."""

    mean: Estimate | None
    counted: int
    trials: int


@dataclass(frozen=True)
class FlexibleCosts:
    intermediate: Broadcasts | None
    raw_lower: Broadcasts | None
    raw_upper: Broadcasts | None
    """The mean of T lies from `raw_lower` to `raw_upper`, which agree when no trial is `unsettled`."""
    unsettled: int
    coded_upper: Broadcasts | None
    """The schemes that were found, so an upper bound on the optimum."""
    coded_over_uncoded_upper: Estimate | None


@dataclass(frozen=True)
class PointSummary(AtPoint):
    no_shuffle: Rate
    outage: Rate | None
    uncovered_share: Estimate
    uncovered_share_limit: float | None
    greedy_share: Estimate
    greedy_share_limit: float | None
    fixed: tuple[FixedCosts, ...]
    flexible: FlexibleCosts | None
    copies: float
    """The mean number of nodes that hold a message, before any fail."""
    local_share: Estimate
    """1 − Y/K: the share of functions that can run on a node that already holds their inputs."""
    greedy_local_share: Estimate
    local_share_bound: float | None
    """No assignment does better: an isolated function is never local, and the slots must hold the rest."""
    isolated_share: Estimate
    isolated_share_exact: float | None
    outage_exact: float | None
    cuckoo_threshold: float | None
    """The greatest K/n that needs no shuffle on many nodes, where the point is cuckoo hashing."""

    @property
    def local_share_limit(self) -> float | None:
        return None if self.uncovered_share_limit is None else 1 - self.uncovered_share_limit

    @property
    def shuffle(self) -> Rate | None:
        """A shuffle is needed, and no outage makes it impossible."""
        return self.no_shuffle.complement().without(self.outage) if self.outage else None


def summary_of(size: Size, counts: PointCounts) -> PointSummary:
    histograms = counts.histograms
    point = counts.point
    law = theory_of(point)
    load = size.K / size.n

    def share(name: str) -> Estimate:
        return mean_of(histograms[name], size.K).scaled(1 / size.K)

    uncovered_limit = greedy_limit = cuckoo_threshold = None
    if size.has_limit:
        uncovered_limit = theory.uncovered_share_limit(size.covering_nodes(point.p), load)
        greedy_limit = theory.greedy_share_limit(size.covering_nodes(point.p), load)
    elif replicas := cuckoo_replicas(point):
        uncovered_limit = placement_theory.cuckoo_uncovered_share(replicas, point.capacity, load)
        cuckoo_threshold = placement_theory.cuckoo_threshold(replicas, point.capacity)
    uncovered = share("uncovered")
    greedy = share("greedy")
    isolated = law.isolated_share(point)
    return PointSummary(
        size,
        **counts.amounts,
        no_shuffle=_zeros(histograms["uncovered"]),
        outage=_zeros(histograms["missing"]).complement() if "missing" in histograms else None,
        uncovered_share=uncovered,
        uncovered_share_limit=uncovered_limit,
        greedy_share=greedy,
        greedy_share_limit=greedy_limit,
        fixed=tuple(_fixed(size, counts.p, nodes, fixed) for nodes, fixed in counts.fixed.items()),
        flexible=_flexible(size, counts) if counts.cost_trials else None,
        copies=float(point.law.copies(point)),
        local_share=uncovered.map(lambda share: 1 - share),
        greedy_local_share=greedy.map(lambda share: 1 - share),
        local_share_bound=None if isolated is None else min(1 - isolated, size.slots / size.K),
        isolated_share=share("isolated"),
        isolated_share_exact=isolated,
        outage_exact=law.outage(point),
        cuckoo_threshold=cuckoo_threshold,
    )


def _zeros(histogram: Histogram) -> Rate:
    return Rate.of(histogram.count(0), histogram.total)


def _mean(size: Size, histograms: dict[str, Histogram], statistic: str) -> Estimate | None:
    most = size.K * size.inputs if statistic.endswith("intermediate") else size.workload.m
    return mean_of(histograms[statistic], most) if statistic in histograms else None


def _fixed(size: Size, p: float, nodes: int, histograms: dict[str, Histogram]) -> FixedCosts:
    sent = histograms.get("fixed_intermediate")
    values = sum(d * K for d, K in size.arities.items())
    return FixedCosts(
        fixed_nodes=nodes,
        no_shuffle=_zeros(histograms["fixed_uncovered"]),
        uncovered=mean_of(histograms["fixed_uncovered"], size.K),
        without_outage=sent.total if sent else 0,
        intermediate=_mean(size, histograms, "fixed_intermediate"),
        raw=_mean(size, histograms, "fixed_raw"),
        raw_is_upper_bound=nodes > 1 and not size.disjoint,
        true_mean=float(theory.fixed_intermediate_mean(values, p, 1)) if nodes == 1 else None,
        true_mean_without_outage=(
            float(theory.fixed_intermediate_mean_without_outage(values, size.n, p, 1))
            if nodes == 1 and sent
            else None
        ),
        paper_mean=(
            float(theory.paper_fixed_intermediate_mean(size.K, p))
            if nodes == 1 and list(size.arities) == [2]
            else None
        ),
    )


def _flexible(size: Size, counts: PointCounts) -> FlexibleCosts:
    def broadcasts(cost: str, statistic: str) -> Broadcasts | None:
        if cost not in counts.cost_trials:
            return None
        counted = counts.histograms.get(statistic, Histogram()).total
        return Broadcasts(_mean(size, counts.histograms, statistic), counted, counts.cost_trials[cost])

    intermediate = broadcasts("intermediate", "intermediate")
    lower = broadcasts("raw", "raw_lower")
    upper = broadcasts("raw", "raw_upper")
    coded = broadcasts("coded", "coded")
    unsettled = lower.counted - counts.histograms.get("raw", Histogram()).total if lower else 0
    # Functions that share no message have T = T′.
    uncoded = lower or (intermediate if size.disjoint else None)
    return FlexibleCosts(intermediate, lower, upper, unsettled, coded, _ratio(coded, uncoded))


def _ratio(above: Broadcasts | None, below: Broadcasts | None) -> Estimate | None:
    if not (above and above.mean and below and below.mean and below.mean.low > 0):
        return None
    # An uncoded scheme is a coded one too, so the best code is never longer.
    return ratio(above.mean, below.mean).map(lambda share: min(share, 1))
