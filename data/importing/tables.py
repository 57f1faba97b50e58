"""Finding the table in a file: its separator, its header row and what its columns mean."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import Self

import regex

from data.errors import InputError

_HEADER_WITHIN_CHARACTERS = 50_000
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Layout:
    """For each field, the headers that mean it, best first."""

    name: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]
    one_of: Sequence[str] = ()
    """Optional fields of which one is needed."""
    is_variation: bool = False

    def locate(self, header: list[str]) -> dict[str, int]:
        names = list(map(_plain, header))
        found = {}
        for field, spellings in {**self.required, **self.optional}.items():
            indexes = [i for each in spellings for i, name in enumerate(names) if name == each]
            # "Clicks" and "Clicks %" have the same plain name.
            twins = [index for index in indexes if names[index] == names[indexes[0]]]
            if field == "recipients":
                twins = [index for index in indexes if "%" not in header[index]]
            if twins:
                found[field] = min(twins, key=lambda index: "%" in header[index])
        return found

    def missing(self, columns: Mapping[str, int]) -> list[str]:
        lacking = [field for field in self.required if field not in columns]
        return lacking + list(self.one_of[:1] if columns.keys().isdisjoint(self.one_of) else ())

    def mapped(self, mapping: Mapping[str, str], *, strict: bool = True) -> Self:
        """With the user's own choice of header for some fields; an empty one ignores a field."""
        known = {**self.required, **self.optional}
        if strict and (unknown := mapping.keys() - known):
            raise InputError(f"has no field {min(unknown)[:40]!r} to map; use {', '.join(known)}")
        chosen = {field: (_plain(name),) if name else () for field, name in mapping.items()}
        needed = {field: chosen[field] for field in known if chosen.get(field)}
        optional = {f: chosen.get(f, each) for f, each in self.optional.items() if f not in needed}
        return replace(self, required={**self.required, **needed}, optional=optional)


def parse_mapping(choices: Sequence[str]) -> dict[str, str]:
    if any("=" not in choice for choice in choices):
        raise InputError("name a column as field=Header")
    return {_plain(field): name for field, name in (each.split("=", 1) for each in choices)}


def _plain(header: str) -> str:
    return regex.sub(r"[\W_]+", "_", header.lower()).strip("_")


@dataclass(frozen=True)
class Table:
    layout: Layout
    header: list[str]
    columns: dict[str, int]
    rows: list[tuple[int, list[str]]]
    """Each row with its number as a spreadsheet shows it."""

    def fields(self, cells: list[str]) -> dict[str, str]:
        if "".join(cells[len(self.header) :]).strip():
            raise InputError("more cells than the header; quote text that holds a separator")
        return {
            name: cells[i].strip() if i < len(cells) else "" for name, i in self.columns.items()
        }

    def column(self, field: str) -> Iterator[str]:
        index = self.columns.get(field, len(self.header))
        return (cells[index].strip() for _, cells in self.rows if index < len(cells))


class NoTableError(InputError):
    """No row is a header that is understood."""


def find_table(text: str, layouts: Sequence[Layout]) -> Table:
    best, complaint = (1, 0), ""
    for separator, number, header in _possible_headers(text):
        for layout in layouts:
            columns = layout.locate(header)
            missing = layout.missing(columns)
            if not missing:
                _refuse_twin_columns(header, columns)
                rows = [
                    row
                    for row in numbered_rows(text, separator, number)
                    if row[0] > number and row[1] != header
                ]
                return Table(layout, header, columns, rows)
            found = sum(field in columns for field in layout.required)
            if (closeness := (min(found, 2), -len(missing))) > best:
                best = closeness
                complaint = f"looks like the {layout.name} format but lacks {', '.join(missing)}"
    if complaint:
        raise NoTableError(complaint)
    expected = [
        f"({', '.join(layout.missing({}))})" for layout in layouts if not layout.is_variation
    ]
    raise NoTableError(f"has no header row with the columns {' or '.join(expected)}")


def likeliest_header(text: str) -> list[str]:
    """The first of the widest rows, for a file whose columns are not recognised."""
    rows = (cells for _, _, cells in _possible_headers(text))
    return max(rows, key=lambda cells: len(list(filter(str.strip, cells))), default=[])


def _possible_headers(text: str) -> Iterator[tuple[str, int, list[str]]]:
    for separator in SEPARATORS:
        for number, cells in islice(numbered_rows(text[:_HEADER_WITHIN_CHARACTERS], separator), 50):
            yield separator, number, cells


def _refuse_twin_columns(header: list[str], columns: dict[str, int]) -> None:
    names = [cell.strip().lower() for cell in header]
    for index in columns.values():
        if names.count(names[index]) > 1:
            raise InputError(f"has two columns named {header[index]!r}")


def numbered_rows(
    text: str, separator: str, strict_after: float = inf
) -> Iterator[tuple[int, list[str]]]:
    """A stray quotation mark would swallow the rows after it, so below the header it is refused."""
    stream, number = io.StringIO(text, newline=""), 0
    lenient, strict = (
        csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=flag)
        for flag in (False, True)
    )
    try:
        while (cells := next(strict if number >= strict_after else lenient, None)) is not None:
            number += 1
            if "".join(cells).strip():
                yield number, cells
    except csv.Error:
        raise InputError(
            f"row {number + 1} has a stray quotation mark; quote the cell and double those in it"
        ) from None
