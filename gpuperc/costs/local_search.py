"""Short schemes by local search, which give the upper bounds on T and on the coded cost.

A step takes a message out of its group (see `groups`). If the matching cannot be repaired without it, the
step sends that message again, or another in its place. No step makes the scheme longer, and all choices
come from a generator with a fixed seed.
"""

from typing import NamedTuple

import numpy as np

from ..jit import compiled, compiled_entry, llvm_inline
from .groups import NOT_SENT, Groups, has_sender, move
from .incremental_matching import STEP_WORK, keep_assignment, load, match_waiting, restart, violator_member
from .state import RANDOM_STATE, REACHED_COUNT, WORK_DONE, Counts, Flags, Indices, Placements, State

ROWS_PER_MESSAGE = 2**12
"""A search may read so many sets of nodes for each message that it starts with."""
WORK_LIMIT = 2**30
"""A search may read so many words in all."""
UNCODED_PATIENCE = 24
CODED_PATIENCE = 8
"""The search ends after this many passes over the sent messages that gain nothing."""
MESSAGES_SEEN = 1024
"""A step looks at so many sent messages for a group to join."""
SINGLETONS_TRIED = 64
GROUPS_TRIED = 16
"""Of those, it tries so many that are alone in their group, and so many that are not."""


class Schemes(NamedTuple):
    """One for each trial."""

    length: Counts
    nodes: Indices
    next_in_group: Indices
    """See `Groups.next_in_group`."""


class _Search(NamedTuple):
    order: Indices
    """All messages, in the order in which they are tried."""
    floor: Counts
    """For each trial, the length at which to stop."""
    combine: bool
    """Whether a broadcast may be the XOR of several messages."""
    sent_messages: Indices
    group_size: Indices


def shorten(
    state: State, placements: Placements, order: Indices, sent: Flags, *, floor: Counts, combine: bool
) -> Schemes:
    """From each trial's `sent`, which must allow a full matching, to a scheme that is no longer.

    A search tries the messages in `order`, and stops at length `floor`. A floor of -1 skips the trial.
    """
    trials, m = sent.shape
    found = Schemes(
        length=np.full(trials, -1),
        nodes=np.empty((trials, len(state.node_of)), np.int32),
        next_in_group=np.where(sent, np.arange(m, dtype=np.int32), np.int32(NOT_SENT)),
    )
    search = _Search(order, floor, combine, np.empty(m, np.int32), np.empty(m, np.int32))
    _shorten_each(state, search, placements, sent, found)
    return found


@compiled_entry
def _shorten_each(state: State, search: _Search, placements: Placements, sent: Flags, found: Schemes) -> None:
    patience = CODED_PATIENCE if search.combine else UNCODED_PATIENCE
    for trial in range(len(placements)):
        if search.floor[trial] < 0:
            continue
        load(state, placements, trial)
        restart(state, sent[trial])
        match_waiting(state)
        groups = Groups(found.next_in_group[trial], search.group_size)
        count = np.int64(0)
        for message in search.order:
            groups.size[message] = 1
            if sent[trial, message]:
                search.sent_messages[count] = message
                count += 1
        length = count
        state.counters[WORK_DONE] = 0
        state.counters[RANDOM_STATE] = 1
        work_limit = min(WORK_LIMIT, ROWS_PER_MESSAGE * (len(state.free) + STEP_WORK) * count)
        idle_steps = 0
        index = 0
        while (
            length > search.floor[trial]
            and state.counters[WORK_DONE] < work_limit
            and idle_steps < patience * count
        ):
            index %= int(count)
            idle_steps += 1
            if _step(state, search, groups, index, count):
                length -= 1
                idle_steps = 0
            if search.sent_messages[index] == NOT_SENT:
                count -= 1
                for later in range(index, count):
                    search.sent_messages[later] = search.sent_messages[later + 1]
            else:
                index += 1
        found.length[trial] = length
        keep_assignment(state, found.nodes, trial)


@compiled
def _step(state: State, search: _Search, groups: Groups, index: int, count: int) -> bool:
    """Move the message `sent_messages[index]`, one of `count`, and say whether that saved a broadcast."""
    not_sent = np.int64(NOT_SENT)  # a plain constant would make numba compile `move` a second time
    message = np.int64(search.sent_messages[index])
    others_in_group = groups.size[message] - 1
    old_group = np.int64(groups.next_in_group[message]) if others_in_group else message
    search.sent_messages[index] = NOT_SENT
    if move(state, groups, message, not_sent):
        return others_in_group == 0
    chosen = _replacement(state, groups, message, search.combine)
    if not move(state, groups, chosen, chosen):
        move(state, groups, chosen, not_sent)
        chosen = message
        move(state, groups, chosen, chosen)
    joined = search.combine and _join_another(
        state, groups, chosen, search.sent_messages[:count], old_group, others_in_group
    )
    if others_in_group and not joined:
        # A group of its own would be one more broadcast, so the step is undone.
        if chosen != message:
            move(state, groups, chosen, not_sent)
        chosen = message
        move(state, groups, chosen, old_group)
    search.sent_messages[index] = chosen
    return joined and others_in_group == 0


@compiled
def _replacement(state: State, groups: Groups, message: int, combine: bool) -> int:
    """An unsent input of the Hall violator. Only such a message can take the place of `message`."""
    k = violator_member(state, _random(state, state.counters[REACHED_COUNT] + 1))
    inputs = state.functions.shape[1]
    first = _random(state, inputs)
    for turn in range(inputs):
        other = np.int64(state.functions[k, (first + turn) % inputs])
        if other >= 0 and groups.next_in_group[other] == NOT_SENT and (combine or other != message):
            return int(other)
    return message


@compiled
def _join_another(
    state: State, groups: Groups, message: int, sent_messages: Indices, old_group: int, min_size: int
) -> bool:
    """Put `message`, which is sent alone, into a group of at least `min_size`, if one is found that works."""
    count = np.int64(len(sent_messages))
    singletons_left = SINGLETONS_TRIED
    groups_left = GROUPS_TRIED
    index = _random(state, count)
    seen = min(len(sent_messages), MESSAGES_SEEN)
    state.counters[WORK_DONE] += seen
    for _ in range(seen):
        index = index + 1 if index + 1 < count else 0
        other = np.int64(sent_messages[index])
        if other < 0 or groups.size[other] < min_size or other == old_group:
            continue
        if groups.size[other] == 1:
            singletons_left -= 1
            may_try = singletons_left >= 0
        else:
            groups_left -= 1
            may_try = groups_left >= 0
        if may_try and has_sender(state, groups, message, other):
            if move(state, groups, message, other):
                return True
            move(state, groups, message, message)
    return False


@llvm_inline
def _random(state: State, count: int) -> int:
    """A number below `count`, from Lehmer's generator."""
    state.counters[RANDOM_STATE] = state.counters[RANDOM_STATE] * 48271 % (2**31 - 1)
    return (state.counters[RANDOM_STATE] * count) >> 31
