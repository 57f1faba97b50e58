"""What a rewrite adds to its draft and takes from it, as features for a linear model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex

from data.emotions import Emotion
from data.ngrams import marked_words
from data.text import is_draft_with_hook
from rewriter.gist import lost_words, stem

_INNER_NAME = regex.compile(r"(?<=\w )\p{Lu}\w+")


class Edit:
    def __init__(self, draft: str, line: str) -> None:
        """Both are masked."""
        self._draft, self._line = draft, line
        self._before, self._after = marked_words(draft), marked_words(line)
        self._added, self._cut = _new(self._before, self._after), _new(self._after, self._before)
        self._joins = _new_pairs(self._before, self._after)

    def features(self) -> Iterator[str]:
        yield from self.features_of_a_start()
        yield from self._losses()
        yield from (f"long {n}" for n in range(len(self._draft) // 10))
        yield from (f"grows {n}" for n in range(-2, (len(self._line) - len(self._draft)) // 4))

    def features_of_a_start(self) -> Iterator[str]:
        """Those that an unfinished line has too."""
        yield from self._additions()
        # The first words that it adds, beside each of the draft's: does the hook suit the email?
        hook = " ".join([word for word in self._added if word[0].isalpha()][:2])
        yield from (f"{hook}|{word}" for word in dict.fromkeys(map(stem, self._before)))
        yield f"{hook}|^{self._before[1]}"

    def features_for(self, emotion: Emotion) -> Iterator[str]:
        yield emotion
        yield from (f"{emotion} {feature}" for feature in self._additions())

    def _additions(self) -> Iterator[str]:
        yield "bias"
        yield from (f"+{each}" for each in self._added + self._joins)
        yield " ".join(self._after[:3])
        yield f"joins {min(len(self._joins), 10)}"

    def _losses(self) -> Iterator[str]:
        lost = lost_words(self._draft, self._line)
        yield from (f"-{each}" for each in self._cut + _new_pairs(self._after, self._before))
        yield from (f"-*{word[-3:]}" for word in self._cut if len(word) > 4)
        yield from (f"lost {number}" for number in range(len(lost)))
        yield from (
            f"lost at {min(3, self._before.index(w))}" for w in self._cut if stem(w) in lost
        )
        yield from (
            "lost name" for w in _INNER_NAME.findall(self._draft) if stem(w.lower()) in lost
        )
        stems = set(map(stem, self._before))
        for word in self._after:
            if word not in self._before and stem(word) in stems:
                yield "inflects"
                yield f"inflects {word.removeprefix(stem(word))}"
        if is_draft_with_hook(self._draft, self._line):
            yield "whole"


def _new(before: Sequence[str], after: Sequence[str]) -> list[str]:
    known = set(map(stem, before))
    return [word for word in after if stem(word) not in known]


def _new_pairs(before: Sequence[str], after: Sequence[str]) -> list[str]:
    known = set(pairwise(before))
    return [" ".join(pair) for pair in pairwise(after) if pair not in known]
