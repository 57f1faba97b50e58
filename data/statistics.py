"""Who really won: click rates shrunk towards their campaign's, and the odds between arms.

An arm's true rate is its campaign's rate times (1 + lift), and lifts are normal around zero. How
widely they spread is estimated from the whole history, so in a history of pure noise every
difference shrinks to almost nothing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, softmax

Floats = NDArray[np.float64]
Indexes = NDArray[np.int64]

# Assumed until a brand's own tests outweigh it, which takes a few dozen arms.
USUAL_SPREAD = 0.15
_USUAL_SPREAD_ARMS = 6
_SPREADS = np.geomspace(0.01, 1.5, 40)
_SPREAD_DOUBT = 0.8
_DRAWS = 4000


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


def raw_lifts(campaign: Indexes, recipients: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Each arm's lift over its campaign's rate, and one over that figure's variance."""
    # Half a count keeps the rate off 0 and 1, where the variance would vanish.
    pooled = (np.bincount(campaign, counts) + 0.5) / (np.bincount(campaign, recipients) + 1)
    rate: Floats = pooled.astype(np.float64)[campaign]
    return counts / recipients / rate - 1, recipients * rate / (1 - rate)


def shrink(campaign: Indexes, recipients: Floats, clicks: Floats) -> Posterior:
    """`campaign` numbers each arm's campaign, from zero and without gaps."""

    def total(values: Floats) -> Floats:
        return np.bincount(campaign, values).astype(np.float64)

    lift, precision = raw_lifts(campaign, recipients, clicks)
    centred = lift - (total(precision * lift) / total(precision))[campaign]

    # DerSimonian and Laird's moment estimate, pooled over campaigns.
    freedom = np.bincount(campaign) - 1
    informative = (freedom > 0) & (total(clicks) > 0)
    excess = (total(precision * centred**2) - freedom)[informative].sum()
    scale = (total(precision) - total(precision**2) / total(precision))[informative].sum()
    measured = max(0.0, excess / scale) if scale > 0 else 0.0
    arms = freedom[informative].sum()
    prior = (arms * measured + _USUAL_SPREAD_ARMS * USUAL_SPREAD**2) / (arms + _USUAL_SPREAD_ARMS)

    weight = 1 / (prior + 1 / precision)
    centre = (total(weight * lift) / total(weight))[campaign]
    trust = prior * weight
    return Posterior(trust * (lift - centre), trust / precision, float(np.sqrt(prior)))


def lift_draws(
    campaign: Indexes, recipients: Floats, counts: Floats, wanted: int, rng: np.random.Generator
) -> Floats:
    """Draws [draw, arm] of one campaign's true lifts. Unlike `shrink` it counts the doubt about
    the spread too, which matters while a brand has few tests."""
    lift, precision = raw_lifts(campaign, recipients, counts)
    # An arm far above its campaign's rate is noisier than one far below it.
    precision = precision / np.maximum(1 + lift * counts / (counts + 10), 0.1)
    informative = (np.bincount(campaign, counts) > 0)[campaign]
    belief = -0.5 * (np.log(_SPREADS / USUAL_SPREAD) / _SPREAD_DOUBT) ** 2
    for index, spread in enumerate(_SPREADS):
        weight = 1 / (spread**2 + 1 / precision)
        total = np.bincount(campaign, weight)
        centre = (np.bincount(campaign, weight * lift) / total)[campaign]
        by_arm = np.log(weight) - weight * (lift - centre) ** 2
        by_arm -= (np.log(total) / np.bincount(campaign))[campaign]
        belief[index] += by_arm[informative].sum() / 2
    spreads = rng.choice(_SPREADS, (_DRAWS, 1), p=softmax(belief))
    lift, precision = lift[campaign == wanted], precision[campaign == wanted]
    weight = 1 / (spreads**2 + 1 / precision)
    total = weight.sum(1, keepdims=True)
    centre = rng.normal((weight * lift).sum(1, keepdims=True) / total, total**-0.5)
    trust = spreads**2 * weight
    draws: Floats = rng.normal(centre + trust * (lift - centre), np.sqrt(trust / precision))
    return draws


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
