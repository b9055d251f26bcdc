"""The benchmark measures what it says. How fast anything is, is no test's business."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from gpuperc import Point, Workload, trials
from gpuperc.bench import baselines, cases
from gpuperc.bench import measure as rows
from gpuperc.cli import execute

TINY = Point(Workload.built_in("disjoint", 10), 20, 0.3)


@pytest.fixture
def tiny_cases(monkeypatch):
    for group in ("cycle", "threads", "run"):
        monkeypatch.setitem(cases.GROUPS, group, lambda: [cases.Case("tiny", TINY)])


@pytest.mark.parametrize("recipe", [baselines.dense, baselines.sparse, baselines.direct])
def test_the_baselines_solve_the_same_problem(recipe):
    random, point = np.random.default_rng(1), Point(Workload.built_in("disjoint", 100), 200, 0.07)
    # The exact law has mean 41.25 and variance 21.1.
    assert np.mean([recipe(random, point) for _ in range(400)]) == pytest.approx(41.25, abs=0.8)


@pytest.mark.parametrize(("inputs", "replicas"), [(1, 2), (2, 3), (2, 6)])
def test_the_flow_baseline_solves_the_same_problem(inputs, replicas):
    point = Point(Workload.built_in("disjoint", 48, inputs), 16, replicas=replicas, capacity=3)
    random = np.random.default_rng(1)
    theirs = [baselines.flow(random, point) for _ in range(400)]
    ours = trials(point, 20_000, "cpu")["uncovered"]
    assert np.mean(theirs) == pytest.approx(ours.mean(), abs=4 * ours.std() / 400**0.5)


def test_every_case_is_a_valid_point():
    for group in cases.GROUPS.values():
        labels = [case.label for case in group()]
        assert len(set(labels)) == len(labels) > 0


def test_the_generated_graph_has_a_social_graphs_shape():
    graph = cases.social_graph()
    assert (graph.K, graph.m) == (88_234, 4039)
    assert 900 < graph.largest_degree < 1200


def test_json(tiny_cases, capsys):
    assert (
        execute(["bench", "--backend", "cpu", "--only", "cycle,threads,run", "--seconds", 0.01, "--json"])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    names = {row["group"]: [other["name"] for other in row["baselines"]] for row in printed["rows"]}
    assert names == {
        "cycle": ["SciPy dense", "SciPy sparse"],
        "threads": ["one thread"],
        "run": ["one thread"],
    }
    for row in printed["rows"]:
        assert 0 < row["rate"]["low"] <= row["rate"]["value"] <= row["rate"]["high"]


def test_both_backends_are_measured_where_there_is_a_card(tiny_cases, shim, monkeypatch, capsys):
    monkeypatch.setattr(rows, "PHILOX_THREADS", 256)
    monkeypatch.setattr(baselines, "MOST_DENSE_CELLS", 0)
    assert execute(["bench", "--only", "cycle,run", "--seconds", 0.01]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("cuda: CPU shim", "cpu: ", "the kernel", "Philox4x32-10 alone"))


def test_the_array_baseline_counts_isolated_functions(monkeypatch):
    """NumPy stands in for CuPy, whose arrays behave alike."""
    arrays = SimpleNamespace(asarray=np.asarray, float32=np.float32, random=np.random.default_rng(1))
    monkeypatch.setitem(sys.modules, "cupy", arrays)
    assert baselines.cupy_isolated(TINY, 5000) / 5000 == pytest.approx(10 * 0.91**20, abs=0.06)


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--only", "all"], "unknown group"), (["--seconds", 0], "above 0")]
)
def test_bad_flags(flags, cause, capsys):
    assert execute(["bench", *flags]) == 1
    assert cause in capsys.readouterr().err
