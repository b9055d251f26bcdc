"""Plans in the paper's model: the least p for a given n, or the least n for a given p."""

import math
from dataclasses import replace
from functools import partial

from ..analysis.order_statistics import fewest_trials
from ..errors import GpupercError
from ..model.limits import MAX_NODES
from .bernoulli_plan import Plan
from .bounds import best_failure, best_success, fixed_failure, fixed_success, least_n, least_p
from .search import Needed, needed_n, needed_p, usual_nodes
from .steps import Trials, default_trials
from .tails import TailSearch, Unknown
from .target import Target

# Below this risk of a shuffle, the chance of none has too few digits in a float to compute with.
_SMALLEST_PLAIN_RISK = 1e-9
# Where the target needs this many times the default trials, a long run would add little to a short one.
_HOPELESS = 10


def plan_bernoulli(trials: Trials, unknown: Unknown, target: Target, count: int | None) -> Plan:
    workload = trials.workload
    low, fixed = _exact_bounds(unknown, target)
    plan = Plan(
        workload=workload,
        target=target.level,
        n=unknown.n,
        p=unknown.p,
        needed=Needed(None, low, fixed),
        confirmation=None,
        fixed=fixed,
        trials=0,
        seed=trials.seed,
        summary=None,
        risk=target.risk,
    )
    if math.isclose(low, fixed, rel_tol=1e-12):
        return replace(plan, needed=Needed(fixed, fixed, fixed))
    # Plain trials cannot tell targets apart that a float cannot.
    level = min(target.level, math.nextafter(1, 0))
    likely_n = unknown.n or max(int(low), usual_nodes(workload.K, workload.inputs, unknown.p or 0, level))
    if count is None:
        count = default_trials(workload, likely_n, level)
        if count < fewest_trials(level) and level > 0.5 and (found := _by_rare_events(trials, unknown, plan)):
            return found
        if _HOPELESS * count < fewest_trials(level):
            count = default_trials(workload, likely_n, 0.5)
    if count < fewest_trials(level):
        trials.tell(
            f"{count:,} trials cannot settle this target, and will bound the answer on one side only."
        )
    trials.warn_of_cost(trials.bernoulli(likely_n, None), count, steps=1.5 if unknown.n else 4)
    return _by_plain_trials(trials, unknown, replace(plan, trials=count), level)


def _by_plain_trials(trials: Trials, unknown: Unknown, plan: Plan, level: float) -> Plan:
    """`plan.needed` has the exact bounds."""
    if unknown.n:
        search = partial(needed_p, trials, unknown.n, level, plan.trials, plan.needed)
    else:
        search = partial(needed_n, trials, unknown.p or 0, level, plan.trials, plan.needed)

    def attempt() -> Plan:
        needed = search()
        if needed.value is None:
            return replace(plan, needed=needed)
        n, p = unknown.n_and_p(needed.value)
        return replace(plan, needed=needed, confirmation=trials.success("Confirming", n, p, plan.trials))

    # An answer that fresh trials refute came from an unlucky sample, so the search runs once more.
    found = attempt()
    return attempt() if found.confirmed is False else found


def _by_rare_events(trials: Trials, unknown: Unknown, plan: Plan) -> Plan | None:
    """None where the rare-event method does not apply."""
    search = TailSearch(trials, unknown, plan.risk, plan.needed.low, plan.needed.high)
    try:
        search.announce()
    except GpupercError as error:
        trials.tell(f"Rare-event estimates do not apply here: {error}.")
        return None
    needed = search.least()
    return replace(plan, needed=needed, trials=search.trials, is_rare=True, problem=search.problem)


def _exact_bounds(unknown: Unknown, target: Target) -> tuple[float, float]:
    """What is needed at the least, and what fixed assignment needs. Raises if nothing can be enough."""
    workload = unknown.workload
    if unknown.n and unknown.n < workload.K:
        raise GpupercError(
            f"the target cannot be met: each of the K = {workload.K:,} functions needs a node of its own, "
            f"and n is {unknown.n:,}. If a node computes several, "
            f"give --capacity {-(-workload.K // unknown.n):,} or more"
        )
    if unknown.p == 0:
        raise GpupercError("the target cannot be met: at p = 0 no node holds a message")
    if unknown.p and unknown.p < 1 and not target.risk:
        raise GpupercError("the target cannot be met: below p = 1, no number of nodes makes success certain")
    if 0 < target.risk < _SMALLEST_PLAIN_RISK:
        low = unknown.least(best_failure, target.risk)
        fixed = unknown.least(fixed_failure, target.risk)
    elif unknown.n:
        low = least_p(best_success, workload, unknown.n, target.level)
        fixed = least_p(fixed_success, workload, unknown.n, target.level)
    else:
        low = least_n(best_success, workload, unknown.p or 0, target.level)
        fixed = least_n(fixed_success, workload, unknown.p or 0, target.level)
    if low > MAX_NODES:
        raise GpupercError(
            f"the target cannot be met at p = {unknown.p:g} within the limit of {MAX_NODES:,} nodes"
        )
    return low, fixed
