"""Seeded samples of the other laws, of capacity and of failures against exact laws and published limits."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from goodness_of_fit import LEVEL, fit

from gpuperc import Point, Workload

CASES = [
    case
    for name in ("models", "layouts")
    for case in json.loads((Path(__file__).parents[1] / "data" / f"exact_{name}.json").read_text())["cases"]
]
TRIALS = 200_000


def point_of(case):
    placement = case["placement"]
    if "sets" in placement:
        law = {"node_sets": placement["sets"]}
    elif "M" in placement:
        law = {"memory": placement["M"]}
    else:
        law = {"replicas": placement["r"]} if "r" in placement else {"p": placement["p"]}
        if isinstance(*law.values(), list):
            law = {"per_message": law}
    workload = Workload.of(case["functions"])
    return Point(workload, case["n"], capacity=case["capacity"], failures=case["failures"], **law)


def is_rejected(backend, point, case):
    counted = backend.histograms(point, 0, TRIALS)["uncovered"]
    law = np.array(case["pmf"]["uncovered"])
    return bool((law[counted.values] == 0).any()) or fit(counted, law) < LEVEL


def with_twin(twin):
    cases = [case for case in CASES if twin in case.get("distance_from", {})]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["name"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_exact_laws(backend, case):
    counted = backend.histograms(point_of(case), 0, TRIALS)
    for name, law in case["pmf"].items():
        assert fit(counted[name], law) > LEVEL, name


@with_twin("bernoulli_same_mean")
def test_the_bernoulli_twin_is_rejected(backend, case):
    point = point_of(case)
    p = point.law.copies(point) / point.n
    assert is_rejected(
        backend, Point(point.workload, point.n, p, capacity=point.capacity, failures=point.failures), case
    )


@with_twin("capacity_less_one")
def test_a_capacity_off_by_one_is_rejected(backend, case):
    point = point_of(case)
    for twin, capacity in [
        ("capacity_less_one", point.capacity - 1),
        ("capacity_plus_one", point.capacity + 1),
    ]:
        # Where no node can cover more functions than it has slots, one more slot leaves the law as it is.
        differs = case["distance_from"][twin]["uncovered"] > 0
        assert is_rejected(backend, replace(point, capacity=capacity), case) == differs


@with_twin("failures_less_one")
def test_one_failure_too_few_is_rejected(backend, case):
    point = point_of(case)
    assert is_rejected(backend, replace(point, failures=point.failures - 1), case)


@pytest.mark.parametrize(("name", "law"), [("path3_n5_r2", "replicas"), ("path4_n4_M3", "memory")])
def test_critical_values_give_the_exact_chance_of_no_shuffle(backend, name, law):
    (case,) = [case for case in CASES if case["name"] == name]
    point = point_of(case)
    least = backend.columns(replace(point, **{law: "critical"}), 0, 50_000)[:, 0]
    chance = case["pmf"]["uncovered"][0]
    standard_error = (chance * (1 - chance) / len(least)) ** 0.5
    assert abs(np.mean(least <= getattr(point, law)) - chance) < 4.5 * standard_error


@pytest.mark.parametrize(
    ("replicas", "capacity", "threshold"),
    [
        (3, 1, 0.9179352767),
        (4, 1, 0.9767701649),
        (2, 2, 1.7940237365),
        (3, 2, 1.9764028279),
        (2, 4, 3.9214790971),
    ],
)
def test_the_cuckoo_hashing_thresholds(backend, replicas, capacity, threshold):
    """On 100,000 nodes, every trial succeeds 0.6% below the published load, and none does 0.6% above it."""
    n = 10**5
    for factor, succeeds in [(0.994, True), (1.006, False)]:
        workload = Workload.built_in("disjoint", round(factor * threshold * n), 1)
        uncovered = backend.histograms(Point(workload, n, replicas=replicas, capacity=capacity), 0, 3)[
            "uncovered"
        ]
        assert uncovered.count(0) == (3 if succeeds else 0)
