"""Whole laws of Y whose far tails are exact too, for testing the rare estimates."""

import decimal
import json
from collections import defaultdict
from decimal import Decimal
from functools import cache
from math import comb
from pathlib import Path

import numpy as np
from scipy import stats

TABULATED = json.loads((Path(__file__).parent / "data" / "exact_tails.json").read_text())["cases"]


def tabulated(workload, K, n, p):
    (case,) = [c for c in TABULATED if (c["workload"], c["K"], c["n"], c["p"]) == (workload, K, n, p)]
    return case


def tail(law, side, y):
    return law[: y + 1].sum() if side == "lower" else law[y:].sum()


def disjoint_law(K, n, q):
    """Each node covers each function independently with probability q.

    The graph splits at its smallest set of greatest deficiency: s functions with t neighbours, so Y = s − t.
    """
    with decimal.localcontext(prec=150):
        absent = [(1 - Decimal(q)) ** edges for edges in range(K * n + 1)]

        @cache
        def deficient(k, nodes, y):
            return sum(
                comb(k, s)
                * comb(nodes, s - y)
                * with_room(s - y, s)
                * absent[s * (nodes - s + y)]
                * matched(k - s, nodes - s + y)
                for s in range(y, min(k, nodes + y) + 1)
            )

        @cache
        def matched(k, nodes):
            return 1 - sum(deficient(k, nodes, y) for y in range(1, k + 1)) if k <= nodes else 0

        @cache
        def with_room(k, others):
            """Every set of the k has more neighbours among the others than it has members."""
            return matched(k, others) - sum(
                comb(k, s)
                * comb(others, s)
                * matched(s, s)
                * absent[s * (others - s)]
                * with_room(k - s, others - s)
                for s in range(1, k + 1)
            )

        return np.array([float(matched(K, n)), *(float(deficient(K, n, y)) for y in range(1, K + 1))])


def star_law(K, n, p):
    """Only the nodes that hold the hub count, and among them the functions are independent."""
    return sum(stats.binom.pmf(holders, n, p) * disjoint_law(K, holders, p) for holders in range(n + 1))


def small_law(functions, n, p):
    """Any workload of a few functions. Node after node, it follows which sets of them can be matched."""
    m = 1 + max(map(max, functions))
    chance_of_cover = defaultdict(float)
    for held in range(2**m):
        covered = tuple(k for k, inputs in enumerate(functions) if all((held >> j) & 1 for j in inputs))
        chance_of_cover[covered] += p ** held.bit_count() * (1 - p) ** (m - held.bit_count())

    @cache
    def with_node(matchable, covered):
        return matchable | {subset | (1 << k) for subset in matchable for k in covered}

    states = {frozenset([0]): 1.0}
    for _ in range(n):
        following = defaultdict(float)
        for matchable, chance in states.items():
            for covered, cover_chance in chance_of_cover.items():
                following[with_node(matchable, covered)] += chance * cover_chance
        states = following
    law = np.zeros(len(functions) + 1)
    for matchable, chance in states.items():
        law[len(functions) - max(subset.bit_count() for subset in matchable)] += chance
    return law
