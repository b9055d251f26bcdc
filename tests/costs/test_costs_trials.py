"""The solver costs as statistics of a point's trials."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from gpuperc import GpupercError, Point, Workload, costs
from gpuperc.costs import raw
from gpuperc.engine.costs import solve_trials
from gpuperc.engine.trials import trials

ALL = ("intermediate", "raw", "coded")
MIXED = Workload.of([list(range(k, k + 1 + k % 5)) for k in range(0, 40, 2)])


@pytest.mark.parametrize(
    ("workload", "n", "p"),
    [
        (Workload.built_in("disjoint", 40), 80, 0.1),
        (Workload.built_in("disjoint", 30, inputs=1), 30, 0.14),
        (Workload.built_in("disjoint", 10, inputs=8), 20, 0.5),
        (Workload.built_in("cycle", 40), 80, 0.1),
        (Workload.built_in("cycle", 20), 20, 0.25),
        (Workload.built_in("star", 30), 60, 0.08),
        (Workload.built_in("regular:4", 40), 80, 0.13),
        (MIXED, 33, 0.3),
    ],
    ids=repr,
)
def test_the_inequalities_hold_on_every_trial(workload, n, p, capfd):
    values = trials(Point(workload, n, p, costs=("fixed", *ALL)), 40, "cpu")
    possible = values["missing"] == 0
    for name in ("intermediate", "raw", "raw_lower", "raw_upper", "coded"):
        assert ((values[name] >= 0) == possible).all()
    Y, intermediate, uncoded, coded = (values[name][possible] for name in ("uncovered", *ALL))
    assert Y.any()
    assert (intermediate >= Y).all() and (intermediate <= workload.inputs * Y).all()
    assert (intermediate <= workload.largest_degree * uncoded).all() and (uncoded <= intermediate).all()
    assert (coded <= uncoded).all() and ((coded == 0) == (Y == 0)).all()
    assert (intermediate <= values["fixed_intermediate"][possible]).all()
    assert (uncoded <= values["fixed_raw"][possible]).all()
    assert capfd.readouterr() == ("", "")


# T′, the bounds on T and the coded length in trials 0 to 3 of seed 1. A released seed must keep these.
PINNED = [
    (Workload.built_in("disjoint", 300), 600, 0.04, [[117, 139, 128, 128]] * 3 + [[59, 70, 65, 65]]),
    (Workload.built_in("disjoint", 40, inputs=5), 40, 0.45, [[22, 25, 23, 21]] * 3 + [[11, 12, 10, 10]]),
    (
        Workload.built_in("cycle", 100),
        200,
        0.07,
        [[39, 30, 45, 46], *[[28, 24, 29, 30]] * 2, [17, 13, 18, 17]],
    ),
    (
        Workload.built_in("regular:4", 100),
        100,
        0.1,
        [[55, 56, 53, 56], [17, 18, 20, 18], [19, 22, 21, 20], [18, 19, 20, 17]],
    ),
    (
        Workload.built_in("regular:8", 400),
        800,
        0.022,
        [[286, 286, 275, 290], [44, 47, 44, 46], [63, 64, 60, 64], [60, 62, 56, 61]],
    ),
    (MIXED, 33, 0.3, [[9, 13, 14, 11], *[[7, 9, 11, 10]] * 2, [6, 8, 7, 7]]),
]


@pytest.mark.parametrize(("workload", "n", "p", "expected"), PINNED, ids=[repr(case[0]) for case in PINNED])
def test_pinned_trials(workload, n, p, expected, monkeypatch):
    # How far HiGHS narrows a gap that it cannot close may depend on its version, so it gets no work here.
    monkeypatch.setattr(raw, "WORK_LIMIT", 0)
    values = solve_trials(Point(workload, n, p, seed=1, costs=ALL), 0, 4)
    assert [values[name].tolist() for name in ("intermediate", "raw_lower", "raw_upper", "coded")] == expected


def test_highs_settles_what_the_quick_bounds_leave():
    values = solve_trials(Point(Workload.built_in("regular:4", 100), 100, 0.1, seed=1, costs="raw"), 0, 4)
    assert values["raw"].tolist() == [19, 22, 21, 20]


def test_no_data_is_an_outage_and_all_data_costs_nothing():
    for p, cost in ((0.0, -1), (1.0, 0)):
        for K in (1, 33):
            values = solve_trials(Point(Workload.built_in("path", K), K, p, costs=ALL), 0, 1)
            assert values == dict.fromkeys(["intermediate", "raw", "raw_lower", "raw_upper", "coded"], cost)


def test_a_cost_depends_on_neither_the_others_nor_the_threads():
    workload = Workload.built_in("regular:3", 45)
    together = trials(Point(workload, 60, 0.12, costs=ALL), 16, "cpu", threads=3)
    for cost in ALL:
        for name, values in trials(Point(workload, 60, 0.12, costs=cost), 16, "cpu", threads=1).items():
            assert np.array_equal(values, together[name]), name


def test_coding_halves_the_broadcasts_of_disjoint_pairs():
    point = Point(Workload.built_in("disjoint", 1000), 2000, 2000**-0.5, costs=("raw", "coded"))
    values = trials(point, 3, "cpu")
    assert (values["raw"] > 300).all() and (values["coded"] <= 0.53 * values["raw"]).all()


def test_a_cycle_of_a_thousand_is_settled():
    values = trials(Point(Workload.built_in("cycle", 1000), 2000, 2000**-0.5, costs="raw"), 4, "cpu")
    assert (values["raw"] > 200).all()


def test_too_large_a_point_is_refused_before_its_workload_is_built():
    workload = Workload.built_in("disjoint", 10**7)
    with pytest.raises(GpupercError, match="messages × nodes up to 4,294,967,296"):
        costs.check_size(Point(workload, 2 * 10**7, 0.1, costs="coded"))
    costs.check_size(Point(workload, 2 * 10**7, 0.1, costs="fixed"))
    assert "functions" not in vars(workload)
    with pytest.raises(GpupercError, match="functions × nodes"):
        solve_trials(Point(Workload.built_in("regular:100", 200_000), 200_000, 0.1, costs="raw"), 0, 1)


def test_memory_covers_what_a_trial_allocates():
    point = Point(Workload.built_in("disjoint", 3000), 6000, 0.03, costs=ALL)
    solve_trials(point, 0, 1)
    tracemalloc.start()
    solve_trials(point, 1, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= costs.memory(point) <= 2 * peak


def test_checking_sizes_loads_no_solver():
    code = "import sys, gpuperc.costs; sys.exit('numba' in sys.modules or 'scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
