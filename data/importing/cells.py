"""Counts, money, dates and text, as people and spreadsheets spell them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

import regex
from dateutil import parser

from data.errors import InputError

MAX_COUNT = 2_000_000_000
_UNKNOWN = {"", "n/a", "na", "#n/a", "nan", "null", "none", "-", "–", "—"}
_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True)
_FLAGS |= dict.fromkeys(("false", "no", "n", "0"), False)
_COUNT = regex.compile(
    r"(?P<digits>[1-9][0-9]{0,2}(?P<mark>[,.'’\s])(?:[0-9]{2,3}(?P=mark))*[0-9]{3}|[0-9]+)"
    r"(?:[.,]0{1,2})?(?:\s*\([\d.,]+\s*%\))?"
)
_DAY_AND_MONTH = regex.compile(r"(?:\p{L}+,? )?(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_FORMULA = regex.compile(r"'*[=+\-@]")
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2}


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def is_unknown(cell: str) -> bool:
    return cell.lower() in _UNKNOWN


def parse_count(field: str, cell: str) -> int:
    """People come whole, so "5.000" is five thousand."""
    if not (match := _COUNT.fullmatch(cell[:40])):
        raise InputError(f"{field} is {cell[:40]!r}, not a count of people")
    count = int(match["digits"].replace(match["mark"] or " ", ""))
    if count > MAX_COUNT:
        raise InputError(f"{field} is {count:,}, over the limit of {MAX_COUNT:,}")
    return count


def parse_flag(cell: str) -> bool | None:
    """Anything else is unknown: a column called "control" may well hold something other."""
    return _FLAGS.get(cell.lower())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that a column of money shows to be its decimal one, if it does."""
    for cell in cells:
        match = regex.search(r"([.,])(?:\d\d?|\d{4,})(?![\d.,])|\d[.,]\d{3}([.,])\d", cell)
        if match and (match[1] or cell.count(match[2]) == 1):
            return match[1] or match[2]
    return None


def parse_money(cell: str, mark: str | None) -> float:
    figure = regex.sub(r"\p{Sc}|\b[A-Z]{3}\b|[\s'’]", "", cell)
    if figure == "-":  # A spreadsheet's accounting zero.
        return 0.0
    if regex.fullmatch(r"\d[.,]\d+E[+-]\d\d", figure):
        return float(figure.replace(",", "."))
    if mark is None and regex.match(r"-?[$£][^.]*$", cell):
        mark = "."
    if mark is None and regex.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", figure):
        raise InputError(f"revenue {cell!r} could mean thousands or decimals; give two decimals")
    mark = mark or ("," if figure.count(".") > 1 else ".")
    group = regex.escape("," if mark == "." else ".")
    whole = rf"-?(?:\d{{1,15}}|\d{{1,3}}(?:{group}\d{{2,3}}){{0,4}}{group}\d{{3}})"
    if not regex.fullmatch(rf"{whole}(?:{regex.escape(mark)}\d+)?", figure):
        raise InputError(f"revenue is {cell[:40]!r}, not an amount of money")
    return float(regex.sub(group, "", figure).replace(",", "."))


def date_order(cells: Iterable[str]) -> DateOrder | None:
    """The order that a column of dates shows itself to have, if it does."""
    dotted = False
    for cell in cells:
        if match := _DAY_AND_MONTH.match(cell):
            if int(match[1]) > 12:
                return DateOrder.DAY_FIRST
            if int(match[3]) > 12:
                return DateOrder.MONTH_FIRST
            dotted = match[2] == "."
    return DateOrder.DAY_FIRST if dotted else None


@lru_cache(maxsize=4096)
def parse_time(cell: str, order: DateOrder | None) -> datetime:
    """A time in UTC; one with no zone is taken as UTC."""
    day_first = False
    if match := _DAY_AND_MONTH.match(cell):
        day_first = order is DateOrder.DAY_FIRST
        if order is None and int(match[1]) != int(match[3]):
            raise InputError(
                f"the date {cell!r} could be day-first or month-first; say which (--date-order)"
            )
        if int(match[3 if day_first else 1]) > 12:
            raise InputError(f"the date {cell!r} is not {order} like the others")
    try:
        time = _read_time(cell[:80], day_first=day_first)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, ArithmeticError):
        raise InputError(f"{cell[:40]!r} is not a whole date; write it as 2026-03-31") from None


def _read_time(cell: str, *, day_first: bool) -> datetime:
    if regex.fullmatch(r"\d{5}(?:[.,]\d+)?", cell):  # A spreadsheet's day number.
        seconds = round(float(cell.replace(",", ".")) * 86400)
        return datetime(1899, 12, 30) + timedelta(seconds=seconds)
    if regex.fullmatch(r"1\d{9}(?:\d{3})?", cell):
        return datetime.fromtimestamp(int(cell[:10]), UTC)
    # dateutil reads "GMT+2" the POSIX way, as two hours behind.
    cell = regex.sub(r"(?:GMT|UTC)(?=[+-])", "", cell)
    zones = {name: hours * 3600 for name, hours in _ZONES.items()}
    # dateutil fills in missing parts from a default, so two defaults expose them.
    one, other = (
        parser.parse(cell, default=default, dayfirst=day_first, tzinfos=zones)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if one != other:
        raise ValueError(cell)
    return one


def as_spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from running the cell as a formula. `parse_text` undoes it."""
    return f"'{text}" if _FORMULA.match(text) else text


def parse_text(cell: str) -> str:
    text = cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
    return text if text.isprintable() else regex.sub(r" *[\t\r\n]\s*", " ", text)
