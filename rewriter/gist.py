"""The words that carry a line's meaning, whatever their form. Each one lost risks a fact."""

from functools import lru_cache

import regex

from data.briefs import sentences
from data.text import words

SMALL_WORDS = frozenset(
    """a an and are at be by for from in is it it's of off on or our the to up we with
    you your""".split()
)
# Rewrites swap these freely: stock verbs, filler, and shorthand that gets spelled out.
_LIGHT_WORDS = SMALL_WORDS | frozenset(
    """get got gets shop save take enjoy grab use see meet come find make give let let's do
    now here here's just so ok hi hey psst oh fyi btw pls please plus also too very really
    this that that's these there they they're them its has have was were will can as if when
    i i'm me my us we're we've we'll you're you've you'll yours what what's how
    say hello introducing
    w thru til till until through u ur b4 incl excl pts min mo mos yr yrs hrs wk wks appt""".split()
)
_ENDING = regex.compile(r"(?<=\w{3})(?:'s|ings?|ed|ies|es|ers?|al|ly|[sey])$")
_SHORT_DATES = regex.compile("mon|tue|wed|thur?|fri|sat|sun|jan|feb|apr|aug|sept?|oct|nov|dec")


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return regex.sub(r"(\p{L})\1$", r"\1", _ENDING.sub("", _ENDING.sub("", word)))


def gist(text: str) -> list[str]:
    return [stem(word) for word in words(text) if word not in _LIGHT_WORDS]


def lost_words(draft: str, line: str) -> list[str]:
    kept = {stem(word) for word in words(line)}
    lost = [word for word in gist(draft) if word not in kept]
    # "Tues" lives on in "Tuesday".
    return [
        word
        for word in lost
        if not (_SHORT_DATES.fullmatch(word) and any(each.startswith(word) for each in kept))
    ]


def loses_a_sentence(draft: str, line: str) -> bool:
    return any(lost_words(each, line) == gist(each) for each in filter(gist, sentences(draft)))
