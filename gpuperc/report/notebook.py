"""How results and analyses show themselves in Jupyter."""

from dataclasses import replace

from ..analysis.intervals import Rate
from ..analysis.summary import Analysis
from ..analysis.tidy import TABLES
from ..counts.overlap import distinct_trials
from ..counts.results import PointResult, Results
from ..counts.stopping import gaps
from ..model.names import model_name
from ..terminal import counted
from .markup import escaped, list_html, table_html
from .overview import overview_of
from .table import Row, Table

_MOST_ROWS = 20


def analysis_html(analysis: Analysis) -> str:
    overview = overview_of(analysis)
    parts = [f"<p>{escaped(overview.headline)}</p>", list_html([*overview.findings, *analysis.notes])]
    if overview.table:
        parts.append(_first_rows(overview.table, len(overview.table.rows)))
    parts.append(f"<p><code>to_pandas(NAME)</code> gives one table: {', '.join(TABLES)}.</p>")
    return _not_mathematics(parts)


def results_html(results: Results) -> str:
    trials = counted(distinct_trials(results.points), "trial")
    table = Table(
        f"{trials} at {counted(len(results.points), 'point')}, with seed {results.seed}",
        "",
        ("K", "n", "point", "trials", "P(no shuffle)", "finished"),
        [(entry.point.workload.name, _entry_cells(entry)) for entry in results.points[:_MOST_ROWS]],
    )
    more = "<p><code>to_pandas()</code> gives the rates, and <code>gpuperc.analyze</code> the findings.</p>"
    return _not_mathematics([_first_rows(table.without_empty_columns(), len(results.points)), more])


def _entry_cells(entry: PointResult) -> Row:
    uncovered = entry.histograms.get("uncovered")
    rate = Rate.of(uncovered.count(0), uncovered.total) if uncovered and uncovered.total else None
    point = entry.point
    return point.K, point.n, model_name(point), entry.trials, rate, "no" if gaps(entry) else "yes"


def _first_rows(table: Table, total: int) -> str:
    shown = f" (the first {_MOST_ROWS} of {total:,} rows)" if total > _MOST_ROWS else ""
    body = "".join(table_html(replace(table, rows=table.rows[:_MOST_ROWS])))
    return f"<p><b>{escaped(table.title)}</b>{shown}</p>{body}"


def _not_mathematics(parts: list[str]) -> str:
    """Jupyter would typeset what lies between two dollar signs in a workload's name."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
