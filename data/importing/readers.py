"""Reading a history from a file, an upload or a request's fields."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from data.errors import InputError
from data.importing import cells
from data.importing.layouts import (
    HISTORY,
    ITERABLE,
    KLAVIYO,
    LAYOUTS,
)
from data.importing.rows import Reading, RowReader
from data.importing.sections import is_sectioned, sectioned_table
from data.importing.tables import NoTableError, Table, find_table
from data.importing.uploads import Upload


def read_history(
    path: Path, order: cells.DateOrder | None = None, mapping: Mapping[str, str] | None = None
) -> Reading:
    return read_upload(Upload.of(path), order, mapping)


def read_upload(
    upload: Upload, order: cells.DateOrder | None = None, mapping: Mapping[str, str] | None = None
) -> Reading:
    """Every sheet that has a table is read."""
    try:
        layouts = (
            [each.mapped(mapping) for each in (KLAVIYO, ITERABLE, HISTORY)] if mapping else LAYOUTS
        )
        tables, complaint = [], InputError("has no header row; it is empty")
        skipped = 0
        for text in filter(str.strip, upload.sheets()):
            try:
                tables.append(
                    sectioned_table(text) if is_sectioned(text) else find_table(text, layouts)
                )
            except NoTableError as error:
                complaint, skipped = error, skipped + 1
        if not tables:
            raise complaint
        first = tables[0]
        columns = {name: first.header[index] for name, index in first.columns.items()}
        reading = Reading(upload.name, first.layout.name, first.header, columns)
        if skipped:
            reading.left_out["a whole sheet, which has no table of subjects"] = skipped
        for table in tables:
            RowReader(reading, table, order).read()
        return reading
    except InputError as error:
        raise InputError(f"{upload.name} {error}") from None


def read_rows(rows: Sequence[Mapping[str, str]]) -> Reading:
    """Records that came as fields, under the same checks and spellings as a file's rows."""
    header = list(dict.fromkeys(name for row in rows for name in row))
    columns = HISTORY.locate(header)
    try:
        if missing := HISTORY.missing(columns):
            raise InputError(f"lacks {', '.join(missing)}")
        used = [header[index] for index in columns.values()]
        numbered = [(n, [row.get(name, "") for name in used]) for n, row in enumerate(rows, 1)]
        reading = Reading("request", HISTORY.name, used, {})
        RowReader(reading, Table(HISTORY, used, HISTORY.locate(used), numbered), None).read()
    except InputError as error:
        raise InputError(f"the request {error}") from None
    return reading
