"""Tables of the local share and of data loss, against replication, capacity and failures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..analysis.points import PointSummary
from ..analysis.summary import Analysis
from .cluster_curves import cluster_points
from .table import Percent, Row, Table, amount_column, brief, gathered

_NO_SHUFFLE = "P(no shuffle)"
_DATA_LOSS = "P(data loss)"


def cluster_overview(analysis: Analysis) -> Table:
    """The findings cover a chance that is 0 at every point, so its column is left out."""
    points = cluster_points(analysis)
    table = replace(_local_shares(points), caption="")
    if not any(point.no_shuffle.count for point in points) or any(x.median for x in analysis.thresholds):
        table = table.without(_NO_SHUFFLE)
    if not any(point.outage and point.outage.count for point in points):
        table = table.without(_DATA_LOSS)
    return table


def cluster_tables(analysis: Analysis) -> Iterator[Table]:
    points = cluster_points(analysis)
    yield _local_shares(points)
    yield _table(
        points,
        "Local share beside its closed forms",
        "The bound is the share of functions that some node covers, or that the slots can hold if that is "
        "less. The limit is for many nodes. Where each function needs one message of its own, no shuffle is "
        "needed up to the cuckoo threshold of K/n.",
        ("copies", "local share", "bound", "limit", "cuckoo K/n"),
        lambda x: (
            brief(x.copies),
            Percent(x.local_share),
            _percent(x.local_share_bound),
            _percent(x.local_share_limit),
            x.cuckoo_threshold,
        ),
    )
    yield _table(
        [point for point in points if point.outage],
        "Data loss",
        "The chance that some message is held by no surviving node.",
        (_DATA_LOSS, "closed form"),
        lambda x: (x.outage, x.outage_exact),
    )


def _local_shares(points: Sequence[PointSummary]) -> Table:
    return _table(
        points,
        "Local share",
        "The share of functions that can run on a node that already holds their inputs, under the best "
        "assignment and under a greedy one. c is the capacity, and f the number of failed nodes.",
        ("local share", "greedy", _NO_SHUFFLE, _DATA_LOSS),
        lambda x: (Percent(x.local_share), Percent(x.greedy_local_share), x.no_shuffle, x.outage),
    )


def _table(
    points: Sequence[PointSummary],
    title: str,
    caption: str,
    columns: Sequence[str],
    cells: Callable[[PointSummary], Row],
) -> Table:
    """A parameter that varies gets a column, and one that does not goes into the heading."""
    parameters = {"K": "K", "capacity": "c", "failures": "f"}
    varied = [name for name in parameters if len({getattr(point, name) for point in points}) > 1]
    # Laws without an amount, such as layouts, have one point each, so they are rows and not headings.
    laws_as_rows = len({x.size.setting.law_name for x in points}) > 1 and all(
        x.amount is None for x in points
    )

    def row(point: PointSummary) -> tuple[str, Row]:
        law = point.size.setting.law_name
        held = [f"{parameters[name]} = {getattr(point, name):,}" for name in parameters if name not in varied]
        heading = [point.workload, f"n = {point.n:,}", *held, *([] if laws_as_rows else [law])]
        place = [law if laws_as_rows else point.amount, *(getattr(point, name) for name in varied)]
        return ", ".join(heading), (*place, *cells(point))

    header = ("law" if laws_as_rows else amount_column(points), *(parameters[name] for name in varied))
    return Table(title, caption, (*header, *columns), gathered(map(row, points)))


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.5g}%"
