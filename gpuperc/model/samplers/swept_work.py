"""The work and memory that swept rows need, estimated from the degrees before any table is built."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..workload import BuiltInWorkload, Workload

# A hub is a message about which one question leads, on average, to more than this many earlier questions.
HUB_BRANCHING = 0.5


class Neighbourhood(NamedTuple):
    """Means over the functions."""

    later_neighbours: float
    """The functions that share a message with one and come after it in the sweep."""
    screened_sources: float
    """Summed over those, the sources of another input."""
    own_sources: float
    """The sources of all its inputs."""


@lru_cache(maxsize=64)
def mean_neighbourhood(workload: Workload) -> Neighbourhood:
    inputs = workload.inputs
    degree = workload.largest_degree
    if isinstance(workload, BuiltInWorkload):
        # Its functions may be too many to build. All its messages are alike, but for a star's leaves.
        other_degree = 1 if workload.m > workload.K and degree > 2 else degree
        sharing = (degree + (inputs - 1) * other_degree - inputs) / 2
        return Neighbourhood(sharing, sharing * (other_degree + 1), 2 * (sharing + inputs))
    is_input = np.arange(inputs) < workload.arities[:, None]
    degrees = workload.degrees[workload.functions] * is_input
    later = (degrees - is_input) / 2
    other_degrees = (degrees.sum(axis=1)[:, None] - degrees) / np.maximum(workload.arities - 1, 1)[:, None]
    sums = (later.sum(), (later * (other_degrees + 1)).sum(), (degrees + is_input).sum())
    return Neighbourhood(*(float(total) / workload.K for total in sums))


def table_words(workload: Workload) -> int:
    """About how many 32-bit words the workload's neighbourhoods take."""
    mean = mean_neighbourhood(workload)
    per_function = 3 + workload.inputs + 2 * mean.later_neighbours + _screen_words(mean)
    return int(per_function * workload.K) + 2 * workload.m


def tiles_per_function(workload: Workload) -> float:
    """How many tiles a function reads to find its first free node: two of each thrower, and their screens."""
    mean = mean_neighbourhood(workload)
    return 2 * (1 + mean.later_neighbours) + _screen_words(mean)


def _screen_words(mean: Neighbourhood) -> float:
    """A neighbour adds to two screens, each time the part of a list of sources that is before its step."""
    return 1.2 * mean.screened_sources


def nanoseconds_per_edge(workload: Workload) -> float:
    """To work out from its cells whether one node covers one function."""
    mean = mean_neighbourhood(workload)
    return 60 + 6 * mean.own_sources + 70 * mean.later_neighbours + 3 * mean.screened_sources


def nanoseconds_per_function(workload: Workload, p: float) -> float:
    """To find a function's first free node, in a sweep at p."""
    screens_hit = 2 * mean_neighbourhood(workload).later_neighbours * p
    return 50 + 8 * tiles_per_function(workload) + screens_hit * nanoseconds_per_edge(workload)


@lru_cache(maxsize=64)
def recursion_exceeds(workload: Workload, p: float, most_questions: float) -> bool:
    """Whether working out some cell is expected to ask about more than so many others.

    Each step that finds the cell held, and throws no dart at it, asks about the step's other inputs. Round
    hubs that share functions with each other, those questions multiply.
    """
    asks = p * (1 - p**workload.inputs)
    branching_per_step = asks * (workload.inputs - 1)
    if branching_per_step * (workload.largest_degree - 1) <= HUB_BRANCHING:
        return False
    is_hub = branching_per_step * (workload.degrees - 1) > HUB_BRANCHING
    at_hubs = np.flatnonzero(is_hub[workload.functions].any(axis=1))
    questions = [1.0] * workload.m
    for function in at_hubs[np.argsort(workload.arities[at_hubs], kind="stable")]:
        messages = set(workload.functions[function].tolist())
        together = sum(questions[message] for message in messages)
        if together > most_questions:
            return True
        for message in messages:
            questions[message] += asks * (together - questions[message])
    return False
