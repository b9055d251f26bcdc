"""`gpuperc plan`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .flags import option
from .workload_options import Bipartite, Columns, Comments, Encoding, Header, Inputs, Layout


def plan(
    workload: Annotated[
        str, typer.Argument(help="An edge list, or disjoint, path, cycle, star or regular:D.")
    ],
    target: Annotated[
        str | None, option("CHANCE", "The wanted chance of no shuffle. By default, 0.99.")
    ] = None,
    local_share: Annotated[
        str | None, option("SHARE", "Aim for this mean share of functions that need nothing sent.")
    ] = None,
    n: Annotated[str | None, option("N", "Nodes. Alone, finds the p that they need.", "-n")] = None,
    p: Annotated[str | None, option("P", "A node's share of the data. Alone, finds the nodes.", "-p")] = None,
    capacity: Annotated[
        str | None, option("C", "Functions that a node can compute. Finds the least replicas.")
    ] = None,
    failures: Annotated[str | None, option("F", "Nodes that are lost after placement.")] = None,
    replicas: Annotated[str | None, option("R", "Copies of each message. Finds the least capacity.")] = None,
    by_degree: Annotated[
        bool, typer.Option("--by-degree", help="Spread the copies in proportion to each message's degree.")
    ] = False,
    node_sets: Annotated[
        str | None, option("LAYOUT", "In place of --replicas: grid, plane, ring:R, copysets:R or a file.")
    ] = None,
    memory: Annotated[str | None, option("M", "In place of --replicas: messages on each node.")] = None,
    per_message: Annotated[
        Path | None, option("FILE", "In place of --replicas: each message's own replicas or p.")
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="Put random, by-degree, grid, plane and ring side by side.")
    ] = False,
    K: Annotated[str | None, option("K", "Functions of a built-in workload.", "-K")] = None,
    trials: Annotated[str | None, option("N", "Trials of each step. By default, set by the sizes.")] = None,
    seed: Annotated[str, option("N", "The seed of all the trials.")] = "0",
    backend: Annotated[str, option("auto|cuda|cpu", "Where trials run.")] = "auto",
    threads: Annotated[str | None, option("N", "CPU threads. By default, all.")] = None,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    bipartite: Bipartite = None,
    comments: Comments = None,
    encoding: Encoding = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print no progress.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find the replication, capacity or nodes that avoid a shuffle."""
    from .. import planning
    from ..planning.text import print_plan

    found = planning.plan(
        workload,
        target,
        n=n,
        p=p,
        local_share=local_share,
        capacity=capacity,
        failures=failures,
        replicas=replicas,
        by_degree=by_degree,
        node_sets=node_sets,
        memory=memory,
        per_message=per_message,
        compare=compare,
        K=K,
        trials=trials,
        seed=seed,
        backend=backend,
        threads=threads,
        inputs=inputs,
        header=header,
        columns=columns,
        layout=layout,
        bipartite=bipartite,
        comments=comments,
        encoding=encoding,
        quiet=quiet,
    )
    if as_json:
        print(json.dumps(found.as_dict(), indent=2))
    else:
        print_plan(found)
