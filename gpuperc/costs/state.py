"""The arrays that the compiled solvers share.

A set of nodes is a row of 64-bit words, in which node i is bit i % 64 of word i // 64.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.workload import Workload

Indices = NDArray[np.int32]
Words = NDArray[np.int64]
Flags = NDArray[np.bool_]
Counts = NDArray[np.int64]
Placements = NDArray[np.uint32]
"""For each trial a row for each message, in which node i is bit i % 32 of word i // 32."""

# The entries of `State.counters`.
WAITING_COUNT = 0
REACHED_COUNT = 1
WORK_DONE = 2
RANDOM_STATE = 3


class State(NamedTuple):
    """One trial's placement, and an assignment of its functions to nodes."""

    functions: Indices
    """Each function's inputs, padded with -1."""
    user_starts: Indices
    users: Indices
    """`users[user_starts[j]:user_starts[j + 1]]` are the functions that need message j."""
    held: Words
    """For each message, the nodes that hold it. An extra last row, `held[-1]`, has every node."""
    known: Words
    """For each message, the nodes that hold it or get it from what is sent."""
    node_of: Indices
    function_on: Indices
    free: Words
    """The nodes that can take another function."""
    waiting: Indices
    """A stack of the functions that have no node."""
    reached: Indices
    """The nodes that failed searches have reached. They are the ones not in `unseen`."""
    unseen: Words
    parent: Indices
    """For each reached node, the function from which the search came to it."""
    rows: Words
    """Scratch sets of nodes. Row 0 is the nodes that the function in hand may use."""
    counters: Counts


def new_state(workload: Workload, n: int) -> State:
    """Room for one trial at a time, which `incremental_matching.load` fills."""
    words = -(-n // 64)
    held = np.zeros((workload.m + 1, words), np.int64)
    held[-1] = -1
    if n % 64:
        held[-1, -1] = (1 << (n % 64)) - 1
    functions, user_starts, users = _incidence(workload)
    return State(
        functions=functions,
        user_starts=user_starts,
        users=users,
        held=held,
        known=np.empty((workload.m, words), np.int64),
        node_of=np.empty(workload.K, np.int32),
        function_on=np.empty(n, np.int32),
        free=np.empty(words, np.int64),
        waiting=np.empty(workload.K, np.int32),
        reached=np.empty(n, np.int32),
        unseen=np.empty(words, np.int64),
        parent=np.empty(n, np.int32),
        rows=np.empty((workload.inputs + 2, words), np.int64),
        counters=np.zeros(4, np.int64),
    )


@lru_cache(maxsize=8)
def messages_by_degree(workload: Workload) -> Indices:
    """The messages, starting with those that the fewest functions need."""
    return np.argsort(workload.degrees, kind="stable").astype(np.int32)


@lru_cache(maxsize=8)
def _incidence(workload: Workload) -> tuple[Indices, Indices, Indices]:
    """`State.functions`, `State.user_starts` and `State.users`."""
    is_input = np.arange(workload.inputs) < workload.arities[:, None]
    users = np.nonzero(is_input)[0][np.argsort(workload.functions[is_input], kind="stable")]
    user_starts = np.concatenate([[0], np.cumsum(workload.degrees)])
    functions = np.where(is_input, workload.functions, -1)
    return functions.astype(np.int32), user_starts.astype(np.int32), users.astype(np.int32)
