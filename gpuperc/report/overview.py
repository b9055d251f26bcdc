"""What to show first: the findings, the one curve and the one table that suit what was run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..analysis.summary import Analysis
from ..terminal import counted
from . import charts, findings
from .chart import Chart
from .cluster_tables import cluster_overview
from .cost_tables import cost_overview
from .point_tables import rate_table
from .rare_tables import rare_tables
from .table import Table
from .threshold_tables import median_table

Topic = Callable[[Analysis], Iterator[str]]


@dataclass(frozen=True)
class Overview:
    headline: str
    findings: Sequence[str]
    """The most important first."""
    chart: Chart | None
    table: Table | None


@dataclass(frozen=True)
class _Subject:
    """What a run was about."""

    topics: Sequence[Topic]
    table: Callable[[Analysis], Table]
    charts: Sequence[Callable[[Analysis], Chart | None]]
    """The first that has something to draw is shown."""


def _rare_overview(analysis: Analysis) -> Table:
    table = next(rare_tables(analysis.rare, rates=())).without("effective trials", "McDiarmid", "proxy")
    return replace(table, caption="A bound's column says by how many orders of magnitude it is too high.")


_THRESHOLDS = _Subject(
    [findings.threshold_findings, findings.scaling_findings, findings.missed_threshold_findings],
    lambda analysis: median_table(analysis).without("trials"),
    [charts.success_chart],
)
_CLUSTER = _Subject(
    [findings.local_share_findings], cluster_overview, [charts.local_share_chart, charts.success_chart]
)
_COSTS = _Subject([findings.cost_findings], cost_overview, [charts.broadcast_chart])
_RARE = _Subject(
    [findings.rare_findings, findings.missing_rare_findings],
    _rare_overview,
    [charts.rare_chart],
)
_POINTS = _Subject(
    [findings.point_findings, findings.tail_findings, findings.missed_threshold_findings],
    rate_table,
    [charts.success_chart, charts.tail_chart],
)
# These follow the subject's own, wherever the file has something to say on them.
_OTHER_TOPICS = (
    findings.local_share_findings,
    findings.threshold_findings,
    findings.scaling_findings,
    findings.sharing_findings,
    findings.claim_findings,
    findings.rare_findings,
    findings.cost_findings,
    findings.tail_findings,
)


def overview_of(analysis: Analysis) -> Overview:
    sizes = len(analysis.sizes)
    headline = (
        f"{counted(analysis.trials, 'trial')} at {counted(sizes, 'size')}. Brackets give 95% intervals."
    )
    if not analysis.trials:
        return Overview(headline, findings=(), chart=None, table=None)
    subject = _subject_of(analysis)
    topics = dict.fromkeys([*subject.topics, *_OTHER_TOPICS])
    return Overview(
        headline,
        findings=[sentence for topic in topics for sentence in topic(analysis)],
        chart=next(filter(None, (draw(analysis) for draw in subject.charts)), None),
        table=subject.table(analysis).without_empty_columns(),
    )


def _subject_of(analysis: Analysis) -> _Subject:
    """Rare tails, costs and clusters must be asked for, so they lead, unless thresholds outnumber them."""
    with_costs = {point.size for point in analysis.points if point.fixed or point.flexible}
    clusters = {point.size for point in analysis.points if not point.size.is_the_papers}
    with_rare = {tail.size for tail in analysis.rare}
    special = with_costs | clusters | with_rare
    measured = {threshold.size for threshold in analysis.thresholds if threshold.median}
    if len(measured - special) > len(special):
        return _THRESHOLDS
    if with_rare:
        return _RARE
    if with_costs and clusters <= with_costs:
        return _COSTS
    if clusters:
        return _CLUSTER
    return _THRESHOLDS if measured or not analysis.points else _POINTS
