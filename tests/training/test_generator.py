import pytest
import torch
from transformers import T5ForConditionalGeneration

from data.emotions import Emotion
from rewriter.engines.reference import TransformersEngine
from rewriter.prompts import Prompter, Style
from safety_filter.adapters import load_base
from safety_filter.verdicts import Label
from training.corpus import Family, Line
from training.generator import pack, token_log_probabilities, train_generator
from training.loop import Schedule

LUCK = (Emotion.LUCK,)
GOOD, BAD = "Lucky you: boots", "Hats are over there"
FAMILY = Family("Boots are in", (Line(GOOD, Label.OK, LUCK), Line(BAD, Label.BROKEN, LUCK)))


def test_a_packed_line_scores_as_it_would_alone(tiny_recipe):
    model = load_base(T5ForConditionalGeneration, tiny_recipe.generator)
    prompter = Prompter(tiny_recipe.generator.folder())
    longer = Family("A much longer draft, which pads the other one", FAMILY.lines * 2)
    rows = [pack(family, prompter, judged=True) for family in (FAMILY, longer)]
    packed = token_log_probabilities(model, rows)[0][1].mean()
    alone = model(
        input_ids=torch.tensor([rows[0].source]), labels=torch.tensor([rows[0].targets[1]])
    )
    assert packed.item() == pytest.approx(-alone.loss.item(), abs=1e-4)


def test_judged_lines_teach_a_preference_and_a_verdict(tiny_recipe, tmp_path):
    train_generator(tiny_recipe.generator, tmp_path, Schedule(1e-2, 1, epochs=120), [], [FAMILY])
    prompter = Prompter(tiny_recipe.generator.folder())
    targets = [prompter.target(Style.of(FAMILY.draft, line, LUCK), line) for line in (GOOD, BAD)]
    good, bad = TransformersEngine(tmp_path).log_probabilities(
        prompter.source(FAMILY.draft), targets
    )
    assert sum(good[:-1]) / len(good) > sum(bad[:-1]) / len(bad) + 1
    assert good[-1] > bad[-1] + 1


def test_training_stops_when_its_time_is_up(tiny_recipe, tmp_path):
    schedule = Schedule(1e-3, 1, epochs=1000, seconds=1e-6)
    assert train_generator(tiny_recipe.generator, tmp_path, schedule, [FAMILY]).examples_seen == 1
