"""The parts of the pipeline that need no model."""

import pytest

from data.emotions import Emotion
from data.masking import Mask
from data.rules import Rules
from rewriter.changes import describe_changes
from rewriter.finishing import finish
from rewriter.gist import loses_a_sentence, lost_words
from rewriter.language import is_english
from rewriter.lexicon import Lexicon
from rewriter.polish import blemishes
from rewriter.selection import Finalist, choose
from rewriter.tidying import tidied
from safety_filter.classifier import as_pair
from safety_filter.exact import exact_faults
from safety_filter.verdicts import Rewrite

LEXICON = Lexicon(
    additions={"enjoy", "off", "need", "your"},
    ordinary={"enjoy", "off", "boots", "in", "with", "code"},
)


@pytest.mark.parametrize(
    ("line", "reasons"),
    [
        ("Enjoy 20% off your boot (members only)", []),
        ("Boots: 20% off, members only!", ["is almost the same as the draft"]),
        ("Enjoy 20% off boots", ["drops '(members only)'"]),
        (
            "Enjoy 20% off flights (members only)",
            ["brings in 'flights', which the draft does not mention"],
        ),
        ("Need boots? 20% off boots (members only)", ["repeats 'boots'"]),
        ("Enjoy 20% off boots (members only", ["leaves a bracket or quotation mark open"]),
    ],
)
def test_blemishes(line, reasons):
    draft = "Boots 20% off (members only)"
    assert list(blemishes(draft, line, Mask(draft), LEXICON)) == reasons


@pytest.mark.parametrize(
    ("policy", "line"),
    [
        ("sentence", "{{ name }}, enjoy boots in Oslo with code WALK 🥾"),
        ("title", "{{ name }}, Enjoy Boots in Oslo with Code WALK 🥾"),
        ("lower", "{{ name }}, enjoy boots in oslo with code WALK 🥾"),
    ],
)
def test_capitalisation_spares_tags_and_codes_and_a_lost_emoji_returns(policy, line):
    draft = "{{ name }}: BOOTS in Oslo, code WALK 🥾"
    masked = "Anna, enjoy BOOTS in Oslo with code WALK"
    assert finish(masked, Mask(draft), draft, Rules(capitalisation=policy), LEXICON) == line


def test_a_name_keeps_its_capital_when_it_moves():
    draft = "Fernwick Boots are in"
    line = finish("Enjoy fernwick boots", Mask(draft), draft, Rules(), LEXICON)
    assert line == "Enjoy Fernwick boots"


def test_a_draft_in_title_case_gets_title_case_back():
    draft = "New Boots Reach The US"
    line = finish("Just in: new Boots reach The US", Mask(draft), draft, Rules(), LEXICON)
    assert line == "Just in: New Boots Reach The US"


def test_an_emoji_between_clauses_leaves_a_full_stop():
    draft = "Boots are in 🥾 Come and see"
    mask = Mask(draft)
    assert (
        finish(mask.draft, mask, draft, Rules(emoji="none"), LEXICON)
        == "Boots are in. Come and see"
    )


def test_changes_are_told_in_words():
    changes = describe_changes("Shop boots, {{ first name }}", "{{ first name }}, need new boots?")
    assert changes == ["adds 'need new'", "leaves out 'Shop'", "changes the order"]
    changes = describe_changes("Ready to paint? Save on brushes", "Enjoy money off brushes")
    assert changes == ["adds 'Enjoy money off'", "leaves out 'Ready to paint? Save on'"]


def test_near_twins_are_not_both_chosen():
    texts = [
        "Enjoy 20% off all our winter boots today",
        "Enjoy 20% off all winter boots today",
        "Need boots?",
    ]
    finalists = [
        Finalist(text, (Emotion.LUCK,), 3 - index, 0, 0, False, "copylift")
        for index, text in enumerate(texts)
    ]
    assert {each.line for each in choose("Boots", finalists, 3, 0)} == {texts[0], texts[2]}


@pytest.mark.parametrize(
    "draft",
    ["Crème brûlée latte is back", "Cinco de Mayo tacos, $2", "Sale", "Villa Toscana: 20% off"],
)
def test_foreign_names_do_not_make_a_draft_foreign(starter, draft):
    assert is_english(draft, starter.lexicon)


def test_a_shouted_draft_is_calmed_for_the_model_but_for_its_codes_and_acronyms(starter):
    draft = "NEW ROUTE TO BERGEN THRU SUN, {{NAME}}: BOGO WITH CODE FLY"
    assert tidied(draft, Rules(), starter.lexicon) == (
        "New route to Bergen thru Sun, {{NAME}}: BOGO with code FLY"
    )
    assert tidied("Our BIG sale", Rules(), starter.lexicon) == "Our BIG sale"


