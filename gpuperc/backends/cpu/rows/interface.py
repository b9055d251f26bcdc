"""What the matching asks of a row source. A function's row is the nodes that cover it.

A source is a named tuple with `K`, `n` and `top`, a threshold at which every node covers everything.
"""

from typing import Any

from ..workspace import Words, Workspace

Rows = Any


def greedy(rows: Rows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Lets each function in turn take the first free node of its scan.

    Sets `owner`, `free` and `roots`, and returns how many roots are covered and how many isolated.
    """
    raise NotImplementedError("compiled code only")


def list_row(rows: Rows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    """Writes the row from `out[at]` on, and returns where it ends."""
    raise NotImplementedError("compiled code only")


def lowest_unseen(rows: Rows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    """The level and node of the function's lowest edge to a node outside `seen`; or `cap` and n."""
    raise NotImplementedError("compiled code only")
