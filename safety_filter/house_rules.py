"""Holding a line to the marketer's own rules."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from data.rules import EmojiPolicy, Rules
from data.spans import EMOJI, TAG
from data.text import visible_length
from safety_filter.verdicts import Rewrite


@lru_cache(maxsize=4096)
def phrase_pattern(phrase: str) -> regex.Pattern[str]:
    """The phrase as whole words, in any letter case and with either apostrophe."""
    body = regex.sub(r"['’]", "['’]", r"\s+".join(map(regex.escape, phrase.split())))
    before = r"(?<!\w)" if phrase[0].isalnum() else ""
    after = r"(?!\w)" if phrase[-1].isalnum() else ""
    return regex.compile(before + body + after, regex.IGNORECASE)


def rule_faults(rewrite: Rewrite, rules: Rules) -> Iterator[str]:
    line = rewrite.line
    if rules.max_length and (length := visible_length(line)) > rules.max_length:
        yield f"is {length} characters long, over the limit of {rules.max_length}"
    for phrase in rules.locked_phrases:
        pattern = phrase_pattern(phrase)
        drafted = pattern.search(rewrite.draft)
        if drafted and not {phrase, drafted[0]}.intersection(pattern.findall(line)):
            yield f"drops or changes the locked phrase '{phrase}'"
    for word in rules.banned_words:
        if phrase_pattern(word).search(TAG.sub(" ", line)):
            yield f"uses the banned word '{word}'"
    if rules.emoji is EmojiPolicy.NONE and EMOJI.search(line):
        yield "uses emoji"
