"""The words that a rewrite may bring in, which keeps "flights" out of a hotel offer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import regex
from pydantic import BaseModel, field_serializer

from data.text import words
from rewriter.gist import stem

_FILE = "lexicon.json"
_MIN_FAMILIES = 2


class Lexicon(BaseModel):
    additions: frozenset[str] = frozenset()
    ordinary: frozenset[str] = frozenset()
    """Words that are usually in lower case, as names are not."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _FILE).read_bytes())

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")

    def extended(self, families: Iterable[tuple[str, Sequence[str]]]) -> "Lexicon":
        """With what is learned from sources and their good rewrites."""
        added: Counter[str] = Counter()
        spelled: Counter[str] = Counter()
        for source, lines in families:
            added.update(set(words(" ".join(lines))) - set(words(source)))
            spelled.update(set(regex.findall(r"(?<=[\p{L},] )\p{L}+", "\n".join([source, *lines]))))
        return Lexicon(
            additions=self.additions | {word for word, n in added.items() if n >= _MIN_FAMILIES},
            ordinary=self.ordinary
            | {
                word for word, n in spelled.items() if word.islower() and n >= spelled[word.title()]
            },
        )

    def is_ordinary(self, word: str) -> bool:
        bare = regex.split("['’]", word.lower())[0]
        return not self.ordinary.isdisjoint({bare, f"{bare}s", bare.removesuffix("s")})

    def mid_sentence(self, text: str) -> str:
        """With its first word in lower case, unless that is a name, "I" or in capitals."""
        first = regex.match(r"(?!I\b)\p{Lu}[\p{Ll}'’]*\b", text)
        return text[0].lower() + text[1:] if first and self.is_ordinary(first[0]) else text

    def strangers(self, source: str, line: str) -> list[str]:
        """Words of the line that are neither a form of one in the source nor known additions."""
        stems = {stem(word) for word in words(source)}
        return [
            word
            for word in words(line)
            if word.isalpha() and word not in self.additions and stem(word) not in stems
        ]

    @field_serializer("additions", "ordinary")
    def _in_order(self, entries: frozenset[str]) -> list[str]:
        return sorted(entries)
