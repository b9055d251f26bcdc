"""The compiled chains against their plain description, and the integers that they leave."""

from decimal import Decimal

import numpy as np
import plain_rare
import pytest
from scipy import stats

from gpuperc import GpupercError, Point, Workload, rare
from gpuperc.counts.rare import by_level, first_uncovered
from gpuperc.model.rare import code_estimates, estimates_of, plan_of
from gpuperc.rare import chains
from gpuperc.rare.draws import dart_table

WORKLOADS = {
    "disjoint": Workload.built_in("disjoint", 9),
    "cycle": Workload.built_in("cycle", 11),
    "star": Workload.built_in("star", 7),
    "regular": Workload.built_in("regular:4", 12),
    "mixed": Workload.of([[0, 1], [1], [1, 2, 3], [0, 1], [3, 4, 5, 0], [6, 2], [6], [2, 4]]),
    "unshared, mixed": Workload.of([[0], [1, 2], [3, 4, 5], [6, 7], [8], [9, 10], [11, 12]]),
}
LATE_TRIAL = 2**40 + 3


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize(("side", "schedule"), [("upper", (2, 7, 17)), ("lower", (5, 0, 17))])
def test_a_tail_trial_equals_the_plain_one(name, side, schedule):
    point = Point(WORKLOADS[name], 13, 0.35, seed=4, rare=side, schedule=schedule)
    found = rare.estimates(point, LATE_TRIAL, LATE_TRIAL + 2)
    assert found.tolist() == [plain_rare.tail_trial(point, LATE_TRIAL + row) for row in range(2)]
    assert found.any()


@pytest.mark.parametrize("name", WORKLOADS)
@pytest.mark.parametrize(("spare_nodes", "share"), [(0, 2**16), (3, 50_000)])
def test_a_failure_trial_equals_the_plain_one(name, spare_nodes, share):
    workload = WORKLOADS[name]
    point = Point(workload, workload.K + spare_nodes, 0.93, rare="failure", schedule=(4, share))
    (found,) = rare.estimates(point, LATE_TRIAL, LATE_TRIAL + 1)
    assert found.tolist() == plain_rare.failure_trial(point, LATE_TRIAL)
    assert 0 < found[0] < 1


@pytest.mark.parametrize(("side", "schedule"), [("upper", (2, 7, 40)), ("failure", (5, 2**16))])
def test_a_node_that_outgrows_its_room_changes_nothing(side, schedule, monkeypatch):
    point = Point(WORKLOADS["regular"], 13, 0.6, rare=side, schedule=schedule)
    roomy = rare.count(point, 0, 20)
    monkeypatch.setattr(chains, "_room_bits", lambda point: 0)
    assert rare.count(point, 0, 20) == roomy


def test_counts_add_however_the_trials_are_split(monkeypatch):
    point = Point(WORKLOADS["cycle"], 13, 0.35, rare="upper", schedule=(2, 9, 50))
    whole = rare.count(point, 0, 40)
    assert whole == rare.count(point, 17, 40) + rare.count(point, 0, 17)
    # A tail's trial counts its first Y as well as an estimate for each level.
    assert whole.total == 40 * (len(plan_of(point).levels) + (point.rare != "failure"))
    assert first_uncovered(whole).total == 40
    assert {y: bins.total for y, bins in by_level(point, whole).items()} == dict.fromkeys(range(2, 10), 40)
    monkeypatch.setattr(chains, "ESTIMATES_AT_ONCE", 30)
    assert rare.count(point, 0, 40) == whole


def test_rounding_to_a_bin_keeps_the_mean_exactly():
    estimates = np.array([0.0, 1.0, 0.3, 1.99, 2.7e-95])
    every_word = np.arange(2**15, 2**32, 2**16, dtype=np.uint64)[:, None]
    values = code_estimates(np.tile(estimates, (len(every_word), 1)), every_word)
    assert (values >> 32 == [1, 2, 3, 4, 5]).all()
    rounded = estimates_of(values)
    assert rounded.mean(axis=0) == pytest.approx(estimates, rel=1e-6, abs=0)
    assert (np.abs(rounded - estimates) <= estimates / 16).all()


@pytest.mark.parametrize(("rate", "messages"), [("0.00001", 8), ("0.25", 64), ("1.5", 1024)])
def test_the_dart_table_is_poissons(rate, messages):
    table = dart_table(Decimal(rate), messages)
    more = stats.poisson.sf(np.arange(len(table)), float(rate) * messages)
    assert (~table).astype(float) == pytest.approx(more * 2**64, rel=1e-9, abs=1)
    assert table[-1] == 2**64 - 1


def test_trials_need_a_schedule():
    with pytest.raises(GpupercError, match="no schedule yet"):
        rare.count(Point(WORKLOADS["cycle"], 13, 0.35, rare="upper"), 0, 1)
