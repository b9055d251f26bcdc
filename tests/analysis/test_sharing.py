"""Shared messages against disjoint functions."""

import math
from pathlib import Path

import known_laws as laws
import numpy as np
import pytest

from gpuperc import analyze


def sharing_of(shift, sizes=(30, 100, 300, 10_000), workload="cycle"):
    random = np.random.default_rng(0)
    entries = []
    for name, extra in (("disjoint", lambda K: 0), (workload, shift)):
        for K in sizes:
            covering = math.log(K) + extra(K) + random.gumbel(size=100_000)
            entries.append(laws.of_critical(np.sqrt(covering / (2 * K)), K, 2 * K, workload=name))
    (sharing,) = analyze(laws.results(*entries)).sharing
    return sharing


def test_a_shift_that_vanishes_has_its_power_of_K():
    sharing = sharing_of(lambda K: 100 * K**-1.5)
    assert laws.agrees(sharing.decay, 1.5) and sharing.decay.error < 0.1
    assert laws.agrees(sharing.limit, 0) and sharing.limit.error < 0.005
    for x in sharing.shifts:
        median = math.log(x.K / math.log(2))
        assert laws.agrees(x.shift, 100 * x.K**-1.5)
        assert laws.agrees(x.ratio, math.sqrt(1 + 100 * x.K**-1.5 / median))


def test_a_shift_that_stays_is_found_in_the_limit():
    sharing = sharing_of(lambda K: 0.1)
    assert laws.agrees(sharing.limit, 0.1) and sharing.limit.low > 0.08 and laws.agrees(sharing.decay, 0)


def test_no_power_is_fitted_to_noise():
    assert sharing_of(lambda K: 0).decay is None


def test_a_hub_gets_no_prediction():
    sharing = sharing_of(lambda K: K / 10, sizes=(30, 100, 300), workload="star")
    assert sharing.limit is None and {shift.predicted for shift in sharing.shifts} == {None}


def test_the_first_order_prediction_is_near_the_simulated_shifts():
    analysis = analyze(Path(__file__).parents[2] / "runs" / "paper-cpu.h5")
    shifts = [x for sharing in analysis.sharing for x in sharing.shifts if x.predicted]
    assert len(shifts) == 14
    for x in shifts:
        assert x.predicted == pytest.approx(x.shift.value, rel=0.25, abs=3 * x.shift.error)
