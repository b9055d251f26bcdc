"""From the functions that a file lists to a workload, without its loops and repeats."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ...model.workload import ListedWorkload, Workload
from ...terminal import counted
from ..ids import INTEGER
from ..table import EMPTY, Codes, excerpt


@dataclass(frozen=True)
class ListedFunctions:
    """Each row of `ids` is a function: codes into `words`, with EMPTY in the places that it leaves free."""

    form: str
    ids: Codes
    words: list[str]
    notes: tuple[str, ...] = ()
    """What the reader passed over."""
    may_be_join: bool = False
    """Whether the two columns have different names, and so may have different ids."""
    has_two_sides: bool = False


def two_sided(functions: ListedFunctions) -> ListedFunctions:
    """The same edges in a bipartite graph, where row 1 and column 1 are different vertices."""
    if functions.has_two_sides:
        return functions
    if functions.ids.shape[1] != 2 or not functions.ids.all():
        raise GpupercError("--bipartite needs two ids in each function, one from each side")
    rows, columns = functions.ids.T
    is_numbered = all(INTEGER.fullmatch(functions.words[code]) for code in np.unique(functions.ids).tolist())
    if not is_numbered and not np.isin(rows, columns).any():
        return replace(functions, has_two_sides=True)  # their names already tell the sides apart
    return replace(
        functions,
        ids=np.stack([2 * rows - 1, 2 * columns], axis=1),
        words=["", *(f"{side}{word}" for word in functions.words[1:] for side in "rc")],
        notes=(*functions.notes, "kept the two sides of this bipartite graph apart, as r1… and c1…"),
        has_two_sides=True,
    )


def workload_of(functions: ListedFunctions, name: str) -> tuple[Workload, str]:
    """The workload, and one line on what was read and what was dropped."""
    ids = _without_repeated_inputs(functions.ids)
    listed = (functions.ids != EMPTY).sum(axis=1)
    arities = (ids != EMPTY).sum(axis=1)
    loops = (arities == 1) & (listed > 1)
    join_hint = ""
    if loops.any() and functions.may_be_join:
        join_hint = " (pass --bipartite if each column has ids of its own)"
    candidates = np.flatnonzero(~loops & (listed > 0))
    kept = candidates[_first_appearances(ids[candidates])]
    if not len(kept):
        raise GpupercError(f"{name} lists no edges{' but loops' * bool(loops.any())}{join_hint}")
    workload = _numbered(name, ids[kept], arities[kept], functions.words)

    repeats = len(candidates) - len(kept)
    notes = [f"dropped {counted(loops.sum(), 'loop')} and {counted(repeats, 'repeat')}{join_hint}"]
    if shortened := (arities < listed)[kept].sum():
        notes.append(f"counted an id once in {counted(shortened, 'row')} that named it twice")
    notes += [*functions.notes, *_near_twins(workload)]
    return workload, (
        f"{name}: read {counted(workload.K, 'function')}{_inputs_text(workload)} on "
        f"{counted(workload.m, 'message')} (largest degree {workload.largest_degree:,}) "
        f"from {functions.form}; {'; '.join(notes)}"
    )


def _inputs_text(workload: Workload) -> str:
    if workload.fewest_inputs < workload.inputs:
        return f" of {workload.fewest_inputs} to {workload.inputs} inputs"
    return "" if workload.inputs == 2 else f" of {counted(workload.inputs, 'input')}"


def _without_repeated_inputs(ids: Codes) -> Codes:
    """Each row's distinct ids in their order, then EMPTY."""
    ids = ids.copy()
    for column in range(1, ids.shape[1]):
        ids[(ids[:, :column] == ids[:, column, None]).any(axis=1), column] = EMPTY
    return np.take_along_axis(ids, np.argsort(ids == EMPTY, axis=1, kind="stable"), axis=1)


def _first_appearances(ids: Codes) -> NDArray[np.int64]:
    """The rows whose set of ids no earlier row has."""
    sets = np.ascontiguousarray(np.sort(ids, axis=1), np.int32)
    key = np.dtype(np.int64) if sets.shape[1] == 2 else np.dtype((np.void, sets.itemsize * sets.shape[1]))
    return np.sort(np.unique(sets.view(key), return_index=True)[1])


def _numbered(name: str, ids: Codes, arities: NDArray[np.int64], words: list[str]) -> Workload:
    """Numbers the messages as `Workload.of` does, so that a file and its list draw the same trials."""
    ids = np.take_along_axis(ids, np.minimum(np.arange(arities.max()), arities[:, None] - 1), axis=1)
    first_places = np.full(len(words), ids.size)
    np.minimum.at(first_places, ids.ravel(), np.arange(ids.size))
    order = ids.ravel()[np.sort(first_places[first_places < ids.size])]
    labels = np.array(words, object)[order]
    if all(map(INTEGER.fullmatch, labels)):
        values = list(map(int, labels))
        dtype = np.int64 if max(map(abs, values)) < 2**63 else object
        by_value = np.argsort(np.array(values, dtype), kind="stable")
        order = order[by_value]
        labels = labels[by_value]
    number = np.zeros(len(words), np.int32)
    number[order] = np.arange(len(order))
    return ListedWorkload(name, number[ids], labels.tolist())


def _near_twins(workload: Workload) -> list[str]:
    """A note on ids that are different, but may be one id spelled in two ways."""
    first_spelling: dict[str, str] = {}
    for label in workload.labels:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        first = first_spelling.setdefault(key.lstrip("+0") or key[-1:], label)
        if first != label:
            return [f"kept apart ids as alike as {excerpt(first)} and {excerpt(label)}"]
    return []
