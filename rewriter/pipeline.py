"""Draft in, suggestions out: protect its facts, propose, filter, rank, choose."""

from functools import cached_property
from pathlib import Path

from data.spans import without_templates
from data.text import words
from rewriter.bundle import Bundle
from rewriter.changes import describe_changes
from rewriter.engines import open_engine
from rewriter.generator import Generator
from rewriter.language import is_english
from rewriter.messages import (
    CheckAnswer,
    CheckRequest,
    CheckResult,
    ImproveAnswer,
    ImproveRequest,
    RankAnswer,
    RankRequest,
    RankResult,
    Suggestion,
)
from rewriter.ranker import Ranker
from rewriter.search import Search
from rewriter.tagger import Tagger
from safety_filter.filter import SafetyFilter
from safety_filter.verdicts import Rewrite

# A headline ranker says little about a brand's email until that brand's tests confirm it.
_TASTE_UNCONFIRMED, _TASTE_CONFIRMED = 0.2, 1.5


class Pipeline:
    """One model version. Each part loads when first used, so `rank` never pays for T5."""

    def __init__(self, bundle: Bundle, cache: Path) -> None:
        self.manifest = bundle.read_manifest()
        self._bundle, self._cache = bundle, cache

    @cached_property
    def generator(self) -> Generator:
        return Generator(self._bundle.generator, open_engine(self._bundle.generator, self._cache))

    @cached_property
    def filter(self) -> SafetyFilter:
        house = self._bundle.house_classifier
        return SafetyFilter.load(self._bundle.classifier, house if house.is_dir() else None)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self._bundle.ranker)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self._bundle.tagger)

    def check(self, request: CheckRequest) -> CheckAnswer:
        rewrites = [
            Rewrite(request.draft, line, request.brief or "") for line in request.candidates
        ]
        results = [
            CheckResult(
                subject=rewrite.line, acceptable=verdict.acceptable, reasons=verdict.reasons
            )
            for rewrite, verdict in zip(rewrites, self.filter.check(rewrites, request), strict=True)
        ]
        return CheckAnswer(model=self.manifest.id, results=results)

    def rank(self, request: RankRequest) -> RankAnswer:
        scored = zip(request.subjects, self.ranker.scores(request.subjects), strict=True)
        results = [RankResult(subject=subject, score=score) for subject, score in scored]
        return RankAnswer(model=self.manifest.id, results=results)

    def improve(self, request: ImproveRequest) -> ImproveAnswer:
        draft = request.subject.strip()
        search = Search(request, self.generator, self.filter, self.ranker, self.tagger)
        reason = _why_unreadable(draft)
        taste = _TASTE_CONFIRMED if self.manifest.validated else _TASTE_UNCONFIRMED
        chosen = [] if reason else search.run(taste)
        [draft_score] = self.ranker.scores([draft])
        if not chosen:
            reason = reason or "no rewrite both kept the draft's facts and read well"
        elif self.manifest.validated and chosen[0].score <= draft_score:
            reason = "going by this brand's tests, no rewrite is likely to beat the draft"
        return ImproveAnswer(
            model=self.manifest.id,
            draft=draft,
            draft_score=draft_score,
            keep_draft=reason is not None,
            reason=reason,
            suggestions=[
                Suggestion(
                    subject=each.line,
                    emotions=each.emotions,
                    score=each.score,
                    changes=describe_changes(draft, each.line),
                )
                for each in chosen
            ],
            rejected=search.rejected if request.include_rejected else None,
        )


def _why_unreadable(draft: str) -> str | None:
    if not any(word.isalpha() for word in words(without_templates(draft))):
        return "the draft has no words to rewrite"
    return (
        None
        if is_english(draft)
        else "the draft does not look like English, the one language known"
    )
