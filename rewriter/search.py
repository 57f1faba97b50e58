"""The search for one draft's suggestions: cheap checks first, and a wider pass only if needed."""

from collections.abc import Iterator, Sequence

from data.briefs import excerpt
from data.emotions import Emotion
from data.errors import InputError
from data.masking import Mask
from data.text import wording
from rewriter.finishing import finish
from rewriter.generator import Proposal
from rewriter.messages import CheckResult, ImproveRequest
from rewriter.models import Models
from rewriter.polish import blemishes
from rewriter.prompts import Shape, Style
from rewriter.selection import Finalist, choose, sendable_odds
from safety_filter.filter import certain_faults
from safety_filter.verdicts import Rewrite

_LEAST_SENDABLE_ODDS = 0.0
_LEAST_EMOTION = 0.3
_FIRST_EMOTIONS = 8
_LINES_A_PASS = 24


class Search:
    def __init__(self, request: ImproveRequest, models: Models) -> None:
        allowed = request.allowed_emotions or tuple(Emotion)
        if refused := [emotion for emotion in request.emotions if emotion not in allowed]:
            raise InputError(f"{refused[0]} is not an allowed emotion; use {', '.join(allowed)}")
        self._request, self._allowed = request, allowed
        self._models = models
        self._draft = request.subject.strip()
        self.mask = Mask(self._draft, excerpt(request.brief, self._draft))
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
            if len(chosen) == self._request.n:
                break
        return chosen

    def _passes(self) -> Iterator[tuple[list[Style], int]]:
        asked = tuple(dict.fromkeys(self._request.emotions))
        if asked:
            blends = [(emotion,) for emotion in asked] + ([asked] if len(asked) == 2 else [])
        else:
            fitting = self._models.generator.fitting_emotions(self.mask)
            blends = [(emotion,) for emotion in fitting if emotion in self._allowed]
        first = blends if asked else blends[:_FIRST_EMOTIONS]
        beams = max(2, _LINES_A_PASS // (2 * len(first)))
        yield _styles(first, Shape.REWORD, Shape.HOOK), beams
        yield _styles(first, Shape.TRIM) + _styles(blends[len(first) :], Shape.REWORD), beams

    def screen(self, proposals: Sequence[Proposal]) -> dict[str, Proposal]:
        """The finished lines that pass every check which needs no large model."""
        lexicon = self._models.generator.lexicon
        passed = {}
        carried = self._models.tagger.probabilities([each.masked for each in proposals])
        # Of two styles that give the same line, the one that it shows more clearly keeps it.
        clarity = [
            min(odds[e] for e in each.emotions)
            for each, odds in zip(proposals, carried, strict=True)
        ]
        for clear, proposal in sorted(
            zip(clarity, proposals, strict=True), key=lambda pair: -pair[0]
        ):
            line = finish(proposal.masked, self.mask, self._draft, self._request, lexicon)
            if line in self._seen or wording(line) in self._passed:
                continue
            self._seen.add(line)
            reasons = [
                *certain_faults(self._rewrite(line), self._request),
                *blemishes(self._draft, line, self.mask, lexicon),
            ]
            if clear < _LEAST_EMOTION and (
                self._request.emotions or self._request.allowed_emotions
            ):
                reasons.append(f"does not clearly carry {' and '.join(proposal.emotions)}")
            if reasons:
                self._reject(line, reasons)
            else:
                passed[line] = proposal
                self._passed.add(wording(line))
        return passed

    def _finalists(self, screened: dict[str, Proposal]) -> list[Finalist]:
        opinions = self._models.generator.opinions(self.mask, list(screened.values()))
        verdicts = self._models.filter.check(
            [self._rewrite(line) for line in screened], self._request
        )
        sendable = {}
        for line, opinion, verdict in zip(screened, opinions, verdicts, strict=True):
            odds = sendable_odds(opinion, verdict)
            if verdict.acceptable and odds >= _LEAST_SENDABLE_ODDS:
                sendable[line] = odds
            else:
                self._reject(line, verdict.reasons or ["does not read well enough"])
        return [
            Finalist(line, screened[line].emotions, odds, score)
            for (line, odds), score in zip(
                sendable.items(), self._models.ranker.scores(list(sendable)), strict=True
            )
        ]

    def _rewrite(self, line: str) -> Rewrite:
        return Rewrite(self._draft, line, self._request.brief)

    def _reject(self, line: str, reasons: Sequence[str]) -> None:
        self.rejected.append(CheckResult(subject=line, acceptable=False, reasons=tuple(reasons)))


def _styles(blends: Sequence[tuple[Emotion, ...]], *shapes: Shape) -> list[Style]:
    return [Style(blend, shape) for blend in blends for shape in shapes]
