"""Which functions a node covers, given the messages that it holds."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import llvm_inline
from ..model.rare import is_reduced
from ..model.workload import Workload

# Unsigned, which spares every look-up numba's test for a negative index.
Indices = NDArray[np.uint32]


class Needs(NamedTuple):
    """A workload as the chains read it. Its functions are renumbered, which does not change Y."""

    inputs: Indices
    """A row for each function, the least shared input first. The rows are in the order of that input."""
    first_function: Indices
    """Message j comes first in the rows from `first_function[j]` up to `first_function[j + 1]`."""
    users: Indices
    first_user: Indices
    """The functions that need message j are `users[first_user[j] : first_user[j + 1]]`."""


@lru_cache(maxsize=16)
def needs_of(workload: Workload) -> Needs:
    inputs: NDArray[Any] = np.arange(workload.K)[:, None] if is_reduced(workload) else workload.functions
    degrees = np.bincount(inputs.ravel())
    inputs = np.take_along_axis(inputs, np.argsort(degrees[inputs], axis=1, kind="stable"), axis=1)
    inputs = inputs[np.argsort(inputs[:, 0], kind="stable")]
    functions = np.repeat(np.arange(workload.K), inputs.shape[1])
    needed, users = np.unique([inputs.ravel(), functions], axis=1)
    messages = np.arange(len(degrees) + 1)
    return Needs(
        inputs=np.ascontiguousarray(inputs, np.uint32),
        first_function=np.searchsorted(inputs[:, 0], messages).astype(np.uint32),
        users=np.ascontiguousarray(users, np.uint32),
        first_user=np.searchsorted(needed, messages).astype(np.uint32),
    )


@llvm_inline
def covers(needs: Needs, holds: NDArray[np.uint8], function: int) -> int:
    """1 if a node has all the inputs of a function, and else 0. It does not branch on the data."""
    # The first and last inputs stand outside the loop, so that pairs never enter it.
    last = needs.inputs.shape[1] - 1
    covered = holds[needs.inputs[function, 0]] & holds[needs.inputs[function, last]]
    for column in range(1, last):
        covered &= holds[needs.inputs[function, column]]
    return covered
