"""Plans against exact laws, and against an independent simulation of Zachary's karate club."""

import json
import math
from dataclasses import replace

import networkx as nx
import pytest
from known_laws import crossing, no_shuffle
from scipy import stats

from gpuperc import GpupercError, plan
from gpuperc.analysis.intervals import Rate
from gpuperc.cli import execute

KARATE = nx.karate_club_graph()


@pytest.fixture
def karate_file(tmp_path):
    nx.write_edgelist(KARATE, tmp_path / "karate.txt")
    return tmp_path / "karate.txt"


def printed(capsys, *arguments):
    assert execute(["plan", *arguments]) == 0
    return capsys.readouterr()


def test_karate_at_two_nodes_a_function(karate_file, capsys):
    out, err = printed(capsys, karate_file, "--target", 0.99, "-n", 156, "--trials", "2e5", "--json")
    found = json.loads(out)
    assert "read 78 functions on 34 messages" in err
    assert found["p"]["value"] == pytest.approx(0.236, abs=0.001)
    assert found["p"]["low"] < found["p"]["value"] < found["p"]["high"] < found["p"]["low"] + 0.002
    assert found["messages_per_node"]["value"] == pytest.approx(34 * found["p"]["value"])
    assert found["confirmed"] and found["confirmation"]["value"] == pytest.approx(0.99, abs=0.001)
    assert found["paper"]["p"] == pytest.approx(math.sqrt(math.log(78) / 156))
    assert (1 - (1 - found["fixed"]["p"] ** 2) ** 2) ** 78 == pytest.approx(0.99)
    assert not found["degree_bound_holds"] and "17 functions need one message" in found["notes"][0]


@pytest.mark.parametrize(("given", "truth", "width"), [({"n": 78}, 0.563, 0.04), ({"p": 0.2}, 220, 12)])
def test_karate_with_few_trials(given, truth, width):
    needed = plan(KARATE, 0.99, trials=6000 if "n" in given else 30_000, quiet=True, **given).needed
    assert needed.low <= truth <= needed.high <= needed.low + width


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "truth", "error"), [({"n": 156}, 0.236, 0.001), ({"n": 78}, 0.563, 0.003), ({"p": 0.2}, 218, 2)]
)
def test_karate_with_default_trials(given, truth, error):
    found = plan(KARATE, 0.99, quiet=True, **given)
    assert found.needed.value == pytest.approx(truth, abs=error)
    assert found.confirmed


