"""The costs by brute force, straight from their definitions. `held` is a boolean array of shape (m, n)."""

import itertools

import numpy as np
from scipy.optimize import linear_sum_assignment


def packed(held):
    """As the solvers take it: node i is bit i % 32 of word i // 32."""
    padded = np.pad(held, [(0, 0), (0, -held.shape[1] % 32)])
    return np.packbits(padded, axis=1, bitorder="little").view(np.uint32)


def lacking(functions, held):
    """For each function and node, how many inputs the node lacks."""
    return np.array([(~held[list(function)]).sum(axis=0) for function in functions])


def least_sum(costs):
    return int(costs[linear_sum_assignment(costs)].sum())


def over_assignments(functions, held):
    """T′ and T, over every one-to-one assignment."""
    needs = [
        [j for function, node in zip(functions, nodes, strict=True) for j in function if not held[j, node]]
        for nodes in itertools.permutations(range(held.shape[1]), len(functions))
    ]
    return min(map(len, needs)), min(len(set(need)) for need in needs)


def raw_by_subsets(functions, held):
    for size in range(len(held) + 1):
        for sent in itertools.combinations(range(len(held)), size):
            known = held.copy()
            known[list(sent)] = True
            if least_sum(lacking(functions, known)) == 0:
                return size


def coded_by_subsets(functions, held):
    m, n = held.shape
    holdings = [sum(1 << j for j in range(m) if held[j, node]) for node in range(n)]
    sendable = [mask for mask in range(1, 1 << m) if any(mask & ~holding == 0 for holding in holdings)]
    for size in range(m + 1):
        for code in itertools.combinations(sendable, size):
            span = {0}
            for mask in code:
                span |= {mask ^ vector for vector in span}
            unknown = [{vector & ~holding for vector in span} for holding in holdings]
            known = held | np.array([[1 << j in unknown[node] for node in range(n)] for j in range(m)])
            if least_sum(lacking(functions, known)) == 0:
                return size


def random_case(rng, m, K, n, inputs, p):
    """Functions of 1 to `inputs` inputs over at most m messages, and a placement with no outage."""
    sizes = rng.integers(max(1, inputs - 1 - rng.integers(inputs)), inputs + 1, K)
    functions = [rng.choice(m, min(size, m), replace=False) for size in sizes]
    used = np.unique(np.concatenate(functions))
    held = rng.random((len(used), n)) < p
    held[np.arange(len(used)), rng.integers(n, size=len(used))] |= ~held.any(axis=1)
    return [np.searchsorted(used, function).tolist() for function in functions], held
