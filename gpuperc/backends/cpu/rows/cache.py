"""Keeps the rows that a trial's searches have read, as far as there is room."""

import numpy as np

from ....jit import compiled, llvm_inline, numba_inline
from ..workspace import NONE, Workspace, add, fill, longest_row, signed
from .interface import Rows, list_row


@compiled
def forget_rows(rows: Rows, work: Workspace) -> None:
    """Starts afresh, for another trial or another threshold."""
    fill(work.row_at, rows.K, NONE)
    work.cache_end[0] = 0
    forget_seen(rows, work)


@llvm_inline
def forget_seen(rows: Rows, work: Workspace) -> None:
    fill(work.seen, len(work.seen), 0)
    add(work.seen, rows.n)


@numba_inline
def cached_row(rows: Rows, trial: int, function: int, threshold: int, work: Workspace) -> tuple[int, int]:
    """Where the function's row starts and ends in the cache. A full cache keeps it until the next call."""
    at = signed(work.row_at[np.uint64(function)])
    if at == NONE:
        at = signed(work.cache_end[0])
        end = list_row(rows, trial, function, threshold, work.cache, at + 1)
        work.cache[at] = end - at - 1
        if end + longest_row(rows.n) <= len(work.cache):
            work.row_at[function] = at
            work.cache_end[0] = end
    return at + 1, at + 1 + work.cache[np.uint64(at)]
