"""What an amount or a time is for: "$10 off $50" and "$50 off $10" hold the same amounts."""

from collections.abc import Iterator

import regex

_AMOUNT = r"\p{Sc}?(?P<value>\d[\d.,]*(?<![.,]))%?"
_PERIODS = r"hour|hr|day|night|week|wk|month|mo|year|yr"
_SAME = {"hr": "hour", "wk": "week", "mo": "month", "yr": "year", "tonight": "today"}
# `value` is what fills the role; `of` names the amount that the role belongs to.
_ROLES = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        rf"{_AMOUNT} off\b|\bsave (?:up to )?{_AMOUNT}",
        rf"\b(?:was|were|reg\.?|regularly|usually) {_AMOUNT}",
        rf"\b(?:buy|spend) {_AMOUNT}",
        rf"\b(?P<of>\d[\d.,]*)(?:[ /-]| per | an? )?(?P<value>{_PERIODS})s?\b",
        r"(?<=\d ?(?:[ap]\.?m\.?)? )(?-i:(?P<value>[ECMP])[SD]?T)\b",
        r"\b(?P<value>this|next) (?P<of>week(?:end)?|month|\w{3,6}day)\b",
        r"\b(?:ends?|until|through|thru|by|only) (?:this )?"
        r"(?P<value>today|tonight|week(?:end)?|month)\b",
    )
]


def swapped_roles(source: str, line: str) -> Iterator[tuple[str, str]]:
    """The source's words and the line's, wherever both fill a role and do not agree."""
    for role in _ROLES:
        before, after = _fillers(role, source), _fillers(role, line)
        for owner in sorted(before.keys() & after.keys()):
            if before[owner].keys().isdisjoint(after[owner]):
                yield next(iter(before[owner].values())), next(iter(after[owner].values()))


def _fillers(role: regex.Pattern[str], text: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for match in role.finditer(text):
        value = match["value"].lower().replace(",", "").removesuffix(".00")
        owner = match.groupdict().get("of") or ""
        found.setdefault(owner.lower(), {})[_SAME.get(value, value)] = match[0]
    return found
