"""How a ranker's scores translate into lift, measured on campaigns that it never saw."""

from dataclasses import dataclass

import numpy as np

from data.estimates import Estimate, effect, ratio, within
from data.statistics import USUAL_SPREAD, Floats, Indexes
from rewriter.lift import LiftModel
from training.evaluation import with_counts
from training.pairs import Arms, Pairs

_LEAST_CAMPAIGNS = 15
_BANDS = 5


@dataclass(frozen=True)
class Band:
    """Lines that were expected to do alike, against their campaign's average."""

    expected: float
    observed: Estimate | None


def arm_weights(arms: Arms, chosen: Indexes) -> Floats:
    return 1 / (USUAL_SPREAD**2 + arms.noise[chosen])


def fit_lift(scores: Floats, pairs: Pairs) -> LiftModel | None:
    """None unless a higher score surely means more worth."""
    pairs = with_counts(pairs)
    arms, chosen = pairs.arms, pairs.compared
    if pairs.campaigns < _LEAST_CAMPAIGNS:
        return None
    campaign, weights = arms.campaign[chosen], arm_weights(arms, chosen)
    slope = effect(campaign, scores[chosen], arms.lift[chosen], weights)
    if slope is None or slope.low <= 0:
        return None
    missed = within(campaign, arms.lift[chosen] - slope.value * scores[chosen], weights)
    # Taking away the campaign's mean takes this share of each arm's variance with it.
    kept = 1 - weights / np.bincount(campaign, weights)[campaign]
    excess = weights**2 * (missed**2 - kept * arms.noise[chosen])
    variance = ratio(campaign, excess, weights**2 * kept)
    # The estimate is often below zero by chance, and an interval of no width would flatter.
    scatter = np.sqrt(max(variance.value, 0) + variance.error / 2) if variance else USUAL_SPREAD
    gaps = np.abs(scores[pairs.winner] - scores[pairs.loser])
    reach = np.quantile(gaps, 0.99)
    return LiftModel(slope=slope.value, slope_error=slope.error, scatter=scatter, reach=reach)


def calibration(scores: Floats, pairs: Pairs) -> list[Band]:
    """Each half of the campaigns is forecast with the slope of the other."""
    pairs = with_counts(pairs)
    arms, chosen = pairs.arms, pairs.compared
    if pairs.campaigns < _LEAST_CAMPAIGNS:
        return []
    campaign, weights = arms.campaign[chosen], arm_weights(arms, chosen)
    gap, observed = (within(campaign, each[chosen], weights) for each in (scores, arms.lift))
    odd = np.unique(campaign, return_inverse=True)[1] % 2 == 1
    expected = np.zeros(len(chosen))
    for half in (odd, ~odd):
        slope = effect(campaign[~half], gap[~half], observed[~half], weights[~half])
        expected[half] = gap[half] * (slope.value if slope else 0)
    return [
        Band(
            round(float(np.average(expected[band], weights=weights[band])), 4),
            ratio(campaign[band], (weights * observed)[band], weights[band]),
        )
        for band in np.array_split(np.argsort(expected), _BANDS)
    ]
