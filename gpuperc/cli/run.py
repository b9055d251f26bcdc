"""gpuperc run"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import GpupercError
from ..terminal import note
from .workload_options import Columns, Header, Inputs, Layout

# 75 is EX_TEMPFAIL: try again. 130 is what a shell gives for Ctrl-C.
EXIT_STATUS = {"finished": 0, "time limit": 75, "SIGTERM": 75, "SIGINT": 130}


def _flag(name: str, metavar: str, help: str) -> Any:
    return typer.Option(*name.split(), metavar=metavar, help=help, show_default=False)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help, show_default=False)


def run(
    sweep: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SWEEP.toml", help="The flags as TOML keys, or a result file to run again."),
    ] = None,
    output: Annotated[
        Path | None, _flag("-o --output", "OUT.h5", "The result file to make or extend.")
    ] = None,
    workload: Annotated[
        list[str] | None,
        _flag("--workload", "NAME|FILE", "disjoint (default), path, cycle, star, regular:D or a file."),
    ] = None,
    K: Annotated[list[str] | None, _flag("-K --K", "LIST", "Numbers of functions, such as 100,1e3.")] = None,
    n: Annotated[
        list[str] | None, _flag("-n --n", "LIST", "Numbers of nodes, paired with those of -K.")
    ] = None,
    nodes_per_function: Annotated[
        list[str] | None, _flag("--nodes-per-function", "LIST", "n / K, in place of -n.")
    ] = None,
    p: Annotated[list[str] | None, _flag("-p --p", "LIST", "Probabilities, or start:stop:count.")] = None,
    p_scaled: Annotated[
        list[str] | None, _flag("--p-scaled", "LIST", "p in multiples of (ln K / n)^(1/d).")
    ] = None,
    critical: Annotated[bool, _switch("--critical", "Find each trial's critical p, in place of -p.")] = False,
    sampler: Annotated[
        str | None,
        _flag("--sampler", "NAME", "placement (default), or direct if functions share no message."),
    ] = None,
    costs: Annotated[
        list[str] | None, _flag("--costs", "LIST", "Any of fixed, intermediate, raw, coded.")
    ] = None,
    fixed_nodes: Annotated[
        str | None, _flag("--fixed-nodes", "C", "Nodes of each function under fixed assignment (default 1).")
    ] = None,
    trials: Annotated[str | None, _flag("--trials", "N", "Trials at each point (default 1e4).")] = None,
    precision: Annotated[
        str | None, _flag("--precision", "H", "Stop a point once P(no shuffle) is known to ± H, at 95%.")
    ] = None,
    keep_trials: Annotated[
        str | None, _flag("--keep-trials", "N", "Also keep each point's first N rows.")
    ] = None,
    seed: Annotated[str | None, _flag("--seed", "N", "One for the whole file (default 0).")] = None,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    backend: Annotated[str | None, _flag("--backend", "NAME", "auto (default), cuda or cpu.")] = None,
    threads: Annotated[str | None, _flag("--threads", "N", "CPU threads (default: all cores).")] = None,
    devices: Annotated[
        str | None, _flag("--devices", "LIST|all", "GPUs to use (default: the first).")
    ] = None,
    scheduler: Annotated[
        str | None, _flag("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers.")
    ] = None,
    shard: Annotated[str | None, _flag("--shard", "I/N", "Run share I of N, counted from 1.")] = None,
    max_time: Annotated[
        str | None, _flag("--max-time", "TIME", "Stop after 90s, 45m or 2h, with status 75.")
    ] = None,
    dry_run: Annotated[
        bool, _switch("--dry-run", "Print the points, the memory and a time estimate.")
    ] = False,
    quiet: Annotated[bool, _switch("--quiet", "Print nothing but errors.")] = False,
) -> None:
    """Run a sweep into a result file. The same command resumes it."""
    flags = {key: value for key, value in locals().items() if key != "sweep" and value is not False}
    from ..running.runner import carry_out
    from ..sweeps.options import flag_of
    from ..sweeps.spec import job_of

    lists = {key: value for key, value in flags.items() if isinstance(value, list)}
    job = job_of(_only_file(sweep or []), flags | {key: given[-1] for key, given in lists.items()})
    if job.output is None and not job.dry_run:
        raise GpupercError("give -o OUT.h5, the file for the results")
    for key, given in lists.items():
        if len(set(given)) > 1:
            note(f"Only the last {flag_of(key)} counts. For several, write {flag_of(key)} {','.join(given)}")
    raise typer.Exit(EXIT_STATUS[carry_out(job).ending])


def _only_file(words: list[Path]) -> Path | None:
    for word in words:
        if re.fullmatch(r"[\d.,][\d.,:e-]*", str(word)) and not word.exists():
            raise GpupercError(
                f"{word} belongs to no flag: a list has commas and no spaces, as in -K 100,1000"
            )
    if len(words) > 1:
        raise GpupercError(f"run takes one sweep file, not both {words[0]} and {words[1]}")
    return words[0] if words else None
