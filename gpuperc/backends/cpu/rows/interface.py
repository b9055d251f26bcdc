"""What the matching asks of a row source. A function's row is the nodes that cover it.

In compiled code a source is a named tuple with `K` and `n`, and gives each function below a body through
`jit.implements`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....model.philox import LOW_WORD
from ....model.point import Point
from ..workspace import Words, Workspace

Rows = Any

# In place of a node: some nodes cover the function but none of them is free; or none covers it.
TAKEN = LOW_WORD - 1
ISOLATED = LOW_WORD


Integers = NDArray[np.int64]


class RowSource(ABC):
    """The Python side of a source, which builds its named tuple."""

    matches_single_nodes = True
    """Whether it has `greedy`, `any_matching` and `lowest_unseen`, which are faster at capacity 1."""

    def build(self, point: Point) -> Rows:
        """Rows that serve every trial, for one thread."""
        raise NotImplementedError("this source draws each batch of trials anew")

    def batches(
        self, point: Point, trials: Integers, thresholds: Integers
    ) -> Iterator[tuple[Rows, Integers]]:
        """Rows for these trials, a batch at a time, each with the numbers by which it knows its trials."""
        yield self.build(point), trials

    @abstractmethod
    def scratch_bytes(self, point: Point) -> int:
        """What one thread's rows take, without the tables that threads share."""

    def reads_all_rows(self, point: Point) -> bool:
        """The value of `Workspace.reads_all_rows` for a point that is not critical. It only affects speed."""
        return False

    def critical_floors(self, point: Point, rows: Rows, trials: range) -> Integers:
        """For each trial, a threshold below which it surely needs a shuffle."""
        return np.ones(len(trials), np.int64)

    def placement_bits(self, point: Point, trial: int, threshold: int) -> Words:
        """A row for each message, with node i as bit i % 32 of word i // 32. It may lack failed nodes."""
        raise NotImplementedError("this source draws no placement")

    def failed_nodes(self, point: Point, trial: int) -> Integers:
        return np.arange(point.survivors, point.n)


def searches_widely(point: Point) -> bool:
    """Whether greedy leaves so many functions, with so few free nodes, that the searches read most rows."""
    row_mean = point.survivors * point.law.cover_probability(point)
    return row_mean > 2.5 and 0.8 * point.survivors < point.K < 1.2 * point.survivors


def list_row(rows: Rows, trial: int, function: int, threshold: int, out: Words, at: int) -> int:
    """Writes the row from `out[at]` on, and returns where it ends."""
    raise NotImplementedError("compiled code only")


def count_missing(rows: Rows, trial: int, threshold: int, work: Workspace, isolated: int) -> int:
    """The messages that no node holds. The last `isolated` of `work.roots` are the isolated functions."""
    raise NotImplementedError("compiled code only")


# Matching with a load for each node needs these two.


def prepare(rows: Rows, trial: int, threshold: int) -> None:
    """Draws whatever the trial's rows are read from. It runs once, before `first_free`."""
    raise NotImplementedError("compiled code only")


def first_free(rows: Rows, trial: int, function: int, threshold: int, work: Workspace) -> int:
    """The first node of the function's scan that is in `work.free`; else TAKEN or ISOLATED."""
    raise NotImplementedError("compiled code only")


# Matching with one function to a node needs these three, and a field `max_threshold`, at which every node
# covers everything.


def greedy(rows: Rows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Lets each function in turn take the first free node of its scan.

    Sets `owner`, `free` and `roots`, and returns how many roots are covered and how many isolated.
    """
    raise NotImplementedError("compiled code only")


def any_matching(rows: Rows, trial: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """As `greedy`, but the scan may have any order. A critical trial starts from it."""
    raise NotImplementedError("compiled code only")


def lowest_unseen(rows: Rows, trial: int, function: int, cap: int, seen: Words) -> tuple[int, int]:
    """The level and node of the function's lowest edge to a node outside `seen`; or `cap` and n."""
    raise NotImplementedError("compiled code only")


def is_missing(rows: Rows, trial: int, message: int, threshold: int) -> bool:
    """Whether no node holds the message. Only a source that uses `outage.missing_among_isolated` needs it."""
    raise NotImplementedError("compiled code only")
