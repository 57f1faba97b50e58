"""Lines as a brand's ranker sees them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nlargest
from operator import itemgetter

from data.emotions import Emotion
from rewriter.ranker import Ranker
from training.corpus import Family, Line

# Assumed, in the ranker's log-odds: what an exclamation mark must gain to be worth its shrillness.
_COST_OF_EXCLAIMING = 0.4
_SHORTLISTED_FOR_EACH = 2
# An exclamation mark makes these read oddly: "Please note: our hours change!"
_CALM = {Emotion.ATTENTION, Emotion.CURIOSITY, Emotion.FASCINATION, Emotion.SAFETY}


def in_best_form(lines: Sequence[Line], ranker: Ranker) -> list[tuple[Line, float]]:
    """With their scores. The starter seldom exclaims, so a brand whose readers like it would
    otherwise have nothing to pick."""
    plain = [line.text for line in lines]
    lively = [line.text for line in lines if _CALM.isdisjoint(line.emotions)]
    loud = {text: f"{text}!" for text in lively if text[-1].isalnum() and "!" not in text}
    texts = [*plain, *loud.values()]
    scores = dict(zip(texts, ranker.scores(texts), strict=True))
    best = {
        text: exclaimed
        for text, exclaimed in loud.items()
        if scores[exclaimed] - scores[text] > _COST_OF_EXCLAIMING
    }
    formed = [replace(line, text=best.get(line.text, line.text)) for line in lines]
    return [(line, scores[line.text]) for line in formed]


def to_taste(families: Sequence[Family], ranker: Ranker, count: int) -> list[Family]:
    """With only the `count` lines that gain most on their drafts. They show the generator ways to
    please the brand that it would not have tried by itself."""
    rough = ranker.rough_scores([line.text for family in families for line in family.lines])
    drafts = ranker.rough_scores([family.draft for family in families])
    lines = zip((line for family in families for line in family.lines), rough, strict=True)
    shortlist = _gaining_most(families, list(drafts), lines, _SHORTLISTED_FOR_EACH * count)
    formed = in_best_form([line for family in shortlist for line in family.lines], ranker)
    return _gaining_most(shortlist, ranker.scores([f.draft for f in shortlist]), formed, count)


def _gaining_most(
    families: Sequence[Family],
    draft_scores: Sequence[float],
    scored: Iterable[tuple[Line, float]],
    count: int,
) -> list[Family]:
    """`scored` holds the families' lines, in order."""
    owners = [number for number, family in enumerate(families) for _ in family.lines]
    gains = [
        (score - draft_scores[owner], owner, line)
        for owner, (line, score) in zip(owners, scored, strict=True)
    ]
    kept: dict[int, list[Line]] = {}
    for _, owner, line in nlargest(count, gains, key=itemgetter(0)):
        kept.setdefault(owner, []).append(line)
    return [replace(families[owner], lines=tuple(lines)) for owner, lines in kept.items()]
