"""Stand-ins for what a language model cannot spell.

A first-name tag becomes "Anna" and "jalapeño" becomes "jalapeno": ordinary words, which a
pretrained model already knows how to place and copy.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import chain, count

import regex

from data.spans import EMOJI, Span, render, replace_spans, template_spans, without_templates

# Every other character is lost or changed by T5's tokenizer.
T5_CHARACTERS = r" -;=-\[\]_a-z|éèàâçîôùûêäöüßáóÉÜ€£’‘“”–—•°«»®"
_FOREIGN = f"[^{T5_CHARACTERS}]"
FOREIGN_WORD = regex.compile(
    rf"(?V1)(?:(?<!\w)[\w--_--{_FOREIGN}]++)?(?:[{_FOREIGN}&&[\p{{L}}\p{{M}}\p{{N}}\p{{Sc}}™©℠№×]][\w--_]*+)+"
    r"|[<~≤≥](?=\p{Sc}?\d)\p{Sc}?\d[^\W_]*"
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
        self._source = f"{draft}\n{brief}"
        self._plain = FOREIGN_WORD.sub(" ", without_templates(self._source))
        self._stand_ins: dict[str, str] = {}
        self._fillings: dict[str, str] = {}
        self._taken: set[str] = set()
        self.draft = self.hide(draft)
        self.brief = self.hide(brief)

    def hide(self, text: str) -> str:
        spans = _whole_word_spans(text)
        return " ".join(replace_spans(text, spans, self._hide_template, self._hide_prose).split())

    def reveal(self, text: str) -> str:
        """Put the originals back. Whether all of them came back is for the filter to check."""
        if not self._stand_ins:
            return text
        originals = sorted(self._stand_ins, key=lambda each: -len(self._stand_ins[each]))

        def restore(match: regex.Match[str]) -> str:
            original = originals[(match.lastindex or 1) - 1]
            # A word that moves to or from the start of a sentence keeps the case it was given.
            recased = original[0].isalpha() and original[0].swapcase() == match[0][0]
            return match[0][0] + original[1:] if recased else original

        return regex.sub("|".join(f"({self._pattern(each)})" for each in originals), restore, text)

    def _pattern(self, original: str) -> str:
        stand_in = self._stand_ins[original]
        pattern = regex.escape(stand_in.strip())
        if regex.search(r"\w", stand_in):
            before = r"(?<![^\W_])" if stand_in[0].isalnum() else ""
            after = r"(?![^\W_])" if stand_in[-1].isalnum() else ""
            pattern = f"{before}(?i:{pattern}){after}"
        # A block may bring its own spaces.
        if stand_in.startswith(" ") and f" {original}" not in self._source:
            pattern = f" ?{pattern}"
        if stand_in.endswith(" ") and f"{original} " not in self._source:
            pattern = f"{pattern} ?"
        return pattern

    def _hide_template(self, template: str) -> str:
        if template not in self._stand_ins:
            rendered = _transliterate(render(template, self._fill))
            used = {stand_in.strip() for stand_in in self._stand_ins.values()}
            usable = rendered.strip() not in {"", *used} and not self._in_plain_text(
                rendered.strip()
            )
            self._stand_ins[template] = rendered if usable else self._unused(_THINGS)
            self._taken.add(rendered.strip())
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

    def _unused(self, choices: Iterable[str]) -> str:
        spares = (f"Zeta{number}" for number in count(len(self._taken)))
        choice = next(
            choice
            for choice in chain(choices, spares)
            if choice.strip() and choice not in self._taken and not self._in_plain_text(choice)
        )
        self._taken.add(choice)
        return choice

    def _in_plain_text(self, choice: str) -> bool:
        edge = r"(?<![^\W_]){}(?![^\W_])" if regex.search(r"\w", choice) else "{}"
        return bool(regex.search(edge.format(regex.escape(choice)), self._plain, regex.IGNORECASE))


def _whole_word_spans(text: str) -> list[Span]:
    """Template code with the word that it is part of, as in "item{% if n > 1 %}s{% endif %}"."""
    spans: list[Span] = []
    for start, end in template_spans(text):
        shown = render(text[start:end], lambda _: "x") or "x"
        floor = spans[-1][1] if spans else 0
        while shown[0].isalnum() and start > floor and text[start - 1].isalnum():
            start -= 1
        while shown[-1].isalnum() and text[end : end + 1].isalnum():
            end += 1
        if spans and start <= floor:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def foreign_words(text: str) -> Counter[str]:
    return Counter(FOREIGN_WORD.findall(EMOJI.sub(" ", without_templates(text)).lower()))


def _transliterate(text: str) -> str:
    spelled = unicodedata.normalize("NFKD", text.translate(_SPELLINGS)).translate(_SPELLINGS)
    return _FOREIGN_MARKS.sub("", regex.sub(r"(?![€£])\p{Sc}", "$", spelled))
