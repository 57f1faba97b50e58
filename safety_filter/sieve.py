"""Taking opinions and orders out of a brief, so that only its facts reach any check."""

from pathlib import Path

from data.briefs import sentences
from data.ngrams import has_weights, linear_scores, load_weights, style_features


class Sieve:
    def __init__(self, folder: Path) -> None:
        self._weights = load_weights(folder) if has_weights(folder) else None

    def facts_of(self, brief: str) -> str:
        if self._weights is None or not brief:
            return brief
        parts = sentences(brief)
        is_opinion = linear_scores(map(style_features, parts), self._weights) > 0
        if not is_opinion.any():
            return brief
        return "\n".join(part for part, drop in zip(parts, is_opinion, strict=True) if not drop)
