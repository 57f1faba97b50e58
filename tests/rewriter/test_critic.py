"""The shipped critic, and the choice of starts."""

import shutil

import pytest

from data.emotions import Emotion
from rewriter.bundle import Bundle
from rewriter.critic.openings import opening_of
from rewriter.generator import Start
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.starts import Starts


@pytest.mark.parametrize(
    ("line", "opening"),
    [
        ("Don’t miss out: boots", "don't miss out"),
        ("Don't miss our boots", "don't miss"),
        ("Get boots", None),
        ("Get", None),
        ("Getaway boots", None),
    ],
)
def test_an_opening_is_the_longest_known_and_never_the_drafts_own(line, opening):
    assert opening_of("Get boots now", line, {"don't miss", "don't miss out", "get"}) == opening


def test_luck_suits_an_offer_and_a_warning_suits_a_closure(starter):
    offer, notice = map(starter.critic.read, ["Free mug with any order", "Office closed on Monday"])
    assert offer.opening("Lucky you") > notice.opening("Lucky you")
    assert offer.opening("Please note") < notice.opening("Please note")


def test_an_edit_tells_of_lost_facts_and_of_the_emotion_felt(starter):
    reviewer = starter.critic.read("Free entry for residents on Sundays")
    whole, cut = (
        reviewer.review(f"Lucky you: free entry {rest}", [Emotion.LUCK])
        for rest in ("for residents on Sundays", "on Sundays")
    )
    assert cut.faulty > whole.faulty
    assert whole.felt > 0 > reviewer.felt("Lucky you: free entry", [Emotion.SAFETY])


def test_a_version_stored_without_a_critic_has_the_shipped_one(starter, settings, tmp_path):
    shutil.copy(starter.bundle.folder / "manifest.json", tmp_path)
    critics = Models(Bundle(tmp_path), settings).critic, starter.critic
    stored, shipped = (each.read("Boots").opening("Enjoy boots") for each in critics)
    assert stored == shipped is not None


def test_starts_are_varied_and_none_is_finished_twice():
    style = Style((Emotion.LUCK,), Shape.HOOK)
    odds = {"Lucky you: new": 0, "Lucky you: our": -0.2, "Good news: new": -0.5, "Psst": -3}
    begun = [Start(text, style, each) for text, each in odds.items()]
    picker = Starts().picker(2, lambda found: [each.likelihood for each in found])
    first, second = ([each.masked for each in picker.pick(begun)] for _ in range(2))
    assert first == ["Lucky you: new", "Good news: new"]
    assert second == ["Lucky you: our", "Psst"]
