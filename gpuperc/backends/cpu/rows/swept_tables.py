"""Each function's neighbourhood in the sweep, listed once for a workload and shared by all its trials.

The tables only save work, and decide no result. The CUDA backend uploads these same arrays.
"""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....jit import compiled_entry, llvm_inline
from ....model.samplers.swept_stream import IS_FUNCTION, LENGTH_SHIFT, NUMBER_MASK
from ....model.workload import Workload
from ..workspace import Words, signed
from .swept_vectors import WIDTH

Functions = NDArray[np.int32]


class Neighbourhoods(NamedTuple):
    """A function is covered only at the darts of its throwers: itself, and its later neighbours.

    Each thrower has a screen, which is a list of sources. Unless one of them hits the same node, the
    function's own dart covers it, and a neighbour's dart can be passed over.

    Each pair of arrays is a list of lists. A vector's worth of padding follows the last list.
    """

    first_source: Words
    sources: Words
    """For each message, its first draw and then its functions' steps, in the order of the sweep."""
    first_thrower: Words
    throwers: Words
    """For each function, itself first."""
    screen_starts: Words
    screens: Words
    """For each thrower."""
    most_throwers: int
    longest_screen: int


_building = threading.Lock()


def neighbourhoods_of(workload: Workload) -> Neighbourhoods:
    """Built by the first thread that asks, and kept for the others and for later batches."""
    with _building:
        tables = workload.backend_tables
        if "neighbourhoods" not in tables:
            tables["neighbourhoods"] = _build(workload)
        return tables["neighbourhoods"]


def _build(workload: Workload) -> Neighbourhoods:
    functions = np.ascontiguousarray(workload.functions)
    degrees = workload.degrees
    steps = ((workload.arities.astype(np.uint32) - 1) << LENGTH_SHIFT) | IS_FUNCTION
    steps |= np.arange(workload.K, dtype=np.uint32)
    first_source = np.zeros(workload.m + 1, np.uint32)
    first_source[1:] = np.cumsum(degrees + 1)
    sources = np.zeros(first_source[-1] + WIDTH, np.uint32)
    _list_sources(functions, np.sort(steps), first_source, first_source[:-1].copy(), sources)
    # These are bounds. The memory that the lists do not fill is never touched.
    thrower_room = workload.K + int(degrees @ (degrees - 1)) // 2
    tables = Neighbourhoods(
        first_source=first_source,
        sources=sources,
        first_thrower=np.zeros(workload.K + 1, np.uint32),
        throwers=np.zeros(thrower_room + WIDTH + 1, np.uint32),
        screen_starts=np.zeros(thrower_room + 1, np.uint32),
        screens=np.zeros(_screen_room(functions, steps, degrees) + WIDTH, np.uint32),
        most_throwers=0,
        longest_screen=0,
    )
    most_throwers, longest_screen = _list_throwers(functions, steps, tables)
    screens = tables.screens[: tables.screen_starts[tables.first_thrower[-1]] + WIDTH]
    return tables._replace(screens=screens, most_throwers=most_throwers, longest_screen=longest_screen)


@compiled_entry
def _list_sources(
    functions: Functions, sweep: Words, first_source: Words, last: Words, sources: Words
) -> None:
    """`last` starts as each message's first place, and follows the end of its list."""
    for message in range(len(last)):
        sources[first_source[message]] = message
    for step in sweep:
        for slot in range(_length(step)):
            message = functions[step & NUMBER_MASK, slot]
            last[message] += 1
            sources[last[message]] = step


@compiled_entry
def _screen_room(functions: Functions, steps: Words, degrees: NDArray[np.int64]) -> int:
    """A function is in two screens for each neighbour, which take at most one other input's list in all."""
    room = 0
    for function in range(len(steps)):
        highest = second_highest = 1
        neighbours = 0
        for slot in range(_length(steps[function])):
            degree = degrees[functions[function, slot]]
            neighbours += degree - 1
            second_highest = max(second_highest, min(highest, degree))
            highest = max(highest, degree)
        room += (highest - 1) * second_highest + (neighbours - (highest - 1)) * highest
    return room


@compiled_entry
def _list_throwers(functions: Functions, steps: Words, tables: Neighbourhoods) -> tuple[int, int]:
    """Fills in the throwers and their screens. Returns the most throwers, and the longest screen."""
    thrower = end = most_throwers = longest_screen = signed(0)
    for function in range(len(steps)):
        own = thrower
        step = signed(steps[function])
        tables.throwers[own] = step
        thrower += 1
        for slot in range(_length(step)):
            message = functions[function, slot]
            for place in range(tables.first_source[message] + 1, tables.first_source[message + 1]):
                later = signed(tables.sources[place])
                if later > step and (slot == 0 or not _shares_before(functions, function, slot, later)):
                    tables.throwers[thrower] = later
                    thrower += 1
        # A neighbour's step undoes an own dart only if the node holds the neighbour's other inputs by then.
        for index in range(own + 1, thrower):
            later = signed(tables.throwers[index])
            other = _input_outside(functions, later, step)
            end = _add_to_screen(tables, end, other, step, later)
        tables.screen_starts[own + 1] = end
        # A neighbour's dart completes the function only if the node holds its other inputs by then.
        for index in range(own + 1, thrower):
            later = signed(tables.throwers[index])
            other = _input_outside(functions, step, later)
            end = _add_to_screen(tables, end, other, step, later) if other >= 0 else _add(tables, end, later)
            tables.screen_starts[index + 1] = end
        tables.first_thrower[function + 1] = thrower
        most_throwers = max(most_throwers, thrower - own)
        longest_screen = max(longest_screen, end - tables.screen_starts[own])
    return most_throwers, longest_screen


@llvm_inline
def _add_to_screen(tables: Neighbourhoods, end: int, message: int, step: int, later: int) -> int:
    """Adds the message's sources before `later`, but not `step`, whose darts are candidates themselves.

    With no message to go by, it adds `step` alone, so that an own dart always hits its screen.
    """
    if message < 0:
        return _add(tables, end, step)
    for place in range(tables.first_source[message], tables.first_source[message + 1]):
        source = signed(tables.sources[place])
        tables.screens[end] = source
        end += (source < later) & (source != step)
    return end


@llvm_inline
def _add(tables: Neighbourhoods, end: int, source: int) -> int:
    tables.screens[end] = source
    return end + 1


@llvm_inline
def _length(step: int) -> int:
    return (step >> LENGTH_SHIFT) + 1


@llvm_inline
def _needs(functions: Functions, step: int, message: int) -> bool:
    is_needed = False
    for slot in range(functions.shape[1]):
        is_needed |= functions[step & NUMBER_MASK, slot] == message
    return is_needed


@llvm_inline
def _shares_before(functions: Functions, function: int, slot: int, other_step: int) -> bool:
    is_shared = False
    for earlier in range(slot):
        is_shared |= _needs(functions, other_step, functions[function, earlier])
    return is_shared


@llvm_inline
def _input_outside(functions: Functions, step: int, other_step: int) -> int:
    """An input of one step that the other lacks, or -1."""
    found = -1
    for slot in range(functions.shape[1]):
        message = functions[step & NUMBER_MASK, slot]
        found = found if _needs(functions, other_step, message) else message
    return found
