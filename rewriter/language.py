"""Telling English drafts from those that the models cannot read."""

from functools import cache

import regex
from lingua import Language, LanguageDetector, LanguageDetectorBuilder

from data.spans import without_templates
from data.text import words
from rewriter.lexicon import Lexicon

_OTHERS = "SPANISH FRENCH GERMAN ITALIAN PORTUGUESE DUTCH SWEDISH DANISH POLISH TURKISH FINNISH"
_OTHERS += " CZECH ROMANIAN HUNGARIAN INDONESIAN VIETNAMESE"
# Names and dishes make English drafts look foreign to the detector, so it is asked only about
# drafts with few everyday English words, and must be this many times surer of another language.
_MARGIN = 4


def is_english(draft: str, lexicon: Lexicon) -> bool:
    text = without_templates(draft)
    letters = regex.findall(r"\p{L}", text)
    if len(regex.findall(r"\p{Latin}", text)) <= len(letters) / 2:
        return False
    unnamed = regex.findall(r"\b\p{Ll}{3,}\b", text) or words(text)
    familiar = [word in lexicon.ordinary for word in unnamed]
    if 2 * sum(familiar) > len(familiar):
        return True
    odds = _detector().compute_language_confidence_values(text)
    english = next(each.value for each in odds if each.language == Language.ENGLISH)
    return odds[0].value <= _MARGIN * english


@cache
def _detector() -> LanguageDetector:
    others = map(Language.from_str, _OTHERS.split())
    return LanguageDetectorBuilder.from_languages(Language.ENGLISH, *others).build()
