"""Choosing a few varied suggestions from the lines that passed."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import exp

from data.emotions import Emotion
from data.text import is_draft_with_hook, visible_length, words
from rewriter.generator import Opinion, log_odds
from rewriter.gist import lost_words
from safety_filter.verdicts import Verdict

# Costs in log-odds of being sendable.
_SAME_EMOTION = 0.6
_SAME_OPENING = 1.5
_HOOK = 0.3
_A_CHARACTER_LONGER = 0.02
_TOO_ALIKE = 0.85


@dataclass(frozen=True)
class Finalist:
    line: str
    emotions: tuple[Emotion, ...]
    sendable: float
    score: float


def sendable_odds(opinion: Opinion, verdict: Verdict) -> float:
    """Log-odds that a marketer would send the line.

    This and `fact_risk` are logistic fits to judged rewrites of benchmarks/drafts/steer.txt.
    """
    own = 0.35 * opinion.sendable + 3.4 * opinion.fluency + 0.3 * opinion.fit
    return 1.4 + own + 0.35 * log_odds(verdict.reads_well)


def fact_risk(draft: str, line: str, opinion: Opinion, verdict: Verdict) -> float:
    """The chance that a line which passed the filter still gets a fact wrong."""
    strays = 0.5 * min(3, len(lost_words(draft, line))) - 1.4 * is_draft_with_hook(draft, line)
    return 1 / (1 + exp(1.7 - 0.55 * log_odds(verdict.doubt) - strays + opinion.fluency))


def choose(draft: str, finalists: Sequence[Finalist], count: int, taste: float) -> list[Finalist]:
    """`taste` is how much the ranker's score counts beside sendability."""
    chosen: list[Finalist] = []

    def worth(each: Finalist) -> float:
        growth = max(0, visible_length(each.line) - visible_length(draft))
        hooks = sum(is_draft_with_hook(draft, other.line) for other in (each, *chosen))
        return (
            each.sendable
            + taste * each.score
            - _A_CHARACTER_LONGER * growth
            - _HOOK * hooks * is_draft_with_hook(draft, each.line)
            - _SAME_EMOTION * sum(other.emotions == each.emotions for other in chosen)
            - _SAME_OPENING * sum(words(o.line)[:2] == words(each.line)[:2] for o in chosen)
        )

    left = list(finalists)
    while left and len(chosen) < count:
        chosen.append(max(left, key=worth))
        left = [each for each in left if not _alike(each.line, chosen[-1].line)]
    return sorted(chosen, key=lambda each: each.score, reverse=True)


def _alike(one: str, other: str) -> bool:
    first, second = words(one), words(other)
    same_opening = first[:1] == second[:1]
    return first == second or (
        same_opening and SequenceMatcher(None, first, second).ratio() > _TOO_ALIKE
    )
