"""Who really won: click rates shrunk towards their campaign's, and the odds between arms.

An arm's true rate is its campaign's rate times (1 + lift), and lifts are normal around zero. How
widely they spread is estimated from the whole history, so in a history of pure noise every
difference shrinks to almost nothing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

# Assumed until a brand's own tests outweigh it, which takes a few dozen arms.
_USUAL_SPREAD = 0.15
_USUAL_SPREAD_ARMS = 6


@dataclass(frozen=True)
class Posterior:
    """Each arm's lift over its campaign's rate."""

    mean: Floats
    variance: Floats
    spread: float

    def chance_better(self, arms: Indexes, others: Indexes) -> Floats:
        deviation = np.sqrt(self.variance[arms] + self.variance[others])
        chance: Floats = ndtr((self.mean[arms] - self.mean[others]) / deviation)
        return chance


def shrink(campaign: Indexes, recipients: Floats, clicks: Floats) -> Posterior:
    """`campaign` numbers each arm's campaign, from zero and without gaps."""

    def total(values: Floats) -> Floats:
        return np.bincount(campaign, values).astype(np.float64)

    # Half a click keeps the rate off 0 and 1, where the variance would vanish.
    rate = ((total(clicks) + 0.5) / (total(recipients) + 1))[campaign]
    lift = clicks / recipients / rate - 1
    precision = recipients * rate / (1 - rate)
    centred = lift - (total(precision * lift) / total(precision))[campaign]

    # DerSimonian and Laird's moment estimate, pooled over campaigns.
    freedom = np.bincount(campaign) - 1
    informative = (freedom > 0) & (total(clicks) > 0)
    excess = (total(precision * centred**2) - freedom)[informative].sum()
    scale = (total(precision) - total(precision**2) / total(precision))[informative].sum()
    measured = max(0.0, excess / scale) if scale > 0 else 0.0
    arms = freedom[informative].sum()
    prior = (arms * measured + _USUAL_SPREAD_ARMS * _USUAL_SPREAD**2) / (arms + _USUAL_SPREAD_ARMS)

    weight = 1 / (prior + 1 / precision)
    centre = (total(weight * lift) / total(weight))[campaign]
    trust = prior * weight
    return Posterior(trust * (lift - centre), trust / precision, float(np.sqrt(prior)))


def holds_remainder(campaign: Indexes, recipients: Floats, ratio: float) -> NDArray[np.bool_]:
    """Arms so much larger than all their rivals that the winner's later send is likely in them."""
    order = np.lexsort((-recipients, campaign))
    same_campaign = campaign[order][1:] == campaign[order][:-1]
    largest = np.concatenate([[True], ~same_campaign])[: len(same_campaign)]
    oversized = recipients[order][:-1] >= ratio * recipients[order][1:]
    flags = np.zeros(len(campaign), dtype=bool)
    flags[order[:-1]] = largest & same_campaign & oversized
    return flags


def differs_significantly(
    recipients: Floats, clicks: Floats, arms: Indexes, others: Indexes
) -> NDArray[np.bool_]:
    """The two-sided z-test of raw rates at p < 0.05, by which published rankers are scored."""
    pooled = (clicks[arms] + clicks[others]) / (recipients[arms] + recipients[others])
    error = np.sqrt(pooled * (1 - pooled) * (1 / recipients[arms] + 1 / recipients[others]))
    rates = clicks / recipients
    significant: NDArray[np.bool_] = np.abs(rates[arms] - rates[others]) > 1.96 * error
    return significant
