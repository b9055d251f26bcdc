"""The solvers against brute force, SciPy, the full integer program and the exact means."""

import itertools
import json
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from plain_costs import (
    coded_by_subsets,
    lacking,
    least_sum,
    over_assignments,
    packed,
    random_case,
    raw_by_subsets,
)
from scipy.optimize import milp
from scipy.sparse import coo_array

from gpuperc import Point, Workload
from gpuperc.costs import highs, raw, solver
from gpuperc.costs import integer_program as program
from gpuperc.engine.trials import trials

CASES = json.loads((Path(__file__).parents[1] / "data/exact_small.json").read_text())["cases"]


def solver_of(functions, held):
    workload = Workload.of(functions)
    return solver.CostSolver(workload, held.shape[1], packed(held)[None])


def bounds_of(functions, held):
    bounds = solver_of(functions, held).raw()
    return bounds.lower[0], bounds.upper[0]


@pytest.fixture
def no_quick_bounds(monkeypatch):
    """Leaves the work to HiGHS, which small cases seldom reach otherwise."""
    monkeypatch.setattr(solver, "quick_bounds", lambda s, placements, order, start: start)


def test_uncoded_costs_equal_the_best_of_all_assignments():
    rng = np.random.default_rng(1)
    for _ in range(300):
        K = rng.integers(1, 6)
        functions, held = random_case(
            rng, rng.integers(2, 11), K, rng.integers(K, 7), rng.integers(1, 9), rng.random()
        )
        intermediate, fewest = over_assignments(functions, held)
        assert solver_of(functions, held).cheapest.cost[0] == intermediate
        assert bounds_of(functions, held) == (fewest, fewest)


