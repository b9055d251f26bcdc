"""Plans for clusters, against laws that are known exactly."""

import json
import math
from fractions import Fraction
from itertools import count

import numpy as np
import pytest
from scipy import stats

from gpuperc import GpupercError, plan
from gpuperc.cli import execute
from gpuperc.planning.whole_search import first_true


def pair_is_covered(n, replicas, failures=0):
    """Two messages share h nodes, and not all h of those fail."""
    shared = np.arange(replicas + 1)
    all_fail = [math.comb(failures, h) / math.comb(n, h) for h in shared]
    return 1 - stats.hypergeom.pmf(shared, n, replicas, replicas) @ all_fail


def no_bin_overflows(balls, bins, capacity):
    term = [Fraction(1, math.factorial(load)) for load in range(capacity + 1)]
    product = [Fraction(1)]
    for _ in range(bins):
        product = np.convolve(product, term)
    return product[balls] * math.factorial(balls) / bins**balls if balls < len(product) else 0


def share_that_fits(balls, bins, capacity):
    loads = np.arange(balls + 1)
    return bins * stats.binom.pmf(loads, balls, 1 / bins) @ np.minimum(loads, capacity) / balls


def least(is_enough):
    return next(value for value in count(1) if is_enough(value))


PAIRS = {"workload": "disjoint", "K": 40, "n": 32, "capacity": 40}
BALLS = {"workload": "disjoint", "K": 60, "inputs": 1, "n": 6, "replicas": 1}
# No target is within the noise of a value that the law takes, so that the trials can settle each.
QUESTIONS = {
    "replicas": (PAIRS | {"target": 0.93}, lambda r: pair_is_covered(32, r) ** 40 >= 0.93),
    "replicas with failures": (
        PAIRS | {"target": 0.93, "failures": 8},
        lambda r: pair_is_covered(32, r, 8) ** 40 >= 0.93,
    ),
    "replicas for a mean share": (PAIRS | {"local_share": 0.7}, lambda r: pair_is_covered(32, r) >= 0.7),
    "replicas for a share in most jobs": (
        PAIRS | {"local_share": "70%", "target": 0.99},
        lambda r: stats.binom.sf(27, 40, pair_is_covered(32, r)) >= 0.99,
    ),
    "capacity": (BALLS | {"target": 0.95}, lambda c: no_bin_overflows(60, 6, c) >= 0.95),
    "capacity for a mean share": (BALLS | {"local_share": 0.97}, lambda c: share_that_fits(60, 6, c) >= 0.97),
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_answer_is_the_exact_one(question):
    options, is_enough = QUESTIONS[question]
    needed = plan(**options, trials=20_000, quiet=True).needed
    assert (needed.low, needed.value, needed.high) == (least(is_enough),) * 3


@pytest.mark.parametrize("repeats", [10, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("offset", [-1e-3, 1e-3])
def test_intervals_hold_where_the_target_is_all_but_tied(offset, repeats):
    target = float(no_bin_overflows(60, 6, 16)) + offset
    truth = 16 if offset < 0 else 17
    found = [
        plan(**BALLS, target=target, trials=600, seed=seed, quiet=True).needed for seed in range(repeats)
    ]
    misses = sum(not needed.low <= truth <= needed.high for needed in found)
    assert misses <= stats.binom.isf(0.005, repeats, 0.05)
    assert all(needed.high - needed.low <= 2 for needed in found)


def test_first_true_finds_every_answer_from_every_guess():
    for answer in range(3, 21):
        for guess in range(3, 21):
            asked = []
            assert first_true(lambda v: asked.append(v) or v >= answer, guess, 3, 20) == answer  # noqa: B023
            assert 20 not in asked
            assert guess != answer or len(asked) <= 2


def test_a_target_beyond_the_trials_is_announced_and_gives_bounds(capsys):
    found = plan(**PAIRS, target="0.999999999999", trials=200)
    assert "cannot show that this target is met" in capsys.readouterr().err.splitlines()[0]
    # Below 17 replicas, two messages on 32 nodes may share none.
    assert (found.needed.value, found.needed.low, found.needed.high) == (None, 17, 32)


def test_by_degree_needs_fewer_copies_for_a_star():
    star = {"K": 60, "n": 12, "capacity": 60, "trials": 1000, "quiet": True}
    assert plan("star", by_degree=True, **star).needed.high <= 2 < plan("star", **star).needed.low


def test_a_comparison_has_the_exact_shares_and_losses():
    found = plan("disjoint", K=50, n=16, capacity=50, failures=3, compare=True, trials=4000, quiet=True)
    layouts = {layout.name: layout for layout in found.layouts}
    copies = {name: layout.copies_per_message for name, layout in layouts.items()}
    assert copies == {"random": 3, "by-degree": 3, "grid": 7, "plane": 4, "ring": 3}
    assert layouts["grid"].messages_per_node == 7 * 100 / 16
    assert layouts["plane"].point.n == 16 and "13 of the 16 nodes" in found.notes[0]
    for estimate, exact in [
        (layouts["random"].local_share, pair_is_covered(16, 3, 3)),
        (layouts["random"].data_loss, 1 - (1 - 1 / math.comb(16, 3)) ** 100),
        (layouts["ring"].data_loss, 16 / math.comb(16, 3) * (1 - (15 / 16) ** 100)),
        # Two different lines meet in one node, which survives with probability 13/16.
        (layouts["plane"].local_share, 12 / 13 * 13 / 16 + 1 / 13),
    ]:
        assert abs(estimate.value - exact) < 4 * estimate.error
    assert layouts["grid"].data_loss.count == 0


def test_a_capacity_for_a_local_share_still_has_room_for_the_whole_job():
    given = {"K": 100, "n": 9, "node_sets": "grid", "trials": 200, "quiet": True}
    assert plan("cycle", local_share=0.5, **given).needed.low == 12
    assert "--capacity 12 has room" in plan("cycle", capacity=10, **given).notes[0]


def printed(capsys, *arguments):
    assert execute(["plan", "regular:4", "-K", 40, "-n", 9, "--trials", 800, "-q", *arguments]) == 0
    return capsys.readouterr().out


def test_the_command_words_each_question(capsys):
    assert "For a 99% chance of no shuffle on 9 nodes of capacity 8:" in printed(capsys, "--capacity", 8)
    assert "the capacity is 5, the least" in printed(capsys, "--local-share", 0.8)
    assert "needed              capacity = " in printed(capsys, "--node-sets", "grid")
    assert "after 1 failure, with 3 replicas" in printed(
        capsys, "--replicas", 3, "--capacity", 8, "--failures", 1
    )
    assert "copysets:3" in printed(capsys, "--compare", "--node-sets", "copysets:3")


def test_json_gives_every_estimate_its_interval(capsys):
    document = json.loads(printed(capsys, "--capacity", 8, "--json"))
    assert (document["solved_for"], document["capacity"], document["target"]) == ("replicas", 8, 0.99)
    assert document["copies_per_message"] == document["replicas"]["value"]
    layouts = json.loads(printed(capsys, "--compare", "--json"))["layouts"]
    for layout in [document, *layouts]:
        for key in ("local_share", "greedy_local_share", "no_shuffle", "data_loss"):
            assert layout[key]["low"] <= layout[key]["value"] <= layout[key]["high"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"capacity": 4}, "give --capacity 5 or more"),
        ({"capacity": 5, "failures": 2}, "give --capacity 6 or more"),
        ({"replicas": 2}, "cannot be met at any capacity.* at best 0.4"),
        ({"replicas": 9, "target": 1}, "no number of trials"),
        ({"replicas": 10}, "10 replicas need as many nodes"),
        ({"replicas": "2,3"}, "one value"),
        ({"replicas": 3, "node_sets": "grid"}, "not both"),
        ({"replicas": 3, "capacity": 8, "target": 0.93}, "nothing to find"),
        ({"compare": True, "memory": 3}, "but not memory"),
        ({"failures": 9}, "leave none"),
        ({"local_share": 80}, "local-share must be a share"),
        ({"n": None, "capacity": 8}, "needs -n"),
        ({}, "give --capacity 5 or more"),
    ],
)
def test_refusals_name_their_cause(options, cause):
    with pytest.raises(GpupercError, match=cause):
        plan("regular:4", K=40, quiet=True, **{"n": 9} | options)
