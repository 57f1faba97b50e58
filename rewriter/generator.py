"""T5 proposes rewrites of a draft, and says what it thinks of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from data.base_models import Pretrained
from data.emotions import Emotion
from data.masking import Mask
from rewriter.engines import Engine
from rewriter.lexicon import Lexicon
from rewriter.prompts import EMOTION_TOKENS, Prompter, Style

_EMOTION_OF_TOKEN = {token: emotion for emotion, token in EMOTION_TOKENS.items()}
_SPARE_TOKENS = 14
_SPARE_TOKENS_WITH_BRIEF = 28


@dataclass(frozen=True)
class Proposal:
    masked: str
    emotions: tuple[Emotion, ...]
    log_probability: float


@dataclass(frozen=True)
class Opinion:
    fit: float
    """Log-probability of the line's first emotion, given the draft."""
    fluency: float
    """Mean log-probability of the line's tokens."""
    sendable: float
    """Log-odds of the model's own verdict."""


class Generator:
    def __init__(self, adapter: Path, engine: Engine) -> None:
        self._prompter = Prompter(Pretrained.under(adapter).folder())
        self._engine = engine
        self.lexicon = Lexicon.load(adapter)

    def fitting_emotions(self, mask: Mask) -> list[Emotion]:
        """All the emotions, those that suit the draft first."""
        tokens = self._engine.first_tokens(
            self._prompter.source(mask.draft, mask.brief), len(Emotion)
        )
        likely = [_EMOTION_OF_TOKEN[token] for token in tokens if token in _EMOTION_OF_TOKEN]
        return list(dict.fromkeys([*likely, *Emotion]))

    def propose(self, mask: Mask, styles: Sequence[Style], beams: int) -> list[Proposal]:
        spare = _SPARE_TOKENS_WITH_BRIEF if mask.brief else _SPARE_TOKENS
        found = self._engine.continuations(
            self._prompter.source(mask.draft, mask.brief),
            [style.tokens for style in styles],
            beams,
            max_tokens=len(self._prompter.source(mask.draft)) + spare,
        )
        return [
            Proposal(self._prompter.text(tokens), style.emotions, score)
            for style, lines in zip(styles, found, strict=True)
            for tokens, score in lines
        ]

    def opinions(self, mask: Mask, proposals: Sequence[Proposal]) -> list[Opinion]:
        if not proposals:
            return []
        styles = [Style.of(mask.draft, each.masked, each.emotions) for each in proposals]
        scores = self._engine.log_probabilities(
            self._prompter.source(mask.draft, mask.brief),
            [self._prompter.target(s, p.masked) for s, p in zip(styles, proposals, strict=True)],
        )
        opinions = []
        for style, (*tokens, verdict) in zip(styles, scores, strict=True):
            line = tokens[len(style.tokens) :]
            opinions.append(Opinion(tokens[0], sum(line) / len(line), log_odds(math.exp(verdict))))
        return opinions


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))
