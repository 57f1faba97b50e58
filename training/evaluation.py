"""Holding out whole campaigns, and scoring a ranker on them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

import mmh3
import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from data.estimates import Estimate, ratio
from data.statistics import Floats, Indexes, differs_significantly
from data.text import wording
from rewriter.bundle import Bundle
from rewriter.ranker import Ranker
from training.pairs import Pairs

HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 2000
# A line in more campaigns than this is a standing control, and does not make them one story.
_STOCK_LINE = 6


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
    line = np.array([numbers.setdefault(wording(text), len(numbers)) for text in arms.lines], int)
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
    unseen = ~np.isin(line, line[training.compared])
    return training, pairs.where(held[pairs.campaign] & unseen[pairs.winner] & unseen[pairs.loser])


def arm_scores(ranker: Ranker, pairs: Pairs) -> Floats:
    scores = np.full(len(pairs.arms.lines), np.nan)
    scores[pairs.compared] = ranker.scores([pairs.arms.lines[arm] for arm in pairs.compared])
    return scores


def with_counts(pairs: Pairs) -> Pairs:
    return pairs.where(~np.isnan(pairs.arms.lift[pairs.winner]))


def report(scores: Floats, pairs: Pairs) -> RankerReport:
    """Accuracy is against observed worth, on campaigns with counts where there are any."""
    arms, counted = pairs.arms, with_counts(pairs)
    pairs = counted if len(counted) else pairs
    truth = np.nan_to_num(np.sign(arms.lift[pairs.winner] - arms.lift[pairs.loser]), nan=1)
    right = (1 + truth * np.sign(scores[pairs.winner] - scores[pairs.loser])) / 2
    significant = differs_significantly(arms.recipients, arms.counts, pairs.winner, pairs.loser)
    members = [np.union1d(counted.winner[g], counted.loser[g]) for g in counted.by_campaign()]
    worth = arms.rate * (1 + arms.lift)
    usual = np.array([worth[each].mean() for each in members])
    picked = np.array([worth[each[scores[each].argmax()]] for each in members])
    return RankerReport(
        pairs.campaigns,
        len(pairs),
        ratio(pairs.campaign, right * np.abs(truth), np.abs(truth)),
        ratio(pairs.campaign, right * significant, significant.astype(float)),
        ratio(np.arange(len(members)), picked - usual, usual),
    )


def advantage(scores: Floats, rival: Floats, pairs: Pairs) -> Estimate | None:
    """How much more of the pairs' weight these scores order rightly than the rival's do."""
    ours, theirs = (np.sign(s[pairs.winner] - s[pairs.loser]) for s in (scores, rival))
    return ratio(pairs.campaign, (ours - theirs) / 2 * pairs.weight, pairs.weight)


def certainty(scores: Floats, pairs: Pairs) -> float:
    """The gain over chance, in deviations of what flipping each campaign's sign at random gives.
    Unlike a standard error, that cannot shrink because a few campaigns happened to agree."""
    right = np.sign(scores[pairs.winner] - scores[pairs.loser]) * pairs.weight
    totals = np.bincount(pairs.campaign, right)
    return float(totals.sum() / (np.linalg.norm(totals) or 1))


def remember_lines(pairs: Pairs, bundle: Bundle) -> None:
    """So that no later evaluation, on a history that has grown, tests what was taught."""
    hashes = _line_hashes(pairs)
    if bundle.taught_lines.exists():  # What the starter was taught, its heirs know too.
        hashes = np.union1d(hashes, load_file(bundle.taught_lines)["lines"])
    save_file({"lines": np.unique(hashes)}, bundle.taught_lines)


def unseen_by(bundle: Bundle, pairs: Pairs) -> Pairs:
    if not bundle.taught_lines.exists():
        return pairs
    taught = pairs.compared[np.isin(_line_hashes(pairs), load_file(bundle.taught_lines)["lines"])]
    return pairs.where(~np.isin(pairs.winner, taught) & ~np.isin(pairs.loser, taught))


def _line_hashes(pairs: Pairs) -> Indexes:
    lines = pairs.arms.lines
    return np.array([mmh3.hash64(wording(lines[arm]))[0] for arm in pairs.compared], np.int64)
