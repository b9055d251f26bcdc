"""Every claim of the paper, judged on the measurements that were made in the paper's own model."""

from collections.abc import Sequence

from ..concentration import Concentration
from ..points import PointSummary
from ..sizes import of_the_papers_model
from ..thresholds import Threshold
from . import fixed, flexible
from .claims import Claim


def scorecard_of(
    *,
    thresholds: Sequence[Threshold],
    other_thresholds: Sequence[Threshold],
    points: Sequence[PointSummary],
    concentration: Sequence[Concentration],
) -> tuple[Claim, ...]:
    thresholds = of_the_papers_model(thresholds)
    other_thresholds = of_the_papers_model(other_thresholds)
    points = of_the_papers_model(points)
    concentration = of_the_papers_model(concentration)
    return (
        *flexible.theorem_1(thresholds),
        *flexible.lemma_1(points),
        *flexible.lemma_2(concentration),
        flexible.azuma(concentration),
        flexible.outage(points, other_thresholds),
        flexible.theorem_2(points),
        fixed.theorem_3(points, other_thresholds),
        *fixed.theorem_4(points),
        *fixed.regimes(points),
    )
