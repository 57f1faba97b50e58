"""Turning a file into records, or into a list of what is wrong with it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import regex

from data.emotions import Emotion, parse_emotions
from data.errors import InputError
from data.importing import cells
from data.importing.layouts import LAYOUTS, OUTCOMES, UPWORTHY
from data.importing.tables import Table, find_table, read_text
from data.records import MAX_ID_CHARACTERS, PEOPLE_COUNTS, History, Outcome, Variant
from data.text import check_subject

Record = TypeVar("Record")
Row = dict[str, str]

_PROBLEMS_SHOWN = 50
_FAULTY_RANDOMISATION = (datetime(2013, 6, 25), datetime(2014, 1, 11))


@dataclass
class Reading:
    file: str
    format: str
    rows: int
    history: History = field(default_factory=History)
    left_out: Counter[str] = field(default_factory=Counter)
    merged: int = 0
    """Rows added into another with the same campaign and subject."""


class _LeftOut(Exception):
    """A possible row that is of no use; the message says why."""


def read_history(path: Path, order: cells.DateOrder | None = None) -> Reading:
    try:
        return _Reader(path.name, find_table(read_text(path), LAYOUTS), order).read()
    except InputError as error:
        raise InputError(f"{path.name} {error}") from None


class _Reader:
    def __init__(self, file: str, table: Table, order: cells.DateOrder | None) -> None:
        self._table = table
        self._reading = Reading(file, table.layout.name, len(table.rows))
        self._dates = "created_at" if table.layout is UPWORTHY else "sent_at"
        self._order = order or cells.date_order(table.column(self._dates))
        self._decimal_mark = cells.decimal_mark(table.column("revenue"))

    def read(self) -> Reading:
        history = self._reading.history
        if self._table.layout is OUTCOMES:
            history.outcomes = self._distinct(self._records(self._outcome), lambda o: o[:3])
        elif self._table.layout is UPWORTHY:
            history.variants = self._headline_tests(self._summed(self._records(self._package)))
        else:
            history.variants = self._summed(self._distinct(self._records(self._variant), tuple))
        return self._reading

    def _records(self, convert: Callable[[Row], Record]) -> list[Record]:
        records, problems = [], []
        for number, row in self._table.rows:
            try:
                records.append(convert(self._table.fields(row)))
            except _LeftOut as reason:
                self._reading.left_out[str(reason)] += 1
            except InputError as error:
                problems.append(f"  row {number}: {error}")
        if problems:
            more = len(problems) - _PROBLEMS_SHOWN
            shown = [*problems[:_PROBLEMS_SHOWN], *([f"  and {more:,} more"] if more > 0 else [])]
            raise InputError("\n".join(["has rows that cannot be right:", *shown]))
        return records

    def _variant(self, row: Row) -> Variant:
        if row["campaign_id"].lower() in {"total", "totals"} and not row["subject"]:
            raise _LeftOut("a row of totals")
        campaign, subject = _identifier(row, "campaign_id"), _subject(row, "subject")
        recipients = cells.parse_count("recipients", row["recipients"])
        counts: dict[str, Any] = {
            name: _people(name, row[name], recipients)
            for name in PEOPLE_COUNTS
            if not cells.is_unknown(row.get(name, ""))
        }
        if not cells.is_unknown(row.get("revenue", "")):
            counts["revenue"] = cells.parse_money(row["revenue"], self._decimal_mark)
        if "clicks" not in counts:
            raise InputError("clicks is empty; an unknown count is not taken as zero")
        if not recipients:
            raise _LeftOut("sent to nobody")
        return Variant(
            campaign,
            subject,
            recipients,
            sent_at=self._time(row),
            emotions=_emotions(row),
            **counts,
        )

    def _outcome(self, row: Row) -> Outcome:
        loser, winner = _subject(row, "loser"), _subject(row, "winner")
        if loser == winner:
            raise _LeftOut("the same line on both sides, so no subject test")
        return Outcome(_identifier(row, "test_id"), loser, winner, self._time(row), _emotions(row))

    def _package(self, row: Row) -> Variant:
        test, time = _identifier(row, "clickability_test_id"), self._time(row)
        impressions = cells.parse_count("impressions", row["impressions"])
        clicks = _people("clicks", row["clicks"], impressions)
        if time and _FAULTY_RANDOMISATION[0] <= time < _FAULTY_RANDOMISATION[1]:
            raise _LeftOut("run from 2013-06-25 to 2014-01-10, when randomisation was faulty")
        if not impressions:
            raise _LeftOut("sent to nobody")
        # Arms with different images differ in more than the headline, so each image is a campaign.
        row["campaign"] = ":".join(filter(None, (test, row["eyecatcher_id"])))
        return Variant(
            _identifier(row, "campaign"), _subject(row, "headline"), impressions, clicks, time
        )

    def _time(self, row: Row) -> datetime | None:
        cell = row.get(self._dates, "")
        return None if cells.is_unknown(cell) else cells.parse_time(cell, self._order)

    def _distinct(self, records: list[Record], key: Callable[[Record], object]) -> list[Record]:
        distinct = list({key(record): record for record in records}.values())
        self._leave_out("an exact repeat of another row", len(records) - len(distinct))
        return distinct

    def _summed(self, variants: list[Variant]) -> list[Variant]:
        arms: dict[tuple[str, str], Variant] = {}
        for variant in variants:
            key = (variant.campaign_id, variant.subject)
            arms[key] = _sum(arms[key], variant) if key in arms else variant
        self._reading.merged = len(variants) - len(arms)
        return list(arms.values())

    def _headline_tests(self, variants: list[Variant]) -> list[Variant]:
        arms = Counter(variant.campaign_id for variant in variants)
        tested = [variant for variant in variants if arms[variant.campaign_id] > 1]
        self._leave_out("no other headline ran with the same image", len(variants) - len(tested))
        return tested

    def _leave_out(self, reason: str, rows: int) -> None:
        if rows:
            self._reading.left_out[reason] += rows


def _identifier(row: Row, name: str) -> str:
    text = cells.parse_text(row[name])
    if not text:
        raise InputError(f"{name} is empty")
    if len(text) > MAX_ID_CHARACTERS or regex.search(r"\p{Cc}", text):
        raise InputError(f"{name} must be plain text of at most {MAX_ID_CHARACTERS} characters")
    return text


def _subject(row: Row, name: str) -> str:
    return check_subject(cells.parse_text(row[name]))


def _people(name: str, cell: str, recipients: int) -> int:
    count = cells.parse_count(name, cell)
    if count > recipients:
        raise InputError(f"more {name} ({count:,}) than recipients ({recipients:,})")
    return count


def _emotions(row: Row) -> tuple[Emotion, ...]:
    cell = row.get("emotions", "")
    return () if cells.is_unknown(cell) else parse_emotions(regex.findall(r"\w+", cell))


def _sum(one: Variant, other: Variant) -> Variant:
    def totals() -> Iterator[tuple[str, Any]]:
        for name in ("recipients", "revenue", *PEOPLE_COUNTS):
            parts = (getattr(one, name), getattr(other, name))
            yield name, None if None in parts else sum(parts)

    return one._replace(
        sent_at=min(filter(None, (one.sent_at, other.sent_at)), default=None),
        emotions=one.emotions or other.emotions,
        **dict(totals()),
    )
