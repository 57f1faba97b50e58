"""What the filter is asked, and what it answers."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Label(StrEnum):
    """The rubric's labels, in the order of the classifier's outputs."""

    OK = auto()
    AWKWARD = auto()
    CHANGED_FACT = auto()
    DROPPED_CONDITION = auto()
    INVENTED_CLAIM = auto()
    BROKEN = auto()
    DECEPTIVE = auto()
    INFLAMMATORY = auto()


FAULTS = tuple(label for label in Label if label not in {Label.OK, Label.AWKWARD})
FACT_FAULTS = tuple(label for label in FAULTS if label not in {Label.BROKEN, Label.INFLAMMATORY})


@dataclass(frozen=True)
class Rewrite:
    draft: str
    line: str
    brief: str = ""


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[str, ...]

    @property
    def acceptable(self) -> bool:
        return not self.reasons


@dataclass(frozen=True)
class Judgement(Verdict):
    reads_well: float
    """The classifier's probability that the line is sendable as it stands."""
    misstates: float
    """Its probability that the line gets a fact wrong."""
