"""One contract for every engine, on the shipped generator."""

import numpy as np
import pytest
import torch

from data.base_models import Pretrained
from data.emotions import Emotion
from data.masking import T5_CHARACTERS
from data.settings import Settings
from rewriter import beams
from rewriter.bundle import Bundle
from rewriter.engines import ROOT
from rewriter.engines.cpu import OnnxEngine
from rewriter.engines.gpu import FixedShapeEngine
from rewriter.engines.t5 import merged_generator
from rewriter.engines.tree import HIDDEN, Tree
from rewriter.prompts import END, SENDABLE, Prompter, Shape, Style
from safety_filter.runtime import Runtime

ADAPTER = Bundle.starter(Settings()).generator
DRAFT = "Save 20% on garden chairs through Friday"
STYLES = [
    Style((Emotion.CURIOSITY,), Shape.REWORD),
    Style((Emotion.CURIOSITY,), Shape.HOOK),
    Style((Emotion.REGRET, Emotion.URGENCY), Shape.REWORD),
]
ENGINES = {
    # int8 moves single tokens a little; a wrong conversion moves all of them by whole units.
    "cpu": (lambda adapter, cache: OnnxEngine(adapter, Runtime(cache)), 0.3),
    "gpu": (
        lambda adapter, _: FixedShapeEngine(
            adapter, "cuda" if torch.cuda.is_available() else "cpu"
        ),
        0.1 if torch.cuda.is_available() else 1e-4,
    ),
}


@pytest.fixture(scope="module")
def prompter():
    return Prompter(Pretrained.under(ADAPTER).folder())


def error_against_transformers(engine, adapter, prompter, width, most_tokens, repeats, **more):
    source = prompter.ids(prompter.source(DRAFT))
    marks = beams.Marks(*prompter.ids(["<pad>", END, SENDABLE]), len(prompter))
    prefixes = [prompter.ids(style.tokens) for style in STYLES]
    prefixes.append(prompter.ids(prompter.target(STYLES[0], "Need chairs? " * repeats))[:-1])
    found = beams.search(engine.begin(source), marks, prefixes, width, most_tokens, **more)
    model, errors = merged_generator(adapter), []
    for line in found:
        with torch.no_grad():
            odds = model(torch.tensor([source]), labels=torch.tensor([line.tokens])).logits[0]
        expected = odds.log_softmax(-1)[range(len(line.tokens)), line.tokens]
        errors.append(np.abs(expected.numpy() - line.odds).mean())
    return found, max(errors)


@pytest.mark.parametrize("name", ENGINES)
def test_every_line_found_scores_as_in_transformers(name, prompter):
    make, tolerance = ENGINES[name]
    engine = make(ADAPTER, Settings().cache)
    found, error = error_against_transformers(engine, ADAPTER, prompter, 3, 30, repeats=1)
    assert error < tolerance
    assert {line.prefix for line in found} == {0, 1, 2, 3}
    assert "garden chair" in prompter.text(prompter.tokens(list(found[0].tokens))).lower()


def test_only_the_starts_that_are_kept_are_finished_and_they_score_alike(prompter):
    make, tolerance = ENGINES["cpu"]
    kept = []

    def keep(lines):
        kept[:] = [x for x in lines if x.prefix < 2][-3:] if len(lines[0].tokens) == 5 else lines
        return kept

    engine, narrowing = make(ADAPTER, Settings().cache), beams.Narrowing(5, keep)
    found, error = error_against_transformers(
        engine, ADAPTER, prompter, 4, 30, repeats=1, narrowing=narrowing
    )
    assert error < tolerance
    assert sorted(x.tokens[:5] for x in found) == sorted(x.tokens for x in kept)
    assert len(found) == 3


@pytest.mark.parametrize("name", ENGINES)
def test_the_original_t5_layout_with_its_tied_output_scores_alike(name, tiny_settings, prompter):
    make, tolerance = ENGINES[name]
    adapter = Bundle.starter(tiny_settings).generator
    engine = make(adapter, tiny_settings.cache)
    assert error_against_transformers(engine, adapter, prompter, 2, 5, repeats=50)[1] < tolerance


def test_the_gpu_engine_keeps_its_lines_when_its_memory_grows(tiny_settings):
    engine = FixedShapeEngine(Bundle.starter(tiny_settings).generator, "cpu")

    def first_line(rows):
        decoding, parents = engine.begin([5, 6, 1]), np.full(rows, ROOT)
        for step in range(12):
            odds = decoding.step(parents, np.arange(rows) + step, np.ones((rows, 1), int))
            parents = np.arange(rows)
        return odds.of_likeliest[0]

    assert first_line(70) == pytest.approx(first_line(1), abs=1e-4)


def test_an_abandoned_lines_slots_are_used_again():
    tree = Tree(4)
    tree.grow(np.array([ROOT, ROOT]))
    distances, slots = tree.grow(np.array([1, 1]))
    assert distances.tolist() == [[HIDDEN, 1, HIDDEN, HIDDEN]] * 2
    assert slots.tolist() == [0, 2]


def test_t5_can_spell_every_character_that_is_left_unmasked(prompter):
    import regex

    characters = regex.findall(f"[{T5_CHARACTERS}]", "".join(map(chr, range(0x2100))))
    text = " ".join(f"a{character}a" for character in characters)
    assert prompter.text(prompter.tokens(prompter.ids(prompter.source(text)))) == f"Rewrite: {text}"
