"""Columns that give a rate where a count of people is wanted."""

import regex

from data.errors import InputError
from data.importing.tables import Table
from data.records import PEOPLE_COUNTS

_NUMBER = regex.compile(r"(\d{0,3}(?:[.,]\d{1,20})?(?:[eE]-\d\d?)?)\s*(%?)")
_NAMES_A_RATE = regex.compile(r"(?i)rate|\bctr\b|%")
# No email reaches these shares, so a bare number above its one may be a percentage.
_LARGEST_SHARE = dict(zip(PEOPLE_COUNTS, (0.3, 1, 0.2, 0.03, 0.005), strict=True))


class Rates:
    def __init__(self, table: Table) -> None:
        headers = {n: table.header[table.columns[n]] for n in PEOPLE_COUNTS if n in table.columns}
        largest = {
            name: max(map(_bare_number, table.column(name)), default=0)
            for name, header in headers.items()
            if _NAMES_A_RATE.search(header)
        }
        in_percent = any(value > 1 for value in largest.values())
        self._units: dict[str, float] = {}
        for name, value in largest.items():
            if in_percent or "%" in headers[name]:
                self._units[name] = 0.01
            elif value <= _LARGEST_SHARE[name]:
                self._units[name] = 1
            else:
                raise InputError(
                    f"has {value:g} under {headers[name]!r}, which could mean {value:g}% or "
                    f"{value:.0%}; put a % sign in the header or the cells, or leave the column out"
                )

    def count(self, name: str, cell: str, recipients: int) -> int | None:
        """None if the cell holds no rate."""
        if name not in self._units and not cell.endswith("%"):
            return None
        match = _NUMBER.fullmatch(cell)
        if not match or not regex.match(r"[.,]?\d", cell):
            raise InputError(f"{name} is {cell[:40]!r}, not a rate")
        unit = 0.01 if match[2] else self._units[name]
        return round(float(match[1].replace(",", ".")) * unit * recipients)


def _bare_number(cell: str) -> float:
    match = _NUMBER.fullmatch(cell)
    is_bare = match and not match[2] and regex.match(r"[.,]?\d", cell)
    return float(cell.replace(",", ".")) if is_bare else 0
