"""`gpuperc.run`: the command `gpuperc run` as a function."""

import signal
from collections.abc import Iterable
from typing import Any

from ..counts.results import Results
from ..store.file import PathLike
from ..sweeps.spec import parse_run
from .runner import SIGNALS, execute

Numbers = float | str | Iterable[float | str]


def run(
    sweep: PathLike | None = None,
    *,
    output: PathLike | None = None,
    workload: Any = None,
    inputs: int | str | None = None,
    header: int | None = None,
    columns: str | Iterable[int] | None = None,
    layout: str | None = None,
    bipartite: bool | None = None,
    encoding: str | None = None,
    comments: str | None = None,
    K: Numbers | None = None,
    n: Numbers | None = None,
    nodes_per_function: Numbers | None = None,
    p: Numbers | None = None,
    p_scaled: Numbers | None = None,
    critical: bool | str | None = None,
    replicas: Numbers | None = None,
    memory: Numbers | None = None,
    per_message: Any = None,
    by_degree: bool | None = None,
    node_sets: Any = None,
    capacity: Numbers | None = None,
    failures: Numbers | None = None,
    rare: str | Iterable[str] | None = None,
    depth: float | None = None,
    sampler: str | None = None,
    costs: str | Iterable[str] | None = None,
    fixed_nodes: Numbers | None = None,
    trials: float | None = None,
    precision: float | None = None,
    keep_trials: int | None = None,
    scale: float | None = None,
    seed: int | None = None,
    backend: str | None = None,
    threads: int | None = None,
    devices: int | str | Iterable[int] | None = None,
    scheduler: Any = None,
    shard: str | tuple[int, int] | None = None,
    max_time: float | str | None = None,
    dry_run: bool | None = None,
    quiet: bool | None = None,
) -> Results:
    """Runs a sweep, and returns all that its file then holds. docs/running.md explains each keyword.

    The keywords are the flags of `gpuperc run`, and win over the TOML file `sweep`. `workload` may also
    be a NetworkX graph, an array or a list of functions, and `scheduler` a `distributed.Client`. With no
    `output` nothing is written. After `max_time` the results are partial: see `gaps`.

    >>> results = run(workload="cycle", K=10, n=20, p=[0, 1], trials=50, backend="cpu", quiet=True)
    >>> [entry.histograms["uncovered"].as_dict() for entry in results.points]
    [{10: 50}, {0: 50}]
    """
    flags = {key: value for key, value in locals().items() if key != "sweep"}
    outcome = execute(parse_run(sweep, flags))
    if outcome.stop in SIGNALS:
        # The counts are committed, so the signal may now do whatever it does in the caller's program.
        signal.raise_signal(SIGNALS[outcome.stop])
    return outcome.results
