"""Fetching finished subject tests from Mailchimp's Marketing API."""

import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

import httpx
import regex

from data.errors import InputError, NotFoundError, UnavailableError
from data.importing.confounds import CONFOUNDED, split_by_setting
from data.importing.rows import summed
from data.records import PEOPLE_COUNTS, Variant, check_name
from data.text import check_subject

# Clicks keep coming in for a while, so recent campaigns are fetched again.
_STILL_CHANGING = timedelta(days=14)
_PAGE = 200
_TRIES = 6
_LONGEST_WAIT_SECONDS = 60
_BESIDE_THE_SUBJECT = ("from_name", "reply_to", "send_time", "content_description")


def check_key(key: str) -> str:
    if not regex.fullmatch(r"[0-9A-Za-z]{8,64}-[a-z]{2,4}[0-9]{1,3}", key.strip()):
        raise InputError("a Mailchimp API key ends in its data centre, as in …-us21")
    return key.strip()


def fetch_tests(
    url: str, key: str, last_synced: datetime | None
) -> tuple[list[Variant], Counter[str]]:
    """The arms, and how many were left out for each reason."""
    base = url.format(dc=key.rpartition("-")[2])
    variants: list[Variant] = []
    left_out: Counter[str] = Counter()
    with httpx.Client(base_url=base, auth=("copylift", key), timeout=120) as client:
        for campaign in _campaigns(client, last_synced):
            try:
                reports = _get(client, f"reports/{quote(campaign['id'], safe='')}/sub-reports")
                arms = list(_arms(campaign, {each["id"]: each for each in reports["reports"]}))
            except (NotFoundError, LookupError, TypeError, ValueError):
                left_out["a campaign's report is missing, incomplete or impossible"] += 1
                continue
            kept = split_by_setting(arms)
            left_out[CONFOUNDED] += len(arms) - len(kept)
            variants += summed(kept)
    return variants, +left_out


def _campaigns(client: httpx.Client, last_synced: datetime | None) -> Iterator[dict[str, Any]]:
    query = {"type": "variate", "status": "sent", "sort_field": "send_time", "sort_dir": "ASC"}
    if last_synced:
        query["since_send_time"] = f"{last_synced - _STILL_CHANGING:%Y-%m-%dT%H:%M:%S}+00:00"
    offset = 0
    while True:
        page = _get(client, "campaigns", **query, count=str(_PAGE), offset=str(offset))
        yield from page["campaigns"]
        offset += len(page["campaigns"])
        if not page["campaigns"] or offset >= page["total_items"]:
            return


def _arms(
    campaign: dict[str, Any], reports: dict[str, Any]
) -> Iterator[tuple[Variant, tuple[str, ...]]]:
    """Joining on the combinations leaves out the winner's remainder, a campaign of its own."""
    settings = campaign["variate_settings"]
    for combination in settings["combinations"]:
        report = reports[combination["id"]]
        bounces = report.get("bounces", {})
        bounced = bounces.get("hard_bounces", 0) + bounces.get("soft_bounces", 0)
        sent_at = datetime.fromisoformat(report.get("send_time") or campaign["send_time"])
        opens = report.get("opens", {})
        variant = Variant(
            check_name(campaign["id"]),
            check_subject(settings["subject_lines"][combination["subject_line"]]),
            recipients=report["emails_sent"] - bounced,
            clicks=report["clicks"]["unique_subscriber_clicks"],
            sent_at=sent_at.astimezone(UTC).replace(tzinfo=None),
            opens=opens.get("proxy_excluded_unique_opens", opens.get("unique_opens")),
            unsubscribes=report.get("unsubscribed"),
            complaints=report.get("abuse_reports"),
        )
        counts = [getattr(variant, name) or 0 for name in PEOPLE_COUNTS]
        if not 0 <= min(counts) <= max(*counts, 1) <= variant.recipients:
            raise ValueError(counts)
        yield variant, tuple(str(combination.get(name, 0)) for name in _BESIDE_THE_SUBJECT)


def _get(client: httpx.Client, path: str, **query: str) -> Any:
    problem = ""
    for attempt in range(_TRIES):
        wait = 2.0**attempt
        try:
            response = client.get(path, params=query)
            if response.is_success:
                return response.json()
        except (httpx.TransportError, ValueError):
            problem = "gives no readable answer"
        else:
            status = response.status_code
            if status == 404:
                raise NotFoundError("Mailchimp answers 404")
            # Under load it sometimes answers 403 with no body, where 429 is meant.
            if not (status == 429 or status >= 500 or (status == 403 and not response.content)):
                raise UnavailableError(f"Mailchimp answers {status}; check the API key")
            problem = f"keeps answering {status}"
            asked = response.headers.get("retry-after", "")
            wait = float(asked) if asked.isdecimal() else wait
        if attempt < _TRIES - 1:
            time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
    raise UnavailableError(f"Mailchimp {problem}; try again later")
