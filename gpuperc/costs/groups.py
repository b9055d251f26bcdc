"""A scheme as groups of sent messages, where one broadcast is the XOR of a group.

Some node must hold the whole group, and a node that lacks just one of its messages decodes that one.
An uncoded scheme has groups of one.
"""

from typing import NamedTuple

import numpy as np

from ..jit import compiled
from .incremental_matching import evict, forget_reached, match_waiting
from .state import WORK_DONE, Indices, State

NOT_SENT = -1


class Groups(NamedTuple):
    next_in_group: Indices
    """Each group is a circular list: this is the message after each one, or NOT_SENT."""
    size: Indices
    """For each sent message, the size of its group."""


@compiled
def has_sender(state: State, groups: Groups, message: int, other: int) -> bool:
    """Whether some node holds `message` and the whole group of `other`."""
    state.counters[WORK_DONE] += len(state.free)
    for word in range(len(state.free)):
        senders = state.held[message, word] & state.held[other, word]
        member = groups.next_in_group[other]
        while senders and member != other:
            senders &= state.held[member, word]
            member = groups.next_in_group[member]
        if senders:
            return True
    return False


@compiled
def move(state: State, groups: Groups, message: int, target: int) -> bool:
    """Send `message` in the group of `target`: alone if that is itself, and not at all if it is NOT_SENT.

    Says whether every function then has a node.
    """
    forget_reached(state, np.int64(0))
    next_in_group = groups.next_in_group
    before = np.int64(next_in_group[message])
    if before != NOT_SENT and before != message:
        while next_in_group[before] != message:
            before = np.int64(next_in_group[before])
        next_in_group[before] = next_in_group[message]
        _update_decoders(state, groups, before)
    if target == NOT_SENT:
        next_in_group[message] = NOT_SENT
        for word in range(len(state.free)):
            state.known[message, word] = state.held[message, word]
        evict(state, message)
    else:
        next_in_group[message] = next_in_group[target]
        next_in_group[target] = message
        _update_decoders(state, groups, message)
    return match_waiting(state)


@compiled
def _update_decoders(state: State, groups: Groups, first: int) -> None:
    """Work out who knows each message of the group of `first`: its holders, and those who lack only it."""
    words = len(state.free)
    lack_none = state.rows[0]
    lack_at_most_one = state.rows[1]
    for word in range(words):
        lack_none[word] = state.held[first, word]
        lack_at_most_one[word] = state.held[-1, word]
    size = 1
    member = np.int64(groups.next_in_group[first])
    while member != first:
        for word in range(words):
            lack_at_most_one[word] = (lack_at_most_one[word] & state.held[member, word]) | lack_none[word]
            lack_none[word] &= state.held[member, word]
        size += 1
        member = np.int64(groups.next_in_group[member])
    for _ in range(size):
        for word in range(words):
            state.known[member, word] = state.held[member, word] | lack_at_most_one[word]
        groups.size[member] = size
        evict(state, member)
        member = np.int64(groups.next_in_group[member])
    state.counters[WORK_DONE] += size * words
