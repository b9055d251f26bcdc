"""Launch sizes and tuning, on a card whose clock is a formula. Nothing here is timed."""

import math

import numpy as np
import pytest

import gpuperc
from gpuperc import Point, Workload
from gpuperc.backends import open_backends
from gpuperc.backends.cpu.backend import CpuBackend
from gpuperc.backends.cuda.launch import LaunchResult
from gpuperc.backends.cuda.pace import Pace
from gpuperc.backends.cuda.shapes import InShared, LaunchConfig
from gpuperc.backends.cuda.tuning import Tuner

MULTIPROCESSORS = 132


def at_the_threshold(K):
    return Point(Workload.built_in("cycle", K), 2 * K, math.sqrt(math.log(K) / (2 * K)))


@pytest.fixture
def modelled_card(shim, monkeypatch):
    """Makes each launch last `seconds_of(config, trials)`, and returns the list that records them."""

    def install(seconds_of):
        launches = []

        def launch(card, point, config, trials, *, rows, bins=None):
            launches.append((config, len(trials), seconds_of(config, len(trials))))
            return LaunchResult(trials, np.zeros((rows, len(point.kernel_statistics)), np.int64), None)

        def clock():
            return sum(seconds for _, _, seconds in launches)

        monkeypatch.setitem(shim.ATTRIBUTES, "MultiProcessorCount", MULTIPROCESSORS)
        shim.memories[0].total = 80 * 2**30
        monkeypatch.setattr("gpuperc.backends.cuda.card.Card.launch", launch)
        monkeypatch.setattr("gpuperc.backends.cuda.card.Card.prepare", lambda *_: None)
        monkeypatch.setattr("gpuperc.backends.cuda.witness.Witness.check", lambda *_: 0)
        monkeypatch.setattr("gpuperc.backends.cuda.backend.perf_counter", clock)
        return launches

    return install


def card_with(rate, search_seconds=0.0):
    """Greedy runs `rate` trials a second on a full card. The search then has one block for each trial."""

    def seconds_of(config, trials):
        rounds = math.ceil(trials / MULTIPROCESSORS)
        greedy = trials / rate if config.blocks_per_trial > 1 else rounds * MULTIPROCESSORS / rate
        return 1e-4 + greedy + rounds * search_seconds

    return seconds_of


@pytest.mark.parametrize(("K", "rate"), [(1000, 1e5), (10**5, 300), (10**6, 16), (10**6, 4)])
def test_launches_stay_under_a_second_and_keep_the_card_busy(modelled_card, K, rate):
    launches = modelled_card(card_with(rate))
    trials = int(10 * rate)
    assert len(gpuperc.trials(at_the_threshold(K), trials, "cuda")["uncovered"]) == trials
    seconds = [seconds for _, _, seconds in launches]
    assert max(seconds) < 1
    assert sum(seconds) < 1.15 * trials / rate


def test_where_one_trial_takes_seconds_a_launch_has_one_trial(modelled_card):
    launches = modelled_card(card_with(rate=0.25))
    backend = open_backends("cuda")[0][0]
    point = at_the_threshold(10**7)
    backend.columns(point, 0, 20)
    # One launch of two finds out that trials do not overlap.
    assert sorted(trials for _, trials, _ in launches)[-2:] == [1, 2]
    assert backend.smallest_batch(point) == 1


def test_slow_searches_still_run_side_by_side(modelled_card):
    launches = modelled_card(card_with(rate=1000, search_seconds=3))
    open_backends("cuda")[0][0].columns(at_the_threshold(10**7), 0, 3000)
    assert max(trials for _, trials, _ in launches) == MULTIPROCESSORS
    assert sum(seconds for _, _, seconds in launches) < 2 * 3 * 3000 / MULTIPROCESSORS


def test_the_tuner_finds_the_fastest_configuration_and_runs_each_trial_once():
    seconds_per_trial = {
        LaunchConfig(32, InShared.NOTHING): 3e-4,
        LaunchConfig(64, InShared.NOTHING): 1e-4,
        LaunchConfig(128, InShared.NOTHING): 2e-4,
    }
    paces = {config: Pace(4, is_multi_block=False) for config in seconds_per_trial}

    def launch(config, trials):
        return trials, len(trials) * seconds_per_trial[config]

    first, *others = seconds_per_trial
    tuner = Tuner(first, others, filling_trials=16, multiprocessors=4)
    launched = []
    for start in range(0, 6000, 1000):
        launched += tuner.run(range(start, start + 1000), paces.get, launch)
    assert (tuner.best, tuner.candidates) == (LaunchConfig(64, InShared.NOTHING), [])
    assert [trial for trials in launched for trial in trials] == list(range(6000))


def test_tuning_changes_no_result(kernels):
    point = Point(Workload.built_in("disjoint", 300), 600, math.sqrt(3 / 600), sampler="direct")
    kernels.tune(point)
    assert kernels.histograms(point, 0, 50) == CpuBackend().histograms(point, 0, 50)