@pytest.mark.parametrize("inputs", range(1, 9))
def test_intermediate_equals_scipys_assignment(inputs):
    rng = np.random.default_rng(inputs)
    for n in [1, 31, 63, 64, 65, 128, 200] * 5:
        K = max(1, n - rng.choice([0, 0, 1, n // 2]))
        functions, held = random_case(rng, rng.integers(2, 3 * n + 2), K, n, inputs, rng.random() ** 2)
        # Nodes that hold far more than others are fought over, which is what makes prices rise.
        held[:, : rng.integers(1 + n // 4)] |= rng.random((len(held), 1)) < 0.7
        cheapest, costs = solver_of(functions, held).cheapest, lacking(functions, held)
        assert (cheapest.uncovered[0], cheapest.cost[0]) == (least_sum(costs > 0), least_sum(costs))


@pytest.mark.parametrize(("highs_alone", "count"), [(False, 200), (True, 60)])
def test_raw_is_the_best_of_all_sets_of_messages(highs_alone, count, request, capfd):
    if highs_alone:
        request.getfixturevalue("no_quick_bounds")
    rng = np.random.default_rng(2)
    for _ in range(count):
        K = rng.integers(4, 14)
        functions, held = random_case(
            rng, 8, K, K + rng.integers(3), rng.integers(2, 6), rng.uniform(0.2, 0.7)
        )
        assert bounds_of(functions, held) == (raw_by_subsets(functions, held),) * 2
    assert capfd.readouterr() == ("", "")


def full_program(functions, held):
    """T from the integer program with a variable for every function and node."""
    (m, n), K = held.shape, len(functions)
    x = m + np.arange(K * n).reshape(K, n)
    rows = [(x[k], [], 1, 1) for k in range(K)] + [(x[:, node], [], 0, 1) for node in range(n)]
    rows += [(x[k, ~held[j]], [j], -1, 0) for k, function in enumerate(functions) for j in function]
    entries = [(1, r, c) for r, row in enumerate(rows) for c in row[0]]
    entries += [(-1, r, c) for r, row in enumerate(rows) for c in row[1]]
    values, *where = zip(*entries, strict=True)
    constraints = (coo_array((values, where)), [row[2] for row in rows], [row[3] for row in rows])
    is_message = np.arange(m + K * n) < m
    return round(milp(is_message, integrality=is_message, bounds=(0, 1), constraints=constraints).fun)


@pytest.mark.parametrize("count", [2, pytest.param(25, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "K", "n"), [("cycle", 24, 24), ("path", 35, 70), ("regular:3", 18, 20)])
def test_raw_equals_the_full_integer_program(name, K, n, count):
    rng, functions = np.random.default_rng(3), Workload.built_in(name, K).functions.tolist()
    for _ in range(count):
        held = rng.random((np.max(functions) + 1, n)) < math.sqrt(rng.uniform(0.7, 2) / n)
        held[:, 0] |= ~held.any(axis=1)
        assert bounds_of(functions, held) == (full_program(functions, held),) * 2


@pytest.mark.parametrize(
    "limit",
    [
        (raw, "WORK_LIMIT"),
        (program, "MAX_OPTIONS"),
        (highs, "MAX_PART_ENTRIES"),
        (highs, "NODE_WORK"),
        (highs, "PIVOT_WORK"),
    ],
)
def test_bounds_hold_when_the_work_runs_out(limit, no_quick_bounds, monkeypatch):
    point = Point(Workload.built_in("regular:4", 24), 28, 0.17, costs="raw")
    exact = trials(point, 12, "cpu")["raw"]
    monkeypatch.setattr(*limit, 1)
    cut = trials(point, 12, "cpu")
    assert (cut["raw_lower"] <= exact).all() and (exact <= cut["raw_upper"]).all()
    settled = cut["raw_lower"] == cut["raw_upper"]
    assert (cut["raw"] == np.where(settled, exact, -1)).all()
    assert not settled.all() or limit[1] == "NODE_WORK"


@pytest.mark.parametrize("count", [100, pytest.param(1500, marks=pytest.mark.slow)])
def test_tiny_codes_are_the_shortest_of_all(count):
    rng, gains = np.random.default_rng(4), 0
    for _ in range(count):
        K = rng.integers(2, 8)
        functions, held = random_case(
            rng, 6, K, K + rng.integers(2), rng.integers(2, 5), rng.uniform(0.3, 0.6)
        )
        found = solver_of(functions, held)
        length = found.coded().length[0]
        assert length == coded_by_subsets(functions, held)
        gains += length < found.raw().upper[0]
    assert gains > count / 20


def small_enough(case):
    slow = math.comb(2 ** case["m"] + case["n"] - 1, case["n"]) > 100_000
    return pytest.param(case["name"], marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("name", [small_enough(case) for case in CASES if case["p"] == 0.5])
def test_means_over_every_placement_are_the_exact_ones(name):
    cases = [case for case in CASES if case["name"] == name]
    m, n, workload = cases[0]["m"], cases[0]["n"], Workload.of(cases[0]["functions"])
    # The order of the nodes does not matter, so each multiset of holdings stands for all its orders.
    multisets = list(itertools.combinations_with_replacement(range(2**m), n))
    orders = [math.factorial(n) / math.prod(map(math.factorial, Counter(one).values())) for one in multisets]
    held = np.array(multisets)[:, None] >> np.arange(m)[:, None] & 1
    found = solver.CostSolver(workload, n, (held @ (1 << np.arange(n))).astype(np.uint32)[..., None])
    bounds, intermediate = found.raw(), found.cheapest.cost
    assert (bounds.lower == bounds.upper).all()
    weights = np.where(intermediate < 0, 0, orders)
    totals = np.zeros((m * n + 1, 3))
    np.add.at(
        totals, held.sum(axis=(1, 2)), np.transpose([weights, weights * bounds.upper, weights * intermediate])
    )
    for case in cases:
        cells = np.arange(m * n + 1)
        possible, raw_sum, intermediate_sum = case["p"] ** cells * (1 - case["p"]) ** cells[::-1] @ totals
        expected = [1 - case["p_outage"], case["E_T_raw"], case["E_T_int"]]
        assert [possible, raw_sum / possible, intermediate_sum / possible] == pytest.approx(
            expected, rel=1e-9
        )


@pytest.mark.parametrize("case", [case for case in CASES if case["p"] == 0.5], ids=lambda case: case["name"])
def test_sampled_means_are_the_exact_ones(case):
    point = Point(case["functions"], case["n"], case["p"], seed=5, costs=("intermediate", "raw"))
    values = trials(point, 5000, "cpu", threads=1)
    for name, mean in (("raw", case["E_T_raw"]), ("intermediate", case["E_T_int"])):
        sample = values[name][values["missing"] == 0]
        assert abs(sample.mean() - mean) < 4.7 * sample.std() / math.sqrt(len(sample))
