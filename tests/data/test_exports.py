"""Campaign tools' exports. The fixtures are invented, to the vendors' described layouts."""

import io
from datetime import datetime
from urllib.parse import parse_qs, urlsplit

import pytest
from openpyxl import Workbook

from data.errors import InputError, UnavailableError
from data.importing.confounds import CONFOUNDED
from data.importing.preview import preview
from data.importing.readers import read_upload
from data.importing.sync import sync_mailchimp
from data.importing.uploads import Upload
from data.store.history import load_history
from data.store.learning import save_connector

ARMS = [("Boots, half off", 5000, 141), ("New boots 🥾", 4000, 90)]


def combination(number, subject, delivered, clicked, sender="Acme"):
    return f"""
"Combination {number} Stats"
"Subject Line:","{subject}"
"From Name:","{sender}"
"Total Recipients:","{delivered + 20:,}"
"Successful Deliveries:","{delivered:,}"
"Recipients Who Opened:","900 (18.0%)"
"Total Opens:","7,000"
"Recipients Who Clicked:","{clicked} (2.8%)"
"Total Clicks:","400"
"Total Unsubs:","3"

"Combination {number} Clicks by URL"
"URL","Total Clicks","Unique Clicks"
"https://example.com/","400","141"
"""


OPENING = '"Campaign Report"\n"Title:","Boots"\n"Delivery Date/Time:","Sat, May 1, 2021 10:15"\n'
WINNER = (
    '\n"Winning Combination Stats"\n"Subject Line:","Other"\n"Successful Deliveries:","99,000"\n'
)
MAILCHIMP = OPENING + "".join(combination(n, *arm) for n, arm in enumerate(ARMS, 1)) + WINNER
KLAVIYO = """Campaign Name,Variant Name,Subject,Send Time,Send Weekday,Total Recipients,\
Successful Deliveries,Unique Clicks,Click Rate,Total Clicks,Campaign ID,Campaign Channel
Boots,A,"Boots, half off",2026-03-14 10:00:00,Saturday,5020,5000,141,2.82%,400,01K,email
Boots,B,New boots 🥾,2026-03-14 10:00:00,Saturday,4020,4000,90,2.25%,300,01K,email
Text,A,,2026-03-15 10:00:00,Sunday,900,890,20,2.25%,30,01S,sms
"""
ITERABLE = """Campaign ID,Experiment ID,Template ID,Name,Type,Subject,Total Email Sends,\
Total Emails Delivered,Unique Email Clicks,Unique Unsubscribes
7,3,11,Control,Control,"Boots, half off",5020,5000,141,N/A
7,3,12,Variant,Winner,New boots 🥾,4020,4000,90,NaN
7,3,13,Later,,Unsent,,,N/A,
"""


def generic(header, first, second):
    rows = f't,"{ARMS[0][0]}",5000,{first}\nt,{ARMS[1][0]},4000,{second}'
    return f"Test,Subject Line,Sent,{header}\n{rows}"


def read(content, **options):
    return read_upload(
        Upload("file", content if isinstance(content, bytes) else content.encode()), **options
    )


def workbook(*sheets):
    book, output = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["E"]:
            cell.number_format = "0.0%"
    book.save(output)
    return output.getvalue()


