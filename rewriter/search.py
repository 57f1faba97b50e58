"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from data.emotions import Emotion
from data.errors import InputError
from data.records import COPYLIFT
from data.text import wording
from rewriter import outside, selection
from rewriter.generator import Proposal, Writer
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.screening import UNSURE_OF_FACTS, Screen
from rewriter.selection import Finalist, Screened
from rewriter.trace import Trace
from safety_filter.verdicts import Judgement

_LEAST_SENDABLE_ODDS = -0.8
# A brand's taste pulls towards lines that suit it whether or not they read well.
_LEAST_SENDABLE_ODDS_IF_TUNED = 0.3
_MOST_FACT_RISK = 0.065
_CLASSIFIED_A_SUGGESTION = 3

Pass = tuple[list[Style], int]
"""Styles to write in, and the beams for each."""


class Search:
    def __init__(self, request: ImproveRequest, models: Models, trace: Trace | None = None) -> None:
        allowed = request.allowed_emotions or tuple(Emotion)
        if refused := [emotion for emotion in request.emotions if emotion not in allowed]:
            raise InputError(f"{refused[0]} is not an allowed emotion; use {', '.join(allowed)}")
        self._request, self._allowed = request, allowed
        self._models, self._trace = models, trace or Trace()
        self.screen = Screen(request, models, self._trace)
        tuned = models.manifest.validated and not request.emotions
        self._least_odds = _LEAST_SENDABLE_ODDS_IF_TUNED if tuned else _LEAST_SENDABLE_ODDS
        self._vetted: set[str] = set()

    @cached_property
    def writer(self) -> Writer:
        return self._models.generator.read(self.screen.mask)

    def run(self, taste: float, outside_lines: Sequence[str] = ()) -> list[Finalist]:
        finalists = self._from_outside(outside_lines)
        chosen: list[Finalist] = []
        for proposals in self._proposals():
            with self._trace.stage("screen"):
                screened = self.screen.passing(proposals)
            most = (
                _CLASSIFIED_A_SUGGESTION
                * max(4, self._request.n)
                * (1 + bool(self.screen.mask.brief))
            )
            finalists += self.finalists(screened, most, taste)
            chosen = self._choose(finalists, taste)
            if len(chosen) >= selection.enough(self._request.n):
                break
        return chosen

    def _proposals(self) -> Iterator[list[Proposal]]:
        for styles, beams in self._passes_if_asked() if self._request.emotions else self._passes():
            with self._trace.stage("generate"):
                written = self.writer.propose(styles, beams)
            yield written
            if cutting := [each for each in written if self.screen.missed(each)]:
                with self._trace.stage("generate"):
                    written = self.writer.with_draft_whole(cutting, self._models.lexicon)
                yield written

    def _passes(self) -> Iterator[Pass]:
        with self._trace.stage("encode"):
            fitting = [(each,) for each in self.writer.fitting_emotions() if each in self._allowed]
        first, rest = fitting[:8], fitting[8:]
        styles = _styles(first, Shape.REWORD, Shape.HOOK)
        styles += _styles(first if self.screen.must_shorten else [], Shape.TRIM)
        styles += _styles(first if self._request.allowed_emotions else [], Shape.FELT)
        if self.screen.mask.brief:
            # A fact from the brief usually takes the place of some of the draft's words.
            yield _styles(first[:5], Shape.REWORD, Shape.HOOK, Shape.TRIM), 2
        yield styles, max(1, 4 * self._request.n // len(styles))
        yield _styles(first[:4], Shape.REWORD, Shape.HOOK), 3
        yield _styles(rest or first, Shape.HOOK, Shape.FELT), 1 if rest else 4

    def _passes_if_asked(self) -> Iterator[Pass]:
        asked = tuple(dict.fromkeys(self._request.emotions))
        blends: list[tuple[Emotion, ...]] = [(emotion,) for emotion in asked]
        yield _styles(blends, Shape.FELT), max(2, 10 // len(blends))
        blends += [asked] * (len(asked) == 2)
        yield _styles(blends, Shape.REWORD, Shape.HOOK), max(1, 8 // len(blends))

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
        if not judgement.acceptable:
            self.screen.reject(line, "classifier", *judgement.reasons)
        elif risk > _MOST_FACT_RISK:
            self.screen.reject(line, "fact_risk", UNSURE_OF_FACTS)
        elif odds < self._least_odds:
            self.screen.reject(line, "reads_badly", "does not read well enough")
        else:
            self._trace.passed += 1
            emotions = screened.proposal.emotions
            return Finalist(line, emotions, odds, risk, score, screened.uses_brief, COPYLIFT)
        return None

    def _from_outside(self, lines: Sequence[str]) -> list[Finalist]:
        """Through the same filter and ranker. T5's opinion would only favour its own manner."""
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

    def _choose(self, finalists: list[Finalist], taste: float) -> list[Finalist]:
        """Only the chosen face the filter's last, costliest step. Those it vetoes are removed."""
        while True:
            chosen = selection.choose(self.screen.draft, finalists, self._request.n, taste)
            new = [each for each in chosen if each.line not in self._vetted]
            if not new:
                return chosen
            with self._trace.stage("vet"):
                verdicts = self._models.filter.vet([self.screen.rewrite(each.line) for each in new])
            for each, verdict in zip(new, verdicts, strict=True):
                self._vetted.add(each.line)
                if not verdict.acceptable:
                    finalists.remove(each)
                    self._trace.passed -= 1
                    self.screen.reject(each.line, "veto", *verdict.reasons)


def _styles(blends: Sequence[tuple[Emotion, ...]], *shapes: Shape) -> list[Style]:
    return [Style(blend, shape) for blend in blends for shape in shapes]
