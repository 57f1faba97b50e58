"""The training pairs laid out for a person to inspect."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

import numpy as np

from data.importing.writers import write_csv
from rewriter.pipeline import Pipeline
from training.faithful import Faithful, winner_emotions
from training.pairs import Pairs

_COLUMNS = ("campaign_id", "loser", "winner", "probability", "weight", "emotions", "teaches")


@dataclass(frozen=True)
class FlaggedArm:
    campaign_id: str
    subject: str
    recipients: int


@dataclass(frozen=True)
class Summary:
    campaigns: int
    pairs: int
    dropped: dict[str, int]
    flagged_arms: list[FlaggedArm]
    generator_pairs: int
    dropped_for_generator: dict[str, int]


def summarise(pairs: Pairs, faithful: Faithful) -> Summary:
    arms = pairs.arms
    flagged = [
        FlaggedArm(
            arms.campaign_ids[arms.campaign[arm]], arms.lines[arm], int(arms.recipients[arm])
        )
        for arm in np.flatnonzero(arms.flagged)
    ]
    campaigns = len(np.unique(pairs.campaign))
    return Summary(
        campaigns, len(pairs), pairs.dropped, flagged, len(faithful.emotions), faithful.dropped
    )


def write_pairs(pairs: Pairs, faithful: Faithful, models: Pipeline, output: TextIO) -> None:
    arms = pairs.arms
    emotions = winner_emotions(pairs, models, np.unique(pairs.winner).tolist())

    def rows() -> Iterator[tuple[object, ...]]:
        for group in pairs.by_campaign():
            campaign_id = arms.campaign_ids[arms.campaign[pairs.winner[group[0]]]]
            columns = (pairs.loser, pairs.winner, pairs.probability, pairs.weight)
            for position, loser, winner, probability, weight in zip(
                group.tolist(), *(column[group].tolist() for column in columns), strict=True
            ):
                teaches = "ranker and generator" if position in faithful.emotions else "ranker"
                lines = arms.lines[loser], arms.lines[winner]
                yield campaign_id, *lines, probability, weight, emotions[winner], teaches

    write_csv(_COLUMNS, rows(), output)
