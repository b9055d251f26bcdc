"""What a plan is to achieve."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ..analysis.intervals import Estimate, Rate, mean_of
from ..counts.histogram import Histogram
from ..errors import GpupercError
from ..sweeps.values import number

DEFAULT_CHANCE = Decimal("0.99")


@dataclass(frozen=True)
class Target:
    """That a job has at least this `local_share` with this `chance`, or on average if there is no chance.

    A local share of 1 is no shuffle. Both are decimals, since a float cannot tell 1 − 10^-20 from 1.
    """

    chance: Decimal | None
    local_share: Decimal = Decimal(1)

    @staticmethod
    def of(chance: Any, local_share: Any) -> "Target":
        share = Decimal(1) if local_share is None else _fraction("local-share", "a share", local_share)
        if chance is None:
            return Target(DEFAULT_CHANCE if share == 1 else None, share)
        return Target(_fraction("target", "a probability", chance), share)

    @property
    def level(self) -> float:
        """What `measure` has to reach."""
        return float(self.local_share if self.chance is None else self.chance)

    @property
    def risk(self) -> float:
        """1 − `level`, with no loss of digits."""
        return float(1 - (self.local_share if self.chance is None else self.chance))

    def local_functions(self, K: int) -> int:
        """How many of the K functions make up the local share."""
        return math.ceil(self.local_share * K)

    def measure(self, uncovered: Histogram, K: int, alpha: float) -> Estimate:
        """From a histogram of Y: the mean local share, or the share of jobs that have the wanted one."""
        if self.chance is None:
            return local_share_of(uncovered, K, alpha)
        is_met = uncovered.values <= K - self.local_functions(K)
        return Rate.of(int(uncovered.counts[is_met].sum()), uncovered.total, alpha)

    def __str__(self) -> str:
        share = f"a local share of {_percent(self.local_share)}"
        if self.chance is None:
            return f"{share} on average"
        return f"a {_percent(self.chance)} chance of {'no shuffle' if self.local_share == 1 else share}"


def local_share_of(uncovered: Histogram, K: int, alpha: float) -> Estimate:
    return mean_of(uncovered, K, alpha).map(lambda mean: (K - mean) / K)


def _fraction(name: str, kind: str, given: Any) -> Decimal:
    is_percent = isinstance(given, str) and given.endswith("%")
    value = number(name, given[:-1]) / 100 if is_percent else number(name, given)
    if not Decimal("1e-9") <= value <= 1:
        raise GpupercError(f"{name} must be {kind} from 1e-9 to 1, such as 0.99 or 99%, not {given}")
    return value


def _percent(value: Decimal) -> str:
    return f"{(100 * value).normalize():f}%"