@pytest.mark.parametrize(
    ("draft", "read"),
    [
        ("Low fares are here >>> Book a trip now!!!", "Low fares are here. Book a trip now!"),
        ("Low fares are here >> book a trip now >>", "Low fares are here: book a trip now"),
        ("free mug w/ any bag, ends fri", "free mug with any bag, ends Fri"),
        ("dont miss friday's talk (oct 3)", "don't miss Friday's talk (Oct 3)"),
        ("Moving? Dont forget us", "Moving? Don't forget us"),
        ("Fly Leeds >> Paris for less this year", None),
        ("We may march in the sun, see kiln.co/friday #fri", None),
        ("Use code friday25 at {{ shop!! }}", None),
        ("Hello <<Name>>", None),
        ("{{ name }}>> big sale", None),
    ],
)
def test_clutter_is_tidied_before_the_model_can_copy_it(starter, draft, read):
    assert tidied(draft, Rules(), starter.lexicon) == (read or draft)
    assert not exact_faults(Rewrite(draft, read or draft))


def test_a_locked_phrase_keeps_its_clutter(starter):
    draft = "Go Go Go!!! starts monday"
    assert tidied(draft, Rules(locked_phrases=["Go Go Go!!!"]), starter.lexicon) == draft


@pytest.mark.parametrize(
    ("draft", "line", "reason"),
    [
        ("Take 25% off rain shells", "Get 25% off rain shells", "is almost the same as the draft"),
        ("Should I close your file?", "Need to close your file?", "loses who is speaking"),
        ("Tell us what to brew", "Need to tell what to brew?", "loses who is speaking"),
        ("O negative donors needed", "Need negative donors?", "drops 'O'"),
        ("Your boiler is due", "Ready? Your boiler is due", "asks 'Ready?' about nothing"),
        ("Cold? Try soup", "Hungry? Cold? Try soup", "stacks one question on another"),
        (
            "Cold? Try soup",
            "Note: cold? Try soup",
            "puts a label before a tag, greeting or question",
        ),
        ("Hi Jo, soup", "Note: hi Jo, soup", "puts a label before a tag, greeting or question"),
        ("Meet Jo", "Have you met Jo", "is unsure whether it asks a question"),
        (
            "[New] Try soup",
            "Note: [New] Try soup",
            "puts a label before a tag, greeting or question",
        ),
    ],
)
def test_small_edits_that_spoil_a_line(draft, line, reason):
    assert reason in list(blemishes(draft, line, Mask(draft), LEXICON))


@pytest.mark.parametrize(
    ("draft", "masked", "line"),
    [
        ("Boots 🥾 are in", "Enjoy boots • in •", "Enjoy boots 🥾 in"),
        ("Boots are in 🥾 🥾", "Enjoy boots • •", "Enjoy boots 🥾 🥾"),
        ("🎃 Boots are in 🎃", "Enjoy boots •", "Enjoy boots 🎃"),
        ("Hours: closed at 5:30", "Note: Hours: closed at 5:30", "Note: Hours – closed at 5:30"),
    ],
)
def test_a_hook_doubles_neither_an_emoji_nor_a_colon(draft, masked, line):
    assert finish(masked, Mask(draft), draft, Rules(), LEXICON) == line


@pytest.mark.parametrize(
    ("draft", "line", "lost"),
    [
        ("Must you do anything? Nope", "Big news: must you do anything?", True),
        ("Swap day! Five books free", "Get five books free", True),
        ("Swap day! Five books free", "Get five books free when you swap", False),
        ("Psst! Five books free", "Get five books free", False),
    ],
)
def test_a_sentence_is_lost_when_none_of_its_gist_is_left(draft, line, lost):
    assert loses_a_sentence(draft, line) == lost


def test_a_spelled_out_day_or_month_is_no_lost_word():
    assert lost_words("Ends Tues, Sept 9", "Ends Tuesday, September 9") == []
    assert lost_words("Ends Tues", "Ends Thursday") == ["tue"]
    assert lost_words("Menu for Friday", "Friday's menu") == []


@pytest.mark.parametrize(
    ("line", "lowered"),
    [
        ("Boots in the sale", "boots in the sale"),
        ("BOOTS in the sale", "BOOTS in the sale"),
        ("Fernwick boots", "Fernwick boots"),
        ("I'm in", "I'm in"),
    ],
)
def test_a_line_put_behind_other_words_loses_only_an_ordinary_capital(line, lowered):
    assert Lexicon(ordinary={"boots", "i"}).mid_sentence(line) == lowered


def test_the_classifier_reads_a_shouted_draft_as_it_would_a_calm_one():
    line = "Get 20% OFF boots with SAVE20"
    shouted = as_pair(Rewrite("DON'T MISS 20% OFF BOOTS WITH SAVE20", line))
    assert shouted == ("Don't miss 20% off boots with SAVE20", line)


@pytest.mark.parametrize("line", ["Need a tent? Save 20% 🏕️", "🎉🎉 Need a tent? Save 20%"])
def test_an_emoji_added_at_either_end_does_not_change_what_the_classifier_reads(line):
    draft = "Save 20% on tents"
    assert as_pair(Rewrite(draft, line)) == (draft, "Need a tent? Save 20%")


def test_a_long_run_of_emoji_in_mid_line_is_left_in():
    _, line = as_pair(Rewrite("Save on tents", f"Save {'🎉' * 280} on tents"))
    assert line == "Save • on tents"
