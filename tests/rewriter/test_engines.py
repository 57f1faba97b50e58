"""One contract for every engine, on the shipped generator."""

import numpy as np
import pytest

from data.base_models import Pretrained
from data.emotions import Emotion
from data.masking import T5_CHARACTERS
from data.settings import Settings
from rewriter.bundle import Bundle
from rewriter.engines.ct2 import CTranslate2Engine
from rewriter.engines.reference import TransformersEngine
from rewriter.prompts import EMOTION_TOKENS, END, Prompter, Shape, Style

ADAPTER = Bundle.starter(Settings()).generator
DRAFT = "Save 20% on garden chairs through Friday"
STYLES = [
    Style((Emotion.CURIOSITY,), Shape.REWORD),
    Style((Emotion.REGRET, Emotion.URGENCY), Shape.REWORD),
]


@pytest.fixture(scope="module")
def prompter():
    return Prompter(Pretrained.under(ADAPTER).folder())


@pytest.fixture(scope="module")
def reference():
    return TransformersEngine(ADAPTER)


@pytest.fixture(scope="module", params=["transformers", "ctranslate2"])
def subject(request, reference):
    return (
        reference
        if request.param == "transformers"
        else CTranslate2Engine(ADAPTER, Settings().cache)
    )


def test_scores_agree_with_transformers(subject, reference, prompter):
    lines = ["Need garden chairs? Save 20% through Friday", "Don't miss 20% off garden chairs"]
    targets = [prompter.target(style, line) for style, line in zip(STYLES, lines, strict=True)]
    ours, theirs = (
        np.concatenate(each.log_probabilities(prompter.source(DRAFT), targets))
        for each in (subject, reference)
    )
    # int8 moves single tokens a little; a wrong conversion moves all of them by whole units.
    assert np.abs(ours - theirs).mean() < 0.1


def test_the_lines_found_are_ones_that_transformers_finds_likely(subject, reference, prompter):
    source, prefixes = prompter.source(DRAFT), [style.tokens for style in STYLES]
    found, expected = (each.continuations(source, prefixes, 3, 30) for each in (subject, reference))
    for prefix, lines, best in zip(prefixes, found, expected, strict=True):
        tokens, score = lines[0]
        [rescored] = reference.log_probabilities(source, [[*prefix, *tokens, END]])
        assert score == pytest.approx(sum(rescored[len(prefix) :]), abs=0.7)
        assert score == pytest.approx(best[0][1], abs=1)


def test_the_first_token_is_an_emotion(subject, prompter):
    assert set(subject.first_tokens(prompter.source(DRAFT), 5)) <= set(EMOTION_TOKENS.values())


def test_t5_can_spell_every_character_that_is_left_unmasked(prompter):
    import regex

    characters = regex.findall(f"[{T5_CHARACTERS}]", "".join(map(chr, range(0x2100))))
    text = " ".join(f"a{character}a" for character in characters)
    assert prompter.text(prompter.tokens(prompter.ids(prompter.source(text)))) == f"Rewrite: {text}"
