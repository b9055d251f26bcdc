"""Short schemes by local search, which give the upper bounds on T and on the coded cost.

A scheme splits the sent messages into groups, and one broadcast is the XOR of a group. Some node must
hold the whole group, and a node that lacks one of it decodes that one. An uncoded scheme has groups of one.
A step takes a message out of its group, and sends it or a stand-in only if the matching cannot be mended.
No step makes the scheme longer, and all choices come from a generator with a fixed seed.
"""

from dataclasses import dataclass

import numpy as np

from ..jit import entry, inlined, routine
from .incremental_matching import evict, forget, keep_assignment, load, match_waiting, restart, stuck_function
from .state import RANDOM, REACHED, WORK, Counts, Flags, Indices, Placements, State

ROWS_PER_MESSAGE = 2**12
WORK_LIMIT = 2**30
"""A search may read so many sets of nodes for each message that it starts with, and so many words in all."""
UNCODED_PATIENCE = 24
CODED_PATIENCE = 8
"""The search ends after this many sweeps over the sent messages that gain nothing."""
GROUPS_SEEN = 1024
LONERS_TRIED = 64
GROUPS_TRIED = 16
"""A step looks at so many sent messages for a group to join, and tries so many of each kind."""


@dataclass(frozen=True)
class Schemes:
    """One for each trial."""

    length: Counts
    nodes: Indices
    ring: Indices
    """The next message of each one's group, or -1 for one that is not sent."""


def shorten(
    s: State, placements: Placements, order: Indices, sent: Flags, floor: Counts, combine: bool
) -> Schemes:
    """From each trial's `sent`, which must allow a full matching, to a scheme that is no longer.

    A search offers messages up in `order`, and stops at length `floor`. A floor of -1 skips the trial.
    """
    trials, m = sent.shape
    found = Schemes(
        np.full(trials, -1),
        np.empty((trials, len(s.node_of)), np.int32),
        np.where(sent, np.arange(m, dtype=np.int32), np.int32(-1)),
    )
    roster, size = np.empty((2, m), np.int32)
    _sweep(s, placements, order, sent, floor, combine, found.length, found.nodes, found.ring, roster, size)
    return found


@entry
def _sweep(
    s: State,
    placements: Placements,
    order: Indices,
    sent: Flags,
    floor: Counts,
    combine: bool,
    length: Counts,
    nodes: Indices,
    ring: Indices,
    roster: Indices,
    size: Indices,
) -> None:
    """`roster` lists the sent messages, and `size` has the size of each one's group."""
    for trial in range(len(placements)):
        if floor[trial] < 0:
            continue
        load(s, placements, trial)
        restart(s, sent[trial])
        match_waiting(s)
        count = np.int64(0)
        for index in range(len(order)):
            roster[count], size[index] = order[index], 1
            count += sent[trial, order[index]]
        length[trial], s.tally[WORK], s.tally[RANDOM] = count, 0, 1
        limit = min(WORK_LIMIT, ROWS_PER_MESSAGE * (len(s.free) + 16) * count)
        idle = index = 0
        patience = CODED_PATIENCE if combine else UNCODED_PATIENCE
        while length[trial] > floor[trial] and s.tally[WORK] < limit and idle < patience * count:
            index, idle = index % int(count), idle + 1
            if _step(s, roster, index, count, ring[trial], size, combine):
                length[trial] -= 1
                idle = 0
            if roster[index] < 0:
                count -= 1
                for later in range(index, count):
                    roster[later] = roster[later + 1]
            else:
                index += 1
        keep_assignment(s, nodes, trial)


@routine
def _step(
    s: State, roster: Indices, index: int, count: int, ring: Indices, size: Indices, combine: bool
) -> bool:
    """Move the message `roster[index]`, and say whether that saved a broadcast."""
    message = np.int64(roster[index])
    mates = size[message] - 1
    home = np.int64(ring[message]) if mates else message
    roster[index] = -1
    if _move(s, message, np.int64(-1), ring, size):
        return mates == 0
    chosen = _stand_in(s, message, ring, combine)
    if not _move(s, chosen, chosen, ring, size):
        _move(s, chosen, np.int64(-1), ring, size)
        chosen = message
        _move(s, chosen, chosen, ring, size)
    joined = combine and _join_another(s, chosen, home, mates, roster, count, ring, size)
    if mates and not joined:
        if chosen != message:
            _move(s, chosen, np.int64(-1), ring, size)
        chosen = message
        _move(s, chosen, home, ring, size)
    roster[index] = chosen
    return joined and mates == 0


