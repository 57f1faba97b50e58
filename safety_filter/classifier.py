"""The learned judge: reads a draft and a rewrite together and gives the rubric's labels odds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from data.briefs import excerpt
from data.masking import Mask
from data.spans import EMOJI
from data.text import is_shouted
from safety_filter.runtime import Runtime
from safety_filter.runtime.encoders import Encoder, EncoderKind
from safety_filter.verdicts import Label, Rewrite

CLASSIFIER = EncoderKind("classifier", most_tokens=512, labels=len(Label))
# Possessive, or a run of emoji in mid-line would be split in every possible way.
_EDGE_EMOJI = regex.compile(rf"^(?:{EMOJI.pattern} ?)+|(?: ?{EMOJI.pattern})++$")


def as_pair(rewrite: Rewrite) -> tuple[str, str]:
    """The premise and the hypothesis, in the terms of the base model's entailment task."""
    mask = Mask(rewrite.draft, excerpt(rewrite.brief, rewrite.line))
    draft, line = _calmed(mask.draft), _calmed(mask.hide(_undecorated(rewrite)))
    return f"{draft} Brief: {mask.brief}" if mask.brief else draft, line


def _undecorated(rewrite: Rewrite) -> str:
    """An emoji added at either end would be read as a stray mark."""
    return rewrite.line if EMOJI.search(rewrite.draft) else _EDGE_EMOJI.sub("", rewrite.line)


def _calmed(text: str) -> str:
    """The model reads capitals in fragments, and would reject half of their true rewrites."""
    if not is_shouted(text):
        return text
    return text[0] + regex.sub(r"\b[\p{Lu}'’]+\b", lambda word: word[0].lower(), text)[1:]


class Classifier:
    def __init__(self, adapter: Path, runtime: Runtime) -> None:
        self.encoder = Encoder.shared(CLASSIFIER, adapter, runtime)

    def probabilities(self, rewrites: Sequence[Rewrite]) -> NDArray[np.float32]:
        """One row a rewrite, one column a Label."""
        if not rewrites:
            return np.zeros((0, len(Label)), np.float32)
        odds = np.exp(self.encoder.logits([as_pair(rewrite) for rewrite in rewrites]))
        chances: NDArray[np.float32] = odds / odds.sum(-1, keepdims=True)
        return chances
