"""Section IV of the paper: fixed assignment, and the three regimes."""

import math
from collections.abc import Iterator, Sequence

from ...terminal import counted
from .. import theory
from ..events import FIXED
from ..points import PointSummary
from ..sizes import place
from ..thresholds import Threshold
from .claims import FEWEST_TRIALS, Claim, Verdict, of_bound, of_range, within_assumptions

# A regime's edges are only orders of magnitude, so it is tested this factor inside them.
MARGIN = 1.4


def theorem_3(points: Sequence[PointSummary], events: Sequence[Threshold]) -> Claim:
    claim = Claim(
        "Theorem 3",
        "fixed assignment has its threshold at 1 − (ln K / K)^(1/C), below which success is at most 1/K",
        remark="--costs fixed on a grid of p close to 1",
    )
    below = [
        (point, fixed.no_shuffle)
        for point in points
        for fixed in point.fixed
        if within_assumptions(point.size)
        and point.p <= theory.paper_fixed_threshold(point.K, fixed.fixed_nodes)
    ]
    for point, rate in below:
        if rate.beyond_noise().low > 1 / point.K:
            quantity = f"success at {place(point)}"
            return claim.judged("contradicted", quantity, rate, "that is above 1/K")
    ratios = []
    for threshold in events:
        if threshold.event == FIXED and within_assumptions(threshold.size) and threshold.median:
            lacking = threshold.median.map(lambda p: 1 - p)
            if lacking.low > 0:
                paper = 1 - theory.paper_fixed_threshold(threshold.K, threshold.fixed_nodes or 1)
                ratios.append((threshold, lacking.map(lambda x: 1 / x).scaled(paper)))
    if not ratios:
        return claim
    threshold, ratio = min(ratios, key=lambda pair: pair[1].low)
    return claim.judged(
        of_bound(ratio.beyond_noise().high < 1, ratio.low),
        f"the paper's 1 − p over the median's at {place(threshold)}, C = {threshold.fixed_nodes}",
        ratio,
        f"the tightest of {counted(len(ratios), 'threshold')}; "
        f"success is within 1/K at all {counted(len(below), 'point')} below the paper's value",
    )


def theorem_4(points: Sequence[PointSummary]) -> Iterator[Claim]:
    needs = "--costs fixed with one node a function, at a p below 1 that is clear of outage"
    order = Claim("Theorem 4", "fixed assignment needs Θ(K(1 − p)) transmissions", remark=needs)
    printed = Claim("Theorem 4, the mean in its proof", "their mean is K(2 − 2p + p²)", remark=needs)
    # The paper's mean ignores outage, so only points that have none can be held to it.
    means = [
        (point, fixed.intermediate, fixed.paper_mean)
        for point in points
        for fixed in point.fixed
        if fixed.intermediate and fixed.paper_mean and fixed.without_outage >= FEWEST_TRIALS
        if within_assumptions(point.size) and point.K * (1 - point.p) >= 1
        if theory.outage_probability(point.size.workload.m, point.n, point.p) < 1e-6
    ]
    if not means:
        yield from (order, printed)
        return
    ratios = [(point, mean.scaled(1 / (point.K * (1 - point.p)))) for point, mean, _ in means]
    point, ratio = max(ratios, key=lambda pair: (of_range(pair[1], 0.5, 4) == "contradicted", -pair[1].error))
    values = [ratio.value for _, ratio in ratios]
    yield order.judged(
        of_range(ratio, 0.5, 4),
        f"the mean over K(1 − p) at {place(point)}",
        ratio,
        f"it stays from {min(values):.2f} to {max(values):.2f} over {counted(len(means), 'point')}",
    )
    point, mean, paper = max(means, key=lambda m: abs(m[1].value - m[2]) / m[1].error)
    surely = mean.beyond_noise()
    true = 2 * point.K * (1 - point.p)
    # At a small p the two formulas differ by less than the noise.
    agrees: Verdict = "not tested" if surely.low <= true <= surely.high else "consistent"
    yield printed.judged(
        agrees if surely.low <= paper <= surely.high else "contradicted",
        f"the mean at {place(point)}",
        mean,
        f"the paper's is {paper:,.1f}, and 2K(1 − p) is {true:,.1f}",
    )


def regimes(points: Sequence[PointSummary]) -> Iterator[Claim]:
    """At a finite size, "almost surely" is read as more often than not, at every point in the regime."""
    outage = []
    shuffle = []
    benefit = []
    for point in points:
        if not within_assumptions(point.size):
            continue
        p_out = math.log(point.size.workload.m) / point.n
        p_th = point.size.paper_threshold
        if point.outage and 0 < point.p <= p_out / MARGIN:
            outage.append((point, point.outage))
        if point.shuffle and p_out * MARGIN <= point.p <= p_th / MARGIN:
            shuffle.append((point, point.shuffle))
        for fixed in point.fixed:
            if p_th * MARGIN <= point.p <= theory.paper_fixed_threshold(point.K, fixed.fixed_nodes):
                benefit.append((point, point.no_shuffle.without(fixed.no_shuffle)))
    for number, prediction, event, needs, rates in (
        (1, "below p_out the task is impossible", "outage", "a p well below ln m / n", outage),
        (
            2,
            "from p_out to p_th it is possible, with a shuffle",
            "shuffle, no outage",
            "a p well between ln m / n and p_th, with the placement sampler",
            shuffle,
        ),
        (
            3,
            "from p_th to 1 − ln K / K only fixed assignment needs a shuffle",
            "only flexible succeeds",
            "--costs fixed at a p well above p_th",
            benefit,
        ),
    ):
        claim = Claim(f"Regime {number}", prediction, remark=needs)
        if rates:
            point, rate = min(rates, key=lambda pair: (pair[1].high, -pair[0].K))
            quantity = f"P({event}) at {place(point)}"
            claim = claim.judged(
                of_range(rate, 0.5, 1), quantity, rate, f"the least of {counted(len(rates), 'point')}"
            )
        yield claim
