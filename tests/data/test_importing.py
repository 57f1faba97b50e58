import io
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.emotions import Emotion
from data.errors import InputError
from data.importing import cells
from data.importing.drafts import read_drafts
from data.importing.readers import read_history
from data.importing.writers import ExportFormat, write_history
from data.records import PEOPLE_COUNTS, History, Outcome, Variant, check_source

HEADER = "campaign_id,subject,recipients,clicks"
CLEAN = f'{HEADER},sent_at,revenue\nc1,"Café, €5 off",5000,141,2026-03-14,1234.50\n'
CLEAN += "c1,B,5000,90,2026-03-14,\n"
DAY = datetime(2026, 3, 14)
EXPECTED = [
    Variant("c1", "Café, €5 off", 5000, 141, DAY, revenue=1234.5),
    Variant("c1", "B", 5000, 90, DAY),
]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_history(path, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        "Spring tests, all lists\n\n" + CLEAN,
        CLEAN.replace(HEADER, "Campaign ID, SUBJECT ,Recipients,Clicks"),
        CLEAN.replace("5000", '"5,000"').replace("141", "141 (2.8%)"),
        CLEAN.replace("2026-03-14", "3/14/2026").replace("1234.50", '"$1,234.50"'),
        CLEAN.replace("2026-03-14", '"Mar 14, 2026"'),
        CLEAN.replace("2026-03-14", "2026-03-14T01:00:00+01:00"),
        CLEAN.replace("2026-03-14", "46095"),
        CLEAN.replace("2026-03-14", "2026-03-14 02:00 GMT+2"),
        "campaign_id;subject;recipients;clicks;sent_at;revenue\n"
        "c1;Café, €5 off;5.000;141;14.03.2026;1.234,50 €\nc1;B;5 000;90;14.03.2026;n/a\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    assert read(content).history.variants == EXPECTED


def test_every_impossible_row_is_named_with_its_reason(read):
    rows = ["c,A,10,11", "c,,10,1", "c,B,-5,1", "c,C,10,", "c,D, with comma,10,1", "c,E,10,2.5"]
    with pytest.raises(InputError) as error:
        read("\n".join([HEADER, "c,Fine,10,1", *rows]))
    assert str(error.value).splitlines()[1:] == [
        "  row 3: more clicks (11) than recipients (10)",
        "  row 4: the subject is empty",
        "  row 5: recipients is '-5', not a count of people",
        "  row 6: clicks is empty; an unknown count is not taken as zero",
        "  row 7: more cells than the header; quote text that holds a separator",
        "  row 8: clicks is '2.5', not a count of people",
    ]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("campaign_id,subject,recipients\nc,A,1", "lacks clicks"),
        ("", "no header"),
        (f'{HEADER}\nc,"Open,9,1\nc,A 55" TV,9,1', "row 2 has a stray quotation mark"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "not text"),
        (f"{HEADER},Clicks\nc,A,5,1,2", "two columns"),
        (f"{HEADER},sent_at\nc,A,5,1,03/04/2026", "--date-order"),
        (f"{HEADER},sent_at\nc,A,5,1,March", "not a whole date"),
        (f"{HEADER},sent_at\nc,A,5,1,13/04/2026\nc,B,5,1,04/13/2026", "not day-first"),
        (f"{HEADER},revenue\nc,A,5,1,1.234", "thousands or decimals"),
        (f"{HEADER},emotions\nc,A,5,1,joy", "unknown emotion"),
    ],
)
def test_what_is_ambiguous_or_unreadable_says_why(read, content, why):
    with pytest.raises(InputError, match=why):
        read(content)


@pytest.mark.parametrize("subject", ["Save €5 today!", "Nike™ sale", "Save 5€", "🎉"])
def test_a_short_utf8_file_is_not_taken_for_another_encoding(read, subject):
    assert read(f"{HEADER}\nc,{subject},9,1").history.variants[0].subject == subject


