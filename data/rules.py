"""The marketer's controls, given with a request or saved for a brand."""

from enum import StrEnum, auto
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from data.emotions import Emotion, parse_emotion
from data.errors import InputError
from data.text import MAX_VISIBLE_CHARACTERS, check_subject


class EmojiPolicy(StrEnum):
    KEEP = auto()
    NONE = auto()


class Capitalisation(StrEnum):
    AS_WRITTEN = auto()
    SENTENCE = auto()
    TITLE = auto()
    LOWER = auto()


def _check_phrase(phrase: str) -> str:
    if not phrase.strip():
        raise InputError("a phrase is empty")
    return check_subject(phrase).strip()


AnyCaseEmotion = Annotated[Emotion, BeforeValidator(lambda name: parse_emotion(str(name)))]
Phrase = Annotated[str, Field(max_length=MAX_VISIBLE_CHARACTERS), AfterValidator(_check_phrase)]


class Rules(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    max_length: int | None = Field(
        default=None,
        ge=1,
        le=MAX_VISIBLE_CHARACTERS,
        description="Most visible characters in a line.",
    )
    locked_phrases: tuple[Phrase, ...] = Field(
        default=(), max_length=500, description="Kept word for word wherever the draft has them."
    )
    banned_words: tuple[Phrase, ...] = Field(
        default=(), max_length=500, description="Whole words or phrases, in any letter case."
    )
    allowed_emotions: tuple[AnyCaseEmotion, ...] = Field(
        default=(), max_length=len(Emotion), description="Empty allows all."
    )
    emoji: EmojiPolicy | None = Field(
        default=None, description="The default keeps the draft's emoji."
    )
    capitalisation: Capitalisation | None = Field(
        default=None, description="By default `title` for a draft in title case, else `as_written`."
    )

    def over(self, saved: "Rules") -> Self:
        """These rules on top of a brand's: phrase lists add up, the others replace."""
        return self.model_copy(
            update={
                "max_length": self.max_length or saved.max_length,
                "locked_phrases": tuple(dict.fromkeys(saved.locked_phrases + self.locked_phrases)),
                "banned_words": tuple(dict.fromkeys(saved.banned_words + self.banned_words)),
                "allowed_emotions": self.allowed_emotions or saved.allowed_emotions,
                "emoji": self.emoji or saved.emoji,
                "capitalisation": self.capitalisation or saved.capitalisation,
            }
        )
