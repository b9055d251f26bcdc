"""The rates and means of one point, and what its shuffles cost."""

from dataclasses import dataclass

from ..counts.histogram import Histogram
from . import theory
from .intervals import Estimate, Rate, mean_of, ratio
from .pooling import Counts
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

    @property
    def shuffle(self) -> Rate | None:
        """A shuffle is needed, and no outage makes it impossible."""
        return self.no_shuffle.complement().without(self.outage) if self.outage else None


def summary_of(size: Size, counts: Counts) -> PointSummary:
    histograms = counts.histograms
    setting = size.covering_nodes(counts.p), size.K / size.n

    def share(name: str) -> Estimate:
        return mean_of(histograms[name], size.K).scaled(1 / size.K)

    return PointSummary(
        size,
        p=counts.p,
        no_shuffle=_zeros(histograms["uncovered"]),
        outage=_zeros(histograms["missing"]).complement() if "missing" in histograms else None,
        uncovered_share=share("uncovered"),
        uncovered_share_limit=theory.uncovered_share_limit(*setting) if size.has_limit else None,
        greedy_share=share("greedy"),
        greedy_share_limit=theory.greedy_share_limit(*setting) if size.has_limit else None,
        fixed=tuple(_fixed(size, counts.p, nodes, fixed) for nodes, fixed in counts.fixed.items()),
        flexible=_flexible(size, counts) if counts.cost_trials else None,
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


def _flexible(size: Size, counts: Counts) -> FlexibleCosts:
    def broadcasts(cost: str, statistic: str) -> Broadcasts | None:
        if cost not in counts.cost_trials:
            return None
        counted = counts.histograms.get(statistic, Histogram()).total
        return Broadcasts(_mean(size, counts.histograms, statistic), counted, counts.cost_trials[cost])

    intermediate, coded = broadcasts("intermediate", "intermediate"), broadcasts("coded", "coded")
    lower, upper = broadcasts("raw", "raw_lower"), broadcasts("raw", "raw_upper")
    unsettled = lower.counted - counts.histograms.get("raw", Histogram()).total if lower else 0
    # Functions that share no message have T = T′.
    uncoded = lower or (intermediate if size.disjoint else None)
    return FlexibleCosts(intermediate, lower, upper, unsettled, coded, _ratio(coded, uncoded))


def _ratio(above: Broadcasts | None, below: Broadcasts | None) -> Estimate | None:
    if not (above and above.mean and below and below.mean and below.mean.low > 0):
        return None
    # An uncoded scheme is a coded one too, so the best code is never longer.
    return ratio(above.mean, below.mean).map(lambda share: min(share, 1))
