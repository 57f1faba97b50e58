"""Lines as a brand's ranker sees them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from data.emotions import Emotion
from rewriter.ranker import Ranker
from training.corpus import Family, Line

# Assumed, in the ranker's log-odds: what an exclamation mark must gain to be worth its shrillness.
_COST_OF_EXCLAIMING = 0.4
_SHARE_TO_TASTE = 0.15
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


def to_taste(families: Sequence[Family], ranker: Ranker) -> list[Family]:
    """With only the lines that gain most on their drafts. They show the generator ways to please
    the brand that it would not have tried by itself."""
    drafts = ranker.scores([family.draft for family in families])
    owners = [number for number, family in enumerate(families) for _ in family.lines]
    formed = in_best_form([line for family in families for line in family.lines], ranker)
    gains = [score - drafts[owner] for owner, (_, score) in zip(owners, formed, strict=True)]
    kept: dict[int, list[Line]] = {}
    for index in np.argsort(gains)[::-1][: round(_SHARE_TO_TASTE * len(gains))]:
        kept.setdefault(owners[index], []).append(formed[index][0])
    return [replace(families[owner], lines=tuple(lines)) for owner, lines in kept.items()]
