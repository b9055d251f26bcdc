"""What is known exactly about a plan before any trial: what cannot be enough, and what must be."""

import bisect
import math
from collections.abc import Callable

from scipy import special

from ..analysis.law_theory import functions_by_inputs
from ..analysis.theory import fixed_success_probability, isolated_probability
from ..model.workload import Workload

# Past any limit on n, so that a search can say how far out of reach its answer is.
_MANY_NODES = 2**62
_STEPS_OF_P = 2**52


def fixed_success(workload: Workload, n: int, p: float) -> float:
    """P(no shuffle) when each function has n // K nodes of its own. Flexible assignment does no worse."""
    if n < workload.K:
        return 0.0
    return math.prod(
        float(fixed_success_probability(count, p, n // workload.K, inputs))
        for inputs, count in functions_by_inputs(workload).items()
    )


def hub_success(workload: Workload, n: int, p: float) -> float:
    """The chance that the busiest message is on as many nodes as functions need it."""
    degree = workload.largest_degree
    return float(special.betainc(degree, n - degree + 1, p)) if n >= degree else 0.0


def best_success(workload: Workload, n: int, p: float) -> float:
    """No assignment does better: the busiest message must suffice, and the longest function be covered."""
    if n < workload.K:
        return 0.0
    return min(hub_success(workload, n, p), 1 - float(isolated_probability(n, p, workload.inputs)))


def fixed_failure(workload: Workload, n: int, p: float) -> float:
    """1 − `fixed_success`. Like the next two, it keeps its digits where it is tiny."""
    if n < workload.K:
        return 1.0
    log_success = sum(
        special.xlog1py(count, -isolated_probability(n // workload.K, p, inputs))
        for inputs, count in functions_by_inputs(workload).items()
    )
    return -math.expm1(log_success)


def hub_failure(workload: Workload, n: int, p: float) -> float:
    degree = workload.largest_degree
    return float(special.betaincc(degree, n - degree + 1, p)) if n >= degree else 1.0


def best_failure(workload: Workload, n: int, p: float) -> float:
    if n < workload.K:
        return 1.0
    return max(hub_failure(workload, n, p), float(isolated_probability(n, p, workload.inputs)))


def likely_failure(workload: Workload, n: int, p: float) -> float:
    """A first guess at a small chance of a shuffle: the mean of Z, plus `hub_failure`."""
    isolated = sum(
        count * float(isolated_probability(n, p, inputs))
        for inputs, count in functions_by_inputs(workload).items()
    )
    return isolated + hub_failure(workload, n, p)


Success = Callable[[Workload, int, float], float]


def least_p(success: Success, workload: Workload, n: int, target: float) -> float:
    if target == 1:
        return 1.0
    step = bisect.bisect_left(range(_STEPS_OF_P), target, key=lambda i: success(workload, n, i / _STEPS_OF_P))
    return step / _STEPS_OF_P


def least_n(success: Success, workload: Workload, p: float, target: float) -> int:
    return bisect.bisect_left(range(_MANY_NODES), target, key=lambda n: success(workload, n, p))
