"""Features of a line that have names, and how far tuning moved each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import regex

from data.estimates import Estimate, ratio
from data.spans import EMOJI, without_templates
from data.text import visible_length

Suggestions = Mapping[str, list[str]]


def _has(pattern: str) -> Callable[[str], float]:
    compiled = regex.compile(pattern)
    return lambda line: float(bool(compiled.search(without_templates(line))))


FEATURES: dict[str, Callable[[str], float]] = {
    "you": _has(r"(?i)\byou(?:rs?|rself)?\b"),
    "we": _has(r"(?i)\b(?:we|our|us|let['’]s)\b"),
    "question": _has(r"\?"),
    "exclamation": _has("!"),
    "colon": _has(": "),
    "number": _has(r"\d"),
    "emoji": _has(EMOJI.pattern),
    "long": lambda line: float(visible_length(line) > 50),
    "hurry": _has(r"(?i)\b(?:hurry|now|don['’]t (?:miss|wait|delay)|last chance|quick)\b"),
    "reward": _has(r"(?i)\b(?:enjoy|treat|lucky?|yours|reward\w*)\b"),
    "news": _has(r"(?i)\b(?:just in|heads up|reminder|news|announc\w+)\b"),
    "invitation": _has(r"(?i)\b(?:invit\w+|join|come|discover|meet|explore)\b"),
}


@dataclass(frozen=True)
class Shift:
    name: str
    change: Estimate | None
    """From the starter's suggestions to the tuned model's, for the same drafts."""
    examples: list[str]


def shift(
    before: Suggestions, after: Suggestions, measure: Callable[[str], float]
) -> Estimate | None:
    changes = [
        np.mean(list(map(measure, after[draft]))) - np.mean(list(map(measure, before[draft])))
        for draft in before
        if before[draft] and after[draft]
    ]
    return ratio(np.arange(len(changes)), np.array(changes))


def named_shifts(before: Suggestions, after: Suggestions) -> list[Shift]:
    def examples(measure: Callable[[str], float]) -> list[str]:
        lines = (line for found in (after, before) for each in found.values() for line in each[:2])
        return list(dict.fromkeys(filter(measure, lines)))[:3]

    shifts = [Shift(n, shift(before, after, f), examples(f)) for n, f in FEATURES.items()]
    return largest_first(shifts)


def largest_first(shifts: list[Shift]) -> list[Shift]:
    measured = [(each.change.value, each) for each in shifts if each.change]
    return [each for _, each in sorted(measured, key=lambda pair: -pair[0])]
