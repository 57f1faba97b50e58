"""From campaigns to weighted winner and loser pairs, held as arrays: there may be millions."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray

from data.emotions import Emotion
from data.learning import Goal, Learning
from data.records import History
from data.statistics import Floats, Indexes
from data.worth import REMAINDER, Worth

# A logged win comes without counts; some of them were luck.
_LOGGED_WIN = 0.9
MAX_ARMS = 200

_TIED = "neither line did better"
_CROWDED = f"beyond the {MAX_ARMS} largest arms of a campaign"


@dataclass(frozen=True)
class Arms:
    """One entry for each line of each campaign. Logged outcomes have NaN for counts."""

    campaign: Indexes
    lines: list[str]
    emotions: list[tuple[Emotion, ...]]
    recipients: Floats
    counts: Floats
    """Of the goal."""
    rate: Floats
    """The goal for each recipient of the whole campaign."""
    lift: Floats
    """Worth as observed, over the campaign's."""
    noise: Floats
    flagged: NDArray[np.bool_]
    campaign_ids: list[str]
    sent_at: list[datetime | None]
    """By campaign, as `campaign_ids` is."""


@dataclass(frozen=True)
class Pairs:
    arms: Arms
    winner: Indexes
    loser: Indexes
    probability: Floats
    weight: Floats
    dropped: Counter[str]
    goal: Goal
    has_costs: bool
    """Whether unsubscribes or complaints were recorded."""

    def __len__(self) -> int:
        return len(self.winner)

    @property
    def campaign(self) -> Indexes:
        return self.arms.campaign[self.winner]

    @property
    def campaign_weight(self) -> Floats:
        """The weight without the confidence, for a loss whose soft label already holds that."""
        return self.weight / (2 * self.probability - 1)

    @property
    def compared(self) -> Indexes:
        """The arms that are in any pair."""
        return np.union1d(self.winner, self.loser)

    @property
    def campaigns(self) -> int:
        return len(np.unique(self.campaign))

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return replace(
            self,
            winner=self.winner[keep],
            loser=self.loser[keep],
            probability=self.probability[keep],
            weight=self.weight[keep],
        )

    def by_campaign(self) -> list[Indexes]:
        """Positions of the pairs, grouped."""
        order = np.argsort(self.campaign, kind="stable")
        return (
            np.split(order, np.flatnonzero(np.diff(self.campaign[order])) + 1) if len(self) else []
        )


def build_pairs(
    history: History, remainder_ratio: float, learning: Learning | None = None
) -> Pairs:
    worth = Worth.of(history, learning or Learning(), remainder_ratio)
    arms, logged = _arms(history, worth)
    counted = slice(len(history.variants))
    dropped: Counter[str] = Counter()
    one, other = _within_campaigns(arms.campaign[counted], arms.recipients[counted], dropped)
    for reason, left_out in worth.left_out.items():
        fair = ~(left_out[one] | left_out[other])
        dropped[reason] = int((~fair).sum())
        one, other = one[fair], other[fair]
    chance = _chance_better(worth, one, other)
    decided = np.abs(chance - 0.5) > 1e-6
    dropped[_TIED] = int((~decided).sum())
    one, other, chance = one[decided], other[decided], chance[decided]

    winner = np.concatenate([np.where(chance > 0.5, one, other), logged[:, 0]])
    loser = np.concatenate([np.where(chance > 0.5, other, one), logged[:, 1]])
    probability = np.concatenate(
        [np.maximum(chance, 1 - chance), np.full(len(logged), _LOGGED_WIN)]
    )
    # A campaign's pairs share the square root of (arms - 1), so 16 arms count about four times
    # as much as 2 do, rather than 120 times.
    campaign = arms.campaign[winner]
    compared = np.bincount(arms.campaign[np.union1d(winner, loser)])
    share = np.sqrt(compared[campaign] - 1) / np.bincount(campaign)[campaign]
    weight = (2 * probability - 1) * share
    return Pairs(arms, winner, loser, probability, weight, +dropped, worth.goal, worth.has_costs)


def _arms(history: History, worth: Worth) -> tuple[Arms, Indexes]:
    """The arms, counted ones first, and the (winner, loser) of each logged outcome."""
    numbers: dict[tuple[bool, str], int] = {}
    dates: dict[int, datetime] = {}

    def number(campaign_id: str, sent_at: datetime | None, *, counted: bool) -> int:
        index = numbers.setdefault((counted, campaign_id), len(numbers))
        if sent_at:
            dates.setdefault(index, sent_at)
        return index

    variants = history.variants
    campaign = [number(v.campaign_id, v.sent_at, counted=True) for v in variants]
    lines, emotions = [v.subject for v in variants], [v.emotions for v in variants]
    positions: dict[tuple[int, str], int] = {}
    logged = []
    for outcome in history.outcomes:
        test = number(outcome.test_id, outcome.sent_at, counted=False)
        for line in (outcome.winner, outcome.loser):
            if positions.setdefault((test, line), len(lines)) == len(lines):
                campaign.append(test)
                lines.append(line)
                emotions.append(())
            logged.append(positions[test, line])
        emotions[logged[-2]] = emotions[logged[-2]] or outcome.emotions
    recipients, *measures = np.full((5, len(lines)), np.nan)
    recipients[: len(variants)] = [v.recipients for v in variants]
    known = worth.parts[0].counts, worth.campaign_rate(), worth.observed(), worth.noise()
    for measure, values in zip(measures, known, strict=True):
        measure[worth.arms] = values
    counts, rate, lift, noise = measures
    flagged = np.pad(worth.left_out[REMAINDER], (0, len(lines) - len(variants)))
    ids, sent_at = [name for _, name in numbers], [dates.get(n) for n in range(len(numbers))]
    campaigns = np.array(campaign, dtype=np.int64)
    arms = Arms(
        campaigns, lines, emotions, recipients, counts, rate, lift, noise, flagged, ids, sent_at
    )
    return arms, np.array(logged, dtype=np.int64).reshape(-1, 2)


def _within_campaigns(
    campaign: Indexes, recipients: Floats, dropped: Counter[str]
) -> tuple[Indexes, Indexes]:
    order = np.lexsort((-recipients, campaign))
    sizes = np.bincount(campaign)
    starts = np.cumsum(sizes) - sizes
    found = [np.zeros((2, 0), dtype=np.int64)]
    for size in np.unique(sizes).tolist():
        offsets = np.array(np.triu_indices(min(size, MAX_ARMS), 1))
        firsts = starts[sizes == size]
        dropped[_CROWDED] += len(firsts) * (size * (size - 1) // 2 - offsets.shape[1])
        found.append(order[offsets[:, None, :] + firsts[None, :, None]].reshape(2, -1))
    one, other = np.concatenate(found, axis=1)
    return one, other


def _chance_better(worth: Worth, one: Indexes, other: Indexes) -> Floats:
    if not len(one):
        return np.zeros(0)
    one, other = np.searchsorted(worth.arms, one), np.searchsorted(worth.arms, other)
    # Without a single click, only the arms' sizes would tell them apart.
    answered = worth.amount[one] + worth.amount[other] > 0
    return np.where(answered, worth.posterior().chance_better(one, other), 0.5)
