"""A file of drafts: one a line, or a table with a subject column."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from data.errors import InputError
from data.importing.cells import parse_text
from data.importing.tables import Layout, find_table
from data.importing.uploads import Upload
from data.text import check_subject

_DRAFTS = Layout(
    "drafts", {"subject": ("subject", "subject_line", "subjects", "draft", "drafts")}, {}
)


def read_drafts(path: Path) -> list[str]:
    upload = Upload.of(path)
    try:
        is_table = upload.is_workbook or path.suffix.lower() in {".csv", ".tsv"}
        rows = [row for text in upload.sheets() if text.strip() for row in _rows(text, is_table)]
        drafts = [
            _checked(number, parse_text(text.strip())) for number, text in rows if text.strip()
        ]
        if not drafts:
            raise InputError("holds no drafts")
    except InputError as error:
        raise InputError(f"{path.name} {error}") from None
    return drafts


def _rows(text: str, is_table: bool) -> list[tuple[int, str]]:
    if not is_table:
        return list(enumerate(text.splitlines(), start=1))
    table = find_table(text, [_DRAFTS])
    rows = []
    for number, cells in table.rows:
        with _naming_row(number):
            rows.append((number, table.fields(cells)["subject"]))
    return rows


def _checked(number: int, draft: str) -> str:
    with _naming_row(number):
        return check_subject(draft)


@contextmanager
def _naming_row(number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {number}: {error}") from None
