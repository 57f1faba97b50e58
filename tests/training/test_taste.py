from types import SimpleNamespace

import pytest

from data.emotions import Emotion
from training.corpus import Family, Line
from training.taste import in_best_form, to_taste


def liking(mark, weight):
    def scores(lines):
        return [weight * (mark in line) for line in lines]

    return SimpleNamespace(scores=scores, rough_scores=scores)


@pytest.mark.parametrize(("weight", "first"), [(1, "Boots are in!"), (0.1, "Boots are in")])
def test_a_line_is_exclaimed_only_for_readers_who_clearly_like_it(weight, first):
    lines = [Line("Boots are in"), Line("Seen our boots?"), Line("Look! New boots")]
    formed = [line.text for line, _ in in_best_form(lines, liking("!", weight))]
    assert formed == [first, "Seen our boots?", "Look! New boots"]


def test_a_notice_is_never_exclaimed():
    notice = Line("Please note: our hours change", emotions=(Emotion.ATTENTION,))
    assert in_best_form([notice], liking("!", 5)) == [(notice, 0)]


def test_the_lines_kept_are_those_that_gain_on_their_own_draft():
    dull = tuple(Line(f"Hats, take {number}") for number in range(4))
    families = [
        Family("Seen our hats?", (Line("Want a hat?"), *dull)),
        Family("Boots are in", (Line("New boots"), Line("Need boots?"))),
    ]
    kept = to_taste(families, liking("?", 1), 1)
    assert kept == [Family("Boots are in", (Line("Need boots?"),))]


def test_the_whole_ranker_has_the_last_word_on_the_shortlist():
    ranker = SimpleNamespace(scores=liking("New", 1).scores, rough_scores=liking("?", 1).scores)
    lines = (Line("Got boots?"), Line("New boots?"), Line("Boots for you"))
    assert to_taste([Family("Boots", lines)], ranker, 1) == [Family("Boots", lines[1:2])]


def test_no_families_give_none():
    assert to_taste([], liking("?", 1), 1) == []
