"""gpuperc analyze"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import GpupercError
from ..terminal import note, say, stdout

_TABLES = (
    "points, curves, thresholds, other_thresholds, scaling, sharing, tails, rare, rare_rates, costs or claims"
)


def analyze(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files, finished or not.")],
    everything: Annotated[bool, typer.Option("--all", help="Print every finding and table.")] = False,
    table: Annotated[
        str | None, typer.Option("--csv", metavar="NAME", help=f"Print one table as CSV: {_TABLES}.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write one page with the figures and tables.")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each figure there as PNG, PDF and SVG.")
    ] = None,
) -> None:
    """Say what result files show, with intervals."""
    from ..analysis import summary, tidy

    if table is not None:
        tidy.check_table_name(table)
        if as_json:
            raise GpupercError("give --csv or --json, not both")
    analysis = summary.analyze(*files)
    # Files first, so that a pipe that closes early, as into `head`, does not cost them.
    if figures is not None:
        from ..report.figures import save_figures

        note(f"wrote {len(save_figures(analysis, figures))} figure files into {figures}")
    if report is not None:
        from ..report.page import write_report

        write_report(analysis, report)
        note(f"wrote {report}")
    if table is not None:
        tidy.tidy_table(analysis, table).write_csv(sys.stdout)
        if table == "rare":
            from ..report.findings import missing_rare_findings

            for sentence in missing_rare_findings(analysis):
                note(sentence)
    elif as_json:
        print(json.dumps(analysis.as_dict(), allow_nan=False))
    else:
        from ..report.text import lines_of

        for line, style in lines_of(analysis, min(max(stdout.width, 60), 120), everything):
            say(line, style)
