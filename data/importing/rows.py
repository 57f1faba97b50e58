"""Turning a table's rows into records, or into a list of what is wrong with them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import regex

from data.emotions import Emotion, parse_emotions
from data.errors import InputError
from data.importing import cells
from data.importing.confounds import (
    CONFOUNDED,
    LATER_WINNER,
    split_by_setting,
    without_later_winners,
)
from data.importing.layouts import (
    BESIDE_THE_SUBJECT,
    HISTORY,
    ITERABLE,
    OUTCOMES,
    UPWORTHY,
)
from data.importing.rates import Rates
from data.importing.tables import Table
from data.records import MAX_ID_CHARACTERS, PEOPLE_COUNTS, History, Outcome, Variant, check_source
from data.text import check_subject

Record = TypeVar("Record")
Row = dict[str, str]

_PROBLEMS_SHOWN = 50
_OTHER_CHANNELS = {"sms", "mms", "push", "whatsapp"}
_FAULTY_RANDOMISATION = (datetime(2013, 6, 25), datetime(2014, 1, 11))


@dataclass
class Reading:
    file: str
    format: str
    header: list[str]
    columns: dict[str, str]
    """The header that was taken for each field."""
    rows: int = 0
    history: History = field(default_factory=History)
    left_out: Counter[str] = field(default_factory=Counter)
    merged: int = 0
    """Rows added into another with the same campaign and subject."""


class _LeftOut(Exception):
    """A possible row that is of no use; the message says why."""


def summed(variants: list[Variant]) -> list[Variant]:
    arms: dict[tuple[str, str], Variant] = {}
    for variant in variants:
        key = (variant.campaign_id, variant.subject)
        arms[key] = _sum(arms[key], variant) if key in arms else variant
    return list(arms.values())


class RowReader:
    def __init__(self, reading: Reading, table: Table, order: cells.DateOrder | None) -> None:
        self._reading, self._table = reading, table
        self._dates = "created_at" if table.layout is UPWORTHY else "sent_at"
        self._order = order or cells.date_order(table.column(self._dates))
        self._decimal_mark = cells.decimal_mark(table.column("revenue"))
        self._rates = Rates(table)

    def read(self) -> None:
        history = self._reading.history
        self._reading.rows += len(self._table.rows)
        if self._table.layout is OUTCOMES:
            history.outcomes += self._distinct(self._records(self._outcome), lambda o: o[:3])
        elif self._table.layout is UPWORTHY:
            history.variants += self._headline_tests(self._summed(self._records(self._package)))
        else:
            arms = self._distinct(self._records(self._arm), tuple)
            fair = split_by_setting(arms)
            self._leave_out(CONFOUNDED, len(arms) - len(fair))
            tested = without_later_winners(fair)
            self._leave_out(LATER_WINNER, len(fair) - len(tested))
            history.variants += self._summed(tested)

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

    def _arm(self, row: Row) -> tuple[Variant, tuple[str, ...]]:
        """With all else that its recipients saw."""
        if row["campaign_id"].lower() in {"total", "totals"} and not row["subject"]:
            raise _LeftOut("a row of totals")
        is_export = self._table.layout.is_variation
        if row.get("channel", "").lower() in _OTHER_CHANNELS or (is_export and not row["subject"]):
            raise _LeftOut("not an email with a subject")
        campaign, subject = self._campaign(row), _subject(row, "subject")
        if is_export and cells.is_unknown(row["recipients"]):
            raise _LeftOut("sent to nobody")
        recipients = cells.parse_count("recipients", row["recipients"])
        counts: dict[str, Any] = {
            name: self._people(name, row[name], recipients)
            for name in PEOPLE_COUNTS
            if not cells.is_unknown(row.get(name, ""))
        }
        if not cells.is_unknown(row.get("revenue", "")):
            counts["revenue"] = cells.parse_money(row["revenue"], self._decimal_mark)
        if not recipients and (counts or is_export):
            raise _LeftOut("sent to nobody")
        if counts.keys().isdisjoint(HISTORY.one_of):
            if is_export:
                raise _LeftOut("no results yet")
            raise InputError("clicks is empty; an unknown count is not taken as zero")
        variant = Variant(
            campaign,
            subject,
            recipients,
            counts.pop("clicks", None),
            self._time(row),
            emotions=_emotions(row),
            source=_source(row),
            control=cells.parse_flag(row.get("control", "")),
            in_waves=cells.parse_flag(row.get("in_waves", "")),
            **counts,
        )
        return variant, tuple(row.get(name, "").casefold() for name in BESIDE_THE_SUBJECT)

    def _campaign(self, row: Row) -> str:
        name, time = _identifier(row, "campaign_id"), self._time(row)
        if self._table.layout.name == ITERABLE.name:
            row["campaign_id"] = f"{name}:{row['experiment']}"
        elif time and self._is_named:
            # "Weekly newsletter" is another campaign each week.
            row["campaign_id"] = f"{name[: MAX_ID_CHARACTERS - 13]} ({time:%Y-%m-%d})"
        else:
            return name
        return _identifier(row, "campaign_id")

    @cached_property
    def _is_named(self) -> bool:
        header = self._table.header[self._table.columns["campaign_id"]]
        return not regex.search(r"(?i)id\W*$", header)

    def _people(self, name: str, cell: str, recipients: int) -> int:
        count = self._rates.count(name, cell, recipients)
        count = cells.parse_count(name, cell) if count is None else count
        if count > recipients:
            raise InputError(f"more {name} ({count:,}) than recipients ({recipients:,})")
        return count

    def _outcome(self, row: Row) -> Outcome:
        loser, winner = _subject(row, "loser"), _subject(row, "winner")
        if loser == winner:
            raise _LeftOut("the same line on both sides, so no subject test")
        return Outcome(_identifier(row, "test_id"), loser, winner, self._time(row), _emotions(row))

    def _package(self, row: Row) -> Variant:
        test, time = _identifier(row, "clickability_test_id"), self._time(row)
        impressions = cells.parse_count("impressions", row["impressions"])
        clicks = self._people("clicks", row["clicks"], impressions)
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
        arms = summed(variants)
        self._reading.merged += len(variants) - len(arms)
        return arms

    def _headline_tests(self, variants: list[Variant]) -> list[Variant]:
        arms = Counter(variant.campaign_id for variant in variants)
        # A test's packages were written one after another, and shown together.
        times = {variant.campaign_id: variant.sent_at for variant in reversed(variants)}
        tested = [
            v._replace(sent_at=times[v.campaign_id]) for v in variants if arms[v.campaign_id] > 1
        ]
        self._leave_out("no other headline ran with the same image", len(variants) - len(tested))
        return tested

    def _leave_out(self, reason: str, rows: int) -> None:
        if rows:
            self._reading.left_out[reason] += rows


def _identifier(row: Row, name: str) -> str:
    text = cells.parse_text(row[name])
    if not text:
        raise InputError(f"{name} is empty")
    if len(text) > MAX_ID_CHARACTERS or regex.search(r"[\p{Cc}\p{Cs}]", text):
        raise InputError(f"{name} must be plain text of at most {MAX_ID_CHARACTERS} characters")
    return text


def _subject(row: Row, name: str) -> str:
    return check_subject(cells.parse_text(row[name]))


def _source(row: Row) -> str | None:
    """A column of that name may well hold something else, such as a tracking link."""
    with suppress(InputError):
        return check_source(cells.parse_text(row.get("source", "")))
    return None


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
        control=one.control or other.control,
        **dict(totals()),
    )
