"""The arrays that the solvers' kernels share. A set of nodes is a row of words, 64 nodes to each."""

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

# The entries of `State.tally`.
WAITING, REACHED, WORK, RANDOM = range(4)


class State(NamedTuple):
    functions: Indices
    user_starts: Indices
    users: Indices
    """`users[user_starts[j]:user_starts[j + 1]]` are the functions that need message j."""
    held: Words
    """For each message, the nodes that hold it. A last row has every node."""
    known: Words
    """For each message, the nodes that hold it or can decode it."""
    node_of: Indices
    function_on: Indices
    free: Words
    waiting: Indices
    """A stack of the functions that have no node."""
    reached: Indices
    """The nodes that failed searches have reached. They are the ones not in `unseen`."""
    unseen: Words
    parent: Indices
    rows: Words
    """Scratch: row c is for the nodes that lack at most c of some messages."""
    tally: Counts


def new_state(workload: Workload, n: int) -> State:
    """Room for one trial at a time, which `matching.load` fills."""
    K, words = workload.K, -(-n // 64)
    held = np.zeros((workload.m + 1, words), np.int64)
    held[-1] = -1
    if n % 64:
        held[-1, -1] = (1 << n % 64) - 1
    by_function, by_node = np.empty((3, K), np.int32), np.empty((2, n), np.int32)
    rows = np.empty((workload.inputs + 4, words), np.int64)
    functions, user_starts, users = _incidence(workload)
    return State(
        functions=functions,
        user_starts=user_starts,
        users=users,
        held=held,
        known=np.empty((workload.m, words), np.int64),
        node_of=by_function[0],
        function_on=by_node[0],
        free=rows[0],
        waiting=by_function[1],
        reached=by_function[2],
        unseen=rows[1],
        parent=by_node[1],
        rows=rows[2:],
        tally=np.zeros(4, np.int64),
    )


@lru_cache(maxsize=8)
def by_degree(workload: Workload) -> Indices:
    """The messages, those that few functions need first."""
    return np.argsort(workload.degrees, kind="stable").astype(np.int32)


@lru_cache(maxsize=8)
def _incidence(workload: Workload) -> tuple[Indices, Indices, Indices]:
    """The functions' inputs, padded with -1, and the functions that need each message."""
    is_input = np.arange(workload.inputs) < workload.arities[:, None]
    users = np.nonzero(is_input)[0][np.argsort(workload.functions[is_input], kind="stable")]
    user_starts = np.concatenate([[0], np.cumsum(workload.degrees)])
    functions = np.where(is_input, workload.functions, -1)
    return functions.astype(np.int32), user_starts.astype(np.int32), users.astype(np.int32)
