"""Rewrites the tables of results.md, and figures/, from a result file.

python docs/refresh_results.py FILE
"""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import gpuperc
from gpuperc.analysis.summary import Analysis
from gpuperc.report.findings import sharing_sentence
from gpuperc.report.sections import sections_of
from gpuperc.report.table import Cell, parts_of

DOCS = Path(__file__).parent
# A block of results.md runs from "<!-- its name -->" to "<!-- end -->".
BLOCK = re.compile(r"<!-- ([^\n]+) -->\n.*?<!-- end -->", re.DOTALL)


def markdown(columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    cells = [[str(parts_of(cell)) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *cells))


def blocks(analysis: Analysis, name: str) -> dict[str, str]:
    """Besides those named here, every table of `analyze --all` is a block, under its title."""
    tables = [table for section in sections_of(analysis) for table in section.tables]
    return {
        "source": f"The numbers on this page come from `{name}`: {analysis.trials:,} trials with seed "
        f"{analysis.seeds[0]},\ncounted on {', '.join(analysis.devices)}. Brackets are 95% intervals.",
        "sharing": "\n".join(f"- {sharing_sentence(sharing)}" for sharing in analysis.sharing),
        "scorecard": markdown(
            ("claim", "verdict", "the paper", "measured"),
            ((x.name, x.verdict, x.prediction, x.finding) for x in analysis.scorecard),
        ),
        "thresholds": markdown(
            ("workload", "K", "n", "trials", "median p", "over p_th", "gap to the limit"),
            (
                (t.workload, t.K, t.n, t.trials, t.median, t.over_paper, t.distance)
                for t in analysis.thresholds
                if t.over_paper
            ),
        ),
    } | {
        table.title: markdown(("series", *table.columns), ((series, *row) for series, row in table.rows))
        for table in tables
    }


def refresh(result_file: Path) -> None:
    analysis = gpuperc.analyze(result_file)
    fresh = blocks(analysis, result_file.name)
    page = DOCS / "results.md"
    text = BLOCK.sub(
        lambda block: f"<!-- {block[1]} -->\n\n{fresh[block[1]]}\n\n<!-- end -->", page.read_text("utf-8")
    )
    page.write_text(text, "utf-8")
    gpuperc.save_figures(analysis, DOCS / "figures", "png")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    refresh(Path(sys.argv[1]))
