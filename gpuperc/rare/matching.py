"""A maximum matching of functions to nodes that is kept up to date as nodes are taken out and put in.

A function is **spare** if some maximum matching leaves it out. A new node lowers Y exactly if it covers a
spare function, so a chain judges a move by look-ups alone. The spare functions are kept as a forest of
alternating paths. Its roots are the unmatched functions, and the parent of a matched one is
`parent[node_of[function]]`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..jit import llvm_inline

NONE = -1
Integers = NDArray[np.int32]


class Matching(NamedTuple):
    room_bits: int
    """A node has room for 2^room_bits edges, so edge e belongs to node e >> room_bits."""
    degree: Integers
    edge_function: Integers
    first_edge: Integers
    """With `next_edge` and `previous_edge`, a doubly linked list of each function's edges."""
    next_edge: Integers
    previous_edge: Integers
    node_of: Integers
    function_of: Integers
    spare: Integers
    parent: Integers
    """For a node, the function from which a search reached it."""
    queue: Integers
    dissolved: Integers
    """The functions of the tree that the last new node broke up."""


def allocate(K: int, n: int, room_bits: int) -> Matching:
    def integers(length: int) -> Integers:
        return np.zeros(length, np.int32)

    return Matching(
        room_bits=room_bits,
        degree=integers(n),
        edge_function=integers(n << room_bits),
        first_edge=integers(K),
        next_edge=integers(n << room_bits),
        previous_edge=integers(n << room_bits),
        node_of=integers(K),
        function_of=integers(n),
        spare=integers(K),
        parent=integers(n),
        queue=integers(K),
        dissolved=integers(K),
    )


def size_in_bytes(K: int, n: int, room_bits: int) -> int:
    return 4 * (5 * K + 3 * n + 3 * (n << room_bits))


@llvm_inline
def clear(matching: Matching) -> None:
    """Empties every node, so that Y is K."""
    for node in range(len(matching.degree)):
        matching.degree[node] = 0
        matching.function_of[node] = NONE
    for function in range(len(matching.first_edge)):
        matching.first_edge[function] = NONE
        matching.node_of[function] = NONE
        matching.spare[function] = 1


@llvm_inline
def take_out(matching: Matching, node: int) -> int:
    """Returns the rise in Y. The node remembers its functions, so `put_in` alone undoes this."""
    first = node << matching.room_bits
    for edge in range(first, first + matching.degree[node]):
        after = matching.next_edge[edge]
        before = matching.previous_edge[edge]
        if after != NONE:
            matching.previous_edge[after] = before
        if before != NONE:
            matching.next_edge[before] = after
        else:
            matching.first_edge[matching.edge_function[edge]] = after
    function = matching.function_of[node]
    if function == NONE:
        return 0
    matching.function_of[node] = NONE
    matching.node_of[function] = NONE
    if matching.spare[function]:
        return 1
    return _grow_tree(matching, function)


@llvm_inline
def set_functions(matching: Matching, node: int, functions: NDArray[np.uint32], count: int) -> bool:
    """Gives a node that is out the first `count` of `functions`. Returns whether it had room for them."""
    if count > (1 << matching.room_bits):
        return False
    matching.degree[node] = count
    for index in range(count):
        matching.edge_function[(node << matching.room_bits) + index] = functions[index]
    return True


@llvm_inline
def put_in(matching: Matching, node: int) -> int:
    """Returns the fall in Y, which is 1 exactly if the node covers a spare function."""
    function = _spare_function_of(matching, node)
    dissolved = 0 if function == NONE else _dissolve_tree(matching, function)
    first = node << matching.room_bits
    for edge in range(first, first + matching.degree[node]):
        after = matching.first_edge[matching.edge_function[edge]]
        matching.next_edge[edge] = after
        matching.previous_edge[edge] = NONE
        if after != NONE:
            matching.previous_edge[after] = edge
        matching.first_edge[matching.edge_function[edge]] = edge
    if function == NONE:
        return 0
    matching.parent[node] = function
    _augment(matching, node)
    # Functions of the dissolved tree stay spare if another tree reaches them.
    for index in range(dissolved):
        member = matching.dissolved[index]
        if not matching.spare[member]:
            neighbour = _spare_function_of(matching, matching.node_of[member])
            if neighbour != NONE:
                matching.parent[matching.node_of[member]] = neighbour
                _grow_tree(matching, member)
    return 1


@llvm_inline
def _spare_function_of(matching: Matching, node: int) -> int:
    first = node << matching.room_bits
    for edge in range(first, first + matching.degree[node]):
        if matching.spare[matching.edge_function[edge]]:
            return matching.edge_function[edge]
    return NONE


@llvm_inline
def _augment(matching: Matching, node: int) -> None:
    """Matches a free node to its parent, and shifts the matching along the path to the root."""
    while node != NONE:
        function = matching.parent[node]
        freed = matching.node_of[function]
        matching.node_of[function] = node
        matching.function_of[node] = function
        node = freed


@llvm_inline
def _grow_tree(matching: Matching, root: int) -> int:
    """Marks all that `root` reaches as spare and returns 1, or finds it a free node and returns 0."""
    matching.queue[0] = root
    matching.spare[root] = 1
    visited = 0
    size = 1
    while visited < size:
        function = matching.queue[visited]
        visited += 1
        edge = matching.first_edge[function]
        while edge != NONE:
            node = edge >> matching.room_bits
            matched = matching.function_of[node]
            if matched == NONE:
                for index in range(size):
                    matching.spare[matching.queue[index]] = 0
                matching.parent[node] = function
                _augment(matching, node)
                return 0
            if not matching.spare[matched]:
                matching.spare[matched] = 1
                matching.parent[node] = function
                matching.queue[size] = matched
                size += 1
            edge = matching.next_edge[edge]
    return 1


@llvm_inline
def _dissolve_tree(matching: Matching, member: int) -> int:
    """Unmarks the tree that holds `member`, lists it in `dissolved` and returns its size."""
    root = member
    while matching.node_of[root] != NONE:
        root = matching.parent[matching.node_of[root]]
    matching.dissolved[0] = root
    visited = 0
    size = 1
    while visited < size:
        function = matching.dissolved[visited]
        visited += 1
        matching.spare[function] = 0
        edge = matching.first_edge[function]
        while edge != NONE:
            node = edge >> matching.room_bits
            if matching.parent[node] == function:
                matching.dissolved[size] = matching.function_of[node]
                size += 1
            edge = matching.next_edge[edge]
    return size
