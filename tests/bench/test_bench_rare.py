from gpuperc import Point, Workload
from gpuperc.bench.rare import HEADERS, Target, measure_rare, targets

SMALL = Point(Workload.built_in("disjoint", 10), 20, 0.3, rare="upper")


def test_trials_are_added_until_the_accuracy_is_reached():
    (row,) = measure_rare([Target(SMALL, 1e-4, accuracy=0.1, seconds=1e6)])
    assert row.met
    assert row.event == "P(Y ≥ 8)"
    assert row.accuracy <= 0.1
    assert row.trials > 100
    assert len(row.cells) == len(HEADERS)


def test_a_target_beyond_the_tail_is_missed():
    (row,) = measure_rare([Target(SMALL, 1e-20, accuracy=0.9, seconds=0)])
    assert (row.event, row.trials, row.cells[-1]) == ("P(Y ≥ 10)", 100, "missed")


def test_the_groups_span_the_sizes():
    sizes = {target.point.K for group in ("rare", "rare-large") for target in targets(group)}
    assert sizes == {100, 1000, 10_000}
