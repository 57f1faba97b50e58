"""Which common openings suit a draft: "Lucky you" an offer, and not a closure notice.

The model only rates openings that T5 wrote by itself. It offers none.
"""

from collections.abc import Collection
from pathlib import Path

from data.ngrams import linear_scores, load_weights, word_features
from data.text import words

OPENINGS_FILE = "openings.txt"
_MOST_WORDS = 4


class OpeningFit:
    def __init__(self, folder: Path) -> None:
        self._openings = (folder / OPENINGS_FILE).read_text("utf-8").splitlines()
        self._weights = load_weights(folder)  # [feature, opening]

    def odds(self, draft: str) -> dict[str, float]:
        """Log-odds that each opening suits the draft."""
        [odds] = linear_scores([word_features(draft)], self._weights).tolist()
        return dict(zip(self._openings, odds, strict=True))


def opening_of(draft: str, line: str, openings: Collection[str]) -> str | None:
    """The longest that the line begins with, unless the draft does too."""
    written = words(line)
    for length in range(min(_MOST_WORDS, len(written)), 0, -1):
        if (opening := " ".join(written[:length])) in openings:
            return None if words(draft)[:length] == written[:length] else opening
    return None
