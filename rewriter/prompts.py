"""How a task is spelled for T5, in training and in serving alike.

    encoder:  Rewrite: <draft> [Brief: <brief>]
    decoder:  <emotion>... <shape> <line> </s> <yes or no>

With the emotion on the decoder's side the model can say which emotions suit a draft, and one
encoding serves all of a draft's rewrites in training. The last token is the model's own verdict
on whether the line is sendable.
"""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from sentencepiece import SentencePieceProcessor

from data.emotions import Emotion
from data.text import is_draft_with_hook
from rewriter.gist import lost_words

END = "</s>"
SENDABLE, UNSENDABLE = "▁yes", "▁no"
# Each emotion must be one token of T5's vocabulary; two need a near synonym for that.
EMOTION_TOKENS = {emotion: f"▁{emotion}" for emotion in Emotion} | {
    Emotion.EXCLUSIVITY: "▁exclusive",
    Emotion.GRATIFICATION: "▁reward",
}


class Shape(StrEnum):
    """How far a rewrite strays. Asking for each in turn gives both safe lines and bold ones."""

    HOOK = "+"
    """The draft whole, with something attached."""
    REWORD = "="
    """Every word that matters kept, in a new sentence."""
    TRIM = ":"
    """Some of the draft's words cut or replaced."""
    FELT = "!"
    """The emotion made unmistakable, whatever that takes. For when a marketer asks for it."""


@dataclass(frozen=True)
class Style:
    emotions: tuple[Emotion, ...]
    shape: Shape

    @classmethod
    def of(cls, draft: str, line: str, emotions: tuple[Emotion, ...]) -> Self:
        if is_draft_with_hook(draft, line):
            return cls(emotions, Shape.HOOK)
        return cls(emotions, Shape.TRIM if lost_words(draft, line) else Shape.REWORD)

    @property
    def tokens(self) -> list[str]:
        return [*(EMOTION_TOKENS[emotion] for emotion in self.emotions), self.shape.value]


class Prompter:
    """Turns masked text into tokens and back."""

    def __init__(self, base_folder: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(base_folder / "spiece.model"))

    def source(self, draft: str, brief: str = "") -> list[str]:
        text = f"Rewrite: {draft} Brief: {brief}" if brief else f"Rewrite: {draft}"
        return [*self._pieces.encode(text, out_type=str), END]

    def target(self, style: Style, line: str, *, sendable: bool = True) -> list[str]:
        verdict = SENDABLE if sendable else UNSENDABLE
        return [*style.tokens, *self._pieces.encode(line, out_type=str), END, verdict]

    def text(self, tokens: list[str]) -> str:
        return str(self._pieces.decode(tokens))

    def ids(self, tokens: list[str]) -> list[int]:
        return [self._pieces.piece_to_id(token) for token in tokens]

    def tokens(self, ids: list[int]) -> list[str]:
        return [self._pieces.id_to_piece(index) for index in ids]

    def __len__(self) -> int:
        return int(self._pieces.get_piece_size())
