"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf

from data.briefs import excerpt
from data.emotions import Emotion
from data.errors import InputError
from data.masking import Mask
from data.records import COPYLIFT
from data.spans import split_greeting
from data.text import visible_length, wording
from rewriter import outside, selection
from rewriter.finishing import after_greeting, finish, unshouted
from rewriter.generator import Proposal, Writer
from rewriter.messages import CheckResult, ImproveRequest
from rewriter.models import Models
from rewriter.polish import blemishes
from rewriter.prompts import Shape, Style
from rewriter.selection import Finalist
from rewriter.trace import Trace
from safety_filter.filter import certain_faults
from safety_filter.verdicts import Judgement, Rewrite

_LEAST_SENDABLE_ODDS = -0.8
# A brand's taste pulls towards lines that suit it whether or not they read well.
_LEAST_SENDABLE_ODDS_IF_TUNED = 0.3
_FIT_IF_ASKED = -1.5
_MOST_FACT_RISK = 0.065
# Of the lines that miss more words than this, over a third get a fact wrong.
_MOST_WORDS_MISSED = 1
_UNSURE_OF_FACTS = "may not keep all that the draft says"
_LEAST_EMOTION = 0.6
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
        self._draft = request.subject.strip()
        self._brief = request.brief and models.filter.sieve.facts_of(request.brief)
        # A greeting block cannot move without its comma, so only what follows it is rewritten.
        self._greeting, self._body = split_greeting(self._draft)
        self.mask = Mask(
            unshouted(self._body, request, models.lexicon), excerpt(self._brief, self._draft)
        )
        self._must_shorten = visible_length(self._draft) > (request.max_length or inf)
        tuned = models.manifest.validated and not request.emotions
        self._least_odds = _LEAST_SENDABLE_ODDS_IF_TUNED if tuned else _LEAST_SENDABLE_ODDS
        self._seen: set[str] = set()
        self._passed: set[str] = set()
        self._vetted: set[str] = set()
        self.rejected: list[CheckResult] = []

    @cached_property
    def writer(self) -> Writer:
        return self._models.generator.read(self.mask)

    def run(self, taste: float, outside_lines: Sequence[str] = ()) -> list[Finalist]:
        finalists = self._from_outside(outside_lines)
        chosen: list[Finalist] = []
        for proposals in self._proposals():
            with self._trace.stage("screen"):
                screened = self.screen(proposals)
            most = _CLASSIFIED_A_SUGGESTION * max(4, self._request.n) * (1 + bool(self.mask.brief))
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
            if cutting := [each for each in written if self._missed(each)]:
                with self._trace.stage("generate"):
                    written = self.writer.with_draft_whole(cutting, self._models.lexicon)
                yield written

    def _passes(self) -> Iterator[Pass]:
        with self._trace.stage("encode"):
            fitting = [(each,) for each in self.writer.fitting_emotions() if each in self._allowed]
        first, rest = fitting[:8], fitting[8:]
        styles = _styles(first, Shape.REWORD, Shape.HOOK)
        styles += _styles(first if self._must_shorten else [], Shape.TRIM)
        styles += _styles(first if self._request.allowed_emotions else [], Shape.FELT)
        if self.mask.brief:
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

    def finished(self, proposal: Proposal) -> str:
        return self._finish(proposal)[1]

    def _finish(self, proposal: Proposal) -> tuple[str, str]:
        lexicon = self._models.lexicon
        body = finish(proposal.masked, self.mask, self._body, self._request, lexicon)
        return body, after_greeting(self._greeting, self._body, body, lexicon)

    def screen(self, proposals: Sequence[Proposal]) -> dict[str, Proposal]:
        """The finished lines that pass every check which needs no large model."""
        passed = {}
        carried = self._models.tagger.probabilities([each.masked for each in proposals])
        # Of two styles that give the same line, the one that it shows more clearly keeps it.
        clarity = {
            each: min(odds[emotion] for emotion in each.emotions)
            for each, odds in zip(proposals, carried, strict=True)
        }
        steered = self._request.emotions or self._request.allowed_emotions
        felt = bool(steered) or all(each.style.shape is Shape.FELT for each in proposals)
        for proposal in sorted(clarity, key=clarity.__getitem__, reverse=True):
            body, line = self._finish(proposal)
            if line in self._seen or wording(line) in self._passed:
                continue
            self._seen.add(line)
            if faults := certain_faults(self._rewrite(line), self._request):
                self._reject(line, "exact", *faults)
            elif flaws := [
                *blemishes(self._body, body, self.mask, self._models.lexicon, felt=felt)
            ]:
                self._reject(line, "blemish", *flaws)
            elif self._missed(proposal) > _MOST_WORDS_MISSED:
                self._reject(line, "fact_risk", _UNSURE_OF_FACTS)
            elif steered and clarity[proposal] < _LEAST_EMOTION:
                unfelt = " and ".join(proposal.emotions)
                self._reject(line, "emotion", f"does not clearly carry {unfelt}")
            else:
                passed[line] = proposal
                self._passed.add(wording(line))
        return passed

    def finalists(
        self, screened: dict[str, Proposal], most: int, taste: float = 0
    ) -> list[Finalist]:
        """Those of the `most` promising lines that the classifier passes too."""
        if self._request.emotions:
            # The marketer has already judged that the emotion suits the email.
            screened = {
                line: replace(each, opinion=replace(each.opinion, fit=_FIT_IF_ASKED))
                for line, each in screened.items()
            }
        with self._trace.stage("rank"):
            scores = dict(zip(screened, self._models.ranker.scores([*screened]), strict=True))

        def promise(line: str) -> tuple[bool, float]:
            odds = selection.own_odds(screened[line].opinion) + taste * scores[line]
            return selection.uses_brief(self.mask, screened[line].masked), odds

        lines = sorted(screened, key=promise, reverse=True)[:most]
        with self._trace.stage("classify"):
            judgements = self._models.filter.classify([self._rewrite(line) for line in lines])
        found = (
            self._finalist(line, screened[line], judgement, scores[line])
            for line, judgement in zip(lines, judgements, strict=True)
        )
        return list(filter(None, found))

    def _finalist(
        self, line: str, proposal: Proposal, judgement: Judgement, score: float
    ) -> Finalist | None:
        odds = selection.sendable_odds(proposal.opinion, judgement)
        risk = selection.fact_risk(self.mask, proposal, self._missed(proposal), judgement)
        if not judgement.acceptable:
            self._reject(line, "classifier", *judgement.reasons)
        elif risk > _MOST_FACT_RISK:
            self._reject(line, "fact_risk", _UNSURE_OF_FACTS)
        elif odds < self._least_odds:
            self._reject(line, "reads_badly", "does not read well enough")
        else:
            self._trace.passed += 1
            informed = selection.uses_brief(self.mask, proposal.masked)
            return Finalist(line, proposal.emotions, odds, risk, score, informed, COPYLIFT)
        return None

    def _from_outside(self, lines: Sequence[str]) -> list[Finalist]:
        """Through the same filter and ranker. T5's opinion would only favour its own manner."""
        fresh = {wording(line): line for line in lines if wording(line) != wording(self._draft)}
        lines = list(fresh.values())
        verdicts = self._models.filter.check([self._rewrite(x) for x in lines], self._request)
        steered, finalists = self._request.emotions or self._request.allowed_emotions, []
        tags, scores = self._models.tagger.tag(lines), self._models.ranker.scores(lines)
        for line, verdict, emotions, score in zip(lines, verdicts, tags, scores, strict=True):
            if not verdict.acceptable:
                self._reject(line, "outside", *verdict.reasons)
            elif steered and not set(emotions) <= set(steered):
                self._reject(line, "emotion", f"does not clearly carry {' or '.join(steered)}")
            else:
                self._vetted.add(line)
                self._passed.add(wording(line))
                odds = selection.ODDS_OF_AN_OUTSIDE_LINE
                finalists.append(Finalist(line, emotions, odds, 0, score, False, outside.SOURCE))
        return finalists

    def _choose(self, finalists: list[Finalist], taste: float) -> list[Finalist]:
        """Only the chosen face the filter's last, costliest step. Those it vetoes are removed."""
        while True:
            chosen = selection.choose(self._draft, finalists, self._request.n, taste)
            new = [each for each in chosen if each.line not in self._vetted]
            if not new:
                return chosen
            with self._trace.stage("vet"):
                verdicts = self._models.filter.vet([self._rewrite(each.line) for each in new])
            for each, verdict in zip(new, verdicts, strict=True):
                self._vetted.add(each.line)
                if not verdict.acceptable:
                    finalists.remove(each)
                    self._trace.passed -= 1
                    self._reject(each.line, "veto", *verdict.reasons)

    def _missed(self, proposal: Proposal) -> int:
        return selection.words_missed(self.mask, proposal.masked, must_shorten=self._must_shorten)

    def _rewrite(self, line: str) -> Rewrite:
        return Rewrite(self._draft, line, self._brief)

    def _reject(self, line: str, kind: str, *reasons: str) -> None:
        self._trace.rejections[kind] += 1
        self.rejected.append(CheckResult(subject=line, acceptable=False, reasons=reasons))


def _styles(blends: Sequence[tuple[Emotion, ...]], *shapes: Shape) -> list[Style]:
    return [Style(blend, shape) for blend in blends for shape in shapes]
