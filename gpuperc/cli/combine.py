"""gpuperc combine"""

from pathlib import Path
from typing import Annotated

import typer

from ..terminal import counted, say


def combine(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Result files of one seed.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.h5", help="If it exists, it is joined too.")
    ],
) -> None:
    """Join result files, such as the shards of a job array, counting each trial once."""
    from ..counts.overlap import distinct_trials
    from ..report.gaps import gap_lines
    from ..store import combine as combining

    results = combining.combine(files, output)
    trials = distinct_trials(results.points)
    say(f"{output} holds {counted(trials, 'trial')} at {counted(len(results.points), 'point')}.")
    for line in gap_lines(results, output) or ["Every point is complete."]:
        say(line)
