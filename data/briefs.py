"""The part of a brief that the models read."""

from textwrap import wrap

import regex

from data.text import words

# The models were trained on briefs of one to three sentences.
EXCERPT_CHARACTERS = 320


def sentences(text: str) -> list[str]:
    parts = regex.split(r"""(?i)(?<!\b(?:excl|incl|dr|mrs?|ms|no)\.)(?<=[.!?]["”]?)\s+|\n""", text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def excerpt(brief: str, line: str) -> str:
    """A short brief whole; of a long one, the sentences that bear most on the line."""
    brief = brief.strip()
    if len(brief) <= EXCERPT_CHARACTERS:
        return " ".join(brief.split())
    pieces = [piece for part in sentences(brief) for piece in wrap(part, EXCERPT_CHARACTERS)]
    topic = {word for word in words(line) if len(word) > 3 or word.isdigit()}

    def relevance(index: int) -> int:
        has_figure = bool(regex.search(r"\d", pieces[index]))
        return len(topic.intersection(words(pieces[index]))) + has_figure

    chosen, room = [], EXCERPT_CHARACTERS
    for index in sorted(range(len(pieces)), key=relevance, reverse=True):
        if 0 < len(pieces[index]) <= room:
            chosen.append(index)
            room -= len(pieces[index]) + 1
    return " ".join(pieces[index] for index in sorted(chosen))
