"""What the pipeline is asked and what it answers: the same over HTTP and on the command line."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from data.emotions import Emotion, split_emotion_tags
from data.records import COPYLIFT, DEFAULT_BRAND, Brand
from data.rules import AnyCaseEmotion, Rules
from data.text import Brief, Subject, check_subject

MAX_SUGGESTIONS = 10
MAX_LINES = 500


class BrandRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    brand: Brand = DEFAULT_BRAND


class ImproveOptions(Rules, BrandRequest):
    emotions: tuple[AnyCaseEmotion, ...] = Field(default=(), max_length=len(Emotion))
    n: int = Field(
        default=4, ge=1, le=MAX_SUGGESTIONS, description="The most suggestions to return."
    )
    brief: Brief = Field(default="", description="Facts about the campaign that a rewrite may use.")
    include_rejected: bool = False


class ImproveRequest(ImproveOptions):
    subject: Subject = Field(description="The draft. It may end in `| CURIOSITY | GRATIFICATION`.")

    @model_validator(mode="before")
    @classmethod
    def _take_emotions_off_the_subject(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {name: value for name, value in given.items() if value is not None}
        subject, emotions = fields.get("subject"), fields.get("emotions", [])
        if isinstance(subject, str) and isinstance(emotions, list | tuple):
            draft, tags = split_emotion_tags(check_subject(subject))
            if tags:
                fields |= {"subject": draft, "emotions": [*emotions, *tags]}
        return fields


class Suggestion(BaseModel):
    subject: str
    emotions: tuple[Emotion, ...]
    score: float = Field(description="The ranker's score, as `/v1/rank` gives it.")
    expected_lift: float | None = Field(
        default=None,
        description="Over the draft; 0.1 is 10%. Null until the brand's own tests support it.",
    )
    expected_lift_interval: tuple[float, float] | None = Field(
        default=None, description="Where this line's true lift lies, 95 times in 100."
    )
    source: str = Field(default=COPYLIFT, description="What wrote the line.")
    changes: list[str]


class CheckResult(BaseModel):
    subject: str
    acceptable: bool
    reasons: tuple[str, ...]


class ImproveAnswer(BaseModel):
    model: str
    draft: str
    draft_score: float
    keep_draft: bool
    reason: str | None = Field(default=None, description="Why the draft should be kept.")
    suggestions: list[Suggestion]
    rejected: list[CheckResult] | None = Field(default=None, description="With `include_rejected`.")


class CheckRequest(Rules, BrandRequest):
    draft: Subject
    candidates: list[Subject] = Field(min_length=1, max_length=MAX_LINES)
    brief: Brief | None = None


class CheckAnswer(BaseModel):
    model: str
    results: list[CheckResult]


class RankRequest(BrandRequest):
    subjects: list[Subject] = Field(min_length=1, max_length=MAX_LINES)


class RankResult(BaseModel):
    subject: str
    score: float


class RankAnswer(BaseModel):
    model: str
    results: list[RankResult] = Field(description="In the order sent; a higher score is better.")
