"""Holding out whole campaigns, and scoring a ranker on them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from data.statistics import Floats, differs_significantly
from data.text import wording
from rewriter.ranker import Ranker
from training.pairs import Pairs

HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 2000
# A line in more campaigns than this is a standing control, and does not make them one story.
_STOCK_LINE = 6
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """With a 95% interval, from resampling campaigns."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class RankerReport:
    campaigns: int
    pairs: int
    accuracy: Estimate | None
    significant_accuracy: Estimate | None
    top_pick_lift: Estimate | None


def hold_out(pairs: Pairs) -> tuple[Pairs, Pairs]:
    """Training and held-out pairs: the latest stories, with no line on both sides."""
    arms = pairs.arms
    numbers: dict[str, int] = {}
    line = np.array([numbers.setdefault(wording(text), len(numbers)) for text in arms.lines])
    campaigns = len(arms.campaign_ids)
    joins = np.bincount(line)[line] <= _STOCK_LINE
    size = campaigns + len(numbers)
    links = coo_matrix(
        (np.ones(joins.sum()), (arms.campaign[joins], campaigns + line[joins])), (size, size)
    )
    story = connected_components(links, directed=False)[1]
    stories = defaultdict(list)
    for campaign in np.unique(pairs.campaign).tolist():
        stories[story[campaign]].append(campaign)

    def recency(members: list[int]) -> tuple[datetime, bytes]:
        begun = min(arms.sent_at[campaign] or datetime.min for campaign in members)
        return begun, sha256(arms.campaign_ids[members[0]].encode()).digest()

    room = min(_MOST_HELD_OUT, int(HELD_OUT_SHARE * sum(map(len, stories.values()))))
    held = np.zeros(campaigns, dtype=bool)
    for members in sorted(stories.values(), key=recency, reverse=True):
        if len(members) <= room:
            held[members] = True
            room -= len(members)
    training = pairs.where(~held[pairs.campaign])
    unseen = ~np.isin(line, line[np.union1d(training.winner, training.loser)])
    return training, pairs.where(held[pairs.campaign] & unseen[pairs.winner] & unseen[pairs.loser])


def arm_scores(ranker: Ranker, pairs: Pairs) -> Floats:
    compared = np.union1d(pairs.winner, pairs.loser)
    scores = np.full(len(pairs.arms.lines), np.nan)
    scores[compared] = ranker.scores([pairs.arms.lines[arm] for arm in compared])
    return scores


def report(scores: Floats, pairs: Pairs) -> RankerReport:
    """Accuracy is against raw rates, on campaigns with counts where there are any."""
    arms = pairs.arms
    counted = ~np.isnan(arms.clicks[pairs.winner])
    if counted.any():
        pairs = pairs.where(counted)
    rates = arms.clicks / arms.recipients
    truth = np.nan_to_num(np.sign(rates[pairs.winner] - rates[pairs.loser]), nan=1)
    right = (1 + truth * np.sign(scores[pairs.winner] - scores[pairs.loser])) / 2
    significant = differs_significantly(arms.recipients, arms.clicks, pairs.winner, pairs.loser)
    groups = pairs.by_campaign()
    members = [np.union1d(pairs.winner[g], pairs.loser[g]) for g in groups] if counted.any() else []
    usual = np.array([rates[each].mean() for each in members])
    picked = np.array([rates[each[scores[each].argmax()]] for each in members])
    return RankerReport(
        len(groups),
        len(pairs),
        _mean_by_pair(right, np.abs(truth), pairs),
        _mean_by_pair(right, significant.astype(float), pairs),
        _ratio(picked - usual, usual),
    )


def advantage(scores: Floats, rival: Floats, pairs: Pairs) -> Estimate | None:
    """How much more of the pairs' weight these scores order rightly than the rival's do."""
    ours, theirs = (np.sign(s[pairs.winner] - s[pairs.loser]) for s in (scores, rival))
    return _mean_by_pair((ours - theirs) / 2, pairs.weight, pairs)


def _mean_by_pair(values: Floats, weights: Floats, pairs: Pairs) -> Estimate | None:
    campaign = np.unique(pairs.campaign, return_inverse=True)[1]
    return _ratio(*(np.bincount(campaign, v).astype(float) for v in (values * weights, weights)))


def _ratio(numerators: Floats, denominators: Floats) -> Estimate | None:
    if not denominators.sum() > 0:
        return None
    draws = np.random.default_rng(0).integers(len(numerators), size=(_RESAMPLES, len(numerators)))
    above, below = numerators[draws].sum(axis=1), denominators[draws].sum(axis=1)
    low, high = np.quantile(above[below > 0] / below[below > 0], [0.025, 0.975])
    value = numerators.sum() / denominators.sum()
    return Estimate(*(round(float(each), 4) for each in (value, low, high)))
