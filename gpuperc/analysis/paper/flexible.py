"""Section III of the paper: flexible assignment."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...terminal import counted
from .. import theory
from ..concentration import AZUMA, FLOOR_AT_ONE_COVER, FLOOR_BELOW_THRESHOLD, Concentration
from ..events import NO_OUTAGE
from ..intervals import Rate, fit_line
from ..points import PointSummary
from ..rare import RareTail
from ..scaling import alike_across_sizes, measured_series, scaling_of
from ..sizes import place, series_of
from ..thresholds import Threshold
from .claims import (
    FEWEST_TRIALS,
    Claim,
    lacks_only_bounded_degree,
    of_bound,
    of_range,
    within_assumptions,
)
from .far_tails import with_lemma_1s_far_tail

_NO_BOUND = " without a degree bound"
_WELL_COUNTED = 10


def theorem_1(thresholds: Sequence[Threshold]) -> Iterator[Claim]:
    """The limit is approached logarithmically, so the exponent need only be within 0.1 of ½."""
    prediction = "the threshold is of the order of p_th = (ln K / n)^0.5"
    tested = False
    for admitted, suffix in ((within_assumptions, ""), (lacks_only_bounded_degree, _NO_BOUND)):
        eligible = [threshold for threshold in thresholds if admitted(threshold.size)]
        series = measured_series(eligible)
        for scaling in scaling_of(eligible):
            fit = scaling.fits[0]
            largest = series[scaling.series][-1]
            if fit.power_law and largest.median:
                tested = tested or admitted is within_assumptions
                ratio = largest.median.scaled(1 / largest.size.paper_threshold)
                yield Claim(f"Theorem 1{suffix} ({scaling.series})", prediction).judged(
                    of_range(fit.power_law.slope, 0.4, 0.6),
                    f"the median's exponent over K = {scaling.K[0]:,} to {scaling.K[-1]:,}",
                    fit.power_law.slope,
                    f"at the largest K the median is {ratio} p_th",
                )
    if not tested:
        yield Claim("Theorem 1", prediction, remark="thresholds at two sizes or more")


def lemma_1(points: Sequence[PointSummary], rare: Sequence[RareTail]) -> Iterator[Claim]:
    for admitted, suffix in ((within_assumptions, ""), (lacks_only_bounded_degree, _NO_BOUND)):
        claim = Claim(f"Lemma 1{suffix}", "P(shuffle) ≤ K(1 − p²)^(n − K)", remark="a p well above p_th")
        claim = _lemma_1_by_plain_trials(claim, [point for point in points if admitted(point.size)])
        claim = with_lemma_1s_far_tail(claim, [tail for tail in rare if admitted(tail.size)])
        if claim.measured or admitted is within_assumptions:
            yield claim


class _BoundCheck(NamedTuple):
    point: PointSummary
    shuffles: Rate
    bound: float

    @property
    def slack(self) -> float:
        """The factor by which the bound surely exceeds the chance of a shuffle."""
        return self.bound / self.shuffles.high


def _lemma_1_by_plain_trials(claim: Claim, points: Sequence[PointSummary]) -> Claim:
    checks = [
        _BoundCheck(point, point.no_shuffle.complement(), bound)
        for point in points
        if (bound := float(theory.lemma_1_bound(point.K, point.n, point.p))) < 1
    ]
    if not checks:
        return claim
    broken = [check for check in checks if check.shuffles.beyond_noise().low > check.bound]
    # A bound below what the trials can resolve is neither tight nor loose.
    resolved = [check for check in checks if check.shuffles.count >= _WELL_COUNTED]
    resolved = resolved or [check for check in checks if check.bound * check.shuffles.trials > _WELL_COUNTED]
    if broken:
        shown = max(broken, key=lambda check: check.shuffles.low - check.bound)
    elif resolved:
        shown = min(resolved, key=lambda check: check.slack)
    else:
        shown = max(checks, key=lambda check: check.slack)
    decided = broken or resolved or shown.slack >= 1
    return claim.judged(
        of_bound(bool(broken), shown.slack) if decided else "not tested",
        f"P(shuffle) at {place(shown.point)}",
        shown.shuffles,
        f"the bound is {shown.bound:.3g} there; {counted(len(checks), 'point')} checked",
    )


def lemma_2(points: Sequence[Concentration]) -> Iterator[Claim]:
    for name, title, prediction in (
        (FLOOR_BELOW_THRESHOLD, "Lemma 2, below p_th", "Y exceeds K(1 − p²)^n / 2 almost surely"),
        (FLOOR_AT_ONE_COVER, "Lemma 2, at np² ≤ 1", "Y exceeds K / 2e almost surely"),
    ):
        claim = Claim(title, prediction, remark="a p at or below 1/√n, with K of 100 or more")
        checks = [
            (point, floor)
            for point in points
            for floor in point.lemma_2
            if floor.name == name and floor.allowed < 0.5 and _eligible(point)
        ]
        if not checks:
            yield claim
            continue
        point, floor = min(checks, key=lambda c: (not c[1].contradicted, c[0].mean.low / c[1].floor))
        yield claim.judged(
            of_bound(floor.contradicted, point.mean.low / floor.floor),
            f"E Y over the bound at {place(point)}",
            point.mean.scaled(1 / floor.floor),
            f"the tightest of {counted(len(checks), 'point')}; "
            f"Y fell to the bound in {floor.probability.count:,} of {point.trials:,} trials there, "
            f"where the lemma allows a share of {floor.allowed:.2g}",
        )


def azuma(points: Sequence[Concentration]) -> Claim:
    claim = Claim("Azuma tail", "P(Y ≤ E Y − a) ≤ exp(−a²/2n)", remark="a p at which Y varies")
    slack = [(point, point.lower.looseness) for point in points if point.lower.looseness]
    if not slack:
        return claim
    point, looseness = min(slack, key=lambda s: (AZUMA not in s[0].lower.contradicted, s[1].value))
    broken = sum(AZUMA in point.lower.contradicted for point in points)
    return claim.judged(
        of_bound(broken > 0, min(found.low for _, found in slack)),
        f"n over the variance proxy at {place(point)}",
        looseness,
        f"the tightest of {counted(len(slack), 'point')}; "
        f"the bound is exceeded at {broken or 'none'} of them",
    )


def outage(points: Sequence[PointSummary], events: Sequence[Threshold]) -> Claim:
    claim = Claim(
        "Outage",
        "P(outage) = 1 − (1 − (1 − p)^n)^m, with its threshold at p_out = ln m / n",
        remark="a grid of p around ln m / n, with the placement sampler",
    )
    rates = [(point, point.outage) for point in points if point.outage]
    for point, rate in rates:
        exact = theory.outage_probability(point.size.workload.m, point.n, point.p)
        surely = rate.beyond_noise()
        if not surely.low <= exact <= surely.high:
            remark = f"the formula gives {exact:.4g}"
            return claim.judged("contradicted", f"P(outage) at {place(point)}", rate, remark)
    medians = [
        (t, t.median) for t in events if t.event == NO_OUTAGE and t.median and within_assumptions(t.size)
    ]
    if not medians:
        return claim
    threshold, median = max(medians, key=lambda pair: pair[0].K)
    ratio = median.scaled(threshold.n / math.log(threshold.size.workload.m))
    return claim.judged(
        of_range(ratio, 0.8, 1.25),
        f"the median over p_out at {place(threshold)}",
        ratio,
        f"the formula holds at all {counted(len(rates), 'point')}",
    )


def theorem_2(points: Sequence[PointSummary]) -> Claim:
    """The order is taken to differ if the ratio falls faster than K^(−1/4)."""
    claim = Claim(
        "Theorem 2",
        "below p_th, coding saves at most a constant factor of the uncoded broadcasts",
        remark="--costs raw,coded below p_th at two sizes or more, with the same np²",
    )
    ratios = {
        point: point.flexible.coded_over_uncoded_upper
        for point in points
        if point.flexible and point.flexible.coded_over_uncoded_upper
        if 0 < point.flexible.coded_over_uncoded_upper.low < 1
        if within_assumptions(point.size) and point.p <= point.size.paper_threshold
    }
    groups = [group for series in series_of(ratios).values() for _, group in alike_across_sizes(series)]
    trends = [
        (fit_line([math.log(x.K) for x in group], [ratios[x].map(math.log) for x in group]).slope, group)
        for group in groups
        if group[0].K < group[-1].K
    ]
    if not trends:
        return claim
    verdicts = ("contradicted", "consistent", "not tested")
    slope, group = min(trends, key=lambda t: (verdicts.index(of_range(t[0], -0.25, math.inf)), t[0].value))
    return claim.judged(
        of_range(slope, -0.25, math.inf),
        f"coded over uncoded, an upper bound, at {place(group[-1])}",
        ratios[group[-1]],
        f"from K = {group[0].K:,} it goes as K to the power {slope}. "
        "The schemes found could refute the theorem, but cannot prove it",
    )


def _eligible(point: Concentration) -> bool:
    return within_assumptions(point.size) and point.trials >= FEWEST_TRIALS
