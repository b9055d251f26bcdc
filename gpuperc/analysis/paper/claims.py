"""A claim of the paper, and how a measurement judges it."""

from dataclasses import dataclass
from typing import Literal

from ...model.assumptions import Departure
from ..intervals import Estimate
from ..sizes import Size

Verdict = Literal["consistent", "loose", "contradicted", "not tested"]

# A bound that holds is loose when even its tightest point misses by this factor.
LOOSE = 1.5
# The claims are limits, and a mean needs a sample: less than this tests nothing.
SMALLEST_K = 30
FEWEST_TRIALS = 30


@dataclass(frozen=True)
class Claim:
    name: str
    prediction: str
    verdict: Verdict = "not tested"
    quantity: str | None = None
    """What was measured, and where."""
    measured: Estimate | None = None
    remark: str | None = None
    """For an untested claim, what a run must hold to test it."""

    def judged(self, verdict: Verdict, quantity: str, measured: Estimate, remark: str) -> "Claim":
        return Claim(self.name, self.prediction, verdict, quantity, measured, remark)

    @property
    def finding(self) -> str:
        if self.measured is None:
            return f"needs {self.remark}"
        return f"{self.quantity}: {self.measured}; {self.remark}"


def within_assumptions(size: Size) -> bool:
    return size.K >= SMALLEST_K and not size.departures


def lacks_only_bounded_degree(size: Size) -> bool:
    return size.K >= SMALLEST_K and size.departures == [Departure.UNBOUNDED_DEGREE]


def of_bound(broken: bool, least_slack: float) -> Verdict:
    return "contradicted" if broken else "loose" if least_slack >= LOOSE else "consistent"


def of_range(measured: Estimate, low: float, high: float) -> Verdict:
    """Whether a measurement lies from `low` to `high`. One too noisy to tell has not tested it."""
    surely = measured.beyond_noise()
    if surely.high < low or surely.low > high:
        return "contradicted"
    return "consistent" if low <= measured.low and measured.high <= high else "not tested"
