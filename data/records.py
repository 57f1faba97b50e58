"""A brand's test history, as plain records."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

import regex
from pydantic import AfterValidator

from data.emotions import Emotion
from data.errors import InputError

DEFAULT_BRAND = "default"
MAX_ID_CHARACTERS = 200
SAME_SEND = timedelta(hours=1)
PEOPLE_COUNTS = ("clicks", "opens", "conversions", "unsubscribes", "complaints")


def check_brand(name: str) -> str:
    """The brand's name as stored: "Acme" and "acme" are one brand."""
    name = name.strip().lower()
    if not regex.fullmatch(r"[\p{L}\p{N}][\p{L}\p{N}_ .&'-]{0,63}", name):
        raise InputError("a brand's name is 1 to 64 letters, digits, spaces or _ . & ' -")
    return name


Brand = Annotated[str, AfterValidator(check_brand)]


PERSON, COPYLIFT = "person", "copylift"


def check_source(name: str) -> str:
    name = " ".join(name.lower().split())
    if not (0 < len(name) <= 64 and name.isprintable()):
        raise InputError("a source is plain text of 1 to 64 characters")
    return name


def check_name(text: str) -> str:
    """An id or a name."""
    if not 0 < len(text.strip()) <= MAX_ID_CHARACTERS or regex.search(r"[\p{Cc}\p{Cs}]", text):
        raise InputError(f"must be plain text of 1 to {MAX_ID_CHARACTERS} characters")
    return text.strip()


Source = Annotated[str, AfterValidator(check_source)]
Name = Annotated[str, AfterValidator(check_name)]


class Variant(NamedTuple):
    """One arm of one campaign. Counts are unique people; None is unknown. Times are UTC."""

    campaign_id: str
    subject: str
    recipients: int
    clicks: int | None
    sent_at: datetime | None = None
    opens: int | None = None
    conversions: int | None = None
    revenue: float | None = None
    unsubscribes: int | None = None
    complaints: int | None = None
    emotions: tuple[Emotion, ...] = ()
    source: str | None = None
    """Who wrote the line: `person`, `copylift` or any other name."""
    control: bool | None = None
    in_waves: bool | None = None
    """Its share was uneven on purpose."""


class Outcome(NamedTuple):
    """A test of which only the result was logged. The emotions are the winner's."""

    test_id: str
    loser: str
    winner: str
    sent_at: datetime | None = None
    emotions: tuple[Emotion, ...] = ()


@dataclass
class History:
    variants: list[Variant] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
