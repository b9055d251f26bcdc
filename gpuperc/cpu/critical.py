"""A trial's critical threshold: the least at which every function can be matched.

The threshold is only ever accepted after it was forced up, by an isolated function or by a search tree
that no lower edge leaves, so the result is exact wherever the start was.
"""

from .jit import inlined, routine
from .matching import FOUND, forget_rows, forget_seen, match_roots, search
from .rows import Rows, greedy, lowest_unseen
from .workspace import Workspace

# With more functions left than this, bisecting is cheaper than raising the threshold edge by edge.
FEW = 8


@routine
def critical_threshold(rows: Rows, trial: int, start: int, work: Workspace) -> int:
    fails, succeeds, threshold = 0, rows.top, start
    while succeeds - fails > 1:
        roots, isolated = greedy(rows, trial, threshold, work)
        covers_all = threshold
        forget_seen(rows, work)
        for index in range(isolated):
            function = work.roots[rows.K - isolated + index]
            work.roots[roots + index] = function
            covers_all = max(covers_all, _threshold_to_leave(rows, trial, function, 0, threshold, work))
        threshold, roots = covers_all, roots + isolated
        left = match_roots(rows, trial, threshold, work, roots, rows.K - roots)
        if left == 0 and not isolated:
            succeeds = threshold
            threshold = max((fails + succeeds) // 2, threshold - threshold // 8 - 1)
        elif left > FEW:
            fails = threshold
            threshold = min((fails + succeeds) // 2, _wider(rows, threshold))
        else:
            return _climb(rows, trial, threshold, work, left)
    return succeeds


@inlined
def _wider(rows: Rows, threshold: int) -> int:
    return min(threshold + threshold // 8 + 1, rows.top)


@routine
def _threshold_to_leave(rows: Rows, trial: int, root: int, tree: int, threshold: int, work: Workspace) -> int:
    """The least threshold at which an edge leaves the stalled tree of `root`."""
    while threshold < rows.top:
        lowest = threshold = _wider(rows, threshold)
        for step in range(tree + 1):
            function = work.owner[work.queue[step - 1]] if step else root
            lowest = lowest_unseen(rows, trial, function, lowest, work.seen)
        if lowest < threshold:
            return lowest + 1
    return rows.top


@inlined
def _climb(rows: Rows, trial: int, threshold: int, work: Workspace, left: int) -> int:
    if left:
        forget_seen(rows, work)
    while left and threshold < rows.top:
        tree = search(rows, trial, work.roots[left - 1], threshold, work)
        if tree == FOUND:
            left -= 1
        else:
            threshold = _threshold_to_leave(rows, trial, work.roots[left - 1], tree, threshold, work)
            forget_rows(rows, work)
    return threshold