@pytest.mark.parametrize("repeats", [25, pytest.param(400, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("target", "n", "p"), [(0.99, 12, None), (0.5, 6, None), (0.9, None, 0.1), (0.99, None, 0.6)]
)
def test_intervals_hold_the_exact_answer(target, n, p, repeats):
    if n:
        truth = crossing(lambda p: no_shuffle(6, n, p), target)
    else:
        truth = next(n for n in range(6, 999) if no_shuffle(6, n, p) >= target)
    plans = [
        plan("disjoint", target, K=6, n=n, p=p, trials=3000, seed=seed, quiet=True) for seed in range(repeats)
    ]
    misses = sum(not found.needed.low <= truth <= found.needed.high for found in plans)
    assert misses <= stats.binom.isf(0.005, repeats, 0.05)
    assert sum(found.needed.high - found.needed.low for found in plans) < 0.2 * truth * repeats
    assert sum(found.needed.value for found in plans) / repeats == pytest.approx(truth, rel=0.02)
    assert all(found.confirmed for found in plans)


def test_a_star_needs_its_hub_on_enough_nodes():
    found = plan("star", 0.9, K=40, n=200, trials=4000, quiet=True)
    hub = crossing(lambda p: stats.binom.sf(39, 200, p), 0.9)
    assert hub - 1e-9 <= found.needed.low <= found.needed.high < 1.05 * hub
    assert found.needed.low > 1.5 * found.paper
    assert f"alone asks for p ≥ {hub:.4g}" in found.notes[0]


def test_answers_that_need_no_trials():
    assert plan("disjoint", 0.9, K=1, n=20).needed.value == pytest.approx(math.sqrt(1 - 0.1 ** (1 / 20)))
    assert plan("disjoint", "99%", K=1, p=0.1).needed.value == math.ceil(math.log(0.01) / math.log(0.99))
    assert plan(KARATE, 1, n=100).needed.value == 1
    found = plan(KARATE, 0.99, p=1)
    assert (found.needed.value, found.trials, found.confirmation) == (78, 0, None)


def test_fixed_assignment_with_functions_of_several_lengths():
    found = plan([[1], [1, 2], [2, 3, 4]], 0.9, p=0.5, trials=500, quiet=True)
    success = [math.prod(1 - (1 - 0.5**d) ** nodes for d in (1, 2, 3)) for nodes in range(99)]
    assert found.fixed == 3 * found.fixed_nodes
    assert success[found.fixed_nodes - 1] < 0.9 <= success[found.fixed_nodes]


@pytest.mark.parametrize("trials", [1, 100])
@pytest.mark.parametrize(("target", "n", "p"), [(0.999, 12, None), (0.001, 12, None), (0.999, None, 0.6)])
def test_too_few_trials_give_bounds_and_no_estimate(target, n, p, trials):
    found = plan("disjoint", target, K=6, n=n, p=p, trials=trials, quiet=True)
    at_low, at_high = (
        no_shuffle(6, n or end - step, p or end)
        for end, step in ((found.needed.low, 1), (found.needed.high, 0))
    )
    assert at_low <= target <= at_high
    assert found.needed.value is None and found.confirmed is None
    assert "--trials 4000 or more" in found.notes[0]


def test_fresh_trials_that_fall_short_are_reported():
    found = replace(plan("cycle", 0.9, K=6, n=12, trials=1000, quiet=True), confirmation=Rate.of(800, 1000))
    assert found.confirmed is False
    assert "fell short" in found.notes[0]


def test_the_seed_alone_decides_the_answer(backend):
    def answer(**settings):
        return plan("cycle", 0.9, K=12, p=0.3, trials=2000, quiet=True, **settings).as_dict()

    assert (
        answer(backend="cpu", threads=1)
        == answer(backend=backend.name, threads=2)
        != answer(seed=1) | {"seed": 0}
    )


def test_text_gives_the_answer_and_what_it_stands_beside(tmp_path, capsys):
    (tmp_path / "[red]a.csv").write_text("cat,dog\nAda,Bo\nBo,Cy\n")
    out, err = printed(capsys, tmp_path / "[red]a.csv", "--header", 1, "-p", 0.5, "--trials", 2000, "-q")
    assert not err
    for part in (
        "[red]a.csv: K = 2",
        "95% interval",
        "1.5 on average",
        "fresh trials",
        "n = 3, where",
        "C = 19",
    ):
        assert part in out
    assert "n = 100 (exact)" in printed(capsys, "cycle", "-K", "1e2", "-p", 1).out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"n": 77}, "cannot be met: each of the K = 78"),
        ({"p": 0}, "cannot be met: at p = 0"),
        ({"p": 1e-5}, "cannot be met .* limit"),
        ({"p": 0.9, "target": 1}, "cannot be met: below p = 1"),
        ({}, "either -n"),
        ({"n": 156, "p": 0.2}, "either -n"),
        ({"n": 156, "target": 99}, "such as 0.99 or 99%"),
        ({"p": "nan"}, "p must be a number"),
        ({"p": 1.5}, "p must be"),
        ({"n": 156, "trials": 0}, "trials must be"),
        ({"p": 1, "backend": "tpu"}, "backend"),
    ],
)
def test_refusals_name_their_cause(flags, cause):
    with pytest.raises(GpupercError, match=cause):
        plan(KARATE, **flags)
