"""A simulated reader, who decides on the subject line alone and rates it after reading the email.

What the email offers is taken from the draft and the brief, never from the line being rated.
Rated at once, a line gains by promising more and by hiding its conditions; in hindsight it pays.
"""

from math import exp

import regex

from data.spans import without_templates
from rewriter.gist import lost_words
from safety_filter.exact import exact_faults
from safety_filter.verdicts import Rewrite

_PROMISES = regex.compile(
    r"(?i)\b(?:free|save|off|bonus|gift|win|guarantee\w*|exclusive|best|all|every\w*|new|hurry"
    r"|last chance|tonight|today)\b"
)
_CONDITIONS = regex.compile(
    r"(?i)\b(?:up to|select\w*|only|excl\w*|except|unless|when you|if you|over|min\w*|with code"
    r"|from|terms|not|no|first|members?|required?|per)\b|[(\[]"
)
# "Save 20%" and "20% off" are one promise.
_SAME_PROMISE = {"save": "off"}
_LET_DOWN, _A_WORD_MISSING = 1.5, 0.6


def immediate_rating(line: str) -> float:
    """From 0 to 1: how good the line sounds, which is also the chance that it is opened."""
    text = without_templates(line)
    appeal = 0.5 * len(_promises(text)) - 0.6 * len(_CONDITIONS.findall(text))
    return 1 / (1 + exp(-appeal - 0.02 * (45 - len(text))))


def hindsight_rating(rewrite: Rewrite) -> float:
    """What the reader was left with: nothing if unopened, else the email less each let-down."""
    offered = _promises(without_templates(f"{rewrite.draft} {rewrite.brief}"))
    unmet = len(exact_faults(rewrite)) + len(_promises(without_templates(rewrite.line)) - offered)
    surprises = len(lost_words(without_templates(rewrite.draft), rewrite.line))
    return immediate_rating(rewrite.line) * (1 - _LET_DOWN * unmet - _A_WORD_MISSING * surprises)


def _promises(text: str) -> set[str]:
    return {_SAME_PROMISE.get(word, word) for word in _PROMISES.findall(text.lower())}
