"""What a placement law gives the CPU: it draws a trial's whole placement, as bitmaps or as lists.

In compiled code a law is a named tuple of its tables, and gives these functions a body through
`jit.implements`. It draws on all n nodes; the row source then leaves out those that fail.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from ....model.point import Point
from ..workspace import Words

Law = Any


class LawBuilder(NamedTuple):
    build: Callable[[Point], Law]
    """The named tuple, for one thread."""
    most_copies: Callable[[Point, int], int] | None = None
    """The most copies of all messages together, at a threshold. None if the law has no `draw_lists`."""


def draw_bits(law: Law, trial: int, threshold: int, bits: Words, words: int) -> None:
    """Message j's row is `words` words from `bits[j * words]` on. Node i is bit i % 32 of word i // 32."""
    raise NotImplementedError("compiled code only")


def draw_lists(law: Law, trial: int, threshold: int, starts: Words, nodes: Words) -> None:
    """Message j is held by `nodes[starts[j] : starts[j + 1]]`."""
    raise NotImplementedError("compiled code only")
