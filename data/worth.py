"""What a variant was worth: its goal, less the cost of the unsubscribes and complaints it caused.

Pairs, ranker, promotion and readouts all take worth from here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import median_low
from typing import Self

import numpy as np
from numpy.typing import NDArray

from data.learning import Goal, Learning
from data.records import SAME_SEND, History, Variant
from data.statistics import Floats, Indexes, Posterior, holds_remainder, raw_lifts, shrink

REMAINDER = (
    "an arm is so large that the winner's remainder send seems folded in "
    "(raise COPYLIFT_REMAINDER_RATIO if the split was meant)"
)
ANOTHER_TIME = "an arm was sent over an hour from the others, so more than the subject differs"
UNRECORDED = "an arm has no count for the brand's goal"
OPENS_CAVEAT = (
    "Lines are judged by opens, which mail privacy features inflate; clicks are better evidence."
)

_CLICKS_AN_ORDER = 20
# Orders vary about as much as their mean, which makes revenue twice as noisy as its orders.
_REVENUE_NOISE = 2


@dataclass(frozen=True)
class Part:
    counts: Floats
    weight: Floats
    """How much of an arm's worth a lift of 100% in these counts makes."""


@dataclass(frozen=True)
class Worth:
    """Of the arms that can fairly be compared. `campaign` numbers them without gaps."""

    goal: Goal
    arms: Indexes
    """Positions among the variants given."""
    campaign: Indexes
    recipients: Floats
    amount: Floats
    """Of the goal, as recorded."""
    parts: list[Part]
    """The goal, then each cost."""
    left_out: dict[str, NDArray[np.bool_]]

    @classmethod
    def of(cls, history: History, learning: Learning, remainder_ratio: float) -> Self:
        variants = history.variants

        def column(name: str) -> Floats:
            return np.array([getattr(variant, name) for variant in variants], dtype=np.float64)

        goal = learning.goal or next((g for g in Goal if np.nansum(column(g)) > 0), Goal.CLICKS)
        numbers: dict[str, int] = {}
        every = np.array([numbers.setdefault(v.campaign_id, len(numbers)) for v in variants], int)
        left_out = {UNRECORDED: np.isnan(column(goal)), ANOTHER_TIME: _sent_apart(variants)}
        left_out[REMAINDER] = holds_remainder(every, column("recipients"), remainder_ratio)
        left_out[REMAINDER] &= column("in_waves") != 1
        arms = np.flatnonzero(~np.any(list(left_out.values()), axis=0))
        campaign = np.unique(every[arms], return_inverse=True)[1]
        recipients, amount, clicks = (column(name)[arms] for name in ("recipients", goal, "clicks"))

        def total(values: Floats) -> Floats:
            """Of each arm's campaign, and NaN where any arm's count is unknown."""
            return np.bincount(campaign, values).astype(np.float64)[campaign]

        counts = amount
        if goal is Goal.REVENUE:
            counts = _as_orders(amount, column("conversions")[arms], clicks).clip(0, recipients)
        worth = cls(
            goal, arms, campaign, recipients, amount, [Part(counts, np.ones(len(arms)))], {}
        )
        # Costs are in clicks, so they weigh against the campaign's clicks whatever the goal.
        unit = np.where(total(clicks) > 0, total(clicks), total(counts)) + 0.5
        costs = {"unsubscribes": learning.unsubscribe_cost, "complaints": learning.complaint_cost}
        for name, cost in costs.items():
            lost = column(name)[arms]
            if cost and (recorded := total(lost) > 0).any():
                weight = np.where(recorded, -cost * total(lost) / unit, 0)
                worth.parts.append(Part(np.where(recorded, lost, 0), weight))
        return replace(worth, left_out=left_out)

    @property
    def has_costs(self) -> bool:
        return len(self.parts) > 1

    def campaign_rate(self) -> Floats:
        """The goal for each recipient of an arm's campaign."""
        amount, size = (np.bincount(self.campaign, v) for v in (self.amount, self.recipients))
        return (amount / size).astype(np.float64)[self.campaign]

    def observed(self) -> Floats:
        """Each arm's lift over its campaign, unbiased and noisy."""
        lifts = [
            p.weight * raw_lifts(self.campaign, self.recipients, p.counts)[0] for p in self.parts
        ]
        total: Floats = np.sum(lifts, axis=0)
        return total

    def noise(self) -> Floats:
        """The variance of `observed`."""
        each = [
            p.weight**2 / raw_lifts(self.campaign, self.recipients, p.counts)[1] for p in self.parts
        ]
        total: Floats = np.sum(each, axis=0)
        return total

    def posterior(self) -> Posterior:
        """Each part is shrunk by itself, so that unsubscribes which differ only by chance add no
        noise to the clicks."""
        each = [(p.weight, shrink(self.campaign, self.recipients, p.counts)) for p in self.parts]
        return Posterior(
            np.sum([weight * one.mean for weight, one in each], axis=0),
            np.sum([weight**2 * one.variance for weight, one in each], axis=0),
            each[0][1].spread,
        )


def matured(history: History, learning: Learning, moment: datetime) -> History:
    """Without the campaigns whose clicks and unsubscribes are still coming in."""
    latest = moment - timedelta(hours=learning.maturity_hours)
    young = {v.campaign_id for v in history.variants if v.sent_at and v.sent_at > latest}
    return replace(history, variants=[v for v in history.variants if v.campaign_id not in young])


def _sent_apart(variants: Sequence[Variant]) -> NDArray[np.bool_]:
    times: dict[str, list[datetime]] = {}
    for variant in variants:
        if variant.sent_at:
            times.setdefault(variant.campaign_id, []).append(variant.sent_at)
    usual = {campaign: median_low(each) for campaign, each in times.items()}
    apart = [v.sent_at and abs(v.sent_at - usual[v.campaign_id]) > SAME_SEND for v in variants]
    return np.array(apart, dtype=bool)


def _as_orders(revenue: Floats, conversions: Floats, clicks: Floats) -> Floats:
    """The count of like orders that would be as noisy as this revenue."""
    orders = np.where(np.isnan(conversions), clicks / _CLICKS_AN_ORDER, conversions)
    orders = np.where(np.isnan(orders), revenue > 0, orders)
    a_unit = orders.sum() / max(revenue.clip(0).sum(), 1e-9) / _REVENUE_NOISE
    scaled: Floats = revenue * a_unit
    return scaled
