"""gpuperc analyze"""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..terminal import note, say, stdout


def analyze(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files, finished or not.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Print every table in full.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write one page with the figures and tables.")
    ] = None,
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each figure there as PNG, PDF and SVG.")
    ] = None,
) -> None:
    """Fit thresholds, scaling and tails, and score the paper's claims."""
    from ..analysis import summary
    from ..report.text import lines_of

    analysis = summary.analyze(*files)
    # Files first, so that a pipe that closes early, as into `head`, does not cost them.
    if figures is not None:
        from ..report.figures import save_figures

        note(f"wrote {len(save_figures(analysis, figures))} figure files into {figures}")
    if report is not None:
        from ..report.page import write_report

        write_report(analysis, report)
        note(f"wrote {report}")
    if as_json:
        print(json.dumps(analysis.as_dict(), allow_nan=False))
        return
    for line, style in lines_of(analysis, min(max(stdout.width, 60), 120), everything):
        say(line, style)
