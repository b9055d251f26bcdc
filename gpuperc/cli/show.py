"""gpuperc show"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import GpupercError


def show(
    file: Annotated[Path, typer.Argument(metavar="FILE.h5", help="A result file, finished or not.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every histogram as JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every histogram as one tidy table.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Print every row, and the commands that give the counts.")
    ] = False,
) -> None:
    """Print what a result file holds."""
    from ..report import exports
    from ..store.file import load

    if as_json and as_csv:
        raise GpupercError("give --json or --csv, not both")
    results = load(file)
    try:
        if as_json:
            print(json.dumps(exports.as_json(results)))
        elif as_csv:
            exports.write_csv(results, sys.stdout)
        else:
            from ..report.show import print_results

            print_results(results, file, everything)
    except OSError as error:
        error.filename = error.filename or "standard output"
        raise
