"""Which emotions a line carries."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data.emotions import Emotion
from data.ngrams import linear_scores, load_weights, word_features

_SECOND_EMOTION = 0.5


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._weights = load_weights(folder)  # [feature, emotion]

    def probabilities(self, lines: Sequence[str]) -> list[dict[Emotion, float]]:
        odds = 1 / (1 + np.exp(-linear_scores(map(word_features, lines), self._weights)))
        return [dict(zip(Emotion, row.tolist(), strict=True)) for row in odds]

    def tag(self, lines: Sequence[str]) -> list[tuple[Emotion, ...]]:
        """The likeliest emotion, and a second where it is plainly there."""
        tags: list[tuple[Emotion, ...]] = []
        for odds in self.probabilities(lines):
            first, second, *_ = sorted(odds, key=odds.__getitem__, reverse=True)
            tags.append((first, second) if odds[second] > _SECOND_EMOTION else (first,))
        return tags