SHEET_HEADER = ["Campaign", "Subject", "Date", "Delivered", "CTR"]
SHEET_ROWS = [[7, line, datetime(2026, 3, 4), size, clicks / size] for line, size, clicks in ARMS]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (MAILCHIMP, "mailchimp"),
        (MAILCHIMP.replace('","', '";"').encode("utf-16"), "mailchimp"),
        (MAILCHIMP.replace('"\n', '",,\n').replace("\n\n", "\n,,\n"), "mailchimp"),
        (MAILCHIMP.replace("\n", "\r"), "mailchimp"),
        (KLAVIYO, "klaviyo"),
        (ITERABLE, "iterable"),
        (generic("Click Rate", "2.82%", "2.25 %"), "history"),
        (generic("Click Rate", "2.82", '"2,25"'), "history"),
        (generic("CTR", "0.0282", "0.0225"), "history"),
        (generic("Clicks %,Clicks", "3,141", "2,90"), "history"),
        (generic("Delivered %,Clicks", "98,141", "98,90"), "history"),
        (generic("Total Clicks,Click Rate", "400,2.82%", "300,2.25%"), "history"),
        (workbook([["Spring"], [], SHEET_HEADER, *SHEET_ROWS]), "history"),
        (
            workbook(
                [["Campaign", "Sent", "Clicks"]], *([SHEET_HEADER, row] for row in SHEET_ROWS)
            ),
            "history",
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_export_gives_delivered_and_unique_counts_of_one_campaign(content, name):
    reading = read(content)
    assert reading.format == name
    assert [variant[1:4] for variant in reading.history.variants] == ARMS
    assert len({variant.campaign_id for variant in reading.history.variants}) == 1


def test_the_winners_later_send_is_left_out():
    later = 'Boots,A,"Boots, half off",2026-03-14 14:00:00,Saturday,6000,6000,99,,,01K,email'
    assert [variant[1:4] for variant in read(KLAVIYO + later).history.variants] == ARMS


def test_a_name_used_each_week_is_a_campaign_each_week():
    rows = [f"Weekly,2026-05-{day},{line},900,9" for day in (11, 18) for line in "AB"]
    stored = read("\n".join(["Campaign,Date,Subject,Delivered,Clicks", *rows])).history.variants
    assert len({each.campaign_id for each in stored}) * 2 == len(stored) == 4


def test_a_title_used_again_is_another_campaign():
    first, later = (read(MAILCHIMP.replace("May 1", day)) for day in ("May 1", "May 8"))
    assert first.history.variants[0].campaign_id != later.history.variants[0].campaign_id


def test_arms_that_differ_in_sender_are_compared_only_with_their_like():
    blocks = [(*ARMS[0], "Ann"), (*ARMS[1], "Ann"), (*ARMS[1], "Bob")]
    reading = read(OPENING + "".join(combination(n, *arm) for n, arm in enumerate(blocks, 1)))
    assert [variant[1:4] for variant in reading.history.variants] == ARMS
    assert reading.left_out == {CONFOUNDED: 1}


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (generic("Click Rate", "0.9", "0.7"), "could mean 0.9% or 90%"),
        (generic("Click Rate", "high", "2%"), "not a rate"),
        (workbook([["Notes"]])[:-40], "not text"),
        (MAILCHIMP.replace("Combination 1 Stats", "Combo 1"), "outside any"),
        (MAILCHIMP.replace('"5,000"', "5,000"), "more than a label"),
        (MAILCHIMP.replace("Subject Line", "Line"), "no Subject Line"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_read_says_why(content, why):
    with pytest.raises(InputError, match=why):
        read(content)


def test_unknown_columns_are_offered_for_mapping():
    upload = Upload("de.csv", "Bericht\nKampagne;Betreff;Empfänger;Clicks\nk;A;5.000;9".encode())
    found = preview(upload, None, {})
    assert (found.header[2], found.columns) == ("Empfänger", {"clicks": "Clicks"})
    mapping = {"campaign_id": "Kampagne", "subject": "betreff", "recipients": "Empfänger"}
    assert preview(upload, None, mapping).sample[0]["recipients"] == 5000
    assert "lacks opens" in preview(upload, None, mapping | {"opens": "Typo"}).problem


@pytest.fixture
def mailchimp(receiver):
    """Three campaigns, two to a page; it throttles twice. The third tests senders."""
    throttles = [(403, None, {"Retry-After": "0"}), (429, {}, {"Retry-After": "0"})]

    def campaign(name):
        varied = "from_name" if name == "c2" else "subject_line"
        combinations = [{"id": f"{name}-{n}", "subject_line": 0, varied: n} for n in (0, 1)]
        settings = {"subject_lines": [arm[0] for arm in ARMS], "combinations": combinations}
        return {"id": name, "send_time": "2026-03-14T10:00:00+01:00", "variate_settings": settings}

    def child(name, delivered, clicks):
        counts = {"emails_sent": delivered + 5, "bounces": {"hard_bounces": 2, "soft_bounces": 3}}
        return {
            "id": name,
            "type": "variate-child",
            "clicks": {"unique_subscriber_clicks": clicks},
            **counts,
        }

    def answer(call):
        url = urlsplit(call.path)
        if call.headers["authorization"] != "Basic Y29weWxpZnQ6Z29vZGtleTEtdXM5":
            return 401, {}
        if throttles:
            return throttles.pop()
        if url.path == "/us9/campaigns":
            offset = int(parse_qs(url.query)["offset"][0])
            page = list(map(campaign, ["c0", "c1", "c2"][offset : offset + 2]))
            return 200, {"campaigns": page, "total_items": 3}
        name = url.path.split("/")[3]
        arms = [child(f"{name}-{n}", *arm[1:]) for n, arm in enumerate(ARMS)]
        return 200, {"reports": [child("the-winners-remainder", 90_000, 3000), *arms]}

    return receiver(answer)


def test_the_mailchimp_connector(mailchimp, settings, engine):
    settings = settings.model_copy(update={"mailchimp_url": mailchimp.url + "/{dc}"})
    save_connector(engine, "a", "wrongkey-us9")
    with pytest.raises(UnavailableError, match="check the API key"):
        sync_mailchimp(settings, engine, "a")
    save_connector(engine, "a", "goodkey1-us9")
    assert sync_mailchimp(settings, engine, "a")[1] == {CONFOUNDED: 2}
    stored = load_history(engine, "a").variants
    assert [variant[1:4] for variant in stored] == ARMS * 2
    assert stored[0].sent_at == datetime(2026, 3, 14, 9)
    mailchimp.calls.clear()
    assert sync_mailchimp(settings, engine, "a")[0].unchanged == 4
    assert "since_send_time" in mailchimp.calls[0].path
