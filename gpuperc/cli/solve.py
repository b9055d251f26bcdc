"""`gpuperc solve`."""

import json
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import GpupercError
from ..terminal import duration, note
from .flags import option
from .workload_options import Bipartite, Columns, Comments, Encoding, Header, Inputs, Layout

if TYPE_CHECKING:
    from ..solving.solution import Solution

_SECONDS_BETWEEN_NOTES = 10


def solve(
    workload: Annotated[Path, option("FILE", "The functions, one for each edge or row.")],
    placement: Annotated[Path | None, option("FILE", "Which node holds which messages.")] = None,
    placement_header: Annotated[
        str | None, option("N", "How many rows of the placement are above its first node.")
    ] = None,
    placement_columns: Annotated[
        str | None,
        option(
            "NODE,MESSAGE",
            "The placement's two columns, by name or counted from 1. For a matrix, rows,columns or "
            "columns,rows says where its nodes and its messages are.",
        ),
    ] = None,
    capacity: Annotated[
        str | None, option("C", "Functions that a node can compute. By default the placement's, or 1.")
    ] = None,
    failed: Annotated[list[str] | None, option("NODE,NODE", "Nodes that are lost, by name.")] = None,
    n: Annotated[str | None, option("N", "Draw the placement, on N nodes named 0 to N − 1.", "-n")] = None,
    replicas: Annotated[str | None, option("R", "Draw each message on R nodes.")] = None,
    by_degree: Annotated[
        bool, typer.Option("--by-degree", help="Spread --replicas or -p in proportion to degree.")
    ] = False,
    node_sets: Annotated[
        str | None, option("LAYOUT", "Draw from grid, plane, ring:R, copysets:R or a file of node sets.")
    ] = None,
    memory: Annotated[str | None, option("M", "Draw M messages for each node.")] = None,
    per_message: Annotated[Path | None, option("FILE", "Draw with each message's own replicas or p.")] = None,
    p: Annotated[str | None, option("P", "Draw each message on each node with chance P.", "-p")] = None,
    seed: Annotated[str, option("N", "The seed of the drawn placement.")] = "0",
    assignment: Annotated[Path | None, option("FILE", "Write each function's node as CSV.")] = None,
    transfers: Annotated[Path | None, option("FILE", "Write the point-to-point deliveries as CSV.")] = None,
    save_placement: Annotated[Path | None, option("FILE", "Write the placement as CSV.")] = None,
    list_all: Annotated[bool, typer.Option("--all", help="List every function and broadcast.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    bipartite: Bipartite = None,
    comments: Comments = None,
    encoding: Encoding = None,
) -> None:
    """Assign the functions to the nodes of one placement."""
    from ..solving import exports, text

    outputs = [
        (assignment, exports.assignment_rows),
        (transfers, exports.transfer_rows),
        (save_placement, exports.placement_rows),
    ]
    _check_outputs([path for path, _ in outputs if path], [workload, placement, per_message, node_sets])
    solution = _solve_in_thread(
        workload,
        placement,
        placement_header=placement_header,
        placement_columns=placement_columns,
        capacity=capacity,
        failed=failed,
        n=n,
        p=p,
        replicas=replicas,
        memory=memory,
        by_degree=by_degree,
        per_message=per_message,
        node_sets=node_sets,
        seed=seed,
        inputs=inputs,
        header=header,
        columns=columns,
        layout=layout,
        bipartite=bipartite,
        comments=comments,
        encoding=encoding,
    )
    for line in solution.notes:
        note(line)
    for path, rows_of in outputs:
        if path:
            exports.write_csv(path, rows_of(solution))
            note(f"wrote {path}")
    if as_json:
        print(json.dumps(exports.json_document(solution), default=vars))
        return
    text.print_summary(solution)
    if list_all:
        text.print_listing(solution)
    elif not (assignment or transfers):
        note("--assignment FILE and --transfers FILE write the answer as CSV, and --all lists it.")


def _check_outputs(outputs: list[Path], inputs: list[Path | str | None]) -> None:
    taken = {Path(path).resolve() for path in inputs if path}
    for path in outputs:
        if path.resolve() in taken:
            raise GpupercError(f"{path} is named twice: each output needs a file of its own, and no input's")
        if not path.resolve().parent.is_dir():
            raise GpupercError(f"{path} cannot be written: there is no folder {path.parent}")
        taken.add(path.resolve())


def _solve_in_thread(workload: Path, placement: Path | None, **options: Any) -> "Solution":
    """Compiled code does not see Ctrl-C, so the main thread only waits."""
    from ..solving import solution

    started = time.monotonic()
    pool = ThreadPoolExecutor(1)
    answer = pool.submit(solution.solve, workload, placement, **options)
    pool.shutdown(wait=False)
    while wait([answer], _SECONDS_BETWEEN_NOTES).not_done:
        note(f"Still solving after {duration(time.monotonic() - started)}. A first use also compiles.")
    return answer.result()
