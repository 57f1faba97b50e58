"""Writing records as CSV that re-imports whole and stays text in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum, auto
from typing import TextIO

from data.importing.cells import as_spreadsheet_text
from data.importing.layouts import UPWORTHY
from data.records import History, Outcome, Variant


class ExportFormat(StrEnum):
    HISTORY = auto()
    OUTCOMES = auto()
    UPWORTHY = auto()


def write_history(history: History, form: ExportFormat, output: TextIO) -> None:
    if form is ExportFormat.HISTORY:
        write_csv(Variant._fields, history.variants, output)
    elif form is ExportFormat.OUTCOMES:
        write_csv(Outcome._fields, history.outcomes, output)
    else:
        rows = (
            (*v.campaign_id.partition(":")[::2], v.subject, v.recipients, v.clicks, v.sent_at)
            for v in history.variants
        )
        write_csv([*UPWORTHY.required, *UPWORTHY.optional], rows, output)


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    match value:
        case str():
            return as_spreadsheet_text(value)
        case datetime():
            return f"{value.isoformat()}Z"
        case tuple():
            return "|".join(value)
        case float():
            # Exactly three decimals would read back as thousands.
            return f"{value:.2f}" if round(value, 2) == value else f"{value:.6f}"
    return value
