"""The fifteen emotions, and the `draft | CURIOSITY` way of asking for them."""

from collections.abc import Iterable
from enum import StrEnum, auto

from data.errors import InputError


class Emotion(StrEnum):
    ACHIEVEMENT = auto()
    ATTENTION = auto()
    CHALLENGE = auto()
    CURIOSITY = auto()
    ENCOURAGEMENT = auto()
    EXCITEMENT = auto()
    EXCLUSIVITY = auto()
    FASCINATION = auto()
    GRATIFICATION = auto()
    GRATITUDE = auto()
    INTIMACY = auto()
    LUCK = auto()
    REGRET = auto()
    SAFETY = auto()
    URGENCY = auto()


def parse_emotion(name: str) -> Emotion:
    try:
        return Emotion(name.strip().lower())
    except ValueError:
        raise InputError(f"unknown emotion {name[:40]!r}; use {', '.join(Emotion)}") from None


def parse_emotions(names: Iterable[str]) -> tuple[Emotion, ...]:
    return tuple(dict.fromkeys(parse_emotion(name) for name in names))


def split_emotion_tags(line: str) -> tuple[str, tuple[Emotion, ...]]:
    """Take trailing emotions off a line. Other text after a pipe belongs to the subject."""
    parts = line.split("|")
    tags: list[str] = []
    while len(parts) > 1 and parts[-1].strip().upper() in Emotion.__members__:
        tags.append(parts.pop())
    return "|".join(parts).strip(), parse_emotions(reversed(tags))
