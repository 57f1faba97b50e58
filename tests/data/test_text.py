import pytest

from data.briefs import EXCERPT_CHARACTERS, excerpt
from data.emotions import split_emotion_tags
from data.errors import InputError
from data.text import check_subject, is_draft_with_hook, visible_length


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (" \u200b ", "empty"),
        ("Hi\r\nBcc: someone", "U\\+000D"),
        ("a\u202eb", "U\\+202E"),
        ("a\ud800", "U\\+D800"),
        ("a" * 301, "300 visible"),
        ("{{" + "a" * 5000 + "}}", "5,000"),
    ],
)
def test_what_cannot_be_a_subject(line, why):
    with pytest.raises(InputError, match=why):
        check_subject(line)


@pytest.mark.parametrize("line", ["a" * 300, "Hi {{" + "a" * 4000 + "}}", "👩‍👩‍👧 " * 150])
def test_template_code_and_joined_emoji_do_not_count_as_visible(line):
    assert check_subject(line) == line


def test_visible_length_takes_a_blocks_first_branch():
    assert visible_length("{% if a %}Hi{% else %}Hello there{% endif %} {{ name }}") == 9


def test_only_trailing_emotions_are_taken_off_a_draft():
    assert split_emotion_tags("Sale | 20% off | CURIOSITY | luck") == (
        "Sale | 20% off",
        ("curiosity", "luck"),
    )
    assert split_emotion_tags("Hi *|FNAME|* | Shop") == ("Hi *|FNAME|* | Shop", ())


def test_a_hook_is_seen_through_punctuation():
    assert is_draft_with_hook("Boots, 20% off!", "Good news: boots 20% off")
    assert not is_draft_with_hook("Boots, 20% off!", "Take 20% off boots")


def test_a_long_brief_is_cut_to_the_sentences_that_matter():
    brief = "We hope that this finds you well. " * 30 + "Boots are 40% off until Sunday."
    found = excerpt(brief, "Our boots sale is on")
    assert "Boots are 40% off until Sunday." in found
    assert len(found) <= EXCERPT_CHARACTERS
