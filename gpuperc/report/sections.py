"""Every table and figure, by topic, in the order in which `--all` and the page show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..analysis.summary import Analysis
from .cluster_tables import cluster_tables
from .cost_tables import cost_tables
from .point_tables import concentration_tables, rate_table
from .rare_tables import rare_tables
from .scaling_tables import scaling_tables, sharing_tables
from .table import Table
from .threshold_tables import threshold_tables


@dataclass(frozen=True)
class Section:
    title: str
    figures: Sequence[str]
    tables: Sequence[Table]


def sections_of(analysis: Analysis) -> list[Section]:
    def section(title: str, figures: Sequence[str], tables: Iterable[Table]) -> Section:
        return Section(title, figures, [table.without_empty_columns() for table in tables if table.rows])

    return [
        section(
            "Cluster", ["replication", "capacity", "failures", "load", "data_loss"], cluster_tables(analysis)
        ),
        section("Thresholds", ["success"], [*threshold_tables(analysis), rate_table(analysis)]),
        section("Scaling", ["threshold", "scaling", "collapse", "distance"], scaling_tables(analysis)),
        section("Sharing", ["sharing"], sharing_tables(analysis)),
        section("Concentration", ["uncovered", "tails", "looseness"], concentration_tables(analysis)),
        section("Far tails", ["rate_function"], rare_tables(analysis.rare, analysis.rare_rates)),
        section("Costs", ["regimes", "fixed_threshold", "broadcasts", "coding"], cost_tables(analysis)),
    ]
