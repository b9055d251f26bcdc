"""gpuperc solve"""

import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..terminal import duration, note, print_table, say
from .workload_options import Columns, Header, Inputs, Layout

if TYPE_CHECKING:
    from ..solving.schemes import Scheme
    from ..solving.solution import Solution

_SECONDS_BETWEEN_NOTES = 10
_TITLES = {
    "intermediate": "Intermediate values, T′",
    "raw": "Uncoded broadcasts, T",
    "coded": "Coded broadcasts",
}


def solve(
    workload: Annotated[Path, typer.Option(metavar="FILE", help="The functions, one for each edge or row.")],
    placement: Annotated[
        Path, typer.Option(metavar="FILE", help="Each row a node and the messages it holds.")
    ],
    placement_header: Annotated[
        str | None, typer.Option(metavar="N", help="How many rows of the placement are above its first node.")
    ] = None,
    inputs: Inputs = None,
    header: Header = None,
    columns: Columns = None,
    layout: Layout = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Find who computes what on one given placement, and the broadcasts that this needs."""
    options = {"inputs": inputs, "header": header, "columns": columns, "layout": layout}
    answer = _solve_aside(workload, placement, placement_header=placement_header, **options)
    for line in answer.notes:
        note(line)
    if as_json:
        print(json.dumps(_as_json(answer)))
    else:
        _print(answer)


def _solve_aside(workload: Path, placement: Path, **options: Any) -> "Solution":
    """In another thread, because compiled code does not see Ctrl-C."""
    from ..solving import solution

    pool, started = ThreadPoolExecutor(1), time.monotonic()
    answer = pool.submit(solution.solve, workload, placement, **options)
    pool.shutdown(wait=False)
    while wait([answer], _SECONDS_BETWEEN_NOTES).not_done:
        note(f"Still solving after {duration(time.monotonic() - started)}. A first use also compiles.")
    return answer.result()


def _schemes(answer: "Solution") -> dict[str, "Scheme"]:
    return {name: scheme for name in _TITLES if (scheme := getattr(answer, name))}


def _as_json(answer: "Solution") -> dict[str, Any]:
    document = {"K": len(answer.functions), "n": len(answer.nodes), "uncovered": answer.uncovered}
    return (
        document
        | asdict(answer)
        | {
            name: {"length": scheme.length, "exact": scheme.exact, **asdict(scheme)}
            for name, scheme in _schemes(answer).items()
        }
    )


def _print(answer: "Solution") -> None:
    schemes = _schemes(answer)
    say(f"Functions, K = {len(answer.functions):,}; nodes, n = {len(answer.nodes):,}")
    say(f"Functions that cannot run without a shuffle, Y = {answer.uncovered:,}")
    for name, scheme in schemes.items():
        say(f"{_TITLES[name]} {_length(scheme)}")
    if answer.obstacle or not answer.uncovered:
        say(f"No scheme exists: {answer.obstacle}." if answer.obstacle else "No shuffle is needed.")
        say()
        rows = zip(answer.functions, answer.matching, strict=True)
        print_table(
            ["function", "runs on"], [(", ".join(f), node or "-") for f, node in rows], "With nothing sent", 2
        )
        return
    for name, scheme in schemes.items():
        say()
        _print_scheme(answer, name, scheme)


def _length(scheme: "Scheme") -> str:
    if scheme.exact:
        return f"= {scheme.length:,}"
    lower = f"; no scheme has fewer than {scheme.lower:,}" if scheme.lower > 1 else ""
    return f"≤ {scheme.length:,} (an upper bound{lower})"


def _print_scheme(answer: "Solution", name: str, scheme: "Scheme") -> None:
    sent = [
        (f"#{number}", broadcast.sender, " xor ".join(broadcast.messages))
        for number, broadcast in enumerate(scheme.broadcasts, 1)
    ]
    what = "sends one function's value of" if name == "intermediate" else "sends"
    print_table(["", "sender", what], sent, _TITLES[name].partition(",")[0], 3)
    decoded = defaultdict(list)
    for delivery in scheme.deliveries:
        terms = [*(f"#{index + 1}" for index in delivery.broadcasts), *delivery.own]
        decoded[delivery.node].append(f"{delivery.message} = {' xor '.join(terms)}")
    say()
    rows = zip(answer.functions, scheme.assignment, strict=True)
    computed = [(", ".join(function), node, "; ".join(decoded[node])) for function, node in rows]
    print_table(["function", "runs on", "which gets"], computed, left=3)
