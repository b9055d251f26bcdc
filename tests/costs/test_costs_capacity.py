"""T′ where nodes compute several functions, against SciPy's assignment solver on a column for each slot."""

import numpy as np
import pytest
from plain_costs import lacking, least_sum, packed, random_case

from gpuperc import Point, Workload, replay, trials
from gpuperc.costs.solver import CostSolver
from gpuperc.engine.replay import failed_nodes


def solver_of(functions, placements, capacity):
    n = placements[0].shape[1]
    return CostSolver(Workload.of(functions), n, np.stack([packed(held) for held in placements]), capacity)


@pytest.mark.parametrize("inputs", [1, 2, 3, 5, 8])
def test_intermediate_equals_scipys_assignment_to_slots(inputs):
    rng = np.random.default_rng(inputs)
    for n in [1, 2, 5, 16, 63, 64, 65, 130] * 8:
        capacity = rng.integers(rng.integers(2), 3 + 200 // n, n)
        capacity[0] += 2
        K = max(1, capacity.sum() - rng.choice([0, 0, 1, capacity.sum() // 3]))
        functions, held = random_case(rng, rng.integers(2, 2 * K + 2), K, n, inputs, rng.random() ** 3)
        # Nodes that hold far more than others are fought over, which is what makes prices rise.
        held[:, : rng.integers(1 + n // 4)] |= rng.random((len(held), 1)) < 0.7
        costs = lacking(functions, held)
        by_slot = np.repeat(costs, capacity, axis=1)
        solver = solver_of(functions, [held], capacity)
        assert solver.cheapest.uncovered[0] == least_sum(by_slot > 0)
        assert solver.cheapest.cost[0] == least_sum(by_slot)
        nodes = solver.cheapest.nodes[0]
        assert costs[np.arange(K), nodes].sum() == solver.cheapest.cost[0]
        assert (np.bincount(nodes, minlength=n) <= capacity).all()
        matching = solver.matchings()[0]
        assert (matching < 0).sum() == solver.cheapest.uncovered[0]
        assert not costs[matching >= 0, matching[matching >= 0]].any()


def test_a_trial_does_not_depend_on_those_before_it():
    rng = np.random.default_rng(9)
    functions = Workload.built_in("regular:6", 120).functions.tolist()
    placements = rng.random((30, 40, 12)) < rng.uniform(0.15, 0.6, (30, 1, 1))
    together = solver_of(functions, placements, 10).cheapest
    assert (together.cost < 0).any() and (together.cost > 0).any()
    for trial, held in enumerate(placements):
        alone = solver_of(functions, [held], 10).cheapest
        assert alone.cost[0] == together.cost[trial]
        assert np.array_equal(alone.nodes[0], together.nodes[trial])


def test_too_few_slots_give_a_matching_and_no_cost():
    cheapest = solver_of([[0, 1]] * 7, [np.ones((2, 3), bool)], 2).cheapest
    assert (cheapest.uncovered[0], cheapest.cost[0]) == (1, -1)


@pytest.mark.parametrize(
    "cluster",
    [
        {"n": 8, "capacity": 9, "replicas": 2, "failures": 1},
        {"n": 40, "capacity": 2, "node_sets": "ring:4", "failures": 9},
        {"n": 6, "capacity": 10, "p": 0.45},
        {"n": 10, "capacity": 7, "memory": 10, "failures": 1},
        {"n": 70, "capacity": 1, "node_sets": "copysets:5", "failures": 10},
    ],
    ids=str,
)
def test_a_points_trials_cost_what_scipy_finds_on_their_placements(cluster):
    point = Point(Workload.built_in("regular:4", 60), costs="intermediate", **cluster)
    values = trials(point, 20, "cpu")
    assert (values["intermediate"] > 0).any()
    for trial in range(20):
        held = np.delete(replay(point, trial).placement, failed_nodes(point, trial), axis=1)
        costs = np.repeat(lacking(point.workload.functions, held), point.capacity, axis=1)
        assert values["uncovered"][trial] == least_sum(costs > 0)
        assert values["intermediate"][trial] == (least_sum(costs) if held.any(axis=1).all() else -1)
