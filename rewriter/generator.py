"""T5 proposes rewrites of a draft, and says what it thinks of each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from data.base_models import Pretrained
from data.emotions import Emotion
from data.masking import Mask
from rewriter import beams
from rewriter.engines import ROOT, Engine
from rewriter.gist import gist
from rewriter.lexicon import Lexicon
from rewriter.prompts import EMOTION_TOKENS, END, SENDABLE, Prompter, Shape, Style

_OPENING = regex.compile(r"[^:!?.]{3,28}[:!?] ")
_MOST_OPENINGS = 8
# Enough for "Don't miss" and "You're in".
_TOKENS_OF_A_START = 4
_WEIGHT_OF_STYLE = 2 / 3
_SPARE_TOKENS = 16
_SPARE_TOKENS_WITH_BRIEF = 30
# Forced into a shape that it would hardly ever choose, the model writes badly.
_LEAST_SHAPE_CHANCE = 0.01


@dataclass(frozen=True)
class Opinion:
    of_style: float
    of_words: float
    """Both are log-probabilities."""
    sendable: float
    """Log-odds of the model's own verdict."""


@dataclass(frozen=True)
class Proposal:
    masked: str
    style: Style
    opinion: Opinion

    @property
    def emotions(self) -> tuple[Emotion, ...]:
        return self.style.emotions


@dataclass(frozen=True)
class Start:
    """The first few words of a line."""

    masked: str
    style: Style
    likelihood: float


class Picker(NamedTuple):
    begun: int
    """How many starts to write."""
    pick: Callable[[list[Start]], list[Start]]


class Generator:
    def __init__(self, adapter: Path, engine: Engine) -> None:
        self._prompter = Prompter(Pretrained.under(adapter).folder())
        self.engine = engine

    def read(self, mask: Mask) -> "Writer":
        return Writer(self._prompter, self.engine, mask)


class Writer:
    """The generator with one draft encoded."""

    def __init__(self, prompter: Prompter, engine: Engine, mask: Mask) -> None:
        self._prompter, self._mask = prompter, mask
        self._decoding = engine.begin(prompter.ids(prompter.source(mask.draft, mask.brief)))
        start, end, verdict = prompter.ids(["<pad>", END, SENDABLE])
        self._marks = beams.Marks(start, end, verdict, len(prompter))

    def fitting_emotions(self) -> list[Emotion]:
        """All the emotions, those that suit the draft first."""
        asked = np.array([self._prompter.ids(list(EMOTION_TOKENS.values()))])
        [odds] = self._decoding.step(
            np.array([ROOT]), np.array([self._marks.start]), asked
        ).of_asked
        return [list(EMOTION_TOKENS)[index] for index in np.argsort(-odds)]

    def propose(
        self, styles: Sequence[Style], width: int, picker: Picker | None = None
    ) -> list[Proposal]:
        """With a picker, the beams go on starts, and only those that it picks are finished."""
        spare = _SPARE_TOKENS_WITH_BRIEF if self._mask.brief else _SPARE_TOKENS
        most = len(self._prompter.source(self._mask.draft)) + spare
        prefixes = [self._prompter.ids(style.tokens) for style in styles]
        narrowing = picker and self._narrowing(styles, picker)
        # It never chooses that shape unasked, however well it writes in it.
        least = 0 if any(style.shape is Shape.FELT for style in styles) else _LEAST_SHAPE_CHANCE
        found = beams.search(self._decoding, self._marks, prefixes, width, most, least, narrowing)
        return [self._proposal(styles[line.prefix], line) for line in found]

    def with_draft_whole(self, proposals: Sequence[Proposal], lexicon: Lexicon) -> list[Proposal]:
        """Its own openings for this draft, each with the draft copied behind it. Left to itself
        it often lets an opening stand in for the draft's first clause."""
        draft = self._mask.draft
        lines: dict[str, Style] = {}
        lowered = lexicon.mid_sentence(draft)
        for each in proposals:
            opening = _OPENING.match(each.masked)
            if opening and set(gist(opening[0])).isdisjoint(gist(draft)):
                line = opening[0] + (lowered if opening[0].endswith(": ") else draft)
                lines.setdefault(line, each.style)
        styles = list(lines.values())[:_MOST_OPENINGS]
        whole = [
            self._prompter.target(s, line)[:-1] for s, line in zip(styles, lines, strict=False)
        ]
        found = beams.search(
            self._decoding, self._marks, list(map(self._prompter.ids, whole)), 1, 0
        )
        return [self._proposal(styles[line.prefix], line) for line in found]

    def _narrowing(self, styles: Sequence[Style], picker: Picker) -> beams.Narrowing:
        styled = [len(style.tokens) for style in styles]
        length = max(styled) + _TOKENS_OF_A_START

        def likelihood(line: beams.Written) -> float:
            return line.score + _WEIGHT_OF_STYLE * sum(line.odds[: styled[line.prefix]])

        def start(line: beams.Written) -> Start:
            ids = [each for each in line.tokens[styled[line.prefix] :] if each != self._marks.end]
            return Start(self._text(ids), styles[line.prefix], likelihood(line))

        def keep(lines: list[beams.Written]) -> list[beams.Written]:
            if len(lines[0].tokens) <= max(styled):
                return lines
            # Two emotions that begin alike would mostly end alike. The shape's token is included.
            distinct: dict[tuple[int, ...], beams.Written] = {}
            for line in sorted(lines, key=likelihood, reverse=True):
                distinct.setdefault(line.tokens[styled[line.prefix] - 1 :], line)
            if len(lines[0].tokens) < length:
                return list(distinct.values())[: picker.begun]
            starts = {start(line): line for line in distinct.values()}
            return [starts[each] for each in picker.pick(list(starts))]

        return beams.Narrowing(length, keep)

    def _text(self, ids: Sequence[int]) -> str:
        return self._prompter.text(self._prompter.tokens(list(ids)))

    def _proposal(self, style: Style, line: beams.Written) -> Proposal:
        *odds, verdict = line.odds[len(style.tokens) :]
        text = self._text(line.tokens[len(style.tokens) : -2])
        opinion = Opinion(
            sum(line.odds[: len(style.tokens)]), sum(odds), log_odds(math.exp(verdict))
        )
        return Proposal(text, style, opinion)


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(bounded / (1 - bounded))
