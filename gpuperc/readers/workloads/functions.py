"""From the functions that a file lists to a workload, without its loops and repeats."""

import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import GpupercError
from ...model.workload import ListedWorkload, Workload
from ..ids import INTEGER
from ..table import EMPTY, excerpt


@dataclass(frozen=True)
class Listing:
    """Each row of `table` is a function: codes into `words`, with EMPTY in the places that it leaves free."""

    form: str
    table: NDArray[np.int32]
    words: list[str]
    notes: tuple[str, ...] = ()
    """What the reader passed over."""


def workload_of(listing: Listing, name: str) -> tuple[Workload, str]:
    """The workload, and one line on what was read and what was dropped."""
    table = _without_repeated_inputs(listing.table)
    listed, arities = (listing.table != EMPTY).sum(axis=1), (table != EMPTY).sum(axis=1)
    loops = (arities == 1) & (listed > 1)
    candidates = np.flatnonzero(~loops & (listed > 0))
    kept = candidates[_first_appearances(table[candidates])]
    if not len(kept):
        raise GpupercError(f"{name} lists no edges" + (" but loops" if loops.any() else ""))
    workload = _numbered(name, table[kept], arities[kept], listing.words)

    fewest, most = workload.fewest_inputs, workload.inputs
    inputs = "" if fewest == most == 2 else f" of {f'{fewest} to ' * (fewest < most)}{counted(most, 'input')}"
    notes = [f"dropped {counted(loops.sum(), 'loop')} and {counted(len(candidates) - len(kept), 'repeat')}"]
    if shortened := (arities < listed)[kept].sum():
        notes.append(f"counted an id once in {counted(shortened, 'row')} that named it twice")
    notes += listing.notes + _near_twins(workload)
    return workload, (
        f"{name}: read {counted(workload.K, 'function')}{inputs} on {counted(workload.m, 'message')} "
        f"(largest degree {workload.largest_degree:,}) from {listing.form}; {'; '.join(notes)}"
    )


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def _without_repeated_inputs(table: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each row's distinct ids in their order, then EMPTY."""
    table = table.copy()
    for column in range(1, table.shape[1]):
        table[(table[:, :column] == table[:, column, None]).any(axis=1), column] = EMPTY
    return np.take_along_axis(table, np.argsort(table == EMPTY, axis=1, kind="stable"), axis=1)


def _first_appearances(table: NDArray[np.int32]) -> NDArray[np.int64]:
    """The rows whose set of ids no earlier row has."""
    sets = np.sort(table, axis=1)
    key = np.dtype(np.int64) if sets.shape[1] == 2 else np.dtype((np.void, sets.itemsize * sets.shape[1]))
    return np.sort(np.unique(sets.view(key), return_index=True)[1])


def _numbered(name: str, table: NDArray[np.int32], arities: NDArray[np.int64], words: list[str]) -> Workload:
    """Numbers the messages as `Workload.of` does, so that a file and its list draw the same trials."""
    table = np.take_along_axis(table, np.minimum(np.arange(arities.max()), arities[:, None] - 1), axis=1)
    first_places = np.full(len(words), table.size)
    np.minimum.at(first_places, table.ravel(), np.arange(table.size))
    order = table.ravel()[np.sort(first_places[first_places < table.size])]
    labels = np.array(words, object)[order]
    if all(map(INTEGER.fullmatch, labels)):
        values = list(map(int, labels))
        by_value = np.argsort(
            np.array(values, np.int64 if max(map(abs, values)) < 2**63 else object), kind="stable"
        )
        order, labels = order[by_value], labels[by_value]
    number = np.zeros(len(words), np.int32)
    number[order] = np.arange(len(order))
    return ListedWorkload(name, number[table], labels.tolist())


def _near_twins(workload: Workload) -> tuple[str, ...]:
    """A note on ids that are different, but may be one id spelled in two ways."""
    odd_spelling: dict[str, str] = {}
    for label in workload.labels:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        key = key.lstrip("+0") or key[-1:]
        if key != label and odd_spelling.setdefault(key, label) != label:
            break
    else:
        key = label = next(filter(odd_spelling.__contains__, workload.labels), "") if odd_spelling else ""
    return (f"kept apart ids as alike as {excerpt(odd_spelling[key])} and {excerpt(label)}",) if label else ()
