"""The part of a brief that the models read."""

from textwrap import wrap

import regex

from data.text import words

# The models were trained on briefs of one to three sentences.
EXCERPT_CHARACTERS = 320


def excerpt(brief: str, line: str) -> str:
    """A short brief whole; of a long one, the sentences that bear most on the line."""
    brief = brief.strip()
    if len(brief) <= EXCERPT_CHARACTERS:
        return " ".join(brief.split())
    parts = regex.split(r"(?<=[.!?])\s+|\n", brief)
    sentences = [
        piece for part in parts for piece in wrap(" ".join(part.split()), EXCERPT_CHARACTERS)
    ]
    topic = {word for word in words(line) if len(word) > 3 or word.isdigit()}

    def relevance(index: int) -> int:
        has_figure = bool(regex.search(r"\d", sentences[index]))
        return len(topic.intersection(words(sentences[index]))) + has_figure

    chosen, room = [], EXCERPT_CHARACTERS
    for index in sorted(range(len(sentences)), key=relevance, reverse=True):
        if 0 < len(sentences[index]) <= room:
            chosen.append(index)
            room -= len(sentences[index]) + 1
    return " ".join(sentences[index] for index in sorted(chosen))
