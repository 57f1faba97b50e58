"""What a suggestion changed, in words."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

import regex

from data.spans import TAG

_TOKEN = regex.compile(rf"(?:(?x:{TAG.pattern})|\S)+")
_EDGES = '.,:;!?()"“” '


def describe_changes(draft: str, line: str) -> list[str]:
    before, after = ([match[0] for match in _TOKEN.finditer(text)] for text in (draft, line))
    changes = [
        *(f"adds '{phrase}'" for phrase in _missing_from(after, before)),
        *(f"leaves out '{phrase}'" for phrase in _missing_from(before, after)),
    ]
    old, new = [_key(token) for token in before], [_key(token) for token in after]
    in_order = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    if in_order < len(set(old) & set(new)) or not changes:
        changes.append("changes the order")
    return changes


def _missing_from(tokens: list[str], others: list[str]) -> Iterator[str]:
    known = {"", *map(_key, others)}
    for is_known, run in groupby(tokens, key=lambda token: _key(token) in known):
        if not is_known:
            yield " ".join(run).strip(_EDGES)


def _key(token: str) -> str:
    return token.strip(_EDGES).lower()
