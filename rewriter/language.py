"""Telling English drafts from those that the models cannot read."""

from functools import cache

import regex
from lingua import Language, LanguageDetector, LanguageDetectorBuilder

from data.spans import without_templates
from data.text import words
from rewriter.lexicon import Lexicon

_OTHERS = "SPANISH FRENCH GERMAN ITALIAN PORTUGUESE DUTCH SWEDISH DANISH POLISH TURKISH FINNISH"
_OTHERS += " CZECH ROMANIAN HUNGARIAN INDONESIAN VIETNAMESE"
# Brand names and dishes make English drafts look foreign, so another language must win by far,
# unless few of the words are everyday English.
_MARGIN, _MARGIN_IF_UNFAMILIAR = 100, 4


def is_english(draft: str, lexicon: Lexicon) -> bool:
    text = without_templates(draft)
    letters = regex.findall(r"\p{L}", text)
    if len(regex.findall(r"\p{Latin}", text)) <= len(letters) / 2:
        return False
    odds = {
        each.language: each.value for each in _detector().compute_language_confidence_values(text)
    }
    familiar = [word in lexicon.ordinary for word in words(text) if word.isalpha()]
    margin = _MARGIN if 3 * sum(familiar) > len(familiar) else _MARGIN_IF_UNFAMILIAR
    return max(odds.values()) <= margin * odds[Language.ENGLISH]


@cache
def _detector() -> LanguageDetector:
    others = map(Language.from_str, _OTHERS.split())
    return LanguageDetectorBuilder.from_languages(Language.ENGLISH, *others).build()
