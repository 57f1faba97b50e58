"""Finding the table in a file: its separator, its header row and what its columns mean."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import inf
from pathlib import Path

import regex
from ftfy import guess_bytes

from data.errors import InputError

MAX_FILE_BYTES = 1 << 30
_HEADER_WITHIN_CHARACTERS = 50_000
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Layout:
    """For each field, the headers that mean it, best first."""

    name: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]]

    def locate(self, header: list[str]) -> dict[str, int]:
        names = [regex.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in header]
        found = {}
        for field, spellings in {**self.required, **self.optional}.items():
            if spelling := next((each for each in spellings if each in names), None):
                found[field] = names.index(spelling)
        return found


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


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"is over {MAX_FILE_BYTES >> 30} GB; split it")
        text, _ = guess_bytes(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    except UnicodeError:
        raise InputError("is cut off in the middle of a character") from None
    if "\0" in text:
        raise InputError("is not text; save it as CSV in UTF-8")
    return text.removeprefix("\ufeff")


def find_table(text: str, layouts: Sequence[Layout]) -> Table:
    most_found, complaint = 0, ""
    for separator, number, header in _possible_headers(text):
        for layout in layouts:
            columns = layout.locate(header)
            missing = [field for field in layout.required if field not in columns]
            if not missing:
                _refuse_twin_columns(header, columns)
                rows = [
                    row
                    for row in _rows(text, separator, number)
                    if row[0] > number and row[1] != header
                ]
                return Table(layout, header, columns, rows)
            if (found := len(layout.required) - len(missing)) > most_found:
                most_found = found
                complaint = f"looks like the {layout.name} format but lacks {', '.join(missing)}"
    expected = " or ".join(f"({', '.join(layout.required)})" for layout in layouts)
    raise InputError(complaint or f"has no header row with the columns {expected}")


def _possible_headers(text: str) -> Iterator[tuple[str, int, list[str]]]:
    for separator in _SEPARATORS:
        for number, cells in islice(_rows(text[:_HEADER_WITHIN_CHARACTERS], separator), 50):
            yield separator, number, cells


def _refuse_twin_columns(header: list[str], columns: dict[str, int]) -> None:
    names = [cell.strip().lower() for cell in header]
    for index in columns.values():
        if names.count(names[index]) > 1:
            raise InputError(f"has two columns named {header[index]!r}")


def _rows(text: str, separator: str, strict_after: float = inf) -> Iterator[tuple[int, list[str]]]:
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