@pytest.mark.parametrize(
    ("cell", "amount"), [("$1,200", 1200), ("$ -", 0), ("£9", 9), ("5.0E-01", 0.5)]
)
def test_whole_amounts_of_money(cell, amount):
    assert cells.parse_money(cell, None) == amount


def test_the_date_order_can_be_given(read):
    reading = read(f"{HEADER},sent_at\nc,A,5,1,03/04/2026", order=cells.DateOrder.DAY_FIRST)
    assert reading.history.variants[0].sent_at == datetime(2026, 4, 3)


def test_repeats_count_once_and_twin_arms_add_up(read):
    reading = read(f"{HEADER}\nc,A,10,1\nc,A,10,1\nc,A,12,2\nc,B,0,0")
    assert reading.history.variants == [Variant("c", "A", 22, 3)]
    assert reading.merged == 1
    assert sum(reading.left_out.values()) == 2


def test_the_upworthy_archives_traps(read):
    reading = read(
        ",created_at,clickability_test_id,headline,eyecatcher_id,impressions,clicks,winner\n"
        "0,2014-05-01 10:00:00,t1,One,img1,100,5,False\n"
        "1,2014-05-01 10:00:00,t1,One,img1,100,5,False\n"
        "2,2014-05-01 10:00:00,t1,Two,img1,100,9,True\n"
        "3,2014-05-01 10:00:00,t1,Three,img2,100,9,False\n"
        "4,2014-01-10 23:00:00,t2,Four,img3,100,9,False\n"
        "5,2013-06-25 00:00:00,t2,Five,img3,100,9,False\n"
    )
    arms = [variant[:4] for variant in reading.history.variants]
    assert arms == [("t1:img1", "One", 200, 10), ("t1:img1", "Two", 100, 9)]
    assert sorted(reading.left_out.values()) == [1, 2]


TEXT = st.text("ab '\"=+-@,;|é🎉{}%", min_size=1, max_size=12).map(str.strip).filter(bool)
VARIANTS = st.builds(
    Variant,
    campaign_id=TEXT,
    subject=TEXT,
    recipients=st.integers(100, 10**7),
    clicks=st.integers(0, 100),
    sent_at=st.none() | st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1)),
    **dict.fromkeys(PEOPLE_COUNTS[1:], st.none() | st.integers(0, 100)),
    source=st.none() | TEXT.map(check_source),
    revenue=st.none() | st.integers(-(10**6), 10**9).map(lambda mills: mills / 1000),
    emotions=st.lists(st.sampled_from(Emotion), max_size=2, unique=True).map(tuple),
)


@given(variants=st.lists(VARIANTS, max_size=4, unique_by=lambda variant: variant[:2]))
def test_an_export_reads_back_whole(tmp_path_factory, variants):
    output = io.StringIO()
    write_history(History(variants), ExportFormat.HISTORY, output)
    path = tmp_path_factory.getbasetemp() / "export.csv"
    path.write_bytes(output.getvalue().encode())
    assert read_history(path).history.variants == variants


def test_exported_text_is_no_formula(read):
    outcomes = [Outcome("t", "=1+1", "-20% today", DAY, (Emotion.LUCK,))]
    output = io.StringIO()
    write_history(History(outcomes=outcomes), ExportFormat.OUTCOMES, output)
    assert "t,'=1+1,'-20% today" in output.getvalue()
    assert read(output.getvalue()).history.outcomes == outcomes


@given(st.integers(0, cells.MAX_COUNT), st.sampled_from(["", ",", ".", " ", "\u202f", "'"]))
def test_counts_with_any_grouping(count, mark):
    assert cells.parse_count("n", f"{count:,}".replace(",", mark)) == count


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", "Boots, on sale\n\nHats\r\n"), ("a.csv", 'id,Subject\n1,"Boots, on sale"\n2,Hats')],
)
def test_drafts_from_lines_or_a_table(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    assert read_drafts(tmp_path / name) == ["Boots, on sale", "Hats"]
