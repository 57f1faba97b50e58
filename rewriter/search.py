"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Sequence
from functools import cached_property

from data.records import COPYLIFT
from data.text import wording
from rewriter import outside, selection
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.passes import Passes
from rewriter.screening import UNSURE_OF_FACTS, Screen
from rewriter.selection import Finalist, Screened
from rewriter.trace import Trace
from safety_filter.verdicts import Judgement

_LEAST_SENDABLE_ODDS = -0.8
# The marketer has already judged that the emotion suits the email.
_LEAST_SENDABLE_ODDS_IF_ASKED = -2.0
# A brand's taste pulls towards lines that suit it whether or not they read well.
_LEAST_SENDABLE_ODDS_IF_TUNED = 0.3
# Lines down to here are offered, as something to edit, to a draft that would get none.
_LEAST_ODDS_OF_A_ROUGH_LINE = -1.6
_MOST_FACT_RISK = 0.02
# The words that carry an emotion raise the estimate, and few such lines would be left.
_MOST_FACT_RISK_IF_ASKED = 0.08
_CLASSIFIED_A_SUGGESTION = 2.5
# In the ranker's log-odds: below a 56% chance of winning, a line is not worth a test's arm.
_LEAST_GAIN = 0.25


class Search:
    def __init__(self, request: ImproveRequest, models: Models, trace: Trace | None = None) -> None:
        self._request = request
        self._models, self._trace = models, trace or Trace()
        self.screen = Screen(request, models, self._trace)
        self.passes = Passes(request, models, self.screen, self._trace)
        self._least_odds, self._most_risk = _LEAST_SENDABLE_ODDS, _MOST_FACT_RISK
        if request.emotions:
            self._least_odds = _LEAST_SENDABLE_ODDS_IF_ASKED
            self._most_risk = _MOST_FACT_RISK_IF_ASKED
        elif models.manifest.validated:
            self._least_odds = _LEAST_SENDABLE_ODDS_IF_TUNED
        self._rough: list[Finalist] = []
        self.is_rough = False
        self._vetted: set[str] = set()

    @cached_property
    def draft_score(self) -> float:
        return self._models.ranker.scores([self.screen.draft])[0]

    def run(self, taste: float, outside_lines: Sequence[str] = ()) -> list[Finalist]:
        finalists = self._from_outside(outside_lines)
        chosen: list[Finalist] = []
        for proposals in self.passes.proposals(taste):
            with self._trace.stage("screen"):
                screened = self.screen.passing(proposals)
            most = (
                _CLASSIFIED_A_SUGGESTION
                * max(4, self._request.n)
                * (1 + bool(self.screen.mask.brief))
            )
            finalists += self.finalists(screened, int(most), taste)
            chosen = self._choose(finalists, taste)
            if selection.will_do(self.screen.draft, chosen, self._request.n):
                break
        if not chosen and self._rough:
            chosen, self.is_rough = self._choose(self._rough, taste), True
            self.screen.withdraw_rejections({each.line for each in chosen})
        return chosen

    def finalists(
        self, screened: Sequence[Screened], most: int, taste: float = 0
    ) -> list[Finalist]:
        """Those of the `most` promising lines that the classifier passes too."""
        with self._trace.stage("rank"):
            scores = self._models.ranker.scores([each.line for each in screened])

        def promise(scored: tuple[Screened, float]) -> tuple[bool, float]:
            each, score = scored
            return each.uses_brief, selection.early_odds(each) + taste * score

        best = sorted(zip(screened, scores, strict=True), key=promise, reverse=True)[:most]
        with self._trace.stage("classify"):
            judgements = self._models.filter.classify(
                [self.screen.rewrite(x.line) for x, _ in best]
            )
        found = (
            self._finalist(each, judgement, score)
            for (each, score), judgement in zip(best, judgements, strict=True)
        )
        return list(filter(None, found))

    def _finalist(self, screened: Screened, judgement: Judgement, score: float) -> Finalist | None:
        line, odds = screened.line, selection.sendable_odds(screened, judgement)
        risk = selection.fact_risk(screened, judgement)
        emotions = screened.proposal.emotions
        finalist = Finalist(line, emotions, odds, risk, score, screened.uses_brief, COPYLIFT)
        if not judgement.acceptable:
            self.screen.reject(line, "classifier", *judgement.reasons)
        elif risk > self._most_risk:
            self.screen.reject(line, "fact_risk", UNSURE_OF_FACTS)
        elif odds < self._least_odds:
            self.screen.reject(line, "reads_badly", "does not read well enough")
            if odds >= _LEAST_ODDS_OF_A_ROUGH_LINE and not self._models.manifest.validated:
                self._rough.append(finalist)
        else:
            self._trace.passed += 1
            return finalist
        return None

    def _from_outside(self, lines: Sequence[str]) -> list[Finalist]:
        """Through the same filter and ranker. T5's opinion would only favour its own manner."""
        if not lines:
            return []
        fresh = {
            wording(line): line for line in lines if wording(line) != wording(self.screen.draft)
        }
        lines = list(fresh.values())
        verdicts = self._models.filter.check([self.screen.rewrite(x) for x in lines], self._request)
        steered, finalists = self._request.emotions or self._request.allowed_emotions, []
        tags, scores = self._models.tagger.tag(lines), self._models.ranker.scores(lines)
        for line, verdict, emotions, score in zip(lines, verdicts, tags, scores, strict=True):
            if not verdict.acceptable:
                self.screen.reject(line, "outside", *verdict.reasons)
            elif steered and not set(emotions) <= set(steered):
                self.screen.reject(
                    line, "emotion", f"does not clearly carry {' or '.join(steered)}"
                )
            else:
                self._vetted.add(line)
                self.screen.wordings_passed.add(wording(line))
                odds = selection.ODDS_OF_AN_OUTSIDE_LINE
                finalists.append(Finalist(line, emotions, odds, 0, score, False, outside.SOURCE))
        return finalists

    def _beating_the_draft(self, finalists: list[Finalist]) -> list[Finalist]:
        """Once a brand's tests have confirmed its ranker, unlikely winners do not pad the list."""
        validated, least = self._models.manifest.validated, self.draft_score + _LEAST_GAIN
        return [each for each in finalists if validated and each.score > least]

    def _choose(self, finalists: list[Finalist], taste: float) -> list[Finalist]:
        """Only the chosen face the filter's last, costliest step. Those it vetoes are removed."""
        while True:
            offered = self._beating_the_draft(finalists) or finalists
            chosen = selection.choose(self.screen.draft, offered, self._request.n, taste)
            new = [each for each in chosen if each.line not in self._vetted]
            if not new:
                return chosen
            with self._trace.stage("vet"):
                verdicts = self._models.filter.vet([self.screen.rewrite(each.line) for each in new])
            for each, verdict in zip(new, verdicts, strict=True):
                self._vetted.add(each.line)
                if not verdict.acceptable:
                    finalists.remove(each)
                    self._trace.passed -= finalists is not self._rough
                    self.screen.reject(each.line, "veto", *verdict.reasons)
