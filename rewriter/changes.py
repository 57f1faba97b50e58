"""What a suggestion changed, in words."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

import regex

from data.spans import TAG
from rewriter.gist import SMALL_WORDS

_TOKEN = regex.compile(rf"(?:(?x:{TAG.pattern})|\S)+")
_EDGES = '.,:;!?()"“” '


def describe_changes(draft: str, line: str) -> list[str]:
    before, after = ([match[0] for match in _TOKEN.finditer(text)] for text in (draft, line))
    changes = [
        f"{verb} {', '.join(phrases)}"
        for verb, phrases in (
            ("adds", list(_missing_from(after, before))),
            ("leaves out", list(_missing_from(before, after))),
        )
        if phrases
    ]
    old, new = [_key(token) for token in before], [_key(token) for token in after]
    in_order = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    if in_order < len(set(old) & set(new)):
        changes.append("changes the order")
    return changes or ["changes small words"]


def _missing_from(tokens: list[str], others: list[str]) -> Iterator[str]:
    """Quoted runs of words that the other line lacks. Small words join a run but make none."""
    shared = set(map(_key, others))
    for is_shared, group in groupby(tokens, key=lambda t: _key(t) in shared - SMALL_WORDS):
        run = list(group)
        new = [index for index, token in enumerate(run) if _key(token) not in {"", *shared}]
        if not is_shared and any(_key(run[index]) not in SMALL_WORDS for index in new):
            yield f"'{' '.join(run[new[0] : new[-1] + 1]).strip(_EDGES)}'"


def _key(token: str) -> str:
    return token.strip(_EDGES).lower()
