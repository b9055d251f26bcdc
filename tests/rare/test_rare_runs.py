"""Rare points in whole runs: they resume, extend, shard and combine like any others."""

import pytest

import gpuperc
from gpuperc import Workload, rare
from gpuperc.counts.rare import rung_estimates

SWEEP = {
    "workload": "cycle",
    "K": 8,
    "n": 16,
    "p": 0.35,
    "rare": ["lower", "upper", "failure"],
    "depth": 1e-4,
    "seed": 5,
    "backend": "cpu",
    "quiet": True,
}


def counts(path):
    return {entry.point: (entry.ranges, entry.histograms) for entry in gpuperc.load(path).points}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("rare") / "whole.h5"
    gpuperc.run(output=path, trials=120, threads=1, **SWEEP)
    return path


def test_the_file_holds_the_schedules_and_the_chains_counts(whole):
    entries = gpuperc.load(whole).points
    assert [entry.point.rare for entry in entries] == SWEEP["rare"]
    for entry in entries:
        assert entry.histograms == {"rare": rare.count(entry.point, 0, 120)}
    found = rare.shuffle_probability(Workload.built_in("cycle", 8), 16, 0.35, seed=5, trials=120, depth=1e-4)
    assert [found] == rung_estimates(entries[2].point, entries[2].histograms["rare"])


def test_the_pilot_keeps_its_choice_for_a_seed(whole):
    """The schedule is part of the key, so another choice would change every stored point's trials."""
    schedules = [entry.point.schedule for entry in gpuperc.load(whole).points]
    assert schedules == [(3, 0, 400), (1, 8, 416), (32, 65536)]


def test_extending_in_threads_gives_the_same_counts(whole, tmp_path):
    gpuperc.run(output=tmp_path / "grown.h5", trials=45, threads=3, **SWEEP)
    gpuperc.run(output=tmp_path / "grown.h5", trials=120, threads=2, **SWEEP)
    assert counts(tmp_path / "grown.h5") == counts(whole)


def test_shards_combine_to_the_same_counts(whole, tmp_path):
    shards = [tmp_path / f"{number}.h5" for number in (1, 2, 3)]
    for number, path in enumerate(shards, 1):
        gpuperc.run(output=path, trials=120, shard=f"{number}/3", **SWEEP)
    gpuperc.combine(shards, output=tmp_path / "all.h5")
    assert counts(tmp_path / "all.h5") == counts(whole)
