"""What the generator is asked for, pass by pass, for as long as the search wants more."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from data.emotions import Emotion
from data.errors import InputError
from rewriter import selection
from rewriter.engines import LIKELIEST
from rewriter.generator import Proposal, Start, Writer
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.screening import LEAST_FELT, Screen
from rewriter.starts import Starts
from rewriter.trace import Trace

_FINISHED_A_SUGGESTION = 3.5
_FIRST_EMOTIONS = 9
_WIDER_PASSES = 2


class Pass(NamedTuple):
    styles: list[Style]
    beams: int
    picks_starts: bool = True
    to_taste: bool = True


class Passes:
    def __init__(
        self, request: ImproveRequest, models: Models, screen: Screen, trace: Trace
    ) -> None:
        allowed = request.allowed_emotions or tuple(Emotion)
        if refused := [emotion for emotion in request.emotions if emotion not in allowed]:
            raise InputError(f"{refused[0]} is not an allowed emotion; use {', '.join(allowed)}")
        self._request, self._allowed = request, allowed
        self._models, self._screen, self._trace = models, screen, trace

    @cached_property
    def writer(self) -> Writer:
        return self._models.generator.read(self._screen.mask)

    def proposals(self, taste: float) -> Iterator[list[Proposal]]:
        starts = Starts()
        finished = int(_FINISHED_A_SUGGESTION * max(4, self._request.n))
        for each in self._passes_if_asked() if self._request.emotions else self._passes():
            promise = partial(self._promise, taste * each.to_taste)
            picker = starts.picker(finished, promise) if each.picks_starts else None
            with self._trace.stage("generate"):
                written = self.writer.propose(each.styles, each.beams, picker)
            yield written
            if cutting := [line for line in written if self._screen.missed(line)]:
                with self._trace.stage("generate"):
                    written = self.writer.with_draft_whole(cutting, self._models.lexicon)
                yield written

    def _promise(self, taste: float, starts: list[Start]) -> list[float]:
        reviewer = self._screen.reviewer
        odds = np.array([selection.start_odds(x, reviewer) for x in starts])
        if self._screen.steered:
            odds -= [max(0, LEAST_FELT - reviewer.felt(x.masked, x.style.emotions)) for x in starts]
        if taste and self._models.manifest.validated:
            odds += taste * np.array(self._models.ranker.scores([x.masked for x in starts]))
        return list(odds)

    def _passes(self) -> Iterator[Pass]:
        with self._trace.stage("encode"):
            fitting = [(each,) for each in self.writer.fitting_emotions() if each in self._allowed]
        if self._screen.mask.brief:
            # A fact from the brief comes late in a line, and often takes the place of some words.
            styles = _styles(fitting[:5], Shape.REWORD, Shape.HOOK, Shape.TRIM)
            yield Pass(styles, 2, picks_starts=False)
        shapes = [Shape.REWORD, Shape.TRIM] + [Shape.HOOK] * (not self._screen.must_shorten)
        shapes += [Shape.FELT] * self._screen.steered
        # A brand may like what the starter would not think of first.
        if self._models.manifest.validated or self._screen.steered:
            yield Pass(_styles(fitting, *shapes), LIKELIEST)
        else:
            yield Pass(_styles(fitting[:_FIRST_EMOTIONS], *shapes), 4)
        # Each finishes starts that no earlier pass did. The last gives up on the brand's manner.
        for left in reversed(range(_WIDER_PASSES)):
            yield Pass(_styles(fitting, *shapes), LIKELIEST, to_taste=left > 0)

    def _passes_if_asked(self) -> Iterator[Pass]:
        asked = tuple(dict.fromkeys(self._request.emotions))
        blends: list[tuple[Emotion, ...]] = [(emotion,) for emotion in asked]
        yield Pass(_styles(blends, Shape.FELT), LIKELIEST)
        blends += [asked] * (len(asked) == 2)
        styles = _styles(blends, Shape.FELT, Shape.REWORD, Shape.HOOK)
        yield from [Pass(styles, LIKELIEST)] * _WIDER_PASSES


def _styles(blends: Sequence[tuple[Emotion, ...]], *shapes: Shape) -> list[Style]:
    return [Style(blend, shape) for blend in blends for shape in shapes]
