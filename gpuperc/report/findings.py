"""What an analysis found, in plain sentences with their intervals. Each function gives one topic's."""

from collections.abc import Iterator, Sequence

from ..analysis.concentration import deepest_first
from ..analysis.intervals import Estimate
from ..analysis.points import PointSummary
from ..analysis.sharing import Sharing
from ..analysis.sizes import grouped, place
from ..analysis.summary import Analysis
from ..analysis.thresholds import Threshold
from ..terminal import counted
from .cluster_curves import cluster_points
from .main_results import main_series
from .rare import event_text
from .table import Bounded, Percent, parts_of


def threshold_findings(analysis: Analysis) -> Iterator[str]:
    measured = [threshold for threshold in analysis.thresholds if threshold.median]
    if not measured:
        return
    main = main_series(measured)[1][-1]
    yield _threshold_sentence(main)
    # Someone who builds a cluster must not be shown only its kindest capacity or failures.
    alike = [
        threshold
        for threshold in measured
        if (threshold.size.dimensions, threshold.size.setting.law_name)
        == (main.size.dimensions, main.size.setting.law_name)
    ]
    hardest = max(alike, key=lambda threshold: (threshold.failures, -threshold.capacity))
    if hardest is not main:
        yield _threshold_sentence(hardest)


def _threshold_sentence(threshold: Threshold) -> str:
    setting = threshold.size.setting
    lead = "from" if setting.has_whole_values else "at"
    text = f"For {threshold.size}, half of all placements need no shuffle "
    text += f"{lead} {setting.symbol} = {threshold.median}"
    if nearly_all := threshold.at(0.99).estimate:
        text += f", and 99% {lead} {nearly_all}"
    text += "."
    if threshold.over_paper:
        text += f" That median is {threshold.over_paper} times the paper's threshold."
    return text


def missed_threshold_findings(analysis: Analysis) -> Iterator[str]:
    missed = [threshold for threshold in analysis.thresholds if not threshold.median]
    if missed:
        more = f" and {counted(len(missed) - 1, 'more size')}" if len(missed) > 1 else ""
        yield f"No threshold at {missed[0].size}{more}: {'; '.join(missed[0].messages)}."


def scaling_findings(analysis: Analysis) -> Iterator[str]:
    if not analysis.scaling:
        return
    scaling = max(analysis.scaling, key=lambda scaling: len(scaling.K))
    if power_law := scaling.fits[0].power_law:
        drift = "; that form does not fit exactly" if power_law.fit.rejected else ""
        yield (
            f"From K = {scaling.K[0]:,} to {scaling.K[-1]:,} the threshold goes as ln K / n to the power "
            f"{power_law.slope}, where the paper's limit is {1 / scaling.inputs:.3g} "
            f"({scaling.series}){drift}."
        )


def sharing_findings(analysis: Analysis) -> Iterator[str]:
    if analysis.sharing:
        yield sharing_sentence(max(analysis.sharing, key=lambda x: (len(x.shifts), x.shifts[0].shift.value)))


def sharing_sentence(sharing: Sharing) -> str:
    ends = dict.fromkeys([sharing.shifts[0], sharing.shifts[-1]])
    moves = " and by ".join(f"{_percent(x.ratio.map(lambda ratio: ratio - 1))} at K = {x.K:,}" for x in ends)
    text = f"Sharing messages ({sharing.series}) raises the median p by {moves}."
    if sharing.limit:
        text += f" As K grows, the shift in np² tends to {sharing.limit}."
    if sharing.decay:
        text += f" It goes as K to the power {parts_of(sharing.decay.scaled(-1))}."
    return text


def local_share_findings(analysis: Analysis) -> Iterator[str]:
    points = cluster_points(analysis)
    if not points:
        return
    worst = min(points, key=lambda point: point.local_share.value)
    best = max(points, key=lambda point: (point.local_share.value, -point.copies))
    varies = best.local_share != worst.local_share
    yield (
        f"{'At its lowest, the' if varies else 'The'} local share is {_percent(worst.local_share)}. "
        "Those functions can run where their inputs already are. "
        f"Greedy assignment reaches {_percent(worst.greedy_local_share)} ({place(worst)})."
    )
    if varies:
        same_size = best.size.dimensions == worst.size.dimensions
        yield (
            f"At its highest it is {_percent(best.local_share)}, and greedy reaches "
            f"{_percent(best.greedy_local_share)} ({best.model if same_size else place(best)})."
        )
    yield from _data_loss(points)
    if not any(threshold.median for threshold in analysis.thresholds):
        likeliest = max(points, key=lambda point: (point.no_shuffle.value, point.no_shuffle.high))
        where = f" at best ({likeliest.model})" if likeliest.no_shuffle.count else " at every point"
        yield f"The chance of needing no shuffle at all is {likeliest.no_shuffle}{where * (len(points) > 1)}."


