"""Which line will get more clicks: a tuned sentence encoder and an n-gram model, averaged.

The difference between two scores is the log-odds that the first line wins a test.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data.masking import Mask
from data.ngrams import linear_scores, load_weights, style_features
from safety_filter.runtime import Runtime
from safety_filter.runtime.encoders import Encoder, EncoderKind

RANKER = EncoderKind("ranker", most_tokens=96, labels=1, mean_pooled=True)


class Ranker:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        self.encoder = Encoder.shared(RANKER, folder, runtime)
        self._weights = load_weights(folder)

    def scores(self, lines: Sequence[str]) -> list[float]:
        if not lines:
            return []
        encoder = self.encoder.logits([Mask(line).draft for line in lines])[:, 0]
        return [round(float(score), 4) for score in (encoder + self.rough_scores(lines)) / 2]

    def rough_scores(self, lines: Sequence[str]) -> NDArray[np.float64]:
        """By the n-grams alone, which is many times faster."""
        return linear_scores(map(style_features, lines), self._weights)
