"""The generator's own rewrites of a brand's lines, put in the order of that brand's taste."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tqdm import tqdm

from rewriter.messages import ImproveRequest
from rewriter.pipeline import Pipeline
from rewriter.ranker import Ranker
from rewriter.search import Search
from safety_filter.verdicts import Label, Rewrite
from training.corpus import Family, Line
from training.hindsight import hindsight_rating
from training.taste import in_best_form

_WINNERS = 2
# Sendability counts beside taste, or the brand's generator would learn to write oddly.
_WEIGHT_OF_SENDABLE = 0.8
_LEAST_SENDABLE_WINNER = 1.0


def preferences(
    models: Pipeline, drafts: Sequence[str], seconds: float, *, simulate_hindsight: bool
) -> Iterator[Family]:
    """`models` holds the brand's ranker."""
    deadline = time.monotonic() + seconds
    for draft in tqdm(drafts, desc="candidates", unit="draft", mininterval=2):
        if time.monotonic() > deadline:
            return
        passed, rejected = _survey(models, draft)
        if lines := _compared(passed, models.ranker):
            if simulate_hindsight:
                lines += _most_tempting(draft, rejected, models.ranker)
            yield Family(draft, tuple(lines))


def _survey(models: Pipeline, draft: str) -> tuple[dict[Line, float], list[Line]]:
    """The lines that pass the filter, with their log-odds of being sendable, and the others."""
    search = Search(ImproveRequest.model_construct(subject=draft), models)
    proposals = next(search.passes.proposals(models.taste))
    finalists = search.finalists(search.screen.passing(proposals), most=len(proposals))
    passed = {Line(each.line, emotions=each.emotions): each.sendable for each in finalists}
    written = {search.screen.finished(each): each.emotions for each in proposals}
    for each in finalists:
        del written[each.line]
    return passed, [Line(text, Label.AWKWARD, emotions) for text, emotions in written.items()]


def _compared(passed: dict[Line, float], ranker: Ranker) -> list[Line]:
    """The winners, then the line that the brand likes least."""
    rated = [
        (line, score, odds)
        for (line, score), odds in zip(
            in_best_form([*passed], ranker), passed.values(), strict=True
        )
    ]
    rated.sort(key=lambda each: -each[1] - _WEIGHT_OF_SENDABLE * each[2])
    sound = [line for line, _, odds in rated if odds >= _LEAST_SENDABLE_WINNER]
    winners = sound[: min(_WINNERS, max(1, len(sound) // 3))]
    others = {line: score for line, score, _ in rated if line not in winners}
    if not (winners and others):
        return []
    return [*winners, replace(min(others, key=others.__getitem__), label=Label.AWKWARD)]


def _most_tempting(draft: str, rejected: Sequence[Line], ranker: Ranker) -> list[Line]:
    """Of the lines that would let the reader down, the one that the brand's clicks favour."""
    letting_down = [line for line in rejected if hindsight_rating(Rewrite(draft, line.text)) < 0]
    appeal = ranker.scores([line.text for line in letting_down])
    return [letting_down[appeal.index(max(appeal))]] if appeal else []
