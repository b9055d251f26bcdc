"""A solution as CSV files and as JSON."""

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..terminal import csv_text
from .solution import Solution

Row = list[str | int]

SCHEMES = ("intermediate", "raw", "coded")


def assignment_rows(solution: Solution) -> Iterator[Row]:
    """Each function's inputs, its node, and how many inputs that lacks. A function may have no node."""
    width = max(map(len, solution.functions))
    yield ["function", *(f"input{slot + 1}" for slot in range(width)), "node", "missing_inputs"]
    sent = {(transfer.receiver, transfer.message) for transfer in solution.transfers}
    for k, (inputs, node) in enumerate(zip(solution.functions, solution.assignment, strict=True)):
        padding = [""] * (width - len(inputs))
        if node is None:
            yield [k, *inputs, *padding, "", ""]
        else:
            yield [k, *inputs, *padding, node, sum((node, message) in sent for message in inputs)]


def transfer_rows(solution: Solution) -> Iterator[Row]:
    yield ["sender", "receiver", "message", "functions"]
    for transfer in solution.transfers:
        yield [transfer.sender, transfer.receiver, transfer.message, transfer.functions]


def placement_rows(solution: Solution) -> Iterator[Row]:
    """A row for each copy, and one with no message for a node that holds nothing."""
    yield ["node", "message"]
    for node, messages in zip(solution.nodes, solution.holdings, strict=True):
        for message in messages or [""]:
            yield [node, message]


def write_csv(path: Path, rows: Iterable[Row]) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([_cell(cell) for cell in row] for row in rows)
    except OSError as error:
        # A failed write, unlike a failed open, does not name its file.
        raise OSError(error.errno, error.strerror, str(path)) from None


def _cell(value: str | int) -> str | int:
    """A whole number stays as it is, even a negative one, since no spreadsheet runs it as a formula."""
    return value if isinstance(value, int) or re.fullmatch(r"-?[0-9]+", value) else csv_text(value)


def json_document(solution: Solution) -> dict[str, Any]:
    """What `gpuperc solve --json` prints. The dataclasses inside it are written with `default=vars`."""
    document = {
        "K": len(solution.functions),
        "n": len(solution.nodes),
        "uncovered": solution.uncovered,
        "local_share": solution.local_share,
        **vars(solution),
    }
    del document["holdings"]
    for name in SCHEMES:
        if scheme := document[name]:
            document[name] = {"length": scheme.length, "exact": scheme.exact, **vars(scheme)}
    return document
