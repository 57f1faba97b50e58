"""The checks on a generated line that need no large model, and the record of what was rejected."""

from collections.abc import Sequence
from functools import cached_property
from math import inf

from data.briefs import excerpt
from data.masking import Mask
from data.spans import split_greeting
from data.text import visible_length, wording
from rewriter import selection
from rewriter.critic import Reviewer
from rewriter.finishing import after_greeting, finish
from rewriter.generator import Proposal
from rewriter.messages import CheckResult, ImproveRequest
from rewriter.models import Models
from rewriter.polish import blemishes
from rewriter.prompts import Shape
from rewriter.selection import Screened
from rewriter.tidying import tidied
from rewriter.trace import Trace
from safety_filter.filter import certain_faults
from safety_filter.verdicts import Rewrite

UNSURE_OF_FACTS = "may not keep all that the draft says"
# A line that misses more words than this is too unlikely to pass to be worth classifying.
_MOST_WORDS_MISSED = 3
LEAST_FELT = 1.2


class Screen:
    def __init__(self, request: ImproveRequest, models: Models, trace: Trace) -> None:
        self._request, self._models, self._trace = request, models, trace
        self.draft = request.subject.strip()
        self._brief = request.brief and models.filter.sieve.facts_of(request.brief)
        # A greeting block cannot move without its comma, so only what follows it is rewritten.
        self._greeting, self._body = split_greeting(self.draft)
        self.mask = Mask(
            tidied(self._body, request, models.lexicon), excerpt(self._brief, self.draft)
        )
        self.must_shorten = visible_length(self.draft) > (request.max_length or inf)
        self.steered = bool(request.emotions or request.allowed_emotions)
        self._seen: set[str] = set()
        self.wordings_passed: set[str] = set()
        self.rejected: list[CheckResult] = []

    @cached_property
    def reviewer(self) -> Reviewer:
        return self._models.critic.read(self.mask.draft)

    def finished(self, proposal: Proposal) -> str:
        return self._finish(proposal)[1]

    def passing(self, proposals: Sequence[Proposal]) -> list[Screened]:
        """Those not met before whose finished lines pass."""
        passed = []
        reviews = {each: self.reviewer.review(each.masked, each.emotions) for each in proposals}
        # Of two styles that give the same line, the one that it shows more clearly keeps it.
        for proposal in sorted(reviews, key=lambda each: -reviews[each].felt):
            body, line = self._finish(proposal)
            if line in self._seen or wording(line) in self.wordings_passed:
                continue
            self._seen.add(line)
            briefed = selection.uses_brief(self.mask, proposal.masked)
            screened = Screened(line, proposal, reviews[proposal], briefed, self.missed(proposal))
            if objection := self._objection(body, screened):
                self.reject(line, *objection)
                continue
            self.wordings_passed.add(wording(line))
            passed.append(screened)
        return passed

    def missed(self, proposal: Proposal) -> int:
        return selection.words_missed(self.mask, proposal.masked, must_shorten=self.must_shorten)

    def rewrite(self, line: str) -> Rewrite:
        return Rewrite(self.draft, line, self._brief)

    def reject(self, line: str, kind: str, *reasons: str) -> None:
        self._trace.rejections[kind] += 1
        self.rejected.append(CheckResult(subject=line, acceptable=False, reasons=reasons))

    def withdraw_rejections(self, lines: set[str]) -> None:
        self.rejected = [each for each in self.rejected if each.subject not in lines]

    def _objection(self, body: str, screened: Screened) -> tuple[str, ...] | None:
        """Its kind, then its reasons."""
        line, proposal, review = screened.line, screened.proposal, screened.review
        felt = self.steered or proposal.style.shape is Shape.FELT
        if faults := certain_faults(self.rewrite(line), self._request):
            return "exact", *faults
        if flaws := [*blemishes(self._body, body, self.mask, self._models.lexicon, felt=felt)]:
            return "blemish", *flaws
        if screened.words_missed > _MOST_WORDS_MISSED:
            return "fact_risk", UNSURE_OF_FACTS
        if self.steered and review.felt < LEAST_FELT:
            return "emotion", f"does not clearly carry {' and '.join(proposal.emotions)}"
        return None

    def _finish(self, proposal: Proposal) -> tuple[str, str]:
        lexicon = self._models.lexicon
        body = finish(proposal.masked, self.mask, self._body, self._request, lexicon)
        return body, after_greeting(self._greeting, self._body, body, lexicon)
