"""Which emotions a line carries."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from data.emotions import Emotion
from rewriter.ngrams import hashed, load_weights, word_features

_SECOND_EMOTION = 0.5


class Tagger:
    def __init__(self, folder: Path) -> None:
        self._weights = load_weights(folder)  # [feature, emotion]

    def probabilities(self, lines: Sequence[str]) -> list[dict[Emotion, float]]:
        if not lines:
            return []
        features = hashed([word_features(line) for line in lines], len(self._weights))
        odds: NDArray[np.float64] = expit(features @ self._weights)
        return [dict(zip(Emotion, row.tolist(), strict=True)) for row in odds]

    def tag(self, lines: Sequence[str]) -> list[tuple[Emotion, ...]]:
        """The likeliest emotion, and a second where it is plainly there."""
        tags: list[tuple[Emotion, ...]] = []
        for odds in self.probabilities(lines):
            first, second, *_ = sorted(odds, key=odds.__getitem__, reverse=True)
            tags.append((first, second) if odds[second] > _SECOND_EMOTION else (first,))
        return tags
