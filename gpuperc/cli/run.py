"""gpuperc run"""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import GpupercError
from ..terminal import note
from .workload_options import Bipartite, Columns, Comments, Encoding, Header, Inputs, Layout

UNFINISHED_STATUS = 75  # EX_TEMPFAIL: try again
INTERRUPTED_STATUS = 130  # what a shell gives for Ctrl-C

# These words after --critical are its value. Any other word belongs to something else.
_CRITICAL_VALUES = ("p", "replicas", "memory")

Text = str | None
Repeated = list[str] | None
"""A flag that takes a list. Each use is collected, so that the user can be told that only the last counts."""


def _group(title: str) -> Any:
    """A function that declares a flag under this title of the help."""

    def flag(names: str, metavar: str | None, help: str) -> Any:
        return typer.Option(
            *names.split(), metavar=metavar, help=help, show_default=False, rich_help_panel=title
        )

    return flag


_size = _group("Functions and nodes")
_placement = _group("How messages are placed (give one; --by-degree goes with -p or --replicas)")
_measure = _group("What to measure")
_amount = _group("How many trials")
_where = _group("Where and for how long")


def run(
    sweep: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SWEEP.toml", help="The flags as TOML keys, or a result file to run again."),
    ] = None,
    workload: Annotated[
        Repeated,
        _size("--workload", "NAME|FILE", "disjoint (default), path, cycle, star, regular:D or a file."),
    ] = None,
    K: Annotated[Repeated, _size("-K --K", "LIST", "Numbers of functions, such as 100,1e3.")] = None,
    n: Annotated[Repeated, _size("-n --n", "LIST", "Numbers of nodes, paired with those of -K.")] = None,
    nodes_per_function: Annotated[
        Repeated, _size("--nodes-per-function", "LIST", "n / K, in place of -n.")
    ] = None,
    capacity: Annotated[
        Repeated, _size("--capacity", "LIST", "Functions that a node can compute (default 1).")
    ] = None,
    failures: Annotated[
        Repeated, _size("--failures", "LIST", "Nodes that are lost after placement (default 0).")
    ] = None,
    p: Annotated[
        Repeated, _placement("-p --p", "LIST", "Chances that a node holds a message, or start:stop:count.")
    ] = None,
    p_scaled: Annotated[
        Repeated, _placement("--p-scaled", "LIST", "p in multiples of (ln K / n)^(1/d), for d inputs.")
    ] = None,
    replicas: Annotated[
        Repeated, _placement("--replicas", "LIST", "Each message is on exactly so many nodes.")
    ] = None,
    memory: Annotated[
        Repeated, _placement("--memory", "LIST", "Each node holds exactly so many messages.")
    ] = None,
    per_message: Annotated[
        Text, _placement("--per-message", "FILE", "A table headed message,replicas or message,p.")
    ] = None,
    node_sets: Annotated[
        Repeated,
        _placement(
            "--node-sets",
            "LIST|FILE",
            "Each message takes one set of grid, plane, ring:R, copysets:R or a file.",
        ),
    ] = None,
    critical: Annotated[
        Text,
        _placement(
            "--critical", "[replicas|memory]", "Find each trial's least p, replicas or memory for no shuffle."
        ),
    ] = None,
    by_degree: Annotated[
        bool, _placement("--by-degree", None, "Give each message copies in proportion to its uses.")
    ] = False,
    sampler: Annotated[
        Text, _measure("--sampler", "NAME", "placement (default), direct, swept, or fastest to choose.")
    ] = None,
    costs: Annotated[Repeated, _measure("--costs", "LIST", "Any of fixed, intermediate, raw, coded.")] = None,
    fixed_nodes: Annotated[
        Repeated,
        _measure("--fixed-nodes", "LIST", "Nodes of each function under fixed assignment (default 1)."),
    ] = None,
    rare: Annotated[
        Repeated, _measure("--rare", "LIST", "Estimate a far tail: any of lower, upper, failure.")
    ] = None,
    depth: Annotated[
        Text, _measure("--depth", "P", "Follow a rare tail down to this probability (default 1e-30).")
    ] = None,
    trials: Annotated[Text, _amount("--trials", "N", "Trials at each point (default 1e4).")] = None,
    precision: Annotated[
        Text, _amount("--precision", "H", "Stop a point once P(no shuffle) is known to ± H, at 95%.")
    ] = None,
    scale: Annotated[Text, _amount("--scale", "X", "Multiply the trials of every sweep by X.")] = None,
    keep_trials: Annotated[
        Text, _amount("--keep-trials", "N", "Also store the values of each point's first N trials.")
    ] = None,
    seed: Annotated[
        Text, _amount("--seed", "N", "One for the whole file (default: the file's, or 0).")
    ] = None,
    output: Annotated[
        Path | None, _where("-o --output", "OUT.h5", "The result file to make or extend.")
    ] = None,
    backend: Annotated[Text, _where("--backend", "NAME", "auto (default), cuda or cpu.")] = None,
    threads: Annotated[Text, _where("--threads", "N", "CPU threads (default: all cores).")] = None,
    devices: Annotated[Text, _where("--devices", "LIST|all", "GPUs to use (default: the first).")] = None,
    scheduler: Annotated[
        Text, _where("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers.")
    ] = None,
    shard: Annotated[Text, _where("--shard", "I/N", "Run share I of N, counted from 1.")] = None,
    max_time: Annotated[
        Text, _where("--max-time", "TIME", "Stop after 90s, 45m or 2h, with status 75.")
    ] = None,
    dry_run: Annotated[
        bool, _where("--dry-run", None, "Print the points, the memory and a time estimate.")
    ] = False,
    quiet: Annotated[bool, _where("--quiet", None, "Print nothing but errors.")] = False,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    bipartite: Bipartite = None,
    encoding: Encoding = None,
    comments: Comments = None,
) -> None:
    """Run a sweep into a result file. The same command resumes it."""
    flags = {key: value for key, value in locals().items() if key != "sweep" and value is not False}
    from ..running.runner import Stop, execute
    from ..store.provenance import flag_of
    from ..sweeps.spec import parse_run

    repeated = {key: value for key, value in flags.items() if isinstance(value, list)}
    spec = parse_run(_only_file(sweep or []), flags | {key: uses[-1] for key, uses in repeated.items()})
    if spec.output is None and not spec.dry_run:
        raise GpupercError("give -o OUT.h5, the file for the results")
    for key, uses in repeated.items():
        if len(set(uses)) > 1:
            note(f"Only the last {flag_of(key)} counts. For several, write {flag_of(key)} {','.join(uses)}")
    stop = execute(spec).stop
    if stop is not None:
        raise typer.Exit(INTERRUPTED_STATUS if stop is Stop.SIGINT else UNFINISHED_STATUS)


def with_critical_value(words: list[str]) -> list[str]:
    """Spells a bare --critical as --critical=p, because typer has no flag whose value may be left out."""
    return [
        "--critical=p" if word == "--critical" and following not in _CRITICAL_VALUES else word
        for word, following in zip(words, [*words[1:], None], strict=True)
    ]


def _only_file(words: list[Path]) -> Path | None:
    for word in words:
        if re.fullmatch(r"[\d.,][\d.,:e-]*", str(word)) and not word.exists():
            raise GpupercError(
                f"{word} belongs to no flag: a list has commas and no spaces, as in -K 100,1000"
            )
    if len(words) > 1:
        raise GpupercError(f"run takes one sweep file, not both {words[0]} and {words[1]}")
    return words[0] if words else None
