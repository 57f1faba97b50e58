"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from data.emotions import Emotion
from data.errors import InputError
from data.records import COPYLIFT
from data.text import wording
from rewriter import outside, selection
from rewriter.engines import LIKELIEST
from rewriter.generator import Proposal, Start, Writer
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.screening import LEAST_FELT, UNSURE_OF_FACTS, Screen
from rewriter.selection import Finalist, Screened
from rewriter.starts import Starts
from rewriter.trace import Trace
from safety_filter.verdicts import Judgement

_LEAST_SENDABLE_ODDS = -0.4
# The marketer has already judged that the emotion suits the email.
_LEAST_SENDABLE_ODDS_IF_ASKED = -2.0
# A brand's taste pulls towards lines that suit it whether or not they read well.
_LEAST_SENDABLE_ODDS_IF_TUNED = -0.2
_MOST_FACT_RISK = 0.05
_FINISHED_A_SUGGESTION, _CLASSIFIED_A_SUGGESTION = 3.5, 2.5
_FIRST_EMOTIONS = 9


class Pass(NamedTuple):
    styles: list[Style]
    beams: int
    picks_starts: bool = True


class Search:
    def __init__(self, request: ImproveRequest, models: Models, trace: Trace | None = None) -> None:
        allowed = request.allowed_emotions or tuple(Emotion)
        if refused := [emotion for emotion in request.emotions if emotion not in allowed]:
            raise InputError(f"{refused[0]} is not an allowed emotion; use {', '.join(allowed)}")
        self._request, self._allowed = request, allowed
        self._models, self._trace = models, trace or Trace()
        self.screen = Screen(request, models, self._trace)
        self._least_odds = _LEAST_SENDABLE_ODDS
        if request.emotions:
            self._least_odds = _LEAST_SENDABLE_ODDS_IF_ASKED
        elif models.manifest.validated:
            self._least_odds = _LEAST_SENDABLE_ODDS_IF_TUNED
        self._vetted: set[str] = set()

    @cached_property
    def writer(self) -> Writer:
        return self._models.generator.read(self.screen.mask)

    def run(self, taste: float, outside_lines: Sequence[str] = ()) -> list[Finalist]:
        finalists = self._from_outside(outside_lines)
        chosen: list[Finalist] = []
        for proposals in self._proposals(taste):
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
        return chosen

    def _proposals(self, taste: float) -> Iterator[list[Proposal]]:
        starts = Starts(partial(self._promise, taste))
        finished = int(_FINISHED_A_SUGGESTION * max(4, self._request.n))
        for each in self._passes_if_asked() if self._request.emotions else self._passes():
            picker = starts.picker(finished) if each.picks_starts else None
            with self._trace.stage("generate"):
                written = self.writer.propose(each.styles, each.beams, picker)
            yield written
            if cutting := [line for line in written if self.screen.missed(line)]:
                with self._trace.stage("generate"):
                    written = self.writer.with_draft_whole(cutting, self._models.lexicon)
                yield written

    def _promise(self, taste: float, starts: list[Start]) -> list[float]:
        reviewer = self.screen.reviewer
        odds = np.array([selection.start_odds(x, reviewer.opening(x.masked)) for x in starts])
        if self.screen.steered:
            odds -= [max(0, LEAST_FELT - reviewer.felt(x.masked, x.style.emotions)) for x in starts]
        if self._models.manifest.validated:
            odds += taste * np.array(self._models.ranker.scores([x.masked for x in starts]))
        return list(odds)

    def _passes(self) -> Iterator[Pass]:
        with self._trace.stage("encode"):
            fitting = [(each,) for each in self.writer.fitting_emotions() if each in self._allowed]
        if self.screen.mask.brief:
            # A fact from the brief comes late in a line, and often takes the place of some words.
            styles = _styles(fitting[:5], Shape.REWORD, Shape.HOOK, Shape.TRIM)
            yield Pass(styles, 2, picks_starts=False)
        shapes = [Shape.REWORD, Shape.HOOK]
        shapes += [Shape.TRIM] * self.screen.must_shorten + [Shape.FELT] * self.screen.steered
        # A brand may like what the starter would not think of first.
        if self._models.manifest.validated or self.screen.steered:
            yield Pass(_styles(fitting, *shapes), LIKELIEST)
        else:
            yield Pass(_styles(fitting[:_FIRST_EMOTIONS], *shapes), 4)
        yield Pass(_styles(fitting, *shapes), LIKELIEST)

    def _passes_if_asked(self) -> Iterator[Pass]:
        asked = tuple(dict.fromkeys(self._request.emotions))
        blends: list[tuple[Emotion, ...]] = [(emotion,) for emotion in asked]
        yield Pass(_styles(blends, Shape.FELT), LIKELIEST)
        blends += [asked] * (len(asked) == 2)
        yield Pass(_styles(blends, Shape.FELT, Shape.REWORD, Shape.HOOK), LIKELIEST)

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
