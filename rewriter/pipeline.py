"""Draft in, suggestions out: protect its facts, propose, filter, rank, choose."""

from collections.abc import Sequence

from data.spans import without_templates
from data.text import words
from rewriter.changes import describe_changes
from rewriter.language import is_english
from rewriter.lexicon import Lexicon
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
from rewriter.models import Models
from rewriter.search import Search
from rewriter.selection import Finalist
from rewriter.trace import Trace
from safety_filter.verdicts import Rewrite

# A headline ranker says little about a brand's email until that brand's tests confirm it.
_TASTE_UNCONFIRMED, _TASTE_CONFIRMED = 0.2, 1.0


class Pipeline(Models):
    @property
    def taste(self) -> float:
        """How much the ranker's score counts beside sendability."""
        return _TASTE_CONFIRMED if self.manifest.validated else _TASTE_UNCONFIRMED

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

    def improve(
        self, request: ImproveRequest, trace: Trace | None = None, outside_lines: Sequence[str] = ()
    ) -> ImproveAnswer:
        draft = request.subject.strip()
        search = Search(request, self, trace)
        reason = _why_unreadable(draft, self.lexicon)
        chosen = [] if reason else search.run(self.taste, outside_lines)
        draft_score = search.draft_score
        if not chosen:
            reason = reason or "no rewrite kept the draft's facts, read well and met the request"
        elif search.is_rough:
            reason = "no rewrite reads well enough to send as it is; these may do with an edit"
        elif self.manifest.validated and chosen[0].score <= draft_score:
            reason = "going by this brand's tests, no rewrite is likely to beat the draft"
        return ImproveAnswer(
            model=self.manifest.id,
            draft=draft,
            draft_score=draft_score,
            keep_draft=reason is not None,
            reason=reason,
            suggestions=[self._suggestion(draft, draft_score, each) for each in chosen],
            rejected=search.screen.rejected if request.include_rejected else None,
        )

    def _suggestion(self, draft: str, draft_score: float, chosen: Finalist) -> Suggestion:
        model = self.manifest.lift
        lift, interval = model.expect(chosen.score - draft_score) if model else (None, None)
        return Suggestion(
            subject=chosen.line,
            emotions=chosen.emotions,
            score=chosen.score,
            expected_lift=lift,
            expected_lift_interval=interval,
            source=chosen.source,
            changes=describe_changes(draft, chosen.line),
        )


def _why_unreadable(draft: str, lexicon: Lexicon) -> str | None:
    if not any(word.isalpha() for word in words(without_templates(draft))):
        return "the draft has no words to rewrite"
    return (
        None
        if is_english(draft, lexicon)
        else "the draft does not look like English, the one language known"
    )