@routine
def _stand_in(s: State, message: int, ring: Indices, combine: bool) -> int:
    """An unsent input of one of the stuck functions. Only such a message can take the place of `message`."""
    k = stuck_function(s, _random(s, s.tally[REACHED] + 1))
    inputs = s.functions.shape[1]
    first = _random(s, inputs)
    for turn in range(inputs):
        other = np.int64(s.functions[k, (first + turn) % inputs])
        if other >= 0 and ring[other] < 0 and (combine or other != message):
            return int(other)
    return message


@routine
def _join_another(
    s: State, message: int, home: int, least: int, roster: Indices, count: int, ring: Indices, size: Indices
) -> bool:
    """Put the lone `message` into a group of at least `least`, if one is found that works."""
    loners, groups = LONERS_TRIED, GROUPS_TRIED
    index = _random(s, count)
    s.tally[WORK] += min(count, GROUPS_SEEN)
    for _ in range(min(count, GROUPS_SEEN)):
        index = index + 1 if index + 1 < count else 0
        other = np.int64(roster[index])
        if other < 0 or size[other] < least or other == home:
            continue
        if size[other] == 1:
            loners -= 1
        else:
            groups -= 1
        if (loners if size[other] == 1 else groups) >= 0 and _has_sender(s, message, other, ring):
            if _move(s, message, other, ring, size):
                return True
            _move(s, message, message, ring, size)
    return False


@routine
def _has_sender(s: State, message: int, other: int, ring: Indices) -> bool:
    """Whether some node holds `message` and the whole group of `other`."""
    s.tally[WORK] += len(s.free)
    for w in range(len(s.free)):
        senders = s.held[message, w] & s.held[other, w]
        member = ring[other]
        while senders and member != other:
            senders &= s.held[member, w]
            member = ring[member]
        if senders:
            return True
    return False


@routine
def _move(s: State, message: int, target: int, ring: Indices, size: Indices) -> bool:
    """Send `message` in the group of `target`: alone if that is itself, and not at all if it is -1.

    Says whether every function then has a node.
    """
    forget(s, np.int64(0))
    before = np.int64(ring[message])
    if before >= 0 and before != message:
        while ring[before] != message:
            before = np.int64(ring[before])
        ring[before] = ring[message]
        _announce(s, before, ring, size)
    if target < 0:
        ring[message] = -1
        for w in range(len(s.free)):
            s.known[message, w] = s.held[message, w]
        evict(s, message)
    else:
        ring[message] = ring[target]
        ring[target] = message
        _announce(s, message, ring, size)
    return match_waiting(s)


@routine
def _announce(s: State, first: int, ring: Indices, size: Indices) -> None:
    """Work out who knows each message of the group of `first`: its holders, and who lacks only it."""
    for w in range(len(s.free)):
        s.rows[0, w], s.rows[1, w] = s.held[first, w], s.held[-1, w]
    members, member = 1, np.int64(ring[first])
    while member != first:
        for w in range(len(s.free)):
            s.rows[1, w] = s.rows[1, w] & s.held[member, w] | s.rows[0, w]
            s.rows[0, w] &= s.held[member, w]
        members, member = members + 1, np.int64(ring[member])
    for _ in range(members):
        for w in range(len(s.free)):
            s.known[member, w] = s.held[member, w] | s.rows[1, w]
        size[member] = members
        evict(s, member)
        member = np.int64(ring[member])
    s.tally[WORK] += members * len(s.free)


@inlined
def _random(s: State, count: int) -> int:
    """A number below `count`, from Lehmer's generator."""
    s.tally[RANDOM] = s.tally[RANDOM] * 48271 % (2**31 - 1)
    return s.tally[RANDOM] * count >> 31
