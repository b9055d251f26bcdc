"""Plans whose targets are beyond plain trials, and what a plan says of its cost."""

import math

import pytest
from scipy import optimize, stats

from gpuperc import plan
from gpuperc.planning import steps


def isolated_failure(K, n, p):
    """P(Z > 0) for disjoint pairs. At n = 2K and this depth, other causes of a shuffle are far rarer."""
    return -math.expm1(K * math.log1p(-((1 - p * p) ** n)))


@pytest.mark.parametrize("nines", [12, 24])
def test_p_for_a_deep_target(nines):
    found = plan("disjoint", "0." + "9" * nines, K=15, n=30, quiet=True)
    truth = optimize.brentq(lambda p: math.log(isolated_failure(15, 30, p) * 10**nines), 0.5, 0.99)
    assert found.is_rare and found.risk == 10.0**-nines
    assert found.needed.low <= truth <= found.needed.high < found.needed.low + 0.01


def test_n_for_a_deep_target():
    needed = plan("disjoint", 1 - 1e-12, K=10, p=0.6, quiet=True).needed
    truth = next(n for n in range(20, 200) if isolated_failure(10, n, 0.6) <= 1e-12)
    assert needed.low <= truth <= needed.high <= needed.low + 2


def test_a_deep_target_where_isolated_functions_are_not_the_cause():
    # At K = n, a node that covers nothing is as likely as a function that no node covers.
    needed = plan("disjoint", "0.999999999999", K=20, n=20, quiet=True).needed
    truth = optimize.brentq(lambda p: math.log(2 * isolated_failure(20, 20, p) * 1e12), 0.5, 0.99)
    assert needed.low <= truth <= needed.high < needed.low + 0.01


@pytest.mark.slow
def test_a_deep_target_for_a_star_is_set_by_its_hub():
    needed = plan("star", "0.999999999999", K=20, n=60, quiet=True).needed
    hub = optimize.brentq(lambda p: stats.binom.logcdf(19, 60, p) - math.log(1e-12), 0.5, 0.99)
    assert hub - 1e-9 <= needed.low <= needed.high < hub + 0.01


def test_a_deep_target_with_an_exact_answer():
    needed = plan("disjoint", "0.99999999999999999999", K=1, n=100).needed
    assert needed.low == needed.high == pytest.approx(math.sqrt(1 - 1e-20 ** (1 / 100)))


def test_a_long_plan_says_its_cost_first(monkeypatch, capsys):
    quiet = plan("star", 0.5, K=30, n=60, trials=2000, quiet=True)
    monkeypatch.setattr(steps, "_SECONDS_WORTH_A_WARNING", 0)
    assert plan("star", 0.5, K=30, n=60, trials=2000) == quiet
    told = capsys.readouterr().err
    assert told.index("This plan will take about") < told.index("Finding p")


def test_a_target_that_the_trials_cannot_settle_is_announced_first(capsys):
    assert plan("cycle", 0.999999, K=10, n=20, trials=100).needed.value is None
    told = capsys.readouterr().err
    assert told.index("cannot settle this target") < told.index("Finding p")
