"""The pairs that may teach the generator: those whose winner truly rewrites the loser.

Most real winners state facts that their loser lacks, and a model trained on them invents.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from tqdm import tqdm

from data.emotions import Emotion
from data.text import words
from rewriter.pipeline import Pipeline
from safety_filter.verdicts import Rewrite
from training.corpus import Family, Line
from training.pairs import Pairs

_LEAST_PROBABILITY = 0.75
_LEAST_SHARED_WORDS = 0.4
_CHUNK = 64

_UNSURE = f"the win is less than {_LEAST_PROBABILITY:.0%} likely to be real"
_UNFAITHFUL = "the winner is not a faithful rewrite of the loser"
_ENOUGH = "not examined: enough more confident pairs were faithful"
_UNEXAMINED = "not examined: more confident pairs filled COPYLIFT_PAIRS_EXAMINED"


@dataclass(frozen=True)
class Faithful:
    emotions: dict[int, tuple[Emotion, ...]]
    """The winner's emotions, by the pair's position."""
    dropped: Counter[str]

    def families(self, pairs: Pairs) -> list[Family]:
        """The pairs grouped by loser, weighted to average one."""
        by_loser = defaultdict(list)
        for position in self.emotions:
            by_loser[int(pairs.loser[position])].append(position)
        total = pairs.weight[list(self.emotions)].sum()
        text = pairs.arms.lines
        return [
            Family(
                text[loser],
                tuple(Line(text[pairs.winner[p]], emotions=self.emotions[p]) for p in positions),
                weight=float(pairs.weight[positions].sum() * len(by_loser) / total),
            )
            for loser, positions in by_loser.items()
        ]


def find_faithful(
    pairs: Pairs, models: Pipeline, most_examined: int, enough: float = math.inf
) -> Faithful:
    lines = pairs.arms.lines
    confident = np.flatnonzero(pairs.probability >= _LEAST_PROBABILITY)
    dropped = Counter({_UNSURE: len(pairs) - len(confident)})

    @cache
    def vocabulary(arm: int) -> frozenset[str]:
        return frozenset(words(lines[arm]))

    plausible: list[int] = []
    for seen, position in enumerate(confident[np.argsort(-pairs.weight[confident], kind="stable")]):
        if len(plausible) == most_examined:
            dropped[_UNEXAMINED] = len(confident) - seen
            break
        loser, winner = vocabulary(pairs.loser[position]), vocabulary(pairs.winner[position])
        if len(loser & winner) >= _LEAST_SHARED_WORDS * min(len(loser), len(winner)):
            plausible.append(int(position))
        else:
            dropped[_UNFAITHFUL] += 1
    kept: list[int] = []
    for start in tqdm(range(0, len(plausible), _CHUNK), desc="faithful pairs", mininterval=2):
        if len(kept) >= enough:
            dropped[_ENOUGH] = len(plausible) - start
            del plausible[start:]
            break
        chunk = plausible[start : start + _CHUNK]
        rewrites = [Rewrite(lines[pairs.loser[p]], lines[pairs.winner[p]]) for p in chunk]
        verdicts = models.filter.check(rewrites)
        kept += [p for p, verdict in zip(chunk, verdicts, strict=True) if verdict.acceptable]
    dropped[_UNFAITHFUL] += len(plausible) - len(kept)
    emotions = winner_emotions(pairs, models, pairs.winner[kept].tolist())
    return Faithful({p: emotions[pairs.winner[p]][:2] for p in kept}, +dropped)


def winner_emotions(
    pairs: Pairs, models: Pipeline, arms: list[int]
) -> dict[int, tuple[Emotion, ...]]:
    """The file's own tags, else the tagger's."""
    emotions = {arm: pairs.arms.emotions[arm] for arm in arms}
    untagged = [arm for arm, tags in emotions.items() if not tags]
    for start in range(0, len(untagged), 10_000):
        chunk = untagged[start : start + 10_000]
        emotions.update(
            zip(chunk, models.tagger.tag([pairs.arms.lines[a] for a in chunk]), strict=True)
        )
    return emotions
