"""A trial's critical threshold: the least at which every function can be matched.

The threshold is only ever accepted after it was forced up, by a floor, an isolated function or a search
tree that no lower edge leaves, so the result is exact wherever the start was.
"""

from ...jit import compiled, llvm_inline, numba_inline
from .matching import augment, match_roots, reach, search
from .rows.cache import forget_seen
from .rows.interface import Rows, any_matching, lowest_unseen
from .workspace import Workspace, has, signed

# With more functions left than this, bisecting is cheaper than raising the threshold edge by edge.
FEW = 8


@numba_inline
def critical_threshold(rows: Rows, trial: int, start: int, floor: int, work: Workspace) -> tuple[int, bool]:
    """Also whether it was harder to match all the functions than to cover them. It is at least `floor`."""
    fails = floor - 1
    succeeds = rows.max_threshold
    # A floor near the start is most often the answer itself.
    threshold = floor if _wider(rows, floor) > start else start
    while succeeds - fails > 1:
        roots, isolated = any_matching(rows, trial, threshold, work)
        covers_all = threshold
        forget_seen(rows, work)
        for index in range(isolated):
            function = signed(work.roots[rows.K - isolated + index])
            work.roots[roots + index] = function
            covers_all = max(
                covers_all, _lowest_edge_out(rows, trial, function, signed(0), threshold, work)[0]
            )
        threshold = covers_all
        roots += isolated
        left = match_roots(rows, trial, threshold, work, roots, rows.K - roots)
        if left == 0 and not isolated:
            succeeds = threshold
            threshold = max((fails + succeeds) // 2, threshold - threshold // 8 - 1)
        elif left > FEW:
            fails = threshold
            threshold = min((fails + succeeds) // 2, _wider(rows, threshold))
        else:
            return _raise_until_matched(rows, trial, threshold, work, left), left > 0 or fails >= floor
    return succeeds, fails >= floor


@llvm_inline
def next_start(lowest: int, start: int, critical: int, was_hard: bool) -> int:
    """Where hubs or a lack of nodes decide, the start drifts up to a low quantile of the critical values."""
    if critical < start:
        return max(lowest, critical)
    return start + (critical - start) // 16 if was_hard else start


@llvm_inline
def _wider(rows: Rows, threshold: int) -> int:
    return min(threshold + threshold // 8 + 1, rows.max_threshold)


@compiled
def _lowest_edge_out(
    rows: Rows, trial: int, root: int, tail: int, threshold: int, work: Workspace
) -> tuple[int, int, int]:
    """The least threshold from this one on at which an edge leaves a stalled tree, its node and its step."""
    cap = threshold
    node = rows.n
    step = 0
    while node == rows.n and cap < rows.max_threshold:
        cap = _wider(rows, cap)
        for index in range(tail, -1, -1):
            function = signed(work.owner[work.queue[index - 1]]) if index else root
            cap, found = lowest_unseen(rows, trial, function, cap, work.seen)
            if found < rows.n:
                node = found
                step = index
                # The cache keeps rows of lower thresholds, so the search may have missed an edge.
                if cap < threshold:
                    return threshold, node, step
    return min(cap + 1, rows.max_threshold), node, step


@numba_inline
def _raise_until_matched(rows: Rows, trial: int, threshold: int, work: Workspace, left: int) -> int:
    """Matches the roots that are left, adding the lowest edge out of a tree whenever it stalls."""
    if left:
        forget_seen(rows, work)
    for index in range(left):
        root = signed(work.roots[index])
        tail = signed(0)
        while True:
            is_matched, tail = search(rows, trial, root, threshold, work, tail)
            if is_matched:
                break
            threshold, node, step = _lowest_edge_out(rows, trial, root, tail, threshold, work)
            if threshold == rows.max_threshold:
                return threshold
            if has(work.free, node):
                augment(work, root, node, step, tail)
                break
            tail = reach(work, node, step, tail)
    return threshold