def _data_loss(points: Sequence[PointSummary]) -> Iterator[str]:
    outages = [(point, point.outage) for point in points if point.outage]
    if not outages:
        return
    if all(point.outage_exact == 0 for point in points):
        yield "No data can be lost: every message keeps a copy."
        return
    point, outage = max(outages, key=lambda pair: (pair[1].value, pair[0].outage_exact or 0))
    where = f" at its highest ({point.model})" if len(points) > 1 else ""
    exact = "" if point.outage_exact is None else f"; the exact value is {point.outage_exact:.3g}"
    yield f"The chance of data loss is {outage}{where}{exact}."


def cost_findings(analysis: Analysis) -> Iterator[str]:
    measured = [(point, _broadcasts(point)) for point in analysis.points if point.fixed or point.flexible]
    if not measured:
        return
    point, costs = max(measured, key=lambda pair: (len(pair[1]), pair[0].K, pair[0].uncovered_share.value))
    if costs:
        text = f"The mean number of broadcasts is {_listed(costs)} ({place(point)})."
        if point.outage and point.outage.count:
            lost = counted(point.outage.count, "trial")
            text += f" That leaves out the {lost} of {point.outage.trials:,} that lost data."
        yield text
    else:
        yield f"No shuffle could be costed at {place(point)}: in every trial some message was on no node."


def _broadcasts(point: PointSummary) -> list[str]:
    costs = []
    if flexible := point.flexible:
        if flexible.intermediate and flexible.intermediate.mean:
            costs.append(f"{flexible.intermediate.mean} for intermediate values")
        if flexible.raw_upper and flexible.raw_upper.mean:
            least = flexible.raw_lower.mean if flexible.unsettled and flexible.raw_lower else None
            raw = Bounded(flexible.raw_upper.mean, least) if least else flexible.raw_upper.mean
            costs.append(f"{parts_of(raw)} for raw messages")
        if flexible.coded_upper and flexible.coded_upper.mean:
            costs.append(f"at most {flexible.coded_upper.mean} with coding")
    for fixed in point.fixed[:1]:
        if fixed.intermediate:
            costs.append(f"{fixed.intermediate} for intermediate values under fixed assignment")
    return costs


def point_findings(analysis: Analysis) -> Iterator[str]:
    if analysis.points:
        point = min(analysis.points, key=lambda x: (abs(x.no_shuffle.value - 0.5), x.uncovered_share.value))
        yield (
            f"The chance of needing no shuffle is {point.no_shuffle}, and {_percent(point.local_share)} of "
            f"the functions can run where their inputs already are ({place(point)})."
        )


def tail_findings(analysis: Analysis) -> Iterator[str]:
    for point in deepest_first(x for x in analysis.concentration if x.size.is_the_papers)[:1]:
        yield (
            f"On average {point.mean} functions need a shuffle ({place(point)}). Azuma's bound allows "
            f"{point.lower.looseness} times the variance that the lower tail shows."
        )


def rare_findings(analysis: Analysis) -> Iterator[str]:
    """The deepest estimate of each side."""
    measured = [
        (tail, step, step.probability)
        for tail in analysis.rare
        if (step := tail.deepest) and step.probability
    ]
    for alike in grouped(measured, lambda found: found[0].side).values():
        tail, step, probability = min(alike, key=lambda found: found[2].value)
        text = f"{event_text(tail.side, step.y)} is {probability} ({place(tail)})"
        if step.lemma_1_orders:
            text += f", and Lemma 1's bound is {step.lemma_1_orders} orders of magnitude above that"
        elif step.azuma_orders:
            text += f", and Azuma's bound is {step.azuma_orders} orders of magnitude above that"
        yield f"{text}."


def missing_rare_findings(analysis: Analysis) -> Iterator[str]:
    for tail in analysis.rare:
        for message in tail.messages:
            yield f"{place(tail)}, {tail.side}: {message}"


def claim_findings(analysis: Analysis) -> Iterator[str]:
    by_verdict = grouped(analysis.scorecard, lambda claim: claim.verdict)
    tally = [
        f"{len(by_verdict[verdict])} {verdict}"
        for verdict in ("consistent", "loose", "contradicted", "not tested")
        if verdict in by_verdict
    ]
    if list(by_verdict) != ["not tested"]:
        yield f"The paper's claims: {_listed(tally)}."


def _percent(share: Estimate) -> str:
    return str(parts_of(Percent(share)))


def _listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
