"""A draft as T5 should read it. Whatever clutter it is shown, it copies."""

import regex

from data.rules import Rules
from data.spans import promo_codes, replace_templates, without_templates
from data.text import SPELLED_WORD, is_shouted
from rewriter.finishing import ALSO_WORDS, LONGEST_ACRONYM
from rewriter.lexicon import Lexicon

_CALENDAR = frozenset(
    """MON TUE TUES WED WEDS THU THUR FRI SUN
    JAN FEB MARCH APR MAY JUNE JULY AUG SEP SEPT OCT NOV DEC""".split()
)

# Not part of an address, a hashtag or a code.
_ALONE = r"(?<![^\s(])(?:{})(?=(?:['’]s)?[,.:;!?)]*(?:\s|$))"
_LOWERED_DATE = regex.compile(
    _ALONE.format(
        r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tues|weds|thurs|fri"
        r"|january|february|april|june|july|september|october|november|december"
        r"|(?:jan|feb|march|apr|aug|august|sept?|oct|nov|dec)(?= \d)"
    )
)
_SHORTHAND = {"w/": "with", "w/o": "without", "pls": "please", "plz": "please"} | {
    word.replace("'", ""): word
    for word in """can't couldn't don't doesn't didn't isn't aren't wasn't hasn't haven't
    shouldn't wouldn't you're you've you'll we've they're that's what's here's there's""".split()
}
_SHORTHAND |= {short.capitalize(): full.capitalize() for short, full in _SHORTHAND.items()}
_SHORT_WORD = regex.compile(_ALONE.format("|".join(_SHORTHAND)))
# Between two names or numbers, an arrow means "to".
_ARROWS_BETWEEN_CLAUSES = regex.compile(r"(?<=\S+ \p{Ll}+) *>{2,} *(?=(\p{L})\S* \S+ \S)")
_ARROWS_AT_AN_END = regex.compile(r"^>{2,} *| +(?:>{2,}|<{2,})$")
_REPEATED_MARK = regex.compile(r"([!?])\1+")


def tidied(draft: str, rules: Rules, lexicon: Lexicon) -> str:
    calm = _unshouted(draft, rules, lexicon)
    tidy = replace_templates(_ARROWS_AT_AN_END.sub("", calm), str, _uncluttered)
    kept = [each for each in (*rules.locked_phrases, *promo_codes(draft)) if each in calm]
    return tidy if tidy and all(each in tidy for each in kept) else calm


def _uncluttered(prose: str) -> str:
    prose = _ARROWS_BETWEEN_CLAUSES.sub(lambda gap: ". " if gap[1].isupper() else ": ", prose)
    prose = _REPEATED_MARK.sub(r"\1", prose)
    prose = _SHORT_WORD.sub(lambda word: _SHORTHAND[word[0]], prose)
    return _LOWERED_DATE.sub(lambda date: date[0].capitalize(), prose)


def _unshouted(draft: str, rules: Rules, lexicon: Lexicon) -> str:
    """T5 reads capitals in fragments, and turns BERGEN into BERN and TRAINERS into trainees."""
    if not is_shouted(without_templates(draft)):
        return draft
    kept = {
        *promo_codes(draft),
        *SPELLED_WORD.findall(" ".join(rules.locked_phrases)),
        *ALSO_WORDS,
    }

    def calm(match: regex.Match[str]) -> str:
        word = match[0]
        if word in kept or not word.isupper():
            return word
        if lexicon.is_ordinary(word) and word not in _CALENDAR:
            return word.lower() if match.start() else word.capitalize()
        return word.capitalize() if len(word) > LONGEST_ACRONYM or word in _CALENDAR else word

    return replace_templates(draft, str, lambda prose: SPELLED_WORD.sub(calm, prose))
