"""What importing a file would do, for a person to check or correct first."""

from collections.abc import Mapping
from contextlib import suppress

from pydantic import BaseModel, Field

from data.errors import InputError
from data.importing.cells import DateOrder
from data.importing.layouts import HISTORY
from data.importing.readers import read_upload
from data.importing.tables import likeliest_header
from data.importing.uploads import Upload
from data.records import Outcome, Variant

_ROWS_SHOWN = 8


class Preview(BaseModel):
    problem: str | None = Field(default=None, description="Why it cannot be imported as it is.")
    format: str | None = None
    header: list[str] = []
    columns: dict[str, str] = Field(default={}, description="The header taken for each field.")
    fields: list[str] = Field(
        default=[*HISTORY.required, *HISTORY.optional], description="Those that can be mapped."
    )
    campaigns: int = 0
    rows: int = 0
    left_out: dict[str, int] = {}
    sample: list[dict[str, object]] = []


def preview(upload: Upload, order: DateOrder | None, mapping: Mapping[str, str]) -> Preview:
    try:
        reading = read_upload(upload, order, mapping)
    except InputError as error:
        header: list[str] = []
        with suppress(InputError):
            header = max(map(likeliest_header, upload.sheets()), key=len, default=[])
        found = HISTORY.mapped(mapping, strict=False).locate(header)
        columns = {field: header[index] for field, index in found.items()}
        return Preview(problem=str(error), header=header, columns=columns)
    records: list[Variant | Outcome] = [*reading.history.variants, *reading.history.outcomes]
    return Preview(
        format=reading.format,
        header=reading.header,
        columns=reading.columns,
        campaigns=len({record[0] for record in records}),
        rows=len(records),
        left_out=reading.left_out,
        sample=[record._asdict() for record in records[:_ROWS_SHOWN]],
    )
