"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from data.briefs import excerpt
from data.emotions import Emotion
from data.errors import InputError
from data.masking import Mask
from data.spans import split_greeting
from data.text import wording
from rewriter.finishing import after_greeting, finish
from rewriter.generator import Proposal
from rewriter.messages import CheckResult, ImproveRequest
from rewriter.models import Models
from rewriter.polish import blemishes
from rewriter.prompts import Shape, Style
from rewriter.selection import (
    Finalist,
    choose,
    enough,
    fact_risk,
    own_odds,
    sendable_odds,
    uses_brief,
)
from safety_filter.filter import certain_faults
from safety_filter.verdicts import Rewrite

_LEAST_SENDABLE_ODDS = 0.0
_FIT_IF_ASKED = -1.5
_LEAST_SENDABLE_ODDS_IF_ASKED = -0.6
_MOST_FACT_RISK = 0.075
_LEAST_EMOTION = 0.4
_FIRST_EMOTIONS = 8
_LINES_A_PASS = 40
_CLASSIFIED_A_SUGGESTION = 4


class Search:
    def __init__(self, request: ImproveRequest, models: Models) -> None:
        allowed = request.allowed_emotions or tuple(Emotion)
        if refused := [emotion for emotion in request.emotions if emotion not in allowed]:
            raise InputError(f"{refused[0]} is not an allowed emotion; use {', '.join(allowed)}")
        self._request, self._allowed = request, allowed
        self._models = models
        self._draft = request.subject.strip()
        # A greeting block cannot move without its comma, so only what follows it is rewritten.
        self._greeting, self._body = split_greeting(self._draft)
        self.mask = Mask(self._body, excerpt(request.brief, self._draft))
        self._seen: set[str] = set()
        self._passed: set[str] = set()
        self.rejected: list[CheckResult] = []

    def run(self, taste: float) -> list[Finalist]:
        finalists: list[Finalist] = []
        chosen: list[Finalist] = []
        for styles, beams in self._passes():
            proposals = self._models.generator.propose(self.mask, styles, beams)
            finalists += self._finalists(self.screen(proposals))
            chosen = choose(self._draft, finalists, self._request.n, taste)
            if len(chosen) >= enough(self._request.n):
                break
        return chosen

    def _passes(self) -> Iterator[tuple[list[Style], int]]:
        """Styles to write in, and the beams for each."""
        blends: list[tuple[Emotion, ...]]
        if asked := tuple(dict.fromkeys(self._request.emotions)):
            first = blends = [(emotion,) for emotion in asked] + [asked] * (len(asked) == 2)
        else:
            fitting = self._models.generator.fitting_emotions(self.mask)
            blends = [(emotion,) for emotion in fitting if emotion in self._allowed]
            first = blends[:_FIRST_EMOTIONS]
        best = first[: _FIRST_EMOTIONS // 2]
        styles = _styles(first, Shape.REWORD, Shape.HOOK)
        # A fact from the brief usually takes the place of some of the draft's words.
        styles += _styles(first if self.mask.brief else best, Shape.TRIM)
        beams = min(8, max(2, _LINES_A_PASS // len(styles)))
        yield styles, beams
        if rest := blends[len(first) :]:
            yield _styles(rest, Shape.REWORD, Shape.HOOK), 2
        yield _styles(best, *Shape), beams + 4

    def screen(self, proposals: Sequence[Proposal]) -> dict[str, Proposal]:
        """The finished lines that pass every check which needs no large model."""
        lexicon = self._models.generator.lexicon
        passed = {}
        carried = self._models.tagger.probabilities([each.masked for each in proposals])
        # Of two styles that give the same line, the one that it shows more clearly keeps it.
        clarity = {
            each: min(odds[emotion] for emotion in each.emotions)
            for each, odds in zip(proposals, carried, strict=True)
        }
        steered = self._request.emotions or self._request.allowed_emotions
        for proposal in sorted(clarity, key=clarity.__getitem__, reverse=True):
            body = finish(proposal.masked, self.mask, self._body, self._request, lexicon)
            line = after_greeting(self._greeting, self._body, body, lexicon)
            if line in self._seen or wording(line) in self._passed:
                continue
            self._seen.add(line)
            reasons = [
                *certain_faults(self._rewrite(line), self._request),
                *blemishes(self._body, body, self.mask, lexicon),
            ]
            if steered and clarity[proposal] < _LEAST_EMOTION:
                reasons.append(f"does not clearly carry {' and '.join(proposal.emotions)}")
            if reasons:
                self._reject(line, reasons)
            else:
                passed[line] = proposal
                self._passed.add(wording(line))
        return passed

    def _finalists(self, screened: dict[str, Proposal]) -> list[Finalist]:
        request, models = self._request, self._models
        opinions = dict(
            zip(
                screened, models.generator.opinions(self.mask, list(screened.values())), strict=True
            )
        )
        if request.emotions:
            # The marketer has already judged that the emotion suits the email.
            opinions = {line: replace(each, fit=_FIT_IF_ASKED) for line, each in opinions.items()}
        lines = sorted(
            screened,
            key=lambda line: (
                uses_brief(self.mask, screened[line].masked),
                own_odds(opinions[line]),
            ),
            reverse=True,
        )
        del lines[_CLASSIFIED_A_SUGGESTION * max(4, request.n) * (2 if self.mask.brief else 1) :]
        verdicts = models.filter.check([self._rewrite(line) for line in lines], request)
        floor = _LEAST_SENDABLE_ODDS_IF_ASKED if request.emotions else _LEAST_SENDABLE_ODDS
        finalists = []
        for line, verdict, score in zip(lines, verdicts, models.ranker.scores(lines), strict=True):
            proposal = screened[line]
            odds = sendable_odds(opinions[line], verdict)
            risk = fact_risk(self.mask, proposal.masked, opinions[line], verdict)
            if not verdict.acceptable:
                self._reject(line, verdict.reasons)
            elif risk > _MOST_FACT_RISK:
                self._reject(line, ["may not keep all that the draft says"])
            elif odds < floor:
                self._reject(line, ["does not read well enough"])
            else:
                informed = uses_brief(self.mask, proposal.masked)
                finalists.append(Finalist(line, proposal.emotions, odds, risk, score, informed))
        return finalists

    def _rewrite(self, line: str) -> Rewrite:
        return Rewrite(self._draft, line, self._request.brief)

    def _reject(self, line: str, reasons: Sequence[str]) -> None:
        self.rejected.append(CheckResult(subject=line, acceptable=False, reasons=tuple(reasons)))


def _styles(blends: Sequence[tuple[Emotion, ...]], *shapes: Shape) -> list[Style]:
    return [Style(blend, shape) for blend in blends for shape in shapes]
