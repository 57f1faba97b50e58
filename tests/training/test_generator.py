import pytest
import torch
from transformers import T5ForConditionalGeneration

from data.emotions import Emotion
from rewriter.engines.t5 import merged_generator
from rewriter.prompts import Prompter
from safety_filter.runtime.adapters import load_base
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


def test_a_large_family_is_cut_to_whole_lines_that_bound_a_batchs_memory(tiny_recipe):
    prompter = Prompter(tiny_recipe.generator.folder())
    row = pack(Family(FAMILY.draft, FAMILY.lines * 500), prompter, judged=True)
    assert 200 < sum(map(len, row.targets)) <= 240
    assert row.targets[:2] == pack(FAMILY, prompter, judged=True).targets
    assert len(row.targets) == len(row.sendable) == len(row.felt)


def scored(adapter, base):
    row = pack(FAMILY, Prompter(base.folder()), judged=True)
    with torch.no_grad():
        return token_log_probabilities(merged_generator(adapter), [row])[0]


def test_judged_lines_teach_a_preference_and_a_verdict(tiny_recipe, tmp_path):
    train_generator(tiny_recipe.generator, tmp_path, Schedule(1e-2, 1, epochs=120), [], [FAMILY])
    good, bad = scored(tmp_path, tiny_recipe.generator)
    assert good[:-1].mean() > bad[:-1].mean() + 1
    # Each is scored on its own verdict, "yes" and "no"; by chance either would be near -10.
    assert min(good[-1], bad[-1]) > -7


def test_a_preferred_line_gains_on_its_rival(tiny_recipe, tmp_path):
    gaps = []
    for epochs in (1, 40):
        schedule = Schedule(1e-9 if epochs == 1 else 1e-2, 1, epochs)
        train_generator(tiny_recipe.generator, tmp_path, schedule, [], preferred=[FAMILY])
        good, bad = scored(tmp_path, tiny_recipe.generator)
        gaps.append(good[:-1].sum() - bad[:-1].sum())
    assert gaps[1] > gaps[0] + 10


def test_training_stops_when_its_time_is_up(tiny_recipe, tmp_path):
    schedule = Schedule(1e-3, 1, epochs=1000, seconds=1e-6)
    assert train_generator(tiny_recipe.generator, tmp_path, schedule, [FAMILY]).examples_seen == 1
