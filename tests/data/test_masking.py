import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.masking import Mask
from data.spans import promo_codes, templates

TAGS = [
    "*|FNAME|*",
    "*|IF:FNAME|**|FNAME|*, *|ELSE:|*Friend, *|END:IF|*",
    "*|IFNOT:FNAME|*Hello*|END:IF|*",
    "{{ first_name|default:'x' }}",
    "{{ person|lookup:'Loyalty Points' }}",
    "{% if vip %}30% off{% elif new %}25% off{% else %}20% off{% endif %}",
    "{% if a %}{% if b %}x{% endif %}y{% endif %}",
    "{{${first_name}}}",
    "{{${email_address} | url_param_escape}}",
    "{% connected_content https://example.com/a :save b %}",
    '{{insert name "default=x"}}',
    "{{{name}}}",
    "-name-",
    "{{contact.FNAME}}",
    "{FNAME}",
    "{contactfield=firstname|there}",
    "{{ .Subscriber.Attribs.city }}",
    "{{ if .Subscriber.Name }}Hi{{ else }}Hello{{ end }}",
    "%FIRSTNAME%",
    "%%FirstName%%",
    "{{lead.First Name}}",
    "{{#if member}}Members{{else}}Friends{{/if}}",
    "[[field]]",
    "<<First Name>>",
    "%%=v(@name)=%%",
    "%%[ IF @a THEN ]%%Hi%%[ ENDIF ]%%",
    "${name}",
    "#{first_name}",
    "[firstname,fallback=x]",
    "{{ end_date }}",
]
UNSPELLABLE = [
    "🎉",
    "👩‍👩‍👧",
    "🇫🇷",
    "❤️",
    "1️⃣",
    "½",
    "Glow™",
    "jalapeño",
    "¥500",
    "₹499",
    "<$20",
    "寿司",
    "…",
]


@pytest.mark.parametrize("tag", TAGS)
def test_each_tools_tag_is_one_span(tag):
    assert templates(f"Save now, {tag} and 10% more") == [tag]


@pytest.mark.parametrize(
    "text", ["50% off", "[Webinar] Tips", "buy-one-get-one", "20%-30% off, 5%back", "A - B - C"]
)
def test_ordinary_text_is_no_tag(text):
    assert templates(text) == []


@given(
    st.lists(
        st.sampled_from([*TAGS, *UNSPELLABLE, "Anna", "Acme", "*", "$500", "sale"]), max_size=8
    )
)
def test_hiding_and_revealing_loses_nothing(parts):
    draft = " and ".join(["Start", *parts])
    mask = Mask(draft)
    assert mask.draft.isascii() or set(mask.draft) & set("•»«°")
    assert mask.reveal(mask.draft) == draft


def test_stand_ins_are_ordinary_words_that_can_move():
    mask = Mask("{{ first_name }}, ½ off jalapeño dip 🌶️")
    assert mask.draft == "Anna, 1/2 off jalapeno dip •"
    moved = mask.reveal("Jalapeno dip is 1/2 off, Anna •")
    assert moved == "Jalapeño dip is ½ off, {{ first_name }} 🌶️"


@pytest.mark.parametrize(
    "draft",
    [
        "{{count}}x points on 370 items",
        "{{name}}s gift: Annabel",
        "{{n}} item{% if n > 1 %}s{% endif %} left in stock",
        "{{a}}x{{b}}y z",
    ],
)
def test_a_stand_in_is_never_part_of_another_word(draft):
    mask = Mask(draft)
    assert mask.reveal(mask.draft) == draft


def test_a_block_joined_to_a_word_comes_back():
    draft = "{% if name %}{{ name }}, y{% else %}Y{% endif %}our sale is on"
    mask = Mask(draft)
    assert mask.draft == "Anna, your sale is on"
    assert mask.reveal(mask.draft) == draft


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("Use code FALL for 20% off", ["FALL"]),
        ("SAVE20 gets you $5", ["SAVE20"]),
        ("promo code: spring15", ["spring15"]),
        ("Learn to code faster", []),
        ("FREE SHIPPING 48HRS", []),
    ],
)
def test_promo_codes(line, codes):
    assert promo_codes(line) == codes
