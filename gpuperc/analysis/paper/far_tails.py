"""The paper's two tail bounds, judged again at the depths that rare points reach."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..intervals import Estimate
from ..rare import RareStep, RareTail
from ..sizes import place
from .claims import Claim, of_bound


def with_azumas_far_tail(claim: Claim, tails: Sequence[RareTail]) -> Claim:
    """The paper states the bound for the lower tail. It holds for both, so an upper one will do."""
    lower = [tail for tail in tails if tail.direction < 0 and any(step.azuma_orders for step in tail.steps)]
    return _deepened(claim, lower or tails, lambda step: step.azuma_orders)


def with_lemma_1s_far_tail(claim: Claim, tails: Sequence[RareTail]) -> Claim:
    return _deepened(claim, tails, lambda step: step.lemma_1_orders)


def _deepened(
    claim: Claim, tails: Sequence[RareTail], orders_of: Callable[[RareStep], Estimate | None]
) -> Claim:
    """`orders_of` gives the orders of magnitude by which the bound exceeds a step's probability."""
    checks = [
        (tail, step, step.probability, orders)
        for tail in tails
        for step in tail.steps
        if step.probability and (orders := orders_of(step))
    ]
    if not checks:
        return claim
    broken = [check for check in checks if check[3].beyond_noise().high < 0]
    tail, step, probability, orders = min(broken or checks, key=lambda check: check[2].value)
    quantity = f"P(Y {'≤' if tail.direction < 0 else '≥'} {step.y:,}) at {place(tail)}"
    slack = orders.scaled(-1) if broken else orders
    remark = f"the bound is {slack} orders of magnitude too {'low' if broken else 'high'}"
    if claim.verdict == "not tested" or (broken and claim.verdict != "contradicted"):
        least_orders = min(orders.low for *_, orders in checks)
        # Past a factor of ten only the verdict matters, and the power could overflow.
        verdict = of_bound(bool(broken), least_slack=10 ** min(least_orders, 1))
        return claim.judged(verdict, quantity, probability, remark)
    return replace(claim, remark=f"{claim.remark}. Far out, {quantity} is {probability}, and {remark}")
