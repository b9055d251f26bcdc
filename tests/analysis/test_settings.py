"""Other laws, capacities and failures: never pooled, kept from the paper's formulas, and given their own."""

import json
import math
from pathlib import Path

import known_laws as laws
import numpy as np
import pytest

from gpuperc import Histogram, Point, PointResult, Workload, analyze

DATA = Path(__file__).parents[1] / "data"
CASES = [
    case
    for name in ("exact_models.json", "exact_layouts.json")
    for case in json.loads((DATA / name).read_text())["cases"]
]


def analysis_of(*entries):
    return analyze(laws.results(*entries))


def point_of(case):
    placement = dict(case["placement"])
    del placement["model"]
    ((letter, value),) = placement.items()
    name = {"p": "p", "r": "replicas", "M": "memory", "sets": "node_sets"}[letter]
    law = {"per_message": {name: value}} if isinstance(value, list) and letter != "sets" else {name: value}
    return Point(case["functions"], case["n"], capacity=case["capacity"], failures=case["failures"], **law)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_closed_forms_equal_the_enumerations(case):
    pmf = {name: np.array(law) for name, law in case["pmf"].items()}
    counts = {name: np.round(law * 10**9) for name, law in pmf.items()}
    others = {name: laws.histogram(counts[name]) for name in ("isolated", "missing")}
    (point,) = analysis_of(laws.counted(point_of(case), counts["uncovered"], **others)).points

    local_share = 1 - laws.moments(pmf["uncovered"])[0] / case["K"]
    assert point.local_share.low < local_share < point.local_share.high
    assert local_share <= point.local_share_bound + 1e-12
    assert point.isolated_share_exact == pytest.approx(
        laws.moments(pmf["isolated"])[0] / case["K"], abs=1e-12
    )
    if "sets" not in case["placement"] or point.outage_exact is not None:
        assert point.outage_exact == pytest.approx(1 - pmf["missing"][0], abs=1e-12)


SETTINGS = [
    {"p": 0.25},
    {"p": 0.25, "capacity": 2},
    {"p": 0.25, "failures": 1},
    {"p": 0.25, "by_degree": True},
    {"replicas": 16},
    {"replicas": 16, "by_degree": True},
    {"memory": 16},
    {"per_message": {"p": [0.25] * 64}},
    {"per_message": {"p": [0.5] * 64}},
    {"node_sets": "grid"},
    {"node_sets": "ring:16"},
]


def counted(counts, **settings):
    return laws.counted(Point(Workload.built_in("disjoint", 32), 64, **settings), counts)


def test_only_the_same_setting_is_pooled():
    entries = [counted([30, 70], seed=seed, **setting) for setting in SETTINGS for seed in (0, 1)]
    analysis = analysis_of(*entries)
    assert [point.no_shuffle.trials for point in analysis.points] == [200] * len(SETTINGS)
    assert sorted(threshold.parameter for threshold in analysis.thresholds) == ["memory", *"pppp", "replicas"]


@pytest.mark.parametrize("setting", SETTINGS[1:], ids=str)
def test_the_papers_formulas_stay_with_its_model(setting):
    counts = np.random.default_rng(0).multinomial(10_000, laws.fair_binomial(32))
    analysis = analysis_of(counted(counts, **setting))
    assert {claim.verdict for claim in analysis.scorecard} == {"not tested"}
    assert analysis.points[0].uncovered_share_limit is None and not analysis.concentration[0].lemma_2
    for threshold in (*analysis.thresholds, *analysis.other_thresholds):
        assert threshold.paper is threshold.at(0.5).exact is threshold.at(0.5).limit is None


def test_critical_values_of_another_capacity_are_not_held_against_the_paper():
    random = np.random.default_rng(1)
    analysis = analysis_of(*(laws.critical(random, K, 2 * K, 500, capacity=2) for K in (50, 100, 200)))
    assert all(threshold.median and not threshold.distance for threshold in analysis.thresholds)
    assert not analysis.scaling and {claim.verdict for claim in analysis.scorecard} == {"not tested"}


@pytest.mark.parametrize(
    ("setting", "by_node", "by_function"),
    [
        ({"p": 0.25, "capacity": 3, "failures": 4}, 60 * 3**2, True),
        ({"memory": 16}, 64, False),
        ({"replicas": 16}, None, True),
        ({"node_sets": "grid"}, None, False),
    ],
)
def test_a_tail_bound_needs_independent_nodes_or_messages(setting, by_node, by_function):
    step = analysis_of(counted([10, 0, 0, 0, 0, 0, 10], **setting)).concentration[0].upper.steps[2]
    assert step.azuma == (by_node and pytest.approx(math.exp(-(3**2) / (2 * by_node))))
    assert (step.mcdiarmid_by_function is not None) == by_function


@pytest.mark.parametrize("parameter", ["replicas", "memory"])
def test_critical_trials_give_the_least_whole_number(parameter):
    point = Point(Workload.built_in("disjoint", 32), 64, **{parameter: "critical"})
    histogram = Histogram(np.array([14, 15, 16, 17]), np.array([3_000, 1_990, 4_900, 110]))
    (threshold,) = analysis_of(PointResult(point, {"critical": histogram}, ((0, 10_000),))).thresholds
    assert [str(threshold.at(level).least) for level in (0.1, 0.5, 0.95)] == [
        "14 [14, 14]",
        "16 [15, 16]",
        "16 [16, 16]",
    ]
    assert threshold.parameter == parameter and threshold.at(0.5).p is None
    curve = {getattr(x, parameter): x.probability.value for x in threshold.curve}
    assert curve == {13: 0, 14: 0.3, 15: 0.499, 16: 0.989, 17: 1}


def test_a_grid_of_replicas_gives_the_least_that_it_can_bound():
    successes = {10: 0, 13: 200, 14: 700, 16: 1_000}
    (threshold,) = analysis_of(
        *(counted([k, 1_000 - k], replicas=r) for r, k in successes.items())
    ).thresholds
    assert (str(threshold.median), str(threshold.at(0.9).least)) == ("14 [14, 14]", "16 [15, 16]")
    (threshold,) = analysis_of(counted([1_000], replicas=20)).thresholds
    assert threshold.median is None and "at or below r = 20" in threshold.messages[0]


def test_one_input_functions_get_the_cuckoo_limits():
    workload = Workload.built_in("disjoint", 19_734, inputs=1)
    entries = [laws.counted(Point(workload, 10_000, replicas=2, capacity=2, failures=f), [9]) for f in (0, 1)]
    intact, damaged = analysis_of(*entries).points
    assert intact.cuckoo_threshold == pytest.approx(1.7940237365)
    assert intact.local_share_limit == pytest.approx(1 - 0.05878, abs=2e-5)
    assert damaged.cuckoo_threshold is damaged.local_share_limit is None
