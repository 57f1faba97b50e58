"""Stand-ins for what a language model cannot spell.

A first-name tag becomes "Anna" and "jalapeño" becomes "jalapeno": ordinary words, which a
pretrained model already knows how to place and copy.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain, count

import regex

from data.spans import EMOJI, render, replace_templates, without_templates

# Every other character is lost or changed by T5's tokenizer.
T5_CHARACTERS = r" -;=-\[\]_a-z|éèàâçîôùûêäöüßáóÉÄÖÜ€£’‘“”–—•°«»®"
_FOREIGN = f"[^{T5_CHARACTERS}]"
FOREIGN_WORD = regex.compile(
    rf"(?V1)(?:(?<!\w)[\w--_]++)?(?:[{_FOREIGN}&&[\p{{L}}\p{{M}}\p{{N}}\p{{Sc}}™©℠№×]][\w--_]*+)+"
    r"|[<~≤≥](?=\p{Sc}?\d)\p{Sc}?\d+"
)
_FOREIGN_MARKS = regex.compile(f"{_FOREIGN}+")
_SPELLINGS = str.maketrans(
    {"⁄": "/", "×": "x", "<": "under ", "≤": "up to ", "≥": "over ", "~": "about "}
    | {"™": "", "©": "", "℠": "", "ø": "o", "Ø": "O", "æ": "ae", "œ": "oe", "ł": "l", "¢": "c"}
)
_MARK_SPELLINGS = {"…": "...", "·": "|", "→": ">", "‑": "-", "−": "-", "ʼ": "'", "´": "'"}

_THINGS = ("Acme", "Nova", "Orion", "Vega", "Atlas", "Luna")
_SYMBOLS = ("•", "*", "»", "«", "°")
_TAG_STAND_INS = [
    (regex.compile(pattern, regex.IGNORECASE), words)
    for pattern, words in [
        (r"city|town|location|region|destination|store|country", ("Denver", "Boston", "Austin")),
        (r"company|product|item|brand|plan|course|event|tier|team|categ|make|model", _THINGS),
        (r"name|first", ("Anna", "Maria", "David", "Laura")),
        (r"date|expir|deadline|renew", ("June 17", "April 23")),
        (r"point|balance|amount|count|total|price|days|num|credit|miles|pts", ("37", "43", "58")),
    ]
]


class Mask:
    """One set of stand-ins, shared by a draft, its brief and its rewrites."""

    def __init__(self, draft: str, brief: str = "") -> None:
        self._plain = FOREIGN_WORD.sub(" ", without_templates(f"{draft} {brief}"))
        self._stand_ins: dict[str, str] = {}
        self._fillings: dict[str, str] = {}
        self._taken: set[str] = set()
        self.draft = self.hide(draft)
        self.brief = self.hide(brief)

    def hide(self, text: str) -> str:
        return " ".join(replace_templates(text, self._hide_template, self._hide_prose).split())

    def reveal(self, text: str) -> str:
        """Put the originals back. Whether all of them came back is for the filter to check."""
        originals = {stand_in: original for original, stand_in in self._stand_ins.items()}
        if not originals:
            return text
        longest_first = sorted(originals, key=len, reverse=True)
        pattern = "|".join(f"({self._pattern(stand_in)})" for stand_in in longest_first)
        return regex.sub(
            pattern, lambda match: originals[longest_first[(match.lastindex or 1) - 1]], text
        )

    def _pattern(self, stand_in: str) -> str:
        """Whole words only, unless the draft itself joins this stand-in to a word."""
        literal = regex.escape(stand_in)
        source = f"{self.draft} {self.brief}"
        for before, after in ((r"(?<!\w)", r"(?!\w)"), (r"(?<!\w)", ""), ("", r"(?!\w)")):
            if regex.search(r"\w", stand_in) and regex.search(before + literal + after, source):
                return f"{before}(?i:{literal}){after}"
        return literal

    def _hide_template(self, template: str) -> str:
        if template not in self._stand_ins:
            rendered = _transliterate(render(template, self._fill))
            reuses_filling = rendered == self._fillings.get(template)
            self._stand_ins[template] = (
                rendered if reuses_filling else self._unused([rendered, *_THINGS], rendered)
            )
        return self._stand_ins[template]

    def _fill(self, tag: str) -> str:
        if tag not in self._fillings:
            words = next((words for kind, words in _TAG_STAND_INS if kind.search(tag)), _THINGS)
            self._fillings[tag] = self._unused(words)
        return self._fillings[tag]

    def _hide_prose(self, prose: str) -> str:
        prose = EMOJI.sub(lambda emoji: self._stand_in(emoji[0], _SYMBOLS), prose)
        prose = FOREIGN_WORD.sub(
            lambda word: self._stand_in(word[0], (_transliterate(word[0]), *_THINGS)), prose
        )
        return _FOREIGN_MARKS.sub(lambda marks: self._hide_marks(marks[0]), prose)

    def _hide_marks(self, marks: str) -> str:
        if not marks.strip():
            return " "
        return self._stand_in(marks, (_MARK_SPELLINGS.get(marks, ""), *_SYMBOLS))

    def _stand_in(self, original: str, choices: Iterable[str]) -> str:
        if original not in self._stand_ins:
            self._stand_ins[original] = self._unused(choices)
        return self._stand_ins[original]

    def _unused(self, choices: Iterable[str], own: str | None = None) -> str:
        spares = (f"Zeta{number}" for number in count(len(self._taken)))
        taken = set(self._stand_ins.values()) if own else self._taken
        choice = next(
            choice
            for choice in chain(choices, spares)
            if choice.strip() and choice not in taken and not self._in_plain_text(choice)
        )
        self._taken.add(choice)
        return choice

    def _in_plain_text(self, choice: str) -> bool:
        edge = r"(?<!\w){}(?!\w)" if regex.search(r"\w", choice) else "{}"
        return bool(regex.search(edge.format(regex.escape(choice)), self._plain, regex.IGNORECASE))


def foreign_words(text: str) -> Counter[str]:
    return Counter(FOREIGN_WORD.findall(EMOJI.sub(" ", without_templates(text))))


def _transliterate(text: str) -> str:
    spelled = unicodedata.normalize("NFKD", text.translate(_SPELLINGS)).translate(_SPELLINGS)
    return _FOREIGN_MARKS.sub("", regex.sub(r"(?![€£])\p{Sc}", "$", spelled))
