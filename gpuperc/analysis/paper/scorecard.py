"""Every claim of the paper, judged on the measurements that were made in the paper's own model."""

from collections.abc import Sequence

from ..concentration import Concentration
from ..points import PointSummary
from ..rare import RareTail
from ..sizes import of_the_papers_model
from ..thresholds import Threshold
from . import fixed, flexible
from .claims import Claim
from .far_tails import with_azumas_far_tail


def scorecard_of(
    *,
    thresholds: Sequence[Threshold],
    other_thresholds: Sequence[Threshold],
    points: Sequence[PointSummary],
    concentration: Sequence[Concentration],
    rare: Sequence[RareTail],
) -> tuple[Claim, ...]:
    thresholds = of_the_papers_model(thresholds)
    other_thresholds = of_the_papers_model(other_thresholds)
    points = of_the_papers_model(points)
    concentration = of_the_papers_model(concentration)
    return (
        *flexible.theorem_1(thresholds),
        *flexible.lemma_1(points, rare),
        *flexible.lemma_2(concentration),
        with_azumas_far_tail(flexible.azuma(concentration), rare),
        flexible.outage(points, other_thresholds),
        flexible.theorem_2(points),
        fixed.theorem_3(points, other_thresholds),
        *fixed.theorem_4(points),
        *fixed.regimes(points),
    )
