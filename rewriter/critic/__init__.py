"""Quick second opinions on the generator's lines, learned from how judges labelled such lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from data.emotions import Emotion
from data.ngrams import linear_scores, load_weights
from rewriter.critic.edits import Edit
from rewriter.critic.openings import OpeningFit, opening_of

OPENINGS = "openings"


@dataclass(frozen=True)
class Review:
    """All in log-odds."""

    opening: float | None
    """That it suits the draft, where it is a common one."""
    sendable: float
    faulty: float
    """That the line gets a fact wrong."""
    felt: float
    """That a reader feels the faintest of its emotions."""


class Critic:
    def __init__(self, folder: Path) -> None:
        self._openings = OpeningFit(folder / OPENINGS)
        self._weights = load_weights(folder)  # [feature, (sendable, faulty, felt)]

    def read(self, draft: str) -> "Reviewer":
        return Reviewer(draft, self._openings.odds(draft), self._weights)


class Reviewer:
    """The critic with one masked draft read."""

    def __init__(self, draft: str, suits: dict[str, float], weights: NDArray[np.float32]) -> None:
        self._draft, self._suits, self._weights = draft, suits, weights

    def opening(self, line: str) -> float | None:
        opening = opening_of(self._draft, line, self._suits)
        return self._suits[opening] if opening else None

    def start(self, begun: str) -> float:
        """What a line's first words add to its log-odds of being sendable."""
        features = Edit(self._draft, begun).features_of_a_start()
        return float(linear_scores([features], self._weights, unit_length=False)[0, 0])

    def felt(self, line: str, emotions: Sequence[Emotion]) -> float:
        return self._felt(Edit(self._draft, line), emotions)

    def review(self, line: str, emotions: Sequence[Emotion]) -> Review:
        edit = Edit(self._draft, line)
        [(sendable, faulty, _)] = linear_scores([edit.features()], self._weights, unit_length=False)
        return Review(self.opening(line), sendable, faulty, self._felt(edit, emotions))

    def _felt(self, edit: Edit, emotions: Sequence[Emotion]) -> float:
        scores = linear_scores(map(edit.features_for, emotions), self._weights, unit_length=False)
        return float(scores[:, 2].min())
