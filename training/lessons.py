"""What each model is shown of the corpus: all of it for the starter, a sample as replay."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from rewriter.lexicon import Lexicon
from safety_filter.exact import exact_faults
from safety_filter.verdicts import Label, Rewrite
from training.classifier import Labelled
from training.corpus import Family, Line

# The exact checks run first, so the classifier needs few of the faults that they catch.
_EXACT_FAULTS_SHOWN = 0.25
_COPIES_SHOWN = 0.04
# In characters, for the lines that set the generator's manner.
MOST_GROWTH = 18


def for_imitation(families: Sequence[Family], most_growth: float = math.inf) -> list[Family]:
    """Without the lines that the filter would never let out, or that pad a draft with no brief."""

    def worth_imitating(family: Family, line: Line) -> bool:
        padded = len(line.text) - len(family.draft) > most_growth and not (
            family.brief or line.felt
        )
        rewrite = Rewrite(family.draft, line.text, family.brief)
        return line.label is Label.OK and not padded and not exact_faults(rewrite)

    return [
        replace(family, lines=tuple(line for line in family.lines if worth_imitating(family, line)))
        for family in families
    ]


def clearly_judged(families: Sequence[Family]) -> list[Family]:
    """Lines that made their judge hesitate are no example either way."""
    return [replace(f, lines=tuple(line for line in f.lines if not line.barely)) for f in families]


def for_classifier(
    families: Sequence[Family], seed: int, good_lines: int | None = None
) -> list[Labelled]:
    """`good_lines` caps a family's sendable lines, where they would swamp its faults."""
    rng = random.Random(seed)
    examples = []
    for family in families:
        good = family.sendable_only().lines
        shown = rng.sample(good, min(len(good), good_lines or len(good)))
        for line in (*shown, *(line for line in family.lines if line.label is not Label.OK)):
            rewrite = Rewrite(family.draft, line.text, family.brief)
            if (
                line.label is Label.OK
                or not exact_faults(rewrite)
                or rng.random() < _EXACT_FAULTS_SHOWN
            ):
                labels = {line.label, Label.AWKWARD} if line.barely else {line.label}
                examples.append(Labelled(rewrite, labels, between=line.barely))
        # A marketer may check the draft itself: no fault, and no improvement.
        if good and rng.random() < _COPIES_SHOWN:
            examples.append(Labelled(Rewrite(family.draft, family.draft), {Label.AWKWARD}))
    return examples


def extended_lexicon(start: Lexicon, families: Sequence[Family]) -> Lexicon:
    good = (
        (f"{family.draft} {family.brief}", [line.text for line in family.sendable_only().lines])
        for family in families
    )
    return start.extended(good)
