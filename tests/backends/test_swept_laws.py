"""The swept sampler draws the paper's law: by algebra, on the plain sweep, and against exact laws."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import plain_swept
import pytest
from goodness_of_fit import LEVEL, fit
from scipy import stats

from gpuperc import Point, Workload
from gpuperc.counts.histogram import Histogram

SMALL = json.loads((Path(__file__).parents[1] / "data" / "exact_small.json").read_text())["cases"]
LAWS = {"isolated": "pmf_Z", "greedy": "pmf_greedy", "uncovered": "pmf_Y"}
MIXED = [[0, 1], [1, 2, 3], [2], [0, 3], [0, 1, 2, 3, 4], [1, 0]]


def swept(workload, n, p=None):
    return Point(workload, n, p, sampler="swept")


def fits(backend, case, functions, p, trials):
    point = swept(Workload.of(functions), case["n"], p)
    counted = backend.histograms(point, 0, trials)
    found = [fit(counted[name], case[law]) for name, law in LAWS.items()]
    missing_law = stats.binom.pmf(range(point.m + 1), point.m, (1 - p) ** case["n"])
    return [*found, fit(counted["missing"], missing_law)]


def label(case):
    return f"{case['name']}-p{case['p']}"


def test_every_step_keeps_the_product_law_exactly():
    p = Fraction(3, 7)
    states = [frozenset(held) for size in range(6) for held in itertools.combinations(range(5), size)]

    def weight(held, cells):
        return p ** len(held) * (1 - p) ** (len(cells) - len(held))

    product_law = {state: weight(state, range(5)) for state in states}
    for inputs in map(frozenset, MIXED):
        q = p ** len(inputs)
        after = dict.fromkeys(states, 0)
        for state, chance in product_law.items():
            after[state | inputs] += chance * q
            if not inputs <= state:
                after[state] += chance * (1 - q)
                continue
            for redrawn in (subset for subset in states if subset < inputs):
                after[(state - inputs) | redrawn] += chance * (1 - q) * weight(redrawn, inputs) / (1 - q)
        assert after == product_law


def fit_of_the_nodes_states(p):
    held = plain_swept.placement(swept(Workload.of(MIXED), 60_000, p), 0)
    ones = np.array([state.bit_count() for state in range(32)])
    return fit(Histogram.of(2 ** np.arange(5) @ held), p**ones * (1 - p) ** (5 - ones))


@pytest.mark.parametrize("p", [0.05, 0.3, 0.8])
def test_the_plain_sweep_leaves_a_nodes_cells_independent(p):
    assert fit_of_the_nodes_states(p) > LEVEL


def test_a_sweep_that_never_redraws_is_rejected(monkeypatch):
    monkeypatch.setattr(plain_swept, "redraw", lambda *_: True)
    assert fit_of_the_nodes_states(0.3) < LEVEL


@pytest.mark.parametrize("case", SMALL, ids=label)
def test_tiny_workloads_have_their_exact_laws(backend, case):
    assert min(fits(backend, case, case["functions"], case["p"], 30_000)) > LEVEL


@pytest.mark.slow
@pytest.mark.parametrize("case", SMALL, ids=label)
def test_tiny_workloads_have_their_exact_laws_in_a_million_trials(backend, case):
    assert min(fits(backend, case, case["functions"], case["p"], 1_000_000)) > LEVEL


def test_the_exact_laws_reject_independent_edges_and_a_slightly_wrong_p(backend):
    shared = [case for case in SMALL if np.size(case["functions"]) > case["m"] and case["p"] == 0.5]
    # A repeated pair's functions are isolated together, so independent edges could give an impossible count.
    shared = [case for case in shared if min(case["pmf_Z"]) > 0]
    assert len(shared) >= 5
    for case in shared:
        private = np.arange(np.size(case["functions"])).reshape(case["K"], -1)
        independent = backend.histograms(swept(Workload.of(private), case["n"], 0.5), 0, 30_000)
        assert fit(independent["isolated"], case["pmf_Z"]) < LEVEL
        assert min(fits(backend, case, case["functions"], 0.52, 30_000)) < LEVEL


@pytest.mark.parametrize("name", sorted({case["name"] for case in SMALL if case["K"] <= case["n"]}))
def test_critical_values_have_the_exact_chance_of_no_shuffle(backend, name):
    cases = [case for case in SMALL if case["name"] == name]
    thresholds = backend.columns(swept(Workload.of(cases[0]["functions"]), cases[0]["n"]), 0, 5_000)
    for case in cases:
        successes = int((thresholds <= case["p"] * 2**40).sum())
        assert stats.binomtest(successes, 5_000, case["pmf_Y"][0]).pvalue > LEVEL


@pytest.mark.parametrize(("n", "p"), [(200, 0.12), (100, 0.2), (130, None)])
def test_it_agrees_with_the_placement_sampler_where_tiles_are_wide(backend, n, p):
    workload = Workload.built_in("regular:4", 100)
    ours = backend.columns(swept(workload, n, p), 0, 5_000)
    theirs = backend.columns(Point(workload, n, p), 0, 5_000)
    for column in range(min(3, ours.shape[1])):
        assert stats.ks_2samp(ours[:, column], theirs[:, column], method="asymp").pvalue > LEVEL


def test_isolated_functions_have_their_mean_at_a_large_size(backend):
    K, n, p = 10_000, 3_000_000, 0.0007
    isolated = backend.columns(swept(Workload.built_in("cycle", K), n, p), 0, 100)[:, 0]
    assert stats.ttest_1samp(isolated, K * math.exp(n * math.log1p(-p * p))).pvalue > LEVEL
