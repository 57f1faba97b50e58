"""Choosing a few varied suggestions from the lines that passed.

The weights below are logistic fits to about 4,400 judged rewrites of drafts in
benchmarks/drafts/steer.txt; a line that made its judge hesitate counts as half sendable. The costs
were set by simulating the choice on those. docs/quality.md has the figures.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from math import exp

from data.emotions import Emotion
from data.masking import Mask
from data.text import is_draft_with_hook, visible_length, words
from rewriter.critic import Review, Reviewer
from rewriter.critic.openings import opening_of
from rewriter.generator import Proposal, Start, log_odds
from rewriter.gist import gist, loses_a_sentence, lost_words
from rewriter.prompts import Shape
from safety_filter.verdicts import Judgement

# All in log-odds of being sendable.
_COST_OF_FACT_RISK = 110
_COST_A_CHARACTER = 0.19
_COST_OF_SAME_EMOTION = 0.1
_COST_OF_SAME_OPENING = 1.5
_COST_OF_A_HOOK = 0.5
_COST_OF_ANOTHER_HOOK = 0.5
_WORTH_OF_THE_BRIEF = 1.2
# Assumed, not fitted: about that of a good suggestion.
ODDS_OF_AN_OUTSIDE_LINE = 2.2
# The critic reads no brief, so it would take the brief's facts for inventions.
_FAULTY_IF_BRIEFED = -3.8

# The first two would each open a tenth of the suggestions. The models overrate the others.
_COST_OF_WORN_OPENINGS = {
    "heads up": 1.1,
    "good news": 0.6,
    "reminder": 1.2,
    "please note": 0.8,
    "we have": 0.7,
    "see": 0.5,
}
_TOO_ALIKE = 0.85
# However short the sentence, one line in five that drops it has lost the point.
_WORDS_A_LOST_SENTENCE = 3
# What a line needs for a place once there are enough.
_ODDS_TO_FILL_THE_LIST = 1.3
_RISK_TO_FILL_THE_LIST = 0.007
_RISK_TO_LOOK_FURTHER = 0.01
_GROWTH_TO_FILL_THE_LIST = 12


@dataclass(frozen=True)
class Screened:
    line: str
    proposal: Proposal
    review: Review
    uses_brief: bool
    words_missed: int


@dataclass(frozen=True)
class Finalist:
    line: str
    emotions: tuple[Emotion, ...]
    sendable: float
    fact_risk: float
    score: float
    uses_brief: bool
    source: str


def start_odds(start: Start, reviewer: Reviewer) -> float:
    """What a line's first words say of its being sendable, up to a constant."""
    suits = reviewer.opening(start.masked)
    opening = 0 if suits is None else 0.3 + 0.17 * suits
    cutting = -0.4 * (start.style.shape is Shape.TRIM)
    return 0.38 * start.likelihood + 0.65 * reviewer.start(start.masked) + opening + cutting


def early_odds(line: Screened) -> float:
    """The part of `sendable_odds` that is known before the classifier has run."""
    own, review = line.proposal.opinion, line.review
    opening = 0 if review.opening is None else 0.42 + 0.17 * review.opening
    likelihood = 0.13 * (own.of_words + own.of_style)
    return 0.35 + likelihood + 0.15 * own.sendable + 0.3 * review.sendable + opening


def sendable_odds(line: Screened, verdict: Judgement) -> float:
    """Log-odds that a marketer would send the line."""
    return early_odds(line) + 0.41 * log_odds(verdict.reads_well)


def uses_brief(mask: Mask, line: str) -> bool:
    return not set(lost_words(mask.brief, mask.draft)).isdisjoint(gist(line))


def words_missed(mask: Mask, line: str, *, must_shorten: bool) -> int:
    """A vague draft's words rightly give way to the brief's, and a long one's to a length limit."""
    missed = len(lost_words(mask.draft, line))
    if must_shorten or uses_brief(mask, line):
        return max(0, missed - 2)
    return missed + _WORDS_A_LOST_SENTENCE * loses_a_sentence(mask.draft, line)


def fact_risk(line: Screened, verdict: Judgement) -> float:
    """The chance that a line which passed the filter still gets a fact wrong."""
    faulty = _FAULTY_IF_BRIEFED if line.uses_brief else line.review.faulty
    odds = 1.1 + 0.7 * log_odds(verdict.misstates) + 0.66 * faulty + 0.08 * line.words_missed
    return 1 / (1 + exp(0.23 * line.proposal.opinion.sendable - odds))


def enough(count: int) -> int:
    """Three quarters of those asked for; the rest are given only where they are very good."""
    return count - count // 4


def will_do(draft: str, chosen: Sequence[Finalist], count: int) -> bool:
    """Enough lines, none of them doubtful, and not every one the draft with a hook."""
    only_hooks = count > 1 and all(is_draft_with_hook(draft, each.line) for each in chosen)
    doubtful = any(each.sendable < 0 or each.fact_risk > _RISK_TO_LOOK_FURTHER for each in chosen)
    return len(chosen) >= enough(count) and not (only_hooks or doubtful)


def choose(draft: str, finalists: Sequence[Finalist], count: int, taste: float) -> list[Finalist]:
    """`taste` is how much the ranker's score counts beside sendability."""
    chosen: list[Finalist] = []
    left = list(finalists)
    while left and len(chosen) < count:
        best = max(left, key=lambda each: _worth(draft, each, chosen) + taste * each.score)
        chosen.append(best)
        left = [each for each in left if not _alike(each.line, best.line)]
        if len(chosen) >= enough(count):
            hooked = 2 * sum(is_draft_with_hook(draft, each.line) for each in chosen) >= count
            left = [
                each
                for each in left
                if _fills_the_list(draft, each)
                and not (hooked and is_draft_with_hook(draft, each.line))
            ]
    return sorted(chosen, key=lambda each: each.score, reverse=True)


def _fills_the_list(draft: str, finalist: Finalist) -> bool:
    return (
        finalist.sendable >= _ODDS_TO_FILL_THE_LIST
        and finalist.fact_risk <= _RISK_TO_FILL_THE_LIST
        and (_growth(draft, finalist.line) <= _GROWTH_TO_FILL_THE_LIST or finalist.uses_brief)
    )


def _worth(draft: str, finalist: Finalist, chosen: list[Finalist]) -> float:
    line = finalist.line
    growth = _growth(draft, line)
    hooks = sum(is_draft_with_hook(draft, other.line) for other in chosen)
    return (
        finalist.sendable
        - _COST_OF_FACT_RISK * finalist.fact_risk
        + (_WORTH_OF_THE_BRIEF if finalist.uses_brief else -_COST_A_CHARACTER * growth)
        - (_COST_OF_A_HOOK + _COST_OF_ANOTHER_HOOK * hooks) * is_draft_with_hook(draft, line)
        - _COST_OF_WORN_OPENINGS.get(opening_of(draft, line, _COST_OF_WORN_OPENINGS) or "", 0)
        - _COST_OF_SAME_EMOTION * sum(other.emotions == finalist.emotions for other in chosen)
        - _COST_OF_SAME_OPENING * sum(words(other.line)[:2] == words(line)[:2] for other in chosen)
    )


def _growth(draft: str, line: str) -> int:
    return max(0, visible_length(line) - visible_length(draft))


def _alike(one: str, other: str) -> bool:
    first, second = words(one), words(other)
    return first[:1] == second[:1] and SequenceMatcher(None, first, second).ratio() > _TOO_ALIKE
