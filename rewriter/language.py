"""Telling English drafts from those that the models cannot read."""

from functools import cache

import regex
from lingua import Language, LanguageDetector, LanguageDetectorBuilder

from data.spans import without_templates

_OTHERS = "SPANISH FRENCH GERMAN ITALIAN PORTUGUESE DUTCH SWEDISH DANISH POLISH TURKISH FINNISH"
_OTHERS += " CZECH ROMANIAN HUNGARIAN INDONESIAN VIETNAMESE"
# Brand names and dishes make English drafts look foreign, so another language must win by far.
_MARGIN = 12


def is_english(draft: str) -> bool:
    text = without_templates(draft)
    letters = regex.findall(r"\p{L}", text)
    if len(regex.findall(r"\p{Latin}", text)) <= len(letters) / 2:
        return False
    odds = {
        each.language: each.value for each in _detector().compute_language_confidence_values(text)
    }
    return max(odds.values()) <= _MARGIN * odds[Language.ENGLISH]


@cache
def _detector() -> LanguageDetector:
    others = map(Language.from_str, _OTHERS.split())
    return LanguageDetectorBuilder.from_languages(Language.ENGLISH, *others).build()
